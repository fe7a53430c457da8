//! The contract between the pipeline and whatever judges a draft.

use serde::{Deserialize, Serialize};

use crate::{Assignment, Draft, Passage, Span};

/// A test that every draft must pass before it is cached or used.
///
/// A draft that fails gets one repair request, which names the problems. Then the next worker is
/// asked, if there is one. What is still wrong stands in [`Outcome::problems`](crate::Outcome::problems),
/// and makes the result partial. Checks also see merged answers and cached drafts. They run off the
/// async runtime, after the built-in ones.
pub trait Check: Send + Sync {
    /// The name that results give its problems, such as `numbers`.
    fn name(&self) -> &str;

    /// What is wrong with the draft. Nothing, if it passes.
    fn check(&self, assignment: &Assignment, draft: &Draft) -> Vec<Problem>;
}

/// Something that a [`Check`] found wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// The name of the check.
    pub check: String,
    /// The lines that it concerns.
    #[serde(flatten)]
    pub span: Span,
    /// What is wrong, in words that both the worker and the lead can act on.
    pub message: String,
}

impl Problem {
    /// A problem with the whole assignment.
    pub fn new(message: impl Into<String>) -> Self {
        Self { check: String::new(), span: Span::default(), message: message.into() }
    }

    /// Names the check that found it. A [`Check`]'s own problems get its name anyway.
    #[must_use]
    pub fn found_by(self, check: &str) -> Self {
        Self { check: check.to_owned(), ..self }
    }

    /// Narrows it to one passage.
    #[must_use]
    pub fn at(self, passage: &Passage) -> Self {
        self.on(passage.span())
    }

    /// Narrows it to some lines.
    #[must_use]
    pub fn on(self, span: Span) -> Self {
        Self { span, ..self }
    }
}
