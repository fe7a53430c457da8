//! A program's own rules.

use crate::error::DO_IT_YOURSELF;
use crate::{Code, Error, Passage, Task};

/// A rule that an embedding program adds to the pipeline.
///
/// Policies run after the built-in checks and in the order added, so one can refuse a task but never
/// lift a refusal. They also run before the cache, so a refused task gets no cached answer.
pub trait Policy: Send + Sync {
    /// Judges a task before any file is read.
    fn before_reading(&self, _task: &Task) -> Result<(), Refusal> {
        Ok(())
    }

    /// Judges the masked text of every source before any is sent.
    fn before_sending(&self, _task: &Task, _sources: &[Passage]) -> Result<(), Refusal> {
        Ok(())
    }
}

/// A policy's reason, in a sentence for the lead. It becomes an [`Error`] with [`Code::PolicyRefused`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::refused(Code::PolicyRefused, refusal.0, DO_IT_YOURSELF)
    }
}
