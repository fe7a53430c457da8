//! The data behind each view, as JSON. `page/types.d.ts` has the same shapes.

use std::collections::HashMap;
use std::fmt::Display;
use std::str::FromStr;

use delegate_agent::TaskState;
use delegate_board::{Board, Selection};
use delegate_core::display::shortened;
use delegate_core::store::StoredResult;
use delegate_core::{Code, Delegate, Error, Outcome, OutcomeStatus, Result, report};
use serde::Serialize;
use serde_json::{Value, json};

const RUNS_IN_A_PAGE: usize = 50;
const PREVIEW_BYTES: usize = 300;

/// The board, for a URL's query of `board`, `task`, `member`, `conversation` and `seen`.
pub fn board_view(delegate: &Delegate, query: &str) -> Result<String> {
    named(delegate, "board", query)
}

/// `{"digest": …, "data": …}`, without the data if the query has `seen` that digest.
pub(crate) fn named(delegate: &Delegate, name: &str, query: &str) -> Result<String> {
    let query = Query(url::form_urlencoded::parse(query.as_bytes()).into_owned().collect());
    let stored = || delegate.result(query.text("id").unwrap_or_default());
    let data = match name {
        "runs" => to_json(&runs(delegate, &query)?),
        "run" => to_json(&run(delegate, &stored()?)),
        "source" => to_json(&delegate.source(&stored()?, query.text("name").unwrap_or_default())?),
        "board" => {
            let member = query.text("member").map(str::to_owned);
            let selection =
                Selection { task: query.parsed("task")?, member, conversation: query.parsed("conversation")? };
            to_json(&Board::new(delegate, query.text("board"))?.overview(&selection)?)
        }
        "usage" => {
            let usage = delegate.store().usage(query.parsed("days")?.unwrap_or(30))?;
            to_json(
                &json!({ "usage": usage, "budget": delegate.store().budget(delegate.settings().daily_call_limit)? }),
            )
        }
        _ => Err(Error::refused(Code::NotFound, "There is no such view.", "Reload the page.")),
    }?;
    let digest = &blake3::hash(data.as_bytes()).to_hex()[..16];
    Ok(if query.text("seen") == Some(digest) {
        format!(r#"{{"digest":"{digest}"}}"#)
    } else {
        format!(r#"{{"digest":"{digest}","data":{data}}}"#)
    })
}

fn to_json(data: &impl Serialize) -> Result<String> {
    serde_json::to_string(data)
        .map_err(|error| Error::failed(Code::Io, format!("The view cannot be written: {error}."), "Reload the page."))
}

fn runs(delegate: &Delegate, query: &Query) -> Result<Value> {
    let history = delegate.history(query.text("q").unwrap_or_default(), query.parsed("from")?, RUNS_IN_A_PAGE)?;
    Ok(
        json!({ "runs": history.results.iter().map(|stored| summary(delegate, stored)).collect::<Vec<_>>(), "older": history.older }),
    )
}

/// `None` for an ordinary run.
fn agent_task(delegate: &Delegate, outcome: &Outcome) -> Option<Result<TaskState>> {
    delegate_agent::look_up(delegate, outcome.id.as_deref()?).transpose()
}

fn summary(delegate: &Delegate, StoredResult { created_ms, origin, outcome, .. }: &StoredResult) -> Value {
    let agent = agent_task(delegate, outcome);
    let doubts = [outcome.rejected.len(), outcome.unsupported.len(), outcome.uncertainties.len()];
    let gaps = [outcome.unread.len(), outcome.skipped.len(), outcome.unlabelled.len()];
    json!({
        "id": outcome.id,
        "created_ms": created_ms,
        "kind": kind(outcome, agent.is_some()),
        "status": status(outcome, agent.as_ref()),
        "instruction": shortened(&origin.instruction, PREVIEW_BYTES),
        "answer": shortened(&outcome.answer, PREVIEW_BYTES),
        "file": if agent.is_some() { Some(&origin.workspace) } else { origin.files.first().map(|file| &file.name) },
        "files": origin.files.len(),
        "quotes": outcome.evidence.len() + outcome.items.len(),
        "warnings": doubts.iter().chain(&gaps).sum::<usize>(),
        "cached": outcome.cached,
        "worker": report::worker_and_model(&outcome.worker, outcome.model.as_deref()),
    })
}

fn kind(outcome: &Outcome, is_agent_task: bool) -> &'static str {
    if is_agent_task { "agent_task" } else { outcome.kind.as_str() }
}

fn status(outcome: &Outcome, agent: Option<&Result<TaskState>>) -> &'static str {
    match (agent, outcome.status) {
        (Some(Ok(TaskState::Running(_))), _) => "running",
        (Some(Err(_)), _) => "failed",
        (_, OutcomeStatus::Partial) => "partial",
        (_, OutcomeStatus::Complete) => "complete",
    }
}

fn run(delegate: &Delegate, StoredResult { created_ms, origin, outcome, .. }: &StoredResult) -> Value {
    let agent = agent_task(delegate, outcome);
    let (warnings, patch) = match &agent {
        Some(Ok(TaskState::Done(result))) => (delegate_agent::report::all_warnings(result), result.patch.as_ref()),
        Some(Err(failure)) => (vec![failure.to_string()], None),
        _ => (report::warnings(outcome).collect(), None),
    };
    // An agent task names only its folder, which is no source to show.
    let files = origin.files.iter().filter(|_| agent.is_none()).map(|file| &file.name);
    json!({
        "created_ms": created_ms,
        "kind": kind(outcome, agent.is_some()),
        "status": status(outcome, agent.as_ref()),
        "instruction": origin.instruction,
        "files": files.collect::<Vec<_>>(),
        "builds_on": origin.builds_on,
        "parts": origin.parts,
        "outcome": outcome,
        "warnings": warnings,
        "patch": patch,
    })
}

struct Query(HashMap<String, String>);

impl Query {
    fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    fn parsed<T: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<T>> {
        self.text(key).map(str::parse).transpose().map_err(|error| {
            Error::refused(Code::InvalidArgument, format!("`{key}` cannot be used: {error}."), "Check the address.")
        })
    }
}
