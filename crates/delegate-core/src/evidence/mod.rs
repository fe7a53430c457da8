//! Checks a worker's quotes against the sources. The worker points; we copy.

mod candidates;
mod cues;
mod figures;
mod fold;
mod locate;
mod located;
mod markup;
mod matching;
mod now;
mod widen;

use std::ops::Range;

use delegate_search::sentences;

pub use figures::{Figure, Figures};
pub(crate) use locate::Locator;
pub(crate) use located::Located;
pub(crate) use markup::{Dialect, after_comment_leader, as_read};
pub(crate) use matching::Forms;
pub(crate) use now::Stored;
pub use now::{Anchor, QuoteNow, QuoteState};

use crate::{Citation, Evidence, Passage, Rejected};

/// Looks each citation up in the passages. Returns the source's own text for those that are there,
/// and the reason for those that are not.
///
/// A quote matches when it equals source text after folding white space, line ends, Unicode normal
/// forms, letter case, quotation marks, dashes and full-width forms, and neither starts nor ends
/// inside a run of digits or Latin letters. It may leave out the source's markup, comment leaders,
/// escapes and colour codes, but no word and no sign.
pub fn verify(passages: &[Passage], citations: &[Citation]) -> (Vec<Evidence>, Vec<Rejected>) {
    let (located, rejected) = Locator::new(passages).locate_all(citations);
    (Located::to_evidence(&located), rejected)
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
