//! Sends one task's requests within its budget and its time, and keeps the accounts.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::Value;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use tracing::Instrument;

use super::channel::Channel;
use crate::pace::BackOff;
use crate::stop::{out_of_time, spawned};
use crate::store::{Account, Admission, Cached, Key, Request, Reservation, lock};
use crate::{
    Assignment, Delegate, Draft, Error, KnownSecrets, Outcome, Passage, Result, Stop, Task, TaskUsage, Usage,
    WorkerError, off_runtime,
};

/// How often a task looks whether an identical one has finished.
const TWIN_POLL: Duration = Duration::from_millis(20);

/// Of many small sources only a few are quoted, so only the first are made ready for that.
const PREPARED_PASSAGES: usize = 4;

/// The worker calls of one task.
pub(super) struct Calls {
    pub delegate: Delegate,
    /// Raised at the deadline, or when the task is cancelled.
    pub stop: Stop,
    /// The secrets that the sources name, which a file's name may repeat.
    pub known: Mutex<Arc<KnownSecrets>>,
    channels: Vec<Channel>,
    deadline: Option<Instant>,
    reads_cache: bool,
    /// Why no call may go on, once that is so.
    end: watch::Sender<Option<Error>>,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    /// Calls that came back with or without a draft, and what they used.
    settled: u64,
    usage: Option<Usage>,
    cache_hits: usize,
    has_cached_pieces: bool,
    models: Vec<String>,
    store_fault: Option<Error>,
    failed_escalation: Option<String>,
}

impl Calls {
    pub fn new(delegate: &Delegate, task: &Task, deadline: Option<Instant>) -> Arc<Self> {
        let crew = delegate.crew().iter().cloned().enumerate();
        Arc::new(Self {
            delegate: delegate.clone(),
            stop: Stop::default(),
            known: Mutex::default(),
            channels: crew.map(|(rank, member)| Channel::new(rank, member)).collect(),
            deadline,
            reads_cache: !task.no_cache,
            end: watch::Sender::new(None),
            tally: Mutex::default(),
        })
    }

    pub fn first(&self) -> &Channel {
        &self.channels[0]
    }

    /// The first worker, and then those that it escalates to and that take this assignment.
    pub fn channels_for(&self, assignment: &Assignment) -> Vec<&Channel> {
        self.channels.iter().filter(|channel| channel.is_first() || channel.serves(assignment)).collect()
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub fn has_sent(&self) -> bool {
        self.channels.iter().any(|channel| channel.started.load(Ordering::Relaxed) > 0)
    }

    /// The claim of these parts on the cache and the budget.
    pub fn request(&self, parts: Vec<Key>) -> Request {
        let (settings, profile) = (self.delegate.settings(), self.delegate.profile());
        Request {
            account: profile.into(),
            workers: self.channels.iter().map(Channel::key).collect(),
            parts,
            later_parts: 0,
            may_merge: false,
            cache_hours: if self.reads_cache { settings.cache_hours } else { 0 },
            limit: profile.spends_budget.then_some(settings.daily_call_limit),
        }
    }

    /// Sets the calls aside and gives the cached drafts. An identical task is waited for, unless it has stalled,
    /// as a suspended process does. Its steps block.
    pub async fn admit(&self, request: &Request) -> Result<Vec<Option<Cached>>> {
        let (store, settings) = (self.delegate.store(), self.delegate.settings());
        // A call and its repair may each take the whole timeout.
        let patience = Duration::from_secs(settings.timeout_seconds).saturating_mul(2);
        let (mut last_seen, mut since) = (None, Instant::now());
        loop {
            self.stop.check()?;
            store.expire(settings.retention_days)?;
            match store.admit(request, since.elapsed() > patience)? {
                Admission::Granted { drafts, reservation } => {
                    let _ = self.first().reservation.set(Arc::new(reservation));
                    return Ok(drafts);
                }
                Admission::InFlight { calls_left } => {
                    if last_seen.replace(calls_left) != Some(calls_left) {
                        since = Instant::now();
                    }
                    self.unless_ended(sleep(TWIN_POLL.max(since.elapsed() / 100))).await?;
                }
            }
        }
    }

    pub fn cached_drafts(&self, parts: Vec<Key>) -> Vec<Option<Cached>> {
        let found = self.note_fault(self.delegate.store().estimate(&self.request(parts)));
        found.map(|(drafts, _)| drafts).unwrap_or_default()
    }

    pub fn cached_pieces<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Result<Vec<Option<Value>>> {
        let values = self.delegate.store().pieces(&self.request(ids.into_iter().map(Key::of_piece).collect()))?;
        lock(&self.tally).has_cached_pieces |= values.iter().any(Option::is_some);
        Ok(values)
    }

    pub fn has_cached_pieces(&self) -> bool {
        lock(&self.tally).has_cached_pieces
    }

    /// Gets one draft. A call that `is_planned` comes out of the task's reservation. Its steps block.
    pub async fn send(self: &Arc<Self>, channel: &Channel, asked: &Assignment, is_planned: bool) -> Result<Draft> {
        self.write_behind();
        self.unless_ended(self.send_patiently(channel, asked, is_planned)).await?
    }

    /// One worker call, sent again for as long as a busy service may yet take it.
    async fn send_patiently(
        self: &Arc<Self>,
        channel: &Channel,
        asked: &Assignment,
        is_planned: bool,
    ) -> Result<Draft> {
        let limit = Duration::from_secs(self.delegate.settings().timeout_seconds);
        let mut back_off = BackOff::new(limit, self.deadline);
        loop {
            channel.check_not_halted()?;
            let slot = channel.member.pace.enter().await;
            channel.check_not_halted()?;
            let day = self.spend(channel, is_planned).await?;
            let error = match self.call(channel, asked, limit).await? {
                Ok(draft) => {
                    slot.answered();
                    self.settle(channel, day, draft.usage);
                    channel.forgive_failures();
                    return Ok(draft);
                }
                Err(error) => error,
            };
            let goes_on = back_off.goes_on(slot, &error);
            if !goes_on {
                channel.count_failure(&error);
            }
            if error.is_unbilled || error.request_sent == Some(false) {
                self.refund(channel, day).await;
            } else {
                self.settle(channel, day, *error.usage);
            }
            if !goes_on {
                // The calls in flight would fail the same way, so they are dropped.
                if channel.is_first() && error.code.halts_work() {
                    self.end_with(error.clone().into());
                }
                return Err(error.into());
            }
        }
    }

    /// On the runtime, a worker that streams its reply does not cost a change of thread for each piece.
    async fn call(
        self: &Arc<Self>,
        channel: &Channel,
        asked: &Assignment,
        limit: Duration,
    ) -> Result<Result<Draft, WorkerError>> {
        let span = tracing::info_span!("call", worker = channel.name(), is_repair = asked.repair.is_some());
        let (calls, rank, assignment) = (self.clone(), channel.rank, asked.clone());
        let known = lock(&self.known).clone();
        let call = async move {
            calls.unless_ended(calls.channels[rank].call(assignment, &known, limit, calls.deadline)).await
        };
        let reply = spawned(call.instrument(span));
        // What the reply's quotes will need is made while the worker is at work.
        if asked.kind.is_reading() && !asked.rows {
            asked.passages.iter().take(PREPARED_PASSAGES).for_each(Passage::prepare_for_quotes);
        }
        reply.await?
    }

    /// Charges a call before it is sent, and returns the day that was charged.
    async fn spend(&self, channel: &Channel, is_planned: bool) -> Result<String> {
        let reservation = self.reservation(channel);
        // A store that another process holds is waited for on another thread, so that the deadline still holds.
        let day = match reservation.spend_at_once(is_planned)? {
            Some(day) => day,
            None => {
                let spend = move |stop: &Stop| {
                    let day = reservation.spend(is_planned)?;
                    stop.check().or_else(|late| reservation.refund(&day).and(Err(late)))?;
                    Ok(day)
                };
                off_runtime(spend).await?
            }
        };
        channel.started.fetch_add(1, Ordering::Relaxed);
        Ok(day)
    }

    /// It is waited for, because the next attempt may need the very call that it frees.
    async fn refund(&self, channel: &Channel, day: String) {
        let reservation = self.reservation(channel);
        channel.started.fetch_sub(1, Ordering::Relaxed);
        self.note_fault(off_runtime(move |_| reservation.refund(&day)).await);
    }

    fn settle(&self, channel: &Channel, day: String, usage: Usage) {
        self.reservation(channel).record_later(day, usage);
        let mut tally = lock(&self.tally);
        tally.settled += 1;
        tally.usage = Some(tally.usage.map_or(usage, |so_far| so_far.plus(usage)));
    }

    pub fn reservation(&self, channel: &Channel) -> Arc<Reservation> {
        let (profile, limit) = (channel.profile(), self.delegate.settings().daily_call_limit);
        let unreserved = || self.delegate.store().unreserved(profile.into(), profile.spends_budget.then_some(limit));
        channel.reservation.get_or_init(|| Arc::new(unreserved())).clone()
    }

    /// Those of the workers that have been asked.
    pub fn reservations(&self) -> impl Iterator<Item = &Arc<Reservation>> {
        self.channels.iter().filter_map(|channel| channel.reservation.get())
    }

    pub fn cache(&self, entries: Vec<(Key, String)>) {
        self.reservation(self.first()).cache_later(entries);
    }

    /// Has what is paid for written while the task goes on. What is left at its end is written with its result.
    pub fn write_behind(&self) {
        self.reservations().for_each(Reservation::write_behind);
    }

    /// Ends the work at its deadline, or because nobody waits for it any more.
    pub fn run_out(&self) {
        self.stop.raise();
        self.end_with(out_of_time());
    }

    fn end_with(&self, error: Error) {
        self.end.send_modify(|end| *end = end.take().or(Some(error)));
    }

    pub fn check_not_ended(&self) -> Result<()> {
        self.end.borrow().clone().map_or(Ok(()), |end| Err(end.sent((!self.has_sent()).then_some(false))))
    }

    pub async fn unless_ended<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let mut end = self.end.subscribe();
        self.check_not_ended()?;
        tokio::select! {
            biased;
            done = work => Ok(done),
            _ = end.changed() => Err(self.check_not_ended().err().unwrap_or_else(out_of_time)),
        }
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

    /// A fault of the store must not lose an answer that has been paid for.
    pub fn note_fault<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| lock(&self.tally).store_fault = Some(error)).ok()
    }

    pub fn store_fault(&self) -> Option<Error> {
        lock(&self.tally).store_fault.clone()
    }

    /// The ledger counts answers that stood in for calls, and any number of pieces may share a call.
    pub fn cache_hits(&self) -> usize {
        let tally = lock(&self.tally);
        tally.cache_hits + usize::from(tally.has_cached_pieces)
    }

    /// Says in a result who worked on it, and what that used.
    pub fn add_usage(&self, outcome: &mut Outcome) {
        let mut usage = TaskUsage::default();
        let mut started = 0;
        for channel in &self.channels {
            let calls = channel.started.load(Ordering::Relaxed);
            started += calls;
            usage.calls += if channel.profile().spends_budget { calls } else { 0 };
            usage.workers.extend((calls > 0).then(|| (channel.name().to_owned(), calls)));
        }
        if usage.workers.len() < 2 {
            usage.workers.clear();
        }
        outcome.cached = started == 0 && self.cache_hits() > 0 && outcome.cause.is_none();
        let tally = lock(&self.tally);
        // A call that was dropped in flight may have been billed for any amount.
        usage.total = if started > tally.settled { Usage::default() } else { tally.usage.unwrap_or(Usage::ZERO) };
        outcome.usage = usage;
        let Account { worker, model } = self.delegate.profile().into();
        outcome.worker = worker;
        outcome.model = if tally.models.is_empty() { model } else { Some(tally.models.join(", ")) };
        let is_only_author = |channel: &&Channel| channel.picks_excerpts() && tally.models == [channel.name()];
        if let Some(channel) = self.channels.iter().find(is_only_author) {
            (outcome.worker, outcome.model) = (channel.name().to_owned(), None);
        }
        outcome.notes.extend(tally.failed_escalation.clone().filter(|_| !outcome.problems.is_empty()));
    }
}

impl Tally {
    fn note_model(&mut self, model: Option<&str>) {
        let is_new = |model: &&str| !self.models.iter().any(|known| known == model);
        self.models.extend(model.filter(is_new).map(str::to_owned));
    }
}
