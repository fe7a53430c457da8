//! `board run`.

use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use delegate_backend_mock::{Mock, Step};
use delegate_board::{Board, Run, Selection, Source, State, Status};
use delegate_core::{Assignment, Code, Draft};
use delegate_tests::{Home, wait_until};
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};

use super::{apply, on, pipeline, revoked, sql};
use crate::home;

const MINUTE: Duration = Duration::from_secs(60);

/// Adds a delegation that reads `file`, which is written with `text`, or else only what it depends on.
fn add(home: &Home, board: &Board, instruction: &str, after: &[&str], text: Option<&str>) {
    let files: Vec<_> = text.iter().map(|text| home.write(&format!("{instruction}.md"), text)).collect();
    let delegation = json!({ "instruction": instruction, "files": files, "workspace": home.project() });
    apply(board, json!({ "action": "add", "title": instruction, "after": after, "delegation": delegation }));
}

async fn run(board: &Board<'_>) -> Run {
    board.run(None, |_| ()).await.unwrap()
}

fn states(board: &Board) -> Vec<State> {
    board.tasks().unwrap().iter().map(|task| task.state).collect()
}

#[tokio::test(start_paused = true)]
async fn ready_tasks_run_together_and_the_next_is_given_their_checked_results() {
    let home = home();
    let given = Arc::new(Mutex::new(Vec::new()));
    let seen = given.clone();
    let worker = Mock::answering(move |assignment: &Assignment| {
        let passages = &assignment.passages;
        *seen.lock().unwrap() = passages.iter().map(|passage| passage.text().to_owned()).collect();
        let draft = Draft::answer(format!("About {}", assignment.instruction));
        Ok(draft.cite(passages[0].name(), "is").cite(passages[0].name(), "an invented quote"))
    });
    let delegate = pipeline(&home, worker.delay(MINUTE));
    let board = Board::new(&delegate, None).unwrap();
    add(&home, &board, "date", &[], Some("The launch is in March."));
    add(&home, &board, "price", &[], Some("The price is 12 euros."));
    add(&home, &board, "both", &["t-1", "t-2"], None);
    apply(&board, json!({ "action": "add", "title": "A person's" }));
    add(&home, &board, "later", &["t-4"], Some("It is later."));

    let started = Instant::now();
    let Run { tasks, left, .. } = run(&board).await;
    assert_eq!(started.elapsed().as_secs() / 60, 2, "two rounds of the paused clock");
    assert_eq!((json!(tasks[2].id), json!(left)), (json!("t-3"), json!(["t-5"])));
    assert!(tasks.iter().all(|task| (task.status, task.source) == (Status::Done, Source::Observed)));
    let given = given.lock().unwrap();
    assert_eq!(given[0], "About date\n\nVerified quotes:\ndate.md:1 [1] The launch is in March.\n");
    assert_eq!(given[1], "About price\n\nVerified quotes:\nprice.md:1 [1] The price is 12 euros.\n");
    let last = delegate.result(tasks[2].result.as_ref().unwrap()).unwrap();
    let source = &last.outcome.evidence[0].source;
    assert!(source.starts_with("draft r-"), "{source}");
    assert_eq!(delegate.source(&last, source).unwrap().text, given[0]);
    assert_eq!(board.overview(&Selection::default()).unwrap().records.len(), 3);
}

#[tokio::test]
async fn a_failure_holds_back_only_what_depends_on_it_and_is_tried_again() {
    let home = home();
    let delegate = pipeline(&home, Mock::default().then(Step::fault(Code::WorkerFailed).when("first")));
    let board = Board::new(&delegate, None).unwrap();
    add(&home, &board, "first", &[], Some("One."));
    add(&home, &board, "second", &["t-1"], None);
    add(&home, &board, "apart", &[], Some("Three."));
    run(&board).await;
    assert_eq!(states(&board), [State::Failed, State::Blocked, State::Done]);
    assert_eq!(board.tasks().unwrap()[0].cause.as_ref().unwrap().code, Code::WorkerFailed);
    assert_eq!(home.json(0, &["board", "run"]).as_array().unwrap().len(), 2);
    assert_eq!(states(&board), [State::Done; 3]);
}

#[tokio::test]
async fn an_exhausted_account_ends_the_run_before_it_spends_the_budget() {
    let home = home();
    let worker = Arc::new(Mock::default().then(Step::fault(Code::QuotaExhausted).when("Text")));
    let delegate = pipeline(&home, worker.clone());
    let board = Board::new(&delegate, None).unwrap();
    for number in 0..9 {
        add(&home, &board, &format!("q{number}"), &[], Some("Text."));
    }
    assert_eq!((run(&board).await.left.len(), worker.calls()), (5, 4));
}

#[test]
fn a_partial_result_does_not_finish_a_task_unless_someone_accepts_it() {
    let home = home();
    home.write("notes/a.md", "Readable.");
    home.write("notes/b.md", b"\xd6\xd0\xce\xc4");
    home.json(0, &["board", "add", "Read", "--instruction", "What?", "--file", "notes"]);
    let failed = &home.json(4, &["board", "run"])[0];
    assert_eq!(failed["status"], "failed");
    home.json(0, &["board", "claim", "t-1", "--owner", "ann", "--revision", "3"]);
    let done = home.json(0, &["board", "complete", "t-1", "--owner", "ann", "--revision", "4"]);
    assert_eq!((&done["result"], &done["source"]), (&failed["result"], &json!("reported")));
}

#[test]
fn a_partial_result_does_not_outlive_the_delegation_that_gave_it() {
    let home = home();
    home.write("notes/a.md", "Readable.");
    home.write("notes/b.md", b"\xd6\xd0\xce\xc4");
    home.json(0, &["board", "add", "Read", "--instruction", "What?", "--file", "notes"]);
    home.json(4, &["board", "run"]);
    assert!(home.json(0, &["board", "edit", "t-1", "--title", "Study", "--revision", "3"])["result"].is_string());
    assert!(home.json(0, &["board", "edit", "t-1", "--instruction", "Who?", "--revision", "4"])["result"].is_null());
}

#[test]
fn a_killed_run_is_resumed_without_sending_finished_work_again() {
    let home = home();
    home.script("", json!([{ "when": "slowly", "delay_ms": 100_000 }]));
    home.write("a.md", "The launch is in March.");
    home.json(0, &["board", "add", "First", "--instruction", "When?", "--file", "a.md"]);
    home.json(0, &["board", "add", "Second", "--instruction", "Check slowly", "--after", "t-1"]);
    let mut child = home.command(&["board", "run"]).stderr(Stdio::null()).spawn().unwrap();
    let delegate = pipeline(&home, Mock::default());
    let board = Board::new(&delegate, None).unwrap();
    wait_until("the second call is out", || delegate.store().usage(2).unwrap().total.calls == 2);
    assert_eq!(states(&board), [State::Done, State::Running]);
    assert_eq!(home.json(0, &["board", "run"]), json!([]), "a living run keeps its task");

    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(states(&board), [State::Done, State::Stale]);
    assert!(board.overview(&Selection::default()).unwrap().members[0].stale);
    home.configure("mock", "");
    assert_eq!(home.json(0, &["board", "run"])[0]["id"], "t-2");
    assert_eq!((states(&board), delegate.store().usage(2).unwrap().total.calls), (vec![State::Done; 2], 3));
}

#[tokio::test(start_paused = true)]
async fn two_runs_share_a_board_and_run_each_task_once() {
    let home = home();
    let worker = Arc::new(Mock::default().delay(Duration::from_secs(3)));
    let delegates = [(); 2].map(|()| pipeline(&home, worker.clone()));
    let [one, other] = [0, 1].map(|number| Board::new(&delegates[number], None).unwrap());
    for number in 0..10 {
        add(&home, &one, &format!("q{number}"), &[], Some("Text."));
    }
    let (first, second) = tokio::join!(run(&one), run(&other));
    assert!(!first.tasks.is_empty() && !second.tasks.is_empty());
    assert_eq!((first.tasks.len() + second.tasks.len(), worker.calls()), (10, 10));
}

#[tokio::test(start_paused = true)]
async fn a_silent_run_loses_its_task_to_the_next() {
    let home = home();
    let [slow, quick] = [MINUTE, Duration::ZERO].map(|delay| pipeline(&home, Mock::default().delay(delay)));
    let [silent, next] = [&slow, &quick].map(|delegate| Board::new(delegate, None).unwrap());
    add(&home, &silent, "first", &[], Some("Text."));
    let mut suspended = std::pin::pin!(run(&silent));
    let has_begun = async {
        while states(&next) != [State::Running] {
            sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::select! {
        _ = &mut suspended => panic!("the run ended"),
        () = has_begun => {}
    }
    assert!(run(&next).await.reasons[0].starts_with("t-1 is held by a run"));
    sql(&home, "UPDATE board_tasks SET news = news - 120000");
    assert_eq!(run(&next).await.tasks[0].status, Status::Done);
    assert_eq!(suspended.await.tasks, []);
}

#[tokio::test(start_paused = true)]
async fn a_write_during_a_run_is_never_overwritten() {
    let home = home();
    let delegate = pipeline(&home, Mock::default().delay(MINUTE));
    let board = Board::new(&delegate, None).unwrap();
    for name in ["renamed", "taken", "changed", "deleted"] {
        add(&home, &board, name, &[], Some("Text."));
    }
    let meanwhile = async {
        sleep(Duration::from_millis(10_500)).await;
        sql(&home, "UPDATE board_tasks SET news = news - 120000 WHERE id = 1");
        assert_eq!(states(&board)[..2], [State::Stale, State::Running]);
        apply(&board, on(&board, "t-1", "edit", json!({ "title": "New" })));
        apply(&board, on(&board, "t-2", "reassign", json!({ "owner": "ann" })));
        apply(&board, on(&board, "t-3", "edit", json!({ "delegation": { "instruction": "Other", "text": "x" } })));
        apply(&board, on(&board, "t-4", "delete", json!({})));
        apply(&board, json!({ "action": "archive" }));
    };
    let (run, ()) = tokio::join!(run(&board), meanwhile);
    assert_eq!((run.tasks.len(), &*run.tasks[0].title), (1, "New"));
    assert_eq!(states(&board), [State::Done, State::Claimed, State::Ready]);
}

#[tokio::test(start_paused = true)]
async fn a_run_that_is_stopped_or_out_of_time_can_be_repeated() {
    let home = home();
    let delegate = pipeline(&home, Mock::default().delay(MINUTE));
    let board = Board::new(&delegate, None).unwrap();
    add(&home, &board, "first", &[], Some("Text."));
    add(&home, &board, "second", &["t-1"], None);
    assert!(timeout(MINUTE / 2, run(&board)).await.is_err());
    assert_eq!(states(&board), [State::Ready, State::Blocked]);
    let cut = board.run(Some(MINUTE * 3 / 2), |_| ()).await.unwrap();
    assert_eq!(cut.tasks[1].cause.as_ref().unwrap().code, Code::DeadlineExceeded);
    run(&board).await;
    assert_eq!(states(&board), [State::Done; 2]);
}

#[tokio::test]
async fn a_revoked_root_reaches_no_dependent_task_and_hides_what_was_built_on_it() {
    let home = home();
    let delegate = pipeline(&home, Mock::default());
    let board = Board::new(&delegate, None).unwrap();
    add(&home, &board, "first", &[], Some("A private plan."));
    add(&home, &board, "second", &["t-1"], None);
    let derived = run(&board).await.tasks[1].result.clone().unwrap();
    add(&home, &board, "third", &["t-2"], None);

    let without = revoked(&home);
    assert_eq!(without.result(&derived).unwrap_err().code, Code::PathNotAllowed);
    let third = run(&Board::new(&without, None).unwrap()).await.tasks.remove(0);
    assert_eq!(third.cause.unwrap().code, Code::PathNotAllowed);
    assert_eq!(without.store().usage(2).unwrap().total.calls, 2);
    assert_eq!(without.history("private", None, 10).unwrap().results, []);
    assert_eq!(delegate.history("private", None, 10).unwrap().results.len(), 2);
}

#[tokio::test]
async fn a_result_does_not_expire_while_any_task_refers_to_it() {
    let home = home();
    let delegate = pipeline(&home, Mock::default());
    let board = Board::new(&delegate, None).unwrap();
    add(&home, &board, "first", &[], Some("Text."));
    let result = run(&board).await.tasks[0].result.clone().unwrap();
    apply(&board, json!({ "action": "add", "title": "By hand" }));
    apply(&board, on(&board, "t-2", "claim", json!({ "owner": "ann" })));
    apply(&board, on(&board, "t-2", "complete", json!({ "owner": "ann", "result": result })));
    let pruned = || delegate.store().prune(0).unwrap().results;
    assert_eq!(pruned(), 0);
    apply(&board, on(&board, "t-1", "reopen", json!({})));
    assert_eq!(pruned(), 0);
    apply(&board, on(&board, "t-2", "delete", json!({})));
    assert_eq!(pruned(), 1);
}
