//! The stages of a task, in order.
//!
//! ```text
//! Task → gate → sandbox → split → cache → budget → Worker ×N → verify → merge → Outcome
//! ```
//!
//! The order matters. The gate reads nothing, so a refused task leaks nothing. The sandbox comes
//! before the cache, so a revoked root also hides cached answers. The cache comes before the
//! budget, so a hit is free even when the budget is spent.

mod calls;
mod earlier;
mod finding;
mod gate;
mod items;
mod merge;
mod outcome;
mod parts;
mod preview;
mod stored;
mod written;

pub use gate::Plan;
pub use preview::{DryRun, DryRunFile, Readiness, Status};
pub use stored::SourceNow;

use self::calls::Calls;
use self::parts::{Job, Shape};
use crate::{Delegate, Outcome, Result, RunOptions, Task};

impl Delegate {
    /// Runs a task. Dropping the future stops the work and hands back the calls that were not sent.
    pub async fn run(&self, task: &Task) -> Result<Outcome> {
        self.run_with(task, &RunOptions::default()).await
    }

    /// Runs a task with a time limit, or with an observer of its progress.
    pub async fn run_with(&self, task: &Task, options: &RunOptions) -> Result<Outcome> {
        let deadline = calls::deadline(options);
        let job = self.prepare(task).await?;
        let (calls, cached) = Calls::admit(self, &job, deadline).await?;
        let findings = calls.answer_parts(cached, options).await;
        let mut outcome = outcome::of_parts(&job, &findings)?;
        let origin = outcome::origin_of(&job, &findings);
        match &job.shape {
            Shape::Answer => merge::answer(&calls, findings, options, &mut outcome).await,
            Shape::Items(rule) => items::collect(&job, rule, findings, &mut outcome),
            Shape::Text(pieces) => written::assemble(&job, pieces, findings, &mut outcome),
        }
        let finished = calls.finish(outcome);
        // Storing a long result takes copies of it, so the sources go first.
        drop(job);
        Ok(finished.store(&origin))
    }

    /// Everything that comes before the cache. It sends nothing.
    async fn prepare(&self, task: &Task) -> Result<Job> {
        let rule = self.gate(task).await?;
        let job = Job::read_and_split(self, task, rule).await?;
        self.policies.iter().try_for_each(|policy| policy.before_sending(task, &job.whole_sources()))?;
        Ok(job)
    }
}
