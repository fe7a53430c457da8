//! The lines that say how much of a searched task's sources was read. They stand above the answer.

use super::{Warning, take_fitting};
use crate::display::{counted, one_line, shortened};
use crate::{Matches, Outcome};

/// Files that had no match are the least news, however much room there is.
const MAX_UNSENT_BYTES: usize = 400;

/// The most that is spent on the counts of a worker's greps.
const MAX_COUNTS_BYTES: usize = 800;

/// What a phrase's line takes before it names any file.
const PHRASE_BYTES: usize = 120;

/// Empty unless the sources were searched.
pub(super) fn line(outcome: &Outcome) -> String {
    let Some(searched) = outcome.coverage.searched else { return String::new() };
    let files = counted(searched.files, "file");
    if outcome.coverage.each.is_some() && (searched.sent_chars >= searched.chars || searched.sent_chars == 0) {
        return String::new();
    }
    // A query or a comparison covers all of its sources, however little of them the worker read.
    if outcome.computed.iter().any(|computed| computed.formula.is_none()) && outcome.coverage.matches.is_empty() {
        return String::new();
    }
    let (greps, phrases): (Vec<_>, Vec<_>) = outcome.coverage.matches.iter().partition(|matches| matches.grep);
    let is_all_read = |matches: &&Matches| matches.read >= matches.found && !matches.at_least;
    let exact = match phrases.iter().map(|matches| matches.found).sum() {
        _ if !phrases.iter().all(is_all_read) => String::new(),
        0 => String::new(),
        1 => ", with the 1 exact match".to_owned(),
        found => format!(", with all {found} exact matches"),
    };
    let best = if outcome.looks.is_empty() && outcome.coverage.each.is_none() { "the best " } else { "" };
    let mut text =
        format!("Searched {files}, and read {best}{} of {} characters{exact}.\n", searched.sent_chars, searched.chars);
    // The latest are the likeliest to be what the answer rests on. A warning counts those with unread matches.
    let counts = greps.into_iter().rev().filter(is_all_read).map(|grep| format!("{} {}; ", grep.found, grep_of(grep)));
    let (counts, _) = take_fitting(counts, MAX_COUNTS_BYTES);
    if !counts.is_empty() {
        text += &format!("Matching lines, counted by us and all read: {}.\n", counts.trim_end_matches("; "));
    }
    text
}

/// Every place of each pattern with few matches, in at most `room` bytes. A list comes whole or not at all.
pub(super) fn places(outcome: &Outcome, mut room: usize) -> String {
    let (greps, phrases): (Vec<_>, Vec<_>) = outcome.coverage.matches.iter().partition(|matches| matches.grep);
    let mut text = String::new();
    for matches in phrases.into_iter().chain(greps.into_iter().rev()).filter(|matches| !is_all_copied(matches, outcome))
    {
        let of_file = |(name, lines): (&String, &Vec<usize>)| {
            format!("{name}:{}", Vec::from_iter(lines.iter().map(usize::to_string)).join(","))
        };
        let what = if matches.grep { grep_of(matches) } else { format!("of {:?}", shortened(&matches.pattern, 60)) };
        let files = Vec::from_iter(matches.lines.iter().map(of_file)).join("; ");
        let line = format!("Every match {what}: {}\n", one_line(&files));
        if let Some(left) = room.checked_sub(line.len()) {
            room = left;
            text += &line;
        }
    }
    text
}

/// Whether the reply has each listed line as a quote or in a shown span.
fn is_all_copied(matches: &Matches, outcome: &Outcome) -> bool {
    let quotes = outcome.evidence.iter().map(|quote| (&quote.source, quote.line..=quote.end_line));
    let copied: Vec<_> =
        quotes.chain(outcome.shown.iter().map(|span| (&span.source, span.line..=span.end_line))).collect();
    let mut places = matches.lines.iter().flat_map(|(name, lines)| lines.iter().map(move |line| (name, line)));
    places.all(|(name, line)| copied.iter().any(|(source, lines)| *source == name && lines.contains(line)))
}

/// `of /pattern/ in src`.
pub(super) fn grep_of(grep: &Matches) -> String {
    let within = grep.within.as_ref().map(|within| format!(" in {}", shortened(within, 60))).unwrap_or_default();
    one_line(&format!("of /{}/{within}", shortened(&grep.pattern, 80))).into_owned()
}

/// What the search left out, in about `room` bytes. Names of files are given up before any count is.
pub(super) fn left_out(warnings: &[Warning], room: usize) -> String {
    let (unsent, unread): (Vec<_>, Vec<_>) = warnings.iter().partition(|warning| warning.level == super::Level::Note);
    let unsent_room = MAX_UNSENT_BYTES.min(if unread.is_empty() { room } else { room / 3 });
    let unsent: String = unsent.iter().map(|warning| warning.line_within(unsent_room)).collect();
    let room = room.saturating_sub(unsent.len());
    let (shown, hidden) = unread.split_at(unread.len().min((room / PHRASE_BYTES).max(1)));
    let mut text = String::new();
    for (position, warning) in shown.iter().enumerate() {
        text += &warning.line_within(room.saturating_sub(text.len()) / (shown.len() - position));
    }
    if !hidden.is_empty() {
        text += &format!("Not read: matches of {}.\n", counted(hidden.len(), "more phrase"));
    }
    text + &unsent
}
