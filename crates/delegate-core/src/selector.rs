//! The contract between the pipeline and whatever finds the passages that are worth sending.

use std::ops::RangeInclusive;

/// Picks what a worker should read first, when a task is searched.
///
/// A selector sees masked text and returns only line numbers, so it cannot leak what a root or the
/// mask withholds. It runs off the async runtime, and may block.
pub trait Selector: Send + Sync {
    /// The lines that bear on the query, best first.
    fn select(&self, query: &Query, sources: &dyn Sources) -> Vec<Selected>;
}

/// What is looked for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Query {
    /// The task's instruction.
    pub question: String,
    /// Phrases in the sources' own words, from the caller or the worker.
    pub phrases: Vec<String>,
}

/// The sources of a searched task. They may be far too large to hold at once.
pub trait Sources: Sync {
    /// Calls `visit` with the number, the name and the masked text of each source, from several threads.
    fn scan(&self, visit: &(dyn Fn(usize, &str, &str) + Sync));
}

/// Some lines that are worth sending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selected {
    /// The number that [`Sources::scan`] gave their source.
    pub source: usize,
    /// The lines, counting from 1.
    pub lines: RangeInclusive<usize>,
}
