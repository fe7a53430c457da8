//! Checks a worker's quotes against the sources. The worker points; we copy.

mod figures;
mod fold;
mod locate;

use std::ops::Range;

use delegate_search::sentences;

pub(crate) use figures::unsupported;
pub use figures::{Figure, Figures};
pub(crate) use fold::Folded;
pub(crate) use locate::{Located, Locator};

use crate::{Citation, Evidence, Passage, Rejected};

/// Looks each citation up in the passages. Returns the source's own text for those that are there,
/// and the reason for those that are not.
///
/// A quote matches when it equals source text after folding white space, line ends, Unicode normal
/// forms, letter case, quotation marks, dashes and full-width forms, and neither starts nor ends
/// inside a run of digits or Latin letters.
pub fn verify(passages: &[Passage], citations: &[Citation]) -> (Vec<Evidence>, Vec<Rejected>) {
    let (located, rejected) = Locator::new(passages).locate_all(citations);
    (located.iter().map(Located::to_evidence).collect(), rejected)
}

impl Passage {
    /// Whether the source is a log, code or a table, where a quote is widened to its line.
    pub fn is_line_based(&self) -> bool {
        sentences::is_line_based(self.name())
    }

    /// What a quote of `range` in this passage's text would be widened to, within the passage.
    /// A range that is not within the text comes back as it is.
    pub fn widened(&self, range: Range<usize>) -> Range<usize> {
        if self.text().get(range.clone()).is_none() {
            return range;
        }
        sentences::widen(self.text(), range, self.is_line_based())
    }
}
