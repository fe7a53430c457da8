//! A cheap repair for an answer whose quotes are not in the sources.
//!
//! Small models are often right and cannot copy. So in place of the whole part again, the worker is
//! shown the real sentences nearest to what it wrote, and picks by number.

use delegate_text::sentences;

use super::claim::{Claim, Terms, shared, terms_of};
use crate::citations;
use crate::{Assignment, Citation, Draft, Passage};

/// How many sentences are offered for one quote, or for the answer.
const NEAREST: usize = 2;

/// The first this many quotes are looked for.
const MAX_QUOTES: usize = 6;

/// The request to pick among the nearest sentences. `None` if no sentence is near.
pub(super) fn request(part: &Assignment, failed: &Draft) -> Option<Assignment> {
    let answer = &citations::removed(failed.answer.as_deref().filter(|_| part.findings.is_empty())?, &[]);
    let mut sentences = Vec::new();
    for passage in &part.passages {
        for sentence in sentences::split(passage.text(), passage.is_line_based()) {
            let start = passage.range().start;
            let sentence = passage.with_range(start + sentence.range.start..start + sentence.range.end);
            sentences.push((terms_of(sentence.text()), sentence));
        }
    }
    let question = terms_of(&part.instruction);
    let quotes: Vec<_> = failed.evidence.iter().take(MAX_QUOTES).map(|citation| citation.quote.clone()).collect();
    let claims = quotes.iter().map(|quote| terms_of(quote)).chain([&terms_of(answer) - &question]);

    let mut offered = Vec::new();
    for claim in claims {
        offered.extend(nearest(&sentences, &claim, &question));
    }
    // A bare "yes" has no words to look for.
    if offered.is_empty() && (!quotes.is_empty() || terms_of(answer).len() > 1) {
        return None;
    }
    // The answer itself may be wrong, so what bears on the question is offered too.
    offered.extend(nearest(&sentences, &question, &question));
    if offered.is_empty() {
        return None;
    }
    offered.sort_unstable();
    offered.dedup();
    let mut picking = part.with_passages(offered.into_iter().map(|position| sentences[position].1.clone()).collect());
    (picking.repair, picking.earlier_answer) = (Some(quotes), Some(answer.to_owned()));
    Some(picking)
}

/// The positions of the sentences that share most with a claim, and then with the question.
fn nearest(sentences: &[(Terms, Passage)], claim: &Terms, question: &Terms) -> Vec<usize> {
    let score = |position: &usize| (shared(&sentences[*position].0, claim), shared(&sentences[*position].0, question));
    let mut near: Vec<_> = (0..sentences.len()).filter(|position| score(position).0 > 0).collect();
    near.sort_by_cached_key(|position| std::cmp::Reverse(score(position)));
    near.truncate(NEAREST);
    near
}

/// The reply as a draft for the whole part. A number cannot fail to verify, so a picked sentence is
/// kept only if it bears on the answer.
pub(super) fn accept(part: &Assignment, asked: &Assignment, mut reply: Draft) -> Draft {
    // A number in its answer would be that of an offered sentence, and not of a quote.
    reply.answer = reply.answer.map(|answer| citations::removed(&answer, &[]));
    let is_picked = |sentence: &Passage, citation: &Citation| {
        sentence.name() == citation.source && sentence.text() == citation.quote
    };
    let picked = |sentence: &&Passage| reply.evidence.iter().any(|citation| is_picked(sentence, citation));
    let picked: Vec<_> = asked.passages.iter().filter(picked).map(Passage::text).collect();
    let subject = terms_of(&format!("{} {}", part.instruction, asked.earlier_answer.as_deref().unwrap_or_default()));
    let answer = match reply.answer.take().filter(|answer| !answer.trim().is_empty()) {
        Some(answer) => answer,
        // A pick alone says that the sentence is the answer.
        None if shared(&terms_of(&picked.join(" ")), &subject) > 0 => picked.join(" "),
        None => {
            let withdrawn = "The worker withdrew an answer for which it had no real quote.".to_owned();
            return Draft { evidence: Vec::new(), uncertainties: vec![withdrawn], ..reply };
        }
    };
    let claim = Claim::new(part, asked, &answer);
    let is_covered = claim.is_covered_by(&picked);
    reply.evidence.retain_mut(|citation| {
        let Some(sentence) = asked.passages.iter().find(|sentence| is_picked(sentence, citation)) else { return true };
        point_into(part, sentence, citation);
        is_covered && claim.is_borne_by(sentence.text())
    });
    Draft { answer: Some(answer), ..reply }
}

fn point_into(part: &Assignment, sentence: &Passage, citation: &mut Citation) {
    let holder = part.passages.iter().find(|passage| passage.overlaps(sentence));
    citation.offset = holder.map(|passage| sentence.range().start.saturating_sub(passage.range().start));
}
