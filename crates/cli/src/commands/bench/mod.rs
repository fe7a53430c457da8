//! `delegate bench`.

mod prepare;
mod results;
mod run;

use std::path::PathBuf;
use std::{env, io};

use delegate_backend_codebuddy::Installation;
use delegate_core::{Code, Error, Result, Settings, files};
use delegate_experiment::Runner;
use delegate_experiment::scripted::{self, Scenario};

use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Run a whole experiment offline with scripted models, and name its report
    Demo(run::Demo),
    /// Write a plan and a seeded suite of 12 packs with their gold
    Init(prepare::Init),
    /// Add packs from a SQuAD- or QMSum-format file
    ///
    /// The file may have up to 128 MB. SQuAD paragraphs are joined into packs, and impossible questions become
    /// unanswerable ones. Each QMSum meeting is one pack, with its specific queries, their answers as references and
    /// their spans as support. Models may have seen public data in training, and the data keeps its own licence.
    Import(prepare::Import),
    /// Fix the plan, inputs, gold, versions and rule, and draw the order of the runs
    Freeze(Folder),
    /// Make the paid runs that have not been made, and write the report
    Run(run::Args),
    /// Export shuffled answers for people to score, or read their scores back
    ///
    /// blind.csv has the completed answers with their questions and expected answers, but no arms and no remarks that
    /// mention a tool or a worker. Give people that file alone, to fill in quality_score and critical_error. If the
    /// plan's scoring is "blind", their scores decide, and critical errors that were found by the program still count.
    /// Otherwise the report shows their verdict beside the plan's.
    Blind(results::Blind),
    /// Write the report as HTML, Markdown, JSON and CSV
    Report(results::Report),
    /// Give the verdict from the two tables alone
    ///
    /// RUNS.csv needs the columns task_id, arm, task_type, route_status (completed, blocked or failed),
    /// lead_input_tokens, lead_output_tokens, quality_score, critical_error and cache_hit. It may also have pack_id,
    /// source_chars, delegated, lead_model, worker_model, model_changed, scripted, bootstrap_seed and decision_rule,
    /// with which it repeats a report's verdict and intervals.
    ///
    /// CONTROLS.csv needs control_id, expected_decision, observed_decision (refused, accepted or failed) and
    /// request_sent.
    ///
    /// An empty cell is unknown. An input of 0 tokens is missing usage, an unknown critical_error is a missing score,
    /// and an unknown cache_hit of a completed B run counts as a hit.
    ///
    /// A table may have up to 16 MB, and be as a spreadsheet saves it: UTF-8 or UTF-16; commas, semicolons or tabs;
    /// title rows and empty rows; columns in any order; any letter case; decimal commas and grouped digits. A cell that
    /// cannot be read or could mean two things is an error that names its row, and so is a stray quotation mark.
    Analyze(results::Analyze),
    /// The lead of the demonstration
    #[command(hide = true)]
    ScriptedLead { scenario: Scenario },
}

#[derive(clap::Args)]
pub struct Folder {
    /// The experiment's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit> {
    match args {
        Args::Demo(args) => run::demo(args, context).await,
        Args::Init(args) => prepare::init(args, context),
        Args::Import(args) => prepare::import(args, context),
        Args::Freeze(args) => prepare::freeze(&args.folder, context).await,
        Args::Run(args) => run::run(args, context).await,
        Args::Blind(args) => results::blind(args, context),
        Args::Report(args) => results::report(args, context).await,
        Args::Analyze(args) => results::analyze(args, context),
        Args::ScriptedLead { scenario } => {
            let prompt =
                files::read_text(io::stdin()).map_err(|error| failed("The prompt could not be read", &error))?;
            context.printer.data(&format!("{}\n", scripted::lead(scenario, &prompt, &context.paths).await?))
        }
    }
}

fn runner() -> Result<Runner> {
    let program = env::current_exe().map_err(|error| failed("delegate could not find its own program", &error))?;
    Ok(Runner { program, worker_version })
}

fn worker_version(name: &str, settings: &Settings) -> Option<String> {
    let (name, own) = crate::hosts::codebuddy_named(name, settings)?;
    Installation::find(name, &own).ok()?.version
}

fn failed(what: &str, error: &io::Error) -> Error {
    Error::failed(Code::Io, format!("{what}: {error}."), "Try again.")
}
