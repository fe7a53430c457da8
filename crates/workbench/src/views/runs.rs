//! The list of runs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use delegate_core::display::{shell_word, shortened};
use delegate_core::store::StoredResult;
use delegate_core::{Delegate, Result, report};
use serde_json::{Value, json};

use super::Query;
use super::run::Run;

const RUNS_IN_A_PAGE: usize = 50;
const PREVIEW_BYTES: usize = 300;

/// The most folders that the command for hidden runs names.
const NAMED_FOLDERS: usize = 5;

/// A page of the runs that hold the words `q`. With `flagged`, only of those that have a warning.
pub(super) fn view(delegate: &Delegate, query: &Query) -> Result<Value> {
    let (words, only_flagged) = (query.text("q").unwrap_or_default(), query.text("flagged").is_some());
    let (mut runs, mut older) = (Vec::new(), query.parsed("from")?);
    let (mut hidden, mut folders) = (0, BTreeSet::<PathBuf>::new());
    loop {
        let history = delegate.history(words, older, RUNS_IN_A_PAGE)?;
        let summaries = history.results.iter().map(|stored| summary(delegate, stored));
        runs.extend(summaries.filter(|summary| !only_flagged || summary["warnings"] != 0));
        hidden += history.hidden;
        folders.extend(history.folders_to_allow);
        older = history.older;
        if older.is_none() || runs.len() >= RUNS_IN_A_PAGE {
            break;
        }
    }
    let flags: String =
        folders.iter().take(NAMED_FOLDERS).map(|folder| format!(" --allow {}", shell_word(folder))).collect();
    let command = delegate.paths().filter(|_| !flags.is_empty()).map(|paths| paths.command(&format!("ui{flags}")));
    Ok(json!({ "runs": runs, "older": older, "hidden": { "runs": hidden, "command": command } }))
}

fn summary(delegate: &Delegate, stored: &StoredResult) -> Value {
    let StoredResult { created_ms, origin, outcome, .. } = stored;
    let run = Run::of(delegate, stored);
    let answer = outcome.outputs.first().map_or(&outcome.answer, |output| &output.text);
    json!({
        "id": outcome.id,
        "created_ms": created_ms,
        "kind": run.kind(),
        "status": run.status(),
        "instruction": shortened(&origin.instruction, PREVIEW_BYTES),
        "answer": shortened(answer, PREVIEW_BYTES),
        "project": origin.workspace,
        "file": run.files().first(),
        "files": run.files().len(),
        "quotes": outcome.evidence.len() + outcome.items.len(),
        "rows": outcome.coverage.rows.map(|table| table.rows),
        "warnings": run.warnings().iter().filter(|warning| warning.level != report::Level::Note).count(),
        "cached": outcome.cached,
        "worker": report::worker_and_model(&outcome.worker, outcome.model.as_deref()),
    })
}
