//! Gathers the rows of a PDF into tables by where their cells stand, across labels, headers and page breaks.

use std::ops::Range;

use delegate_core::table::{Cell, Layout, Row, Table};

use super::spans::Span;
use crate::writer::Writer;

/// A row is tried against this many of the latest tables, and this many of each one's first and latest rows.
const RECENT: usize = 4;

/// Edges that are no further apart than this many points line up.
const SLACK: f32 = 2.0;

/// A row, and the left and right edge of each of its cells.
struct PlacedRow {
    row: Row,
    edges: Vec<(f32, f32)>,
}

#[derive(Default)]
pub(super) struct Tables {
    tables: Vec<Vec<PlacedRow>>,
    /// The table of the last line that was written, if that was a row.
    current: Option<usize>,
}

impl Tables {
    /// Adds a row that was written from `spans`.
    pub fn add_row(&mut self, mut row: Row, spans: &[Span]) {
        let edges: Vec<_> = row.cells.iter().filter_map(|cell| spans.get(cell.columns.start)).map(edges_of).collect();
        let mut recent = self.current.into_iter().chain((0..self.tables.len()).rev().take(RECENT));
        let aligned = recent.find(|table| lines_up(&edges, &self.tables[*table]));
        let table = aligned.or(self.current).unwrap_or(self.tables.len());
        self.tables.resize_with(self.tables.len().max(table + 1), Vec::new);
        // After a break, or in other columns, a row may be a new header.
        row.empty_rows_above = usize::from(self.current.replace(table) != Some(table) || aligned.is_none());
        self.tables[table].push(PlacedRow { row, edges });
    }

    /// Adds a line that is no row of several cells. It is a row of one if it stands in a later column of the table above.
    pub fn add_other(&mut self, row: Option<Row>, span: &Span) {
        let edges = vec![edges_of(span)];
        let is_in_later_column = |table: &Vec<PlacedRow>| {
            let is_right_of_first = |placed: &PlacedRow| placed.edges.first().is_some_and(|first| first.1 < span.left);
            lines_up(&edges, table) && table.iter().rev().take(RECENT).any(is_right_of_first)
        };
        match row.zip(self.tables.last_mut().filter(|table| is_in_later_column(table))) {
            Some((row, table)) => table.push(PlacedRow { row, edges }),
            None => self.interrupt(),
        }
    }

    pub fn interrupt(&mut self) {
        self.current = None;
    }

    pub fn finish(self, writer: &mut Writer) {
        for rows in self.tables {
            let columns = columns_of(&rows);
            let rows = rows.into_iter().map(|placed| in_columns(placed, &columns)).collect();
            writer.add_table(Table::new(Layout::Inline, rows));
        }
    }
}

fn edges_of(span: &Span) -> (f32, f32) {
    (span.left, span.right)
}

/// Whether each cell shares its left edge, its right edge or its middle with one of the table.
fn lines_up(edges: &[(f32, f32)], table: &[PlacedRow]) -> bool {
    let known = || table.iter().take(RECENT).chain(table.iter().rev().take(RECENT)).flat_map(|placed| &placed.edges);
    edges.iter().all(|(left, right)| {
        let shifts = |other: &(f32, f32)| [left - other.0, right - other.1, (left + right - other.0 - other.1) / 2.0];
        known().flat_map(shifts).any(|shift| shift.abs() <= SLACK)
    })
}

/// The edges of the columns: what the cells of the fullest rows cover.
fn columns_of(rows: &[PlacedRow]) -> Vec<(f32, f32)> {
    let most = rows.iter().map(|placed| placed.edges.len()).max().unwrap_or_default();
    let mut fullest = rows.iter().map(|placed| &placed.edges).filter(|edges| edges.len() == most);
    let mut columns = fullest.next().cloned().unwrap_or_default();
    for edges in fullest {
        for (column, &(left, right)) in edges.iter().enumerate() {
            let is_clear = (column == 0 || columns[column - 1].1 < left)
                && columns.get(column + 1).is_none_or(|next| right < next.0);
            if is_clear {
                columns[column] = (columns[column].0.min(left), columns[column].1.max(right));
            }
        }
    }
    columns
}

/// Gives each cell the columns that it overlaps, or else the nearest. Cells that share one become one.
fn in_columns(PlacedRow { mut row, edges }: PlacedRow, columns: &[(f32, f32)]) -> Row {
    let mut cells: Vec<Cell> = Vec::new();
    for (mut cell, edges) in std::mem::take(&mut row.cells).into_iter().zip(edges) {
        cell.columns = covered(edges, columns);
        match cells.last_mut().filter(|last| last.columns.end > cell.columns.start) {
            Some(last) if last.columns.end < cell.columns.end => {
                cell.columns.start = last.columns.end;
                cells.push(cell);
            }
            Some(last) if last.columns.start < cell.columns.start => {
                last.columns.end = cell.columns.start;
                cells.push(cell);
            }
            Some(last) => (last.shown.end, last.value) = (cell.shown.end, None),
            None => cells.push(cell),
        }
    }
    (row.cells, row.columns) = (cells, columns.len());
    row
}

fn covered((left, right): (f32, f32), columns: &[(f32, f32)]) -> Range<usize> {
    let (first, end) =
        (columns.partition_point(|column| column.1 <= left), columns.partition_point(|column| column.0 < right));
    if first < end {
        return first..end;
    }
    let is_nearer_next =
        columns.get(first).is_some_and(|next| first == 0 || next.0 - right < left - columns[first - 1].1);
    let nearest = if is_nearer_next { first } else { first.saturating_sub(1) };
    nearest..nearest + 1
}
