//! The lines that match a pattern, each as a row with what surrounds it.

use std::fmt::Write;

use super::loaded::{Loaded, LoadedRow};
use crate::{Context, Passage, Result};

/// The most that is shown before a matching line, and after it. What follows a call says more than what precedes it.
const BEFORE: Margin = Margin { lines: 5, bytes: 400 };
const AFTER: Margin = Margin { lines: 8, bytes: 600 };

/// The most that is shown of a statement that the line starts, if that is longer.
const STATEMENT: Margin = Margin { lines: 30, bytes: 2_000 };

/// Few matches take less of a call than this.
const SHORT_MATCH_CHARS: usize = 100;

struct Margin {
    lines: usize,
    bytes: usize,
}

/// `None` if no line matches.
pub(super) fn read(cx: &mut Context, pattern: &str) -> Result<Option<Loaded>> {
    let max_chars = cx.delegate().settings().max_input_chars;
    let lines = cx.matching_lines(pattern, max_chars / SHORT_MATCH_CHARS)?;
    let Some(source) = lines.first().cloned() else { return Ok(None) };
    // Very many matches, or a very small model, leave less room for each.
    let room = (max_chars / lines.len()).min(cx.part_chars() / 2);
    let mut rows = Vec::new();
    for (position, matched) in lines.into_iter().enumerate() {
        cx.stop().check()?;
        let (line, quote) = (matched.lines().0, matched.text().trim().to_owned());
        let text =
            format!("{quote}{}", surroundings(&matched, room.saturating_sub(2 * quote.len() + SHORT_MATCH_CHARS)));
        rows.push(LoadedRow {
            line,
            end_line: line,
            text,
            quote,
            first_equal: position,
            cached: None,
            matched: Some(matched),
        });
    }
    Ok(Some(Loaded { source, columns: String::new(), header_under_title: None, no_data: Vec::new(), rows }))
}

/// The titles above a line, and the lines round it in about `room` bytes. Each is indented, so that none can pass for a row.
fn surroundings(matched: &Passage, room: usize) -> String {
    let (source, range) = (matched.all_of_source(), matched.range());
    let text = source.text();
    let own_end = range.start + matched.text().trim_end_matches('\n').len();
    let earliest = text.floor_char_boundary(range.start.saturating_sub(BEFORE.bytes.min(room * 2 / 5)));
    let after = margin_after(&text[range.start..]);
    let latest = text.floor_char_boundary(own_end + after.bytes.min(room * 3 / 5));
    let starts = text[earliest..range.start].rmatch_indices('\n').map(|(at, _)| earliest + at + 1);
    let ends = text[own_end..latest].match_indices('\n').map(|(at, _)| own_end + at);
    let start = starts.chain((earliest == 0).then_some(0)).take(BEFORE.lines + 1).last().unwrap_or(earliest);
    let end = ends.chain((latest == text.len()).then_some(latest)).take(after.lines + 1).last().unwrap_or(latest);

    let (around, mut shown) = (source.with_range(start..end), String::new());
    if room == 0 {
        return shown;
    }
    for title in matched.context().lines() {
        let _ = write!(shown, "\n  under {title}");
    }
    for (line, number) in around.text().lines().zip(around.lines().0..) {
        let _ = write!(shown, "\n{} {number}| {line}", if number == matched.lines().0 { '>' } else { ' ' });
    }
    shown
}

/// The margin after the first line of `text`. It has the lines that are indented under that, and the one that closes them.
fn margin_after(text: &str) -> Margin {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text[..text.floor_char_boundary(STATEMENT.bytes)].lines();
    let own_indent = lines.next().map_or(0, indent);
    let reopens = |line: &str| line.trim_start().starts_with([')', ']', '}']) && line.ends_with(['(', '[', '{']);
    let goes_on = |line: &&str| indent(line) > own_indent || line.trim().is_empty() || reopens(line);
    let inner = lines.take(STATEMENT.lines).take_while(goes_on).count();
    if inner < AFTER.lines { AFTER } else { Margin { lines: inner + 1, ..STATEMENT } }
}
