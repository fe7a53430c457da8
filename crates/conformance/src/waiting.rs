//! The rules about calls that are dropped, late or under way together.

use std::sync::Arc;
use std::time::{Duration, Instant};

use delegate_core::{Code, Worker};
use futures_util::FutureExt;
use futures_util::future::select_all;
use tokio::time::{sleep, timeout};

use crate::answers::{calls_at_once, ordinary, usable_draft};
use crate::report::Verdict;

const SHORT_TIMEOUT: Duration = Duration::from_millis(100);
const POLL: Duration = Duration::from_millis(5);

pub(crate) async fn after_a_dropped_call(worker: &dyn Worker) -> Verdict {
    let assignment = ordinary(worker);
    // Once for each place that a dropped call could fail to give back.
    for _ in 0..calls_at_once(worker.profile()) {
        drop(worker.work(&assignment).now_or_never());
    }
    usable_draft(worker, &assignment).await.map(drop).map_err(|detail| format!("after a dropped call, {detail}"))
}

pub(crate) async fn after_a_missed_deadline(worker: &dyn Worker) -> Verdict {
    let mut late = ordinary(worker);
    late.deadline = Some(Instant::now());
    // It may answer, fail or go on until it is dropped.
    drop(timeout(SHORT_TIMEOUT, worker.work(&late)).await);
    let next = usable_draft(worker, &ordinary(worker)).await;
    next.map(drop).map_err(|detail| format!("after a missed deadline, {detail}"))
}

/// A worker whose calls do not end, and a count of those under way.
pub(crate) struct Slow {
    pub worker: Arc<dyn Worker>,
    pub running: Box<dyn Fn() -> usize + Send + Sync>,
}

impl Slow {
    pub async fn stops_when_dropped(&self, patience: Duration) -> Verdict {
        // The second round shows that the first gave its place back.
        for _ in 0..2 {
            self.start_and_drop(1, patience).await?;
            self.until(|running| running == 0, patience).await.map_err(|_| "a dropped call went on running")?;
        }
        Ok(())
    }

    pub async fn times_out(&self) -> Verdict {
        let mut assignment = ordinary(&*self.worker);
        assignment.deadline = Some(Instant::now() + SHORT_TIMEOUT);
        // A timeout fires only between polls, so a call that blocks the thread gets to its end.
        match timeout(SHORT_TIMEOUT, self.worker.work(&assignment)).await {
            Err(_) => Ok(()),
            Ok(Err(error)) if matches!(error.code, Code::Timeout | Code::DeadlineExceeded) => Ok(()),
            Ok(Err(error)) => Err(format!("a call that ran out of time failed with {error}")),
            Ok(Ok(_)) => Err("a slow call outlasted its timeout: it blocks the runtime, or is not slow".to_owned()),
        }
    }

    pub async fn overlaps(&self, patience: Duration) -> Verdict {
        // Work that an earlier rule dropped must not be counted. If it stays, that rule has failed.
        let _ = self.until(|running| running == 0, patience).await;
        self.start_and_drop(calls_at_once(self.worker.profile()), patience).await
    }

    /// Starts calls, waits until all are running, and drops them.
    async fn start_and_drop(&self, count: usize, patience: Duration) -> Verdict {
        let assignment = ordinary(&*self.worker);
        let calls = select_all((0..count.max(1)).map(|_| self.worker.work(&assignment)));
        tokio::select! {
            biased;
            (result, ..) = calls => Err(match result {
                Ok(_) => "a slow call ended before it could be dropped".to_owned(),
                Err(error) => format!("a slow call failed with {error}"),
            }),
            started = self.until(|running| running >= count, patience) => {
                started.map_err(|running| format!("only {running} of {count} calls came to be running at once"))
            }
        }
    }

    /// Waits for a count of running calls. Fails with the count that there was instead.
    async fn until(&self, is_reached: impl Fn(usize) -> bool, patience: Duration) -> Result<(), usize> {
        let reached = async {
            while !is_reached((self.running)()) {
                sleep(POLL).await;
            }
        };
        timeout(patience, reached).await.map_err(|_| (self.running)())
    }
}
