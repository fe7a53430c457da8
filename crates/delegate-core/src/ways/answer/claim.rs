//! Whether the sentences that a worker picked by number bear on its answer.

use std::collections::HashSet;

use delegate_search::terms;
use delegate_text::sentences::has_negation;

use crate::Assignment;

pub(super) type Terms = HashSet<String>;

pub(super) fn terms_of(text: &str) -> Terms {
    terms(text).into_iter().collect()
}

pub(super) fn shared(one: &Terms, other: &Terms) -> usize {
    one.intersection(other).count()
}

/// What a repaired answer says beyond its question.
pub(super) struct Claim<'a> {
    question: Terms,
    /// Only those that the part has too. The others are the worker's own wording.
    terms: Terms,
    has_figure: bool,
    /// Whether it names someone or something that the part never does.
    is_invented: bool,
    /// The most of its terms that an offered sentence has.
    best: usize,
    failed_quotes: &'a [String],
    /// Whether it has turned from yes to no, or back, since the failed quotes.
    is_reversed: bool,
}

impl<'a> Claim<'a> {
    /// `asked` is the repair request that `answer` replies to.
    pub fn new(part: &Assignment, asked: &'a Assignment, answer: &str) -> Self {
        let question = terms_of(&part.instruction);
        let known: Terms = part.passages.iter().flat_map(|passage| terms(passage.text())).collect();
        let said = &terms_of(answer) - &question;
        let terms = &said & &known;
        let best = asked.passages.iter().map(|sentence| shared(&terms_of(sentence.text()), &terms)).max();
        Self {
            has_figure: said.iter().any(|term| term.starts_with(|c: char| c.is_ascii_digit())),
            is_invented: names_in(answer).iter().any(|name| said.contains(name) && !known.contains(name)),
            best: best.unwrap_or(0),
            failed_quotes: asked.repair.as_deref().unwrap_or_default(),
            is_reversed: has_negation(answer) != asked.earlier_answer.as_deref().is_some_and(has_negation),
            question,
            terms,
        }
    }

    /// Whether the picked sentences together hold enough of it.
    pub fn is_covered_by(&self, picked: &[&str]) -> bool {
        let held = shared(&terms_of(&picked.join("\n")), &self.terms);
        let is_enough = held * 2 > self.terms.len() || (self.terms.len() > 2 && held * 3 >= self.terms.len());
        self.best == 0 || (is_enough && !self.is_invented)
    }

    pub fn is_borne_by(&self, sentence: &str) -> bool {
        let own = terms_of(sentence);
        let holds_most_of = |terms: &Terms| shared(&own, terms) * 2 > terms.len();
        let mut copies = self.failed_quotes.iter().filter(|quote| holds_most_of(&terms_of(quote))).peekable();
        let has_copy = copies.peek().is_some();
        // The quote failed because it gained or lost a "not", and the answer still rests on that.
        let is_refuted = copies.any(|quote| {
            shared(&own, &terms_of(quote)) * 2 >= own.len() && has_negation(quote) != has_negation(sentence)
        });
        if is_refuted && !self.is_reversed {
            return false;
        }
        match self.best {
            // "Yes", or an answer in another language, shares no word. Then the failed quote says what was meant.
            0 => !self.has_figure && (has_copy || (self.failed_quotes.is_empty() && holds_most_of(&self.question))),
            _ => shared(&own, &self.terms) * 3 > self.best,
        }
    }
}

/// The terms of capitalised words that stand beside another, as in "Carol Smith".
fn names_in(answer: &str) -> Terms {
    let words: Vec<_> = answer.split_whitespace().collect();
    let is_capitalised = |word: &&str| word.starts_with(char::is_uppercase);
    let pairs =
        words.windows(2).filter(|pair| pair.iter().all(is_capitalised) && pair[0].ends_with(char::is_alphabetic));
    pairs.flatten().flat_map(|word| terms(word)).collect()
}
