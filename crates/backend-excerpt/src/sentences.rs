//! Divides passages into the units that are ranked: sentences, or the lines of logs and code.

use std::ops::Range;

use delegate_core::Passage;

/// A longer sentence is cut between words.
const MAX_BYTES: usize = 600;

/// A shorter one says too little alone, and is joined to the next.
const MIN_BYTES: usize = 16;

/// A longer paragraph counts as several.
const MAX_PARAGRAPH_BYTES: usize = 1_500;

#[derive(Clone, Debug)]
pub(crate) struct Sentence {
    /// The position of its passage in the assignment.
    pub passage: usize,
    pub range: Range<usize>,
    pub opens_paragraph: bool,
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
        let mut paragraph_start = None;
        let mut at = 0;
        while let Some(start) = text[at..].find(|c: char| !c.is_whitespace()).map(|offset| at + offset) {
            let continues = paragraph_start.is_some_and(|first| start - first < MAX_PARAGRAPH_BYTES);
            let opens_paragraph = !continues || text[at..start].contains('\n');
            let sentence = text[start..start + first_length(&text[start..], is_prose)].trim_end();
            at = start + sentence.len();
            if opens_paragraph {
                paragraph_start = Some(start);
            }
            if sentence.chars().any(char::is_alphanumeric) {
                sentences.push(Sentence { passage: position, range: start..at, opens_paragraph });
            } else {
                paragraph_start = None;
            }
        }
    }
    sentences
}

/// The length of the sentence that `text` starts with.
fn first_length(text: &str, is_prose: bool) -> usize {
    let head = &text[..text.floor_char_boundary(MAX_BYTES)];
    // A heading belongs to what follows it.
    let is_heading = is_prose && head.starts_with('#');
    let heading = head.split_once('\n').filter(|_| is_heading).map(|(_, body)| head.len() - body.trim_start().len());
    let least = heading.unwrap_or(0).max(MIN_BYTES);
    for (at, c) in head.char_indices().filter(|(at, _)| *at >= least) {
        let after = &text[at + c.len_utf8()..];
        match c {
            '\n' if !(is_prose && after.starts_with(char::is_lowercase) && !head[..at].ends_with('\n')) => return at,
            '。' | '！' | '？' if is_prose => return text.len() - after.trim_start_matches(['”', '）', '」']).len(),
            '.' | '!' | '?' if is_prose && opens_sentence(after) => return at + 1,
            _ => {}
        }
    }
    if head.len() == text.len() {
        return head.len();
    }
    // A quote that ends inside a word or a number would not be accepted.
    let gap = head.rfind(char::is_whitespace).filter(|&at| at >= MAX_BYTES / 2);
    let word_end = || text[head.len()..].find(|c: char| c > '\u{2E80}' || !c.is_alphanumeric());
    gap.unwrap_or_else(|| word_end().map_or(text.len(), |offset| head.len() + offset))
}

fn opens_sentence(after_stop: &str) -> bool {
    after_stop.starts_with(['\r', '\n'])
        || after_stop.strip_prefix(' ').is_some_and(|next| !next.starts_with(char::is_lowercase))
}
