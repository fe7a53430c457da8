//! A cheap repair for an answer whose quotes are not in the sources.
//!
//! Small models are often right and cannot copy. So in place of the whole part again, the worker is
//! shown the real sentences nearest to what it wrote, and picks by number.

use std::collections::HashSet;

use delegate_search::{sentences, terms};

use crate::ways::citations;
use crate::{Assignment, Citation, Draft, Passage};

/// How many sentences are offered for one quote, or for the answer.
const NEAREST: usize = 2;

/// The first this many quotes are looked for.
const MAX_QUOTES: usize = 6;

type Terms = HashSet<String>;

fn terms_of(text: &str) -> Terms {
    terms(text).into_iter().collect()
}

fn shared(one: &Terms, other: &Terms) -> usize {
    one.intersection(other).count()
}

/// The request to pick among the nearest sentences. `None` if no sentence is near.
pub(super) fn request(part: &Assignment, failed: &Draft) -> Option<Assignment> {
    let answer = &citations::removed(failed.answer.as_deref().filter(|_| part.findings.is_empty())?, &[]);
    let mut sentences = Vec::new();
    for passage in &part.passages {
        for sentence in sentences::split(passage.text(), passage.is_line_based()) {
            let start = passage.range.start;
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
    if offered.is_empty() {
        return None;
    }
    // The answer itself may be wrong, so what bears on the question is offered too.
    offered.extend(nearest(&sentences, &question, &question));
    offered.sort_unstable();
    offered.dedup();
    Some(Assignment {
        passages: offered.into_iter().map(|position| sentences[position].1.clone()).collect(),
        repair: Some(quotes),
        earlier_answer: Some(answer.to_owned()),
        ..part.clone()
    })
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
    let Some(answer) = reply.answer.as_deref().filter(|answer| !answer.trim().is_empty()) else {
        let withdrawn = "The worker withdrew an answer for which it had no real quote.".to_owned();
        return Draft { evidence: Vec::new(), uncertainties: vec![withdrawn], ..reply };
    };
    let claim = &terms_of(answer) - &terms_of(&part.instruction);
    let offered: Vec<_> = asked.passages.iter().map(|sentence| terms_of(sentence.text())).collect();
    let best = offered.iter().map(|sentence| shared(sentence, &claim)).max().unwrap_or(0);
    let has_figure = claim.iter().any(|term| term.starts_with(|c: char| c.is_ascii_digit()));
    let quotes: Vec<_> = asked.repair.iter().flatten().map(|quote| terms_of(quote)).collect();
    let bears = |sentence: &Terms| match best {
        // "Yes", or an answer in another language, shares no word. Then the failed quote says what was meant.
        0 => !has_figure && quotes.iter().any(|quote| shared(sentence, quote) * 2 > quote.len()),
        _ => shared(sentence, &claim) * 3 > best,
    };
    reply.evidence.retain_mut(|citation| {
        let is_picked = |sentence: &Passage| sentence.name() == citation.source && sentence.text() == citation.quote;
        let Some(position) = asked.passages.iter().position(is_picked) else { return true };
        point_into(part, &asked.passages[position], citation);
        bears(&offered[position])
    });
    reply
}

fn point_into(part: &Assignment, sentence: &Passage, citation: &mut Citation) {
    let holder = part.passages.iter().find(|passage| passage.overlaps(sentence));
    citation.offset = holder.map(|passage| sentence.range.start.saturating_sub(passage.range.start));
}
