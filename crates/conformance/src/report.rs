//! The rules, and which of them a worker broke.

use std::fmt;

/// Something that the pipeline relies on in a worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rule {
    /// The profile has a name, a kind and no limit of zero, and `check` passes.
    Profile,
    /// Each declared kind gives text, or quotes that are in the sources. A schema or labels give
    /// items, or the error `unsupported_kind`.
    Kinds,
    /// Chinese text and names come through undamaged.
    Chinese,
    /// Usage that is unknown is `None`, never zero, and no cost is negative.
    Usage,
    /// Dropping a call stops its work, and the next call is served.
    Cancellation,
    /// A call does not block the runtime, so a timeout can end it, and its deadline ends no other call.
    Timeouts,
    /// Calls overlap up to the profile's concurrency, and each gets its own answer.
    Concurrency,
    /// Nothing of one task shows in the answer to a later one.
    NoMemory,
}

impl Rule {
    /// Every rule, in the order that they are checked.
    pub const ALL: [Self; 8] = [
        Self::Profile,
        Self::Kinds,
        Self::Chinese,
        Self::Usage,
        Self::Cancellation,
        Self::Timeouts,
        Self::Concurrency,
        Self::NoMemory,
    ];
}

/// One broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The rule.
    pub rule: Rule,
    /// What the worker did.
    pub detail: String,
}

/// Every rule that a worker broke. It prints one a line, also through `unwrap`.
#[derive(Clone, PartialEq, Eq)]
pub struct Failures(pub Vec<Failure>);

impl fmt::Display for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the worker does not conform:")?;
        self.0.iter().try_for_each(|Failure { rule, detail }| write!(f, "\n  {rule:?}: {detail}"))
    }
}

impl fmt::Debug for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failures {}

/// The finding on one rule: what the worker did wrong, if anything.
pub(crate) type Verdict<T = ()> = Result<T, String>;

pub(crate) fn require(holds: bool, otherwise: impl Into<String>) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}
