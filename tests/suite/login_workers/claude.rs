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
