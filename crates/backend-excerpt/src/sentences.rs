//! Divides passages into the units that are ranked: sentences, or the lines of logs and code.

use std::ops::Range;

use delegate_core::Passage;
use unicode_normalization::char::is_combining_mark;

use crate::terms::is_unspaced;

/// A longer sentence is cut between words.
const MAX_BYTES: usize = 600;

/// A full stop before this ends a list number or an abbreviation.
const MIN_BYTES: usize = 12;

/// In a source with room for more lines than this, very short ones are joined, to bound the memory.
const MANY_LINES: usize = 100_000;

#[derive(Clone, Debug)]
pub(crate) struct Sentence {
    /// The position of its passage in the assignment.
    pub passage: usize,
    pub range: Range<usize>,
    pub start: Start,
}

/// What separates a sentence from the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Start {
    SameLine,
    NewLine,
    AfterBlankLine,
    NewSource,
}

impl Sentence {
    pub fn text<'a>(&self, passages: &'a [Passage]) -> &'a str {
        &passages[self.passage].text()[self.range.clone()]
    }
}

/// The sentences of all passages, in order. Each holds a letter or a digit.
pub(crate) fn of(passages: &[Passage]) -> Vec<Sentence> {
    let mut sentences = Vec::new();
    for (position, passage) in passages.iter().enumerate() {
        let (text, is_prose) = (passage.text(), !passage.is_line_based());
        let shortest_line = (text.len() / MANY_LINES).min(MIN_BYTES);
        let (mut at, mut last_end) = (0, None);
        // A quote that parts an accent from the character before it would not be accepted.
        let can_start = |c: char| !c.is_whitespace() && !is_combining_mark(c);
        while let Some(from) = text[at..].find(can_start).map(|offset| at + offset) {
            let rest = text[from + first_length(&text[from..], is_prose, shortest_line)..]
                .trim_start_matches(is_combining_mark);
            let sentence = text[from..text.len() - rest.len()].trim_end();
            at = from + sentence.len();
            if sentence.chars().any(char::is_alphanumeric) {
                let start = match last_end.replace(at).map(|end| text[end..from].matches('\n').count()) {
                    Some(0) => Start::SameLine,
                    Some(1) => Start::NewLine,
                    Some(_) => Start::AfterBlankLine,
                    None => Start::NewSource,
                };
                sentences.push(Sentence { passage: position, range: from..at, start });
            }
        }
    }
    sentences
}

/// The length of the sentence that `text` starts with. It is never zero.
fn first_length(text: &str, is_prose: bool, shortest_line: usize) -> usize {
    let head = &text[..text.floor_char_boundary(MAX_BYTES)];
    for (at, c) in head.char_indices() {
        let after = || &text[at + c.len_utf8()..];
        match c {
            '\n' if at >= shortest_line && !(is_prose && is_wrapped(&head[..at], after())) => return at,
            _ if !is_prose || at < MIN_BYTES => {}
            '。' | '！' | '？' => {
                return text.len() - after().strip_prefix(['”', '）', '」']).unwrap_or(after()).len();
            }
            '.' | '!' | '?' if opens_sentence(after()) => return at + 1,
            _ => {}
        }
    }
    if head.len() == text.len() {
        return head.len();
    }
    // A quote that ends inside a word or a number would not be accepted.
    let ends_word = |c: char| is_unspaced(c) || c.is_whitespace() || c.is_ascii_punctuation();
    let space = head.rfind(char::is_whitespace).filter(|&at| at >= MAX_BYTES / 2);
    let cut = space.or_else(|| head.rfind(ends_word).filter(|&at| at > 0));
    cut.unwrap_or_else(|| text[head.len()..].find(ends_word).map_or(text.len(), |offset| head.len() + offset))
}

/// Whether a line end falls inside a sentence.
fn is_wrapped(before: &str, after: &str) -> bool {
    const SHORTEST_WRAPPED_LINE: usize = 50;
    let line = before.rsplit('\n').next().unwrap_or(before);
    // A sentence may start late in a line, so a capital shows prose as well as a long line does.
    let is_prose = line.len() >= SHORTEST_WRAPPED_LINE || line.starts_with(char::is_uppercase);
    is_prose && after.starts_with(char::is_lowercase)
}

fn opens_sentence(after_stop: &str) -> bool {
    after_stop.starts_with(['\r', '\n'])
        || after_stop.strip_prefix(' ').is_some_and(|next| !next.starts_with(char::is_lowercase))
}
