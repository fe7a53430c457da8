//! The tags that number the segments of a translation or a rewrite: `<1>text</1>`.
//!
//! They have no letters, so they survive whatever a worker does to words.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use crate::Assignment;

/// After a closing tag, this says that the segment is unchanged, or its figures differ, on purpose.
pub const INTENDED: &str = "<intended/>";

/// A program's word that a segment needs no change. No prompt shows it, so no model can parrot it.
pub const VERBATIM: &str = "<verbatim/>";

/// What the tags and the blank line round one segment cost.
pub const TAG_CHARS: usize = 13;

/// One segment of a passage or of a reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tagged<'a> {
    /// What stands between the tags.
    pub text: &'a str,
    /// Its bytes, with the tags.
    pub range: Range<usize>,
    /// [`INTENDED`], [`VERBATIM`] or nothing.
    pub mark: &'static str,
}

/// Adds one segment to a passage or a reply, with `mark` after it.
pub fn push(passage: &mut String, number: usize, text: &str, mark: &str) {
    let gap = if passage.is_empty() { "" } else { "\n\n" };
    let _ = write!(passage, "{gap}<{number}>{text}</{number}>{mark}");
}

/// Whether an assignment's text is numbered segments.
pub(crate) fn is_tagged(assignment: &Assignment) -> bool {
    let starts_with_tag = |text| tags(text).next().is_some_and(|tag| tag.range.start == 0);
    assignment.kind.is_transforming()
        && assignment.passages.first().is_some_and(|passage| starts_with_tag(passage.text()))
}

/// The reply with which a worker says that a passage to translate or rewrite needs no change.
///
/// Text that merely comes back as it was sent is taken for an echo, and fails its check.
pub fn unchanged(passage: &str) -> String {
    let mut reply = String::with_capacity(passage.len() + passage.len() / 8);
    read(passage).iter().for_each(|(number, segment)| push(&mut reply, *number, segment.text, VERBATIM));
    if reply.is_empty() { passage.to_owned() } else { reply }
}

struct Tag {
    number: usize,
    closes: bool,
    range: Range<usize>,
}

fn tags(text: &str) -> impl Iterator<Item = Tag> {
    memchr::memchr_iter(b'<', text.as_bytes()).filter_map(|start| {
        let closes = text[start + 1..].starts_with('/');
        let first = start + 1 + usize::from(closes);
        let end = first + text[first..].bytes().take(6).take_while(u8::is_ascii_digit).count();
        let number = text[first..end].parse().ok().filter(|_| text[end..].starts_with('>'))?;
        Some(Tag { number, closes, range: start..end + 1 })
    })
}

/// The segments by number. What stands outside them, such as a preface or a fence, is dropped.
///
/// A model that corrects itself means the last one. A segment that is still open at the end was cut off.
pub fn read(text: &str) -> BTreeMap<usize, Tagged<'_>> {
    let tags: Vec<_> = tags(text).collect();
    let mut segments = BTreeMap::new();
    for pair in tags.windows(2) {
        let [open, next] = pair else { continue };
        let is_closed = next.closes && next.number == open.number;
        let is_followed = !next.closes && next.number == open.number + 1 && !segments.contains_key(&open.number);
        if !open.closes && (is_closed || is_followed) {
            let after = if is_closed { text[next.range.end..].trim_start_matches(' ') } else { "" };
            let mark = [INTENDED, VERBATIM].into_iter().find(|mark| after.starts_with(mark)).unwrap_or_default();
            let end = if is_closed { next.range.end } else { next.range.start };
            let text = text[open.range.end..next.range.start].trim();
            segments.insert(open.number, Tagged { text, range: open.range.start..end, mark });
        }
    }
    segments
}

/// The segments in a reply to those with the numbers `asked`. If it has no tags at all, its paragraphs are counted.
pub fn read_reply<'a>(reply: &'a str, asked: &[usize]) -> BTreeMap<usize, Tagged<'a>> {
    if tags(reply).next().is_some() {
        return read(reply);
    }
    let texts: Vec<_> = if asked.len() == 1 { vec![reply.trim()] } else { reply.trim().split("\n\n").collect() };
    let untagged = |text: &'a str| Tagged { text: text.trim(), range: 0..0, mark: "" };
    if texts.len() == asked.len() {
        asked.iter().copied().zip(texts.into_iter().map(untagged)).collect()
    } else {
        BTreeMap::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(reply: &str) -> Vec<(usize, &str)> {
        read_reply(reply, &[1, 2]).into_iter().map(|(number, segment)| (number, segment.text)).collect()
    }

    #[test]
    fn finds_segments_however_they_are_wrapped() {
        for reply in [
            "Sure! Here it is:\n```xml\n<1>Un</1>\n<2>\nDeux\n</2>\n```\nAnything else?",
            "<<<source 1a: a.md>>>\n<2>Deux</2> <1>Un</1>\n<<<end 1a>>>",
            "<1>One</1> I mean <1>Un</1><2>Deux</2>",
            "<1>Un\n<2>Deux</2>",
            "Un\n\nDeux",
        ] {
            assert_eq!(texts(reply), [(1, "Un"), (2, "Deux")], "{reply}");
        }
    }

    #[test]
    fn segments_that_are_cut_or_run_together_are_not_there() {
        assert_eq!(texts("<1>Un</1>\n\n<2>De"), [(1, "Un")]);
        assert_eq!(texts("<1>Un et deux</2>"), []);
        assert_eq!(texts("Un et deux"), []);
    }
}
