//! The report: one page, Markdown, JSON and the two tables.

mod document;
pub(crate) mod figures;
mod findings;
mod html;
mod markdown;
mod plots;
mod sections;

use std::collections::BTreeMap;
use std::path::PathBuf;

use delegate_core::{Code, Error, Result};
use serde::Serialize;

use crate::analysis::Pair;
use crate::freeze::Named;
use crate::plan::Scoring;
use crate::records::Records;
use crate::tables::{Arm, ControlRow, RunRow, Tokens};
use crate::{Analysis, Frozen, Plan, disk};

/// Everything that an experiment found. Its JSON form is `report.json`.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The verdict and the estimates.
    #[serde(flatten)]
    pub analysis: Analysis,
    /// The HTML page. The other files are beside it.
    #[serde(skip)]
    pub page: PathBuf,
    /// The planned runs that have not been made. They count against the verdict until they are.
    pub runs_not_made: usize,
    /// The analysis with people's scores, where there are some and the plan lets the gold decide.
    with_blind_scores: Option<Analysis>,
    totals: BTreeMap<Arm, Totals>,
    tasks: Vec<TaskFigures>,
    runs: Vec<RunRow>,
    controls: Vec<ControlRow>,
    plan: Plan,
    digest: String,
    frozen_at: String,
    versions: Named,
}

/// The sums over the runs that an arm has made. One unknown value makes its sum unknown.
#[derive(Clone, Debug, Serialize)]
struct Totals {
    runs: usize,
    completed: usize,
    delegated: usize,
    lead: Tokens,
    worker: Tokens,
    worker_calls: Option<u64>,
    worker_credits: Option<f64>,
    subagent: Tokens,
    cost: Option<f64>,
    seconds: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
struct TaskFigures {
    task_id: String,
    saving: Option<f64>,
    quality_delta: Option<f64>,
}

impl Frozen {
    /// Scores the runs so far, and writes the report into the folder `report`.
    pub fn report(&self) -> Result<Report> {
        let records = Records::open(self)?;
        if records.runs.is_empty() {
            let action = format!("Run: {}", self.experiment.command("run"));
            return Err(Error::refused(Code::NotFound, "No run has been made yet.", action));
        }
        let (plan, folder) = (self.plan(), self.experiment.path("report"));
        let tables = self.tables(&records, plan.scoring);
        let has_second_opinion = plan.scoring == Scoring::Gold && !records.blind_scores.is_empty();
        let figures = |pair: &Pair| TaskFigures {
            task_id: pair.a.task_id.clone(),
            saving: pair.saving(),
            quality_delta: pair.quality_delta(),
        };
        let report = Report {
            analysis: Analysis::of(&tables),
            page: folder.join("report.html"),
            runs_not_made: self.order().len().saturating_sub(records.runs.len()),
            with_blind_scores: has_second_opinion.then(|| Analysis::of(&self.tables(&records, Scoring::Blind))),
            totals: plan.arms().iter().map(|&arm| (arm, Totals::of(&tables.runs, arm))).collect(),
            tasks: Pair::all(&tables.runs).iter().map(figures).collect(),
            runs: tables.runs.clone(),
            controls: tables.controls.clone(),
            plan: plan.clone(),
            digest: self.seal.digest.clone(),
            frozen_at: self.seal.frozen_at.clone(),
            versions: self.versions().clone(),
        };
        let document = sections::document(&report);
        disk::write(&report.page, html::render(&document))?;
        disk::write(&folder.join("report.md"), markdown::render(&document))?;
        disk::write_json(&folder.join("report.json"), &report)?;
        tables.write(&folder.join("RUNS.csv"), &folder.join("CONTROLS.csv"))?;
        Ok(report)
    }
}

impl Totals {
    fn of(runs: &[RunRow], arm: Arm) -> Self {
        let made: Vec<_> = runs.iter().filter(|run| run.arm == arm && run.route_status.is_some()).collect();
        let tokens = |of: fn(&RunRow) -> Tokens| made.iter().map(|run| of(run)).fold(Tokens::ZERO, Tokens::plus);
        Self {
            runs: made.len(),
            completed: made.iter().filter(|run| run.is_completed()).count(),
            delegated: made.iter().filter(|run| run.delegated == Some(true)).count(),
            lead: tokens(|run| run.lead),
            worker: tokens(|run| run.worker),
            worker_calls: made.iter().map(|run| run.worker_calls).sum(),
            worker_credits: made.iter().map(|run| run.worker_credits).sum(),
            subagent: tokens(|run| run.subagent),
            cost: made.iter().map(|run| run.cost).sum(),
            seconds: made.iter().map(|run| run.seconds).sum(),
        }
    }
}
