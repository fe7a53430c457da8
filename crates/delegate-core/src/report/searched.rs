//! The line that says how much of a searched task's sources was read.

use crate::Outcome;
use crate::display::counted;

/// Empty unless the sources were searched.
pub(super) fn line(outcome: &Outcome) -> String {
    let Some(searched) = outcome.coverage.searched else { return String::new() };
    let files = counted(searched.files, "file");
    format!("Searched {files}, and read the best {} of {} characters.\n", searched.sent_chars, searched.chars)
}
