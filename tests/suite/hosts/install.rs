//! What `install` and `uninstall` write. The bytes of generated files are tested in `delegate-hosts`.

use std::fs;

use delegate_tests::{FakeCodeBuddy, Ran};
use serde_json::{Value, json};

use super::{read, read_json, write};
use crate::home;

const ALL: [&str; 7] = ["codex", "claude", "cursor", "opencode", "gemini", "codebuddy", "workbuddy"];

fn names(report: &Value) -> Vec<&str> {
    report["hosts"].as_array().unwrap().iter().map(|host| host["host"].as_str().unwrap()).collect()
}

#[test]
fn every_host_gets_the_paths_in_force_and_no_secret_or_approval() {
    let home = home();
    let config = write(&home, "my settings.toml", "[workers.openai]\napi_key_env = 'MY_KEY'\n");
    let state = home.project().join("状态");
    let mut command = home.command(&[&["install", "--state-dir", "状态"], &ALL[..]].concat());
    let ran = Ran::from(command.env("DELEGATE_CONFIG", &config).env("MY_KEY", "CANARY").output().unwrap());
    assert!(ran.code == 0 && ran.stdout.contains("Worker: excerpt") && ran.stdout.contains("roots add"), "{ran:?}");

    let args = json!(["mcp", "--config", config, "--state-dir", state]);
    for file in
        [".claude.json", ".cursor/mcp.json", ".gemini/settings.json", ".codebuddy/.mcp.json", ".workbuddy/mcp.json"]
    {
        let entry = read_json(&home, file)["mcpServers"]["delegate"].take();
        assert_eq!((&entry["command"], &entry["args"]), (&json!(home.binary()), &args), "{file}");
        assert!(!entry.to_string().contains("CANARY") && entry["trust"].is_null());
    }
    assert_eq!(
        read_json(&home, ".gemini/settings.json")["mcpServers"]["delegate"]["env"],
        json!({"MY_KEY": "${MY_KEY}"})
    );
    assert_eq!(read_json(&home, ".config/opencode/opencode.jsonc")["mcp"]["delegate"]["command"][3], json!(config));
    let codex = read(&home, ".codex/config.toml");
    assert!(codex.contains("\"MY_KEY\"") && !codex.contains("CANARY") && !codex.contains("approv"), "{codex}");
    assert!(read(&home, ".claude/skills/delegate/SKILL.md").starts_with("---\nname: delegate\n"));

    // With no flag or variable, it still knows what it made.
    assert_eq!(names(&home.json(0, &["uninstall"])), ALL);
    let mut left: Vec<_> = fs::read_dir(home.path()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    left.sort();
    assert_eq!(left, [".delegate", "bin", "my settings.toml", "project", "tmp"]);
}

#[test]
fn hosts_are_found_where_they_keep_their_files() {
    let home = home();
    assert_eq!(home.json(3, &["install"])["code"], "not_found");
    assert_eq!(home.run(&["install", "emacs"]).code, 2);

    write(&home, ".codebuddy.json", "{}");
    write(&home, ".workbuddy-ai/other", "");
    write(&home, "elsewhere/config.toml", "");
    let mut command = home.command(&["install", "--json"]);
    let report = Ran::from(command.env("CODEX_HOME", home.path().join("elsewhere")).output().unwrap()).json();
    assert_eq!(names(&report), ["codex", "codebuddy", "workbuddy"]);
    for file in ["elsewhere/config.toml", ".codebuddy.json", ".workbuddy-ai/mcp.json"] {
        assert!(read(&home, file).contains("--state-dir"), "{file}");
    }
    assert!(!home.path().join(".codebuddy/.mcp.json").exists(), "it would hide the user's own servers");
}

#[test]
fn a_dry_run_shows_the_diff_and_a_second_run_changes_nothing() {
    let home = home();
    let before = "{\n  \"token\": \"CANARY\",\n  \"mcpServers\": {}\n}\n";
    write(&home, ".cursor/mcp.json", before);
    let ran = home.run(&["install", "--dry-run"]);
    assert!(ran.stdout.contains("\n+    \"delegate\": {\n") && !ran.stdout.contains("CANARY"), "{ran:?}");
    assert!(read(&home, ".cursor/mcp.json") == before && !home.path().join(".cursor/skills").exists());

    assert_eq!(home.json(0, &["install", "Cursor"])["hosts"][0]["changed"], true);
    assert_eq!(home.json(0, &["install"])["changes"], json!([]));
}

#[test]
fn a_file_that_cannot_be_edited_is_named_and_nothing_changes() {
    for (text, cause) in [
        ("{\n\"mcpServers\": {\"a\": }}", "line 2"),
        (r#"{"mcpServers": []}"#, "`mcpServers` is not a set of keys"),
        (r#"{"mcpServers": {"delegate": {"command": "npx"}}}"#, "another program"),
    ] {
        let home = home();
        write(&home, ".cursor/mcp.json", text);
        let message = home.json(1, &["install", "codex", "cursor"])["message"].to_string();
        assert!(message.contains("mcp.json") && message.contains(cause), "{message}");
        assert!(read(&home, ".cursor/mcp.json") == text && !home.path().join(".codex").exists());
    }
}

#[test]
#[cfg(unix)]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let home = home();
    let (target, link) = (write(&home, "dotfiles/claude", "{}"), home.path().join(".claude.json"));
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&target, &link).unwrap();
    for (command, has_entry) in [("install", true), ("uninstall", false)] {
        home.json(0, &[command]);
        assert_eq!(read(&home, "dotfiles/claude").contains("delegate"), has_entry);
        assert!(link.is_symlink() && target.metadata().unwrap().permissions().mode() & 0o777 == 0o640);
    }
}

#[test]
fn the_workers_path_is_recorded_for_a_host_with_another_path() {
    let home = home();
    home.configure("auto", "");
    let settings = fs::read(home.config()).unwrap();
    let fake = FakeCodeBuddy::install(&home, env!("CARGO_BIN_EXE_fake-codebuddy"), "codebuddy");
    let worker = home.json(0, &["install", "cursor"])["worker"].take();
    assert_eq!((&worker["name"], &worker["command"]), (&json!("codebuddy"), &json!(fake.path)));

    let mut status = home.command(&["status", "--json"]);
    let status = Ran::from(status.env("PATH", home.project()).output().unwrap()).json();
    assert_eq!((&status["worker"], &status["ready"]), (&json!("codebuddy"), &json!(true)), "{status}");

    home.json(0, &["uninstall"]);
    assert_eq!(fs::read(home.config()).unwrap(), settings);
}

#[test]
fn the_plugin_keeps_in_step_with_install() {
    let home = home();
    home.json(0, &["install", "codex"]);
    let installed = read(&home, ".codex/config.toml");
    let plugin = include_str!("../../../crates/hosts/plugin/.mcp.json");
    let variables = installed.lines().find_map(|line| line.strip_prefix("env_vars = ")).unwrap();
    for name in serde_json::from_str::<Vec<Value>>(variables).unwrap() {
        assert!(plugin.contains(&name.to_string()), "the plugin does not pass on {name}");
    }
    let manifest: Value =
        serde_json::from_str(include_str!("../../../crates/hosts/plugin/.codex-plugin/plugin.json")).unwrap();
    assert_eq!(home.run(&["--version"]).stdout.split_whitespace().last(), manifest["version"].as_str());
}

#[test]
fn an_http_entry_is_kept_and_counts_as_connected() {
    let (home, text) = (home(), "[mcp_servers.delegate]\nurl = \"http://127.0.0.1:8765/mcp\"\n");
    write(&home, ".codex/config.toml", text);
    home.json(0, &["install", "codex", "--hooks"]);
    let report = home.run(&["doctor"]).stdout;
    assert!(report.contains("an HTTP server, which is not checked; hook pre-tool-use"), "{report}");
    assert!(home.json(0, &["uninstall", "codex"])["hosts"][0]["notes"].to_string().contains("HTTP"));
    assert_eq!(read(&home, ".codex/config.toml"), text);
}

#[test]
fn a_hook_command_that_the_user_added_to_is_neither_replaced_nor_removed() {
    for command in ["audit && delegate hook pre-tool-use", "delegate hook pre-tool-use --config a --state-dir b | log"]
    {
        let home = home();
        let text = json!({ "hooks": { "PreToolUse": [{ "hooks": [{ "command": command }] }] } }).to_string();
        write(&home, ".claude/settings.json", &text);
        home.json(0, &["install", "claude", "--hooks"]);
        assert_eq!(read(&home, ".claude/settings.json"), text);
        assert!(home.json(0, &["uninstall", "claude"])["hosts"][0]["notes"].to_string().contains("still runs"));
        assert_eq!(read(&home, ".claude/settings.json"), text);
    }
}

#[test]
fn the_diff_hides_a_server_that_shares_a_line_with_the_change() {
    let other = r#""库": {"env": {"PW": "hunter2"}}"#;
    for text in [format!("{{\"mcpServers\":{{{other}}}}}"), format!("{{\n\"mcpServers\": {{\n  {other}\n}}\n}}\n")] {
        let home = home();
        write(&home, ".cursor/mcp.json", &text);
        for command in ["install", "uninstall"] {
            let changes = home.json(0, &[command, "cursor"])["changes"].to_string();
            assert!(changes.contains("--state-dir") && !changes.contains("hunter2"), "{changes}");
        }
    }
}
