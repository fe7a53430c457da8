//! Shared by the tests that drive the pipeline as a library.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use delegate_backend_mock::Mock;
use delegate_core::chat::{marked_texts, read_reply, write_prompt};
use delegate_core::{Delegate, Kind, Outcome, Result, Settings, Stage, Task};
use delegate_tests::Home;
use proptest::test_runner::{Config, RngSeed};

/// A pipeline over a new project, with a mock that can be looked at.
pub struct Rig {
    pub home: Home,
    pub mock: Arc<Mock>,
    pub delegate: Delegate,
}

impl Rig {
    pub fn new(mock: Mock) -> Self {
        Self::with(mock, |_| ())
    }

    pub fn with(mock: Mock, change: impl FnOnce(&mut Settings)) -> Self {
        let (home, mock) = (crate::home(), Arc::new(mock));
        let mut settings = Settings::default();
        change(&mut settings);
        let delegate = Delegate::builder(mock.clone()).settings(settings).allow(home.project()).build().unwrap();
        Self { home, mock, delegate }
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        self.home.write(name, contents)
    }

    pub fn task(&self, kind: Kind, path: &str) -> Task {
        Task::new(kind, "What was decided?").workspace(self.home.project()).file(path)
    }

    pub async fn ask(&self, path: &str) -> Result<Outcome> {
        self.delegate.run(&self.task(Kind::Extract, path)).await
    }

    pub fn calls_left(&self) -> u64 {
        self.delegate.store().budget(self.delegate.settings().daily_call_limit).unwrap().remaining
    }
}

/// A chat model that sees only its prompt: the name and text of each source, and what follows them.
pub fn model(reply: impl Fn(&[(&str, &str)], &str) -> String + Send + Sync + 'static) -> Mock {
    Mock::answering(move |assignment| {
        let prompt = write_prompt(assignment);
        let (texts, rest) = marked_texts(&prompt);
        let sources: Vec<_> =
            texts.iter().filter(|text| text.role == "source").map(|text| (text.name, text.text)).collect();
        read_reply(assignment, &reply(&sources, rest))
    })
}

/// A worker that finds nothing, and the text of each call that had some of the sources.
pub fn recorder() -> (Mock, Arc<Mutex<Vec<String>>>) {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let record = seen.clone();
    let mock = Mock::answering(move |assignment| {
        if assignment.stage != Stage::Phrases {
            record.lock().unwrap().push(assignment.passages.iter().map(|passage| passage.text()).collect());
        }
        Ok(Default::default())
    });
    (mock, seen)
}

/// Lines of prose that differ from one another, about 80 characters each.
pub fn filler(lines: std::ops::Range<usize>) -> String {
    lines
        .map(|line| {
            format!(
                "Routine entry {line} records that the depot at gate {} was swept and locked.\n",
                line * 7919 % 1_000
            )
        })
        .collect()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(20_270_102), failure_persistence: None, ..Config::default() }
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(future)
}
