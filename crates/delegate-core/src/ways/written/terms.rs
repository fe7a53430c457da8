//! Keeps terms alike across the parts of a translation.
//!
//! The names, headings and labels that recur are translated first, in one short call. Each part is
//! then told those that it uses.

use std::collections::{BTreeMap, HashMap, HashSet};

use aho_corasick::{AhoCorasick, MatchKind};
use delegate_formats::placeholders;

use super::measure::{is_same, words};
use super::phrases;
use crate::chat::segments::{self, TAG_CHARS};
use crate::{Assignment, Context, Draft, Exchange, Judged, Keep, Passage, Result, Verdict};

const MAX_TERMS: usize = 60;
const MAX_TERM_BYTES: usize = 40;
const MAX_TERM_WORDS: usize = 4;

/// Terms are looked for in about this much of the text, spread over all of it.
const SAMPLE_BYTES: usize = 200_000;

/// Uses that are closer than this are likely to be in one call, where the worker sees both.
const APART_BYTES: usize = 2_000;

#[derive(Default)]
pub(super) struct Terms {
    terms: Vec<String>,
    finder: Option<AhoCorasick>,
    /// For each term, its id in the cache.
    ids: Vec<String>,
    translations: Translations,
}

/// By the index of each term.
type Translations = BTreeMap<usize, String>;

impl Terms {
    pub fn find<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> Self {
        let total: usize = texts.clone().map(str::len).sum();
        let sample = || texts.clone().step_by(1 + total / SAMPLE_BYTES);
        let mut seen = HashSet::new();
        let candidates: Vec<_> =
            sample().flat_map(candidates).filter(|term| seen.insert(term.to_lowercase())).collect();
        let Some(finder) = finder(&candidates) else { return Self::default() };

        // For each candidate: where it was first used, and how often far from there.
        let (mut uses, mut offset) = (HashMap::new(), 0);
        for text in sample() {
            for index in found(&finder, &words(text)) {
                let (first, later) = uses.entry(index).or_insert((offset, 0));
                *later += usize::from(offset >= *first + APART_BYTES);
            }
            offset += text.len();
        }
        let mut ranked: Vec<_> = uses.into_iter().filter(|(_, (_, later))| *later > 0).collect();
        ranked.sort_by_key(|(index, (_, later))| (std::cmp::Reverse(*later), *index));
        let terms: Vec<_> = ranked.iter().take(MAX_TERMS).map(|(index, _)| candidates[*index].to_owned()).collect();
        Self { finder: self::finder(&terms), terms, ..Self::default() }
    }

    /// Takes what the cache knows.
    pub fn look_up(&mut self, cx: &Context, task_id: &str) -> Result<()> {
        self.ids = self.terms.iter().map(|term| format!("{task_id} term {term}")).collect();
        let cached = cx.cached_pieces(self.ids.iter().map(String::as_str))?.into_iter().enumerate();
        self.learn(cached.filter_map(|(index, value)| Some((index, value?.as_str()?.to_owned()))).collect());
        Ok(())
    }

    pub fn learn(&mut self, translations: Translations) {
        self.translations.extend(translations);
    }

    /// The call for the terms that have no translation yet, if there are any.
    pub fn glossary(&self, cx: &Context) -> Option<Glossary> {
        let (mut list, mut listed) = (String::new(), BTreeMap::new());
        for (index, term) in self.terms.iter().enumerate().filter(|(index, _)| !self.translations.contains_key(index)) {
            if list.len() + term.len() + TAG_CHARS <= cx.part_chars() {
                segments::push(&mut list, index + 1, term, "");
                listed.insert(index, (term.clone(), self.ids[index].clone()));
            }
        }
        let mut assignment = cx.assignment(vec![Passage::composed("terms", list)]);
        assignment.context = vec![format!("Each is a term that recurs in {}", cx.sources().first()?.name())];
        (!listed.is_empty()).then_some(Glossary { assignment, listed })
    }

    /// The terms in `text`, each with its translation. One that came back unchanged may be an echo, and is left out.
    pub fn used_in(&self, text: &str) -> BTreeMap<String, String> {
        let mut translations = self.translations.clone();
        translations.retain(|index, translation| !is_same(&self.terms[*index], translation));
        let Some(finder) = self.finder.as_ref().filter(|_| !translations.is_empty()) else { return BTreeMap::new() };
        found(finder, text)
            .filter_map(|index| Some((self.terms[index].clone(), translations.remove(&index)?)))
            .collect()
    }
}

/// The call that translates the terms. Each has its index plus one for a number.
pub(super) struct Glossary {
    assignment: Assignment,
    /// By its index, each term and its id in the cache.
    listed: BTreeMap<usize, (String, String)>,
}

impl Exchange for Glossary {
    type Reply = Translations;

    fn assignment(&self) -> &Assignment {
        &self.assignment
    }

    /// A term that got no usable translation is left to each call, and is not worth a repair.
    fn judge(&self, draft: &Draft) -> Verdict<Translations> {
        let reply = segments::read(draft.answer.as_deref().unwrap_or_default());
        let usable = self.listed.iter().filter_map(|(index, (term, _))| {
            let text = reply.get(&(index + 1))?.text;
            let is_a_term = !text.is_empty() && text.len() <= 3 * MAX_TERM_BYTES && !text.contains('\n');
            (is_a_term && phrases::apology(term, text).is_none()).then(|| (*index, text.to_owned()))
        });
        Verdict::new(usable.collect(), [])
    }

    fn to_cache(&self, judged: &Judged<Translations>) -> Keep {
        let translations = judged.reply.iter();
        Keep::Pieces(translations.map(|(index, text)| (self.listed[index].1.clone(), text.as_str().into())).collect())
    }
}

fn finder(terms: &[impl AsRef<[u8]>]) -> Option<AhoCorasick> {
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true).match_kind(MatchKind::LeftmostLongest);
    builder.build(terms).ok().filter(|_| !terms.is_empty())
}

/// The index of each term that stands in `text` as whole words, or with a plural's `s`.
fn found<'a>(finder: &'a AhoCorasick, text: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    let is_whole = move |range: std::ops::Range<usize>| {
        let after = &text[range.end..];
        !text[..range.start].ends_with(is_letter) && !after.strip_prefix('s').unwrap_or(after).starts_with(is_letter)
    };
    finder.find_iter(text).filter(move |found| is_whole(found.range())).map(|found| found.pattern().as_usize())
}

/// A short segment, and the words that a longer one marks up, quotes or writes with capitals.
fn candidates(text: &str) -> Vec<&str> {
    let mut candidates = vec![text];
    let marks: Vec<_> = placeholders(text).collect();
    let pairs = marks.windows(2).filter(|pair| pair[1].closes && pair[0].number == pair[1].number);
    candidates.extend(pairs.map(|pair| &text[pair[0].range.end..pair[1].range.start]));
    for (open, close) in [('“', '”'), ('「', '」'), ('《', '》')] {
        candidates.extend(text.split(open).skip(1).filter_map(|rest| Some(rest.split_once(close)?.0)));
    }
    let (mut name, mut at, mut follows_a_word) = (None, 0, false);
    for token in text.split_inclusive([' ', '\n']) {
        let word = token.trim_end_matches(|c: char| !c.is_alphanumeric());
        let is_capitalised = word.starts_with(char::is_uppercase) && word.ends_with(char::is_lowercase);
        if is_capitalised && follows_a_word {
            name.get_or_insert(at..at).end = at + word.len();
        }
        follows_a_word = word.len() == token.trim_end().len();
        if !is_capitalised || !follows_a_word {
            candidates.extend(name.take().map(|range| &text[range]));
        }
        at += token.len();
    }
    candidates.extend(name.map(|range| &text[range]));
    candidates.retain(|term| {
        let is_plain = || term.chars().all(|c| c.is_alphabetic() || matches!(c, ' ' | '-'));
        (4..=MAX_TERM_BYTES).contains(&term.len()) && is_plain() && term.split(' ').count() <= MAX_TERM_WORDS
    });
    candidates
}
