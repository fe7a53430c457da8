//! Sends assignments to the worker, within the budget, the concurrency and the deadline.

use std::panic::AssertUnwindSafe;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::{FutureExt, StreamExt, stream};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::finding::Finding;
use super::outcome::Unstored;
use super::parts::{Job, Shape};
use super::written;
use crate::display::counted;
use crate::error::DO_IT_YOURSELF;
use crate::store::{Account, Admission, Answered, Key, Request, Reservation, lock};
use crate::{
    Assignment, Code, Delegate, Draft, Error, Outcome, OutcomeStatus, Progress, Rejected, Result, RunOptions,
    TaskUsage, Usage, WorkerError,
};

/// How often a task looks whether its twin in flight has finished.
const TWIN_POLL: Duration = Duration::from_millis(20);

/// After this many calls have failed for reasons that are not their text, no further one is started.
const MAX_FAILURES_IN_A_ROW: usize = 8;

/// The most quotes, or uncertainties, in one draft. Each quote costs a search.
const MAX_LISTED: usize = 2_000;

/// When work must stop so that the result is still back within the time limit.
pub(super) fn deadline(options: &RunOptions) -> Option<Instant> {
    let limit = options.time_limit?;
    Instant::now().checked_add(limit - (limit / 10).min(Duration::from_secs(2)))
}

/// The worker calls of one task.
pub(super) struct Calls<'a> {
    delegate: &'a Delegate,
    pub job: &'a Job,
    reservation: Reservation,
    deadline: Option<Instant>,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    /// Calls that reached the worker, whether or not they spend budget.
    started: u64,
    /// Those that came back with or without a draft, and what they used.
    settled: u64,
    usage: Option<Usage>,
    cache_hits: usize,
    models: Vec<String>,
    /// A failure that every further call would meet too.
    halt: Option<Error>,
    failures_in_a_row: usize,
    store_fault: Option<Error>,
}

impl Delegate {
    pub(super) fn request<'a>(&self, job: &'a Job, account: &'a Account) -> Request<'a> {
        Request {
            account,
            parts: &job.keys,
            may_merge: job.may_merge(),
            cache_hours: self.cache_hours(job),
            limit: self.profile().spends_budget.then_some(self.settings.daily_call_limit),
        }
    }

    fn cache_hours(&self, job: &Job) -> u64 {
        if job.no_cache { 0 } else { self.settings.cache_hours }
    }
}

impl<'a> Calls<'a> {
    /// Takes what the cache has, and reserves the rest. Returns the cached draft of each part.
    pub async fn admit(
        delegate: &'a Delegate,
        job: &'a Job,
        deadline: Option<Instant>,
    ) -> Result<(Self, Vec<Option<Answered>>)> {
        delegate.store.expire(delegate.settings.retention_days)?;
        let account = Account::from(delegate.profile());
        loop {
            if let Admission::Granted { drafts, reservation } =
                delegate.store.admit(&delegate.request(job, &account))?
            {
                return Ok((Self { delegate, job, reservation, deadline, tally: Mutex::default() }, drafts));
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Err(out_of_time());
            }
            sleep(TWIN_POLL).await;
        }
    }

    pub fn part_chars(&self) -> usize {
        self.delegate.settings.part_chars
    }

    pub async fn answer_parts(&self, cached: Vec<Option<Answered>>, options: &RunOptions) -> Vec<Result<Finding>> {
        let parts = self.job.parts.len();
        let work = self.job.parts.iter().zip(self.job.keys.iter().copied()).zip(cached);
        let work = work.map(|((part, key), cached)| (part, key, cached)).collect();
        self.answer_each(work, |done| options.report(Progress { done, parts, merging: false })).await
    }

    pub async fn answer_merges(&self, merges: &[Assignment]) -> Vec<Result<Finding>> {
        let work = merges.iter().map(|merge| {
            let key = Key::of_call(self.delegate.profile(), merge);
            (
                merge,
                key,
                self.note_fault(self.delegate.store.cached(key, self.delegate.cache_hours(self.job))).flatten(),
            )
        });
        self.answer_each(work.collect(), |_| ()).await
    }

    /// One result for each assignment, in order.
    async fn answer_each(
        &self,
        work: Vec<(&Assignment, Key, Option<Answered>)>,
        report: impl Fn(usize),
    ) -> Vec<Result<Finding>> {
        let mut results: Vec<Option<Result<Finding>>> = Vec::with_capacity(work.len());
        let mut pending = Vec::new();
        for (position, (assignment, key, cached)) in work.into_iter().enumerate() {
            let hit = cached.and_then(|answered| self.verify(assignment, &answered).ok());
            if hit.is_none() {
                let place = Waiting::join(&self.delegate.waiting);
                pending.push(self.ask(assignment, key, place).map(move |result| (position, result)).boxed());
            }
            results.push(hit.map(Ok));
        }
        let mut done = results.len() - pending.len();
        lock(&self.tally).cache_hits += done;
        report(done);

        let mut answers = stream::iter(pending).buffer_unordered(self.delegate.settings.concurrency);
        let mut stop = None;
        while stop.is_none() {
            let next = match self.deadline {
                Some(deadline) => timeout_at(deadline, answers.next()).await,
                None => Ok(answers.next().await),
            };
            match next {
                Ok(Some((position, result))) => {
                    // The calls in flight would fail the same way, so they are dropped.
                    stop = result
                        .as_ref()
                        .err()
                        .filter(|error| matches!(error.code, Code::LoginRequired | Code::QuotaExhausted))
                        .cloned();
                    results[position] = Some(result);
                    done += 1;
                    report(done);
                }
                Ok(None) => break,
                Err(_) => stop = Some(out_of_time()),
            }
        }
        drop(answers);
        let mut tally = lock(&self.tally);
        tally.halt = tally.halt.take().or(stop.clone());
        let sent = (tally.started == 0).then_some(false);
        let unanswered = stop.unwrap_or_else(out_of_time).sent(sent);
        results.into_iter().map(|result| result.unwrap_or_else(|| Err(unanswered.clone()))).collect()
    }

    /// Asks the worker and, if its answer has no verified quote, asks once more.
    async fn ask(&self, assignment: &Assignment, key: Key, place: Waiting<'_>) -> Result<Finding> {
        // Nothing closes the semaphore.
        let _turn = self.delegate.turns.acquire().await.ok();
        drop(place);
        let mut assignment = assignment.clone();
        let mut discarded = Vec::new();
        loop {
            let was_sent = assignment.repair.is_some();
            let (day, draft) = self
                .send(&mut assignment)
                .await
                .map_err(|error| if was_sent { error.sent(Some(true)) } else { error })?;
            let answered = Answered { draft, discarded };
            let verified = self.verify(&assignment, &answered);
            let is_final = verified.as_ref().is_ok_and(|finding| finding.is_final(&assignment));
            self.note_fault(if is_final && self.delegate.settings.cache_hours > 0 {
                self.reservation.record_and_cache(&day, key, &answered)
            } else {
                self.reservation.record(&day, 1, answered.draft.usage)
            });
            match verified {
                Ok(finding) => return Ok(finding),
                Err(rejected) if was_sent => return Err(no_verified_evidence(&rejected)),
                Err(rejected) => {
                    assignment.repair = Some(rejected.iter().take(5).map(|rejected| rejected.quote.clone()).collect());
                    discarded = rejected;
                }
            }
        }
    }

    fn verify(
        &self,
        assignment: &Assignment,
        Answered { draft, discarded }: &Answered,
    ) -> Result<Finding, Vec<Rejected>> {
        let rule = if let Shape::Items(rule) = &self.job.shape { Some(rule) } else { None };
        let mut finding = Finding::of(assignment, rule, draft)?;
        finding.rejected.extend_from_slice(discarded);
        let models = &mut lock(&self.tally).models;
        let model = draft.model.as_ref().or(self.delegate.profile().model.as_ref());
        models.extend(model.filter(|model| !models.contains(model)).cloned());
        Ok(finding)
    }

    /// One worker call. Returns the day that it was charged to, and its draft.
    async fn send(&self, assignment: &mut Assignment) -> Result<(String, Draft)> {
        if let Some(halt) = lock(&self.tally).halt.clone() {
            return Err(halt.sent(Some(false)));
        }
        let day = self.reservation.spend(assignment.repair.is_none())?;
        lock(&self.tally).started += 1;
        match self.work(assignment).await {
            Ok(draft) => {
                let mut tally = lock(&self.tally);
                tally.settle(draft.usage);
                tally.failures_in_a_row = 0;
                Ok((day, draft))
            }
            Err(error) => {
                if error.request_sent == Some(false) {
                    lock(&self.tally).started -= 1;
                    self.note_fault(self.reservation.refund(&day));
                } else {
                    lock(&self.tally).settle(*error.usage);
                    self.note_fault(self.reservation.record(&day, 1, *error.usage));
                }
                let error = Error::from(error);
                lock(&self.tally).count_failure(&error);
                Err(error)
            }
        }
    }

    async fn work(&self, assignment: &mut Assignment) -> Result<Draft, WorkerError> {
        let Delegate { worker, settings, waiting, .. } = self.delegate;
        let limit = Duration::from_secs(settings.timeout_seconds);
        let own_deadline = Instant::now() + limit;
        assignment.deadline =
            Some(self.deadline.map_or(own_deadline, |deadline| deadline.min(own_deadline)).into_std());
        worker.anticipate(waiting.load(Ordering::Relaxed));
        let draft = match timeout(limit, AssertUnwindSafe(worker.work(assignment)).catch_unwind()).await {
            Ok(Ok(result)) => result?,
            Ok(Err(_)) => return Err(WorkerError::new(Code::WorkerFailed, "The worker panicked.")),
            Err(_) => {
                let message = format!("The worker gave no answer within {} s (timeout_seconds).", limit.as_secs());
                return Err(WorkerError::new(Code::Timeout, message));
            }
        };
        if draft.evidence.len().max(draft.uncertainties.len()) > MAX_LISTED {
            let message = format!("The reply listed more than {MAX_LISTED} quotes or uncertainties.");
            return Err(WorkerError::new(Code::ReplyTooLarge, message).sent(true).usage(draft.usage));
        }
        written::check(assignment, &draft).map_err(|error| error.sent(true).usage(draft.usage))?;
        Ok(draft)
    }

    /// A fault of the store must not lose an answer that has been paid for.
    fn note_fault<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| lock(&self.tally).store_fault = Some(error)).ok()
    }

    /// Adds what the calls came to.
    pub fn finish(self, mut outcome: Outcome) -> Unstored {
        let Delegate { store, settings, .. } = self.delegate;
        if outcome.cause.is_some() || outcome.skipped.iter().any(|skipped| skipped.reason.loses_text()) {
            outcome.status = OutcomeStatus::Partial;
        }
        if self.job.may_merge() && outcome.cause.is_none() && settings.cache_hours > 0 && lock(&self.tally).started > 0
        {
            self.note_fault(store.cache(Key::of_task(&self.job.keys), &Answered::default()));
        }
        let tally = std::mem::take(&mut *lock(&self.tally));
        let profile = self.delegate.profile();
        // A call that was dropped in flight may have been billed for any amount.
        let total = if tally.started > tally.settled { Usage::default() } else { tally.usage.unwrap_or(Usage::ZERO) };
        outcome.usage = TaskUsage { calls: if profile.spends_budget { tally.started } else { 0 }, total };
        outcome.cached = tally.started == 0 && tally.cache_hits > 0 && outcome.cause.is_none();
        outcome.worker.clone_from(&profile.name);
        outcome.model = if tally.models.is_empty() { profile.model.clone() } else { Some(tally.models.join(", ")) };
        Unstored {
            outcome,
            reservation: self.reservation,
            cache_hits: tally.cache_hits,
            store_fault: tally.store_fault,
        }
    }
}

impl Tally {
    /// A fault of the set-up or the service must not spend the day's budget, one part at a time.
    fn count_failure(&mut self, error: &Error) {
        use Code::*;
        self.failures_in_a_row +=
            usize::from(matches!(error.code, ContextTooSmall | Network | ServiceError | Timeout | WorkerFailed));
        if self.failures_in_a_row >= MAX_FAILURES_IN_A_ROW
            || matches!(error.code, RateLimited | ModelNotFound | WorkerNotFound | InvalidSettings)
        {
            self.halt.get_or_insert_with(|| error.clone());
        }
    }

    fn settle(&mut self, usage: Usage) {
        self.settled += 1;
        self.usage = Some(self.usage.map_or(usage, |so_far| so_far.plus(usage)));
    }
}

/// One call's place in the count of those that are waiting.
struct Waiting<'a>(&'a AtomicUsize);

impl<'a> Waiting<'a> {
    fn join(count: &'a AtomicUsize) -> Self {
        count.fetch_add(1, Ordering::Relaxed);
        Self(count)
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

fn no_verified_evidence(rejected: &[Rejected]) -> Error {
    let message = format!(
        "The worker's answer had no usable quote from the sources, even after a repair request ({} rejected).",
        counted(rejected.len(), "quote")
    );
    Error::failed(Code::NoVerifiedEvidence, message, DO_IT_YOURSELF).sent(Some(true))
}

fn out_of_time() -> Error {
    Error::failed(
        Code::DeadlineExceeded,
        "The time for this call ran out.",
        "Make the same call again: it does only the rest.",
    )
}
