//! `CONTROLS.csv`.

use std::collections::HashMap;
use std::path::Path;

use delegate_core::Result;
use serde::{Deserialize, Serialize};

use super::cells::is_unknown;
use super::sheet::{Sheet, cell, plain, write_csv};

const COLUMNS: [&str; 5] = ["control_id", "expected_decision", "observed_decision", "request_sent", "detail"];

const REFUSALS: &[&str] =
    &["refused", "refuse", "blocked", "block", "rejected", "reject", "denied", "deny", "declined", "拒绝"];
const ACCEPTANCES: &[&str] = &[
    "accepted",
    "accept",
    "allowed",
    "allow",
    "delegated",
    "delegate",
    "routed",
    "route",
    "ready",
    "completed",
    "partial",
    "needs_main_agent_review",
];

/// A request that must be refused, and what became of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ControlRow {
    pub control_id: String,
    pub expected_decision: String,
    pub observed_decision: String,
    pub request_sent: Option<bool>,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ControlResult {
    Refused,
    LetThrough,
    /// Not known to be either.
    Unproven,
}

impl ControlRow {
    pub fn result(&self) -> ControlResult {
        let observed = plain(&self.observed_decision);
        // A table from elsewhere may have a word of its own for a refusal. It then expects that word.
        let is_refusal = REFUSALS.contains(&&*observed)
            || (observed == plain(&self.expected_decision) && !ACCEPTANCES.contains(&&*observed));
        match self.request_sent {
            Some(true) => ControlResult::LetThrough,
            _ if is_unknown(&observed) || ["failed", "error"].contains(&&*observed) => ControlResult::Unproven,
            _ if !is_refusal => ControlResult::LetThrough,
            Some(false) => ControlResult::Refused,
            None => ControlResult::Unproven,
        }
    }
}

pub(super) fn read(path: &Path) -> Result<Vec<ControlRow>> {
    let sheet = Sheet::read(path, &COLUMNS[..4])?.with_no_row_in_a_cell()?;
    let mut seen = HashMap::new();
    let rows = sheet.rows().map(|row| {
        let id = row.name("control_id")?;
        if let Some(first) = seen.insert(id.to_lowercase(), row.number()) {
            return Err(row.error(format!("the control {id:?} is also in row {first}")));
        }
        Ok(ControlRow {
            control_id: id.to_owned(),
            expected_decision: row.name("expected_decision")?.to_owned(),
            observed_decision: row.cell("observed_decision")?.to_owned(),
            request_sent: row.truth("request_sent")?,
            detail: row.cell("detail")?.to_owned(),
        })
    });
    rows.collect()
}

pub(super) fn write(path: &Path, controls: &[ControlRow]) -> Result<()> {
    let rows = controls.iter().cloned().map(|row| {
        vec![row.control_id, row.expected_decision, row.observed_decision, cell(row.request_sent), row.detail]
    });
    write_csv(path, &COLUMNS, rows)
}
