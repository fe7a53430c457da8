//! The stages of a task, in order.
//!
//! ```text
//! Task → gate → list → Reader → mask → Selector → split → ┌ cache → budget → Worker → Check ┐ → combine → Outcome
//!                                                         └──── repair, then next worker ───┘
//! ```
//!
//! The order matters. The gate reads nothing, so a refused task leaks nothing. The sandbox comes
//! before the cache, so a revoked root also hides cached answers. The cache comes before the
//! budget, so a hit is free even when the budget is spent.
//!
//! To follow one task, read this file, then `calls.rs`, then its module under `ways`.

mod basis;
mod batch;
pub(crate) mod calls;
mod earlier;
mod export;
mod gate;
mod given;
pub(crate) mod halves;
pub(crate) mod job;
mod prepare;
mod preview;
mod quotes;
pub(crate) mod record;
mod restore;
pub(crate) mod rules;
mod send;
mod stored;
mod table;
pub(crate) mod way;

pub use basis::{Basis, Content};
pub use export::ExportedFile;
pub use gate::Plan;
pub use preview::{DryRun, DryRunFile, Readiness, Status};
pub use quotes::{Around, SourceNow};
pub use table::Cells;
use tokio::time::timeout_at;
use tracing::Instrument;

use self::calls::Calls;
use self::prepare::Prepared;
use self::record::Record;
use crate::progress::Deadlines;
use crate::stop::out_of_time;
use crate::{Delegate, Outcome, Result, RunOptions, Task, search};

impl Delegate {
    /// Runs a task. Dropping the future stops the work and hands back the calls that were not sent.
    pub async fn run(&self, task: &Task) -> Result<Outcome> {
        self.run_with(task, &RunOptions::default()).await
    }

    /// Runs a task with a time limit, or with an observer of its progress.
    pub async fn run_with(&self, task: &Task, options: &RunOptions) -> Result<Outcome> {
        let span = tracing::info_span!("task", kind = %task.kind, worker = self.profile().name);
        self.run_stages(task, options).instrument(span).await
    }

    async fn run_stages(&self, task: &Task, options: &RunOptions) -> Result<Outcome> {
        let deadlines = options.deadlines();
        let Prepared { job, way, parts, search } = self.prepare(task, options, deadlines).await?;
        let calls = Calls::new(self, job, way.clone(), deadlines);
        let record = async {
            let count = parts.len();
            let answers = calls.ask_parts(parts, way.may_merge()).await;
            let answers = answers.map_err(|error| search::when::suggest_for_parts(calls.job(), count, error))?;
            if let Some(search) = search {
                return search::finish(search, way, &calls, answers).await;
            }
            let answers = way.clone().ask_more(&calls, answers).await?;
            let record = Record::of_parts(calls.job(), &answers)?;
            way.combine(&calls, answers, record).await
        };
        let record = record.await;
        calls.finish(record).await
    }

    /// Everything that comes before the cache. It sends nothing.
    async fn prepare(&self, task: &Task, options: &RunOptions, deadlines: Deadlines) -> Result<Prepared> {
        match deadlines.work {
            // A worker's check may start a program.
            Some(deadline) => timeout_at(deadline, self.gate(task)).await.map_err(|_| out_of_time())??,
            None => self.gate(task).await?,
        }
        let (delegate, task, options) = (self.clone(), task.clone(), options.clone());
        let prepared = crate::off_runtime(deadlines.work, move |stop| Prepared::new(delegate, task, options, stop));
        prepared.instrument(tracing::debug_span!("prepare")).await
    }
}
