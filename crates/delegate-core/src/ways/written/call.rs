//! What tells one call from another, and what its reply has for each segment.

use std::sync::Arc;

use crate::Assignment;

/// What a draft has for one unit.
#[derive(Clone, Copy)]
pub(super) struct Reply<'a> {
    pub number: usize,
    pub unit: usize,
    pub source: &'a str,
    pub written: Option<&'a str>,
    /// What the worker put after it, to say that a difference is meant.
    pub mark: &'static str,
}

/// The halves of a call share its text, and so its address.
pub(super) fn address(part: &Assignment) -> usize {
    part.passages.first().map_or(0, |passage| Arc::as_ptr(&passage.source).addr())
}
