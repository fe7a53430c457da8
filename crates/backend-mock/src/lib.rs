//! A worker for tests: deterministic, and scriptable with replies, delays and faults.
//!
//! Left alone, a [`Mock`] quotes the first words of its sources, and echoes text that it is asked to
//! translate or rewrite. A [`Step`] replaces that for one call, and [`Mock::answering`] for all.
//!
//! ```
//! use delegate_backend_mock::{Mock, Step};
//! use delegate_core::Code;
//!
//! let worker = Mock::default()
//!     .then(Step::fault(Code::RateLimited))
//!     .then(Step::reply(r#"{"answer": "March", "evidence": [{"source": "a.md", "quote": "in March"}]}"#));
//! ```

mod script;
mod settings;
mod unscripted;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use delegate_core::{Assignment, Draft, Profile, Result, Worker, WorkerError, async_trait};
pub use script::Step;
pub use settings::{BACKEND, MockSettings};

type Answerer = dyn Fn(&Assignment) -> Result<Draft, WorkerError> + Send + Sync;

/// The mock worker. Its calls spend budget, like a model's. Wrap it in an `Arc` to look at it afterwards.
pub struct Mock {
    profile: Profile,
    steps: Mutex<Vec<Step>>,
    answerer: Box<Answerer>,
    delay: Duration,
    calls: AtomicUsize,
}

impl Default for Mock {
    fn default() -> Self {
        Self::answering(|assignment| Ok(unscripted::draft(assignment)))
    }
}

impl Mock {
    /// A mock that asks `answerer` whenever no step applies.
    pub fn answering(answerer: impl Fn(&Assignment) -> Result<Draft, WorkerError> + Send + Sync + 'static) -> Self {
        Self {
            profile: Profile::new("mock"),
            steps: Mutex::default(),
            answerer: Box::new(answerer),
            delay: Duration::ZERO,
            calls: AtomicUsize::new(0),
        }
    }

    /// A mock with the `script`, `delay_ms` and `model` of a settings table.
    pub fn new(name: &str, settings: &MockSettings) -> Result<Self> {
        let (steps, identity) = settings.script.as_deref().map(script::read).transpose()?.unwrap_or_default();
        Ok(Self {
            profile: Profile { model: settings.model.clone(), identity, ..Profile::new(name) },
            steps: Mutex::new(steps),
            delay: Duration::from_millis(settings.delay_ms.unwrap_or(0)),
            ..Self::default()
        })
    }

    /// Adds a step to the script.
    #[must_use]
    pub fn then(mut self, step: Step) -> Self {
        self.steps.get_mut().unwrap_or_else(PoisonError::into_inner).push(step);
        self
    }

    /// Makes every call take this long, unless its step has a delay of its own.
    #[must_use]
    pub fn delay(mut self, delay: Duration) -> Self {
        self.delay = delay;
        self
    }

    /// Replaces the profile.
    #[must_use]
    pub fn with_profile(mut self, profile: Profile) -> Self {
        self.profile = profile;
        self
    }

    /// How many calls have started.
    pub fn calls(&self) -> usize {
        self.calls.load(Ordering::Relaxed)
    }
}

#[async_trait]
impl Worker for Mock {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
        self.calls.fetch_add(1, Ordering::Relaxed);
        let step = script::take(&mut self.steps.lock().unwrap_or_else(PoisonError::into_inner), assignment);
        let delay = step.delay_ms.map_or(self.delay, Duration::from_millis);
        if !delay.is_zero() {
            tokio::time::sleep(delay).await;
        }
        step.play(assignment).unwrap_or_else(|| (self.answerer)(assignment))
    }
}
