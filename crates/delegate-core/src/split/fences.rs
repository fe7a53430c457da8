//! Finds fenced code blocks.

use std::ops::Range;

/// Each closed block, from the start of its first fence to the end of its last line.
pub(super) fn code_blocks(text: &str) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    let mut open: Option<(usize, &str)> = None;
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        match (open, fence_of(line)) {
            (None, Some((fence, info))) if !info.contains('`') => open = Some((start, fence)),
            (Some((opened_at, opening)), Some((fence, ""))) if fence.starts_with(opening) => {
                blocks.push(opened_at..end);
                open = None;
            }
            _ => {}
        }
        start = end;
    }
    blocks
}

/// A line's run of backticks or tildes, and what follows it.
fn fence_of(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (fence, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3).then_some((fence, info))
}
