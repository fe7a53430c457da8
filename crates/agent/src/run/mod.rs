//! Runs one task.
//!
//! ```text
//! AgentTask → grant → budget → scratch copy → CodeBuddy, behind the guard → patch → store
//! ```

mod conclusion;
mod grant;
mod meter;
mod session;
mod words;

use std::fmt;
use std::time::Duration;

use delegate_backend_codebuddy::{Installation, Launch};
use delegate_core::display::counted;
use delegate_core::load::Loader;
use delegate_core::store::{Account, Origin, OriginFile, Reservation, new_id};
use delegate_core::{
    Code, Delegate, Error, Kind, Masker, Outcome, OutcomeStatus, Result, Schema, Store, Task, masks_in, off_runtime,
};
use serde_json::json;
use tokio::time::{Instant, sleep, sleep_until};

use self::grant::Grant;
use self::meter::Meter;
use self::session::Session;
use crate::folder::Folder;
use crate::guard::Guard;
use crate::result::{Activity, AgentResult};
use crate::scratch::{MAX_COPY_BYTES, MAX_FILES, Scratch, ScratchFolder};
use crate::watch::POLL;
use crate::{Access, AgentSettings, AgentTask, records};

/// A task that has been accepted, and has sent nothing until [`finish`](Self::finish) is awaited.
///
/// Dropping it stops CodeBuddy, and stores what there is so far as a partial result.
#[must_use]
pub struct Running {
    id: String,
    prompt: String,
    schema: Option<Schema>,
    timeout_seconds: u64,
    deadline: Instant,
    grant: Grant,
    /// It is only taken to be concluded.
    work: Option<Work>,
}

struct Work {
    session: Session,
    store: Store,
    origin: Origin,
    /// As far as it is known at the start.
    result: AgentResult,
}

/// Checks a task against the grants and the budget, makes its copy, and starts CodeBuddy.
pub async fn start(delegate: &Delegate, task: &AgentTask) -> Result<Running> {
    let (settings, store) = (delegate.settings(), delegate.store());
    task.check()?;
    let deadline = Instant::now() + Duration::from_secs(task.timeout_seconds);
    let mut masker = Masker::default();
    let prompt = masker.text(task.prompt.trim());
    let schema_json = task.schema.as_ref().and_then(Schema::as_given).map(|schema| masker.schema(&schema));
    let schema = schema_json.as_ref().map(Schema::new).transpose()?;
    let folder =
        Folder::granted(delegate, &std::path::absolute(&task.cwd).unwrap_or_else(|_| ".".into()), task.access)?;
    let loader = delegate.loader(Kind::CodeDraft, task.encoding.as_deref())?;
    screen(delegate, task, &folder, &loader).await?;
    let (name, worker) = task.worker(settings)?;
    let installation = Installation::find(&name, &worker).map_err(|error| {
        let Error { code, message, action, .. } = error.into();
        Error::refused(code, format!("Agent tasks need CodeBuddy. {message}"), action)
    })?;
    store.expire(settings.retention_days)?;
    let account = Account { worker: name, model: worker.model.clone() };
    let (reservation, cap) = reserve(delegate, account.clone())?;

    let prompt = prompt + &schema_json.as_ref().map(words::schema_request).unwrap_or_default();
    let id = store.read(|_| new_id("r"))?;
    let mut result = first_result(&id, account, &folder, task.access);
    result.outcome.redacted = masker.count();
    let origin = Origin {
        instruction: prompt.clone(),
        workspace: result.cwd.to_string_lossy().into_owned(),
        encoding: task.encoding.clone(),
        files: vec![OriginFile { name: ".".to_owned(), path: result.cwd.clone(), ..OriginFile::default() }],
        ..Origin::default()
    };

    let launch = Launch::new(&worker).with_listed_model(&installation).await?.args(["--max-turns", &cap.to_string()]);
    let grant = Grant::new(delegate, folder.path.as_path(), task.access);
    let (launch, guard, marker) = if task.access == Access::Full {
        let store = store.clone();
        let marker = off_runtime(move |_| ScratchFolder::new(&store)).await?;
        (launch.tools("default").folder(&result.cwd).args(["--session-id", &marker.session_id()]), None, Some(marker))
    } else {
        let scratch = copy(store, folder, loader, masks_in(&prompt).count() + 1).await?;
        let guard = Guard::new(scratch, task.access);
        (confined(launch, &guard), Some(guard), None)
    };
    let session = Session {
        process: launch.spawn(&installation)?,
        folder: guard.as_ref().map_or(&*result.cwd, |guard| guard.scratch.path()).to_owned(),
        guard,
        _marker: marker,
        meter: Meter::new(reservation, cap),
        transcript: words::Transcript::default(),
        tool_calls: 0,
        denied: Vec::new(),
        is_in_turn: false,
    };
    records::begin(store, &origin, &result.outcome, settings.concurrency)?;
    let work = Some(Work { session, store: store.clone(), origin, result });
    Ok(Running { id, prompt, schema, timeout_seconds: task.timeout_seconds, deadline, grant, work })
}

/// Sets aside every request that the task may make, which is fewer than `agent_max_turns` near the daily limit.
fn reserve(delegate: &Delegate, account: Account) -> Result<(Reservation, u32)> {
    let (settings, store) = (delegate.settings(), delegate.store());
    let remaining = store.budget(settings.daily_call_limit)?.remaining;
    let cap = settings.feature::<AgentSettings>()?.agent_max_turns.min(remaining.try_into().unwrap_or(u32::MAX)).max(1);
    Ok((store.reserve(account, cap.into(), settings.daily_call_limit)?, cap))
}

/// What other readers of the store see until the task has ended.
fn first_result(id: &str, account: Account, folder: &Folder, access: Access) -> AgentResult {
    let mut outcome = Outcome::default();
    outcome.id = Some(id.to_owned());
    outcome.kind = Kind::CodeDraft;
    outcome.status = OutcomeStatus::Partial;
    outcome.notes = vec!["This agent task has not ended.".to_owned()];
    (outcome.worker, outcome.model) = (account.worker, account.model);
    AgentResult { outcome, access, cwd: folder.plain_path().to_owned(), ..AgentResult::default() }
}

async fn copy(store: &Store, source: Folder, loader: Loader, first_mask: usize) -> Result<Scratch> {
    let store = store.clone();
    off_runtime(move |_| Scratch::fill(ScratchFolder::new(&store)?, source, loader, first_mask)).await
}

/// Has the program's policies judge the task, and every file that the agent could read.
async fn screen(delegate: &Delegate, task: &AgentTask, folder: &Folder, loader: &Loader) -> Result<()> {
    let mut judged = Task::new(Kind::CodeDraft, &task.prompt).workspace(folder.plain_path()).file(".");
    (judged.schema, judged.encoding) = (task.schema.clone(), task.encoding.clone());
    delegate.screen_task(&judged)?;
    if !delegate.has_policies() {
        return Ok(());
    }
    let (delegate, loader, path) = (delegate.clone(), loader.clone(), folder.path.clone());
    off_runtime(move |stop| {
        let files = delegate.sandbox().list_every_name(&path, MAX_FILES)?.files;
        delegate.screen_sources(&judged, &loader.passages(&files, MAX_COPY_BYTES as usize, stop)?)
    })
    .await
}

/// Gives CodeBuddy only the guard's tools, and makes it ask before every use of one.
fn confined(launch: Launch, guard: &Guard) -> Launch {
    let tools: Vec<_> = guard.tools().collect();
    let launch = launch.tools(tools.join(",")).disposable_folder(guard.scratch.path());
    launch.setting("permissions", json!({ "ask": tools })).args(["--system-prompt", words::SYSTEM_PROMPT])
}

impl Running {
    /// The id of the task and of its result.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Runs the task to its end, and stores the result. `observer` hears of each tool call, and must not block.
    ///
    /// A timeout, the cap on requests, a withdrawn grant and [`cancel`](crate::cancel) give a partial result. So does a
    /// failure after something was changed.
    pub async fn finish(mut self, mut observer: impl FnMut(&Activity)) -> Result<AgentResult> {
        let Some(Work { session, store, .. }) = &mut self.work else { return Err(cancelled()) };
        let mut observer = |activity: &Activity| {
            // Only those who follow the task would miss this.
            let _ = records::note_activity(store, &self.id, activity);
            observer(activity);
        };
        let is_cancelled = async {
            while !records::is_cancelled(store, &self.id).unwrap_or(false) {
                sleep(POLL).await;
            }
        };
        let ended = tokio::select! {
            biased;
            () = is_cancelled => Err(cancelled()),
            withdrawn = self.grant.withdrawal() => Err(withdrawn),
            () = sleep_until(self.deadline) => {
                let message = format!("The task was stopped after {}.", counted(self.timeout_seconds, "second"));
                Err(Error::failed(Code::Timeout, message, "Give it a smaller job, or a larger timeout_seconds."))
            }
            ended = session.converse(&self.prompt, self.schema.as_ref(), &mut observer) => match ended {
                Err(error) if error.code == Code::LoginRequired && error.request_sent == Some(false) => {
                    session.meter.nothing_was_sent();
                    Err(error)
                }
                ended => ended,
            },
        };
        if session.is_in_turn {
            session.interrupt().await;
        }
        let work = self.work.take().ok_or_else(cancelled)?;
        off_runtime(move |_| work.conclude(ended)).await
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(work) = self.work.take() {
            let _ = work.conclude(Err(cancelled()));
        }
    }
}

impl fmt::Debug for Running {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Running").field("id", &self.id).finish_non_exhaustive()
    }
}

fn cancelled() -> Error {
    Error::failed(Code::Cancelled, "The task was cancelled.", "Run it again for the rest.")
}
