//! The check that a short answer's quotes are the ones that state it.
//!
//! A small model often has the right answer and quotes the sentence beside it.

use delegate_text::sentences;

use super::claim::{shared, terms_of};
use crate::Located;
use crate::citations;
use crate::{Assignment, Draft, Kind, Passage, Problem};

/// The check's name in results.
pub(super) const BEARING: &str = "bearing";

/// A longer answer is in the worker's own words, and no one sentence is expected to hold it.
const MAX_TERMS: usize = 5;

/// Fails only where no quote has a word of the answer, and another sentence about the question has them all.
pub(super) fn quotes_beside_the_answer(part: &Assignment, draft: &Draft, quotes: &[Located]) -> Option<Problem> {
    let is_plain_question = part.kind == Kind::Extract && part.findings.is_empty() && !part.has_counts;
    let answer = draft.answer.as_deref().filter(|_| is_plain_question)?;
    let question = terms_of(&part.instruction);
    let claim = &terms_of(&citations::removed(answer, &[])) - &question;
    if !(1..=MAX_TERMS).contains(&claim.len()) {
        return None;
    }
    let touches = |text: &str| shared(&terms_of(text), &claim) > 0;
    if quotes.is_empty()
        || quotes.iter().any(|quote| touches(quote.sentence.text()) || touches(&quote.sentence.context()))
    {
        return None;
    }
    // A small number is as likely a count of the quotes as a fact that stands elsewhere.
    let may_be_a_count = claim.iter().all(|term| term.len() < 3 && term.bytes().all(|byte| byte.is_ascii_digit()));
    let states_it = |sentence: &str| {
        let own = terms_of(sentence);
        claim.is_subset(&own) && shared(&own, &question) > usize::from(may_be_a_count)
    };
    let holds_it = |passage: &Passage| {
        let text = passage.text();
        sentences::split(text, passage.is_line_based()).any(|sentence| states_it(&text[sentence.range]))
    };
    let problem = || Problem::new("Its quotes do not state the answer, though another sentence may.").found_by(BEARING);
    part.passages.iter().any(holds_it).then(problem)
}
