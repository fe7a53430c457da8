//! The built-in ways of working.

mod answer;
mod items;
mod log;
mod quoting;
mod rounds;
mod rows;
mod value;
mod written;

use self::answer::Question;
use self::items::Items;
use self::log::Logs;
use self::rows::Rows;
use self::value::ValueRule;
use self::written::{CodeDraft, NewText};
use crate::{Assignment, Code, Error, Result, Task, Way};

/// The first way that takes a task. Every task that is left is a question.
pub(crate) fn built_in(task: &Task) -> &'static dyn Way {
    let ways: [&dyn Way; 5] = [&NewText, &CodeDraft, &Rows, &Items, &Logs];
    ways.into_iter().find(|way| way.takes(task)).unwrap_or(&Question)
}

/// Refuses arguments that no way of working takes.
pub(crate) fn check(task: &Task) -> Result<()> {
    let invalid = |message: &str, action: &str| Err(Error::refused(Code::InvalidArgument, message, action));
    match ValueRule::given_in(&Assignment::for_task(task))? {
        None if task.rows => {
            invalid("`rows` needs labels or a schema.", "Give one, or leave `rows` out to ask a question.")
        }
        _ if task.is_piped() && !task.is_question() => {
            invalid("A piped log goes only with a question.", "Give it as a file.")
        }
        _ => Ok(()),
    }
}
