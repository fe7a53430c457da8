//! `delegate result`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use delegate_core::display::source_name;
use delegate_core::store::{Origin, StoredResult};
use delegate_core::{Code, Error, Outcome, Result, report};

use super::export;
use crate::context::Context;
use crate::interrupt::uninterrupted;
use crate::output::Exit;
use crate::save::{Destination, Given};

#[derive(clap::Args)]
pub struct Args {
    /// The result's id, such as r-3fa9c1d27b04e865
    id: String,
    /// Export the items of a task with a schema or labels, or else the evidence
    #[arg(long, conflicts_with = "json")]
    format: Option<Format>,
    /// Print only what belongs to this source
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// Print the text round the quote that the result numbers [N]
    #[arg(long, value_name = "N", conflicts_with_all = ["format", "source", "unmask", "out"])]
    quote: Option<usize>,
    /// Print the text with its masked secrets restored. To save it use --out, as `>` would empty a source first
    #[arg(long)]
    unmask: bool,
    /// Allow a folder for this command alone, as the run did
    #[arg(long, value_name = "DIR")]
    allow: Vec<PathBuf>,
    #[command(flatten)]
    destination: Destination,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Jsonl,
    Csv,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit> {
    let delegate = context.reader(&args.allow)?;
    if let Some(state) = delegate_agent::look_up(&delegate, &args.id)? {
        let is_narrowed = args.source.is_some() || args.quote.is_some();
        if args.format.is_some() || is_narrowed || args.unmask || args.destination.out.is_some() {
            let message = "--format, --source, --quote, --unmask and --out do not apply to an agent task.";
            return Err(Error::refused(
                Code::InvalidArgument,
                message,
                "`delegate apply ID --dry-run` prints its diff.",
            ));
        }
        return super::agent::show(args.id.trim(), &state, context);
    }
    let mut stored = delegate.result(&args.id)?;
    if let Some(number) = args.quote {
        let around = delegate.around_quote(&stored, number)?;
        return context.printer.show(&around, || report::around(&around));
    }
    let source = args.source.map(|name| known_source(&name, &stored.origin)).transpose()?;
    if args.destination.out.is_some() {
        // The sources that --source leaves out must not be replaced either.
        let saver = args.destination.saver(&delegate, &stored, Given::default(), context)?;
        if let Some(source) = source {
            narrow(&mut stored.outcome, &source);
            keep_only(&mut stored, &source);
        }
        let rendered = args.format.map(|format| rows(&stored.outcome, format)).transpose()?;
        return uninterrupted(|| saver.save(stored, rendered)).await;
    }
    let mut outcome = if args.unmask { delegate.unmask(stored)? } else { stored.outcome };
    if let Some(source) = source {
        narrow(&mut outcome, &source);
    }
    let printer = context.printer;
    let bare = match args.format {
        Some(format) => rows(&outcome, format)?,
        None if !printer.json && !outcome.kind.is_reading() => std::mem::take(&mut outcome.answer),
        None => {
            return printer
                .show(&outcome, || report::outcome(&outcome, report::WHOLE, None))
                .map(|_| Exit::from(&outcome));
        }
    };
    printer.data(&bare)?;
    printer.aside(&report::warnings(&outcome).collect::<String>());
    if outcome.redacted > 0 && outcome.kind.is_transforming() && !args.unmask {
        printer.aside("Save it with `--out PATH`: redirecting this output would save the masks.\n");
    }
    Ok(Exit::from(&outcome))
}

fn rows(outcome: &Outcome, format: Format) -> Result<String> {
    if !outcome.kind.is_reading() {
        return Err(Error::refused(
            Code::InvalidArgument,
            "This result is text, and has no rows.",
            "Leave --format out.",
        ));
    }
    match format {
        Format::Jsonl => Ok(export::jsonl(outcome)),
        Format::Csv => export::csv(outcome),
    }
}

/// Makes a result's origin that of a task over one of its sources.
fn keep_only(StoredResult { origin, outcome, .. }: &mut StoredResult, source: &str) {
    let others = origin.files.extract_if(.., |file| file.name != source);
    outcome.redacted = outcome.redacted.saturating_sub(others.map(|file| file.redacted).sum());
    origin.named.iter_mut().for_each(|named| source.clone_into(named));
}

/// The result's own name for a source, however the user typed its separators.
fn known_source(typed: &str, origin: &Origin) -> Result<String> {
    let sent = origin.parts.iter().flat_map(|part| &part.spans).map(|span| span.source.as_str());
    let names: BTreeSet<&str> = origin.files.iter().map(|file| file.name.as_str()).chain(sent).collect();
    let plain = typed.replace('\\', "/");
    let found = [typed, plain.trim_start_matches("./")].into_iter().find(|name| names.contains(name));
    found.map(str::to_owned).ok_or_else(|| {
        let some: Vec<_> = names.iter().take(10).map(|name| source_name(name)).collect();
        Error::refused(
            Code::NotFound,
            format!("This result has no source {typed:?}."),
            format!("Name one of its sources: {}.", some.join(", ")),
        )
    })
}

fn narrow(outcome: &mut Outcome, source: &str) {
    if let Some(output) = std::mem::take(&mut outcome.outputs).into_iter().find(|output| output.source == source) {
        outcome.answer = output.text;
    }
    outcome.items.retain(|item| item.source == source);
    outcome.shown.retain(|span| span.source == source);
    outcome.evidence.retain(|evidence| evidence.source == source);
}
