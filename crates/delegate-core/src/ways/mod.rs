//! The ways of working. Each says how to split, what to check and how to combine, and none imports another.

mod answer;
mod citations;
mod items;
mod log;
mod quoting;
mod rows;
mod value;
mod written;

use self::answer::Answer;
use self::items::Items;
use self::log::Log;
use self::rows::Rows;
use self::value::ValueRule;
use self::written::Whole;
use self::written::Written;
use crate::pipeline::job::Job;
use crate::pipeline::way::Way;
use crate::{Code, Error, Result, Task};

/// Refuses arguments that no way of working takes.
pub(crate) fn check(task: &Task) -> Result<()> {
    let invalid = |message: &str, action: &str| Err(Error::refused(Code::InvalidArgument, message, action));
    match ValueRule::of(task)? {
        None if task.rows => {
            invalid("`rows` needs labels or a schema.", "Give one, or leave `rows` out to ask a question.")
        }
        _ if task.piped.is_some() && !task.is_question() => {
            invalid("A piped log goes only with a question.", "Give it as a file.")
        }
        _ => Ok(()),
    }
}

/// The way of working for a task whose files have been listed.
pub(crate) fn choose(job: &Job) -> Result<Box<dyn Way>> {
    if job.task.kind.is_transforming() {
        return Ok(Box::<Written>::default());
    }
    if !job.task.kind.is_reading() {
        return Ok(Box::new(Whole));
    }
    Ok(match ValueRule::of(&job.task)? {
        Some(rule) if job.task.rows => Box::new(Rows::new(rule)),
        Some(rule) => Box::new(Items(rule)),
        None => match Log::around(Answer, job) {
            Some(log) => Box::new(log),
            None => Box::new(Answer),
        },
    })
}
