//! `delegate agent`.

use std::path::PathBuf;
use std::pin::pin;

use delegate_agent::{Access, AgentTask, DEFAULT_TIMEOUT_SECONDS, TaskState, report};
use delegate_core::Result;
use delegate_core::report::WHOLE;
use delegate_core::settings::expand_home;
use serde_json::json;

use super::run::read_json;
use crate::context::Context;
use crate::interrupt::{interrupted, unless_interrupted};
use crate::output::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// The whole job
    prompt: String,
    /// read: search a copy. edit: change a copy, and get a patch. full: a shell in the real folder
    #[arg(long, value_name = "LEVEL", default_value_t)]
    access: Access,
    /// The folder to work in
    #[arg(long, value_name = "DIR", default_value = ".")]
    cwd: PathBuf,
    /// The model to ask, in place of the worker's own
    #[arg(long)]
    model: Option<String>,
    /// The model to ask when the first is unavailable
    #[arg(long, value_name = "MODEL")]
    fallback_model: Option<String>,
    /// Stop after this long, with the output and the patch so far
    #[arg(long, alias = "timeout", value_name = "N", default_value_t = DEFAULT_TIMEOUT_SECONDS)]
    timeout_seconds: u64,
    /// Ask for a JSON answer that fits the JSON Schema in this file
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// The encoding of files that are not UTF-8, such as gbk
    #[arg(long)]
    encoding: Option<String>,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit> {
    let delegate = context.reader(&[])?;
    let task = AgentTask {
        prompt: args.prompt,
        cwd: expand_home(&args.cwd),
        access: args.access,
        model: args.model,
        fallback_model: args.fallback_model,
        timeout_seconds: args.timeout_seconds,
        schema: args.schema.map(|path| read_json(&path, delegate.settings().max_input_chars)).transpose()?,
        encoding: args.encoding,
    };
    let running = unless_interrupted(delegate_agent::start(&delegate, &task)).await?;
    let id = running.id().to_owned();
    let mut finished = pin!(running.finish(|activity| context.printer.aside(&format!("- {}\n", activity.what))));
    let result = tokio::select! {
        result = &mut finished => result?,
        // Ctrl-C ends the task as a timeout does, so its work so far is kept.
        () = interrupted() => {
            delegate_agent::cancel(&delegate, &id)?;
            finished.await?
        }
    };
    show(&id, &TaskState::Done(Box::new(result)), context)
}

/// Prints a task's result whole, or that it is still running.
pub(super) fn show(id: &str, state: &TaskState, context: &Context) -> Result<Exit> {
    let text = || report::state(id, state, WHOLE, Some(&context.paths));
    match state {
        TaskState::Done(result) => context.printer.show(result, text).map(|_| Exit::from(&result.outcome)),
        TaskState::Running(activity) => {
            let running = json!({ "status": "running", "id": id, "activity": activity });
            context.printer.show(&running, text).map(|_| Exit::Partial)
        }
    }
}
