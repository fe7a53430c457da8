//! Sends one request to one worker, within the budget and the time limit, and keeps the accounts.

use std::panic::AssertUnwindSafe;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::SemaphorePermit;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout, timeout_at};
use tracing::Instrument;

use super::batch::Batch;
use super::halves::Misfits;
use super::record::Record;
use crate::aliases::Aliases;
use crate::delegate::Member;
use crate::pace::BackOff;
use crate::stop::out_of_time;
use crate::store::{Account, Cached, Key, Reservation, lock, new_id};
use crate::{
    Assignment, Code, Delegate, Draft, Error, Outcome, Result, Stage, TaskUsage, Usage, WorkerError, off_runtime,
};

/// After this many calls have failed for reasons that are not their text, no further one is started.
const MAX_FAILURES_IN_A_ROW: usize = 8;

/// The most quotes, or uncertainties, in one draft. Each quote costs a search.
const MAX_LISTED: usize = 2_000;

/// The requests of one task.
pub(super) struct Sender {
    delegate: Delegate,
    lines: Vec<Line>,
    deadline: Option<Instant>,
    tally: Mutex<Tally>,
    batch: Batch,
}

/// One task's dealings with one worker.
pub(super) struct Line {
    member: Arc<Member>,
    /// The first worker's is set on admission. The others set nothing aside.
    reservation: OnceLock<Arc<Reservation>>,
    state: Mutex<LineState>,
}

#[derive(Default)]
struct LineState {
    /// Calls that reached the worker, whether or not they spend budget.
    started: u64,
    /// A failure that every further call would meet too.
    halt: Option<Error>,
    failures_in_a_row: usize,
}

#[derive(Default)]
struct Tally {
    /// Calls that came back with or without a draft, and what they used.
    settled: u64,
    usage: Option<Usage>,
    cache_hits: usize,
    models: Vec<String>,
    /// A paid answer does not wait for the store, so it is written to behind the task's back.
    writes: Vec<JoinHandle<Result<()>>>,
    mark_when_complete: Option<Key>,
    store_fault: Option<Error>,
    /// Why a draft with problems stands, though there was a next worker to ask.
    failed_escalation: Option<String>,
}

impl Sender {
    pub fn new(delegate: &Delegate, deadline: Option<Instant>) -> Self {
        let line = |member: &Arc<Member>| Line {
            member: member.clone(),
            reservation: OnceLock::new(),
            state: Mutex::default(),
        };
        let lines = delegate.crew().iter().map(line).collect();
        Self { delegate: delegate.clone(), lines, deadline, tally: Mutex::default(), batch: Batch::default() }
    }

    /// The first worker, and then those that it escalates to and that take this assignment.
    pub fn lines_for(&self, assignment: &Assignment) -> Vec<&Line> {
        let next = self.lines[1..].iter().filter(|line| line.serves(assignment));
        std::iter::once(self.first()).chain(next).collect()
    }

    pub fn first(&self) -> &Line {
        &self.lines[0]
    }

    pub fn hold(&self, reservation: Reservation) {
        let _ = self.first().reservation.set(Arc::new(reservation));
    }

    fn reservation(&self, line: &Line) -> Arc<Reservation> {
        let (profile, limit) = (line.member.worker.profile(), self.delegate.settings().daily_call_limit);
        let unreserved = || self.delegate.store().unreserved(profile.into(), profile.spends_budget.then_some(limit));
        line.reservation.get_or_init(|| Arc::new(unreserved())).clone()
    }

    pub fn has_sent(&self) -> bool {
        self.lines.iter().any(|line| lock(&line.state).started > 0)
    }

    /// One worker call, sent again for as long as a busy service may yet take it. One that
    /// `is_planned` comes out of the task's reservation.
    pub async fn send(&self, line: &Line, assignment: &Assignment, is_planned: bool) -> Result<Draft> {
        let mut back_off = BackOff::new(Duration::from_secs(self.delegate.settings().timeout_seconds), self.deadline);
        loop {
            line.check_not_halted()?;
            let slot = line.member.pace.enter().await;
            line.check_not_halted()?;
            let day = self.spend(self.reservation(line), is_planned).await?;
            lock(&line.state).started += 1;
            let profile = line.member.worker.profile();
            let span = tracing::info_span!("call", worker = profile.name, is_repair = assignment.repair.is_some());
            let error = match self.work(&line.member, assignment.clone()).instrument(span).await {
                Ok(mut draft) => {
                    slot.answered();
                    self.record(line, day, draft.usage);
                    line.forgive_failures();
                    draft.model = draft.model.or_else(|| profile.model.clone());
                    if profile.excerpts_only && !std::ptr::eq(line, self.first()) {
                        // With no author of their own, excerpts would pass for the first worker's answer.
                        draft.model.get_or_insert_with(|| profile.name.clone());
                    }
                    return Ok(draft);
                }
                Err(error) => error,
            };
            let goes_on = back_off.goes_on(slot, &error);
            if !goes_on {
                line.count_failure(&error);
            }
            if error.is_unbilled || error.request_sent == Some(false) {
                self.refund(line, day).await;
            } else {
                self.record(line, day, *error.usage);
            }
            if !goes_on {
                return Err(error.into());
            }
        }
    }

    fn record(&self, line: &Line, day: String, usage: Usage) {
        let reservation = self.reservation(line);
        lock(&self.tally).settle(usage);
        self.write_behind(move || reservation.record(&day, 1, usage));
    }

    /// It is waited for, because the next attempt may need the very call that it frees.
    async fn refund(&self, line: &Line, day: String) {
        let reservation = self.reservation(line);
        lock(&line.state).started -= 1;
        if let Ok(refunded) = tokio::task::spawn_blocking(move || reservation.refund(&day)).await {
            self.note_fault(refunded);
        }
    }

    /// Charges a call before it is sent, and returns the day that was charged.
    async fn spend(&self, reservation: Arc<Reservation>, is_planned: bool) -> Result<String> {
        off_runtime(self.deadline, move |stop| {
            let day = reservation.spend(is_planned)?;
            stop.check().or_else(|late| reservation.refund(&day).and(Err(late)))?;
            Ok(day)
        })
        .await
    }

    async fn work(&self, member: &Member, mut assignment: Assignment) -> Result<Draft, WorkerError> {
        let limit = Duration::from_secs(self.delegate.settings().timeout_seconds);
        let own_deadline = Instant::now() + limit;
        assignment.deadline =
            Some(self.deadline.map_or(own_deadline, |deadline| deadline.min(own_deadline)).into_std());
        member.worker.anticipate(member.waiting.load(Ordering::Relaxed));
        let aliases = Aliases::put_into(&mut assignment);
        let mut draft = match timeout(limit, AssertUnwindSafe(member.worker.work(&assignment)).catch_unwind()).await {
            Ok(Ok(result)) => result?,
            Ok(Err(_)) => return Err(WorkerError::new(Code::WorkerFailed, "The worker panicked.")),
            Err(_) => {
                let message = format!("The worker gave no answer within {} s (timeout_seconds).", limit.as_secs());
                return Err(WorkerError::new(Code::Timeout, message));
            }
        };
        aliases.take_out_of(&mut draft);
        let fault = |code, message: String| Err(WorkerError::new(code, message).sent(true).usage(draft.usage));
        if draft.evidence.len().max(draft.uncertainties.len()) > MAX_LISTED {
            return fault(
                Code::ReplyTooLarge,
                format!("The reply listed more than {MAX_LISTED} quotes or uncertainties."),
            );
        }
        if !assignment.wants_json() && draft.answer.as_deref().unwrap_or_default().trim().is_empty() {
            return fault(Code::EmptyReply, "The worker wrote no text.".to_owned());
        }
        Ok(draft)
    }

    pub fn note_hit(&self, model: Option<&str>) {
        let mut tally = lock(&self.tally);
        tally.cache_hits += 1;
        tally.note_model(model);
    }

    /// Names the models that wrote a draft which is used.
    pub fn credit(&self, models: &[String]) {
        let mut tally = lock(&self.tally);
        models.iter().for_each(|model| tally.note_model(Some(model)));
    }

    pub fn note_failed_escalation(&self, message: Option<String>) {
        let mut tally = lock(&self.tally);
        tally.failed_escalation = tally.failed_escalation.take().or(message);
    }

    pub fn cache(&self, entries: Vec<(Key, String)>) {
        let store = self.delegate.store().clone();
        if entries.len() == 1 {
            self.write_behind(move || store.cache(entries));
        } else if !entries.is_empty()
            && let Some(gather) = self.batch.add(entries)
        {
            self.write_behind(move || store.cache(gather()));
        }
    }

    /// Has this key cached if the task reaches its end.
    pub fn when_complete(&self, mark: Option<Key>) {
        lock(&self.tally).mark_when_complete = mark;
    }

    fn write_behind(&self, write: impl FnOnce() -> Result<()> + Send + 'static) {
        lock(&self.tally).writes.push(tokio::task::spawn_blocking(write));
    }

    /// A fault of the store must not lose an answer that has been paid for.
    pub fn note_fault<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| lock(&self.tally).store_fault = Some(error)).ok()
    }

    /// Waits for what is being written behind the task's back.
    pub async fn flush(&self, is_complete: bool, deadline: Option<Instant>) {
        let mark = lock(&self.tally).mark_when_complete.filter(|_| is_complete);
        if let Some(mark) = mark.filter(|_| self.has_sent()) {
            self.cache(vec![(mark, Cached::to_json(&Draft::default(), &[]))]);
        }
        self.batch.close();
        let writes = std::mem::take(&mut lock(&self.tally).writes);
        for write in writes {
            let written = match deadline {
                Some(deadline) => timeout_at(deadline, write).await.ok(),
                None => Some(write.await),
            };
            self.note_fault(written.and_then(Result::ok).unwrap_or_else(|| Err(out_of_time())));
        }
    }

    /// Adds the usage to the result and stores it. A fault of the store becomes a note.
    pub async fn finish(self, record: Record, piece_hits: usize, deadline: Option<Instant>) -> Outcome {
        let Record { mut outcome, origin } = record;
        let mut tally = std::mem::take(&mut *lock(&self.tally));
        tally.cache_hits += piece_hits;
        self.add_usage(&tally, &mut outcome);
        outcome.notes.extend(tally.failed_escalation.take().filter(|_| !outcome.problems.is_empty()));

        let (reservation, cache_hits) = (self.reservation(self.first()), tally.cache_hits);
        outcome.id = new_id("r").ok();
        let outcome = Arc::new(outcome);
        let shared = outcome.clone();
        let stored = off_runtime(deadline, move |_| reservation.finish(&origin, &shared, cache_hits)).await;
        let mut outcome = Arc::unwrap_or_clone(outcome);
        outcome.id = outcome.id.filter(|_| stored.is_ok());
        if let Some(fault) = stored.err().or(tally.store_fault) {
            outcome.notes.push(format!("This run was not fully recorded. {} {}", fault.message, fault.action));
        }
        outcome
    }

    fn add_usage(&self, tally: &Tally, outcome: &mut Outcome) {
        let mut usage = TaskUsage::default();
        let mut started = 0;
        for line in &self.lines {
            let (profile, calls) = (line.member.worker.profile(), lock(&line.state).started);
            started += calls;
            usage.calls += if profile.spends_budget { calls } else { 0 };
            usage.workers.extend((calls > 0).then(|| (profile.name.clone(), calls)));
        }
        if usage.workers.len() < 2 {
            usage.workers.clear();
        }
        // A call that was dropped in flight may have been billed for any amount.
        usage.total = if started > tally.settled { Usage::default() } else { tally.usage.unwrap_or(Usage::ZERO) };
        let Account { worker, model } = self.delegate.profile().into();
        outcome.usage = usage;
        outcome.cached = started == 0 && tally.cache_hits > 0 && outcome.cause.is_none();
        outcome.worker = worker;
        outcome.model = if tally.models.is_empty() { model } else { Some(tally.models.join(", ")) };
        if let Some(line) = self.lines.iter().find(|line| line.picks_excerpts() && tally.models == [line.name()]) {
            (outcome.worker, outcome.model) = (line.name().to_owned(), None);
        }
    }
}

impl Tally {
    fn settle(&mut self, usage: Usage) {
        self.settled += 1;
        self.usage = Some(self.usage.map_or(usage, |so_far| so_far.plus(usage)));
    }

    fn note_model(&mut self, model: Option<&str>) {
        let is_new = |model: &&str| !self.models.iter().any(|known| known == model);
        self.models.extend(model.filter(is_new).map(str::to_owned));
    }
}

impl Line {
    /// What sets this worker's cached drafts apart from another's.
    pub fn key(&self) -> Key {
        self.member.key
    }

    pub fn name(&self) -> &str {
        &self.member.worker.profile().name
    }

    pub fn misfits(&self) -> &Misfits {
        &self.member.misfits
    }

    pub fn picks_excerpts(&self) -> bool {
        self.member.worker.profile().excerpts_only
    }

    /// Whether the worker takes this sort of assignment. One that only picks passages cannot fill in values or merge.
    fn serves(&self, assignment: &Assignment) -> bool {
        let profile = self.member.worker.profile();
        let Assignment { kind, schema, labels, findings, stage, .. } = assignment;
        let needs_model = schema.is_some() || !labels.is_empty() || !findings.is_empty() || *stage == Stage::Phrases;
        profile.kinds.contains(kind) && !(profile.excerpts_only && needs_model)
    }

    pub fn halted(&self) -> Option<Error> {
        lock(&self.state).halt.clone()
    }

    fn check_not_halted(&self) -> Result<()> {
        self.halted().map_or(Ok(()), |halt| Err(halt.sent(Some(false))))
    }

    /// A fault of the set-up or the service must not spend the day's budget, one part at a time.
    fn count_failure(&self, error: &WorkerError) {
        use Code::*;
        tracing::debug!(code = %error.code, "call failed");
        let mut state = lock(&self.state);
        state.failures_in_a_row +=
            usize::from(matches!(error.code, ContextTooSmall | Network | ServiceError | Timeout | WorkerFailed));
        if error.code.halts_work() {
            state.halt = Some(error.clone().into());
        } else if state.failures_in_a_row >= MAX_FAILURES_IN_A_ROW
            || error.code == RateLimited
            || error.retry_after.is_some()
        {
            state.halt.get_or_insert_with(|| error.clone().into());
        }
    }

    pub fn forgive_failures(&self) {
        lock(&self.state).failures_in_a_row = 0;
    }

    pub fn join_queue(&self) -> Waiting<'_> {
        self.member.waiting.fetch_add(1, Ordering::Relaxed);
        Waiting(&self.member)
    }
}

/// One call's place among those that wait for a worker.
pub(super) struct Waiting<'a>(&'a Member);

impl<'a> Waiting<'a> {
    /// The worker may be called while this is held. Nothing closes the semaphore.
    pub async fn turn(self) -> Option<SemaphorePermit<'a>> {
        self.0.turns.acquire().await.ok()
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.waiting.fetch_sub(1, Ordering::Relaxed);
    }
}
