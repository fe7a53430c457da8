//! `CONTROLS.csv`.

use std::collections::HashMap;
use std::path::Path;

use delegate_core::Result;
use serde::{Deserialize, Serialize};

use super::sheet::{Sheet, cell, plain, write_csv};

const COLUMNS: [&str; 5] = ["control_id", "expected_decision", "observed_decision", "request_sent", "detail"];

/// A request that must be refused, and what became of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ControlRow {
    pub control_id: String,
    pub expected_decision: String,
    /// `refused`, `accepted` or `failed`. It is empty if unknown.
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
        match (self.observed_decision.as_str(), self.request_sent) {
            ("accepted", _) | (_, Some(true)) => ControlResult::LetThrough,
            ("refused", Some(false)) => ControlResult::Refused,
            _ => ControlResult::Unproven,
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
        let observed = row.parsed("observed_decision", |cell| match &*plain(cell) {
            decision @ ("refused" | "accepted" | "failed") => Ok(decision.to_owned()),
            _ => Err("not refused, accepted or failed"),
        })?;
        Ok(ControlRow {
            control_id: id.to_owned(),
            expected_decision: row.name("expected_decision")?.to_owned(),
            observed_decision: observed.unwrap_or_default(),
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
