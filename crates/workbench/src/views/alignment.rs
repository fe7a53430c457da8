//! Which lines of a translation or a rewrite stand for which lines of its source.

use std::time::{Duration, Instant};

use delegate_core::store::StoredResult;
use delegate_core::{Kind, SourceNow};
use delegate_formats::{Format, Freedom, Skeleton};
use serde_json::{Value, json};
use similar::{Algorithm, capture_diff_slices_deadline};

use super::run::outputs;

/// After this, a comparison of lines settles for longer stretches.
const DIFF_TIME: Duration = Duration::from_millis(200);

/// A line of the source and one of the new text, at which a stretch of each starts.
type Border = (usize, usize);

/// The borders, and the lines of the new text that have a problem. `None` if this source has no new text.
pub(super) fn view(stored: &StoredResult, name: &str, source: &SourceNow) -> Option<Value> {
    let outcome = &stored.outcome;
    let output = outputs(stored).into_iter().find(|output| output.source == name)?.text;
    let (old, new): (Vec<_>, Vec<_>) = (source.text.lines().collect(), output.lines().collect());
    let paired = (outcome.kind == Kind::Translate).then(|| by_segments(Format::of(name), &source.text, &output));
    let borders = in_order(paired.flatten().unwrap_or_else(|| by_lines(&old, &new)), (old.len() + 1, new.len() + 1));

    let failed =
        outcome.problems.iter().map(|problem| (&problem.span.source, problem.span.line, problem.span.end_line));
    let unread = outcome.unread.iter().map(|gap| (&gap.source, gap.line, gap.end_line));
    // Problems name the lines of the source as it was.
    let spans = failed.chain(unread).filter(|(own, ..)| *own == name && !source.changed);
    let problems = spans.filter_map(|(_, first, last)| {
        let (line, end_line) = (new_lines(&borders, first)?.0, new_lines(&borders, last)?.1);
        let is_kept = old.get(first - 1..last)? == new.get(line - 1..end_line)?;
        Some(json!({ "line": line, "end_line": end_line, "is_kept": is_kept }))
    });
    Some(json!({ "problems": problems.collect::<Vec<_>>(), "borders": borders }))
}

/// A translation has its source's segments, however they are wrapped. `None` if this one does not.
fn by_segments(format: Format, source: &str, output: &str) -> Option<Vec<Border>> {
    let edges = |text: &str| {
        let line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line_at = |offset: usize| line_ends.partition_point(|end| *end < offset) + 1;
        let mut edges = Vec::new();
        for range in Skeleton::parse(text, format, Freedom::Words).ok()?.segments().iter().map(|own| own.range()) {
            edges.extend([line_at(range.start), line_at(range.end.saturating_sub(1)) + 1]);
        }
        Some(edges)
    };
    let (old, new) = (edges(source)?, edges(output)?);
    (old.len() == new.len()).then(|| old.into_iter().zip(new).collect())
}

/// Otherwise the lines that both have, such as empty ones and code, show what belongs together.
fn by_lines(old: &[&str], new: &[&str]) -> Vec<Border> {
    let stretches = capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + DIFF_TIME));
    stretches.iter().map(|stretch| (stretch.old_range().start + 1, stretch.new_range().start + 1)).collect()
}

/// From the first lines to `end`, without the borders that step back, as those of cells in one line do.
fn in_order(found: Vec<Border>, end: Border) -> Vec<Border> {
    let mut borders = vec![(1, 1)];
    for border in found.into_iter().chain([end]) {
        if borders.last().is_some_and(|last| *last != border && last.0 <= border.0 && last.1 <= border.1) {
            borders.push(border);
        }
    }
    borders
}

/// The first and the last line of the new text that stand for a line of the source.
fn new_lines(borders: &[Border], line: usize) -> Option<(usize, usize)> {
    let next = borders.partition_point(|border| border.0 <= line);
    let (start, end) = (borders.get(next.checked_sub(1)?)?, borders.get(next)?);
    let is_line_for_line = end.0 - start.0 == end.1 - start.1;
    let same_offset = start.1 + line - start.0;
    Some(if is_line_for_line { (same_offset, same_offset) } else { (start.1, end.1 - 1) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_found_after_paragraphs_were_wrapped_anew() {
        let source = "- One\n  two.\n- Three\n  four.\n\nKept 80.\n\n| a b | c d |\n|---|---|\n| e f | g h |\n";
        let output = "- 一二。\n- 三四。\n\nKept 80.\n\n| 甲 | 乙 |\n|---|---|\n| 丙 | 丁 |\n";
        let paired = in_order(by_segments(Format::Markdown, source, output).unwrap(), (11, 9));
        assert_eq!([2, 3, 6, 10].map(|line| new_lines(&paired, line).unwrap()), [(1, 1), (2, 2), (4, 4), (8, 8)]);

        let (old, new): (Vec<_>, Vec<_>) = (source.lines().collect(), output.lines().collect());
        let compared = in_order(by_lines(&old, &new), (11, 9));
        assert_eq!([3, 6, 10].map(|line| new_lines(&compared, line).unwrap()), [(1, 2), (4, 4), (8, 8)]);
        assert_eq!([0, 11].map(|line| new_lines(&compared, line)), [None, None]);
    }
}
