//! Reads, follows and cancels a task by its id, from any process.

use std::time::Duration;

use delegate_core::display::shortened;
use delegate_core::{Code, Delegate, Error, Result};
use tokio::time::{Instant, sleep};

use crate::records;
use crate::result::{Activity, AgentResult, TaskState};

/// How often the store is asked whether a task has ended or been cancelled.
pub(crate) const POLL: Duration = Duration::from_millis(200);

/// Where a task stands, or `None` if no agent task has this id. A task that failed gives its error.
///
/// Like any result, it is refused once its folder is outside the allowed roots.
pub fn look_up(delegate: &Delegate, id: &str) -> Result<Option<TaskState>> {
    let (id, store) = (id.trim(), delegate.store());
    let Some(mut record) = records::record(store, id)? else { return Ok(None) };
    let is_orphan = record.owner.as_ref().is_some_and(|owner| !store.is_alive(owner));
    if is_orphan {
        // It may have ended well, just before its process did.
        record = records::record(store, id)?.unwrap_or(record);
    }
    let outcome = delegate.result(id)?.outcome;
    match (record.details, record.failure) {
        (Some(details), _) => Ok(Some(TaskState::Done(Box::new(AgentResult { outcome, ..details })))),
        (None, Some(failure)) => Err(failure),
        (None, None) if is_orphan => {
            let message = "The process that ran this task ended before the task did.";
            Err(Error::failed(Code::WorkerFailed, message, "Run the task again.").sent(None))
        }
        (None, None) => Ok(Some(TaskState::Running(record.activity))),
    }
}

/// Like [`look_up`], but waits up to `patience` for the task to end. `observer` hears what it is doing several times a second.
pub async fn follow(
    delegate: &Delegate,
    id: &str,
    patience: Duration,
    mut observer: impl FnMut(&Activity),
) -> Result<Option<TaskState>> {
    let started = Instant::now();
    loop {
        match look_up(delegate, id)? {
            Some(TaskState::Running(activity)) if started.elapsed() + POLL < patience => observer(&activity),
            state => return Ok(state),
        }
        sleep(POLL).await;
    }
}

/// Asks a task to stop. It then ends with what it has so far. One that has ended stays as it is.
pub fn cancel(delegate: &Delegate, id: &str) -> Result<()> {
    records::record(delegate.store(), id.trim())?.ok_or_else(|| unknown(id))?;
    records::request_cancel(delegate.store(), id.trim())
}

pub(crate) fn unknown(id: &str) -> Error {
    Error::refused(Code::NotFound, format!("There is no agent task {:?}.", shortened(id, 60)), "Check the id.")
}
