//! `delegate bench blind`, `report` and `analyze`.

use std::path::PathBuf;

use delegate_core::Result;
use delegate_core::display::counted;
use delegate_experiment::{Analysis, Experiment, Frozen, Tables};
use serde_json::json;

use super::{Folder, runner};
use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Args)]
pub struct Blind {
    #[command(flatten)]
    experiment: Folder,
    /// Read the scores from this file [default: blind.csv in the folder, once it has been exported]
    #[arg(long, value_name = "FILE")]
    scores: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Report {
    #[command(flatten)]
    experiment: Folder,
    /// Report recorded runs although a program has since been updated or removed
    #[arg(long)]
    skip_version_check: bool,
}

#[derive(clap::Args)]
pub struct Analyze {
    /// A row for each task and arm
    #[arg(value_name = "RUNS.csv")]
    runs: PathBuf,
    /// A row for each routing control
    #[arg(value_name = "CONTROLS.csv")]
    controls: PathBuf,
}

pub fn blind(args: Blind, context: &Context) -> Result<Exit> {
    let experiment = Experiment::open(&args.experiment.folder)?;
    let blind = experiment.frozen()?.blind(args.scores.as_deref())?;
    context.printer.show(&blind, || {
        let (answers, sheet) = (counted(blind.answers, "answer"), blind.sheet.display());
        if blind.exported {
            let next = experiment.command("blind");
            format!("Wrote {answers} to {sheet}.\nFill in quality_score (0 to 100) and critical_error. Then: {next}\n")
        } else {
            format!("Read {sheet}. Scored: {} of {answers}.\nNext: {}\n", blind.scored, experiment.command("report"))
        }
    })
}

pub async fn report(args: Report, context: &Context) -> Result<Exit> {
    let frozen = Experiment::open(&args.experiment.folder)?.frozen()?;
    if !args.skip_version_check {
        frozen.check_versions(&runner()?).await.map_err(|mut error| {
            error.action += " To report the runs that are recorded, add --skip-version-check.";
            error
        })?;
    }
    write_report(&frozen, context)
}

/// The command succeeds whatever the verdict is. It exits as partial only if the experiment is unfinished.
pub fn write_report(frozen: &Frozen, context: &Context) -> Result<Exit> {
    let report = frozen.report()?;
    let mut summary = json!(report.analysis);
    (summary["runs_not_made"], summary["report"]) = (report.runs_not_made.into(), report.page.to_string_lossy().into());
    let (unfinished, exit) = match report.runs_not_made {
        0 => (String::new(), Exit::Done),
        runs => (format!("Unfinished: {} to go, which count against it.\n", counted(runs, "run")), Exit::Partial),
    };
    context.printer.show(&summary, || format!("{}{unfinished}Report: {}\n", report.analysis, report.page.display()))?;
    Ok(exit)
}

pub fn analyze(args: Analyze, context: &Context) -> Result<Exit> {
    let analysis = Analysis::of(&Tables::read(&args.runs, &args.controls)?);
    context.printer.show(&analysis, || analysis.to_string())
}
