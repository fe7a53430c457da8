//! Divides a text into sentences, or into the lines of logs and code.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::rules::{first_stop, is_wrapped};
use crate::is_unspaced;

/// A longer sentence is cut between words.
const MAX_BYTES: usize = 600;

/// In a text with room for more lines than this, lines under `TINY_LINE_BYTES` are joined, to bound the memory.
const MANY_LINES: usize = 100_000;
const TINY_LINE_BYTES: usize = 12;

/// One sentence, or one line of a text that is line based.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sentence {
    /// Its bytes, without white space at either end.
    pub range: Range<usize>,
    /// What separates it from the one before.
    pub start: Start,
}

/// What separates a sentence from the one before, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Start {
    /// No line end.
    SameLine,
    /// One line end.
    NewLine,
    /// Several line ends.
    AfterBlankLine,
    /// It is the first.
    NewSource,
}

/// The sentences of `text`, in order. Each holds a letter or a digit, and one of over 600 bytes is cut between words.
///
/// ```
/// let text = "Ask Dr. Lee. She is\nnot away. 好的。";
/// let found: Vec<_> = delegate_text::sentences::split(text, false).map(|found| &text[found.range]).collect();
/// assert_eq!(found, ["Ask Dr. Lee.", "She is\nnot away.", "好的。"]);
/// ```
pub fn split(text: &str, is_line_based: bool) -> impl Iterator<Item = Sentence> {
    let shortest_line = (text.len() / MANY_LINES).min(TINY_LINE_BYTES);
    let (mut at, mut last_end) = (0, None);
    // A quote that parts an accent from the character before it would not be accepted.
    let can_start = |c: char| !c.is_whitespace() && !is_combining_mark(c);
    std::iter::from_fn(move || {
        loop {
            let from = at + text[at..].find(can_start)?;
            let length = first_length(text, from, is_line_based, shortest_line);
            let rest = text[from + length..].trim_start_matches(is_combining_mark);
            let sentence = text[from..text.len() - rest.len()].trim_end();
            at = from + sentence.len();
            if sentence.contains(char::is_alphanumeric) {
                let start = match last_end.replace(at).map(|end| text[end..from].matches('\n').count()) {
                    Some(0) => Start::SameLine,
                    Some(1) => Start::NewLine,
                    Some(_) => Start::AfterBlankLine,
                    None => Start::NewSource,
                };
                return Some(Sentence { range: from..at, start });
            }
        }
    })
}

/// The length of the sentence that starts at `from`. It is never zero.
fn first_length(text: &str, from: usize, is_line_based: bool, shortest_line: usize) -> usize {
    let rest = &text[from..];
    let head = &rest[..rest.floor_char_boundary(MAX_BYTES)];
    let mut line_ends = memchr::memchr_iter(b'\n', head.as_bytes()).filter(|&at| at >= shortest_line);
    let line_end = line_ends.find(|&at| is_line_based || !is_wrapped_at(text, from + at));
    let stop = if is_line_based { None } else { first_stop(&head[..line_end.unwrap_or(head.len())]) };
    stop.or(line_end)
        .unwrap_or_else(|| if head.len() == rest.len() { head.len() } else { cut_between_words(rest, head) })
}

fn is_wrapped_at(text: &str, line_end: usize) -> bool {
    let before = &text[text.ceil_char_boundary(line_end.saturating_sub(MAX_BYTES))..line_end];
    let after = &text[line_end + 1..text.floor_char_boundary(line_end + MAX_BYTES)];
    let (before, after) = (before.rsplit('\n').next().unwrap_or(before), after.split('\n').next().unwrap_or(after));
    is_wrapped(before.trim(), after.trim())
}

/// A quote that ends inside a word or a number would not be accepted.
fn cut_between_words(text: &str, head: &str) -> usize {
    let ends_word = |c: char| is_unspaced(c) || c.is_whitespace() || c.is_ascii_punctuation();
    let late = |at: &usize| *at >= MAX_BYTES / 2;
    let space = head.rfind('\n').filter(late).or_else(|| head.rfind(char::is_whitespace).filter(late));
    let cut = space.or_else(|| head.rfind(ends_word).filter(|&at| at > 0));
    cut.unwrap_or_else(|| text[head.len()..].find(ends_word).map_or(text.len(), |offset| head.len() + offset))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sentences(text: &str, is_line_based: bool) -> Vec<&str> {
        split(text, is_line_based).map(|sentence| &text[sentence.range]).collect()
    }

    #[test]
    fn numbers_and_abbreviations_end_no_sentence() {
        let text = "1. Pay 3.5 euros to J. Smith, e.g. today. \"Why?\" Because.\r\n- Rest\r\n\r\n他说：“好。”走吧";
        let expected =
            ["1. Pay 3.5 euros to J. Smith, e.g. today.", "\"Why?\"", "Because.", "- Rest", "他说：“好。”", "走吧"];
        assert_eq!(sentences(text, false), expected);
    }

    #[test]
    fn a_line_of_a_log_stays_whole() {
        assert_eq!(sentences("It failed. Giving up\nretry\n---\n", true), ["It failed. Giving up", "retry"]);
    }
}
