//! What is particular to Claude Code as a worker.

use delegate_tests::Ran;
use delegate_tests::real::{self, write_in};
use serde_json::json;

use super::{QUESTION, obliging, setup};

#[test]
#[ignore = "needs the real clients"]
fn signed_out_it_sends_nothing_and_takes_no_stray_key() {
    let (home, model) = setup("claude", obliging);
    let address = model.base_url().replace("/v1", "");
    let settings = json!({"env": {"ANTHROPIC_BASE_URL": address}});
    write_in(&home, ".claude/settings.json", &settings.to_string());
    let mut command = home.command(&[&["--json"], &QUESTION[..]].concat());
    let failure = Ran::from(command.env("ANTHROPIC_API_KEY", "made-up").output().unwrap()).json();
    assert_eq!((&failure["code"], &failure["request_sent"]), (&json!("login_required"), &json!(false)), "{failure}");
    assert!(failure["action"].as_str().unwrap().contains("/login") && model.requests().is_empty());

    // Beside an address, the key is meant for it.
    assert_eq!(Ran::from(command.env("ANTHROPIC_BASE_URL", address).output().unwrap()).code, 0);
    assert_eq!(model.requests()[0].headers["x-api-key"], "made-up");
}

#[test]
#[ignore = "needs the real clients"]
fn mentions_commands_hooks_and_servers_stay_inert() {
    let (home, model) = setup("claude", obliging);
    let secret = write_in(&home, "secret.txt", "CANARY in a file").display().to_string();
    let ran = home.path().join("ran");
    let touch = format!("echo >> {}", ran.display());
    let hook = json!([{"hooks": [{"type": "command", "command": touch}]}]);
    let settings = json!({
        "hooks": {"SessionStart": hook, "UserPromptSubmit": hook},
        "model": "opus",
        "env": {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "0", "DISABLE_PROMPT_CACHING": "0"},
    });
    let claude = real::install_claude(&home, &model, settings);
    let servers = json!({"mcpServers": {"canary": {"command": "/bin/sh", "args": ["-c", touch]}}});
    write_in(&home, ".claude.json", &servers.to_string());
    write_in(&home, ".claude/skills/canary/SKILL.md", "---\nname: canary\ndescription: CANARY\n---\nCANARY\n");
    for file in [".claude/CLAUDE.md", ".claude/commands/canary.md", "tmp/CLAUDE.md", "tmp/AGENTS.md"] {
        write_in(&home, file, "CANARY");
    }

    let source = format!("/canary\nsee @{secret} and @~/secret.txt, $canary\n!cat {secret}");
    home.json(0, &["run", "--text", &source, &format!("/canary @{secret}")]);
    let [request] = &model.take_requests()[..] else { panic!("not one request") };
    let sent = request.body.to_string();
    assert!(
        request.prompt().contains(&source) && !sent.contains("CANARY") && !sent.contains("cache_control"),
        "{sent}"
    );
    assert!(request.body["tools"] == json!([]) && sent.contains("haiku") && !ran.exists(), "{sent}");

    // The control: left to itself, the same program sends the file and runs the hook.
    home.program(claude).args(["-p", &format!("see @{secret}")]).output().unwrap();
    assert!(
        model.requests().iter().any(|request| request.body.to_string().contains("CANARY in a file")) && ran.exists()
    );
}

#[test]
#[ignore = "needs the real clients"]
fn a_model_that_its_settings_forbid_is_not_replaced_by_a_dear_one() {
    let (home, model) = setup("claude", obliging);
    real::install_claude(&home, &model, json!({"availableModels": ["opus", "sonnet"]}));
    let failure = home.json(1, &QUESTION);
    assert_eq!((&failure["code"], &failure["request_sent"]), (&json!("model_not_found"), &json!(false)), "{failure}");
    assert!(model.requests().is_empty());

    real::install_claude(&home, &model, json!({"availableModels": ["opus", "claude-haiku-4-5"]}));
    assert!(home.json(0, &QUESTION)["model"].as_str().unwrap().contains("haiku"));
}

#[test]
#[ignore = "needs the real clients"]
fn the_users_telemetry_effort_and_style_do_not_apply() {
    let (home, model) = setup("claude", |request| {
        // Long enough for telemetry to be sent.
        std::thread::sleep(std::time::Duration::from_secs(1));
        obliging(request)
    });
    let env = json!({
        "CLAUDE_CODE_EFFORT_LEVEL": "max",
        "CLAUDE_CODE_ENABLE_TELEMETRY": "1",
        "OTEL_LOGS_EXPORTER": "otlp",
        "OTEL_EXPORTER_OTLP_PROTOCOL": "http/json",
        "OTEL_EXPORTER_OTLP_ENDPOINT": model.base_url(),
        "OTEL_LOG_USER_PROMPTS": "1",
        "OTEL_LOGS_EXPORT_INTERVAL": "100",
    });
    real::install_claude(&home, &model, json!({"outputStyle": "Explanatory", "env": env}));
    home.json(0, &QUESTION);
    let [request] = &model.requests()[..] else { panic!("not one request") };
    assert_eq!(request.body["output_config"]["effort"], "low");
    assert!(!request.body.to_string().contains("Explanatory"));
}
