//! The contract between the pipeline and whatever finds the passages that are worth sending.

use std::ops::Range;

use crate::Sources;

/// Picks what a worker should read first, when a task is searched.
///
/// A selector sees masked text and returns only ranges, so it cannot leak what a root or the mask
/// withholds. It runs off the async runtime, and may block. It is asked again whenever the worker
/// has further phrases, and what has been sent by then is not sent twice.
pub trait Selector: Send + Sync {
    /// The text that bears on the query, best first.
    fn select(&self, query: &Query, sources: &Sources) -> Vec<Selected>;
}

/// What is looked for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Query {
    /// The task's instruction.
    pub question: String,
    /// Phrases in the sources' own words, from the caller or the worker.
    pub phrases: Vec<String>,
    /// The most characters that the task will send, so there is no need to select more.
    pub max_chars: usize,
}

/// Some text that is worth sending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selected {
    /// The number that [`Sources::scan`] gave its source.
    pub source: usize,
    /// Its bytes in the text that came with that number.
    pub range: Range<usize>,
}
