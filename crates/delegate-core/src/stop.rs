//! Runs blocking work off the async runtime, and tells it when nobody waits for it any more.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::task::JoinSet;
use tracing::Instrument;

use crate::{Code, Error, Result};

/// Raised when a task has been cancelled or is out of time. Long blocking work asks it between steps.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    /// Fails once the work should end.
    pub fn check(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) { Err(out_of_time()) } else { Ok(()) }
    }

    pub(crate) fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

struct RaiseOnDrop(Option<Stop>);

impl Drop for RaiseOnDrop {
    fn drop(&mut self) {
        if let Some(stop) = &self.0 {
            stop.raise();
        }
    }
}

/// Runs `work` on a thread that may block. If the future is dropped first, its [`Stop`] is raised.
pub async fn off_runtime<T: Send + 'static>(work: impl FnOnce(&Stop) -> Result<T> + Send + 'static) -> Result<T> {
    let (stop, span) = (Stop::default(), tracing::Span::current());
    let mut unfinished = RaiseOnDrop(Some(stop.clone()));
    let joined = tokio::task::spawn_blocking(move || span.in_scope(|| work(&stop))).await;
    unfinished.0 = None;
    joined.map_err(|_| broke_off())?
}

/// Starts `work` at once as a task of the runtime, which ends if the returned future is dropped.
pub(crate) fn spawned<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
) -> impl Future<Output = Result<T>> {
    let mut running = JoinSet::new();
    running.spawn(work.in_current_span());
    async move { running.join_next().await.and_then(Result::ok).ok_or_else(broke_off) }
}

/// What a panic becomes. Its own message may hold source text.
pub(crate) fn broke_off() -> Error {
    Error::failed(Code::Io, "A step of the task broke off.", "Try again.").sent(None)
}

pub(crate) fn out_of_time() -> Error {
    let action = "Make the same call again: it does only the rest.";
    Error::failed(Code::DeadlineExceeded, "The time for this call ran out.", action)
}
