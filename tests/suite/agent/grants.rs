use std::fs;

use delegate_tests::Home;
use serde_json::{Value, json};

use super::grant;
use crate::home;

fn grants(home: &Home) -> Vec<Value> {
    home.json(0, &["roots", "list"])["agent_grants"].as_object().unwrap().values().cloned().collect()
}

#[test]
fn a_task_never_gets_more_than_the_grant() {
    let home = home();
    let refusal = home.json(3, &["agent", "Look."]);
    assert_eq!((&refusal["code"], &refusal["request_sent"]), (&json!("access_not_granted"), &json!(false)));
    assert!(refusal["action"].as_str().unwrap().contains("--agent read"), "{refusal}");

    home.json(0, &["roots", "add", ".", "--agent", "read"]);
    for level in ["edit", "full"] {
        assert_eq!(home.json(3, &["agent", "--access", level, "Look."])["code"], "access_not_granted");
    }
    assert_eq!(home.json(3, &["agent", "--cwd", "../tmp", "Look."])["code"], "path_not_allowed");
    assert_eq!(home.json(3, &["agent", " "])["code"], "invalid_instruction");
    assert_eq!(home.json(3, &["agent", "--timeout-seconds", "0", "Look."])["code"], "invalid_argument");
}

#[test]
fn a_grant_goes_with_its_root() {
    let home = home();
    let other = home.path().join("tmp").display().to_string();
    for withdrawal in [
        &["roots", "remove", "."][..],
        &["config", "set", "allowed_roots", &other],
        &["roots", "add", ".", "--agent", "none"],
    ] {
        home.json(0, &["roots", "add", ".", "--agent", "EDIT"]);
        home.json(0, &["roots", "add", "."]);
        assert_eq!(grants(&home), ["edit"]);
        home.json(0, withdrawal);
        assert_eq!(grants(&home), [""; 0], "{withdrawal:?}");
    }
}

#[test]
fn a_grant_left_behind_by_hand_does_not_come_back() {
    let home = home();
    let project = home.project().display().to_string();
    for allow_again in [&["roots", "add", "."][..], &["config", "set", "allowed_roots", &project]] {
        fs::write(home.config(), format!("[agent_grants]\n'{project}' = 'full'\n")).unwrap();
        home.json(0, allow_again);
        assert_eq!(home.json(3, &["agent", "Look."])["code"], "access_not_granted");
    }
}

#[test]
fn full_access_cannot_be_granted_without_a_terminal() {
    let home = home();
    let before = fs::read(home.config()).unwrap();
    let piped = home.run_with_input(&["roots", "add", ".", "--agent", "full"], b"yes\n");
    assert!(piped.code == 3 && piped.stderr.contains("not confined"), "{piped:?}");
    let project = home.project().display().to_string();
    let table = format!("{{ '{project}' = 'full' }}");
    for (key, value) in
        [("agent_grants", &*table), (" 'agent_grants' ", &table), (&format!("agent_grants.'{project}'"), "full")]
    {
        assert_eq!(home.json(3, &["config", "set", key, value])["code"], "invalid_settings", "{key}");
    }
    assert_eq!(fs::read(home.config()).unwrap(), before);
}

#[test]
#[cfg(unix)]
#[ignore = "needs util-linux's script, for a terminal"]
fn full_access_is_granted_by_typing_yes() {
    use std::io::Write;
    use std::process::Stdio;
    let home = home();
    for (typed, granted) in [("\n", &[][..]), ("yes\n", &["full"])] {
        let mut terminal = home.program("/usr/bin/script");
        terminal.env("DELEGATE", home.binary()).args(["-qec", r#""$DELEGATE" roots add . --agent full"#, "/dev/null"]);
        let mut terminal = terminal.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        terminal.stdin.as_mut().unwrap().write_all(typed.as_bytes()).unwrap();
        let shown = String::from_utf8(terminal.wait_with_output().unwrap().stdout).unwrap();
        assert!(shown.contains("NOT confined"), "{shown}");
        assert_eq!(grants(&home), granted);
    }
}

#[test]
fn the_tool_is_off_by_default_and_says_that_it_changes_things() {
    let home = home();
    let mut client = home.mcp();
    let mut listed = || {
        let tools = client.request("tools/list", json!({}))["result"]["tools"].take();
        tools.as_array().unwrap().iter().find(|tool| tool["name"] == "run_agent").cloned()
    };
    assert_eq!(listed(), None);
    grant(&home, "read", "", "");
    let annotations = &listed().unwrap()["annotations"];
    assert_eq!((&annotations["readOnlyHint"], &annotations["destructiveHint"]), (&json!(false), &json!(true)));

    for (arguments, start) in [
        (json!({ "prompt": "Fix it.", "access": "edit" }), "refused (access_not_granted)"),
        (json!({ "prompt": "Fix it.", "access": "root" }), "refused (invalid_argument)"),
        (json!({ "prompt": "Look.", "schema": "{" }), "refused (invalid_argument)"),
        (json!({ "cancel": "r-0" }), "refused (not_found)"),
        (json!({}), "refused (invalid_instruction)"),
    ] {
        let reply = client.call("run_agent", arguments);
        assert!(reply.is_error && reply.text.starts_with(start), "{reply:?}");
    }
}
