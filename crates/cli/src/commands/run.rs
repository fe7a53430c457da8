//! `delegate run`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use delegate_core::display::{inert, shell_word};
use delegate_core::load::max_bytes;
use delegate_core::{
    Code, Delegate, Error, Kind, Outcome, Result, Risk, RunOptions, Task, files, parse_arguments, report,
};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::context::{Context, WorkerChoice};
use crate::interrupt::{uninterrupted, unless_interrupted};
use crate::output::Exit;
use crate::piped;
use crate::save::{Destination, REPORT_BYTES};

#[derive(clap::Args)]
pub struct Args {
    /// What to find or do
    #[arg(required_unless_present = "job")]
    instruction: Option<String>,
    /// Files, folders or globs. With none, what is piped in is read
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Take the task from a JSON file with the MCP tool's argument names
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["instruction", "kind", "risk", "text", "encoding", "schema", "labels"])]
    #[arg(conflicts_with_all = ["search", "exclude", "rows", "raw", "each_match", "each_file", "after"])]
    job: Option<PathBuf>,
    /// summarize, extract, classify, translate, rewrite or code_draft [default: extract, or classify with --labels]
    #[arg(long)]
    kind: Option<Kind>,
    /// The harm of a wrong answer: low, medium or high. Only low is accepted [default: low]
    #[arg(long)]
    risk: Option<Risk>,
    /// Where relative paths start [default: the current folder]
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// A source given directly, or - to read it from standard input
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// The encoding of sources that are not UTF-8, such as gbk [default: utf-8]
    #[arg(long)]
    encoding: Option<String>,
    /// Read HTML and notebooks as they are written, with their markup
    #[arg(long)]
    raw: bool,
    /// Extract every item that fits the JSON Schema in this file
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// Give each source one of these labels
    #[arg(long, value_name = "A,B")]
    labels: Option<String>,
    /// With --labels or --schema: give each row of a table a value
    #[arg(long)]
    rows: bool,
    /// Do the task for every line that matches, shown with what surrounds it
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    each_match: Option<String>,
    /// Do the task for every file on its own, searching inside a long one
    #[arg(long)]
    each_file: bool,
    /// Follow up the result with this id. With no PATH, its sources are used
    #[arg(long, value_name = "ID")]
    after: Option<String>,
    /// Start from the passages that best match this phrase and the instruction. Repeatable
    #[arg(long, value_name = "PHRASE", allow_hyphen_values = true)]
    search: Vec<String>,
    /// Leave out the files that match. Repeatable
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Allow a folder for this run alone
    #[arg(long, value_name = "DIR")]
    allow: Vec<PathBuf>,
    #[command(flatten)]
    worker: WorkerChoice,
    #[command(flatten)]
    destination: Destination,
    /// List the files, parts, calls and cache hits, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Ask the worker even if the answer is cached
    #[arg(long)]
    no_cache: bool,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit> {
    let settings = context.settings()?;
    let max_chars = settings.max_input_chars;
    let (mut task, job_is_dry) = match &args.job {
        Some(job) => task_from_job(job, max_chars)?,
        None => (task_from_flags(&args, max_chars, context)?, false),
    };
    task.workspace = args.workspace.or(task.workspace);
    task.no_cache |= args.no_cache;
    let stand_in = piped::stand_in(&task, &args.worker, &settings);
    let delegate = context.delegate(stand_in.as_ref().unwrap_or(&args.worker), &args.allow).await?;
    task.exclude.extend(args.destination.exclusions(&task, context));
    let given = args.destination.check(&delegate, &task, context)?;
    if args.dry_run || job_is_dry {
        let dry_run = delegate.dry_run(&task).await?;
        return context.printer.show(&dry_run, || report::dry_run(&dry_run, report::WHOLE));
    }
    let mut outcome = unless_interrupted(run_with_bar(&delegate, &task)).await?;
    outcome.notes.extend(stand_in.map(|_| piped::NO_MODEL_NOTE.to_owned()));
    let limit = if task.rows { settings.reply_bytes } else { report::WHOLE };
    let allow: String = args.allow.iter().map(|folder| format!(" --allow {}", shell_word(folder))).collect();
    let save_command = |id: &str| context.paths.command(&format!("result {id} --out PATH{allow}"));
    let is_unfinished = outcome.cause.is_some()
        || outcome.coverage.rows.is_some_and(|rows| rows.answered < rows.rows)
        || outcome.coverage.each.is_some_and(|each| each.answered < each.total);
    match (&args.destination.out, &outcome.id) {
        // Half a translation is no use, and half a list must not replace a whole one.
        (Some(_), Some(id)) if is_unfinished && (!outcome.kind.is_reading() || args.destination.is_taken()) => {
            context.printer.show(&outcome, || report::brief(&outcome, REPORT_BYTES))?;
            let advice =
                format!("Run it again to send only what is missing, or save it as it is: {}", save_command(id));
            context.printer.aside(&format!("Nothing was written. {advice}\n"));
        }
        (Some(_), Some(id)) => {
            let id = id.clone();
            drop(outcome);
            let save = || {
                let stored = delegate.result(&id)?;
                args.destination.saver(&delegate, &stored, given, context)?.save(stored, None)
            };
            return uninterrupted(save).await.map_err(|mut error| {
                error.action = format!("{} The result is kept: {}", error.action, save_command(&id));
                error.sent(None)
            });
        }
        (Some(_), None) => {
            context.printer.show(&outcome, || report::outcome(&outcome, report::WHOLE, None))?;
            context.printer.aside("Nothing was written, because the result could not be stored.\n");
            return Ok(Exit::Failed);
        }
        (None, id) => {
            context.printer.show(&outcome, || report::outcome(&outcome, limit, None))?;
            if let Some(id) = id.as_ref().filter(|_| !outcome.kind.is_reading() && !context.printer.json) {
                context.printer.aside(&format!("Save it: {}\n", save_command(id)));
            }
        }
    }
    Ok(Exit::from(&outcome))
}

/// The bar goes to standard error, and only if that is a terminal.
async fn run_with_bar(delegate: &Delegate, task: &Task) -> Result<Outcome> {
    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    if bar.is_hidden() {
        return delegate.run(task).await;
    }
    if let Ok(style) = ProgressStyle::with_template("{spinner} {msg} {bar:30} {pos}/{len}, {elapsed}") {
        bar.set_style(style);
    }
    let above_bar = bar.clone();
    let options = RunOptions::default().on_look(move |looked| above_bar.println(inert(&looked.look)));
    let options = options.on_progress(move |progress| {
        if bar.length().is_none() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        let (doing, (done, all)) = match progress.documents {
            Some(documents) => ("Reading documents", documents),
            None => (if progress.merging { "Merging" } else { "Working on parts" }, (progress.done, progress.parts)),
        };
        bar.set_length(all as u64);
        bar.set_position(done as u64);
        bar.set_message(doing);
    });
    delegate.run_with(task, &options).await
}

fn task_from_flags(args: &Args, max_chars: usize, context: &Context) -> Result<Task> {
    let kind = args.kind.unwrap_or(if args.labels.is_some() { Kind::Classify } else { Kind::Extract });
    let mut task = Task::new(kind, args.instruction.clone().unwrap_or_default()).risk(args.risk.unwrap_or_default());
    task.files.clone_from(&args.paths);
    task.search.clone_from(&args.search);
    task.exclude.clone_from(&args.exclude);
    task.rows = args.rows;
    task.each_match.clone_from(&args.each_match);
    task.each_file = args.each_file;
    task.after.clone_from(&args.after);
    task.raw = args.raw;
    task.encoding.clone_from(&args.encoding);
    task.schema = args.schema.as_deref().map(|path| read_json(path, max_chars)).transpose()?;
    if let Some(labels) = &args.labels {
        // A Chinese keyboard types the second comma.
        task.labels = labels.trim_end_matches([',', '，']).split([',', '，']).map(str::to_owned).collect();
    }
    task.text = args.text.clone().filter(|text| text != "-");
    if args.text.as_deref() == Some("-") || piped::is_implied(&task, context.printer) {
        piped::attach(task, max_chars)
    } else {
        Ok(task)
    }
}

/// The task, and whether the file asks for a dry run.
fn task_from_job(path: &Path, max_chars: usize) -> Result<(Task, bool)> {
    let mut arguments: Map<String, Value> = read_json(path, max_chars)?;
    // Anything but a plain "no" must not lead to a real run.
    let is_dry = !matches!(arguments.remove("dry_run"), None | Some(Value::Null | Value::Bool(false)));
    let has_kind = arguments.get("kind").is_some_and(|kind| !kind.is_null());
    let mut task: Task = parse_arguments(arguments)?;
    if !has_kind && !task.labels.is_empty() {
        task.kind = Kind::Classify;
    }
    Ok((task, is_dry))
}

/// A JSON file that holds at most `max_chars` characters of text.
pub(super) fn read_json<T: DeserializeOwned>(path: &Path, max_chars: usize) -> Result<T> {
    let name = path.display().to_string();
    let unusable = |error: io::Error| {
        Error::refused(
            Code::InvalidArgument,
            format!("{name} cannot be used: {error}."),
            "Give a file that holds one JSON object.",
        )
    };
    // An escaped character takes up to three times the bytes, and the other arguments take some too.
    let limit = max_bytes(max_chars * 3 + 100_000);
    let mut file = File::open(path).map_err(unusable)?.take(limit + 1);
    let text = files::read_text(&mut file);
    if file.limit() == 0 {
        let message = format!("{name} is over max_input_chars.");
        return Err(Error::refused(Code::InputTooLarge, message, "Send less at a time."));
    }
    text.and_then(|text| Ok(serde_json::from_str(&text)?)).map_err(unusable)
}
