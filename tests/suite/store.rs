//! The store under races, crashes and damage.

use std::fs;
use std::process::{Child, Stdio};

use delegate_backend_mock::Mock;
use delegate_core::{Code, Delegate, Draft, Kind, Store, Task};
use delegate_tests::{Home, Ran, wait_until};
use serde_json::json;

use crate::home;

fn start(home: &Home, instruction: &str) -> Child {
    home.command(&["run", "--json", "--text", "The launch is in May.", instruction])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

fn race(home: &Home, instructions: impl Iterator<Item = String>) -> Vec<Ran> {
    let children: Vec<_> = instructions.map(|instruction| start(home, &instruction)).collect();
    children.into_iter().map(|child| child.wait_with_output().unwrap().into()).collect()
}

#[test]
fn thirty_two_processes_on_an_empty_folder_keep_to_a_limit_of_ten() {
    let home = home();
    home.configure("mock", "daily_call_limit = 10\n[workers.mock]\ndelay_ms = 50");
    let runs = race(&home, (0..32).map(|number| format!("Question {number}?")));
    let (done, refused): (Vec<_>, Vec<_>) = runs.iter().partition(|ran| ran.code == 0);
    assert!(refused.iter().all(|ran| ran.json()["code"] == "budget_exhausted"), "{refused:?}");
    assert_eq!((done.len(), &home.json(0, &["usage"])["calls"]), (10, &json!(10)));
}

#[test]
fn identical_tasks_from_several_processes_make_one_call() {
    let home = home();
    home.configure("mock", "daily_call_limit = 1\n[workers.mock]\ndelay_ms = 500");
    let runs = race(&home, std::iter::repeat_n("When?".to_owned(), 8));
    assert!(runs.iter().all(|ran| ran.json()["evidence"][0]["quote"] == "The launch is in May."), "{runs:?}");
    assert_eq!(home.json(0, &["usage"])["calls"], 1);
}

#[test]
fn a_dead_processs_reservation_is_reclaimed_at_once() {
    let home = home();
    home.script("part_chars = 1000\nconcurrency = 1", json!([{ "delay_ms": 600_000 }]))
        .write("a.md", crate::library::filler(0..100));
    let mut child = home.command(&["run", "x", "a.md"]).spawn().unwrap();
    wait_until("its first call is out", || home.json(0, &["status"])["budget"]["used"] == 1);
    assert!(home.json(0, &["status"])["budget"]["reserved"].as_u64().unwrap() > 7);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(home.json(0, &["status"])["budget"]["remaining"], 199);
    home.script("part_chars = 1000", json!([])).json(0, &["run", "x", "a.md"]);
}

#[test]
fn a_damaged_or_newer_store_is_named_and_left_alone() {
    let home = home();
    home.json(0, &["status"]);
    rusqlite::Connection::open(home.store()).unwrap().pragma_update(None, "user_version", 999).unwrap();
    let newer = fs::read(home.store()).unwrap();
    let mut torn = newer.clone();
    torn[60..64].copy_from_slice(&[0, 0, 0, 1]);
    torn[100..].fill(0xAB);
    for (bytes, code) in [(newer, "store_too_new"), (vec![7; 9_000], "store_damaged"), (torn, "store_damaged")] {
        fs::write(home.store(), &bytes).unwrap();
        let error = home.json(1, &["run", "--text", "Text.", "x"]);
        assert_eq!((&error["code"], &error["request_sent"]), (&json!(code), &json!(false)), "{error}");
        assert!(error["message"].as_str().unwrap().contains("delegate.sqlite3"));
        assert_eq!(home.json(1, &["doctor"])["ok"], false);
        assert!(fs::read(home.store()).unwrap() == bytes);
    }
}

#[tokio::test]
async fn nothing_is_sent_that_cannot_be_recorded_and_a_paid_answer_is_still_delivered() {
    let home = home();
    let store = Store::open(home.store().parent().unwrap()).unwrap();
    let fails_meanwhile = store.clone();
    let mock = std::sync::Arc::new(Mock::answering(move |_| {
        fails_meanwhile.read(|connection| Ok(connection.pragma_update(None, "query_only", true)?)).unwrap();
        Ok(Draft::answer("May.").cite("text", "in May"))
    }));
    let delegate = Delegate::builder(mock.clone()).store(store.clone()).build().unwrap();
    let task = Task::new(Kind::Extract, "When?").text("The launch is in May.");
    let paid = delegate.run(&task).await.unwrap();
    assert_eq!((&*paid.answer, &paid.id), ("May.", &None));
    assert!(paid.notes.iter().any(|note| note.contains("not fully recorded")));
    assert_eq!((delegate.run(&task).await.unwrap_err().code, mock.calls()), (Code::StoreUnavailable, 1));
    assert_eq!(delegate.dry_run(&task).await.unwrap_err().code, Code::StoreUnavailable);

    // The reservation that could not be ended must not block the same task once the store is back.
    store.read(|connection| Ok(connection.pragma_update(None, "query_only", false)?)).unwrap();
    assert!(tokio::time::timeout(delegate_tests::PATIENCE, delegate.run(&task)).await.unwrap().is_ok());
}

#[test]
#[cfg(unix)]
fn the_store_is_private() {
    use std::os::unix::fs::PermissionsExt;

    let home = home();
    let mut server = home.mcp();
    server.call("delegate", json!({ "instruction": "x", "kind": "extract", "risk": "low", "text": "Text." }));
    let folder = home.store().parent().unwrap().to_owned();
    for path in fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).chain([folder]) {
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "mounts a small file system, which needs root"]
fn a_full_or_read_only_disk_gives_a_clear_error() {
    let home = home();
    fs::create_dir(home.project().join("disk")).unwrap();
    for spoil in ["cat /dev/zero > disk/ballast 2>/dev/null", "mount -o remount,ro disk"] {
        let run = "\"$0\" run --json --state-dir disk/state --text Text.";
        let script =
            format!("mount -t tmpfs -o size=1m none disk && {run} first > /dev/null && {{ {spoil}; {run} second; }}");
        let mut command = home.program("unshare");
        command.env("PATH", "/usr/bin:/bin").args(["--mount", "sh", "-c", &script]).arg(home.binary());
        let error = Ran::from(command.output().unwrap()).json();
        assert_eq!((&error["code"], &error["request_sent"]), (&json!("store_unavailable"), &json!(false)), "{error}");
    }
}

#[test]
fn another_time_zone_gives_no_fresh_budget() {
    let home = home();
    home.configure("mock", "daily_call_limit = 1");
    // These zones are 26 hours apart, so they never share a date.
    for (zone, code) in [("AAA12", 0), ("BBB-14", 3), ("UTC0", 3)] {
        let ran = Ran::from(home.command(&["run", "--text", "Text.", zone]).env("TZ", zone).output().unwrap());
        assert_eq!(ran.code, code, "{ran:?}");
    }
    let ended = "UPDATE counters SET day = '2020-01-01', day_ends = 1; UPDATE ledger SET day = '2020-01-01'";
    rusqlite::Connection::open(home.store()).unwrap().execute_batch(ended).unwrap();
    home.json(0, &["run", "--text", "Text.", "On the next day?"]);
}

#[test]
fn a_fault_of_the_store_keeps_its_cause() {
    let home = home();
    let error = Store::open(home.write("state/delegate.sqlite3", [7; 9_000]).parent().unwrap()).unwrap_err();
    assert_eq!(std::error::Error::source(&error).unwrap().to_string(), "file is not a database");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "mounts a folder read-only, which needs root"]
fn results_and_excerpts_need_no_writable_state_folder() {
    let home = home();
    home.write("a.md", "The launch is in May.\n");
    let read_only = |arguments: &[&str]| {
        let script = r#"mount --bind -o ro "$HOME/.delegate" "$HOME/.delegate" && exec "$0" "$@""#;
        let mut command = home.program("unshare");
        command.env("PATH", "/usr/bin:/bin").args(["--mount", "sh", "-c", script]).arg(home.binary());
        Ran::from(command.args(arguments).output().unwrap())
    };
    let shows_the_quote = |arguments: &[&str]| {
        let ran = read_only(arguments);
        assert!(ran.code == 0 && ran.stdout.contains("The launch is in May."), "{ran:?}");
    };
    let excerpt = ["run", "--worker", "excerpt", "When is the launch?", "a.md"];
    shows_the_quote(&excerpt);
    let id = crate::memory::id_of(&home.json(0, &["run", "When?", "a.md"]));
    shows_the_quote(&["result", &id]);
    shows_the_quote(&excerpt);
    assert_eq!(read_only(&["--json", "run", "Paid?", "a.md"]).json()["code"], "store_unavailable");

    // With a server running, the newest result is only in the log.
    let mut server = home.mcp();
    server.call("usage", json!({}));
    shows_the_quote(&["result", &crate::memory::id_of(&home.json(0, &["run", "And when?", "a.md"]))]);
    shows_the_quote(&excerpt);
}
