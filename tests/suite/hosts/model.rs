//! The way to a model, and the variables that a worker needs from its host.

use std::fs;

use delegate_tests::{FakeCodeBuddy, Home, Ran};
use serde_json::json;

use super::read_json;

/// Codex is only looked for here, so any program can stand in for it.
fn home_with_codex() -> Home {
    let home = crate::home();
    FakeCodeBuddy::install(&home, env!("CARGO_BIN_EXE_fake-codebuddy"), "codex");
    home.configure("auto", "");
    home
}

#[test]
fn with_no_terminal_the_command_is_printed_and_nothing_is_chosen() {
    let home = home_with_codex();
    let settings = fs::read(home.config()).unwrap();
    for command in [&["install", "cursor"][..], &["doctor"]] {
        let ran = home.run_with_input(command, b"yes\n");
        assert!(ran.code == 0 && ran.stdout.contains("run: delegate config set worker codex\n"), "{ran:?}");
    }
    assert_eq!(fs::read(home.config()).unwrap(), settings);

    home.json(0, &["config", "set", "worker", "codex"]);
    let checks = home.run(&["doctor"]).stdout;
    assert!(checks.contains("codex is ready") && !checks.contains("config set"), "{checks}");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs util-linux's script, for a terminal"]
fn at_a_terminal_only_a_yes_chooses_codex() {
    use std::io::Write;
    use std::process::Stdio;

    for (command, answer, worker) in
        [("install cursor", "\n", "excerpt"), ("install cursor", "y\n", "codex"), ("doctor", "Yes\n", "codex")]
    {
        let home = home_with_codex();
        let mut terminal = home.program("/usr/bin/script");
        terminal.args(["-qec", &format!("{} {command}", home.binary().display()), "/dev/null"]).env("SHELL", "/bin/sh");
        let mut child = terminal.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(answer.as_bytes()).unwrap();
        let ran = Ran::from(child.wait_with_output().unwrap());
        assert!(ran.stdout.contains("Use Codex as the worker?"), "{ran:?}");
        assert_eq!(home.json(0, &["status"])["worker"], worker);
    }
}

#[test]
fn gemini_gets_references_to_what_it_would_strip() {
    let home = crate::home();
    let mut install = home.command(&["install", "gemini"]);
    install.env("NODE_EXTRA_CA_CERTS", "/etc/own.pem").env("HTTPS_PROXY", "http://me:made-up@127.0.0.1:1");
    assert_eq!(Ran::from(install.env("NO_PROXY", "localhost").output().unwrap()).code, 0);
    let mut passed = read_json(&home, ".gemini/settings.json")["mcpServers"]["delegate"]["env"].take();
    // On Windows the two spellings are one variable.
    passed.as_object_mut().unwrap().remove("https_proxy");
    assert_eq!(passed, json!({"HTTPS_PROXY": "${HTTPS_PROXY}", "NODE_EXTRA_CA_CERTS": "${NODE_EXTRA_CA_CERTS}"}));
}
