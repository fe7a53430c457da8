//! A service that turns requests away, or drops part of one.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use delegate_core::{
    Assignment, Code, Delegate, Draft, Kind, OutcomeStatus, Profile, RunOptions, Settings, Task, Worker, WorkerError,
    async_trait,
};
use delegate_tests::{Home, ModelReply, ScriptedModel};
use serde_json::json;
use tokio::time::{Instant, sleep};

/// Eleven sources, each of which fills a part.
const PARTS: u64 = 11;

/// Takes `capacity` calls at once, each for a second, and none before it `opens`.
struct Service {
    profile: Profile,
    capacity: usize,
    opens: Instant,
    names_its_wait: bool,
    running: AtomicUsize,
    refusals: Mutex<Vec<Instant>>,
}

impl Service {
    fn new(capacity: usize, closed_seconds: u64, names_its_wait: bool) -> Arc<Self> {
        let (profile, opens) = (Profile::new("service"), Instant::now() + Duration::from_secs(closed_seconds));
        Arc::new(Self { profile, capacity, opens, names_its_wait, running: 0.into(), refusals: Mutex::default() })
    }

    fn refusals(&self) -> usize {
        self.refusals.lock().unwrap().len()
    }
}

#[async_trait]
impl Worker for Service {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn work(&self, _: &Assignment) -> Result<Draft, WorkerError> {
        if Instant::now() < self.opens || self.running.load(Ordering::SeqCst) == self.capacity {
            self.refusals.lock().unwrap().push(Instant::now());
            let wait = self.names_its_wait.then(|| self.opens - Instant::now());
            return Err(WorkerError::new(Code::RateLimited, "Busy.").busy(wait));
        }
        self.running.fetch_add(1, Ordering::SeqCst);
        sleep(Duration::from_secs(1)).await;
        self.running.fetch_sub(1, Ordering::SeqCst);
        Ok(Draft::default())
    }
}

fn write_sources(home: &Home) {
    for part in 0..PARTS {
        home.write(&format!("docs/{part}.md"), format!("Part {part} {}ends.\n", "goes on ".repeat(80)));
    }
}

fn setup(service: &Arc<Service>, daily_call_limit: u64) -> (Home, Delegate, Task) {
    let home = crate::home();
    write_sources(&home);
    let settings = Settings { part_chars: 1_000, daily_call_limit, ..Settings::default() };
    let delegate = Delegate::builder(Arc::clone(service)).settings(settings).allow(home.project()).build().unwrap();
    let task = Task::new(Kind::Extract, "List the prices.").file(home.project().join("docs"));
    (home, delegate, task.schema(json!({"type": "string"})))
}

#[tokio::test(start_paused = true)]
async fn every_part_is_read_and_no_refusal_spends_budget() {
    // One at a time; a minute's limit that names no wait; and one that does.
    // Calls start on threads of their own, so at worst the limit falls by one with each wave of refusals.
    for (capacity, closed_seconds, names_its_wait, most_refusals) in
        [(1, 0, false, 3 + 2 + 1), (4, 60, false, 30), (4, 100, true, 4)]
    {
        let service = Service::new(capacity, closed_seconds, names_its_wait);
        let (_home, delegate, task) = setup(&service, PARTS);
        let outcome = delegate.run(&task).await.unwrap();
        assert_eq!((outcome.status, outcome.usage.calls), (OutcomeStatus::Complete, PARTS), "{outcome:?}");
        assert!((1..=most_refusals).contains(&service.refusals()), "{}", service.refusals());
        assert_eq!(delegate.status().await.unwrap().budget.remaining, 0);
    }
}

#[tokio::test(start_paused = true)]
async fn an_old_refusal_slows_nothing_down() {
    let service = Service::new(4, 1, false);
    let (_home, delegate, mut task) = setup(&service, 2 * PARTS);
    task.no_cache = true;
    let time_taken = async || {
        let started = Instant::now();
        delegate.run(&task).await.unwrap();
        started.elapsed().as_secs()
    };
    assert!(time_taken().await >= PARTS);
    sleep(Duration::from_secs(3_600)).await;
    assert_eq!(time_taken().await, PARTS.div_ceil(4));
}

#[tokio::test(start_paused = true)]
async fn a_service_that_stays_closed_is_given_up_on_at_no_cost() {
    let (service, started) = (Service::new(4, 86_400, false), Instant::now());
    let (_home, delegate, task) = setup(&service, PARTS);
    assert_eq!(delegate.run(&task).await.unwrap_err().code, Code::RateLimited);
    assert!(started.elapsed() < Duration::from_secs(100) && service.refusals() < 40, "{}", service.refusals());
    assert_eq!(delegate.status().await.unwrap().budget.remaining, PARTS);
}

#[tokio::test(start_paused = true)]
async fn a_wait_past_the_deadline_is_not_begun() {
    let (service, started) = (Service::new(4, 100, true), Instant::now());
    let options = RunOptions::default().time_limit(Duration::from_secs(50));
    let (_home, delegate, task) = setup(&service, PARTS);
    assert_eq!(delegate.run_with(&task, &options).await.unwrap_err().code, Code::RateLimited);
    assert!(started.elapsed() < Duration::from_secs(1));
}

fn use_endpoint(model: &ScriptedModel, more: &str) -> Home {
    let home = crate::home();
    home.write("schema.json", r#"{"type": "string"}"#);
    home.configure("openai", &format!("{more}\n[workers.openai]\nbase_url = '{}'\nmodel = 'small'", model.base_url()));
    home
}

#[test]
fn dashscopes_minute_limit_is_waited_out() {
    let model = ScriptedModel::start(|request| match request.number {
        1..4 => {
            ModelReply::error(429, "insufficient_quota https://help.aliyun.com/zh/model-studio/error-code#token-limit")
        }
        _ => ModelReply::obliging(&request.prompt()),
    });
    let home = use_endpoint(&model, "part_chars = 1000");
    write_sources(&home);
    let outcome = home.json(0, &["run", "--schema", "schema.json", "List the openings.", "docs"]);
    assert_eq!((&outcome["usage"]["calls"], model.requests().len() as u64), (&json!(PARTS), PARTS + 3), "{outcome}");
}

#[test]
fn a_log_of_which_ollama_keeps_half_is_split_and_sent_again() {
    let tokens = |prompt: &str| prompt.len() as u64 / 2;
    let model = ScriptedModel::start(move |request| {
        let sent = tokens(&request.prompt());
        ModelReply::obliging(&request.prompt()).usage(if sent > 10_000 { 5_002 } else { sent }, 20)
    });
    let home = use_endpoint(&model, "");
    let line = |n| format!("081109 2036{:02} 148 INFO dfs: block blk_38865049064{n:03} ok\n", n % 60);
    home.write("a.log", (0..360).map(line).collect::<String>());
    let outcome = home.json(0, &["run", "--schema", "schema.json", "List the first lines.", "a.log"]);
    let prompts = model.requests().iter().map(|request| request.prompt()).collect::<Vec<_>>();
    let read_whole: String = prompts.iter().filter(|prompt| tokens(prompt) <= 10_000).cloned().collect();
    assert!(tokens(&prompts[0]) > 10_000 && (0..360).all(|n| read_whole.contains(line(n).trim())), "{outcome}");
}
