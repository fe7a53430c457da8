//! Which sentences belong together.

use std::ops::Range;

use delegate_text::FileType;

use crate::Text;
use crate::passages::{self, Section};

use super::sentence::Sentence;
use delegate_text::sentences::Start;

/// A longer line is no paragraph.
const MAX_PARAGRAPH_BYTES: usize = 2_500;

/// A heading speaks for no more than this.
const MAX_SECTION_BYTES: usize = 4_000;

/// The distance over which a term's pull on other sentences falls to about a third.
const REACH_BYTES: usize = 2_800;

/// The share of that pull which crosses a blank line.
const ACROSS_BLANK_LINE: f32 = 0.6;

/// Neither a paragraph nor the reach is more than one in this many bytes, so that a small source
/// does not come back whole.
const CONTEXT_SHARE: usize = 10;

/// Runs of sentences that share a line, and cover all sentences. In a line that is too long, each stands alone.
pub(super) fn paragraphs(sources: &[Text], sentences: &[Sentence]) -> Vec<Range<usize>> {
    let total: usize = sources.iter().map(|source| source.text.len()).sum();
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

/// The sentences under each heading, and under each line that ends in a colon. The title is the sentence before them.
pub(super) fn sections(sources: &[Text], sentences: &[Sentence]) -> Vec<Range<usize>> {
    let is_label = |sentence: &Sentence| sentence.text(sources).trim_end_matches('*').ends_with([':', '：']);
    let mut sections = Vec::new();
    let mut first = 0;
    for own in sentences.chunk_by(|a, b| a.source == b.source) {
        let source = &sources[own[0].source];
        let index_at = |byte: usize| first + own.partition_point(|sentence| sentence.range.start < byte);
        if !source.is_line_based() {
            for Section { heading, end } in passages::sections(source.text, FileType::of(source.name)) {
                sections.push(index_at(heading.end)..index_at(end.min(heading.end + MAX_SECTION_BYTES)));
            }
            for (index, label) in own.iter().enumerate().filter(|(_, sentence)| is_label(sentence)) {
                let belongs = |(offset, next): &(usize, &Sentence)| {
                    (*offset == 0 || next.start < Start::AfterBlankLine)
                        && next.range.end - label.range.end <= MAX_PARAGRAPH_BYTES
                        && !next.text(sources).starts_with('#')
                        && !is_label(next)
                };
                let length = own[index + 1..].iter().enumerate().take_while(belongs).count();
                sections.push(first + index + 1..first + index + 1 + length);
            }
        }
        first += own.len();
    }
    sections.retain(|section| section.start > 0 && !section.is_empty());
    sections
}

/// For each sentence, the share of a term's pull that crosses between it and the one before.
pub(super) fn carries(sources: &[Text], sentences: &[Sentence]) -> Vec<f32> {
    let mut carries = Vec::with_capacity(sentences.len());
    for sentences in sentences.chunk_by(|a, b| a.source == b.source) {
        let source = &sources[sentences[0].source];
        // Neighbouring lines of a log are about different things.
        let reach = if source.is_line_based() { 0 } else { REACH_BYTES.min(source.text.len() / CONTEXT_SHARE) };
        carries.push(0.0);
        carries.extend(sentences.windows(2).map(|pair| {
            let distance = (pair[1].range.end - pair[0].range.start) as f32 / 2.0;
            let crossing = if pair[1].start == Start::AfterBlankLine { ACROSS_BLANK_LINE } else { 1.0 };
            crossing * (-distance / reach as f32).exp()
        }));
    }
    carries
}
