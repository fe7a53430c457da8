//! The reply to a task, within a number of bytes.

use super::entries::{entries, first_entries};
use super::{
    Saving, WHOLE, Warning, computed, searched, shown, take_fitting, warning_lines, warning_list, worker_and_model,
};
use crate::display::{one_line, prefix, shortened, with_margin};
use crate::{Outcome, OutcomeStatus};

/// What a reply spends on what a search left out, if more would crowd out a quote.
pub const LEFT_OUT_BYTES: usize = 320;

/// Of a limit above `TEXT_BYTES`, this much is kept for shown code and for tables.
const CODE_BYTES: usize = 8_000;
const TEXT_BYTES: usize = 4_000;

/// The most that is spent on listing where matches stand.
const PLACES_BYTES: usize = 2_000;

/// How much of a reply of `limit` bytes the answer, its quotes and its warnings may take.
pub fn text_bytes(limit: usize) -> usize {
    if limit == WHOLE { WHOLE } else { limit.min(TEXT_BYTES).max(limit.saturating_sub(CODE_BYTES)) }
}

/// The answer, the evidence, the warnings and the shown spans in at most `limit` bytes.
///
/// If they do not fit, the warnings stay, as counts if need be, and the reply says how to get the
/// rest. It names the command from `saving` if there is room for that.
pub fn outcome(outcome: &Outcome, limit: usize, saving: Option<Saving>) -> String {
    let reply = text_and_spans(outcome, limit, saving);
    let places = searched::places(outcome, limit.saturating_sub(reply.len()).min(PLACES_BYTES));
    reply + &places
}

fn text_and_spans(outcome: &Outcome, limit: usize, saving: Option<Saving>) -> String {
    if outcome.shown.is_empty() && outcome.computed.is_empty() {
        return text(outcome, if outcome.coverage.each.is_some() { limit } else { text_bytes(limit) }, saving);
    }
    let beside_all = limit.saturating_sub(copied(outcome, WHOLE).len());
    let text =
        text(outcome, if limit == WHOLE { WHOLE } else { text_bytes(limit).min(beside_all.max(limit / 2)) }, saving);
    let copied = copied(outcome, limit - text.len());
    text + &copied
}

/// What we computed, and the shown spans.
fn copied(outcome: &Outcome, room: usize) -> String {
    let computed = computed::all(&outcome.computed, if outcome.shown.is_empty() { room } else { room / 2 });
    let spans = shown::spans(&outcome.shown, room - computed.len());
    computed + &spans
}

fn text(outcome: &Outcome, limit: usize, saving: Option<Saving>) -> String {
    if let Some(brief) = (limit != super::WHOLE).then(|| super::rows::with_examples(outcome, saving)).flatten() {
        return text(&brief, limit, saving);
    }
    if let Some(summary) = super::written::summary(outcome, limit, saving) {
        return summary;
    }
    let (left_out, warnings): (Vec<_>, Vec<_>) =
        warning_list(outcome).into_iter().partition(|warning| warning.names_at.is_some());
    let heading_within = |room| heading(outcome) + &searched::line(outcome) + &searched::left_out(&left_out, room);
    let (mut answer, title) = (with_margin("> ", prefix(&outcome.answer, limit)), title(outcome));
    let entry_count = outcome.evidence.len() + outcome.items.len();
    let (all_entries, taken) = entries(outcome, limit);
    let details = warning_lines(&warnings).concat();
    let body = [&*answer, title, &all_entries, &details].concat();
    let spare = limit.saturating_sub(heading(outcome).len() + searched::line(outcome).len() + body.len());
    let whole = heading_within(spare.min(limit / 4).max(LEFT_OUT_BYTES)) + &body;
    if whole.len() <= limit && taken == entry_count {
        return whole;
    }

    let heading = heading_within(limit / 5);
    let details = if details.len() <= limit / 4 { details } else { counts(outcome, &warnings, limit / 4) };
    let room_beside = |footer: &str| limit.checked_sub(heading.len() + title.len() + details.len() + footer.len());
    let longest_footer = |saving| footer(outcome, entry_count, saving);
    let saving = saving.filter(|_| room_beside(&longest_footer(saving)).is_some_and(|room| room > limit / 4));
    let room = room_beside(&longest_footer(saving)).unwrap_or(0);
    // A long answer leaves the evidence two fifths, or more if its best quote needs that.
    let best_quote = first_entries(outcome, WHOLE, 1).0.len().min(room * 4 / 5);
    let (shown, taken) = entries(outcome, best_quote.max(room - answer.len().min(room * 3 / 5)));
    if answer.len() > room - shown.len() {
        let kept = prefix(&answer, (room - shown.len()).saturating_sub("…\n".len())).trim_end_matches(['\n', '>', ' ']);
        answer = if kept.is_empty() { String::new() } else { format!("{kept}…\n") };
    }
    let title = if taken == 0 { "" } else { title };
    let reply = [&*heading, &answer, title, &shown, &details, &footer(outcome, entry_count - taken, saving)].concat();
    shortened(&reply, limit).into_owned()
}

/// The warnings as counts, then as many of them as still fit in `room`.
fn counts(outcome: &Outcome, warnings: &[Warning], room: usize) -> String {
    let mut totals: Vec<(usize, &str)> = Vec::new();
    for (count, what) in warnings.iter().map(|warning| warning.tally).chain([(outcome.ignored, "ignored")]) {
        match totals.iter_mut().find(|(_, known)| *known == what) {
            Some((total, _)) => *total += count,
            None => totals.push((count, what)),
        }
    }
    let totals = totals.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
    let totals: Vec<_> = outcome.cause.iter().map(|cause| cause.code.to_string()).chain(totals).collect();
    let line = format!("Warnings: {}.\n", totals.join(", "));
    let first = take_fitting(warning_lines(warnings), room.saturating_sub(line.len())).0;
    line + &first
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

fn footer(outcome: &Outcome, hidden: usize, saving: Option<Saving>) -> String {
    let hidden = if hidden > 0 { format!(" ({hidden} more not shown)") } else { String::new() };
    let Some(id) = &outcome.id else { return format!("Cut to fit{hidden}.\n") };
    let save = saving.map(|saving| format!(", or save it all: {}", one_line(&saving(id))));
    format!("Cut to fit{hidden}. Page it with read_result{}\n", save.as_deref().unwrap_or("."))
}
