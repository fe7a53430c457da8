//! The read guard, fed as a host feeds it.

use std::fs;

use delegate_tests::Home;
use serde_json::{Value, json};

use crate::home;

/// The reason that the call is stopped with, or `None` if it passes.
fn guard(home: &Home, conversation: &str, tool: &str, input: Value) -> Option<String> {
    let event = json!({ "session_id": conversation, "cwd": home.project(), "tool_name": tool, "tool_input": input });
    let ran = home.run_with_input(&["hook", "pre-tool-use"], event.to_string().as_bytes());
    assert_eq!((ran.code, &*ran.stderr), (0, ""));
    let decision = (!ran.stdout.is_empty()).then(|| ran.json()["hookSpecificOutput"].take())?;
    assert_eq!(decision["permissionDecision"], "deny");
    Some(decision["permissionDecisionReason"].as_str().unwrap().to_owned())
}

fn one_long_line() -> String {
    "word ".repeat(40_000)
}

#[test]
fn a_whole_read_is_stopped_once_for_each_file_and_conversation() {
    let home = home();
    let big = home.write("big.txt", one_long_line());
    let reason = guard(&home, "a", "Bash", json!({ "command": "cd . && cat big.txt" })).unwrap();
    assert!(reason.contains("big.txt (200 KB)") && reason.contains("`delegate`"), "{reason}");
    assert!(reason.find("search it").unwrap() < reason.find("`delegate`").unwrap(), "a search is cheaper: {reason}");
    assert_eq!(guard(&home, "a", "Read", json!({ "file_path": big })), None);
    assert!(guard(&home, "b", "Read", json!({ "file_path": big })).is_some());
    assert!(!home.store().exists());
}

#[test]
fn ranges_searches_and_what_delegate_would_not_take_pass() {
    let home = home();
    for name in ["big.txt", ".env", "../outside.txt"] {
        home.write(name, one_long_line());
    }
    home.write("small.txt", "word");
    home.write("logo.png", [0; 50_000]);
    for name in ["small.txt", ".env", "../outside.txt", "logo.png", "absent.txt", "."] {
        assert_eq!(guard(&home, "a", "Read", json!({ "file_path": name })), None, "{name}");
    }
    for (tool, input) in [
        ("Read", json!({ "file_path": "big.txt", "offset": 1, "limit": 50 })),
        ("Grep", json!({ "pattern": "word", "path": "big.txt" })),
        ("Bash", json!({ "command": "cat big.txt | grep word" })),
    ] {
        assert_eq!(guard(&home, "a", tool, input), None, "{tool}");
    }
    assert!(guard(&home, "a", "Read", json!({ "file_path": "big.txt" })).is_some());
}

#[test]
fn it_fails_open() {
    let home = home();
    let read = json!({ "file_path": home.write("big.txt", one_long_line()) });
    for input in [&b""[..], b"{", b"\xff\x00", b"[]"] {
        let ran = home.run_with_input(&["hook", "pre-tool-use"], input);
        assert_eq!((ran.code, &*ran.stdout), (0, ""));
    }
    assert_eq!(home.run(&["hook", "pre-tool-use", "--config", ""]).code, 0);
    // With nowhere to remember the file, stopping the read once would stop it for ever.
    fs::write(home.store().parent().unwrap(), "not a folder").unwrap();
    assert_eq!(guard(&home, "a", "Read", read.clone()), None);
    fs::remove_file(home.store().parent().unwrap()).unwrap();
    fs::write(home.config(), "broken = ").unwrap();
    assert_eq!(guard(&home, "a", "Read", read), None);
}

#[test]
#[cfg(unix)]
fn the_installed_command_runs_in_a_shell_whatever_the_paths_hold() {
    let home = home();
    let state = home.path().join("it's $(my) 状态");
    let report = home.json(0, &["install", "codex", "--hooks", "--state-dir", state.to_str().unwrap()]);
    assert!(report["hosts"][0]["notes"][0].as_str().unwrap().contains("trust"));
    let command = super::read_json(&home, ".codex/hooks.json")["hooks"]["PreToolUse"][0]["hooks"][0]["command"].take();

    let read = json!({ "tool_name": "Read", "tool_input": { "file_path": home.write("big.txt", one_long_line()) } });
    let event = fs::File::open(home.write("event.json", read.to_string())).unwrap();
    let output = home.program("/bin/sh").args(["-c", command.as_str().unwrap()]).stdin(event).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("deny") && state.is_dir(), "{output:?}");
}
