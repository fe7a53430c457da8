//! Results as compact plain text, for a lead or a person.
//!
//! Whatever a worker wrote stands behind a `> ` margin or after one of our own labels, on one line,
//! and control characters are escaped. Only text that we copied starts a line with `path:line`, or
//! with `:line` where the file is that of the entry above.

mod around;
mod computed;
mod entries;
mod outcome;
mod page;
mod rows;
mod searched;
mod shown;
mod status;
mod warnings;
mod written;

pub use around::around;
pub(crate) use entries::entries;
pub use entries::remark_bytes;
pub use outcome::{LEFT_OUT_BYTES, outcome, text_bytes};
pub use page::{DEFAULT_PAGE_CHARS, MAX_PAGE_BYTES, page};
pub use status::{dry_run, error, plan, status, usage};
pub use warnings::{Level, Warning, unseen_places, warning_lines, warning_list, warnings};
pub(crate) use written::UNCHECKED_NOTE;
pub use written::{UNPARSED_NOTE, brief};

/// Gives the command that saves the result with an id to `PATH`. The front end knows its own flags.
pub type Saving<'a> = &'a dyn Fn(&str) -> String;

/// The limit that never cuts anything.
pub const WHOLE: usize = usize::MAX;

/// As many whole entries as fit in `room` bytes, and how many that is.
pub fn take_fitting(entries: impl IntoIterator<Item = String>, room: usize) -> (String, usize) {
    let mut text = String::new();
    let mut taken = 0;
    for entry in entries {
        if text.len() + entry.len() > room {
            break;
        }
        text.push_str(&entry);
        taken += 1;
    }
    (text, taken)
}

/// `worker/model`, short and on one line.
pub fn worker_and_model(worker: &str, model: Option<&str>) -> String {
    let name = model.map_or_else(|| worker.to_owned(), |model| format!("{worker}/{model}"));
    crate::display::shortened(&crate::display::one_line(&name), 80).into_owned()
}
