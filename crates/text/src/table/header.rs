//! Finds the header among a table's first rows.

use super::Result;
use super::{Row, is_figure, unusable};

/// The header is among this many rows.
const HEADER_WITHIN: usize = 20;

const ADD_A_HEADER: &str = "Add a first row with a name for each column.";

/// The position of the header. The rows above it are titles.
pub(super) fn find(name: &str, rows: &[Row], text: &str) -> Result<usize> {
    let Some(width) = usual_width(rows, text) else {
        return Err(unusable(name, "it is empty", "Check that this is the right file."));
    };
    let is_spaced = |at: usize| rows.get(at + 1).is_some_and(|next| next.empty_rows_above > 0);
    let is_title = |at: usize| {
        let (cells, filled) = (rows[at].values(text), rows[at].filled(text).count());
        let missing = width.saturating_sub(filled);
        // A data frame is saved with no name over its first column.
        let is_only_unnamed_first = missing == 1 && cells[0].trim().is_empty();
        let has_figure = cells.iter().any(|cell| is_figure(cell));
        let is_above_a_header = || {
            let is_all_words = |next: &Row| next.values(text).iter().all(|cell| cell.contains(char::is_alphabetic));
            rows.get(at + 1).is_some_and(is_all_words) && differs_from_data(&rows[at + 1..], text)
        };
        let is_narrow = missing > 0
            && (filled * 2 <= width
                || is_above_a_header()
                || has_figure
                || is_spaced(at)
                || cells[0].ends_with([':', '：']));
        let stands_apart = (is_spaced(at) && !is_spaced(at + 1)) || cells[0].starts_with("# ");
        let is_sentence = cells.len() > 1 && cells[1].starts_with(' ') && stands_apart;
        (is_narrow && !is_only_unnamed_first) || is_sentence
    };
    let Some(header) = (0..rows.len().min(HEADER_WITHIN)).find(|&at| !is_title(at)) else {
        return Err(unusable(name, "none of its first rows names the columns", ADD_A_HEADER));
    };
    if width == 1 && rows.len() > 2 && is_spaced(0) && !is_spaced(1) {
        let cause = format!("line {} may be its header or a title", rows[0].line);
        return Err(unusable(name, cause, "Remove the title, or the empty line under the header."));
    }
    if let Some(above) = header.checked_sub(1).filter(|&above| !is_spaced(above))
        && could_name_columns(&rows[above], text)
        && !differs_from_data(&rows[header..], text)
    {
        let cause = format!("its header may be line {} or line {}", rows[above].line, rows[header].line);
        return Err(unusable(name, cause, "Name every column, or leave an empty row under the title."));
    }
    if reads_as_data(&rows[header].values(text)) {
        let cause = format!("line {} holds data, and no row above names the columns", rows[header].line);
        return Err(unusable(name, cause, ADD_A_HEADER));
    }
    Ok(header)
}

/// In a text, a row that is wider than the header has a separator inside a cell.
pub(super) fn check_width(name: &str, header: &Row, row: &Row, text: &str) -> Result<()> {
    let (line, cells) = (row.line, width(row, text));
    if cells <= header.columns {
        return Ok(());
    }
    let cause = format!("line {line} has {cells} cells, and the header in line {} has {}", header.line, header.columns);
    Err(unusable(name, cause, "Put quotes round a cell that holds the separator, or name every column."))
}

/// The columns up to the last that holds something.
pub(super) fn width(row: &Row, text: &str) -> usize {
    row.filled(text).next_back().map_or(0, |last| last.columns.start + 1)
}

pub(super) fn usual_width(rows: &[Row], text: &str) -> Option<usize> {
    let mut widths: Vec<usize> = rows.iter().take(200).map(|row| width(row, text)).collect();
    widths.sort_unstable();
    // One row that overflows must not make the header look like a title.
    widths.get(widths.len() * 3 / 4).copied()
}

/// Whether a narrow row is several names side by side, as a header is that leaves its last columns unnamed.
fn could_name_columns(row: &Row, text: &str) -> bool {
    let is_name = |cell: &&str| {
        cell.starts_with(char::is_alphabetic) && !cell.contains([':', '：']) && !cell.contains(char::is_numeric)
    };
    let cells = row.values(text);
    let cells = &cells[..width(row, text)];
    cells.len() > 1 && cells.iter().all(is_name)
}

/// Whether the first of these rows has a word above a figure.
fn differs_from_data(rows: &[Row], text: &str) -> bool {
    let [first, next, ..] = rows else { return false };
    let mut pairs = first.values(text).into_iter().zip(next.values(text));
    pairs.any(|(above, below)| above.contains(char::is_alphabetic) && is_figure(below))
}

/// Years, dates and a series of numbers do name columns, but not the first one.
fn reads_as_data(cells: &[&str]) -> bool {
    let numbers: Vec<u64> = cells.iter().filter_map(|cell| cell.trim().parse().ok()).collect();
    let is_series = numbers.len() > 1 && (numbers.is_sorted() || numbers.iter().rev().is_sorted());
    let is_period = |number: &u64| {
        let digits = number.to_string();
        matches!(digits.len(), 4 | 6 | 8) && ["19", "20"].iter().any(|century| digits.starts_with(century))
    };
    if !is_series && !numbers.iter().all(is_period) {
        return true;
    }
    let is_sentence =
        |cell: &str| cell.ends_with(['。', '！']) || (cell.ends_with(['.', '!']) && cell.split(' ').count() > 3);
    let is_amount = |cell: &&str| is_figure(cell) && cell.contains(['.', ',']) && cell.matches('.').count() < 2;
    is_figure(cells[0])
        || cells.iter().any(is_amount)
        || (cells.len() <= 2 && cells.iter().any(|cell| is_sentence(cell.trim())))
}
