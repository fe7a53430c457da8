//! A draft whose quotes have been looked up, and the check that it has some.

use crate::evidence::{Located, Locator};
use crate::ways::quoting::{QUOTES, no_usable_quote};
use crate::{Assignment, Check, Draft, Problem, RejectReason, Rejected};

#[derive(Clone, Debug, Default)]
pub(super) struct Finding {
    /// `None` where the part held nothing relevant.
    pub answer: Option<String>,
    pub evidence: Vec<Located>,
    pub rejected: Vec<Rejected>,
}

impl Finding {
    pub fn of(assignment: &Assignment, draft: &Draft) -> Self {
        let (evidence, rejected) = Locator::new(&assignment.passages).locate_all(&draft.evidence);
        Self { answer: answer_of(draft).map(str::to_owned), evidence, rejected }
    }

    pub fn is_relevant(&self) -> bool {
        !self.evidence.is_empty()
    }
}

fn answer_of(draft: &Draft) -> Option<&str> {
    draft.answer.as_deref().filter(|answer| !answer.trim().is_empty())
}

/// An answer needs at least one quote that is in the sources.
pub(super) struct Quotes;

impl Check for Quotes {
    fn name(&self) -> &str {
        QUOTES
    }

    fn check(&self, assignment: &Assignment, draft: &Draft) -> Vec<Problem> {
        let mut locator = Locator::new(&assignment.passages);
        // A merge replaces the answers that it was given, so it must have one of its own.
        let is_merge = !assignment.findings.is_empty();
        let mut abstains = answer_of(draft).is_none();
        if abstains && is_merge {
            return vec![no_usable_quote()];
        }
        for citation in &draft.evidence {
            match locator.locate(citation, |_| 0) {
                Ok(_) => return Vec::new(),
                Err(reason) => abstains &= reason == RejectReason::Empty,
            }
        }
        if abstains { Vec::new() } else { vec![no_usable_quote()] }
    }
}
