//! Scores each sentence by the instruction's terms: in it, in its paragraph, and on both sides of it.

use crate::Text;

use super::layout;
use super::sentence::Sentence;
use crate::bm25::rarity;
use crate::names::{LABEL, labels};
use crate::query::{Query, Role, Term};

/// Only this many of the rarest terms count, which bounds the work for a long instruction.
const MAX_TERMS: usize = 48;

/// What a term in the paragraph counts, against one in the sentence itself.
const PARAGRAPH_WEIGHT: f32 = 2.0;

/// How many occurrences a term in the heading stands for.
const HEADING_TIMES: f32 = 0.9;

/// A subject is named and then discussed, so the text before a sentence says more than the text after.
const BEFORE_SHARE: f32 = 0.75;

/// What a sentence gains by putting a number before a term, when the question is "how many".
const COUNTED: f32 = 1.5;

/// How a term's worth grows with its occurrences and its rarity.
struct Curve {
    /// The number of occurrences that gives half of the most.
    half: f32,
    rarity_power: f32,
}

// A fact is found by one rare word, and a discussion by words that keep coming back.
const DIRECT: Curve = Curve { half: 1.0, rarity_power: 1.0 };
const TOPICAL: Curve = Curve { half: 2.0, rarity_power: 0.8 };

/// How well a sentence matches, in two ways. The best sentence has 1 in each.
#[derive(Clone, Copy, Default)]
pub(super) struct Score {
    /// By the terms in it, its paragraph and its heading. This finds a single fact.
    pub direct: f32,
    /// By the terms on both sides of it. This finds a discussion, which seldom repeats its subject.
    pub topical: f32,
    /// Whether the sentence or its heading holds a term. Otherwise it is only context.
    pub is_match: bool,
    /// Whether it is the best of the sentences that hold some term of the subject.
    pub is_best_for_a_term: bool,
}

/// A term that occurs.
struct Found {
    role: Role,
    /// A version or a code. Under a heading that has it, all is about it, even if one sentence repeats it.
    names_a_section: bool,
    /// The sentences that hold it, and how often each does.
    holders: Vec<(usize, f32)>,
}

impl Found {
    fn is_subject(&self) -> bool {
        self.role.is_subject()
    }

    /// What some number of occurrences is worth, as in BM25: more for a rare term, and less for each repeat.
    fn worth(&self, sentence_count: usize, Curve { half, rarity_power }: Curve) -> impl Fn(f32) -> f32 {
        let weight = match self.role {
            Role::Character | Role::Framing => 0.2,
            Role::Name => 0.0,
            Role::Pair => 0.4,
            Role::Subject | Role::Identifier => 1.0,
        };
        let most = weight * rarity(self.holders.len(), sentence_count).powf(rarity_power);
        move |times| most * times / (times + half)
    }

    fn times_in_each(&self, sentence_count: usize) -> Vec<f32> {
        let mut times = vec![0.0; sentence_count];
        self.holders.iter().for_each(|&(index, own)| times[index] = own);
        times
    }
}

/// One score for each sentence, or none if no term of the subject occurs. `standings` has a factor for each source.
pub(super) fn of(query: &Query, sources: &[Text], standings: &[f32], sentences: &[Sentence]) -> Vec<Score> {
    let terms = find_terms(query, sources, sentences);
    if terms.is_empty() {
        return Vec::new();
    }
    let mut scores = vec![Score::default(); sentences.len()];
    add_direct(&mut scores, &terms, sources, sentences);
    add_topical(&mut scores, &terms, &layout::carries(sources, sentences));
    for (score, sentence) in scores.iter_mut().zip(sentences) {
        let is_counted = query.asks_for_a_count && score.is_match && counts_a_term(query, sentence.text(sources));
        score.direct *= standings[sentence.source] * if is_counted { COUNTED } else { 1.0 };
        score.topical *= standings[sentence.source];
    }
    let best = |of: fn(&Score) -> f32| scores.iter().map(of).fold(f32::MIN_POSITIVE, f32::max);
    let (direct, topical) = (best(|score| score.direct), best(|score| score.topical));
    for score in &mut scores {
        score.direct /= direct;
        score.topical /= topical;
    }
    for term in terms.iter().filter(|term| term.is_subject()) {
        let holders = term.holders.iter().map(|&(index, _)| index);
        if let Some(index) = holders.min_by(|&a, &b| scores[b].direct.total_cmp(&scores[a].direct)) {
            scores[index].is_best_for_a_term = true;
        }
    }
    scores
}

/// Whether one of the two words before a term is a number, as in "5,500 total employees". A year is none.
fn counts_a_term(query: &Query, sentence: &str) -> bool {
    let is_count = |word: &str| {
        let is_year = word.len() == 4 && (word.starts_with("19") || word.starts_with("20"));
        word.starts_with(|c: char| c.is_ascii_digit())
            && word.bytes().all(|byte| byte.is_ascii_digit() || byte == b',')
            && !is_year
            && !word.ends_with(',')
    };
    let mut is_counted = false;
    query.find_in(sentence, |hit| {
        is_counted |= sentence[..hit.range.start].split_whitespace().rev().take(2).any(is_count);
    });
    is_counted
}

fn add_direct(scores: &mut [Score], terms: &[Found], sources: &[Text], sentences: &[Sentence]) {
    let (paragraphs, sections) = (layout::paragraphs(sources, sentences), layout::sections(sources, sentences));
    for term in terms {
        let (worth, times) = (term.worth(scores.len(), DIRECT), term.times_in_each(scores.len()));
        for paragraph in &paragraphs {
            let shared = PARAGRAPH_WEIGHT * worth(times[paragraph.clone()].iter().sum());
            scores[paragraph.clone()].iter_mut().for_each(|score| score.direct += shared);
        }
        let mut add_match = |index: usize, worth: f32| {
            scores[index].direct += worth;
            scores[index].is_match = true;
        };
        term.holders.iter().for_each(|&(index, own)| add_match(index, worth(own)));
        // "Decisions" heads a list of which no item says "decision".
        for section in &sections {
            let others = || section.clone().filter(|&index| times[index] == 0.0);
            if times[section.start - 1] >= 1.0 && (term.names_a_section || others().count() == section.len()) {
                others().for_each(|index| add_match(index, (1.0 + PARAGRAPH_WEIGHT) * worth(HEADING_TIMES)));
            }
        }
    }
}

fn add_topical(scores: &mut [Score], terms: &[Found], carries: &[f32]) {
    // Arithmetic on the tiny floats that a pull would fade to is very slow.
    let fade = |pull: f32, carry: f32| if pull < 1e-4 { 0.0 } else { pull * carry };
    let count = scores.len();
    let (mut before, mut after) = (vec![0.0f32; count], vec![0.0f32; count]);
    for term in terms {
        let (worth, times) = (term.worth(count, TOPICAL), term.times_in_each(count));
        let (mut forward, mut backward) = (0.0, 0.0);
        for (index, mirrored) in (0..count).zip((0..count).rev()) {
            forward = fade(forward, carries[index]) + times[index];
            before[index] += worth(forward);
            backward += times[mirrored];
            after[mirrored] += worth(backward);
            backward = fade(backward, carries[mirrored]);
        }
    }
    // As a product, this rewards text between matches and not text beside a lone one.
    for ((score, before), after) in scores.iter_mut().zip(before).zip(after) {
        score.topical = before.powf(BEFORE_SHARE) * after.powf(1.0 - BEFORE_SHARE);
    }
}

fn find_terms(query: &Query, sources: &[Text], sentences: &[Sentence]) -> Vec<Found> {
    let unseen = |term: &Term| Found {
        role: Role::Character,
        names_a_section: matches!(term, Term::Exact(word) if !word.chars().all(char::is_alphabetic)),
        holders: Vec::new(),
    };
    let mut terms: Vec<_> = query.terms.iter().map(unseen).collect();
    query.all_wanted().for_each(|(term, role)| terms[term].role = terms[term].role.max(role));
    let labels: Vec<_> = sources.iter().map(|source| labels(query, source.name)).collect();
    for (index, sentence) in sentences.iter().enumerate() {
        query.find_in(sentence.text(sources), |hit| {
            let once = if labels[sentence.source].contains(&hit.term) { LABEL / 10.0 } else { 1.0 };
            match terms[hit.term].holders.last_mut() {
                Some((holder, times)) if *holder == index => *times += once,
                _ => terms[hit.term].holders.push((index, once)),
            }
        });
    }
    terms.retain(|term| !term.holders.is_empty());
    terms.sort_by_key(|term| (!term.is_subject(), term.holders.len()));
    let has_subject = terms.first().is_some_and(Found::is_subject);
    terms.truncate(if has_subject { MAX_TERMS } else { 0 });
    terms
}
