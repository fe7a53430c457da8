//! `RUNS.csv`.

use std::collections::HashMap;
use std::path::Path;

use delegate_core::Result;
use serde::Serialize;

use super::sheet::{Row, Sheet, cell, plain, write_csv};
use super::{Arm, Status, Tables, Tokens};
use crate::score::Score;
use crate::{Rule, disk};

/// One task in one arm. `None` is unknown.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct RunRow {
    pub task_id: String,
    pub arm: Arm,
    pub task_type: String,
    /// `None` for a run that has not been made.
    pub route_status: Option<Status>,
    pub lead: Tokens,
    pub quality_score: Option<f64>,
    pub critical_error: Option<bool>,
    pub cache_hit: Option<bool>,
    pub pack_id: Option<String>,
    pub source_chars: Option<u64>,
    pub delegated: Option<bool>,
    pub lead_model: Option<String>,
    pub worker_model: Option<String>,
    pub model_changed: Option<bool>,
    // The rest is reported, and is not read back.
    pub worker: Tokens,
    pub worker_calls: Option<u64>,
    pub worker_credits: Option<f64>,
    pub subagent: Tokens,
    pub cost: Option<f64>,
    pub seconds: Option<f64>,
    pub gold_score: Option<Score>,
    pub blind_score: Option<f64>,
    pub problem: Option<String>,
}

impl RunRow {
    pub fn is_completed(&self) -> bool {
        self.route_status == Some(Status::Completed)
    }

    /// No model answers without a prompt, so an input of 0 stands for unknown.
    pub fn lead_tokens(&self) -> Option<u64> {
        self.lead.total().filter(|_| self.lead.input_tokens != Some(0))
    }

    /// A run that did not complete scores 0, whatever its cell says.
    pub fn quality(&self) -> Option<f64> {
        if self.is_completed() { self.quality_score } else { Some(0.0) }
    }
}

type Column = (&'static str, fn(&RunRow, &Tables) -> String);

/// How many of the columns a table must have.
const REQUIRED: usize = 9;

const COLUMNS: &[Column] = &[
    ("task_id", |row, _| row.task_id.clone()),
    ("arm", |row, _| row.arm.to_string()),
    ("task_type", |row, _| row.task_type.clone()),
    ("route_status", |row, _| cell(row.route_status)),
    ("lead_input_tokens", |row, _| cell(row.lead.input_tokens)),
    ("lead_output_tokens", |row, _| cell(row.lead.output_tokens)),
    ("quality_score", |row, _| cell(row.quality_score)),
    ("critical_error", |row, _| cell(row.critical_error)),
    ("cache_hit", |row, _| cell(row.cache_hit)),
    ("pack_id", |row, _| cell(row.pack_id.as_ref())),
    ("source_chars", |row, _| cell(row.source_chars)),
    ("delegated", |row, _| cell(row.delegated)),
    ("lead_cached_input_tokens", |row, _| cell(row.lead.cached_input_tokens)),
    ("worker_calls", |row, _| cell(row.worker_calls)),
    ("worker_input_tokens", |row, _| cell(row.worker.input_tokens)),
    ("worker_output_tokens", |row, _| cell(row.worker.output_tokens)),
    ("worker_credits", |row, _| cell(row.worker_credits)),
    ("subagent_input_tokens", |row, _| cell(row.subagent.input_tokens)),
    ("subagent_output_tokens", |row, _| cell(row.subagent.output_tokens)),
    ("cost", |row, _| cell(row.cost.map(|cost| format!("{cost:.6}")))),
    ("seconds", |row, _| cell(row.seconds)),
    ("lead_model", |row, _| cell(row.lead_model.as_ref())),
    ("worker_model", |row, _| cell(row.worker_model.as_ref())),
    ("model_changed", |row, _| cell(row.model_changed)),
    ("problem", |row, _| cell(row.problem.as_ref())),
    ("scripted", |_, tables| tables.scripted.to_string()),
    ("bootstrap_seed", |_, tables| tables.seed.to_string()),
    ("decision_rule", |_, tables| cell(serde_json::to_string(&tables.rule).ok().filter(|_| !tables.rule.is_default()))),
];

pub(super) fn write(path: &Path, tables: &Tables) -> Result<()> {
    let header: Vec<_> = COLUMNS.iter().map(|(name, _)| *name).collect();
    let rows = tables.runs.iter().map(|row| COLUMNS.iter().map(|(_, cell)| cell(row, tables)).collect());
    write_csv(path, &header, rows)
}

/// Everything but the controls.
pub(super) fn read(path: &Path) -> Result<Tables> {
    let required: Vec<_> = COLUMNS[..REQUIRED].iter().map(|(name, _)| *name).collect();
    let sheet = Sheet::read(path, &required)?.with_no_row_in_a_cell()?;
    let (mut tables, mut seen, mut stated_rule) = (Tables::default(), HashMap::new(), None);
    for row in sheet.rows() {
        let run = read_row(row)?;
        if let Some(first) = seen.insert((run.task_id.to_lowercase(), run.arm), row.number()) {
            return Err(row.error(format!("task {:?} has arm {} in row {first} too", run.task_id, run.arm)));
        }
        if let Some(rule) = row.parsed("decision_rule", read_rule)?
            && *stated_rule.get_or_insert(rule) != rule
        {
            return Err(row.error("decision_rule differs from that of an earlier row"));
        }
        tables.seed = row.count("bootstrap_seed")?.map_or(tables.seed, |seed| seed as u32);
        tables.scripted |= row.truth("scripted")? == Some(true);
        tables.runs.push(run);
    }
    if tables.runs.iter().all(|run| run.arm == Arm::C) {
        return Err(disk::unusable(path, "it has no run of arm A or B", "Give it a row for each task and arm."));
    }
    Ok(Tables { rule: stated_rule.unwrap_or_default(), ..tables })
}

fn read_row(row: Row) -> Result<RunRow> {
    let text = |column| row.parsed(column, |cell| Ok(cell.to_owned()));
    let arm = row.parsed("arm", |cell| match &*plain(cell) {
        "a" => Ok(Arm::A),
        "b" => Ok(Arm::B),
        "c" => Ok(Arm::C),
        _ => Err("not A, B or C"),
    })?;
    Ok(RunRow {
        arm: arm.ok_or_else(|| row.error("arm is empty; remove the row if it is a note or a total"))?,
        task_id: row.name("task_id")?.to_owned(),
        task_type: row.cell("task_type")?.to_lowercase(),
        route_status: row.parsed("route_status", |cell| match &*plain(cell) {
            "completed" => Ok(Status::Completed),
            "blocked" => Ok(Status::Blocked),
            "failed" => Ok(Status::Failed),
            _ => Err("not completed, blocked or failed"),
        })?,
        lead: Tokens {
            input_tokens: row.count("lead_input_tokens")?,
            output_tokens: row.count("lead_output_tokens")?,
            ..Tokens::default()
        },
        quality_score: row.score("quality_score")?,
        critical_error: row.truth("critical_error")?,
        cache_hit: row.truth("cache_hit")?,
        pack_id: text("pack_id")?,
        source_chars: row.count("source_chars")?,
        delegated: row.truth("delegated")?,
        lead_model: text("lead_model")?,
        worker_model: text("worker_model")?,
        model_changed: row.truth("model_changed")?,
        ..RunRow::default()
    })
}

fn read_rule(cell: &str) -> Result<Rule, &'static str> {
    let rule = serde_json::from_str::<Rule>(&cell.to_lowercase()).ok();
    rule.filter(|rule| rule.validate().is_ok()).ok_or("not a rule as `bench report` writes it")
}
