//! The reply to a task, within a number of bytes.

use super::entries::{entries, first_entries};
use super::warnings::{counts, warnings};
use super::{Saving, WHOLE, take_fitting, worker_and_model};
use crate::display::{one_line, prefix, shortened, with_margin};
use crate::{Outcome, OutcomeStatus};

/// The answer, the evidence and the warnings in at most `limit` bytes.
///
/// If they do not fit, the warnings stay, as counts if need be, and the reply says how to get the
/// rest. It names the command from `saving` if there is room for that.
pub fn outcome(outcome: &Outcome, limit: usize, saving: Option<Saving>) -> String {
    if let Some(brief) = (limit != super::WHOLE).then(|| super::rows::with_examples(outcome, saving)).flatten() {
        return self::outcome(&brief, limit, saving);
    }
    if let Some(summary) = super::written::summary(outcome, limit, saving) {
        return summary;
    }
    let heading = heading(outcome) + &super::searched::line(outcome);
    let (mut answer, title) = (with_margin("> ", prefix(&outcome.answer, limit)), title(outcome));
    let entry_count = outcome.evidence.len() + outcome.items.len();
    let (all_entries, taken) = entries(outcome, limit);
    let (details, detailed) = take_fitting(warnings(outcome), limit);
    let whole = [&*heading, &answer, title, &all_entries, &details].concat();
    let all_details = detailed == warnings(outcome).count();
    if whole.len() <= limit && taken == entry_count && all_details {
        return whole;
    }

    let details = if all_details && details.len() <= limit / 4 { details } else { counts(outcome, limit / 4) };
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
