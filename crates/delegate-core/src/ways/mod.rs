//! The built-in ways of working.

mod answer;
mod files;
mod items;
mod log;
mod quoting;
mod rounds;
mod rows;
mod totals;
mod value;
mod written;

use delegate_search::LinePattern;

use self::answer::Question;
use self::files::Files;
use self::items::Items;
use self::log::Logs;
use self::rows::Rows;
use self::value::ValueRule;
use self::written::{CodeDraft, NewText};
use crate::{Assignment, Code, Error, Result, Task, Way};

/// The first way that takes a task. Every task that is left is a question.
pub(crate) fn built_in(task: &Task) -> &'static dyn Way {
    let ways: [&dyn Way; 6] = [&NewText, &CodeDraft, &Rows, &Files, &Items, &Logs];
    ways.into_iter().find(|way| way.takes(task)).unwrap_or(&Question)
}

/// Refuses arguments that no way of working takes.
pub(crate) fn check(task: &Task) -> Result<()> {
    let invalid = |message: &str, action: &str| Err(Error::refused(Code::InvalidArgument, message, action));
    if let Some(Err(why)) = task.each_match.as_deref().map(LinePattern::new) {
        let action = "Put a backslash before a bracket or other sign that is meant as it is.";
        return invalid(&format!("`each_match` is no regular expression: {why}."), action);
    }
    let ways_of_dividing = [task.rows, task.each_match.is_some(), task.each_file].into_iter().filter(|is_set| *is_set);
    match ValueRule::given_in(&Assignment::for_task(task))? {
        None if task.rows => {
            invalid("`rows` needs labels or a schema.", "Give one, or leave `rows` out to ask a question.")
        }
        _ if ways_of_dividing.count() > 1 => {
            invalid("`rows`, `each_match` and `each_file` cannot be combined.", "Give only one of them.")
        }
        _ if task.each().is_some() && !task.kind.is_reading() => invalid(
            "`each_match` and `each_file` go only with a question, labels or a schema.",
            "Set the kind to extract, summarize or classify.",
        ),
        _ if task.each_match.as_deref() == Some("") => invalid("`each_match` is empty.", "Give a regular expression."),
        _ if task.after.is_some() && task.kind.is_transforming() => {
            invalid("A translation or a rewrite is no follow-up.", "Leave `after` out, and name the files.")
        }
        _ if task.is_piped() && !task.is_question() => {
            invalid("A piped log goes only with a question.", "Give it as a file.")
        }
        _ => Ok(()),
    }
}
