//! Many crashes, and many calls.

use std::process::Stdio;
use std::time::Instant;

use delegate_tests::{FakeCodeBuddy, wait_until};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::Value;

use crate::home;
use crate::library::{filler, seeded};

#[test]
#[ignore = "starts about two thousand processes"]
fn two_hundred_kills_leave_a_sound_store_and_no_worker() {
    let home = home();
    let fake = FakeCodeBuddy::install(&home, env!("CARGO_BIN_EXE_fake-codebuddy"), "codebuddy");
    home.configure("codebuddy", "part_chars = 1000\ndaily_call_limit = 10000").write("a.md", filler(0..16));
    let run = |number: usize| home.json(0, &["run", &format!("Question {number}?"), "a.md"]);
    run(0);

    let mut random = TestRunner::new(seeded(1));
    let (mut whole_run, mut finished, mut cut_short) = (std::time::Duration::ZERO, Vec::new(), 0);
    for number in 1..=200 {
        if number % 20 == 1 {
            let started = Instant::now();
            finished.push(run(1_000 + number));
            whole_run = started.elapsed();
        }
        let mut child = home
            .command(&["run", "--json", &format!("Question {number}?"), "a.md"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        std::thread::sleep(whole_run.mul_f64((0.0..1.2_f64).new_tree(&mut random).unwrap().current()));
        child.kill().unwrap();
        match serde_json::from_slice::<Value>(&child.wait_with_output().unwrap().stdout) {
            Ok(printed) => finished.push(printed),
            Err(_) => cut_short += 1,
        }
        // The same task is not blocked by its dead twin.
        finished.push(run(number));
    }
    assert!(cut_short > 50, "only {cut_short} runs were killed before their end");

    let store = rusqlite::Connection::open(home.store()).unwrap();
    assert_eq!(store.pragma_query_value(None, "integrity_check", |row| row.get::<_, String>(0)).unwrap(), "ok");
    for printed in finished {
        let stored = store.query_one("SELECT outcome FROM results WHERE id = ?", [printed["id"].as_str()], |row| {
            row.get::<_, String>(0)
        });
        assert_eq!(serde_json::from_str::<Value>(&stored.unwrap()).unwrap(), printed);
    }
    wait_until("no worker is left", || fake.processes().iter().all(|process| !process.is_alive));
    let budget = home.json(0, &["status"])["budget"].take();
    let prompts: usize = fake.processes().iter().map(|process| process.prompts.len()).sum();
    assert!(
        budget["reserved"] == 0 && budget["used"].as_u64().unwrap() >= prompts as u64,
        "{budget} for {prompts} prompts"
    );
}

/// The `soak` benchmark makes twenty times as many calls, and watches memory too.
#[test]
#[cfg(target_os = "linux")]
fn a_thousand_calls_with_some_cancelled_leak_no_descriptor() {
    let mut counts = Vec::new();
    delegate_tests::soak(&home(), 1_000, |_, descriptors| counts.push(descriptors));
    assert!(counts[9] <= counts[0] + 8, "{counts:?}");
}
