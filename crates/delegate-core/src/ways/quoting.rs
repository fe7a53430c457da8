//! What the ways that rest on quotes have in common.

use crate::display::counted;
use crate::error::DO_IT_YOURSELF;
use crate::{Assignment, Code, Coverage, Error, Outcome, Problem, Rejected, report, split};

/// The name of the check that a draft's claims rest on words of the sources.
pub(super) const QUOTES: &str = "quotes";

/// A repair request names at most this many of the quotes that failed.
const MAX_NAMED_QUOTES: usize = 20;

pub(super) fn no_usable_quote() -> Problem {
    Problem::new("It had no usable quote from the sources. Copy each quote character for character.").found_by(QUOTES)
}

/// The part again, with the quotes that failed.
pub(super) fn with_rejected(part: &Assignment, rejected: &[Rejected]) -> Assignment {
    let quotes = rejected.iter().take(MAX_NAMED_QUOTES).map(|rejected| rejected.quote.clone());
    Assignment { repair: Some(quotes.collect()), ..part.clone() }
}

pub(super) fn no_verified_evidence(rejected: &[Rejected]) -> Error {
    let message = format!(
        "The worker's answer had no usable quote from the sources, even after a repair request ({} rejected).",
        counted(rejected.len(), "quote")
    );
    Error::failed(Code::NoVerifiedEvidence, message, DO_IT_YOURSELF).sent(Some(true))
}

pub(super) fn halve(part: &Assignment) -> Option<[Assignment; 2]> {
    let halves = split::halve(&part.passages).filter(|_| part.findings.is_empty())?;
    Some(halves.map(|passages| Assignment { passages, is_part: true, ..part.clone() }))
}

pub(super) fn nothing_found(outcome: &Outcome) -> String {
    let Coverage { parts, read, .. } = outcome.coverage;
    match read {
        0 => "Nothing was read.".to_owned(),
        _ => format!("Nothing relevant was found ({read} of {parts} parts read).{}", report::unseen_places(outcome)),
    }
}
