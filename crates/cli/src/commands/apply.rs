//! `delegate apply`.

use delegate_agent::report;
use delegate_core::display::{counted, one_line};
use delegate_core::{Delegate, OutcomeStatus, Result};
use serde_json::json;

use crate::context::Context;
use crate::interrupt::uninterrupted;
use crate::output::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// The id of an agent task with a patch
    #[arg(required_unless_present = "list")]
    id: Option<String>,
    /// Print the patch as a diff and say whether it would apply, but change nothing
    #[arg(long, conflicts_with = "discard")]
    dry_run: bool,
    /// Give the patch up, so that it can expire
    #[arg(long)]
    discard: bool,
    /// Print the patches that are waiting
    #[arg(long, conflicts_with_all = ["id", "dry_run", "discard"])]
    list: bool,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit> {
    let (delegate, printer) = (context.reader(&[])?, context.printer);
    let Some(id) = args.id.as_deref().map(str::trim) else { return list(&delegate, context) };
    if args.dry_run {
        return dry_run(&delegate, id, context);
    }
    if args.discard {
        delegate_agent::discard(&delegate, id)?;
        return printer.show(&json!({ "status": "discarded", "id": id }), || format!("Discarded {id}.\n"));
    }
    let (result, patch) = uninterrupted(|| delegate_agent::apply(&delegate, id)).await?;
    printer.show(&json!({ "status": "applied", "id": id, "cwd": result.cwd, "files": patch.files }), || {
        let partial = if result.outcome.status == OutcomeStatus::Partial { ", from a partial result," } else { "" };
        let files: String = patch.files.iter().map(report::file).collect();
        format!("Applied {id}{partial} to {}:\n{files}", result.cwd.display())
    })
}

/// The diff is printed even if the patch no longer applies, so that it can be carried over by hand.
fn dry_run(delegate: &Delegate, id: &str, context: &Context) -> Result<Exit> {
    let (result, patch) = delegate_agent::patch_of(delegate, id)?;
    if context.printer.json {
        delegate_agent::check_patch(delegate, id)?;
        let ready = json!({ "status": "ready", "id": id, "cwd": result.cwd, "files": patch.files, "diff": patch.diff });
        return context.printer.show(&ready, String::new);
    }
    context.printer.data(&patch.diff)?;
    context.printer.aside(&report::all_warnings(&result).concat());
    delegate_agent::check_patch(delegate, id)?;
    context.printer.aside(&format!("It would apply to {}. Nothing was changed.\n", result.cwd.display()));
    Ok(Exit::Done)
}

fn list(delegate: &Delegate, context: &Context) -> Result<Exit> {
    let patches = delegate_agent::unapplied(delegate)?;
    context.printer.show(&json!({ "patches": patches }), || {
        let lines = patches.iter().map(|patch| {
            format!("{} {} in {}\n", patch.id, counted(patch.files, "file"), one_line(&patch.cwd.to_string_lossy()))
        });
        if patches.is_empty() { "No patch is waiting.\n".to_owned() } else { lines.collect() }
    })
}
