//! What the ways that rest on quotes have in common.

use crate::DO_IT_YOURSELF;
use crate::display::counted;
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
    let mut again = part.clone();
    again.repair = Some(quotes.collect());
    again
}

pub(super) fn no_verified_evidence(rejected: &[Rejected]) -> Error {
    let message = format!(
        "The worker's answer had no usable quote from the sources, even after a repair request ({} rejected).",
        counted(rejected.len(), "quote")
    );
    Error::failed(Code::NoVerifiedEvidence, message, DO_IT_YOURSELF).sent(Some(true))
}

/// Two halves of a part, each as an exchange. A merge has none.
pub(super) fn halve<E>(part: &Assignment, exchange_for: impl Fn(Assignment) -> E) -> Option<[E; 2]> {
    let halves = split::halve(&part.passages).filter(|_| part.findings.is_empty())?;
    Some(halves.map(|passages| {
        let mut half = part.with_passages(passages);
        half.is_part = true;
        exchange_for(half)
    }))
}

pub(super) fn nothing_found(outcome: &Outcome) -> String {
    let Coverage { parts, read, .. } = outcome.coverage;
    match read {
        0 => "Nothing was read.".to_owned(),
        _ => format!("Nothing relevant was found ({read} of {parts} parts read).{}", report::unseen_places(outcome)),
    }
}
