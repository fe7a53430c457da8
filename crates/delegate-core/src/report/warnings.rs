//! What a reply says besides the answer and its quotes, the worst first.

use super::take_fitting;
use crate::display::{counted, one_line, shortened, source_name};
use crate::{Outcome, Place, SkipReason, place};

/// How many files are named for a reason that loses no text, such as being a picture.
const HARMLESS_NAMED: usize = 3;

/// A line for each thing that went wrong or was left out, and for each note. The worst come first.
pub fn warnings(outcome: &Outcome) -> impl Iterator<Item = String> {
    let lines = missing(outcome).chain(doubtful(outcome)).chain(for_the_record(outcome));
    lines.map(|line| format!("{}\n", one_line(&line)))
}

/// What makes a result partial.
fn missing(outcome: &Outcome) -> impl Iterator<Item = String> {
    let cause =
        outcome.cause.iter().map(|cause| format!("Incomplete ({}): {} {}", cause.code, cause.message, cause.action));
    let problems = outcome.problems.iter().map(|problem| {
        let span = &problem.span;
        let at = if span.source.is_empty() {
            String::new()
        } else {
            lines(&span.source, span.line, span.end_line, &span.place) + " "
        };
        format!("Problem ({}): {at}{}", problem.check, problem.message)
    });
    let unread = outcome
        .unread
        .iter()
        .map(|gap| format!("Unread ({}): {}", gap.reason, lines(&gap.source, gap.line, gap.end_line, &gap.place)));
    let lost = outcome.skipped.iter().filter(|skipped| skipped.reason.loses_text());
    let lost = lost.map(|skipped| format!("Skipped ({}): {}", skipped.reason, source_name(&skipped.source)));
    let unlabelled = outcome.unlabelled.iter().map(|source| format!("Unlabelled: {}", source_name(source)));
    cause.chain(problems).chain(unread).chain(lost).chain(unlabelled)
}

/// What may make the answer wrong.
fn doubtful(outcome: &Outcome) -> impl Iterator<Item = String> {
    let unsupported = (!outcome.unsupported.is_empty())
        .then(|| format!("Numbers not in the evidence: {}", shortened(&outcome.unsupported.join("; "), 300)));
    let marked = marked_items(outcome);
    let marked = (!marked.is_empty()).then(|| format!("Items to check: {}", shortened(&marked.join(" "), 300)));
    // The words themselves stay in the JSON result: shown to a lead, an invented quote gets repeated.
    let rejected = outcome.rejected.chunk_by(|a, b| (&a.source, a.reason) == (&b.source, b.reason)).map(|same| {
        let (quotes, source) = (counted(same.len(), "quote"), shortened(&same[0].source, 120));
        format!("Rejected ({}): {quotes} given for {source:?}", same[0].reason)
    });
    let uncertain = outcome.uncertainties.iter().map(|uncertainty| format!("Uncertain: {uncertainty}"));
    let uncited = outcome.uncited.iter().map(|item| {
        format!("Found but not cited: {} {}", lines(&item.source, item.line, item.line, &item.place), item.quote)
    });
    unsupported.into_iter().chain(marked).chain(rejected).chain(uncertain).chain(uncited)
}

fn for_the_record(outcome: &Outcome) -> impl Iterator<Item = String> {
    let restore = if outcome.kind.is_transforming() { " Saving the result restores them." } else { "" };
    let masked = (outcome.redacted > 0).then(|| format!("Masked: {}.{restore}", counted(outcome.redacted, "secret")));
    let notes = outcome.notes.iter().map(|note| format!("Note: {note}"));
    let harmless = outcome.skipped.iter().filter(|skipped| !skipped.reason.loses_text());
    notes.chain(masked).chain(skipped_by_reason(harmless))
}

/// One line for each reason, so that seventy pictures bury nothing.
pub(super) fn skipped_by_reason<'a>(skipped: impl Iterator<Item = &'a crate::Skipped>) -> Vec<String> {
    let mut groups: Vec<(SkipReason, Vec<&str>)> = Vec::new();
    for file in skipped {
        match groups.iter_mut().find(|(reason, _)| *reason == file.reason) {
            Some((_, names)) => names.push(&file.source),
            None => groups.push((file.reason, vec![&file.source])),
        }
    }
    let line = |(reason, names): (SkipReason, Vec<&str>)| {
        let named: Vec<_> = names.iter().take(HARMLESS_NAMED).map(|name| source_name(name)).collect();
        let more =
            if names.len() > named.len() { format!(" and {} more", names.len() - named.len()) } else { String::new() };
        format!("Skipped ({reason}): {}{more}", named.join(", "))
    };
    groups.into_iter().map(line).collect()
}

fn lines(source: &str, line: usize, end_line: usize, in_document: &Option<Place>) -> String {
    let lines = place(source, line, end_line);
    in_document.as_ref().map_or(lines.clone(), |in_document| format!("{lines} ({in_document})"))
}

/// The number of each item that has a mark, in brackets.
fn marked_items(outcome: &Outcome) -> Vec<String> {
    let numbered = outcome.items.iter().zip(outcome.evidence.len() + 1..);
    numbered.filter(|(item, _)| !item.marks.is_empty()).map(|(_, number)| format!("[{number}]")).collect()
}

/// The warnings as counts, then as many of them as still fit in `room`.
pub(super) fn counts(outcome: &Outcome, room: usize) -> String {
    let counts = [
        (outcome.problems.len(), "failed a check"),
        (outcome.unread.len(), "unread"),
        (outcome.unlabelled.len(), "unlabelled"),
        (outcome.unsupported.len(), "unsupported"),
        (marked_items(outcome).len(), "to check"),
        (outcome.rejected.len(), "rejected"),
        (outcome.uncertainties.len(), "uncertain"),
        (outcome.uncited.len(), "found but not cited"),
        (outcome.ignored, "ignored"),
        (outcome.skipped.len(), "skipped"),
        (outcome.redacted, "masked"),
        (outcome.notes.len(), "noted"),
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
    let counts: Vec<_> = outcome.cause.iter().map(|cause| cause.code.to_string()).chain(counts).collect();
    let line = format!("Warnings: {}.\n", counts.join(", "));
    let first = take_fitting(warnings(outcome), room.saturating_sub(line.len())).0;
    line + &first
}
