//! Both sides of the boundary in one process. A panic that reached an `extern "C"` function would
//! abort these tests. Real libraries are loaded by the `delegate-tests` package.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use delegate_core::{Assignment, Code, Draft, Kind, Profile, Usage, Worker, WorkerError, async_trait};
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};

use crate::export::{Export, Opened, table};
use crate::host::Functions;
use crate::{Plugin, Setup};

/// What has happened to each worker, by its name.
static EVENTS: Mutex<Vec<(String, &str)>> = Mutex::new(Vec::new());

fn note(name: &str, event: &'static str) {
    EVENTS.lock().unwrap().push((name.to_owned(), event));
}

fn events(name: &str) -> Vec<&'static str> {
    EVENTS.lock().unwrap().iter().filter(|(worker, _)| worker == name).map(|&(_, event)| event).collect()
}

async fn until(name: &str, event: &str) {
    let seen = async {
        while !events(name).contains(&event) {
            sleep(Duration::from_millis(2)).await;
        }
    };
    timeout(Duration::from_secs(60), seen).await.unwrap_or_else(|_| panic!("no {event} in {:?}", events(name)));
}

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

/// Does what its name and each instruction say.
struct Obedient {
    profile: Profile,
    waiting_calls: Mutex<usize>,
}

impl Export for Obedient {
    fn open(setup: Setup) -> Opened {
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Options {
            concurrency: Option<usize>,
        }
        assert_ne!(setup.name, "panics in open");
        let Options { concurrency } = setup.parse_options()?;
        let name = setup.name.clone();
        let task = OnDrop(move || note(&name, "task dropped"));
        if setup.name == "spawns" {
            tokio::spawn(async move {
                let _task = task;
                sleep(Duration::from_millis(1)).await;
                note("spawns", "task ran");
                std::future::pending::<()>().await;
            });
        } else {
            std::mem::forget(task);
        }
        let profile = Profile { concurrency, model: setup.model, ..Profile::new(setup.name) };
        Ok(Box::new(Self { profile, waiting_calls: Mutex::default() }))
    }
}

#[async_trait]
impl Worker for Obedient {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn check(&self) -> Result<(), WorkerError> {
        assert_ne!(self.profile.name, "panics in check");
        if self.profile.name == "hangs in check" {
            std::future::pending::<()>().await;
        }
        Ok(())
    }

    fn anticipate(&self, waiting_calls: usize) {
        *self.waiting_calls.lock().unwrap() = waiting_calls;
    }

    async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
        let name = &self.profile.name;
        note(name, "started");
        let _end = OnDrop(|| note(name, "ended"));
        match &*assignment.instruction {
            "panic" => panic!("on purpose"),
            "panic twice" => std::panic::panic_any(OnDrop(|| panic!("in the payload's drop"))),
            "panic when cancelled" => {
                let _bomb = OnDrop(|| panic!("in the future's drop"));
                std::future::pending().await
            }
            "block" => {
                while !events(name).contains(&"released") {
                    std::thread::sleep(Duration::from_millis(2));
                }
                Ok(Draft::answer("late"))
            }
            "connect" => {
                let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
                let (accepted, _) = tokio::join!(listener.accept(), TcpStream::connect(listener.local_addr().unwrap()));
                sleep(Duration::from_millis(1)).await;
                Ok(Draft::answer(accepted.unwrap().1.ip().to_string()))
            }
            "fail" => Err(quota_error()),
            _ => {
                let seconds_left = assignment.time_left().map(|left| left.as_secs());
                Ok(Draft::answer(json!([assignment, seconds_left, *self.waiting_calls.lock().unwrap()]).to_string()))
            }
        }
    }
}

impl Drop for Obedient {
    fn drop(&mut self) {
        note(&self.profile.name, "closed");
        assert_ne!(self.profile.name, "panics in close");
    }
}

fn quota_error() -> WorkerError {
    let usage = Usage { input_tokens: Some(7), ..Usage::default() };
    WorkerError::new(Code::QuotaExhausted, "余额不足。").action("Top up.").sent(true).usage(usage)
}

fn open(name: &str, options: serde_json::Value) -> Result<Plugin, WorkerError> {
    // SAFETY: the table is ours, and its code is part of this program.
    let functions = unsafe { Functions::of(&table::<Obedient>()) }.unwrap();
    let setup = serde_json::from_value(json!({"name": name, "model": "small", "options": options})).unwrap();
    Plugin::open(functions, "build", &setup)
}

fn plugin(name: &str) -> Plugin {
    open(name, json!({})).unwrap()
}

async fn ask(plugin: &Plugin, instruction: &str) -> Result<Draft, WorkerError> {
    plugin.work(&Assignment::new(Kind::Extract, instruction, [("a.md", "Text.")])).await
}

/// Drops a call once the worker has started on it.
async fn cancel(plugin: &Plugin, instruction: &str) {
    tokio::select! {
        result = ask(plugin, instruction) => panic!("the call ended with {result:?}"),
        () = until(&plugin.profile().name, "started") => {}
    }
}

#[tokio::test]
async fn the_whole_assignment_and_the_whole_error_cross() {
    let plugin = plugin("echo");
    assert_eq!(plugin.profile().model.as_deref(), Some("small"));
    let text = "合同\0将于\r\n\"三月\"终止。😀 key=sk-abcdefghijklmnopqrstuvwxyz012345";
    let mut assignment = Assignment::new(Kind::Translate, "翻译", [("会议.md", text)]);
    assignment.schema = Some(json!({"type": "number", "maximum": 1.5}));
    (assignment.labels, assignment.findings) = (vec!["a".into()], vec!["b".into()]);
    (assignment.is_part, assignment.repair) = (true, Some(vec!["c".into()]));
    assignment.deadline = Some(Instant::now() + Duration::from_secs(1_000));
    plugin.anticipate(3);

    let answer = plugin.work(&assignment).await.unwrap().answer.unwrap();
    let (seen, seconds_left, waiting): (serde_json::Value, u64, usize) = serde_json::from_str(&answer).unwrap();
    assert_eq!((seen, waiting), (json!(assignment), 3));
    assert!((900..1_000).contains(&seconds_left));
    assert_eq!(ask(&plugin, "fail").await, Err(quota_error()));
}

#[test]
fn options_are_checked_and_change_the_cache_key_without_showing_in_it() {
    let error = open("typo", json!({"concurency": 1})).unwrap_err();
    assert_eq!((error.code, error.request_sent), (Code::InvalidSettings, Some(false)));
    assert!(error.message.contains("`concurency`") && error.action.unwrap().contains("workers.typo.options"));

    let identity = |concurrency| open("same", json!({"concurrency": concurrency})).unwrap().profile().identity.clone();
    assert_eq!(identity(1), identity(1));
    assert_ne!(identity(1), identity(2));
    assert!(!identity(1).contains("concurrency"));
}

#[tokio::test]
async fn a_panic_anywhere_fails_only_that_call() {
    let panicked = |error: WorkerError| assert_eq!(error.to_string(), "worker_failed: The plugin panicked.");
    panicked(open("panics in open", json!({})).unwrap_err());
    panicked(plugin("panics in check").check().await.unwrap_err());

    let plugin = plugin("panics in close");
    cancel(&plugin, "panic when cancelled").await;
    until("panics in close", "ended").await;
    panicked(ask(&plugin, "panic").await.unwrap_err());
    panicked(ask(&plugin, "panic twice").await.unwrap_err());
    assert!(ask(&plugin, "echo").await.is_ok());
    drop(plugin);
    until("panics in close", "closed").await;
}

#[tokio::test(start_paused = true)]
async fn a_check_that_hangs_times_out() {
    let error = plugin("hangs in check").check().await.unwrap_err();
    assert_eq!((error.code, error.request_sent), (Code::Timeout, Some(false)));
}

#[tokio::test]
async fn timers_and_sockets_work_while_another_call_blocks() {
    let plugin = Arc::new(plugin("blocked"));
    let shared = Arc::clone(&plugin);
    let blocked = tokio::spawn(async move { ask(&shared, "block").await });
    until("blocked", "started").await;
    assert_eq!(ask(&plugin, "connect").await, Ok(Draft::answer("127.0.0.1")));
    note("blocked", "released");
    assert_eq!(blocked.await.unwrap(), Ok(Draft::answer("late")));
}

#[tokio::test]
async fn spawned_tasks_run_between_calls_and_end_with_the_worker() {
    let plugin = plugin("spawns");
    until("spawns", "task ran").await;
    drop(plugin);
    until("spawns", "task dropped").await;
    assert_eq!(events("spawns"), ["task ran", "closed", "task dropped"]);
}

#[tokio::test]
async fn a_call_that_will_not_stop_keeps_its_place_and_its_worker() {
    let plugin = open("stubborn", json!({"concurrency": 1})).unwrap();
    cancel(&plugin, "block").await;
    assert!(timeout(Duration::from_millis(50), ask(&plugin, "echo")).await.is_err());
    assert_eq!(plugin.running_calls(), 1);

    drop(plugin);
    note("stubborn", "released");
    until("stubborn", "closed").await;
    assert_eq!(events("stubborn"), ["started", "released", "ended", "closed"]);
}
