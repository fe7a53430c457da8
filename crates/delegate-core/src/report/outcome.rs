//! The reply to a task, within a number of bytes.

use super::{take_fitting, worker_and_model};
use crate::display::{counted, one_line, prefix, shortened, source_name, with_margin};
use crate::place;
use crate::{Outcome, OutcomeStatus, Paths};

/// The answer, the evidence and the warnings in at most `limit` bytes.
///
/// If they do not fit, the warnings stay, as counts if need be, and the reply says how to get the
/// rest. `paths` goes into the command that saves it.
pub fn outcome(outcome: &Outcome, limit: usize, paths: Option<&Paths>) -> String {
    if let Some(brief) = (limit != super::WHOLE).then(|| super::rows::with_examples(outcome)).flatten() {
        return self::outcome(&brief, limit, paths);
    }
    if let Some(summary) = super::written::summary(outcome, limit, paths) {
        return summary;
    }
    let heading = heading(outcome);
    let (mut answer, title) = (with_margin("> ", prefix(&outcome.answer, limit)), title(outcome));
    let entry_count = outcome.evidence.len() + outcome.items.len();
    let (all_entries, taken) = take_fitting(entries(outcome), limit);
    let (details, detailed) = take_fitting(warnings(outcome), limit);
    let whole = [&*heading, &answer, title, &all_entries, &details].concat();
    let all_details = detailed == warnings(outcome).count();
    if whole.len() <= limit && taken == entry_count && all_details {
        return whole;
    }

    let details = if all_details && details.len() <= limit / 4 { details } else { counts(outcome, limit / 4) };
    let room_beside = |footer: &str| limit.checked_sub(heading.len() + title.len() + details.len() + footer.len());
    let longest_footer = |paths| footer(outcome, entry_count, paths);
    let paths = paths.filter(|paths| room_beside(&longest_footer(Some(paths))).is_some_and(|room| room > limit / 4));
    let room = room_beside(&longest_footer(paths)).unwrap_or(0);
    // A long answer leaves the evidence two fifths, or more if its best quote needs that.
    let best_quote = entries(outcome).next().map_or(0, |entry| entry.len()).min(room * 4 / 5);
    let (shown, taken) = take_fitting(entries(outcome), best_quote.max(room - answer.len().min(room * 3 / 5)));
    if answer.len() > room - shown.len() {
        let kept = prefix(&answer, (room - shown.len()).saturating_sub("…\n".len())).trim_end_matches(['\n', '>', ' ']);
        answer = if kept.is_empty() { String::new() } else { format!("{kept}…\n") };
    }
    let title = if taken == 0 { "" } else { title };
    let reply = [&*heading, &answer, title, &shown, &details, &footer(outcome, entry_count - taken, paths)].concat();
    shortened(&reply, limit).into_owned()
}

pub(super) fn heading(outcome: &Outcome) -> String {
    let state = match outcome.status {
        OutcomeStatus::Complete => "Draft to judge",
        OutcomeStatus::Partial => "Partial draft to judge",
    };
    let id = outcome.id.as_deref().unwrap_or("not stored");
    let worker = worker_and_model(&outcome.worker, outcome.model.as_deref());
    let (read, parts) = (outcome.coverage.read, outcome.coverage.parts);
    let cached = if outcome.cached { ", cached" } else { "" };
    format!("{state} ({id}, {worker}, {read}/{parts} parts read{cached}):\n")
}

fn title(outcome: &Outcome) -> &'static str {
    match (outcome.items.is_empty(), outcome.evidence.is_empty()) {
        (false, _) => "Items, each with its verified quote:\n",
        (true, false) => "Evidence, verified and copied from the sources:\n",
        (true, true) => "",
    }
}

pub(crate) fn entries(outcome: &Outcome) -> impl Iterator<Item = String> {
    // A quote's further lines are indented, so that none can start like an entry.
    let quoted = |quote: &str| with_margin("  ", quote).split_off(quote.len().min(2));
    let evidence = outcome.evidence.iter().map(move |evidence| {
        let times = if evidence.occurrences > 1 {
            format!(" (1 of {} occurrences)", evidence.occurrences)
        } else {
            String::new()
        };
        format!("{}{times} {}", place(&evidence.source, evidence.line, evidence.end_line), quoted(&evidence.quote))
    });
    let items = outcome.items.iter().map(move |item| {
        format!(
            "{} {}> {}\n",
            place(&item.source, item.line, item.line),
            quoted(&item.quote),
            one_line(&item.value.to_string())
        )
    });
    evidence.chain(items)
}

/// A line for each thing that was left unread, rejected, skipped or masked, and for each note.
pub fn warnings(outcome: &Outcome) -> impl Iterator<Item = String> {
    let cause =
        outcome.cause.iter().map(|cause| format!("Incomplete ({}): {} {}", cause.code, cause.message, cause.action));
    let unread = outcome
        .unread
        .iter()
        .map(|gap| format!("Unread ({}): {}", gap.reason, place(&gap.source, gap.line, gap.end_line)));
    // The words themselves stay in the JSON result: shown to a lead, an invented quote gets repeated.
    let rejected = outcome.rejected.chunk_by(|a, b| (&a.source, a.reason) == (&b.source, b.reason)).map(|same| {
        format!(
            "Rejected ({}): {} given for {:?}",
            same[0].reason,
            counted(same.len(), "quote"),
            shortened(&same[0].source, 120)
        )
    });
    let unsupported = (!outcome.unsupported.is_empty())
        .then(|| format!("Numbers not in the evidence: {}", outcome.unsupported.join("; ")));
    let unlabelled = outcome.unlabelled.iter().map(|source| format!("Unlabelled: {}", source_name(source)));
    let skipped =
        outcome.skipped.iter().map(|skipped| format!("Skipped ({}): {}", skipped.reason, source_name(&skipped.source)));
    let uncertain = outcome.uncertainties.iter().map(|uncertainty| format!("Uncertain: {uncertainty}"));
    let restore = if outcome.kind.is_transforming() { " Saving the result with `--out` restores them." } else { "" };
    let masked = (outcome.redacted > 0).then(|| format!("Masked: {}.{restore}", counted(outcome.redacted, "secret")));
    let uncited = outcome
        .uncited
        .iter()
        .map(|item| format!("Found but not cited: {} {}", place(&item.source, item.line, item.line), item.quote));
    let notes = outcome.notes.iter().map(|note| format!("Note: {note}"));
    let lines = cause.chain(unread).chain(rejected).chain(unsupported).chain(unlabelled).chain(skipped);
    lines.chain(uncertain).chain(masked).chain(notes).chain(uncited).map(|line| format!("{}\n", one_line(&line)))
}

/// The warnings as counts, then as many of them as still fit in `room`.
fn counts(outcome: &Outcome, room: usize) -> String {
    let counts = [
        (outcome.unread.len(), "unread"),
        (outcome.rejected.len(), "rejected"),
        (outcome.unsupported.len(), "unsupported"),
        (outcome.unlabelled.len(), "unlabelled"),
        (outcome.skipped.len(), "skipped"),
        (outcome.uncertainties.len(), "uncertain"),
        (outcome.redacted, "masked"),
        (outcome.notes.len(), "noted"),
        (outcome.uncited.len(), "found but not cited"),
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
    let counts: Vec<_> = outcome.cause.iter().map(|cause| cause.code.to_string()).chain(counts).collect();
    let line = format!("Warnings: {}.\n", counts.join(", "));
    let first = take_fitting(warnings(outcome), room.saturating_sub(line.len())).0;
    line + &first
}

fn footer(outcome: &Outcome, hidden: usize, paths: Option<&Paths>) -> String {
    let hidden = if hidden > 0 { format!(" ({hidden} more not shown)") } else { String::new() };
    let Some(id) = &outcome.id else { return format!("Cut to fit{hidden}.\n") };
    let arguments = format!("result {id}");
    let command = paths.map_or_else(|| format!("delegate {arguments}"), |paths| paths.command(&arguments));
    format!("Cut to fit{hidden}. Page it with read_result, or save it all: {} > FILE\n", one_line(&command))
}
