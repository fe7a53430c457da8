//! The `agent` toolset, and the part of `read_result` that follows a running task.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use delegate_agent::{Access, Activity, AgentTask, DEFAULT_TIMEOUT_SECONDS, Running, TaskState, report};
use delegate_core::{Code, Delegate, Error, Result, apart};
use delegate_kit::tool::parameters_of;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until};

use crate::call::Call;
use crate::tool::{Effect, Tool};

pub(crate) const TOOLS: &[Tool] = &[Tool {
    name: "run_agent",
    description: "Have a cheap agent do a whole job in a folder with tools, within the access that the user has \
                  granted. Returns an unverified summary and any patch, or an id if it is still running.",
    effect: Effect::Changes,
    parameters: parameters_of::<Arguments>,
    call: |call| Box::pin(run_agent(call)),
}];

/// Some hosts wait only as long as progress keeps coming, and one shell command can take minutes.
const HEARTBEAT: Duration = Duration::from_secs(10);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Arguments {
    /// The whole job. The agent knows nothing else. Required, except to cancel.
    prompt: Option<String>,
    /// The folder to work in. Default: your folder.
    cwd: Option<PathBuf>,
    /// read (default): a copy. edit: a copy, returns a patch. full: shell, in place.
    #[schemars(with = "Option<String>", extend("enum" = Access::ALL))]
    access: Option<Access>,
    /// Default: the user's.
    model: Option<String>,
    /// Used if the model is unavailable.
    fallback_model: Option<String>,
    /// Default 900.
    timeout_seconds: Option<u64>,
    /// JSON Schema of the answer, as JSON text.
    #[schemars(with = "Option<String>")]
    schema: Option<Value>,
    /// For files that are not UTF-8, such as gbk.
    encoding: Option<String>,
    /// The id of a running task to stop.
    cancel: Option<String>,
}

async fn run_agent(mut call: Call) -> Result<String> {
    let deadline = Instant::now() + call.time_limit();
    let arguments: Arguments = call.arguments()?;
    let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
    let (id, state) = match (given(arguments.prompt), given(arguments.cancel)) {
        (Some(_), Some(_)) => {
            let message = "`cancel` does not go with `prompt`.";
            return Err(Error::refused(Code::InvalidArgument, message, "Give one of them."));
        }
        (None, Some(id)) => {
            delegate_agent::cancel(&call.delegate, &id)?;
            let state = follow(&call, &id).await?;
            (id, state)
        }
        (prompt, None) => {
            let task = AgentTask {
                prompt: prompt.unwrap_or_default(),
                cwd: call.workspace(arguments.cwd).await?,
                access: arguments.access.unwrap_or_default(),
                model: arguments.model,
                fallback_model: arguments.fallback_model,
                timeout_seconds: arguments.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS),
                schema: arguments.schema,
                encoding: arguments.encoding,
            };
            let running = delegate_agent::start(&call.delegate, &task).await?;
            (running.id().to_owned(), Some(run_until_deadline(&call, running, deadline).await?))
        }
    };
    let state = state.ok_or_else(|| Error::refused(Code::NotFound, "That task is gone.", "Run it again."))?;
    Ok(report::state(&id, &state, call.reply_bytes(), call.delegate.paths()))
}

/// Runs a task apart from the call, and waits for it until the deadline.
async fn run_until_deadline(call: &Call, running: Running, deadline: Instant) -> Result<TaskState> {
    let mut unless_handed_over = CancelOnDrop { delegate: call.delegate.clone(), id: Some(running.id().to_owned()) };
    let (sender, mut latest) = watch::channel(Activity::default());
    let mut task = tokio::spawn(apart(running.finish(move |activity| drop(sender.send_replace(activity.clone())))));
    let mut report_progress = progress_reporter(call);
    let state = loop {
        report_progress(&latest.borrow_and_update());
        tokio::select! {
            biased;
            Ok(()) = latest.changed() => {}
            ended = &mut task => {
                let lost = |_| Error::failed(Code::WorkerFailed, "The task broke off.", "Run it again.").sent(None);
                break ended.map_err(lost).flatten().map(|result| TaskState::Done(Box::new(result)));
            }
            () = sleep_until(deadline) => break Ok(TaskState::Running(latest.borrow().clone())),
            () = sleep(HEARTBEAT) => {}
        }
    };
    unless_handed_over.id = None;
    state
}

/// A host that cancels the call never learns the id, so nobody could stop the task later.
struct CancelOnDrop {
    delegate: Arc<Delegate>,
    id: Option<String>,
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if let Some(id) = &self.id {
            let _ = delegate_agent::cancel(&self.delegate, id);
        }
    }
}

/// The whole text of an agent task's result, if `id` names one. A running task is waited for until the deadline.
pub(crate) async fn whole_result(call: &Call, id: &str) -> Result<Option<String>> {
    let state = follow(call, id).await?;
    Ok(state.map(|state| report::state(id, &state, delegate_core::report::WHOLE, call.delegate.paths())))
}

async fn follow(call: &Call, id: &str) -> Result<Option<TaskState>> {
    delegate_agent::follow(&call.delegate, id, call.time_limit(), progress_reporter(call)).await
}

/// Sends each new activity to the host as progress, and the same one again after a heartbeat.
fn progress_reporter(call: &Call) -> impl FnMut(&Activity) + use<> {
    let progress = call.progress();
    let (mut count, mut last) = (0, None::<(usize, Instant)>);
    move |activity| {
        if last.is_none_or(|(tool_calls, at)| tool_calls != activity.tool_calls || at.elapsed() >= HEARTBEAT) {
            (count, last) = (count + 1, Some((activity.tool_calls, Instant::now())));
            progress(count, None, if activity.what.is_empty() { "Starting".to_owned() } else { activity.what.clone() });
        }
    }
}
