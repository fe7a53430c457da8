//! Divides sources into parts, at places that depend on content, so that an edit moves only nearby cuts.

use std::sync::Arc;

use delegate_text::cut;
use xxhash_rust::xxh3::xxh3_64;

use crate::Passage;

/// What a passage costs in a prompt besides its name and text.
pub const MARKER_CHARS: usize = 44;

/// Parts of at most `limit` characters and `max_sources` sources. Cuts inside a source overlap a little.
pub fn for_reading(passages: &[Passage], limit: usize, max_sources: usize) -> Vec<Vec<Passage>> {
    let overlap = (limit / 8).min(1_000);
    let passages: Vec<Passage> = with_text(passages)
        .flat_map(|passage| {
            let ranges = cut::ranges(passage.source.text(), passage.range.clone(), limit, overlap);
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

/// The passages that hold more than white space.
pub fn with_text(passages: &[Passage]) -> impl Iterator<Item = &Passage> {
    passages.iter().filter(|passage| !passage.text().trim().is_empty())
}

/// Two parts of about half the size, unless this one is too small to be the trouble.
pub fn halve(passages: &[Passage]) -> Option<[Vec<Passage>; 2]> {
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
