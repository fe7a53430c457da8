//! `delegate bench run` and `demo`.

use std::cell::Cell;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use delegate_core::display::counted;
use delegate_core::{Code, Error, Result};
use delegate_experiment::scripted::{self, Scenario};
use delegate_experiment::{Arm, Experiment, Frozen, Suite};
use serde_json::json;

use super::results::write_report;
use super::{Folder, failed, runner};
use crate::context::Context;
use crate::interrupt::interrupted;
use crate::output::{Exit, Printer};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    experiment: Folder,
    /// Stop after this many runs
    #[arg(long, value_name = "N")]
    max_runs: Option<usize>,
    /// Say how many paid runs there would be, and make none
    #[arg(long)]
    dry_run: bool,
    /// Start without asking, also in a terminal
    #[arg(long, short)]
    yes: bool,
}

#[derive(clap::Args)]
pub struct Demo {
    /// A new or empty folder for the experiment [default: a new temporary one]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// How the scripted models behave
    #[arg(long, default_value = "delegates")]
    scenario: Scenario,
    #[command(flatten)]
    suite: Suite,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit> {
    let (experiment, printer) = (Experiment::open(&args.experiment.folder)?, context.printer);
    let frozen = experiment.frozen()?;
    frozen.check_versions(&runner()?).await?;
    let remaining = frozen.remaining()?;
    let due = &remaining[..remaining.len().min(args.max_runs.unwrap_or(usize::MAX))];
    let announcement = announcement(&frozen, due, remaining.len()) + &frozen.size_warning();
    if args.dry_run {
        return printer.show(&json!({"status": "ready", "paid_runs": due.len()}), || announcement);
    }
    printer.aside(&announcement);
    let must_ask = !args.yes && !due.is_empty() && io::stdin().is_terminal();
    if must_ask && !printer.confirm("Start?") {
        return Err(Error::refused(Code::ConfirmationRequired, "No run was made.", "Answer y, or add --yes."));
    }
    make_runs(&frozen, due.len(), printer).await?;
    match frozen.remaining()?.len() {
        0 => write_report(&frozen, context),
        left => {
            let text =
                format!("Stopped with {} to go. Go on with: {}\n", counted(left, "run"), experiment.command("run"));
            printer.show(&json!({"status": "partial", "runs_not_made": left}), || text).map(|_| Exit::Partial)
        }
    }
}

pub async fn demo(args: Demo, context: &Context) -> Result<Exit> {
    let temporary = || tempfile::TempDir::with_prefix("delegate-demo-").map(tempfile::TempDir::keep);
    let folder = args.folder.map_or_else(temporary, Ok).map_err(|error| failed("No folder could be made", &error))?;
    let frozen = scripted::demonstration(&folder, args.scenario, &args.suite)?.freeze(&runner()?).await?;
    let runs = frozen.order().len();
    context.printer.aside(&format!("Making {runs} runs with scripted models. Nothing is sent, and nothing is paid.\n"));
    make_runs(&frozen, runs, context.printer).await?;
    write_report(&frozen, context)
}

fn announcement(frozen: &Frozen, due: &[(String, Arm)], remaining: usize) -> String {
    let of_arm = |arm: &Arm| format!("{} of arm {arm}", due.iter().filter(|(_, has)| has == arm).count());
    format!(
        "This makes {} ({}), each within {}. Already made: {} of {}.\n",
        counted(due.len(), "paid run"),
        frozen.plan().arms().iter().map(of_arm).collect::<Vec<_>>().join(", "),
        counted(frozen.plan().time_limit_seconds, "second"),
        frozen.order().len() - remaining,
        frozen.order().len(),
    )
}

/// The first Ctrl-C lets the run in progress finish, because one that is cut off counts as failed.
async fn make_runs(frozen: &Frozen, due: usize, printer: Printer) -> Result<()> {
    let is_stopping = Cell::new(false);
    let cut_off = async {
        tokio::select! {
            biased;
            Ok(()) = tokio::signal::ctrl_c() => {
                is_stopping.set(true);
                printer.aside("\nStopping after this run. Press Ctrl-C again to stop now, which fails the run.\n");
                interrupted().await;
            }
            () = interrupted() => {}
        }
    };
    let runner = runner()?;
    tokio::select! {
        biased;
        () = cut_off => {
            let action = "Run it again to go on. A run that was cut off counts as failed, and none is repeated.";
            Err(Error::failed(Code::Cancelled, "The experiment was interrupted.", action).sent(None))
        }
        made = runner.run(frozen, due, |text| printer.aside(text), || !is_stopping.get()) => made,
    }
}
