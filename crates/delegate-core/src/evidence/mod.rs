//! Checks a worker's quotes against the sources. The worker points; we copy.

mod candidates;
mod locate;
mod located;
mod now;

pub use locate::Locator;
pub use located::Located;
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
