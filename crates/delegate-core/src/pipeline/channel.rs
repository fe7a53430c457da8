//! One task's dealings with one worker: its turns, its share of the budget, and when to stop asking it.

use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::SemaphorePermit;
use tokio::time::{Instant, timeout};

use super::part::TooLarge;
use crate::KnownSecrets;
use crate::aliases::Aliases;
use crate::delegate::Member;
use crate::store::{Key, Reservation, lock};
use crate::{Assignment, Code, Draft, Error, Profile, Result, Stage, WorkerError};

/// After this many calls have failed for reasons that are not their text, no further one is started.
const MAX_FAILURES_IN_A_ROW: usize = 8;

/// The most quotes, or uncertainties, in one draft. Each quote costs a search.
const MAX_LISTED: usize = 2_000;

pub(super) struct Channel {
    pub member: Arc<Member>,
    /// Its place in the order of escalation, from 0.
    pub rank: usize,
    /// The first worker's is set on admission. The others set nothing aside.
    pub reservation: OnceLock<Arc<Reservation>>,
    /// Calls that reached the worker, whether or not they spend budget.
    pub started: AtomicU64,
    /// A failure that every further call would meet too.
    halt: Mutex<Option<Error>>,
    failures_in_a_row: AtomicUsize,
}

impl Channel {
    pub fn new(rank: usize, member: Arc<Member>) -> Self {
        let (reservation, started, halt, failures_in_a_row) = Default::default();
        Self { member, rank, reservation, started, halt, failures_in_a_row }
    }

    pub fn is_first(&self) -> bool {
        self.rank == 0
    }

    /// What sets this worker's cached drafts apart from another's.
    pub fn key(&self) -> Key {
        self.member.key
    }

    pub fn profile(&self) -> &Profile {
        self.member.worker.profile()
    }

    pub fn name(&self) -> &str {
        &self.profile().name
    }

    pub fn too_large(&self) -> &TooLarge {
        &self.member.too_large
    }

    pub fn picks_excerpts(&self) -> bool {
        self.profile().excerpts_only
    }

    /// Whether the worker takes this sort of assignment. One that only picks passages cannot fill in values or merge.
    pub fn serves(&self, assignment: &Assignment) -> bool {
        let Assignment { kind, schema, labels, findings, stage, each, .. } = assignment;
        let wants_values = schema.is_some() || !labels.is_empty() || each.is_some();
        let needs_model = wants_values || !findings.is_empty() || *stage == Stage::Phrases;
        self.profile().kinds.contains(kind) && !(self.picks_excerpts() && needs_model)
    }

    pub fn check_not_halted(&self) -> Result<()> {
        lock(&self.halt).clone().map_or(Ok(()), |halt| Err(halt.sent(Some(false))))
    }

    /// A fault of the set-up or the service must not spend the day's budget, one part at a time.
    pub fn count_failure(&self, error: &WorkerError) {
        use Code::*;
        tracing::debug!(code = %error.code, "call failed");
        let counts =
            usize::from(matches!(error.code, ContextTooSmall | Network | ServiceError | Timeout | WorkerFailed));
        let in_a_row = self.failures_in_a_row.fetch_add(counts, Ordering::Relaxed) + counts;
        if error.code.halts_work() {
            *lock(&self.halt) = Some(error.clone().into());
        } else if in_a_row >= MAX_FAILURES_IN_A_ROW || error.code == RateLimited || error.retry_after.is_some() {
            lock(&self.halt).get_or_insert_with(|| error.clone().into());
        }
    }

    pub fn forgive_failures(&self) {
        self.failures_in_a_row.store(0, Ordering::Relaxed);
    }

    pub fn join_queue(&self) -> PlaceInQueue {
        self.member.waiting.fetch_add(1, Ordering::Relaxed);
        PlaceInQueue(self.member.clone())
    }

    /// The worker may be called while this is held. Nothing closes the semaphore.
    pub async fn turn(&self, _place: PlaceInQueue) -> Option<SemaphorePermit<'_>> {
        self.member.turns.acquire().await.ok()
    }

    /// One call, which may take `limit` and must end by the task's `deadline`.
    pub async fn call(
        &self,
        mut assignment: Assignment,
        known: &KnownSecrets,
        limit: Duration,
        deadline: Option<Instant>,
    ) -> Result<Draft, WorkerError> {
        let (worker, own_deadline) = (&self.member.worker, Instant::now() + limit);
        assignment.deadline = Some(deadline.map_or(own_deadline, |deadline| deadline.min(own_deadline)).into_std());
        worker.anticipate(self.member.waiting.load(Ordering::Relaxed));
        let aliases = Aliases::put_into(&mut assignment, known);
        let mut draft = match timeout(limit, AssertUnwindSafe(worker.work(&assignment)).catch_unwind()).await {
            Ok(Ok(result)) => result?,
            Ok(Err(_)) => return Err(WorkerError::new(Code::WorkerFailed, "The worker panicked.")),
            Err(_) => {
                let message = format!("The worker gave no answer within {} s (timeout_seconds).", limit.as_secs());
                return Err(WorkerError::new(Code::Timeout, message));
            }
        };
        aliases.take_out_of(&mut draft);
        let fault = |code, message: String| Err(WorkerError::new(code, message).sent(true).usage(draft.usage));
        if draft.evidence.len().max(draft.uncertainties.len()).max(draft.show.len()) > MAX_LISTED {
            let message = format!("The reply listed more than {MAX_LISTED} quotes or uncertainties.");
            return fault(Code::ReplyTooLarge, message);
        }
        if !assignment.wants_json() && draft.answer.as_deref().unwrap_or_default().trim().is_empty() {
            return fault(Code::EmptyReply, "The worker wrote no text.".to_owned());
        }
        draft.model = draft.model.or_else(|| self.profile().model.clone());
        if self.picks_excerpts() && !self.is_first() {
            // With no author of their own, excerpts would pass for the first worker's answer.
            draft.model.get_or_insert_with(|| self.name().to_owned());
        }
        Ok(draft)
    }
}

/// One call's place among those that wait for a worker.
pub(super) struct PlaceInQueue(Arc<Member>);

impl Drop for PlaceInQueue {
    fn drop(&mut self) {
        self.0.waiting.fetch_sub(1, Ordering::Relaxed);
    }
}
