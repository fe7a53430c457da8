//! Cuts a long text into ranges.
//!
//! Each cut falls in the second half of the room that a part has, at the best kind of place there
//! is: a paragraph's end, a record's, a line's, a sentence's, a word's. Among those, a hash of the text around
//! each decides. An edit shifts the room a little, and the same place nearly always still wins.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use crate::outline::record_indent;

/// Ranges of at most `limit` characters that cover `span`. Each starts up to `overlap` characters
/// before the last one ended.
pub fn ranges(text: &str, span: Range<usize>, limit: usize, overlap: usize) -> Vec<Range<usize>> {
    let text = &text[..span.end];
    let mut ranges = Vec::new();
    let (mut start, mut covered) = (span.start, span.start);
    while covered < text.len() {
        let room_end = advance(text, start, limit.max(1));
        let half = advance(text, start, limit / 2).max(covered);
        covered = if room_end == text.len() { room_end } else { best_cut(text, covered, half..room_end) };
        ranges.push(start..covered);
        start = overlap_start(text, start, covered, overlap);
    }
    ranges
}

fn advance(text: &str, from: usize, chars: usize) -> usize {
    let mut rest = text[from..].chars();
    if let Some(last) = chars.checked_sub(1) {
        rest.nth(last);
    }
    text.len() - rest.as_str().len()
}

/// A place after `covered`, within `window` if there is a good one.
fn best_cut(text: &str, covered: usize, window: Range<usize>) -> usize {
    let bytes = text.as_bytes();
    let line_ends =
        |range: Range<usize>| memchr::memchr_iter(b'\n', &bytes[range.clone()]).map(move |at| range.start + at + 1);
    let ends_paragraph = |at: &usize| bytes[..*at].ends_with(b"\n\n") || bytes[..*at].ends_with(b"\n\r\n");
    let ends_sentence = |at: &usize| {
        let before = &bytes[..*at];
        [". ", "! ", "? ", "。", "！", "？"].iter().any(|end| before.ends_with(end.as_bytes()))
    };
    // The last bytes of a space and of the three full-width marks.
    let marks = || (window.start + 1..=window.end).filter(|at| matches!(bytes[at - 1], b' ' | 0x81 | 0x82 | 0x9F));
    let between_chars = |at: &usize| text.is_char_boundary(*at) && bytes[at - 1] != b'\r';

    highest(bytes, 192, line_ends(window.clone()).filter(ends_paragraph))
        .or_else(|| highest(bytes, 192, record_starts(text, line_ends(window.clone())).into_iter()))
        .or_else(|| highest(bytes, 192, line_ends(window.clone())))
        .or_else(|| line_ends(covered..window.start).next_back())
        .or_else(|| highest(bytes, 64, marks().filter(ends_sentence)))
        .or_else(|| highest(bytes, 32, marks().filter(|at| bytes[at - 1] == b' ')))
        .or_else(|| highest(bytes, 16, (window.start + 1..=window.end).filter(between_chars)))
        .unwrap_or(window.end)
}

/// Those of `line_starts` that start the outermost records.
fn record_starts(text: &str, line_starts: impl Iterator<Item = usize>) -> Vec<usize> {
    let starts: Vec<_> = line_starts.filter_map(|at| Some((at, record_indent(text[at..].lines().next()?)?))).collect();
    let outermost = starts.iter().map(|(_, indent)| *indent).min();
    starts.into_iter().filter(|(_, indent)| Some(*indent) == outermost).map(|(at, _)| at).collect()
}

/// The place whose preceding `context` bytes hash highest.
fn highest(bytes: &[u8], context: usize, places: impl Iterator<Item = usize>) -> Option<usize> {
    places.max_by_key(|&at| xxh3_64(&bytes[at.saturating_sub(context)..at]))
}

/// Where the range after `start..end` starts: at a record, a line or else a word, near `overlap` characters back.
fn overlap_start(text: &str, start: usize, end: usize, overlap: usize) -> usize {
    let Some((earliest, _)) = overlap.checked_sub(1).and_then(|last| text[start..end].char_indices().nth_back(last))
    else {
        return end;
    };
    if earliest == 0 {
        // The next range would hold all of this one.
        return end;
    }
    let earliest = start + earliest;
    let first_half = &text[earliest..text.floor_char_boundary(earliest.midpoint(end))];
    let line_starts = text[earliest..end].match_indices('\n').map(|(at, _)| earliest + at + 1).filter(|at| *at < end);
    let paragraph = line_starts.clone().find(|at| text[..*at].ends_with("\n\n"));
    if let Some(start) =
        record_starts(text, line_starts).first().copied().or(paragraph.filter(|at| *at < earliest + first_half.len()))
    {
        return start;
    }
    earliest + first_half.find('\n').or_else(|| first_half.find(' ')).map_or(0, |at| at + 1)
}
