//! A draft whose quotes have been looked up.

use super::compute::Sums;
use super::show::{MAX_SPANS, seen_of};
use crate::citations;
use crate::{Assignment, Draft, Rejected};
use crate::{Located, Locator};

#[derive(Clone, Debug, Default)]
pub(in crate::ways) struct Finding {
    /// `None` where the part held nothing relevant. Its citations count in `evidence`.
    pub answer: Option<String>,
    pub evidence: Vec<Located>,
    pub rejected: Vec<Rejected>,
    pub uncertainties: Vec<String>,
    /// The spans that the worker named, and whether it saw some text of any.
    pub show: Vec<String>,
    has_shown: bool,
    pub(super) sums: Sums,
    /// Whether it answers from a query or a comparison.
    has_computed: bool,
}

impl Finding {
    pub fn of(assignment: &Assignment, draft: &Draft) -> Self {
        let has_computed = assignment.rounds.iter().any(|round| round.has_computed);
        let plain = has_computed.then(|| without_quotes_of_results(assignment, draft));
        let draft = plain.as_ref().unwrap_or(draft);
        let mut finding = Self { uncertainties: draft.uncertainties.clone(), ..Self::default() };
        finding.show.clone_from(&draft.show);
        finding.has_shown =
            draft.show.iter().take(MAX_SPANS).any(|span| !seen_of(span, &assignment.passages).0.is_empty());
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
        finding.sums = Sums::of(assignment, &draft.compute, &finding.evidence);
        finding.has_computed = has_computed && finding.answer.is_some();
        finding
    }

    pub fn is_relevant(&self) -> bool {
        // Spans stand in for quotes only if none was tried: one that is not in the sources needs its repair.
        !self.evidence.is_empty() || ((self.has_shown || self.has_computed) && self.rejected.is_empty())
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

/// A worker may cite what a query gave, or quote it. That is no source's text, and the result has all of it anyway.
fn without_quotes_of_results(assignment: &Assignment, draft: &Draft) -> Draft {
    let blocks = || assignment.rounds.iter().flat_map(|round| &round.blocks);
    let mut locator = Locator::new(&assignment.passages);
    let (mut plain, mut numbers) = (Draft { evidence: Vec::new(), ..draft.clone() }, Vec::new());
    for (citation, found) in draft.evidence.iter().zip(locator.locate_each(&draft.evidence)) {
        let is_ours =
            found.is_err() && blocks().any(|block| !block.is_source && block.text.contains(citation.quote.trim()));
        plain.evidence.extend((!is_ours).then(|| citation.clone()));
        numbers.push((!is_ours).then_some(plain.evidence.len()));
    }
    plain.answer = plain.answer.map(|answer| citations::moved(&answer, &numbers));
    plain
}
