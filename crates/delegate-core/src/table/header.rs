//! Finds the header among a table's first rows.

use super::{Layout, Row, Table, unusable};
use crate::Result;

/// The header is among this many rows.
const HEADER_WITHIN: usize = 20;

/// The table that `rows` make once any title is set aside.
pub(super) fn under_header(name: &str, mut rows: Vec<Row>, layout: Layout) -> Result<Table> {
    let mut widths: Vec<usize> = rows.iter().take(200).map(Row::width).collect();
    widths.sort_unstable();
    // One row that overflows must not make the header look like a title.
    let Some(&width) = widths.get(widths.len() * 3 / 4) else {
        return Err(unusable(name, "it is empty", "Check that this is the right file."));
    };
    let is_spaced = |at: usize| rows.get(at + 1).is_some_and(|next| next.line > rows[at].end_line + 1);
    let is_title = |at: usize| {
        let (row, missing) = (&rows[at], width.saturating_sub(rows[at].filled()));
        // A data frame is saved with no name over its first column.
        let is_only_unnamed_first = missing == 1 && row.cells[0].trim().is_empty();
        let has_figure = row.cells.iter().any(|cell| is_figure(cell));
        let is_narrow = missing > 0
            && (row.filled() * 2 <= width || has_figure || is_spaced(at) || row.cells[0].ends_with([':', '：']));
        let is_sentence = row.cells.len() > 1 && row.cells[1].starts_with(' ') && is_spaced(at) && !is_spaced(at + 1);
        (is_narrow && !is_only_unnamed_first) || is_sentence
    };
    let Some(titles) = (0..rows.len().min(HEADER_WITHIN)).find(|&at| !is_title(at)) else {
        return Err(unusable(name, "none of its first rows names the columns", ADD_A_HEADER));
    };
    if width == 1 && rows.len() > 2 && is_spaced(0) && !is_spaced(1) {
        let cause = format!("line {} may be its header or a title", rows[0].line);
        return Err(unusable(name, cause, "Remove the title, or the empty line under the header."));
    }
    let mut data = rows.split_off(titles + 1);
    let header = rows.swap_remove(titles);
    if reads_as_data(&header) {
        return Err(unusable(
            name,
            format!("line {} holds data, and no row above names the columns", header.line),
            ADD_A_HEADER,
        ));
    }
    // With one column, a row that equals the header may well be data.
    data.retain(|row| width == 1 || row.cells != header.cells);
    if let Some(row) = data.iter().find(|row| layout != Layout::Sheet && row.width() > header.cells.len()) {
        let cause = format!(
            "line {} has {} cells, and the header in line {} has {}",
            row.line,
            row.width(),
            header.line,
            header.cells.len()
        );
        return Err(unusable(name, cause, "Put quotes round a cell that holds the separator, or name every column."));
    }
    let totals = data.pop_if(|last| holds_totals(last));
    let has_units = matches!(&data[..], [first, next, ..] if holds_units(first, next));
    let units = has_units.then(|| data.remove(0));
    Ok(Table { header, rows: data, units, totals, titles, layout })
}

fn holds_totals(row: &Row) -> bool {
    const WORDS: [&str; 8] = ["total", "totals", "grand total", "sum", "合计", "总计", "合計", "總計"];
    let mut cells = row.cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty());
    let is_named =
        cells.next().is_some_and(|cell| WORDS.contains(&cell.trim_end_matches([':', '：']).to_lowercase().as_str()));
    is_named && row.filled() > 1 && cells.all(is_figure)
}

/// Whether `row` has nothing but short words, each over a figure of the `next` row.
fn holds_units(row: &Row, next: &Row) -> bool {
    let is_unit = |at: usize, cell: &str| {
        cell.chars().count() <= 8 && !is_figure(cell) && next.cells.get(at).is_some_and(|below| is_figure(below))
    };
    row.cells[0].trim().is_empty()
        && row.cells.iter().enumerate().all(|(at, cell)| cell.trim().is_empty() || is_unit(at, cell))
}

const ADD_A_HEADER: &str = "Add a first row with a name for each column.";

/// Years and dates do name columns, but not the first one.
fn reads_as_data(row: &Row) -> bool {
    let is_sentence =
        |cell: &str| cell.ends_with(['。', '！']) || (cell.ends_with(['.', '!']) && cell.split(' ').count() > 3);
    let is_amount = |cell: &String| is_figure(cell) && cell.contains(['.', ',']) && cell.matches('.').count() < 2;
    is_figure(&row.cells[0])
        || row.cells.iter().any(is_amount)
        || (row.cells.len() <= 2 && row.cells.iter().any(|cell| is_sentence(cell.trim())))
}

/// A number, a date or a time.
fn is_figure(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit()) && !cell.contains(char::is_alphabetic)
}
