//! Slows the calls to one worker down while its service turns them away.

use std::pin::pin;
use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

use crate::store::lock;
use crate::{Code, WorkerError};

/// The pause doubles from the first to the longest.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(16);

/// How long a service that names no wait is tried. Most rate limits count by the minute.
const RATE_LIMIT_PATIENCE: Duration = Duration::from_secs(80);
const OVERLOAD_PATIENCE: Duration = Duration::from_secs(16);

/// A pause must leave at least this for the answer.
const TIME_TO_ANSWER: Duration = Duration::from_secs(1);

/// After this many answers in a row, one more call may run at once.
const ANSWERS_PER_STEP: usize = 20;

/// This long after the last refusal, the limit says nothing about the service any more.
const LIMIT_LASTS: Duration = Duration::from_secs(600);

/// How fast one worker may be called. All tasks share it.
#[derive(Default)]
pub(crate) struct Pace {
    state: Mutex<State>,
    call_ended: Notify,
}

#[derive(Default)]
struct State {
    running: usize,
    /// The most calls at once, from the first refusal on.
    limit: Option<usize>,
    last_refusal: Option<Instant>,
    paused_until: Option<Instant>,
    last_answer: Option<Instant>,
    answers_in_a_row: usize,
}

/// One running call.
pub(crate) struct Slot<'a>(&'a Pace);

impl Pace {
    /// Waits until a call may start.
    pub async fn enter(&self) -> Slot<'_> {
        loop {
            let call_ended = pin!(self.call_ended.notified());
            let pause = {
                let mut state = lock(&self.state);
                if state.last_refusal.is_some_and(|refusal| refusal.elapsed() > LIMIT_LASTS) {
                    state.limit = None;
                }
                let pause = state.paused_until.filter(|&until| until > Instant::now());
                if pause.is_none() && state.limit.is_none_or(|limit| state.running < limit) {
                    state.running += 1;
                    return Slot(self);
                }
                pause
            };
            match pause {
                Some(until) => sleep_until(until).await,
                None => call_ended.await,
            }
        }
    }
}

impl Slot<'_> {
    pub fn answered(self) {
        let mut state = lock(&self.0.state);
        state.last_answer = Some(Instant::now());
        state.answers_in_a_row += 1;
        if state.answers_in_a_row.is_multiple_of(ANSWERS_PER_STEP) {
            state.limit = state.limit.map(|limit| limit + 1);
        }
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).running -= 1;
        self.0.call_ended.notify_waiters();
    }
}

/// One request's attempts.
pub(crate) struct BackOff {
    /// The longest time without any answer from the worker.
    patience: Duration,
    deadline: Option<Instant>,
    first_refusal: Option<Instant>,
    next_pause: Duration,
}

impl BackOff {
    pub fn new(patience: Duration, deadline: Option<Instant>) -> Self {
        Self { patience, deadline, first_refusal: None, next_pause: FIRST_PAUSE }
    }

    /// Whether the request is to be sent again after this error. If so, the worker is paused and slowed down.
    pub fn goes_on(&mut self, slot: Slot, error: &WorkerError) -> bool {
        let Some(asked_for) = error.retry_after else { return false };
        let mut state = lock(&slot.0.state);
        // The service has room for no more than the calls that it has not turned away.
        state.limit = Some((state.running - 1).min(state.limit.unwrap_or(usize::MAX)).max(1));
        state.answers_in_a_row = 0;

        let now = Instant::now();
        state.last_refusal = Some(now);
        if self.first_refusal.is_some_and(|refusal| state.last_answer.is_some_and(|answer| answer > refusal)) {
            (self.first_refusal, self.next_pause) = (None, FIRST_PAUSE);
        }
        let patience = match error.code {
            _ if !asked_for.is_zero() => self.patience,
            Code::RateLimited => self.patience.min(RATE_LIMIT_PATIENCE),
            _ => self.patience.min(OVERLOAD_PATIENCE),
        };
        let pause = asked_for.max(self.next_pause);
        let waited = now - *self.first_refusal.get_or_insert(now);
        let is_too_late = |deadline: Instant| now + pause + TIME_TO_ANSWER > deadline;
        if waited.saturating_add(pause) > patience || self.deadline.is_some_and(is_too_late) {
            return false;
        }
        state.paused_until = state.paused_until.max(Some(now + pause));
        self.next_pause = LONGEST_PAUSE.min(self.next_pause * 2);
        true
    }
}
