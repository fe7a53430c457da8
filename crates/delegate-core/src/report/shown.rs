//! The whole spans of a reply, each line behind its number.

use std::fmt::Write;

use crate::display::{one_line, shortened};
use crate::{Shown, place};

const TITLE: &str = "Shown, copied from the sources:\n";

/// The most that is spent on naming what there is no room for.
const LEFT_OUT_BYTES: usize = 240;

/// A span is left out rather than cut to fewer lines than this.
const MIN_LINES: usize = 12;

/// The spans in at most `room` bytes. Those that fit come whole, the first of the others is cut, and the rest are named.
pub(super) fn spans(spans: &[Shown], room: usize) -> String {
    let mut texts: Vec<_> = spans.iter().map(|span| Some(written(span, usize::MAX))).collect();
    let bytes: usize = texts.iter().flatten().map(String::len).sum();
    if spans.is_empty() || TITLE.len() + bytes <= room {
        return [TITLE].into_iter().take(spans.len()).chain(texts.iter().flatten().map(String::as_str)).collect();
    }
    let Some(mut left) = room.checked_sub(TITLE.len() + LEFT_OUT_BYTES) else { return String::new() };
    let (mut left_out, mut has_cut) = (Vec::new(), false);
    for (span, text) in spans.iter().zip(&mut texts) {
        let whole = text.take().unwrap_or_default();
        let mut bytes = 0;
        let fitting = whole.split_inclusive('\n').take_while(|line| {
            bytes += line.len();
            bytes <= left
        });
        let (lines, all) = (fitting.count().saturating_sub(1), span.end_line + 1 - span.line);
        let lines =
            if lines >= all || (lines >= MIN_LINES && !std::mem::replace(&mut has_cut, true)) { lines } else { 0 };
        if lines < all {
            left_out.push(place(&span.source, span.line + lines, span.end_line));
        }
        *text = (lines > 0).then(|| written(span, lines));
        left -= text.as_ref().map_or(0, String::len).min(left);
    }
    let advice = ". Read those lines if you need them.\n";
    let left_out =
        shortened(&format!("No room for {}", left_out.join(", ")), LEFT_OUT_BYTES - advice.len()).into_owned();
    [TITLE.to_owned()].into_iter().chain(texts.into_iter().flatten()).chain([left_out + advice]).collect()
}

/// The heading of a span, and at most `most_lines` of its lines.
fn written(span: &Shown, most_lines: usize) -> String {
    let remarks: Vec<_> = span
        .place
        .iter()
        .map(ToString::to_string)
        .chain(span.under.iter().map(|under| format!("under {under}")))
        .collect();
    let remarks = if remarks.is_empty() { String::new() } else { format!(" ({})", one_line(&remarks.join("; "))) };
    let last = span.end_line.min(span.line.saturating_add(most_lines) - 1);
    let mut text = format!("{}{remarks}\n", place(&span.source, span.line, last));
    for (line, number) in span.text.lines().zip(span.line..=last) {
        let _ = writeln!(text, "{number}|{}{}", if line.is_empty() { "" } else { " " }, one_line(line));
    }
    text
}
