//! What `doctor` says of the hosts.

use serde_json::{Value, json};

use super::{read, read_json, write};
use crate::home;

/// The verdict, the detail and the fix of the first check with this name.
fn check(report: &Value, name: &str) -> String {
    let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name);
    let check = check.unwrap_or_else(|| panic!("no {name} in {report}"));
    ["verdict", "detail", "fix"].map(|field| check[field].as_str().unwrap_or_default()).join(" | ")
}

#[test]
fn each_problem_comes_with_a_fix_that_mends_it() {
    let home = home();
    home.json(0, &["install", "codex", "claude", "cursor", "opencode", "--hooks"]);
    home.json(0, &["install", "gemini", "--config", "other.toml"]);
    write(&home, ".workbuddy/mcp.json", "{}");
    let mut cursor = read_json(&home, ".cursor/mcp.json");
    cursor["mcpServers"]["delegate"]["command"] = json!(home.path().join("gone"));
    write(&home, ".cursor/mcp.json", &cursor.to_string());
    write(&home, ".codex/config.toml", &read(&home, ".codex/config.toml").replace("omit_tools_from", "# omit"));

    let report = home.json(1, &["doctor"]);
    for (host, verdict, detail) in [
        ("codex", "warning", "out of date"),
        ("cursor", "problem", "does not start"),
        ("gemini", "problem", "other.toml"),
        ("workbuddy", "warning", "not connected"),
    ] {
        let said = check(&report, host);
        assert!(said.starts_with(verdict) && said.contains(detail), "{said}");
        assert!(said.ends_with(&format!("| delegate install {host}")), "{said}");
    }
    assert!(check(&report, "claude").contains("completes a handshake; hook pre-tool-use"), "{report}");

    home.json(0, &["install"]);
    let report = home.json(0, &["doctor"]);
    assert!(report["checks"].as_array().unwrap().iter().all(|check| check["verdict"] == "ok"), "{report}");
}

#[test]
fn a_broken_file_and_a_blanket_approval_are_named() {
    let home = home();
    home.json(0, &["install", "codex"]);
    write(
        &home,
        ".codex/config.toml",
        &(read(&home, ".codex/config.toml") + "default_tools_approval_mode = 'approve'"),
    );
    write(&home, ".cursor/mcp.json", "{");
    let report = home.json(1, &["doctor"]);
    assert!(check(&report, "codex").contains("Remove `default_tools_approval_mode`"), "{report}");
    assert!(check(&report, "cursor").contains("not valid JSON"), "{report}");
}

#[test]
fn the_workers_version_is_held_against_the_tested_one() {
    let home = home();
    let script = write(&home, "cli/bin/codebuddy", "#!/usr/bin/env node\n");
    // Any program will do for Node.js, since `doctor` does not start it.
    let (script, node) = (script.display(), home.binary().display());
    home.configure("codebuddy", &format!("[workers.codebuddy]\ncommand = '{script}'\nnode = '{node}'"));
    write(&home, "cli/package.json", r#"{"version": "2.161.0"}"#);
    let said = check(&home.json(0, &["doctor"]), "worker version");
    assert!(said.starts_with("warning | CodeBuddy is 2.161.0") && said.contains("npm install"), "{said}");
}
