//! The five basic tools. The doc comments on their arguments are what a lead reads, on every request.

use std::path::PathBuf;
use std::sync::Arc;

use delegate_core::settings::expand_home;
use delegate_core::{Kind, Result, Risk, RunOptions, Task, async_trait, report};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::{Call, Definition, Effect, Tool, define};

pub(crate) fn basic() -> Vec<Arc<dyn Tool>> {
    vec![
        Arc::new(DelegateTool),
        Arc::new(PlanTool),
        Arc::new(ReadResultTool),
        Arc::new(StatusTool),
        Arc::new(UsageTool),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DelegateArguments {
    /// What to find or do. The worker sees only this and the sources.
    instruction: String,
    /// Use extract for questions.
    #[schemars(with = "String", extend("enum" = Kind::ALL))]
    kind: Kind,
    /// Harm if wrong. Only low is accepted.
    #[schemars(with = "String", extend("enum" = Risk::ALL))]
    risk: Risk,
    /// Files, folders or globs.
    files: Option<Vec<String>>,
    /// Phrases in the sources' own words. Sends only the best matches.
    search: Option<Vec<String>>,
    /// Globs to leave out.
    exclude: Option<Vec<String>>,
    /// Source text that is not in a file.
    text: Option<String>,
    /// Where relative paths start. Default: your folder.
    workspace: Option<PathBuf>,
    /// List files and calls, send nothing.
    dry_run: Option<bool>,
    /// With extract: JSON Schema of one item, as JSON text. Returns every match.
    #[schemars(with = "Option<String>")]
    schema: Option<Value>,
    /// With classify: each file gets one of these.
    labels: Option<Vec<String>>,
    /// With labels or schema: one value per table row.
    rows: Option<bool>,
    /// For files that are not UTF-8, such as gbk.
    encoding: Option<String>,
}

struct DelegateTool;

#[async_trait]
impl Tool for DelegateTool {
    fn name(&self) -> &'static str {
        "delegate"
    }

    fn asks_for_roots(&self) -> bool {
        true
    }

    fn definition(&self) -> Definition {
        let description = "Have a cheap model read large files or folders, or draft text. Returns a short draft \
                           answer with quotes already verified against the sources.";
        define::<DelegateArguments>(self.name(), description, Effect::Sends)
    }

    async fn call(&self, mut call: Call) -> Result<String> {
        let arguments: DelegateArguments = call.arguments()?;
        let mut task = Task::new(arguments.kind, arguments.instruction).risk(arguments.risk);
        task.files = arguments.files.unwrap_or_default();
        task.search = arguments.search.unwrap_or_default();
        task.exclude = arguments.exclude.unwrap_or_default();
        task.rows = arguments.rows == Some(true);
        task.text = arguments.text;
        task.schema = arguments.schema;
        task.labels = arguments.labels.unwrap_or_default();
        task.encoding = arguments.encoding;
        if !task.files.is_empty() {
            let known = call.workspace(arguments.workspace).await;
            task.workspace = Some(known.or_else(|unknown| folder_of(&call, &task.files).ok_or(unknown))?);
        }
        if arguments.dry_run == Some(true) {
            return Ok(report::dry_run(&call.delegate.dry_run(&task).await?, call.reply_bytes()));
        }
        let progress = call.progress();
        let options = RunOptions::default().time_limit(call.time_limit()).on_progress(move |now| {
            progress(now.done, Some(now.parts), format!("{} of {} parts", now.done, now.parts));
        });
        let outcome = call.delegate.run_with(&task, &options).await?;
        Ok(report::outcome(&outcome, call.reply_bytes(), call.delegate.paths()))
    }
}

/// Absolute paths need no workspace to be found, and the first one's folder tells their project.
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
    #[schemars(with = "String", extend("enum" = Kind::ALL))]
    kind: Kind,
    /// Harm if wrong.
    #[schemars(with = "String", extend("enum" = Risk::ALL))]
    risk: Risk,
}

struct PlanTool;

#[async_trait]
impl Tool for PlanTool {
    fn name(&self) -> &'static str {
        "plan"
    }

    fn definition(&self) -> Definition {
        define::<PlanArguments>(
            self.name(),
            "Say whether a task would be accepted. Not needed before delegate.",
            Effect::Reads,
        )
    }

    async fn call(&self, mut call: Call) -> Result<String> {
        let PlanArguments { instruction, kind, risk } = call.arguments()?;
        Ok(report::plan(&call.delegate.plan(&Task::new(kind, instruction).risk(risk)).await?))
    }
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
}

struct ReadResultTool;

#[async_trait]
impl Tool for ReadResultTool {
    fn name(&self) -> &'static str {
        "read_result"
    }

    fn definition(&self) -> Definition {
        define::<ReadResultArguments>(self.name(), "Page through a result whose reply was cut.", Effect::Reads)
    }

    async fn call(&self, mut call: Call) -> Result<String> {
        let ReadResultArguments { artifact, max_chars, offset } = call.arguments()?;
        let whole = match crate::agent::whole_result(&call, &artifact).await? {
            Some(whole) => whole,
            None => report::outcome(&call.delegate.result(&artifact)?.outcome, report::WHOLE, None),
        };
        Ok(report::page(&whole, offset.unwrap_or(0), max_chars.unwrap_or(report::DEFAULT_PAGE_CHARS)))
    }
}

#[derive(JsonSchema)]
struct NoArguments {}

struct StatusTool;

#[async_trait]
impl Tool for StatusTool {
    fn name(&self) -> &'static str {
        "status"
    }

    fn definition(&self) -> Definition {
        define::<NoArguments>(self.name(), "Show the worker, allowed folders and budget.", Effect::Reads)
    }

    async fn call(&self, call: Call) -> Result<String> {
        Ok(report::status(&call.setup.status().await?, call.reply_bytes()))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct UsageArguments {
    /// Default 7.
    days: Option<u32>,
}

struct UsageTool;

#[async_trait]
impl Tool for UsageTool {
    fn name(&self) -> &'static str {
        "usage"
    }

    fn definition(&self) -> Definition {
        define::<UsageArguments>(self.name(), "Show worker calls and tokens by day.", Effect::Reads)
    }

    async fn call(&self, mut call: Call) -> Result<String> {
        let UsageArguments { days } = call.arguments()?;
        Ok(report::usage(&call.delegate.store().usage(days.unwrap_or(7))?, call.reply_bytes()))
    }
}
