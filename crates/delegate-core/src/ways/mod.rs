//! The ways of working. Each says how to split, what to check and how to combine, and none imports another.

mod answer;
mod items;
mod quoting;
mod value;
mod written;

use self::answer::Answer;
use self::items::Items;
use self::value::ValueRule;
use self::written::Written;
use crate::pipeline::job::Job;
use crate::pipeline::way::Way;
use crate::{Result, Task};

/// Refuses arguments that no way of working takes.
pub(crate) fn check(task: &Task) -> Result<()> {
    ValueRule::of(task).map(drop)
}

/// The way of working for a task whose files have been listed.
pub(crate) fn choose(job: &Job) -> Result<Box<dyn Way>> {
    if !job.task.kind.is_reading() {
        return Ok(Box::<Written>::default());
    }
    Ok(match ValueRule::of(&job.task)? {
        Some(rule) => Box::new(Items(rule)),
        None => Box::new(Answer),
    })
}
