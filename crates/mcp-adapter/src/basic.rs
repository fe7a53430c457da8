//! The five basic tools. The doc comments on their arguments are what a lead reads, on every request.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use delegate_core::settings::expand_home;
use delegate_core::{Kind, Result, Risk, RunOptions, Task, report};
use delegate_kit::tool::{Arguments, description, parameters_of};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::call::Call;
use crate::tool::{Effect, Tool};

pub(crate) const DELEGATE: &str = delegate_kit::Tool::NAME;

pub(crate) const TOOLS: &[Tool] = &[
    Tool {
        name: DELEGATE,
        description: description(true),
        effect: Effect::Sends,
        parameters: parameters_of::<Arguments>,
        call: |call| Box::pin(delegate(call)),
    },
    Tool {
        name: "plan",
        description: "Say whether a task would be accepted. Optional.",
        effect: Effect::Reads,
        parameters: parameters_of::<PlanArguments>,
        call: |call| Box::pin(plan(call)),
    },
    Tool {
        name: "read_result",
        description: "Page through a cut result, or see a quote in context.",
        effect: Effect::Reads,
        parameters: parameters_of::<ReadResultArguments>,
        call: |call| Box::pin(read_result(call)),
    },
    Tool {
        name: "status",
        description: "Show the worker, allowed folders and budget.",
        effect: Effect::Reads,
        parameters: parameters_of::<NoArguments>,
        call: |call| Box::pin(status(call)),
    },
    Tool {
        name: "usage",
        description: "Show worker calls and tokens by day.",
        effect: Effect::Reads,
        parameters: parameters_of::<UsageArguments>,
        call: |call| Box::pin(usage(call)),
    },
];

/// How far a call's progress has been counted.
#[derive(Default)]
struct Steps {
    before_parts: AtomicUsize,
    last: AtomicUsize,
}

async fn delegate(mut call: Call) -> Result<String> {
    let mut arguments: Arguments = call.arguments()?;
    if let Some(files) = arguments.files.as_ref().filter(|files| !files.is_empty()) {
        let known = call.workspace(arguments.workspace.take()).await;
        arguments.workspace = Some(known.or_else(|unknown| folder_of(&call, files).ok_or(unknown))?);
    }
    // Progress must only grow, so parts are counted on from the documents that were read and the looks.
    let (progress, steps) = (Arc::new(call.progress()), Arc::new(Steps::default()));
    let (of_looks, looks_steps) = (progress.clone(), steps.clone());
    let options = RunOptions::default().time_limit(call.time_limit()).on_look(move |looked| {
        looks_steps.before_parts.fetch_add(1, Ordering::Relaxed);
        of_looks(looks_steps.last.fetch_add(1, Ordering::Relaxed) + 1, None, looked.look.clone());
    });
    let options = options.on_progress(move |now| {
        if let Some((done, all)) = now.documents {
            steps.before_parts.store(all, Ordering::Relaxed);
            steps.last.fetch_max(done, Ordering::Relaxed);
            return progress(done, None, format!("{done} of {all} documents read"));
        }
        let before = steps.before_parts.load(Ordering::Relaxed);
        steps.last.fetch_max(before + now.done, Ordering::Relaxed);
        progress(before + now.done, Some(before + now.parts), format!("{} of {} parts", now.done, now.parts));
    });
    arguments.answer(&call.delegate, &options).await
}

/// If all the paths are absolute, the first one's folder can stand in for an unknown workspace.
fn folder_of(call: &Call, files: &[String]) -> Option<PathBuf> {
    let paths: Vec<_> = files.iter().map(|file| expand_home(file.as_ref())).collect();
    let first = paths.first().filter(|_| paths.iter().all(|path| path.is_absolute()))?;
    // A path that must not be looked up is left for the pipeline to refuse.
    let is_refused = call.delegate.sandbox().check_spelling(first).is_err();
    first.ancestors().find(|folder| is_refused || folder.is_dir()).map(PathBuf::from)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PlanArguments {
    /// The task.
    instruction: String,
    /// Its kind.
    #[schemars(with = "Option<String>", extend("enum" = Kind::ALL))]
    kind: Option<Kind>,
    /// Harm if wrong.
    #[schemars(with = "String", extend("enum" = Risk::ALL))]
    risk: Risk,
}

async fn plan(mut call: Call) -> Result<String> {
    let PlanArguments { instruction, kind, risk } = call.arguments()?;
    Ok(report::plan(&call.delegate.plan(&Task::new(kind.unwrap_or(Kind::Extract), instruction).risk(risk)).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReadResultArguments {
    /// The result's id.
    artifact: String,
    /// Default 12000.
    max_chars: Option<usize>,
    /// Character to start at.
    offset: Option<usize>,
    /// Show the text round quote [N].
    quote: Option<usize>,
}

async fn read_result(mut call: Call) -> Result<String> {
    let ReadResultArguments { artifact, max_chars, offset, quote } = call.arguments()?;
    let whole = match crate::agent::whole_result(&call, &artifact).await? {
        Some(whole) => whole,
        None => {
            let stored = call.delegate.result(&artifact)?;
            match quote {
                Some(number) => report::around(&call.delegate.around_quote(&stored, number)?),
                None => report::outcome(&stored.outcome, report::WHOLE, None),
            }
        }
    };
    Ok(report::page(&whole, offset.unwrap_or(0), max_chars.unwrap_or(report::DEFAULT_PAGE_CHARS)))
}

#[derive(JsonSchema)]
struct NoArguments {}

async fn status(call: Call) -> Result<String> {
    let status = call.setup.status().await?;
    let command = status.paths.as_ref().filter(|_| status.roots.is_empty()).map(|paths| paths.command("roots add DIR"));
    let hint = command.map(|command| format!("The user allows a folder with: {command}\n")).unwrap_or_default();
    Ok(report::status(&status, call.reply_bytes().saturating_sub(hint.len())) + &hint)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct UsageArguments {
    /// Default 7.
    days: Option<u32>,
}

async fn usage(mut call: Call) -> Result<String> {
    let UsageArguments { days } = call.arguments()?;
    Ok(report::usage(&call.delegate.store().usage(days.unwrap_or(7))?, call.reply_bytes()))
}
