//! Which sentences belong together.

use std::ops::Range;

use delegate_core::Passage;

use crate::sentences::{Sentence, Start};

/// A longer line is no paragraph, and a heading speaks for no more than this.
const MAX_PARAGRAPH_BYTES: usize = 2_500;

/// The distance over which a term's pull on other sentences falls to about a third.
const REACH_BYTES: usize = 2_200;

/// The share of that pull which crosses a blank line.
const ACROSS_BLANK_LINE: f32 = 0.6;

/// Neither a paragraph nor the reach is more than one in this many bytes, so that a small source
/// does not come back whole.
const CONTEXT_SHARE: usize = 10;

/// Runs of sentences that share a line, and cover all sentences. In a line that is too long, each stands alone.
pub(crate) fn paragraphs(passages: &[Passage], sentences: &[Sentence]) -> Vec<Range<usize>> {
    let total: usize = passages.iter().map(|passage| passage.text().len()).sum();
    let longest = MAX_PARAGRAPH_BYTES.min(total / CONTEXT_SHARE);
    let mut paragraphs = Vec::new();
    let mut start = 0;
    for line in sentences.chunk_by(|_, next| next.start == Start::SameLine) {
        let bytes: usize = line.iter().map(|sentence| sentence.range.len()).sum();
        let size = if bytes <= longest { line.len() } else { 1 };
        paragraphs.extend((start..start + line.len()).step_by(size).map(|first| first..first + size));
        start += line.len();
    }
    paragraphs
}

/// The sentences under each Markdown heading, and under each line that ends in a colon.
pub(crate) fn sections(passages: &[Passage], sentences: &[Sentence]) -> Vec<Range<usize>> {
    let is_heading = |sentence: &Sentence| sentence.start > Start::SameLine && sentence.text(passages).starts_with('#');
    let is_label = |sentence: &Sentence| sentence.text(passages).trim_end_matches('*').ends_with([':', '：']);
    let sections = sentences.iter().enumerate().filter_map(|(index, title)| {
        let ends_at =
            if is_heading(title) { Start::NewSource } else { is_label(title).then_some(Start::AfterBlankLine)? };
        let belongs = |(offset, next): &(usize, &Sentence)| {
            next.start < if *offset == 0 { Start::NewSource } else { ends_at }
                && next.range.end - title.range.end <= MAX_PARAGRAPH_BYTES
                && !is_heading(next)
                && (is_heading(title) || !is_label(next))
        };
        let length = sentences[index + 1..].iter().enumerate().take_while(belongs).count();
        (length > 0 && !passages[title.passage].is_line_based()).then_some(index + 1..index + 1 + length)
    });
    sections.collect()
}

/// For each sentence, the share of a term's pull that crosses between it and the one before.
pub(crate) fn carries(passages: &[Passage], sentences: &[Sentence]) -> Vec<f32> {
    let mut carries = Vec::with_capacity(sentences.len());
    for sentences in sentences.chunk_by(|a, b| a.passage == b.passage) {
        let passage = &passages[sentences[0].passage];
        // Neighbouring lines of a log are about different things.
        let reach = if passage.is_line_based() { 0 } else { REACH_BYTES.min(passage.text().len() / CONTEXT_SHARE) };
        carries.push(0.0);
        carries.extend(sentences.windows(2).map(|pair| {
            let distance = (pair[1].range.end - pair[0].range.start) as f32 / 2.0;
            let crossing = if pair[1].start == Start::AfterBlankLine { ACROSS_BLANK_LINE } else { 1.0 };
            crossing * (-distance / reach as f32).exp()
        }));
    }
    carries
}
