//! Plain text: paragraphs, outside any fenced code.

use std::ops::Range;

use super::sections::SECTION_BYTES;
use super::{line_end, lines};
use crate::builder::Builder;
use crate::segment::Syntax;
use crate::{Freedom, Segment};

pub(crate) fn read(source: &str, range: Range<usize>, freedom: Freedom, segments: &mut Vec<Segment>) {
    for paragraph in paragraphs(source, range, if freedom == Freedom::Prose { SECTION_BYTES } else { 0 }) {
        segments.extend(match freedom {
            Freedom::Words => Builder::of(source, paragraph, Syntax::Lines),
            Freedom::Prose => Builder::of(source, paragraph, Syntax::FreeText)
                .map(|segment| Segment { line_break: Some(line_end(source).into()), ..segment }),
        });
    }
}

/// Runs of lines. A blank line ends one that has at least `min_bytes`.
pub(super) fn paragraphs(source: &str, range: Range<usize>, min_bytes: usize) -> Vec<Range<usize>> {
    let mut paragraphs = Vec::new();
    let mut current: Option<Range<usize>> = None;
    let mut fence = None;
    for (start, line) in lines(source, range.clone()) {
        let text = line.trim();
        if let Some(open) = fence {
            fence = (text != open).then_some(open);
        } else if let Some(open) = opening_fence(text)
            && lines(source, start..range.end).skip(1).take(2_000).any(|(_, later)| later.trim() == open)
        {
            paragraphs.extend(current.take());
            fence = Some(open);
        } else if text.is_empty() {
            paragraphs.extend(current.take_if(|paragraph| paragraph.len() >= min_bytes));
        } else {
            current.get_or_insert(start..start).end = start + line.len();
        }
    }
    paragraphs.extend(current);
    paragraphs
}

fn opening_fence(line: &str) -> Option<&str> {
    let language = line.trim_start_matches('`');
    let fence = &line[..line.len() - language.len()];
    (fence.len() >= 3 && !language.contains('`')).then_some(fence)
}
