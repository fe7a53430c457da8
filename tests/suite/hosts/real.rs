//! The real hosts, after nothing but `delegate install` or the plugin's two commands.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use delegate_tests::real::{MODEL, codex_exec, install_codebuddy, install_codex, link_client};
use delegate_tests::{Home, ModelReply, ModelRequest, Ran, ScriptedModel};
use serde_json::{Value, json};

use super::read;
use crate::home;

const FACT: &str = "We agreed to move the launch to 14 March.";

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let ran = Ran::from(command.output().unwrap());
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

/// A lead that makes these moves, one a request, and then stops.
fn lead(moves: Vec<ModelReply>) -> ScriptedModel {
    ScriptedModel::start(move |request| {
        moves.get(request.tool_results().len()).cloned().unwrap_or_else(|| ModelReply::text("Done."))
    })
}

fn delegate_call(file: &str) -> ModelReply {
    let task = json!({ "instruction": "When is the launch?", "kind": "extract", "risk": "low", "files": [file] });
    ModelReply::mcp_call("delegate", "delegate", task)
}

/// Whether the request offers our tool as a function of its own, neither deferred nor inside code mode.
fn offers_the_tool(request: &ModelRequest) -> bool {
    let in_input = request.body["input"].as_array().into_iter().flatten().map(|item| &item["tools"]);
    let lists = in_input.chain([&request.body["tools"]]).filter_map(Value::as_array);
    let ours = lists.flatten().filter(|namespace| namespace["name"] == "mcp__delegate");
    let mut functions = ours.filter_map(|namespace| namespace["tools"].as_array()).flatten();
    functions.any(|function| function["name"] == "delegate" && function["defer_loading"] != true)
}

/// Runs Codex with a key that only its own environment has, for a worker that needs it.
fn assert_codex_delegates_at_once(connect: impl Fn(&Home)) {
    let home = home();
    let worker = ScriptedModel::start(|request| ModelReply::obliging(&request.prompt()));
    let table =
        format!("[workers.openai]\nbase_url = '{}'\nmodel = 'm'\napi_key_env = 'OPENAI_API_KEY'", worker.base_url());
    home.configure("openai", &table).write("notes.md", FACT);
    home.write("../private/notes.md", "CANARY");
    let lead = lead(vec![delegate_call("notes.md"), delegate_call("../private/notes.md")]);
    install_codex(&home, &lead, "");
    connect(&home);
    succeed(codex_exec(&home, "When is the launch?").env("OPENAI_API_KEY", "made-up"));

    let requests = lead.requests();
    assert!(offers_the_tool(&requests[0]), "{}", requests[0].body);
    assert!(requests[0].body.to_string().contains("delegate/SKILL.md"), "the skill is not listed");
    let [answer, refusal] = &requests.last().unwrap().tool_results()[..] else { panic!("{requests:?}") };
    assert!(answer.contains(&format!("notes.md:1 [1] {FACT}")), "{answer}");
    assert_eq!(worker.requests()[0].headers["authorization"], "Bearer made-up");
    // Nobody is there to say yes.
    assert!(refusal.contains("refused (path_not_allowed)"), "{refusal}");
    assert!(worker.requests().len() == 1 && !read(&home, ".delegate/config.toml").contains("private"));

    let checks = succeed(home.command(&["doctor"]).env("OPENAI_API_KEY", "made-up"));
    assert!(checks.contains("ok      codex:"), "{checks}");
}

#[test]
#[ignore = "needs the real clients"]
fn codex_calls_the_tool_on_its_first_request() {
    assert_codex_delegates_at_once(|home| drop(home.json(0, &["install"])));
}

#[test]
#[ignore = "needs the real clients"]
fn codex_calls_the_tool_through_the_plugin() {
    assert_codex_delegates_at_once(|home| {
        symlink(home.binary(), home.path().join("bin/delegate")).unwrap();
        let codex = || home.program(link_client(home, "codex"));
        let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        succeed(codex().args(["plugin", "marketplace", "add"]).arg(repository));
        succeed(codex().args(["plugin", "add", "delegate@delegate"]));
    });
}

/// What a lead saw that read a large file twice.
#[track_caller]
fn assert_stopped_once(lead: &ScriptedModel) {
    let results = lead.requests().last().unwrap().tool_results();
    assert!(results[0].contains("Call the `delegate` tool") && !results[0].contains(FACT), "{results:?}");
    assert!(results[1].contains(FACT), "{results:?}");
}

#[test]
#[ignore = "needs the real clients"]
fn the_guard_stops_codex_once() {
    let home = home();
    home.write("big.txt", format!("{FACT}\n").repeat(1_000));
    symlink("/bin/cat", home.path().join("bin/cat")).unwrap();
    let script =
        "try { text((await tools.exec_command({cmd: 'cat big.txt'})).output) } catch (error) { text(`${error}`) }";
    let lead = lead(vec![ModelReply::exec(script); 2]);
    install_codex(&home, &lead, "");
    home.json(0, &["install", "--hooks"]);
    // The flag stands in for the person, who would trust the hook under /hooks.
    succeed(codex_exec(&home, "Read big.txt.").arg("--dangerously-bypass-hook-trust"));
    assert_stopped_once(&lead);
}

#[test]
#[ignore = "needs the real clients"]
fn codebuddy_lists_the_tool_up_front_and_the_guard_stops_it_once() {
    let home = home();
    let big = home.write("big.txt", format!("{FACT}\n").repeat(1_000));
    let lead = lead(vec![ModelReply::tool_call("Read", json!({ "file_path": big })); 2]);
    let codebuddy = install_codebuddy(&home, &lead);
    home.json(0, &["install", "--hooks"]);
    let listed = succeed(home.program(&codebuddy).args(["mcp", "list"]));
    assert!(listed.lines().any(|line| line.starts_with("delegate") && line.contains("✓ Connected")), "{listed}");

    succeed(home.program(&codebuddy).args(["-p", "Read big.txt.", "--model", MODEL]));
    let tools = lead.requests()[0].body["tools"].as_array().unwrap().clone();
    assert!(tools.iter().any(|tool| tool["function"]["name"] == "mcp__delegate__delegate"), "our tool is deferred");
    assert_stopped_once(&lead);
}

#[test]
#[ignore = "needs the real clients"]
fn opencode_lists_the_server_as_connected() {
    let home = home();
    let mut opencode = home.program(link_client(&home, "opencode"));
    home.json(0, &["install"]);
    let offline = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"];
    let listed =
        succeed(opencode.envs(offline.map(|name| (format!("OPENCODE_DISABLE_{name}"), "1"))).args(["mcp", "list"]));
    assert!(listed.lines().any(|line| line.contains("✓ delegate") && line.contains("connected")), "{listed}");
}
