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
        let (is_code, mut own) = (FileType::of(name).is_code(), Self { words: Vec::new(), places: Vec::new() });
        let mut at = 0;
        while let Some(first) = text[at..].chars().next() {
            let (before, rest) = (&text[..at], &text[at..]);
            let run = |belongs: fn(char) -> bool| rest.find(|c| !belongs(c)).unwrap_or(rest.len());
            let is_indentation = is_code && before.ends_with('\n') && matches!(first, ' ' | '\t');
            let length = match first {
                _ if is_indentation => run(|c| matches!(c, ' ' | '\t')),
                _ if is_in_word(first) => run(is_in_word),
                '-' | '=' if !is_code => run(|c| matches!(c, '-' | '=')),
                _ => first.len_utf8(),
            };
            let (word, after) = rest.split_at(length);
            let is_blank = first.is_whitespace() && !(is_indentation && !after.starts_with(['\n', '\r']));
            if !is_blank && (is_code || !is_markup(before, word, after)) {
                own.words.push(if is_code { word } else { plain(word) });
                own.places.push(at..at + length);
            }
            at += length;
        }
        own
    }

    /// Whether most of the shorter text stands in the other too.
    pub fn is_a_version_of(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|text| HashSet::<_>::from_iter(text.words.windows(RUN_WORDS)));
        own.intersection(&others).count() * 2 > own.len().min(others.len())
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
        let in_bytes = |Change { old, new: added }| {
            let (before, after) = self.rest_of_figure(&old);
            let widened = |words: Range<usize>| words.start.saturating_sub(before)..words.end + after;
            Change { old: self.bytes(widened(old)), new: new.bytes(widened(added)) }
        };
        changes.into_iter().map(in_bytes).collect()
    }

    /// How many words before and after these belong to the same figure, so that no change reads "500 to 700" for 1,500.
    fn rest_of_figure(&self, words: &Range<usize>) -> (usize, usize) {
        let is_digits = |at: usize| self.words[at].bytes().all(|byte| byte.is_ascii_digit());
        let is_joint = |at: usize| {
            let touches = |left: usize| self.places[left].end == self.places[left + 1].start;
            at > 0 && at + 1 < self.words.len() && ",.:-/".contains(self.words[at]) && touches(at - 1) && touches(at)
        };
        let before = (1..words.start).rev().step_by(2).take_while(|&at| is_joint(at) && is_digits(at - 1)).count();
        let after =
            (words.end..self.words.len()).step_by(2).take_while(|&at| is_joint(at) && is_digits(at + 1)).count();
        (2 * before, 2 * after)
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

/// Whether a sign only gives the text its form. A minus before a figure and a `>` inside a line do not.
fn is_markup(before: &str, sign: &str, after: &str) -> bool {
    let starts_line = || before.trim_end_matches([' ', '\t', '>']).chars().next_back().is_none_or(|c| c == '\n');
    match sign {
        "*" | "_" | "`" | "#" | "|" | "\\" | "•" | "\u{AD}" | "\u{200B}" => true,
        "-" | "+" | ">" => after.starts_with(char::is_whitespace) && starts_line(),
        _ => sign.len() > 2 && sign.starts_with(['-', '=']),
    }
}

fn plain(word: &str) -> &str {
    match word {
        "‘" | "’" => "'",
        "“" | "”" => "\"",
        "‐" | "‑" | "–" | "—" | "−" | "--" => "-",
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
            ("All of it.", "", ("All of it.", "")),
        ] {
            assert_eq!(changes("a.md", old, new), [expected]);
        }
        assert_eq!(changes("a.py", "if a:\n  b * c\nd", "if a:\n  b * c\n  d"), [("", "  ")]);
    }
}
