//! Hosts that run with `-p`, and which of their tools the read guard sees.

use delegate_tests::Home;
use serde_json::{Value, json};

use super::{read_json, write};
use crate::home;

/// The arguments that `install` gives for a run with no terminal.
fn advised_arguments(home: &Home, host: &str) -> Vec<String> {
    let said = home.run(&["install", host, "--hooks"]).stdout;
    let line = said.lines().find_map(|line| line.split_once(&format!("allow the tool: {host} ")));
    line.unwrap_or_else(|| panic!("{said}")).1.split(' ').map(str::to_owned).collect()
}

#[test]
fn install_and_doctor_give_the_line_that_allows_the_tool() {
    for (host, flag) in [
        ("claude", "--allowedTools mcp__delegate__delegate"),
        ("codebuddy", "--allowedTools mcp__delegate__delegate"),
        ("gemini", "--allowed-tools mcp_delegate_delegate"),
    ] {
        let home = home();
        assert_eq!(advised_arguments(&home, host).join(" "), format!("-p PROMPT {flag}"));
        assert!(home.run(&["doctor"]).stdout.contains(&format!("{host} -p PROMPT {flag}")));
    }
}

fn matcher(home: &Home, file: &str) -> Value {
    read_json(home, file)["hooks"]["PreToolUse"][0]["matcher"].take()
}

#[test]
fn the_guard_sees_the_shell_only_where_its_output_is_not_cut() {
    let home = home();
    home.json(0, &["install", "codex", "claude", "codebuddy", "--hooks"]);
    assert_eq!(matcher(&home, ".codex/hooks.json"), "Read|Bash|PowerShell");
    assert_eq!(matcher(&home, ".codebuddy/settings.json"), "Read");

    // A matcher from an earlier install is mended, and the user's own is kept.
    for (before, after) in [("Read|Bash|PowerShell", "Read"), ("Read|Bash", "Read|Bash")] {
        let mut settings = read_json(&home, ".claude/settings.json");
        settings["hooks"]["PreToolUse"][0]["matcher"] = json!(before);
        write(&home, ".claude/settings.json", &settings.to_string());
        assert_eq!(home.run(&["doctor"]).stdout.contains("out of date"), before != after);
        home.json(0, &["install", "claude"]);
        assert_eq!(matcher(&home, ".claude/settings.json"), after);
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs the real clients"]
fn the_advised_line_lets_the_tool_run_and_only_read_is_stopped() {
    use delegate_tests::{ModelReply, ScriptedModel, real};

    for host in ["claude", "codebuddy"] {
        let home = home();
        let big = home.write("big.txt", "The launch is on 14 March.\n".repeat(2_000));
        let task = json!({"instruction": "When?", "kind": "extract", "risk": "low", "text": "It is on 14 March."});
        let moves = [
            ModelReply::tool_call("mcp__delegate__delegate", task),
            ModelReply::tool_call("Bash", json!({"command": "cat big.txt"})),
            ModelReply::tool_call("Read", json!({"file_path": big})),
        ];
        let lead = ScriptedModel::start(move |request| {
            moves.get(request.number).cloned().unwrap_or(ModelReply::text("Done."))
        });
        let mut command = home.program(match host {
            "claude" => real::install_claude(&home, &lead, json!({})),
            _ => real::install_codebuddy(&home, &lead),
        });
        // Its shell needs the system's programs.
        command.env("PATH", format!("{}/bin:/usr/bin:/bin", home.path().display()));
        command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1").env("DISABLE_TELEMETRY", "1");
        let ran = command.args(advised_arguments(&home, host)).args(["Bash", "--model", real::MODEL]).output().unwrap();

        let seen: Vec<_> = lead.requests().iter().map(|request| request.body["messages"].to_string()).collect();
        let [_, delegated, printed, read] = &seen[..] else { panic!("{host}: {ran:?}") };
        assert!(delegated.contains("Draft to judge"), "{host}: {delegated}");
        assert!(printed.contains("Output too large") && !printed.contains("Not read yet"), "{host}: {printed}");
        assert!(read.contains("Not read yet"), "{host}: {read}");
    }
}
