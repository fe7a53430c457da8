//! When spares come and go.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use delegate_core::{Assignment, Kind, Worker};
use delegate_tests::{FakeCodeBuddy, McpClient, Ran, wait_until};

use super::{SOURCE, setup, task, worker};

#[track_caller]
fn the_spare(fake: &FakeCodeBuddy) -> u32 {
    wait_until("one spare is all that runs", || fake.busy().is_empty() && fake.idle().len() == 1);
    fake.idle()[0]
}

#[track_caller]
fn ask(server: &mut McpClient, instruction: &str) {
    let reply = server.call("delegate", task(instruction));
    assert!(!reply.is_error && reply.text.contains(SOURCE), "{reply:?}");
}

#[test]
fn the_first_call_leaves_one_spare_and_the_second_uses_it() {
    let (home, fake) = setup("");
    let mut server = home.mcp();
    server.call("status", serde_json::json!({}));
    assert!(fake.processes().is_empty());
    ask(&mut server, "First?");
    let spare = the_spare(&fake);
    ask(&mut server, "Second?");
    let used = fake.processes().into_iter().find(|process| process.id == spare).unwrap();
    assert!(matches!(&used.prompts[..], [prompt] if prompt.ends_with("Second?")));
    assert_ne!(the_spare(&fake), spare);
    server.hang_up();
    fake.wait_until_gone();
}

#[test]
#[cfg(unix)]
fn a_spare_that_has_died_is_replaced() {
    let (home, fake) = setup("");
    let mut server = home.mcp();
    ask(&mut server, "First?");
    super::signal("KILL", the_spare(&fake));
    ask(&mut server, "Second?");
}

#[test]
fn a_change_of_settings_or_a_missing_login_ends_the_spare() {
    let (home, fake) = setup("");
    let mut server = home.mcp();
    ask(&mut server, "First?");
    let spare = the_spare(&fake);
    home.configure("codebuddy", "[workers.codebuddy]\nmodel = 'another'");
    ask(&mut server, "Second?");
    wait_until("the old spare is gone", || !fake.idle().contains(&spare));
    assert!(fake.processes().iter().all(|process| process.id != spare || process.prompts.is_empty()));

    the_spare(&fake);
    assert!(server.call("delegate", task("exit with an error")).text.contains("login_required"));
    fake.wait_until_gone();
}

#[test]
fn the_next_parts_are_started_while_the_first_run() {
    let (home, fake) = setup("concurrency = 2\npart_chars = 100");
    home.write("a.md", (0..6).map(|part| format!("Part {part} {}.\n\n", "goes on ".repeat(10))).collect::<String>());
    let mut command = home.command(&["--json", "run", "--labels", "one", "wait for the gate", "a.md"]);
    let run = command.stdout(Stdio::piped()).spawn().unwrap();
    wait_until("two run and two wait", || fake.busy().len() == 2 && fake.idle().len() == 2);
    fs::write(home.path().join("fake").join("gate"), "").unwrap();
    assert_eq!(Ran::from(run.wait_with_output().unwrap()).json()["usage"]["calls"], 7);
    fake.wait_until_gone();
    assert_eq!(fake.processes().iter().map(|process| process.prompts.len()).collect::<Vec<_>>(), [1; 7]);
}

#[tokio::test]
async fn the_spare_goes_after_ten_idle_minutes_or_with_the_worker() {
    let (_home, fake) = setup("");
    let worker = worker(&fake);
    let call = async || {
        worker.work(&Assignment::new(Kind::Extract, "Colour?", [("a.md", SOURCE)])).await.unwrap();
        // Lets the worker's background task start the spare.
        tokio::time::sleep(Duration::from_millis(1)).await;
        the_spare(&fake)
    };
    let idle_for = async |seconds| {
        tokio::time::pause();
        tokio::time::sleep(Duration::from_secs(seconds)).await;
        tokio::time::resume();
    };
    for _ in 0..2 {
        let spare = call().await;
        idle_for(500).await;
        assert_eq!(the_spare(&fake), spare);
    }
    idle_for(102).await;
    fake.wait_until_gone();

    call().await;
    drop(worker);
    fake.wait_until_gone();
}
