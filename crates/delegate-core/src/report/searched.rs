//! The lines that say how much of a searched task's sources was read. They stand above the answer.

use super::Warning;
use crate::Outcome;
use crate::display::counted;

/// Files that had no match are the least news, however much room there is.
const MAX_UNSENT_BYTES: usize = 400;

/// What a phrase's line takes before it names any file.
const PHRASE_BYTES: usize = 120;

/// Empty unless the sources were searched.
pub(super) fn line(outcome: &Outcome) -> String {
    let Some(searched) = outcome.coverage.searched else { return String::new() };
    let files = counted(searched.files, "file");
    let matches = &outcome.coverage.matches;
    let exact = match matches.iter().map(|matches| matches.found).sum() {
        _ if matches.iter().any(|matches| matches.read < matches.found || matches.at_least) => String::new(),
        0 => String::new(),
        1 => ", with the 1 exact match".to_owned(),
        found => format!(", with all {found} exact matches"),
    };
    format!("Searched {files}, and read the best {} of {} characters{exact}.\n", searched.sent_chars, searched.chars)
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
