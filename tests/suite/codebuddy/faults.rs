//! A worker that misbehaves costs one task, and no way of stopping leaves a process behind.

use delegate_core::{Assignment, Code, Kind, Worker};
use delegate_tests::{FakeCodeBuddy, Home, McpClient, wait_until};
use serde_json::{Value, json};

use super::{SOURCE, setup, task, worker};

#[tokio::test]
async fn each_fault_has_its_code_and_spares_the_next_task() {
    let (_home, fake) = setup("");
    let worker = worker(&fake).one_shot();
    let work = async |instruction| worker.work(&Assignment::new(Kind::Extract, instruction, [("a.md", SOURCE)])).await;
    for (fault, code, request_sent) in [
        ("exit", Code::WorkerFailed, None),
        ("exit with an error", Code::LoginRequired, Some(false)),
        ("die mid-line", Code::WorkerFailed, None),
        ("fork and exit", Code::WorkerFailed, None),
        ("write invalid UTF-8", Code::MalformedReply, None),
        ("flood one line", Code::ReplyTooLarge, None),
        ("flood lines", Code::ReplyTooLarge, None),
    ] {
        let error = work(fault).await.unwrap_err();
        assert_eq!((error.code, error.request_sent), (code, request_sent), "{fault}");
        assert!(!format!("{error:?}").contains("CANARY"), "{error:?}");
        assert_eq!(work("Colour?").await.unwrap().evidence[0].quote, SOURCE, "after {fault}");
    }
    for nuisance in ["flood standard error", "fork and answer"] {
        assert_eq!(work(nuisance).await.unwrap().evidence[0].quote, SOURCE, "{nuisance}");
    }
    fake.wait_until_gone();
}

#[test]
fn a_failure_to_start_spends_nothing() {
    let (home, _fake) = setup("daily_call_limit = 1");
    let failure = home.json(1, &["run", "--model", "too-old", "--text", SOURCE, "Colour?"]);
    assert_eq!((&failure["code"], &failure["request_sent"]), (&json!("worker_failed"), &json!(false)));
    assert!(failure["action"].as_str().unwrap().contains("npm install") && !failure.to_string().contains("CANARY"));
    home.json(0, &["run", "--text", SOURCE, "Colour?"]);
}

#[test]
fn a_timeout_leaves_no_process() {
    let (home, fake) = setup("timeout_seconds = 2");
    let failure = home.json(1, &["run", "--text", SOURCE, "fork and hang"]);
    assert_eq!((&failure["code"], &failure["request_sent"]), (&json!("timeout"), &Value::Null));
    assert_eq!(fake.processes().len(), 2);
    fake.wait_until_gone();
}

/// A server with a call under way, a sleeper that its worker started, and a spare.
fn busy_server() -> (Home, FakeCodeBuddy, McpClient, u64) {
    let (home, fake) = setup("");
    let mut server = home.mcp();
    let call = server.begin_call("delegate", task("fork and hang"));
    wait_until("all three run", || fake.busy().len() == 1 && fake.idle().len() == 2);
    (home, fake, server, call)
}

#[test]
fn cancelling_a_call_leaves_only_the_spare() {
    let (_home, fake, mut server, call) = busy_server();
    server.cancel(call);
    wait_until("the worker and its sleeper are gone", || fake.busy().is_empty() && fake.idle().len() == 1);
    assert!(server.call("delegate", task("Colour?")).text.contains(SOURCE));
}

#[test]
fn a_host_that_hangs_up_during_a_call_leaves_no_process() {
    let (_home, fake, mut server, _) = busy_server();
    server.hang_up();
    wait_until("the server exits", || server.child.try_wait().unwrap().is_some());
    fake.wait_until_gone();
}

#[test]
fn killing_the_server_outright_leaves_no_process() {
    let (_home, fake, mut server, _) = busy_server();
    server.child.kill().unwrap();
    fake.wait_until_gone();
}

#[test]
#[cfg(unix)]
fn ctrl_c_leaves_no_process() {
    let (home, fake) = setup("");
    let mut command = home.command(&["--json", "run", "--text", SOURCE, "fork and hang"]);
    let run = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    wait_until("the worker has forked", || fake.processes().len() == 2);
    super::signal("INT", run.id());
    assert_eq!(delegate_tests::Ran::from(run.wait_with_output().unwrap()).json()["code"], "cancelled");
    fake.wait_until_gone();
}
