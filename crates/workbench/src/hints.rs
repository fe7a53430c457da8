//! The core's advice is for a lead, which must ask the user. Here the reader is that user.

use delegate_core::display::shell_word;
use delegate_core::{Error, Hint};

use crate::Setup;

/// Where one holds another, the longer comes first.
const FOR_A_LEAD: [&str; 9] = [
    "Do the work yourself, or ",
    "Do the work yourself, and ",
    "Do the work yourself, ",
    "Do the work yourself.",
    ", or do the work yourself",
    "An agent should ask the user to.",
    "ask the user to ",
    "tell the user: ",
    "The user can ",
];

pub(crate) fn word_for_a_person(error: &mut Error, setup: &dyn Setup) {
    error.action = match error.hint.as_deref() {
        Some(Hint::AllowFolder { folder, .. }) => {
            format!("To allow it, run: {}", setup.command(&format!("roots add {}", shell_word(folder))))
        }
        Some(Hint::NameEncoding) => "Save it again as UTF-8.".to_owned(),
        _ => addressed_to_the_user(&error.action),
    };
}

/// Advice without its words for a lead. This is for an error that has no hint, as a stored one never does.
pub(crate) fn addressed_to_the_user(action: &str) -> String {
    let plain = FOR_A_LEAD.iter().fold(action.to_owned(), |action, words| action.replace(words, ""));
    let mut letters = plain.trim().chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}
