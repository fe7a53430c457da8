//! Processes that are started ahead of their task, because starting takes most of a call's time.

use std::collections::VecDeque;
use std::fmt;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use delegate_core::chat::{Reply, write_prompt};
use delegate_core::{Assignment, Code, WorkerError};
use tokio::runtime::Handle;
use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};

/// Each spare process takes 130 to 200 MB of memory.
const MAX_SPARES: usize = 8;

/// How long a process has the processor to itself, to get its request out, before spares are started.
const HEAD_START: Duration = Duration::from_millis(500);

/// After this long with no call, the calls that were announced are not coming.
const SETTLED_AFTER: Duration = Duration::from_secs(1);

/// After this long with no call, the last spare is ended too.
const GONE_AFTER: Duration = Duration::from_secs(600);

/// A spare that has not answered by now is stuck.
const ANSWERS_WITHIN: Duration = Duration::from_secs(30);

/// One process of a worker. Dropping it ends the process.
pub trait Session: Sized + Send + 'static {
    /// All that decides how a process starts. A spare serves only a call with an equal one.
    type Launch: Clone + PartialEq + Send + Sync + 'static;

    /// Starts the process, and does not wait for it.
    fn spawn(launch: &Self::Launch) -> Result<Self, WorkerError>;

    /// Waits until it can take a task. That makes no model request.
    fn ready(&mut self) -> impl Future<Output = Result<(), WorkerError>> + Send;

    /// Makes one model request.
    fn ask(&mut self, prompt: &str) -> impl Future<Output = Result<Reply, WorkerError>> + Send;

    /// Whether it may take another task after the one that it has, with nothing carried over.
    fn is_reusable(&self) -> bool {
        false
    }

    /// Lets a process that has answered exit by itself.
    fn finish(self) -> impl Future<Output = ()> + Send;
}

/// The processes of one worker. They end when it is dropped.
///
/// From the first call on, one is kept ready until ten minutes pass with no call.
pub struct Spares<S: Session>(Arc<Mutex<State<S>>>);

struct State<S: Session> {
    /// Oldest first, so the one most likely to be ready is taken.
    started: VecDeque<(S::Launch, S)>,
    running_calls: usize,
    waiting_calls: usize,
    is_one_shot: bool,
    idle_timer: Option<AbortHandle>,
}

impl<S: Session> Default for Spares<S> {
    fn default() -> Self {
        let state = State {
            started: VecDeque::new(),
            running_calls: 0,
            waiting_calls: 0,
            is_one_shot: false,
            idle_timer: None,
        };
        Self(Arc::new(Mutex::new(state)))
    }
}

impl<S: Session> fmt::Debug for Spares<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spares").finish_non_exhaustive()
    }
}

impl<S: Session> Spares<S> {
    /// For a program that exits after one task: spares are started only for calls that are known to follow.
    pub fn keep_none_when_idle(&self) {
        lock(&self.0).is_one_shot = true;
    }

    /// Says how many calls wait for their turn.
    pub fn anticipate(&self, waiting_calls: usize) {
        lock(&self.0).waiting_calls = waiting_calls;
    }

    /// Has a process, a spare if there is one, ask its model for this assignment.
    pub async fn ask(&self, launch: &S::Launch, assignment: &Assignment) -> Result<Reply, WorkerError> {
        let _running = RunningCall::begin(&self.0);
        self.ask_a_process(launch, assignment).await.map_err(|error| {
            // A spare has read the login and the models already, and would not see them mended.
            if error.code.halts_work() || error.code == Code::Network {
                lock(&self.0).started.clear();
            }
            blame_a_sandbox(error)
        })
    }

    async fn ask_a_process(&self, launch: &S::Launch, assignment: &Assignment) -> Result<Reply, WorkerError> {
        let mut session = self.take(launch).await?;
        let (prompt, merge_follows) = (write_prompt(assignment), will_be_merged(assignment));
        if session.is_reusable() {
            let reply = session.ask(&prompt).await?;
            lock(&self.0).started.push_back((launch.clone(), session));
            return Ok(reply);
        }
        let reply = {
            let mut reply = pin!(session.ask(&prompt));
            match timeout(HEAD_START, &mut reply).await {
                Ok(reply) => reply?,
                Err(_) => {
                    lock(&self.0).top_up(launch, merge_follows);
                    reply.await?
                }
            }
        };
        let (state, launch) = (Arc::downgrade(&self.0), launch.clone());
        let afterwards = async move {
            state.upgrade().inspect(|state| lock(state).top_up(&launch, merge_follows));
            session.finish().await;
        };
        // A task in the background would not outlast a program that is about to exit.
        let is_one_shot = lock(&self.0).is_one_shot;
        if is_one_shot {
            afterwards.await;
        } else {
            tokio::spawn(afterwards);
        }
        Ok(reply)
    }

    /// A process that has just shown itself to be alive: a spare, or else a new one.
    async fn take(&self, launch: &S::Launch) -> Result<S, WorkerError> {
        while let Some(mut spare) = self.oldest_of(launch) {
            if let Ok(Ok(())) = timeout(ANSWERS_WITHIN, spare.ready()).await {
                return Ok(spare);
            }
        }
        let mut session = S::spawn(launch)?;
        session.ready().await?;
        Ok(session)
    }

    fn oldest_of(&self, launch: &S::Launch) -> Option<S> {
        let mut state = lock(&self.0);
        // An upgrade replaces files that an older process has yet to load.
        state.started.retain(|(of, _)| of == launch);
        state.started.pop_front().map(|(_, spare)| spare)
    }
}

impl<S: Session> State<S> {
    fn kept_when_idle(&self) -> usize {
        usize::from(!self.is_one_shot)
    }

    /// Starts a spare for each call that is next in line, and at least one if `another_call_follows`.
    fn top_up(&mut self, launch: &S::Launch, another_call_follows: bool) {
        let next_in_line = self.waiting_calls.min(self.running_calls.clamp(1, MAX_SPARES));
        let wanted = next_in_line.max(self.kept_when_idle()).max(another_call_follows.into());
        while self.started.len() < wanted {
            // The call that needed this one will meet the error itself.
            let Ok(spare) = S::spawn(launch) else { break };
            self.started.push_back((launch.clone(), spare));
        }
    }
}

fn lock<S: Session>(state: &Mutex<State<S>>) -> MutexGuard<'_, State<S>> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A command that Codex runs in its sandbox has no network, and cannot write to the home folder.
fn blame_a_sandbox(error: WorkerError) -> WorkerError {
    let is_sandboxed = std::env::var_os("CODEX_SANDBOX_NETWORK_DISABLED").is_some();
    if is_sandboxed && matches!(error.code, Code::Network | Code::WorkerFailed) {
        return error
            .action("This runs in a sandbox with no network. Call the MCP tool, whose server runs outside it.");
    }
    error
}

/// The call that combines the parts' answers is not announced, because it only exists once they have come.
fn will_be_merged(part: &Assignment) -> bool {
    part.is_part
        && part.kind.is_reading()
        && part.schema.is_none()
        && part.labels.is_empty()
        && part.findings.is_empty()
}

/// Counts a call as running until it is dropped.
struct RunningCall<'a, S: Session>(&'a Arc<Mutex<State<S>>>);

impl<'a, S: Session> RunningCall<'a, S> {
    fn begin(shared: &'a Arc<Mutex<State<S>>>) -> Self {
        let mut state = lock(shared);
        state.running_calls += 1;
        state.idle_timer.take().inspect(AbortHandle::abort);
        Self(shared)
    }
}

impl<S: Session> Drop for RunningCall<'_, S> {
    fn drop(&mut self) {
        let mut state = lock(self.0);
        state.running_calls -= 1;
        if let (0, Ok(runtime)) = (state.running_calls, Handle::try_current()) {
            state.idle_timer = Some(runtime.spawn(thin_out(Arc::downgrade(self.0))).abort_handle());
        }
    }
}

async fn thin_out<S: Session>(state: Weak<Mutex<State<S>>>) {
    sleep(SETTLED_AFTER).await;
    if let Some(state) = state.upgrade() {
        let mut state = lock(&state);
        let kept = state.kept_when_idle();
        state.started.truncate(kept);
    }
    sleep(GONE_AFTER - SETTLED_AFTER).await;
    state.upgrade().inspect(|state| lock(state).started.clear());
}
