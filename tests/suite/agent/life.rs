//! However a task ends, its process and its copy go. The fake repeats a prompt, or does what follows `Instruction: `.

use std::fs;
use std::process::Stdio;

use delegate_tests::{FakeCodeBuddy, Home, wait_until};
use serde_json::json;

use super::{grant, id_in, scratch_copies};

fn setup(more: &str) -> (Home, FakeCodeBuddy) {
    let home = crate::home();
    let fake = FakeCodeBuddy::install(&home, env!("CARGO_BIN_EXE_fake-codebuddy"), "codebuddy");
    grant(&home, "edit", more, "");
    home.write("a.txt", "text\n");
    (home, fake)
}

#[test]
fn the_copy_is_gone_after_success_and_after_failure() {
    let (home, fake) = setup("");
    let token = format!("ghp_{}", "a".repeat(36));
    let result = home.json(0, &["agent", &format!("Instruction: Find {token}")]);
    assert_eq!((&result["access"], &result["answer"]), (&json!("read"), &json!("Find [REDACTED-1]")));
    assert_eq!((scratch_copies(&home), &result["usage"]["calls"]), (0, &json!(1)));
    let process = &fake.processes()[0];
    assert!(!process.prompts[0].contains(&token));
    // The project's one file, and the `.rgignore` of every copy.
    assert_eq!(process.start["files"], 2);
    assert_eq!(home.json(0, &["result", result["id"].as_str().unwrap()]), result);
    assert_eq!(home.json(3, &["apply", result["id"].as_str().unwrap()])["code"], "no_patch");

    assert_eq!(home.json(1, &["agent", "Instruction: exit"])["code"], "worker_failed");
    assert_eq!(scratch_copies(&home), 0);
    let logged_out = home.json(1, &["agent", "Instruction: exit with an error"]);
    assert_eq!((&logged_out["code"], &logged_out["request_sent"]), (&json!("login_required"), &json!(false)));
    let budget = &home.json(0, &["status"])["budget"];
    assert_eq!((&budget["used"], &budget["reserved"]), (&json!(2), &json!(0)));
    fake.wait_until_gone();
}

#[test]
fn the_copy_is_gone_after_a_crash() {
    let (home, fake) = setup("");
    let mut command = home.command(&["agent", "Instruction: fork and hang"]).stdout(Stdio::null()).spawn().unwrap();
    wait_until("the task has forked", || fake.processes().len() == 2);
    assert_eq!(scratch_copies(&home), 1);
    command.kill().unwrap();
    command.wait().unwrap();
    // On Unix this also waits for the copy to go, with no further command.
    fake.wait_until_gone();

    let left_by_a_power_cut = home.store().with_file_name("scratch").join(format!("p-{0}-{0}", "0".repeat(16)));
    fs::create_dir(left_by_a_power_cut).unwrap();
    assert_eq!(home.json(0, &["status"])["budget"]["reserved"], 0);
    assert_eq!(scratch_copies(&home), 0);
}

#[test]
fn a_spent_budget_refuses_and_a_low_one_lowers_the_cap() {
    let (home, fake) = setup("daily_call_limit = 1");
    home.json(0, &["agent", "Look."]);
    assert!(fake.processes()[0].start["arguments"].to_string().contains(r#""--max-turns","1""#));
    assert_eq!(home.json(3, &["agent", "Look."])["code"], "budget_exhausted");
    assert_eq!(fake.processes().len(), 1);
}

#[test]
fn a_task_outlasts_the_deadline_and_is_followed() {
    let (home, _fake) = setup("deadline_seconds = 1\nconcurrency = 1");
    let mut client = home.mcp();
    let first = client.call("run_agent", json!({ "prompt": "Instruction: wait for the gate" }));
    assert!(!first.is_error && first.text.starts_with("Still running"), "{first:?}");
    let id = id_in(&first.text);
    assert!(client.call("read_result", json!({ "artifact": id })).text.starts_with("Still running"));
    assert_eq!(home.json(4, &["result", id])["status"], "running");
    assert_eq!(home.json(3, &["agent", "Look."])["code"], "too_many_tasks");

    fs::write(home.path().join("fake/gate"), "").unwrap();
    wait_until("the result is there", || {
        client.call("read_result", json!({ "artifact": id })).text.contains("\n> wait for the gate\n")
    });
    home.json(0, &["roots", "remove", "."]);
    assert!(client.call("read_result", json!({ "artifact": id })).text.starts_with("refused (path_not_allowed)"));
}

#[test]
fn a_task_stops_when_cancelled_by_id_or_with_its_server() {
    let (home, fake) = setup("deadline_seconds = 1");
    let mut client = home.mcp();
    let [cancelled, abandoned] =
        [(); 2].map(|()| client.call("run_agent", json!({ "prompt": "Instruction: hang" })).text);
    wait_until("the task is cancelled", || {
        client.call("run_agent", json!({ "cancel": id_in(&cancelled) })).text.contains("Incomplete (cancelled)")
    });
    wait_until("only the other task's copy is left", || scratch_copies(&home) == 1);
    client.hang_up();
    client.child.wait().unwrap();
    fake.wait_until_gone();
    assert_eq!(home.json(4, &["result", id_in(&abandoned)])["cause"]["code"], "cancelled");
}

#[test]
fn withdrawing_or_lowering_a_grant_stops_its_task() {
    for level in ["none", "read"] {
        let (home, fake) = setup("");
        let mut client = home.mcp();
        let call = client.begin_call("run_agent", json!({ "prompt": "Instruction: hang", "access": "edit" }));
        wait_until("the task runs", || fake.busy().len() == 1);
        home.json(0, &["roots", "add", ".", "--agent", level]);
        let reply = client.reply(call).text;
        assert!(reply.contains("Incomplete (access_not_granted)"), "{reply}");
        fake.wait_until_gone();
    }
}

#[test]
fn a_call_that_the_host_cancels_takes_its_task_along() {
    let (home, fake) = setup("");
    let mut client = home.mcp();
    let call = client.begin_call("run_agent", json!({ "prompt": "Instruction: hang" }));
    wait_until("the task runs", || fake.busy().len() == 1);
    client.cancel(call);
    fake.wait_until_gone();
}

#[test]
fn the_reply_keeps_to_reply_bytes() {
    let (home, _fake) = setup("reply_bytes = 400");
    home.write("logo.png", [0]);
    let mut client = home.mcp();
    let reply = client.call("run_agent", json!({ "prompt": format!("Instruction: {}END", "长 ".repeat(2_000)) })).text;
    assert!(reply.len() <= 400 && reply.contains("1 warning") && reply.ends_with("> FILE\n"), "{reply}");
    let whole = client.call("read_result", json!({ "artifact": id_in(&reply) })).text;
    assert!(whole.ends_with("END\nLeft out (binary): logo.png\n"), "{whole}");
}
