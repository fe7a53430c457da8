//! One run.

use delegate_agent::TaskState;
use delegate_core::display::prefix;
use delegate_core::report::{self, Level, Warning};
use delegate_core::store::StoredResult;
use delegate_core::{Delegate, Outcome, OutcomeStatus, Output, Result};
use delegate_text::FileType;
use serde_json::{Value, json};

use crate::hints::addressed_to_the_user;

/// What a result calls text that was given directly.
const GIVEN_TEXT: &str = "text";

/// A line of an answer that starts with a pattern's count and this much of its text is about that pattern.
const PATTERN_START_BYTES: usize = 100;

pub(super) struct Run<'a> {
    stored: &'a StoredResult,
    /// `None` for an ordinary run.
    agent_task: Option<Result<TaskState>>,
}

impl<'a> Run<'a> {
    pub fn of(delegate: &Delegate, stored: &'a StoredResult) -> Self {
        let agent_task = stored.outcome.id.as_deref().and_then(|id| delegate_agent::look_up(delegate, id).transpose());
        Self { stored, agent_task }
    }

    pub fn kind(&self) -> &'static str {
        if self.agent_task.is_some() { "agent_task" } else { self.stored.outcome.kind.as_str() }
    }

    pub fn status(&self) -> &'static str {
        match (&self.agent_task, self.stored.outcome.status) {
            (Some(Ok(TaskState::Running(_))), _) => "running",
            (Some(Err(_)), _) => "failed",
            (_, OutcomeStatus::Partial) => "partial",
            (_, OutcomeStatus::Complete) => "complete",
        }
    }

    /// An agent task names only its folder, which is no source to show.
    pub fn files(&self) -> Vec<&'a str> {
        let files = self.stored.origin.files.iter().filter(|_| self.agent_task.is_none());
        files.map(|file| file.name.as_str()).collect()
    }

    /// The worst come first.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = match &self.agent_task {
            Some(Ok(TaskState::Done(result))) => delegate_agent::report::warning_list(result),
            Some(Err(failure)) => vec![Warning::new(Level::Missing, "Failed", &failure.message)],
            _ => report::warning_list(&self.stored.outcome),
        };
        if let Some(cause) = &self.stored.outcome.cause {
            for warning in warnings.iter_mut().filter(|warning| warning.text.ends_with(&cause.action)) {
                warning.text = warning.text.replace(&cause.action, &addressed_to_the_user(&cause.action));
            }
        }
        warnings
    }

    pub fn view(&self) -> Value {
        let StoredResult { created_ms, origin, outcome, .. } = self.stored;
        let patch = match &self.agent_task {
            Some(Ok(TaskState::Done(result))) => result.patch.as_ref(),
            _ => None,
        };
        let outputs = outputs(self.stored);
        json!({
            "id": outcome.id,
            "created_ms": created_ms,
            "kind": self.kind(),
            "status": self.status(),
            "instruction": origin.instruction,
            "project": origin.workspace,
            "files": self.files(),
            "builds_on": origin.builds_on,
            "parts": origin.parts,
            "answer": if outputs.is_empty() { claims(outcome) } else { Vec::new() },
            "outputs": outputs,
            "quotes": quotes(outcome),
            "shown": outcome.shown,
            "looks": outcome.looks,
            "computed": outcome.computed,
            "totals": outcome.totals,
            "patterns": outcome.patterns,
            "matches": outcome.matches,
            "warnings": self.warnings(),
            "patch": patch,
            "coverage": outcome.coverage,
            "cached": outcome.cached,
            "worker": outcome.worker,
            "model": outcome.model,
            "usage": outcome.usage,
        })
    }
}

/// The new text of each source that was translated or rewritten.
pub(super) fn outputs(StoredResult { origin, outcome, .. }: &StoredResult) -> Vec<Output> {
    if !outcome.kind.is_transforming() || !outcome.outputs.is_empty() {
        return outcome.outputs.clone();
    }
    let read = origin.parts.iter().flat_map(|part| &part.spans).map(|span| span.source.as_str());
    let source = read.chain(origin.files.iter().map(|file| file.name.as_str())).next().unwrap_or(GIVEN_TEXT);
    vec![Output { source: source.to_owned(), text: outcome.answer.clone() }]
}

/// The answer in pieces, each with the numbers of the quotes that it cites at its end.
fn claims(outcome: &Outcome) -> Vec<Value> {
    let (mut claims, mut start) = (Vec::new(), 0);
    for (brackets, numbers) in outcome.citations() {
        claims.push(json!({ "text": &outcome.answer[start..brackets.start], "quotes": numbers }));
        start = brackets.end;
    }
    let rest = without_patterns(&outcome.answer[start..], outcome);
    claims.extend((!rest.is_empty()).then(|| json!({ "text": rest, "quotes": [] })));
    claims
}

/// With no model, the answer about a log lists its patterns, which the page has as a table.
fn without_patterns(answer: &str, outcome: &Outcome) -> String {
    let starts: Vec<_> = outcome
        .patterns
        .iter()
        .map(|own| format!("{}× {}", own.count, prefix(&own.pattern, PATTERN_START_BYTES)))
        .collect();
    // An arrow leads to a failure's cause, which the table lacks.
    let is_listed = |line: &str| starts.iter().any(|start| line.starts_with(start)) && !line.contains(" → ");
    if !answer.lines().any(is_listed) {
        return answer.to_owned();
    }
    answer.lines().filter(|line| !is_listed(line) && !line.starts_with("Not shown: ")).collect::<Vec<_>>().join("\n")
}

/// The evidence and then the items, numbered as the answer cites them.
fn quotes(outcome: &Outcome) -> Vec<Value> {
    let evidence = outcome.evidence.iter().map(|evidence| json!(evidence));
    let items = outcome.items.iter().map(|item| {
        let mut quote = json!(item);
        quote["value"] = fields(&item.value);
        quote
    });
    let mut quotes: Vec<_> = evidence.chain(items).collect();
    for (quote, number) in quotes.iter_mut().zip(1..) {
        quote["number"] = json!(number);
        quote["is_code"] = json!(quote["source"].as_str().is_some_and(|name| FileType::of(name).is_line_based()));
    }
    quotes
}

/// A value as pairs of a name and text, because a browser would round a long number. A plain value has no name.
fn fields(value: &Value) -> Value {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match value {
        Value::Object(fields) => fields.iter().map(|(name, value)| json!([name, text(value)])).collect(),
        plain => json!([["", text(plain)]]),
    }
}
