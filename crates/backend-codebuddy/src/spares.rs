//! Processes that are started ahead of their task, because starting takes most of a call's time.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use delegate_core::WorkerError;
use tokio::runtime::Handle;
use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};

use crate::{Installation, Launch, Process};

/// Each takes about 200 MB.
const MAX_SPARES: usize = 8;

/// After this long with no call, the calls that were announced are not coming.
const SETTLED_AFTER: Duration = Duration::from_secs(1);

const GONE_AFTER: Duration = Duration::from_secs(600);

/// A spare that has not answered by now is stuck.
const ANSWERS_WITHIN: Duration = Duration::from_secs(30);

/// A process ends long before V8's optimising compilers have paid for themselves, and
/// collecting garbage while its heap first grows only slows its start.
const NODE_FLAGS: &[&str] = &["--no-opt", "--no-maglev", "--initial-old-space-size=200"];

/// The spares of one worker. They are killed when it is dropped.
pub(crate) struct Spares {
    launch: Launch,
    /// V8's flags come and go. Node.js 18 lacks one of ours.
    node_refuses_flags: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Oldest first, so the one most likely to be ready is taken.
    started: VecDeque<(Installation, Process)>,
    running_calls: usize,
    waiting_calls: usize,
    kept_when_idle: usize,
    idle_timer: Option<AbortHandle>,
}

impl Spares {
    pub fn new(launch: Launch) -> Arc<Self> {
        let state = Mutex::new(State { kept_when_idle: 1, ..State::default() });
        Arc::new(Self { launch, node_refuses_flags: AtomicBool::new(false), state })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn keep_none_when_idle(&self) {
        self.state().kept_when_idle = 0;
    }

    pub fn anticipate(&self, waiting_calls: usize) {
        self.state().waiting_calls = waiting_calls;
    }

    /// Counts a call as running until the guard is dropped.
    pub fn begin_call(self: &Arc<Self>) -> RunningCall<'_> {
        let mut state = self.state();
        state.running_calls += 1;
        state.idle_timer.take().inspect(AbortHandle::abort);
        RunningCall(self)
    }

    /// A process that has just shown itself to be alive: a spare, or else a new one.
    pub async fn take(&self, installation: &Installation) -> Result<Process, WorkerError> {
        while let Some(mut spare) = self.oldest_of(installation) {
            if let Ok(Ok(())) = timeout(ANSWERS_WITHIN, spare.ready()).await {
                return Ok(spare);
            }
        }
        let mut process = self.spawn(installation)?;
        let mut readiness = process.ready().await;
        if readiness.is_err() && process.node_refused_a_flag() {
            self.node_refuses_flags.store(true, Ordering::Relaxed);
            process = self.spawn(installation)?;
            readiness = process.ready().await;
        }
        readiness.map(|()| process)
    }

    fn spawn(&self, installation: &Installation) -> Result<Process, WorkerError> {
        let is_plain = installation.runs_on_the_app() || self.node_refuses_flags.load(Ordering::Relaxed);
        self.launch.spawn_with(installation, if is_plain { &[] } else { NODE_FLAGS })
    }

    fn oldest_of(&self, installation: &Installation) -> Option<Process> {
        let mut state = self.state();
        // An upgrade replaces files that an older process has yet to load.
        state.started.retain(|(of, _)| of == installation);
        state.started.pop_front().map(|(_, spare)| spare)
    }

    /// Starts a spare for each call that is next in line, and at least one if `another_call_follows`.
    pub fn top_up(&self, installation: &Installation, another_call_follows: bool) {
        let mut state = self.state();
        let next_in_line = state.waiting_calls.min(state.running_calls.clamp(1, MAX_SPARES));
        let wanted = next_in_line.max(state.kept_when_idle).max(another_call_follows.into());
        while state.started.len() < wanted {
            // The call that needed this one will meet the error itself.
            let Ok(spare) = self.spawn(installation) else { break };
            state.started.push_back((installation.clone(), spare));
        }
    }

    pub fn clear(&self) {
        self.state().started.clear();
    }
}

pub(crate) struct RunningCall<'a>(&'a Arc<Spares>);

impl Drop for RunningCall<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state();
        state.running_calls -= 1;
        if let (0, Ok(runtime)) = (state.running_calls, Handle::try_current()) {
            state.idle_timer = Some(runtime.spawn(thin_out(Arc::downgrade(self.0))).abort_handle());
        }
    }
}

async fn thin_out(spares: Weak<Spares>) {
    sleep(SETTLED_AFTER).await;
    if let Some(spares) = spares.upgrade() {
        let state = &mut *spares.state();
        state.started.truncate(state.kept_when_idle);
    }
    sleep(GONE_AFTER - SETTLED_AFTER).await;
    spares.upgrade().inspect(|spares| spares.clear());
}
