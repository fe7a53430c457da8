//! Cuts a source into the passages that are ranked: pages, sections, or some lines between natural breaks.

use std::ops::Range;

use delegate_text::FileType;
use delegate_text::markdown::{self, Fences};

/// The length that a passage aims at.
pub(crate) const USUAL_BYTES: usize = 2_000;

/// A page up to this long stays whole, so that a table keeps its title.
const MAX_PAGE_BYTES: usize = 7_000;

/// A shorter section or page is joined to the next.
const MIN_BYTES: usize = 300;

/// Deeper indents are all alike.
const MAX_INDENT: usize = 32;

/// A heading, and the text down to the next heading of its level or a higher one.
pub(crate) struct Section {
    pub heading: Range<usize>,
    pub end: usize,
}

/// The sections of a text, in the order of their headings.
pub(crate) fn sections(text: &str, file_type: FileType) -> Vec<Section> {
    let mut sections = Vec::<Section>::new();
    if file_type.is_line_based() {
        return sections;
    }
    let mut open = Vec::<(usize, usize)>::new();
    let (mut start, mut fences) = (0, Fences::new(file_type == FileType::Markdown));
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        if !fences.is_code(line)
            && let Some(level) = heading_level(line, lines.peek().unwrap_or(&""))
        {
            while let Some((_, index)) = open.pop_if(|(open_level, _)| *open_level >= level) {
                sections[index].end = start;
            }
            open.push((level, sections.len()));
            sections.push(Section { heading: start..start + line.len(), end: text.len() });
        }
        start += line.len();
    }
    sections
}

fn heading_level(line: &str, next: &str) -> Option<usize> {
    match markdown::underline(next).filter(|_| line.starts_with(char::is_alphanumeric)) {
        Some(b'=') => Some(1),
        Some(b'-') => Some(2),
        _ => markdown::heading(line).map(|(level, _)| level),
    }
}

/// Where each passage ends. `page_starts` and `sections` are in order.
pub(crate) fn ends(text: &str, file_type: FileType, page_starts: &[usize], sections: &[Section]) -> Vec<usize> {
    let (breaks, longest) = match page_starts {
        [] => (sections.iter().map(|section| section.heading.start).collect(), USUAL_BYTES * 3 / 2),
        starts => (starts.to_vec(), MAX_PAGE_BYTES),
    };
    let (mut ends, mut start) = (Vec::new(), 0);
    for end in breaks.into_iter().filter(|&at| at < text.len() && text.is_char_boundary(at)).chain([text.len()]) {
        while end.saturating_sub(start) > longest {
            start = natural_break(text, file_type, start + longest / 2..start + longest * 5 / 6);
            ends.push(start);
        }
        if end >= start + MIN_BYTES || (end == text.len() && end > start) {
            ends.push(end);
            start = end;
        }
    }
    ends
}

/// The best place to cut within `window`: after a blank line and before the least indented one, if there is such.
fn natural_break(text: &str, file_type: FileType, window: Range<usize>) -> usize {
    let bytes = text.as_bytes();
    let line_starts = memchr::memchr_iter(b'\n', &bytes[window.clone()]).map(|offset| window.start + offset + 1);
    let badness = |&at: &usize| {
        let follows_blank_line = bytes[..at].ends_with(b"\n\n") || bytes[..at].ends_with(b"\n\r\n");
        let is_told_by_indent = follows_blank_line && file_type.is_code();
        let indent = bytes[at..window.end]
            .iter()
            .take(MAX_INDENT)
            .take_while(|byte| is_told_by_indent && byte.is_ascii_whitespace())
            .count();
        (!follows_blank_line, indent)
    };
    line_starts.min_by_key(badness).unwrap_or_else(|| {
        let start = text.ceil_char_boundary(window.start);
        let within = &text[start..text.floor_char_boundary(window.end)];
        let after = |mark: &str| within.find(mark).map(|offset| start + offset + mark.len());
        [". ", "。", " ", "，", ","].into_iter().find_map(after).unwrap_or(start)
    })
}
