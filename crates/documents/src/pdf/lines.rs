//! Turns the rows of a region into lines of cells. A cell that wraps stays whole, on its row's line.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::columns::Rows;
use super::spans::{BREAK_EMS, SPACE_EMS, Span, is_raised};
use super::words::{Joiner, in_reading_order, is_amount, is_cjk, is_marker, starts_lowercase};

/// One line of prose, or one row of a table.
pub(super) struct Line {
    /// Never empty.
    pub cells: Vec<Span>,
    /// Whether it reaches the right edge of its region, as a line does that wraps.
    pub is_full: bool,
    pub starts_with_marker: bool,
}

/// A cell, and the first and last rows that it covers.
struct Cell {
    span: Span,
    rows: (usize, usize),
}

pub(super) fn lines(region: Rows, joiner: &Joiner) -> Vec<Line> {
    let region: Rows = region.into_iter().map(join_neighbours).collect();
    let left = region.iter().flatten().map(|span| span.left).fold(f32::INFINITY, f32::min);
    let right = region.iter().flatten().map(|span| span.right).fold(f32::NEG_INFINITY, f32::max);
    let line = |mut cells: Vec<Span>| {
        let starts_with_marker = cells[0].text.split(' ').next().is_some_and(is_marker);
        if cells.len() == 2 && is_marker(&cells[0].text) && !is_amount(&cells[1].text) {
            let words = cells.remove(1);
            let marker = &cells[0];
            cells[0] = Span { text: format!("{} {}", marker.text, words.text), left: marker.left, ..words };
        }
        let last = &cells[cells.len() - 1];
        let is_full = last.right > right - 0.15 * (right - left) && last.right - cells[0].left > 0.5 * (right - left);
        Line { cells, is_full, starts_with_marker }
    };
    let mut lines: Vec<Line> = bands(unwrap_cells(region, joiner)).into_iter().map(line).collect();
    // One short line may be a label within a table. Two, or a full one, end it.
    let is_same_table =
        |a: &Line, b: &Line| a.cells.len() > 1 || (b.cells.len() > 1 && !a.is_full && !a.cells[0].is_bold);
    lines.chunk_by_mut(is_same_table).for_each(fill_blank_cells);
    lines
}

/// Gives a row an empty cell for each column that it skips, so that its figures stay under their header.
/// The columns are those of the fullest row nearby.
fn fill_blank_cells(table: &mut [Line]) {
    const NEARBY_ROWS: usize = 8;
    let counts: Vec<usize> = table.iter().map(|line| line.cells.len()).collect();
    for index in (0..table.len()).filter(|index| counts[*index] > 1) {
        let nearby = index.saturating_sub(NEARBY_ROWS)..table.len().min(index + NEARBY_ROWS);
        let fullest = nearby.filter(|other| counts[*other] > counts[index]);
        let Some(fullest) = fullest.max_by_key(|other| (counts[*other], Reverse(other.abs_diff(index)))) else {
            continue;
        };
        let mut cells = table[index].cells.iter().peekable();
        let cell_under = |column: &Span| {
            let blank = || Span { text: String::new(), ..*column };
            cells.next_if(|cell| cell.overlaps(column)).map_or_else(blank, Span::clone)
        };
        let filled: Vec<Span> = table[fullest].cells.iter().map(cell_under).collect();
        if cells.next().is_none() {
            table[index].cells = filled;
        }
    }
}

/// Which of a row's gaps lie within a justified line, whose single words have been moved equally far apart.
fn justified_gaps(row: &[Span]) -> Vec<bool> {
    let gaps: Vec<&[Span]> = row.windows(2).collect();
    let width = |gap: &[Span]| (gap[1].left - gap[0].right) / gap[0].size;
    let is_between_words = |gap: &[Span]| gap.iter().all(|span| !span.text.contains(' ') && !is_amount(&span.text));
    let is_prose = |span: &Span| starts_lowercase(&span.text) || span.text.ends_with(',');
    let mut justified = Vec::with_capacity(gaps.len());
    for run in gaps.chunk_by(|a, b| (width(a) - width(b)).abs() < 0.08) {
        let is_line = run.len() > 2 && width(run[0]) < 4.0 && run.iter().all(|gap| is_between_words(gap));
        justified.resize(justified.len() + run.len(), is_line && run.iter().any(|gap| gap.iter().any(is_prose)));
    }
    justified
}

/// Joins the spans of a row that belong to one cell, though they were drawn apart.
fn join_neighbours(row: Vec<Span>) -> Vec<Span> {
    let mut cells: Vec<Span> = Vec::with_capacity(row.len());
    let justified = std::iter::once(false).chain(justified_gaps(&row));
    for (span, is_one_line) in row.into_iter().zip(justified) {
        let Some(last) = cells.last_mut() else {
            cells.push(span);
            continue;
        };
        let gap = (span.left - last.right) / span.size.min(last.size);
        // Accounts set the currency and the closing bracket in columns of their own.
        let is_sign = matches!(last.text.as_str(), "$" | "€" | "£" | "¥" | "(" | "$(")
            || matches!(span.text.as_str(), ")" | "%" | ")%" | "%)");
        if gap >= BREAK_EMS && !is_sign && !is_one_line {
            cells.push(span);
            continue;
        }
        let is_unspaced = last.text.ends_with(is_cjk) && span.text.starts_with(is_cjk);
        if !is_sign && !is_unspaced && !(-0.5..=SPACE_EMS).contains(&gap) {
            last.text.push(' ');
        } else if is_amount(&span.text) && is_raised((last.y, last.size), (span.y, span.size)) {
            last.text.extend(last.text.ends_with(|c: char| c.is_ascii_digit()).then_some('^'));
        }
        if span.width() > last.width() {
            (last.y, last.size, last.is_bold) = (span.y, span.size, span.is_bold);
        }
        last.text.push_str(&span.text);
        (last.right, last.order) = (last.right.max(span.right), last.order.min(span.order));
    }
    for cell in &mut cells {
        if let Some(text) = in_reading_order(&cell.text) {
            cell.text = text;
        }
    }
    cells
}

/// Joins the lines of each wrapped cell. They are drawn one straight after the other, while
/// reading row by row would put other cells between them.
fn unwrap_cells(region: Rows, joiner: &Joiner) -> Vec<Cell> {
    let has_amount = |row: &Vec<Span>| row.iter().skip(1).any(|span| is_amount(&span.text));
    let figure_rows: Vec<bool> = region.iter().map(has_amount).collect();
    let mut drawn = Vec::new();
    for (row, spans) in region.into_iter().enumerate() {
        drawn.extend(spans.into_iter().map(|span| Cell { span, rows: (row, row) }));
    }
    let reading_order: HashMap<usize, usize> =
        drawn.iter().enumerate().map(|(at, cell)| (cell.span.order, at)).collect();
    drawn.sort_by_key(|cell| cell.span.order);

    let mut cells: Vec<Cell> = Vec::with_capacity(drawn.len());
    let mut rest = drawn.into_iter().peekable();
    while let Some(first) = rest.next() {
        let mut stack = vec![first];
        while let Some(next) = rest.next_if(|next| stack.last().is_some_and(|above| is_below(&next.span, &above.span)))
        {
            stack.push(next);
        }
        let widest = stack.iter().map(|cell| cell.span.width()).fold(0.0, f32::max);
        // A column that was drawn from top to bottom has figures beside several of its lines.
        let is_column = stack.iter().filter(|cell| figure_rows[cell.rows.0]).count() > 1
            && (stack.iter().any(|cell| is_amount(&cell.span.text))
                || !stack.windows(2).all(|pair| is_filled(&pair[0].span, &pair[1].span, widest)));
        let is_parted = |above: &Span, below: &Span| reading_order[&below.order] != reading_order[&above.order] + 1;
        let joins = |pair: &[Cell]| {
            let (above, below) = (&pair[0].span, &pair[1].span);
            let is_item = starts_uppercase(&below.text) && pair.iter().all(|cell| figure_rows[cell.rows.0]);
            let goes_on = starts_lowercase(&below.text) || (!is_column && (!is_item || stack.len() <= 3));
            // A header of two or three lines may be centred, and so fill none of them.
            let is_brief = stack.len() <= 3 || starts_lowercase(&below.text);
            goes_on && (is_filled(above, below, widest) || (is_brief && is_parted(above, below)))
        };
        // Lines that nothing parts are joined later, as a paragraph.
        let is_cell = stack.windows(2).any(|pair| is_parted(&pair[0].span, &pair[1].span));
        let joined: Vec<bool> =
            std::iter::once(false).chain(stack.windows(2).map(|pair| is_cell && joins(pair))).collect();
        for (next, is_joined) in stack.into_iter().zip(joined) {
            match cells.last_mut().filter(|_| is_joined) {
                Some(cell) => extend(cell, &next, joiner),
                None => cells.push(next),
            }
        }
    }
    cells
}

/// Whether the first word of `below` would not have fitted on the line above.
fn is_filled(above: &Span, below: &Span, width: f32) -> bool {
    let letters = below.text.chars().take_while(|c| *c != ' ' && !is_cjk(*c)).count() + 1;
    let word = below.width() * letters as f32 / below.text.chars().count() as f32;
    above.width() + word + 0.5 * above.size > width && !above.text.ends_with([':', '：'])
}

fn starts_uppercase(text: &str) -> bool {
    text.starts_with(char::is_uppercase)
}

fn is_below(span: &Span, above: &Span) -> bool {
    (0.7..1.75).contains(&((span.y - above.y) / above.size.max(span.size))) && span.overlaps(above)
}

fn extend(cell: &mut Cell, next: &Cell, joiner: &Joiner) {
    joiner.join(&mut cell.span.text, &next.span.text);
    (cell.span.left, cell.span.right) = (cell.span.left.min(next.span.left), cell.span.right.max(next.span.right));
    (cell.span.y, cell.rows.1) = (next.span.y, next.rows.1);
}

/// Groups cells that share rows. Where a tall cell stands beside several rows, each of those keeps its own line.
fn bands(mut cells: Vec<Cell>) -> Vec<Vec<Span>> {
    cells.sort_by_key(|cell| cell.rows.0);
    let mut lines = Vec::new();
    let mut rest = cells.into_iter().peekable();
    while let Some(first) = rest.next() {
        let mut last_row = first.rows.1;
        let mut band = vec![first];
        while let Some(cell) = rest.next_if(|cell| cell.rows.0 <= last_row) {
            last_row = last_row.max(cell.rows.1);
            band.push(cell);
        }
        band.sort_by(|a, b| a.span.left.total_cmp(&b.span.left));
        if !band.windows(2).any(|pair| pair[0].span.overlaps(&pair[1].span)) {
            lines.push(band.into_iter().map(|cell| cell.span).collect());
            continue;
        }
        band.sort_by_key(|cell| cell.rows.0);
        let rows = band.chunk_by(|a, b| a.rows.0 == b.rows.0);
        lines.extend(rows.map(|row| row.iter().map(|cell| cell.span.clone()).collect()));
    }
    lines
}
