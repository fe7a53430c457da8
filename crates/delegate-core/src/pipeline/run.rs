//! Runs a task: gives it to its way of working, holds that to the deadline, and stores the result.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use tokio::time::{sleep_until, timeout_at};
use tracing::Instrument;

use super::job::Job;
use super::send::Calls;
use crate::progress::Deadlines;
use crate::search::when;
use crate::stop::{broke_off, out_of_time};
use crate::store::{Cached, lock, new_id};
use crate::{Context, Delegate, Draft, Error, Outcome, Result, RunOptions, Task, Way, apart, ways};

/// A finished result while it is being stored, so that a slow store cannot lose it.
type Unstored = Arc<Mutex<Option<Result<Arc<Outcome>>>>>;

impl Delegate {
    /// Runs a task. Dropping the future stops the work and hands back the calls that were not sent.
    pub async fn run(&self, task: &Task) -> Result<Outcome> {
        self.run_with(task, &RunOptions::default()).await
    }

    /// Runs a task with a time limit, or with an observer of its progress.
    pub async fn run_with(&self, task: &Task, options: &RunOptions) -> Result<Outcome> {
        let span = tracing::info_span!("task", kind = %task.kind, worker = self.profile().name);
        self.run_within(task, options, options.deadlines()).instrument(span).await
    }

    async fn run_within(&self, task: &Task, options: &RunOptions, deadlines: Deadlines) -> Result<Outcome> {
        match deadlines.work {
            // A worker's check may start a program.
            Some(deadline) => timeout_at(deadline, self.gate(task)).await.map_err(|_| out_of_time())??,
            None => self.gate(task).await?,
        }
        let (calls, unstored) = (Calls::new(self, task, deadlines.work), Unstored::default());
        let _ends_the_work = EndOnDrop(calls.clone());
        let work = work_and_store(calls.clone(), task.clone(), options.clone(), unstored.clone());
        let work = AssertUnwindSafe(apart(work.in_current_span())).catch_unwind();
        let stored = tokio::select! {
            biased;
            stored = work => stored.unwrap_or_else(|_| Err(broke_off())),
            () = keep_time(&calls, deadlines) => Err(out_of_time().sent(Some(calls.has_sent()))),
        };
        let Some(result) = lock(&unstored).take() else { return Err(stored.err().unwrap_or_else(broke_off)) };
        let mut outcome = Arc::unwrap_or_clone(result?);
        outcome.id = outcome.id.filter(|_| stored.is_ok());
        if let Some(Error { message, action, .. }) = stored.err().or(calls.store_fault()) {
            outcome.notes.push(format!("This run was not fully recorded. {message} {action}"));
        }
        Ok(outcome)
    }

    /// The program's own ways come before the built-in ones.
    pub(super) fn way_for(&self, task: &Task) -> &dyn Way {
        let own = self.plugins().ways.iter().find(|way| way.takes(task));
        own.map_or_else(|| ways::built_in(task), |way| way.as_ref())
    }
}

/// Lists a task's files. It blocks, and reads none of them.
pub(super) fn begin(calls: &Arc<Calls>, task: Task, options: RunOptions) -> Result<Context> {
    let may_search = when::is_asked_for(&task) || calls.delegate.way_for(&task).may_search(&task);
    let max_files = if may_search { when::MAX_SEARCHED_FILES } else { calls.delegate.settings().max_files };
    let refuse = when::suggest(&task);
    let job = Job::list(calls.delegate.clone(), task, options, max_files, &calls.stop).map_err(refuse)?;
    Ok(Context::new(job, calls.clone()))
}

/// Puts the task's result or its failure into `unstored`, and says whether that could be recorded. Its steps block.
async fn work_and_store(calls: Arc<Calls>, task: Task, options: RunOptions, unstored: Unstored) -> Result<()> {
    let way = calls.delegate.way_for(&task);
    let mut cx = begin(&calls, task, options)?;
    let mut outcome = match way.run(&mut cx).await {
        Ok(outcome) => outcome,
        Err(error) => {
            *lock(&unstored) = Some(Err(error));
            return calls.reservations().try_for_each(|reservation| reservation.write_unwritten());
        }
    };
    let merged_mark = cx.claim.as_ref().and_then(|claim| claim.merged_mark());
    if let Some(mark) = merged_mark.filter(|_| outcome.cause.is_none() && calls.has_sent()) {
        calls.cache(vec![(mark, Cached::to_json(&Draft::default(), &[]))]);
    }
    // Storing a long result takes copies of it, so this frees the sources first.
    let origin = cx.conclude(&mut outcome);
    calls.add_usage(&mut outcome);
    outcome.id = new_id("r").ok();
    let outcome = Arc::new(outcome);
    *lock(&unstored) = Some(Ok(outcome.clone()));

    let first = calls.reservation(calls.first());
    for escalated in calls.reservations().skip(1) {
        calls.note_fault(escalated.write_unwritten());
    }
    first.finish(&origin, &outcome, calls.cache_hits())
}

/// Ends the work at its deadline, and returns when there is no more time for making the result either.
async fn keep_time(calls: &Calls, deadlines: Deadlines) {
    let Some((work, result)) = deadlines.work.zip(deadlines.result) else { return std::future::pending().await };
    sleep_until(work).await;
    calls.run_out();
    sleep_until(result).await;
}

/// The work goes on in other threads, which must hear at once that nobody waits for it.
pub(super) struct EndOnDrop(pub Arc<Calls>);

impl Drop for EndOnDrop {
    fn drop(&mut self) {
        self.0.run_out();
        self.0.reservations().for_each(|reservation| reservation.release());
    }
}
