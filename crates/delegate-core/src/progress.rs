//! Watching a task, and giving it a deadline.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use crate::Looked;

/// How far a task has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Parts that have been answered or have failed.
    pub done: usize,
    /// All parts.
    pub parts: usize,
    /// Whether the parts are done, and their answers are being combined.
    pub merging: bool,
    /// While documents are being read, before there are any parts: how many have been, of how many.
    pub documents: Option<(usize, usize)>,
}

/// How one task is run.
#[derive(Clone, Default)]
#[must_use]
pub struct RunOptions {
    time_limit: Option<Duration>,
    observer: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    look_observer: Option<Arc<LookObserver>>,
}

type LookObserver = dyn Fn(&Looked) + Send + Sync;

/// When a task must stop, so that its result is back within the time limit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadlines {
    /// Reading, and waiting for workers.
    pub work: Option<Instant>,
    /// Making the result from what there is, and storing it.
    pub result: Option<Instant>,
}

impl RunOptions {
    /// Stops shortly before this much time has passed, and returns what is verified by then as a partial result.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = Some(limit);
        self
    }

    /// Calls `observer` after each document that is extracted, at the start and after every part. It must not block.
    pub fn on_progress(mut self, observer: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.observer = Some(Arc::new(observer));
        self
    }

    /// Calls `observer` after each look that a worker asked for. It must not block.
    pub fn on_look(mut self, observer: impl Fn(&Looked) + Send + Sync + 'static) -> Self {
        self.look_observer = Some(Arc::new(observer));
        self
    }

    pub(crate) fn report_look(&self, looked: &Looked) {
        if let Some(observer) = &self.look_observer {
            observer(looked);
        }
    }

    pub(crate) fn deadlines(&self) -> Deadlines {
        let before_limit = |share: u32| {
            let limit = self.time_limit?;
            Instant::now().checked_add(limit - (limit / 10).min(Duration::from_secs(2)) / share)
        };
        Deadlines { work: before_limit(1), result: before_limit(4) }
    }

    pub(crate) fn report(&self, progress: Progress) {
        if let Some(observer) = &self.observer {
            observer(progress);
        }
    }
}

impl fmt::Debug for RunOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RunOptions").field("time_limit", &self.time_limit).finish_non_exhaustive()
    }
}
