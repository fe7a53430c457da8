//! The core's advice is for a lead, which must ask the user. Here the reader is that user.

use delegate_core::display::shell_word;
use delegate_core::{Code, Error, Hint};

use crate::Setup;

pub(crate) fn word_for_a_person(error: &mut Error, setup: &dyn Setup) {
    error.action = match (error.hint.as_deref(), error.code) {
        (Some(Hint::AllowFolder { folder, .. }), _) => {
            format!("To allow it, run: {}", setup.command(&format!("roots add {}", shell_word(folder))))
        }
        (Some(Hint::NameEncoding), _) => "Save it again as UTF-8.".to_owned(),
        (_, Code::PathNotAllowed) => "Move it into an allowed folder to see it.".to_owned(),
        (_, Code::ProtectedPath) => "Such files are never shown.".to_owned(),
        (_, Code::InvalidSettings) => "Correct that file.".to_owned(),
        _ => return,
    };
}
