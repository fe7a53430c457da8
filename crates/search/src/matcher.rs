//! Finds a query's terms in a text, at nearly the speed of reading it.
//!
//! Splitting and stemming every word is too slow for hundreds of megabytes. So a table of how the
//! terms start passes over nearly every byte, and only the places where it stops are looked at.

use std::collections::HashMap;
use std::ops::Range;

use foldhash::fast::RandomState;

use crate::fold::Folded;
use crate::pieces::{is_border, is_in_identifier, is_unspaced, next_border};
use crate::query::Term;
use crate::spellings::{fits, is_acronym_like_a_stop_word, with_dots, with_groups};
use crate::terms::{lower_into, stem};

/// The most bytes between the words of a pair: enough for " of ".
const PAIR_GAP: usize = 5;

/// One occurrence of a term.
#[derive(Clone, Debug)]
pub(crate) struct Hit {
    pub term: usize,
    /// For a pair, that of its second word.
    pub range: Range<usize>,
}

struct Word {
    term: usize,
    /// What all forms of the word start with.
    root: String,
    stem: String,
    spelled: String,
    /// The words that this one is paired after, each with the number of the pair.
    pairs: Vec<(usize, usize)>,
}

pub(crate) struct Matcher {
    starts: Starts,
    /// These two are sorted by their first byte.
    words: Vec<Word>,
    exact: Vec<(usize, String)>,
    /// Sorted.
    unspaced: Vec<((char, Option<char>), usize)>,
}

impl Matcher {
    pub fn new(terms: &[Term]) -> Self {
        let (mut words, mut exact, mut unspaced) = (Vec::<Word>::new(), Vec::new(), Vec::new());
        for (term, wanted) in terms.iter().enumerate() {
            match wanted.clone() {
                Term::Word { stem, spelled } => {
                    exact.extend(with_groups(&spelled).map(|grouped| (term, grouped)));
                    words.push(Word {
                        term,
                        root: root_of(&stem, &spelled).to_owned(),
                        stem,
                        spelled,
                        pairs: Vec::new(),
                    });
                }
                Term::Pair(first, second) => {
                    words.iter_mut().filter(|word| word.term == second).for_each(|word| word.pairs.push((first, term)));
                }
                Term::Exact(text) if is_acronym_like_a_stop_word(&text) => {
                    exact.extend([(term, with_dots(&text)), (term, text)]);
                }
                Term::Exact(text) => exact.push((term, text)),
                Term::Unspaced(first, second) => unspaced.push(((first, second), term)),
            }
        }
        words.sort_by_key(|word| first_byte(&word.root));
        exact.sort_by_key(|(_, text)| first_byte(text));
        unspaced.sort_unstable();
        let mut starts: Vec<_> = words.iter().flat_map(|word| spellings(&word.root)).collect();
        starts.extend(exact.iter().map(|(_, text)| text.clone()));
        starts.extend(unspaced.iter().map(|((first, _), _)| first.to_string()));
        Self { starts: Starts::new(&starts), words, exact, unspaced }
    }

    pub fn find_in(&self, text: &str, mut found: impl FnMut(Hit)) {
        let folded = Folded::new(text);
        self.find_in_folded(&folded.text, |hit| found(Hit { range: folded.in_original(hit.range), ..hit }));
    }

    fn find_in_folded(&self, text: &str, mut found: impl FnMut(Hit)) {
        let mut stems = HashMap::default();
        let (mut from, mut last_word) = (0, None::<Hit>);
        while let Some(at) = self.starts.next(text.as_bytes(), from) {
            from = at + 1;
            let Some(first) = text.get(at..).and_then(|rest| rest.chars().next()) else { continue };
            if is_unspaced(first) {
                self.unspaced_at(text, at, first, &mut found);
            } else if is_border(text, at) {
                self.exact_at(text, at, &mut found);
                let Some((word, end)) = self.word_at(text, at, first, &mut stems) else { continue };
                let hit = Hit { term: word.term, range: at..end };
                found(hit.clone());
                if let Some(last) = last_word.replace(hit).filter(|last| at <= last.range.end + PAIR_GAP)
                    && let Some(&(_, term)) = word.pairs.iter().find(|(first, _)| *first == last.term)
                {
                    found(Hit { term, range: at..end });
                }
            }
        }
    }

    fn unspaced_at(&self, text: &str, at: usize, first: char, found: &mut impl FnMut(Hit)) {
        let second = text[at..].chars().nth(1);
        for second in second.map(Some).into_iter().chain([None]) {
            if let Ok(index) = self.unspaced.binary_search_by_key(&(first, second), |(key, _)| *key) {
                let end = at + first.len_utf8() + second.map_or(0, char::len_utf8);
                found(Hit { term: self.unspaced[index].1, range: at..end });
            }
        }
    }

    fn exact_at(&self, text: &str, at: usize, found: &mut impl FnMut(Hit)) {
        let alike = starting_alike(&self.exact, &text[at..], |(_, exact)| exact);
        for (term, exact) in alike.filter(|(_, exact)| starts_with(text, at, exact)) {
            let end = at + exact.len();
            // Release 1.45.0 is tagged `v1.45.0`.
            let before = if exact.contains('.') { text[..at].strip_suffix('v') } else { None }.unwrap_or(&text[..at]);
            let is_whole = !before.ends_with(is_in_identifier) && !text[end..].starts_with(is_in_identifier);
            if is_whole && fits(exact, text, at..end) {
                found(Hit { term: *term, range: at..end });
            }
        }
    }

    /// `stems` remembers the words of this text that have been stemmed.
    fn word_at<'t>(
        &self,
        text: &'t str,
        at: usize,
        first: char,
        stems: &mut HashMap<&'t str, Option<usize>, RandomState>,
    ) -> Option<(&Word, usize)> {
        let mut by_stem = |end: usize| {
            let index = stems.entry(&text[at..end]).or_insert_with(|| {
                let mut lower = String::new();
                lower_into(&mut lower, &text[at..end]);
                let stem = stem(&lower);
                self.words.iter().position(|word| word.stem == stem)
            });
            index.map(|index| (&self.words[index], end))
        };
        let alike = starting_alike(&self.words, &text[at..], |word| &word.root);
        for word in alike.filter(|word| starts_with(text, at, &word.root)) {
            // The root may span pieces, so that "websocket" finds `WebSocket`.
            let end = next_border(text, at + word.root.len());
            let is_as_spelled = text[at..end].eq_ignore_ascii_case(&word.spelled);
            if let Some(found) = if is_as_spelled { Some((word, end)) } else { by_stem(end) } {
                return Some(found);
            }
        }
        let end = next_border(text, at + first.len_utf8());
        if text[at..end].is_ascii() { None } else { by_stem(end) }
    }
}

fn first_byte(text: &str) -> Option<u8> {
    text.bytes().next().map(|byte| byte.to_ascii_lowercase())
}

/// Those of `sorted` that have the first byte of `text`. A report has too many terms to try each.
fn starting_alike<'a, T>(sorted: &'a [T], text: &str, start_of: impl Fn(&T) -> &str) -> impl Iterator<Item = &'a T> {
    let wanted = first_byte(text);
    let from = sorted.partition_point(|item| first_byte(start_of(item)) < wanted);
    sorted[from..].iter().take_while(move |item| first_byte(start_of(item)) == wanted)
}

fn starts_with(text: &str, at: usize, start: &str) -> bool {
    text.as_bytes().get(at..at + start.len()).is_some_and(|bytes| bytes.eq_ignore_ascii_case(start.as_bytes()))
}

/// A stem may end in a letter that some forms lack: "retri" for "retry", and "use" for "using".
pub(crate) fn root_of<'a>(stem: &'a str, spelled: &str) -> &'a str {
    let root = if stem.len() > 2 { stem.strip_suffix(['i', 'e']).unwrap_or(stem) } else { stem };
    let shared = root.bytes().zip(spelled.bytes()).take_while(|(a, b)| a == b).count();
    &root[..root.ceil_char_boundary(shared.max(1))]
}

/// The ways to write `lower` that differ in more than the case of ASCII letters.
fn spellings(lower: &str) -> [String; 3] {
    let (first, rest) = lower.split_at(lower.ceil_char_boundary(1));
    [lower.to_owned(), first.to_uppercase() + rest, lower.to_uppercase()]
}

/// The places where one of some strings may start, judged by up to four bytes and without ASCII case.
struct Starts {
    /// For each first byte, which of the four count. It is as many as the shortest such string has.
    masks: [u32; 256],
    is_start: Box<[bool; Self::SLOTS]>,
}

impl Starts {
    const SLOTS: usize = 1 << 14;
    const CASE_BITS: u32 = 0x2020_2020;

    fn new(strings: &[String]) -> Self {
        let mut starts = Self { masks: [u32::MAX; 256], is_start: Box::new([false; Self::SLOTS]) };
        for bytes in strings.iter().map(String::as_bytes) {
            let mask = u32::MAX >> (8 * 4usize.saturating_sub(bytes.len()));
            starts.masks[usize::from(bytes[0] | Self::CASE_BITS as u8)] &= mask;
        }
        for string in strings {
            let slot = starts.slot(padded(string.as_bytes()));
            starts.is_start[slot] = true;
        }
        starts
    }

    fn slot(&self, bytes: [u8; 4]) -> usize {
        let folded = u32::from_le_bytes(bytes) | Self::CASE_BITS;
        let key = folded & self.masks[usize::from(folded as u8)];
        (key.wrapping_mul(0x9E37_79B1) >> (u32::BITS - Self::SLOTS.ilog2())) as usize
    }

    fn next(&self, text: &[u8], mut from: usize) -> Option<usize> {
        // One load serves five places, and they need no branch between them.
        while let Some(&block) = text.get(from..)?.first_chunk() {
            let may_start =
                |at: u64| self.is_start[self.slot(((u64::from_le_bytes(block) >> (8 * at)) as u32).to_le_bytes())];
            if (0..5).fold(false, |any, at| any | may_start(at)) {
                break;
            }
            from += 5;
        }
        let mut windows = text[from..].windows(4);
        let found = windows.position(|four| self.is_start[self.slot([four[0], four[1], four[2], four[3]])]);
        let mut last_bytes = text.len().saturating_sub(3).max(from)..text.len();
        found
            .map(|offset| from + offset)
            .or_else(|| last_bytes.find(|&at| self.is_start[self.slot(padded(&text[at..]))]))
    }
}

fn padded(bytes: &[u8]) -> [u8; 4] {
    std::array::from_fn(|at| bytes.get(at).copied().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use crate::Query;

    fn found<'a>(question: &str, text: &'a str) -> Vec<&'a str> {
        let mut found = Vec::new();
        Query::new(question, &[""; 0]).find_in(text, |hit| found.push(&text[hit.range]));
        found.dedup();
        found
    }

    #[test]
    fn forms_and_pieces_of_a_word_are_found() {
        let text = "Retry maxRetries RETRYING entry pretry retrieve ｒｅｔｒｉｅｄ";
        assert_eq!(found("the retries", text), ["Retry", "Retries", "RETRYING", "ｒｅｔｒｉｅｄ"]);
        assert_eq!(found("a websocket", "new WebSocketServer"), ["WebSocket"]);
        assert_eq!(found("the größe ошибка io", "Größe, Ошибка, ratio io"), ["Größe", "Ошибка", "io"]);
    }

    #[test]
    fn chinese_is_found_by_pairs_and_characters() {
        assert_eq!(found("备份", "数据备份。"), ["备份", "备", "份"]);
    }
}
