//! Runs the rules.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use delegate_core::Worker;
use futures_util::FutureExt;
use tokio::time::timeout;

use crate::answers;
use crate::report::{Failure, Failures, Rule, Verdict};
use crate::waiting::{self, Slow};

/// A worker to put through every [`Rule`].
#[must_use]
pub struct Suite {
    worker: Box<dyn Worker>,
    slow: Option<Slow>,
    patience: Duration,
}

impl Suite {
    /// Starts from a worker that is ready to answer.
    pub fn new(worker: impl Worker + 'static) -> Self {
        Self { worker: Box::new(worker), slow: None, patience: Duration::from_secs(60) }
    }

    /// Adds a second worker of the same sort whose calls each take a minute or more, such as one
    /// whose stand-in service stalls. `running` counts its calls that are still under way at the far
    /// end: live processes, open requests or busy threads.
    ///
    /// Only with this can the suite see that dropped work really stops, that a waiting call leaves
    /// the runtime free, and that calls overlap.
    pub fn slow<W: Worker + 'static>(
        mut self,
        worker: W,
        running: impl Fn(&W) -> usize + Send + Sync + 'static,
    ) -> Self {
        let worker = Arc::new(worker);
        let counted = Arc::clone(&worker);
        self.slow = Some(Slow { worker, running: Box::new(move || running(&counted)) });
        self
    }

    /// Sets how long one rule may take. The default is a minute.
    pub fn patience(mut self, patience: Duration) -> Self {
        self.patience = patience;
        self
    }

    /// Checks every rule. It needs a Tokio runtime with its timer enabled.
    pub async fn run(&self) -> Result<(), Failures> {
        let mut failures = Vec::new();
        for rule in Rule::ALL {
            let verdict = match timeout(self.patience, AssertUnwindSafe(self.check(rule)).catch_unwind()).await {
                Ok(Ok(verdict)) => verdict,
                Ok(Err(_)) => Err("it panicked".to_owned()),
                Err(_) => Err(format!("it did not finish within {:?}", self.patience)),
            };
            failures.extend(verdict.err().map(|detail| Failure { rule, detail }));
            // The other rules need a kind to ask for and a worker that is ready.
            if rule == Rule::Profile && !failures.is_empty() {
                break;
            }
        }
        if failures.is_empty() { Ok(()) } else { Err(Failures(failures)) }
    }

    async fn check(&self, rule: Rule) -> Verdict {
        let worker = &*self.worker;
        match rule {
            Rule::Profile => answers::profile(worker).await,
            Rule::Kinds => answers::kinds(worker).await,
            Rule::Chinese => answers::chinese(worker).await,
            Rule::Usage => answers::usage(worker).await,
            Rule::Cancellation => waiting::after_a_dropped_call(worker).await,
            Rule::Timeouts => waiting::after_a_missed_deadline(worker).await,
            Rule::Concurrency => answers::at_once(worker).await,
            Rule::NoMemory => answers::no_memory(worker).await,
        }?;
        // Short of the rule's own limit, so that the failure can say what was awaited.
        let patience = self.patience / 3;
        match (rule, &self.slow) {
            (Rule::Cancellation, Some(slow)) => slow.stops_when_dropped(patience).await,
            (Rule::Timeouts, Some(slow)) => slow.times_out().await,
            (Rule::Concurrency, Some(slow)) => slow.overlaps(patience).await,
            _ => Ok(()),
        }
    }
}
