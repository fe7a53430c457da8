//! Text goes to the service that the user chose, and they are told which.

use std::fs;

use delegate_tests::{FakeCodeBuddy, Home, Ran};
use serde_json::json;

use crate::home;

const FAKE: &str = env!("CARGO_BIN_EXE_fake-codebuddy");

fn roots_add(home: &Home, variables: &[(&str, &str)]) -> String {
    let ran = Ran::from(home.command(&["roots", "add", "."]).envs(variables.iter().copied()).output().unwrap());
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

#[test]
fn roots_add_names_codebuddy_once_auto_would_choose_it() {
    let home = home();
    home.configure("auto", "");
    assert_eq!(roots_add(&home, &[]).lines().count(), 1, "nothing leaves the machine");
    let fake = FakeCodeBuddy::install(&home, FAKE, "codebuddy");
    assert!(roots_add(&home, &[]).contains("goes to Tencent's CodeBuddy service (the codebuddy worker)"));
    assert_eq!(home.json(0, &["roots", "add", "."])["sent_to"][0]["worker"], "codebuddy");

    home.write("../.codebuddy/settings.json", r#"{"endpoint": "https://company.invalid/a"}"#);
    assert!(roots_add(&home, &[]).contains("goes to https://company.invalid ("));
    home.write("../.codebuddy/models.json", r#"{"models": [{"id": "own", "url": "http://localhost:1/v1"}]}"#);
    home.configure("auto", "[workers.codebuddy]\nmodel = 'own'");
    assert!(roots_add(&home, &[]).contains("goes to http://localhost:1 ("));
    assert!(fake.processes().is_empty());
}

#[test]
fn roots_add_names_every_worker_of_the_chain_and_no_key() {
    let home = home();
    let table = "[workers.openai]\nbase_url = 'https://models.invalid/v1?key=CANARY'\nescalate_to = 'claude'";
    home.configure("openai", table);
    let said = roots_add(&home, &[]);
    assert!(said.contains("https://models.invalid (") && said.contains("Anthropic's service"), "{said}");
    assert!(!said.contains("CANARY"));
    assert!(roots_add(&home, &[("CLAUDE_CODE_USE_BEDROCK", "1")]).contains("Amazon Bedrock (the claude worker)"));
    assert!(roots_add(&home, &[("CLAUDE_CODE_USE_BEDROCK", "0")]).contains("Anthropic's service"));
}

#[test]
fn codebuddy_gets_the_service_from_its_settings_and_nothing_else_of_them() {
    let home = home();
    home.configure("codebuddy", "");
    let fake = FakeCodeBuddy::install(&home, FAKE, "codebuddy");
    let settings = json!({
        "endpoint": "https://company.invalid",
        "env": {"CODEBUDDY_API_KEY": "made-up", "NODE_OPTIONS": "CANARY"},
        "hooks": {"SessionStart": "CANARY"},
    });
    home.write("../.codebuddy/settings.json", format!("// Ours\n{settings}"));
    home.json(0, &["run", "--text", "The door is green.", "Colour?"]);
    let start = fake.processes().remove(0).start;
    assert!(start["arguments"].as_array().unwrap().contains(&json!(r#"{"endpoint":"https://company.invalid"}"#)));
    assert!(start["environment"]["CODEBUDDY_API_KEY"] == "made-up" && !start.to_string().contains("CANARY"), "{start}");
}

#[test]
fn a_host_that_filters_variables_passes_on_those_that_choose_a_cloud() {
    let home = home();
    let install = || {
        let mut command = home.command(&["install", "codex", "gemini"]);
        let set = ["AWS_SECRET_ACCESS_KEY", "GOOGLE_APPLICATION_CREDENTIALS", "VERTEX_REGION_CLAUDE_NEXT"];
        assert!(command.envs(set.map(|name| (name, "CANARY"))).output().unwrap().status.success());
        [".codex/config.toml", ".gemini/settings.json"].map(|file| fs::read_to_string(home.path().join(file)).unwrap())
    };
    // The worker may be chosen after the install.
    let [codex, gemini] = install();
    for name in ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "CODEX_OSS_BASE_URL"] {
        assert!(codex.contains(name) && include_str!("../../crates/hosts/plugin/.mcp.json").contains(name), "{name}");
    }
    assert!(codex.contains("VERTEX_REGION_CLAUDE_NEXT") && !codex.contains("CANARY") && !gemini.contains("AWS_"));

    home.configure("claude", "");
    let [_, gemini] = install();
    assert!(gemini.contains("${AWS_SECRET_ACCESS_KEY}") && gemini.contains("${GOOGLE_APPLICATION_CREDENTIALS}"));
}

#[test]
#[cfg(unix)]
fn claude_gets_the_keys_of_a_cloud_only_when_it_uses_that_cloud() {
    use std::os::unix::fs::PermissionsExt;

    let home = home();
    home.configure("claude", "");
    let program = home.write("../bin/claude", "#!/bin/sh\nexport -p > \"$HOME/seen\"\n");
    fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
    let seen_with = |switch: &str| {
        let mut command = home.command(&["run", "--text", "The door is green.", "Colour?"]);
        command
            .envs(["AWS_SECRET_ACCESS_KEY", "AZURE_CLIENT_SECRET", switch].map(|name| (name, "1")))
            .output()
            .unwrap();
        let seen = fs::read_to_string(home.path().join("seen")).unwrap();
        ["AWS_SECRET", "AZURE_CLIENT"].map(|name| seen.contains(name))
    };
    assert_eq!(seen_with("NO_SWITCH"), [false, false]);
    assert_eq!(seen_with("CLAUDE_CODE_USE_BEDROCK"), [true, false]);
    home.write("../.claude/settings.json", r#"{"env": {"CLAUDE_CODE_USE_FOUNDRY": "1"}}"#);
    assert_eq!(seen_with("NO_SWITCH"), [false, true]);
}
