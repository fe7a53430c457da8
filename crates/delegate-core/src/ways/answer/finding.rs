//! A draft whose quotes have been looked up, and the check that it has some.

use crate::evidence::{Located, Locator};
use crate::ways::citations;
use crate::ways::quoting::{QUOTES, no_usable_quote};
use crate::{Assignment, Check, Draft, Problem, RejectReason, Rejected};

#[derive(Clone, Debug, Default)]
pub(super) struct Finding {
    /// `None` where the part held nothing relevant. Its citations count in `evidence`.
    pub answer: Option<String>,
    pub evidence: Vec<Located>,
    pub rejected: Vec<Rejected>,
    pub uncertainties: Vec<String>,
}

impl Finding {
    pub fn of(assignment: &Assignment, draft: &Draft) -> Self {
        let mut finding = Self { uncertainties: draft.uncertainties.clone(), ..Self::default() };
        let mut positions = Vec::new();
        for found in Locator::new(&assignment.passages).locate_each(&draft.evidence) {
            positions.push(found.is_ok().then_some(finding.evidence.len()));
            match found {
                Ok(quote) => finding.evidence.push(quote),
                Err(refusal) => finding.rejected.push(refusal),
            }
        }
        let distinct = Located::keep_distinct(&mut finding.evidence);
        let numbers: Vec<_> = positions.into_iter().map(|position| Some(distinct[position?] + 1)).collect();
        finding.answer = answer_of(draft).map(|answer| citations::renumbered(answer, &finding.quotes(), &numbers));
        finding
    }

    pub fn is_relevant(&self) -> bool {
        !self.evidence.is_empty()
    }

    pub fn quotes(&self) -> Vec<&str> {
        self.evidence.iter().map(|quote| quote.sentence.text()).collect()
    }

    /// The answer, for use apart from this finding's own list of quotes.
    pub fn answer_without_citations(&self) -> Option<String> {
        self.answer.as_ref().map(|answer| citations::removed(answer, &self.quotes()))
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
            match locator.locate(citation) {
                Ok(_) => return Vec::new(),
                Err(reason) => abstains &= reason == RejectReason::Empty,
            }
        }
        if abstains { Vec::new() } else { vec![no_usable_quote()] }
    }
}
