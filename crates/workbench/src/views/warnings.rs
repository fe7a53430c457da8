//! What is missing from a run or doubtful in it, in words for a person.

use std::collections::BTreeMap;

use delegate_agent::AgentResult;
use delegate_core::display::{counted, shortened};
use delegate_core::{Outcome, Place, RejectReason, Skipped};
use serde::Serialize;

/// How many files are named for a reason that loses no text, such as being a picture.
const HARMLESS_NAMED: usize = 3;

/// The worst sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Level {
    /// Part of the work was not done.
    Missing,
    /// What was done may be wrong.
    Doubt,
    Note,
}

#[derive(Serialize)]
pub(super) struct Warning {
    level: Level,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<Lines>,
    /// Words that the worker gave as a quote, and that are no evidence.
    #[serde(skip_serializing_if = "Option::is_none")]
    rejected: Option<String>,
}

#[derive(Serialize)]
struct Lines {
    source: String,
    line: usize,
    end_line: usize,
    place: Option<Place>,
    /// The number of the quote that stands there.
    number: Option<usize>,
}

impl Warning {
    pub fn new(level: Level, text: impl Into<String>) -> Self {
        Self { level, text: text.into(), at: None, rejected: None }
    }

    fn at(self, source: &str, (line, end_line): (usize, usize), place: Option<&Place>, number: Option<usize>) -> Self {
        let at = (!source.is_empty()).then(|| Lines {
            source: source.to_owned(),
            line,
            end_line,
            place: place.cloned(),
            number,
        });
        Self { at, ..self }
    }

    pub fn casts_doubt(&self) -> bool {
        self.level != Level::Note
    }
}

pub(super) fn of(outcome: &Outcome) -> Vec<Warning> {
    [missing, doubts, notes].iter().flat_map(|warnings| warnings(outcome)).collect()
}

pub(super) fn of_agent_task(result: &AgentResult) -> Vec<Warning> {
    let mut warnings = of(&result.outcome);
    for file in &result.withheld {
        warnings.push(Warning::new(Level::Missing, format!("{} is not in the patch: {}", file.path, file.reason)));
    }
    warnings
        .extend(result.denied.iter().map(|what| Warning::new(Level::Doubt, format!("The agent was denied: {what}"))));
    warnings.sort_by_key(|warning| warning.level);
    warnings
}

fn missing(outcome: &Outcome) -> Vec<Warning> {
    let warning = |text: String| Warning::new(Level::Missing, text);
    let mut warnings = Vec::from_iter(
        outcome.cause.as_ref().map(|cause| warning(format!("The run is incomplete. {}", cause.message))),
    );
    for problem in &outcome.problems {
        let (span, text) = (&problem.span, format!("Failed the {} check: {}", spoken(&problem.check), problem.message));
        warnings.push(warning(text).at(&span.source, (span.line, span.end_line), span.place.as_ref(), None));
    }
    for gap in &outcome.unread {
        let text = format!("Not read: {}.", spoken(gap.reason));
        warnings.push(warning(text).at(&gap.source, (gap.line, gap.end_line), gap.place.as_ref(), None));
    }
    for Skipped { source, reason } in outcome.skipped.iter().filter(|file| file.reason.loses_text()) {
        warnings.push(warning(format!("{source} could not be read: {}.", spoken(reason))));
    }
    warnings.extend(outcome.unlabelled.iter().map(|source| warning(format!("{source} got no label."))));
    warnings
}

fn doubts(outcome: &Outcome) -> Vec<Warning> {
    let warning = |text: String| Warning::new(Level::Doubt, text);
    let mut warnings = Vec::new();
    if !outcome.unsupported.is_empty() {
        warnings.push(warning(format!(
            "No quote holds these figures: {}.",
            shortened(&outcome.unsupported.join("; "), 300)
        )));
    }
    let items = outcome.items.iter().zip(outcome.evidence.len() + 1..);
    for (item, number) in items.filter(|(item, _)| !item.marks.is_empty()) {
        let text = format!("Check item {number}: {}.", item.marks.join("; "));
        warnings.push(warning(text).at(&item.source, (item.line, item.line), item.place.as_ref(), Some(number)));
    }
    for rejected in &outcome.rejected {
        let why = match rejected.reason {
            RejectReason::NotInSource => "its words are in no source".to_owned(),
            RejectReason::AmbiguousSource => "its words are not there, but in several other sources".to_owned(),
            RejectReason::InvalidValue => "its value does not fit what was asked for".to_owned(),
            other => spoken(other),
        };
        let text = format!("A quote given for {} was rejected: {why}.", shortened(&rejected.source, 120));
        warnings.push(Warning { rejected: Some(rejected.quote.clone()), ..warning(text) });
    }
    warnings.extend(outcome.uncertainties.iter().map(|doubt| warning(format!("The worker is unsure: {doubt}"))));
    for item in &outcome.uncited {
        let text = format!("Found, but left out of the answer: {}", item.quote);
        warnings.push(warning(text).at(&item.source, (item.line, item.line), item.place.as_ref(), None));
    }
    warnings
}

fn notes(outcome: &Outcome) -> Vec<Warning> {
    let mut notes = outcome.notes.clone();
    if outcome.redacted > 0 {
        notes.push(format!("Masked before sending: {}.", counted(outcome.redacted, "secret")));
    }
    let mut harmless: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for file in outcome.skipped.iter().filter(|file| !file.reason.loses_text()) {
        harmless.entry(spoken(file.reason)).or_default().push(&file.source);
    }
    for (reason, names) in harmless {
        let (named, others) = names.split_at(names.len().min(HARMLESS_NAMED));
        let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        notes.push(format!("Left out {} ({reason}): {}{more}.", counted(names.len(), "file"), named.join(", ")));
    }
    notes.into_iter().map(|note| Warning::new(Level::Note, note)).collect()
}

/// A code such as `no_text_layer`, as words.
fn spoken(code: impl ToString) -> String {
    code.to_string().replace('_', " ")
}
