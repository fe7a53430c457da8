//! Divides sources into parts, at places that depend on content, so that an edit moves only nearby cuts.

mod cut;
mod fences;

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use crate::Passage;
use crate::load::Source;

/// What a further source costs in a prompt besides its name and text.
const MARKER_CHARS: usize = 44;

/// A piece of a source that is to be translated or rewritten.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub passage: Passage,
    /// A code block that is too large for any call, and is copied as it is.
    pub is_copied: bool,
}

/// Parts of at most `limit` characters and `max_sources` sources. Cuts inside a source overlap a little.
pub(crate) fn for_reading(passages: &[Passage], limit: usize, max_sources: usize) -> Vec<Vec<Passage>> {
    let overlap = (limit / 8).min(1_000);
    let passages: Vec<Passage> = with_text(passages)
        .flat_map(|passage| {
            let ranges = cut::ranges(passage.source.text(), passage.range.clone(), limit, overlap, &[]);
            ranges.into_iter().map(|range| passage.with_range(range))
        })
        .collect();
    let mut parts = Vec::new();
    let mut rest = &passages[..];
    while !rest.is_empty() {
        let (part, later) = rest.split_at(first_part_length(rest, limit, max_sources));
        parts.push(part.to_vec());
        rest = later;
    }
    parts
}

/// How many passages share the first part. Once it is half full, the names decide where it ends.
fn first_part_length(passages: &[Passage], limit: usize, max_sources: usize) -> usize {
    let mut chars = passages[0].text().chars().count();
    let mut best = None;
    for (length, next) in passages.iter().enumerate().skip(1) {
        if chars >= limit / 2 || length >= max_sources / 2 {
            best = best.max(Some((xxh3_64(next.name().as_bytes()), length)));
        }
        chars += next.text().chars().count() + next.name().chars().count() + MARKER_CHARS;
        if chars > limit || length >= max_sources || next.continues(&passages[length - 1]) {
            return best.map_or(length, |(_, length)| length);
        }
    }
    passages.len()
}

/// The most characters to translate or rewrite in one call, so that the reply fits in the 4,096
/// output tokens that small models allow. Latin script takes under half the tokens that Chinese does.
fn writing_size(text: &str) -> usize {
    let chars = text.chars().count();
    if text.len() < chars + chars / 4 { 8_000 } else { 4_000 }
}

/// Small pieces that add up to each source. A code block stays whole, so a large one is a piece of
/// its own, and one over `limit` characters is copied.
pub(crate) fn for_transforming(sources: &[Arc<Source>], limit: usize) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for source in sources.iter().filter(|source| !source.text().trim().is_empty()) {
        let text = source.text();
        let mut push =
            |range, is_copied| pieces.push(Piece { passage: Passage { source: source.clone(), range }, is_copied });
        let size = writing_size(text).min(limit);
        let blocks = fences::code_blocks(text);
        let mut start = 0;
        for block in &blocks {
            let chars = text[block.clone()].chars().count();
            if chars > size {
                cut::ranges(text, start..block.start, size, 0, &blocks)
                    .into_iter()
                    .for_each(|range| push(range, false));
                push(block.clone(), chars > limit);
                start = block.end;
            }
        }
        cut::ranges(text, start..text.len(), size, 0, &blocks).into_iter().for_each(|range| push(range, false));
    }
    pieces
}

pub(crate) fn with_text(passages: &[Passage]) -> impl Iterator<Item = &Passage> {
    passages.iter().filter(|passage| !passage.text().trim().is_empty())
}

/// Two parts of about half the size, unless this one is too small to be the trouble.
pub(crate) fn halve(passages: &[Passage]) -> Option<[Vec<Passage>; 2]> {
    const MIN_CHARS: usize = 1_000;
    let chars: usize = passages.iter().map(|passage| passage.text().chars().count()).sum();
    if chars < MIN_CHARS {
        return None;
    }
    let mut first = passages.to_vec();
    if let [only] = passages {
        first = for_reading(std::slice::from_ref(only), chars * 3 / 4, 1).concat();
        let rest = first.get(1)?.range.start..only.range.end;
        first.splice(1.., [only.with_range(rest)]);
    }
    let second = first.split_off(first.len() / 2);
    Some([first, second])
}

impl Passage {
    /// Whether this is the next cut of the same text.
    fn continues(&self, earlier: &Self) -> bool {
        Arc::ptr_eq(&self.source, &earlier.source) && self.range.start <= earlier.range.end
    }
}
