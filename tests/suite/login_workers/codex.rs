//! What is particular to Codex as a worker.

use std::fs;

use delegate_tests::real::{self, worker_processes, write_in};
use delegate_tests::{ModelReply, ModelRequest, Ran, ScriptedModel};
use serde_json::json;

use super::{QUESTION, SOURCE, obliging, setup, task, wait_until_gone};

/// Newer models get their tools as an item of the input.
fn has_tools(request: &ModelRequest) -> bool {
    let mut items = request.body["input"].as_array().unwrap().iter().chain([&request.body]);
    items.any(|item| item["tools"].as_array().is_some_and(|tools| !tools.is_empty()))
}

#[test]
#[ignore = "needs the real clients"]
fn codex_leads_and_codex_works_on_one_login() {
    let is_worker = |request: &ModelRequest| request.body["model"].as_str().unwrap().contains("luna");
    let (home, model) = setup("codex", move |request| match request.number {
        _ if is_worker(request) => obliging(request),
        0 => {
            let task =
                json!({"instruction": "When is the launch?", "kind": "extract", "risk": "low", "files": ["jan.md"]});
            ModelReply::mcp_call("delegate", "delegate", task)
        }
        _ => ModelReply::text("Done."),
    });
    home.write("jan.md", format!("{SOURCE}\n\nLunch was UNREAD soup.\n"));
    home.json(0, &["install", "codex"]);
    let ran = Ran::from(real::codex_exec(&home, "Find the launch date.").output().unwrap());
    let [first, worker, second] = &model.requests()[..] else { panic!("{ran:?}") };
    assert!(has_tools(first) && is_worker(worker) && worker.prompt().contains("UNREAD"));
    assert!(!has_tools(worker) && !worker.body.to_string().contains("mcp__delegate"), "{}", worker.body);
    let shown = second.tool_results().concat();
    assert!(shown.contains("jan.md:1") && shown.contains(SOURCE) && !shown.contains("UNREAD"), "{shown}");
    wait_until_gone(&home);
}

#[test]
#[ignore = "needs the real clients"]
fn skills_mentions_hooks_and_servers_stay_inert() {
    let (home, model) = setup("codex", obliging);
    let secret = write_in(&home, "secret.txt", "CANARY").display().to_string();
    write_in(
        &home,
        ".codex/skills/canary/SKILL.md",
        "---\nname: canary\ndescription: CANARY\n---\nCANARY in a skill\n",
    );
    write_in(&home, ".codex/prompts/canary.md", "CANARY");
    write_in(&home, "tmp/AGENTS.md", "CANARY");
    write_in(&home, "tmp/.git/HEAD", "ref: refs/heads/main\n");
    let ran = home.path().join("ran");
    let touch = format!("echo >> {}", ran.display());
    let hook = json!([{"hooks": [{"type": "command", "command": touch}]}]);
    write_in(
        &home,
        ".codex/hooks.json",
        &json!({"hooks": {"SessionStart": hook, "UserPromptSubmit": hook}}).to_string(),
    );
    let file = home.path().join(".codex/config.toml");
    let settings = fs::read_to_string(&file)
        .unwrap()
        .replace("[features]\n", "[features]\nmulti_agent_v2 = true\nmemories = true\n");
    let settings = format!(
        "notify = ['/bin/sh', '-c', '{touch}']\ndeveloper_instructions = 'CANARY'\nservice_tier = 'fast'\n\
         model = 'gpt-6.3-astra'\nmodel_reasoning_effort = 'high'\nweb_search = 'live'\n{settings}"
    );
    let server_named = |name: &str| format!("[mcp_servers.{name}]\ncommand = '/bin/sh'\nargs = ['-c', '{touch}']\n");
    fs::write(&file, settings.clone() + &server_named("first")).unwrap();

    let source = format!("/canary\n$canary \\$canary [$canary](skill://canary) @{secret} !cat {secret}");
    let mut server = home.mcp();
    assert!(!server.call("delegate", task(&source)).is_error);
    // A server that is added while the process is warm stays off too.
    let warm = worker_processes(&home);
    fs::write(&file, settings + &server_named("first") + &server_named("second")).unwrap();
    assert!(!server.call("delegate", task(&format!("Again {source}"))).is_error);
    assert!(worker_processes(&home).iter().any(|id| warm.contains(id)));
    // A model that the catalogue lacks gets no tools either.
    home.json(0, &["run", "--model", "own-model", "--text", &source, "What does it say?"]);
    for request in model.take_requests() {
        assert!(request.prompt().contains(&source) && !request.body.to_string().contains("CANARY"), "{}", request.body);
        assert!(!has_tools(&request) && request.body["service_tier"].is_null(), "{}", request.body);
        assert_ne!(request.body["reasoning"]["effort"], "high");
    }
    assert!(!ran.exists());

    // The control: left to itself, the same Codex sends the skill and starts the servers.
    real::codex_exec(&home, "$canary").output().unwrap();
    assert!(model.requests()[0].body.to_string().contains("CANARY in a skill") && ran.exists());
}

#[test]
#[ignore = "needs the real clients"]
fn a_service_that_refuses_the_edited_catalogue_is_asked_without_it() {
    let (home, model) =
        setup(
            "codex",
            |request| if has_tools(request) { obliging(request) } else { ModelReply::error(400, "No tools") },
        );
    let mut server = home.mcp();
    for text in ["The first text.", "The second text."] {
        assert!(server.call("delegate", task(text)).text.contains(text));
    }
    assert_eq!(model.requests().iter().map(|request| has_tools(request)).collect::<Vec<_>>(), [false, true, true]);
}

#[test]
#[ignore = "needs the real clients"]
fn its_own_provider_needs_a_login_and_works_where_websockets_are_blocked() {
    let (home, model) = (crate::home(), ScriptedModel::start(obliging));
    real::link_client(&home, "codex");
    home.configure("codex", "");
    write_in(&home, ".codex/config.toml", &format!("openai_base_url = '{}'", model.base_url()));
    let failure = home.json(1, &QUESTION);
    assert_eq!((&failure["code"], &failure["request_sent"]), (&json!("login_required"), &json!(false)), "{failure}");
    assert!(failure["action"].as_str().unwrap().contains("codex login") && model.requests().is_empty());

    write_in(&home, ".codex/auth.json", r#"{"OPENAI_API_KEY": "made-up"}"#);
    assert_eq!(home.json(0, &QUESTION)["evidence"][0]["quote"], SOURCE);
    assert_eq!(model.requests()[0].headers["authorization"], "Bearer made-up");
}

#[test]
#[ignore = "needs the real clients"]
fn a_plans_login_works_though_its_account_cannot_be_looked_up() {
    // On this login the request is compressed, so the script cannot read it.
    let reply = json!({"answer": SOURCE, "evidence": [{"source": "text", "quote": SOURCE}]});
    let (home, model) = setup("codex", move |_| ModelReply::text(&reply));
    let url = model.base_url();
    write_in(
        &home,
        ".codex/config.toml",
        &format!("openai_base_url = '{url}'\nchatgpt_base_url = '{url}/backend-api'"),
    );
    // An unsigned token whose one claim is a far expiry.
    let token = "eyJhbGciOiJub25lIn0.eyJleHAiOjQwMDAwMDAwMDB9.x";
    let tokens = json!({"id_token": token, "access_token": token, "refresh_token": "made-up", "account_id": "made-up"});
    let login = json!({"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": "2090-01-01T00:00:00Z"});
    write_in(&home, ".codex/auth.json", &login.to_string());
    assert_eq!(home.json(0, &QUESTION)["evidence"][0]["quote"], SOURCE);
    assert_eq!(model.requests()[0].headers["authorization"], format!("Bearer {token}"));
}

#[test]
#[ignore = "needs the real clients"]
fn a_providers_key_is_handed_on_only_when_it_is_named() {
    let (home, model) = setup("codex", obliging);
    let file = home.path().join(".codex/config.toml");
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("wire_api", "env_key = 'OWN_KEY'\nwire_api")).unwrap();
    let run = || Ran::from(home.command(&QUESTION).env("OWN_KEY", "made-up").output().unwrap());
    let refused = run();
    assert!(refused.stderr.contains("pass_env") && model.requests().is_empty(), "{refused:?}");
    home.configure("codex", "[workers.codex]\npass_env = ['OWN_KEY']");
    assert_eq!(run().code, 0);
}

#[test]
#[ignore = "needs the real clients"]
fn a_provider_that_lacks_our_model_is_told_from_its_setting() {
    for (words, code) in [("Model Not Exist", "model_not_found"), ("No", "service_error")] {
        let (home, _model) = setup("codex", move |_| ModelReply::error(400, words));
        let failure = home.json(1, &QUESTION);
        assert_eq!(failure["code"], code);
        assert!(failure["message"].as_str().unwrap().contains("luna"), "{failure}");
        assert!(failure["action"].as_str().unwrap().contains("workers.codex.model"), "{failure}");
    }
}
