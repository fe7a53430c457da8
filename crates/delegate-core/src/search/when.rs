//! Which tasks are searched.

use delegate_search::MAX_PHRASES;

use crate::pipeline::job::Job;
use crate::{Code, Error, Result, Task};

const MAX_PHRASE_CHARS: usize = 500;

/// The most files that are listed for a search. `max_files` bounds those that are sent.
pub(crate) const MAX_SEARCHED_FILES: usize = 1_000_000;

/// Refuses phrases that cannot be searched for.
pub(crate) fn check(task: &Task) -> Result<()> {
    let refuse = |message: String, action: &str| Err(Error::refused(Code::InvalidArgument, message, action));
    if task.search.len() > MAX_PHRASES || task.search.iter().any(|phrase| phrase.chars().count() > MAX_PHRASE_CHARS) {
        let message = format!("`search` takes at most {MAX_PHRASES} phrases of {MAX_PHRASE_CHARS} characters.");
        return refuse(message, "Give a few short phrases in the sources' own words.");
    }
    if task.each_match.is_some() && is_asked_for(task) {
        return refuse(
            "`each_match` answers every match, so it cannot be combined with `search`.".to_owned(),
            "Leave one of them out.",
        );
    }
    if task.rows && is_asked_for(task) {
        return refuse(
            "`rows` answers every row, so it cannot be combined with `search`.".to_owned(),
            "Leave one of them out.",
        );
    }
    Ok(())
}

pub(crate) fn is_asked_for(task: &Task) -> bool {
    task.search.iter().any(|phrase| !phrase.trim().is_empty())
}

/// Adds to a refusal for size or budget that a search would need less.
pub(crate) fn suggest(task: &Task) -> impl Fn(Error) -> Error + use<> {
    let would_help = !is_asked_for(task) && !task.rows && task.each().is_none();
    move |mut error| {
        if would_help && matches!(error.code, Code::InputTooLarge | Code::BudgetExhausted) {
            error
                .action
                .push_str(" Or give `search` a few phrases in the sources' own words, to send only the best matches.");
        }
        error
    }
}

/// A search takes a call too, so it is no way out for a task of one part.
pub(crate) fn suggest_for_parts(job: &Job, parts: usize, error: Error) -> Error {
    if parts > 1 { suggest(&job.task)(error) } else { error }
}
