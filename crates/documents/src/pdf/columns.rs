//! Puts a page into reading order, by telling columns of prose from the columns of a table.
//!
//! Both have a gutter: a blank strip that runs down through several rows. Prose is drawn one column
//! after the other, or fills both sides with lines that break in mid-sentence. A table does neither.

use std::ops::Range;

use super::spans::{Span, rows};
use super::words::{ends_sentence, is_amount, is_cjk, starts_lowercase};

/// A line of prose is at least this wide.
const PROSE_EMS: f32 = 9.0;
/// The most gutters that are tried in a region, and the most times that one is split.
const MAX_TRIES: usize = 8;

pub(super) type Rows = Vec<Vec<Span>>;

/// The regions of a page in the order in which they are read. Each is read row by row.
pub(super) fn regions(page: Rows) -> Vec<Rows> {
    let mut regions = Vec::new();
    split(page, 0, &mut regions);
    regions
}

fn split(mut region: Rows, depth: usize, regions: &mut Vec<Rows>) {
    let Some((x, range)) = (depth < MAX_TRIES).then(|| tallest_gutter(&region)).flatten() else {
        return regions.extend((!region.is_empty()).then_some(region));
    };
    let below = region.split_off(range.end);
    let (left, right): (Vec<_>, Vec<_>) = region.drain(range.start..).flatten().partition(|span| span.left < x);
    for part in [region, rows(left), rows(right), below] {
        split(part, depth + 1, regions);
    }
}

/// Where the gutter lies, and the rows that it parts.
fn tallest_gutter(region: &Rows) -> Option<(f32, Range<usize>)> {
    let mut best: Option<(f32, Range<usize>)> = None;
    for x in candidates(region) {
        let is_crossed = |row: &Vec<Span>| row.iter().any(|span| span.left < x && span.right > x);
        let mut start = 0;
        for run in region.split(is_crossed) {
            let range = start..start + run.len();
            start = range.end + 1;
            if best.as_ref().is_none_or(|(_, best)| range.len() > best.len()) && are_columns(run, x) {
                best = Some((x, range));
            }
        }
    }
    best
}

/// Just left of each edge at which several spans start, well within the region. The commonest come first.
fn candidates(region: &Rows) -> Vec<f32> {
    let margin = region.iter().flatten().map(|span| span.left).fold(f32::INFINITY, f32::min);
    let is_inside = |span: &&Span| span.left > margin + 5.0 * span.size && !is_amount(&span.text);
    let mut starts: Vec<&Span> = region.iter().flatten().filter(is_inside).collect();
    starts.sort_by(|a, b| a.left.total_cmp(&b.left));
    let mut edges: Vec<_> =
        starts.chunk_by(|a, b| b.left - a.left < 0.1 * a.size).filter(|edge| edge.len() >= 2).collect();
    edges.sort_by(|a, b| total_width(b).total_cmp(&total_width(a)));
    edges.iter().take(MAX_TRIES).map(|edge| edge[0].left - 0.55 * edge[0].size).collect()
}

fn total_width(spans: &[&Span]) -> f32 {
    spans.iter().map(|span| span.width()).sum()
}

fn are_columns(run: &[Vec<Span>], x: f32) -> bool {
    if run.len() < 2 {
        return false;
    }
    let left = Side::new(run.iter().filter_map(|row| row.iter().rfind(|span| span.left < x)).collect());
    let right = Side::new(run.iter().filter_map(|row| row.iter().find(|span| span.left >= x)).collect());
    if left.lines < 2 || right.lines < 2 {
        return false;
    }
    let crossings = crossings(run, x);
    let fewer_lines = left.lines.min(right.lines);
    let is_drawn_in_turn = crossings <= 1 + (fewer_lines / 4).min(5);
    if is_drawn_in_turn {
        // Figures beside long labels are one table, even when they were drawn column by column.
        let has_words = |side: &dyn Fn(&Span) -> bool| {
            let firsts = run.iter().filter_map(|row| row.iter().find(|span| side(span)));
            5 * firsts.clone().filter(|span| !is_amount(&span.text)).count() > firsts.count()
        };
        let ends_in_figures = |row: &&Vec<Span>| row.last().is_some_and(|span| span.left >= x && is_amount(&span.text));
        let are_two_tables =
            3 * left.amounts > left.lines && 3 * run.iter().filter(ends_in_figures).count() > right.lines;
        let has_own_words = has_words(&|span| span.left < x) && has_words(&|span| span.left >= x);
        return has_own_words && (left.is_prose() || right.is_prose() || (are_two_tables && fewer_lines > 3));
    }
    let is_drawn_line_by_line = 2 * crossings >= 3 * fewer_lines;
    is_drawn_line_by_line && [left, right].iter().all(|side| side.is_prose() && 3 * side.wrapped >= side.lines)
}

/// How often the drawing goes over from one side to the other.
fn crossings(run: &[Vec<Span>], x: f32) -> usize {
    let mut drawn: Vec<_> = run.iter().flatten().map(|span| (span.order, span.left < x)).collect();
    drawn.sort_unstable();
    drawn.windows(2).filter(|pair| pair[0].1 != pair[1].1).count()
}

/// What the spans next to a gutter are like, on one side of it.
struct Side {
    lines: usize,
    /// Lines that fill the column and whose sentence goes on in the next.
    wrapped: usize,
    amounts: usize,
}

impl Side {
    fn new(spans: Vec<&Span>) -> Self {
        let widest = spans.iter().map(|span| span.width()).fold(0.0, f32::max);
        let wraps = |line: &Span, next: &Span| {
            let is_full = line.width() > PROSE_EMS * line.size && line.width() > 0.45 * widest;
            let is_square = line.text.contains(is_cjk) && line.width() > 0.85 * widest;
            let goes_on = starts_lowercase(&next.text) || (is_square && !ends_sentence(&line.text));
            is_full && goes_on && next.y - line.y < 2.5 * line.size
        };
        let wrapped = spans.windows(2).filter(|pair| wraps(pair[0], pair[1])).count();
        Self { lines: spans.len(), wrapped, amounts: spans.iter().filter(|span| is_amount(&span.text)).count() }
    }

    fn is_prose(&self) -> bool {
        self.wrapped >= 2 && 6 * self.wrapped >= self.lines
    }
}
