//! What differs between two texts, word by word, however each is wrapped or marked up.

use std::collections::HashSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::{FileType, is_unspaced};

/// Changes with fewer words than this between them are one.
const NEAR_WORDS: usize = 4;

/// After this, what is left is given in larger pieces, which still hold every change.
const MAX_TIME: Duration = Duration::from_secs(5);

/// Texts on one subject share many words, but few runs of this many.
const RUN_WORDS: usize = 4;

/// The bytes of the old text that gave way to bytes of the new. One of them may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// In the old text.
    pub old: Range<usize>,
    /// In the new text.
    pub new: Range<usize>,
}

/// A text as the words that are compared.
pub struct Words<'a> {
    words: Vec<&'a str>,
    places: Vec<Range<usize>>,
}

impl<'a> Words<'a> {
    /// In code, every sign counts, and so does the indentation of each line.
    pub fn of(name: &str, text: &'a str) -> Self {
        let (file_type, mut own) = (FileType::of(name), Self { words: Vec::new(), places: Vec::new() });
        let mut at = 0;
        while let Some(first) = text[at..].chars().next() {
            let (before, rest) = text.split_at(at);
            let run = |belongs: fn(char) -> bool| rest.find(|c| !belongs(c)).unwrap_or(rest.len());
            let starts_line = before.is_empty() || before.ends_with('\n');
            let (length, counts) = match first {
                ' ' | '\t' if starts_line && file_type.is_code() => {
                    let length = run(|c| matches!(c, ' ' | '\t'));
                    (length, !rest[length..].starts_with(['\n', '\r']))
                }
                // A value that moves to the next column is a change.
                '\t' => (1, file_type.is_table()),
                _ if first.is_whitespace() => (first.len_utf8(), false),
                _ if is_in_word(first) => (word_length(rest), true),
                _ if file_type.is_code() => (first.len_utf8(), true),
                _ if starts_line && is_rule(rest) => (run(|c| c != '\n'), false),
                '*' | '_' | '#' => {
                    let length = rest.len() - rest.trim_start_matches(first).len();
                    (length, !is_markup(before, &rest[..length], &rest[length..]))
                }
                _ => (first.len_utf8(), !is_markup(before, &rest[..first.len_utf8()], &rest[first.len_utf8()..])),
            };
            if counts {
                own.words.push(if file_type.is_code() { &rest[..length] } else { plain(&rest[..length]) });
                own.places.push(at..at + length);
            }
            at += length;
        }
        own
    }

    /// Has these bytes of the text compared as `word`, such as a rounded cell as its true value.
    pub fn read_as(&mut self, bytes: Range<usize>, word: &'a str) {
        let first = self.places.partition_point(|place| place.start < bytes.start);
        let count = self.places[first..].iter().take_while(|place| place.end <= bytes.end).count();
        self.words[first..first + count].fill(word);
    }

    /// Whether a good part of the shorter text stands in the other too.
    pub fn is_a_version_of(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|text| HashSet::<_>::from_iter(text.words.windows(RUN_WORDS)));
        own.intersection(&others).count() * 5 > own.len().min(others.len())
    }

    /// What turns this text into the `new` one, in order.
    pub fn changes_to(&self, new: &Self) -> Vec<Change> {
        let steps =
            capture_diff_slices_deadline(Algorithm::Patience, &self.words, &new.words, Some(Instant::now() + MAX_TIME));
        let mut changes: Vec<Change> = Vec::new();
        for (tag, old, new) in steps.iter().map(similar::DiffOp::as_tag_tuple) {
            match changes.last_mut() {
                _ if tag == DiffTag::Equal => {}
                Some(last) if old.start < last.old.end + NEAR_WORDS => {
                    (last.old.end, last.new.end) = (old.end, new.end)
                }
                _ => changes.push(Change { old, new }),
            }
        }
        changes.into_iter().map(|change| Change { old: self.bytes(change.old), new: new.bytes(change.new) }).collect()
    }

    fn bytes(&self, words: Range<usize>) -> Range<usize> {
        let end = self.places[..words.end.min(self.places.len())].last().map_or(0, |last| last.end);
        self.places.get(words.start).map_or(end, |first| first.start.min(end))..end
    }
}

/// Scripts that put no space between words are compared character by character.
fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() && !is_unspaced(c)
}

/// A figure such as `1,500.00` or `14:05` is one word.
fn word_length(text: &str) -> usize {
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let goes_on =
        |at: usize, c: char| is_in_word(c) || (matches!(c, ',' | '.' | ':') && is_digit(at - 1) && is_digit(at + 1));
    text.char_indices().find(|&(at, c)| !goes_on(at, c)).map_or(text.len(), |(at, _)| at)
}

/// Whether the first line only underlines a heading, or a table's header.
fn is_rule(text: &str) -> bool {
    let line = text.lines().next().unwrap_or_default();
    line.chars().all(|c| "-=|: ".contains(c)) && (line.contains("---") || line.contains("===") || line.contains("-:"))
}

/// Whether a sign only gives the text its form. One that stands alone inside a line, or before a figure, may mean something.
fn is_markup(before: &str, sign: &str, after: &str) -> bool {
    let starts_line = before.trim_end_matches([' ', '\t', '>']).chars().next_back().is_none_or(|c| c == '\n');
    let is_spaced = after.starts_with(char::is_whitespace);
    match sign.chars().next() {
        Some('*' | '_') => starts_line || !(is_spaced && before.ends_with(' ')),
        Some('#') => starts_line,
        Some('-' | '+' | '>') => {
            starts_line && is_spaced && !after.trim_start_matches(' ').starts_with(|c: char| c.is_ascii_digit())
        }
        other => matches!(other, Some('`' | '\\' | '•' | '\u{AD}' | '\u{200B}')),
    }
}

fn plain(word: &str) -> &str {
    match word {
        "‘" | "’" => "'",
        "“" | "”" => "\"",
        "‐" | "‑" | "–" | "—" | "−" => "-",
        _ => word,
    }
}

#[cfg(test)]
mod tests {
    use super::Words;

    fn changes<'a>(name: &str, old: &'a str, new: &'a str) -> Vec<(&'a str, &'a str)> {
        let changes = Words::of(name, old).changes_to(&Words::of(name, new));
        changes.into_iter().map(|change| (&old[change.old], &new[change.new])).collect()
    }

    #[test]
    fn wrapping_and_markup_are_no_change() {
        let old = "Terms\n=====\n\n* The buyer's fee is\ndue in 30 days.\n";
        assert_eq!(changes("a.md", old, "## Terms\r\n- The **buyer’s** fee is due in 30 days."), []);
    }

    #[test]
    fn a_changed_word_figure_or_sign_is_one() {
        for (old, new, expected) in [
            ("It may be sold.", "It may not be sold.", ("", "not")),
            ("The fee is 1,500.00 a year.", "The fee is 1,700.00 a year.", ("1,500.00", "1,700.00")),
            ("It grew by 5%.", "It grew by -5%.", ("", "-")),
            ("Keep it > 5.", "Keep it < 5.", (">", "<")),
            ("押金三十日内退还。", "押金六十日内退还。", ("三", "六")),
            ("| Rent | 500 | |", "| Rent | | 500 |", ("500 | |", "| 500 |")),
            ("It is 5 * 3.", "It is 5 3.", ("*", "")),
            ("Up to 1,000 euros.", "Up to 1.000 euros.", ("1,000", "1.000")),
            ("All of it.", "", ("All of it.", "")),
        ] {
            assert_eq!(changes("a.md", old, new), [expected]);
        }
        assert_eq!(changes("a.py", "if a:\n  b * c\nd", "if a:\n  b * c\n  d"), [("", "  ")]);
    }
}
