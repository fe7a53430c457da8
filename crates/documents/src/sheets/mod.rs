//! Excel. Both of its formats are turned into [`Sheet`]s, which are written one row a line.

mod numbers;
pub(crate) mod xls;
pub(crate) mod xlsx;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use delegate_core::table::{self, Layout, Table};
use delegate_core::{Code, Place};
use office_oxide::xlsx::CellRef;

use self::numbers::Shown;
use crate::tables::{NewCell, RowStyle};
use crate::writer::Writer;

/// A header is judged against this many rows below it.
const ROWS_COMPARED: usize = 10;

/// A saved table keeps at most this many empty rows in one place.
const MAX_EMPTY_ROWS: u32 = 100;

/// Rows and columns count from 1.
#[derive(Default)]
struct Sheet {
    name: String,
    is_hidden: bool,
    has_large_picture: bool,
    rows: BTreeMap<u32, Row>,
    hidden: Hidden,
    /// The rows and the columns of each merged cell.
    merged: Vec<(RangeInclusive<u32>, RangeInclusive<u32>)>,
    /// The text of charts and shapes, already marked.
    asides: Vec<String>,
}

#[derive(Default)]
struct Row {
    /// None is empty. Until they are written, their columns are the sheet's own.
    cells: Vec<NewCell>,
    has_numbers: bool,
    comments: Vec<(u32, String)>,
}

#[derive(Default)]
struct Hidden {
    rows: BTreeSet<u32>,
    columns: Vec<(u32, u32)>,
}

impl Sheet {
    fn add_cell(&mut self, row: u32, column: u32, Shown { text, value }: Shown, is_number: bool) {
        if !text.trim().is_empty() {
            let row = self.rows.entry(row).or_default();
            row.cells.push(NewCell { value, ..NewCell::new(column as usize, text) });
            row.has_numbers |= is_number;
        }
    }

    fn add_comment(&mut self, row: u32, column: u32, comment: String) {
        self.rows.entry(row).or_default().comments.push((column, comment));
    }

    fn write(mut self, writer: &mut Writer) {
        writer.end_sections(0);
        let place = Place::Named(self.name.clone());
        writer.place(place.clone());
        if self.is_hidden {
            return writer.gap_in(place, Code::HiddenSheet, &format!("[The hidden sheet {} is left out]", self.name));
        }
        if self.has_large_picture {
            writer.gap(Some(place.clone()), Code::Picture);
        }
        writer.heading(1, &self.name);
        let cells = self.rows.values().flat_map(|row| &row.cells);
        let columns: Vec<usize> = cells.map(|cell| cell.columns.start).collect::<BTreeSet<_>>().into_iter().collect();
        self.write_hidden_columns(&columns, writer);
        self.spread_merged_cells();

        let widths: Vec<usize> = self.rows.values().map(|row| row.cells.len()).collect();
        // The number of the row above, and whether it has numbers; and that of the last row with cells.
        let (mut rows, mut above, mut last_filled) = (Vec::new(), None, None);
        for (index, (number, row)) in std::mem::take(&mut self.rows).into_iter().enumerate() {
            if writer.is_full() {
                return;
            }
            // Words after figures and a blank row start another table.
            let starts_anew = |(above, has_numbers): (u32, bool)| above + 1 < number && has_numbers && !row.has_numbers;
            if above.replace((number, row.has_numbers)).is_some_and(starts_anew) && row.cells.len() > 1 {
                writer.end_table();
                writer.space();
            }
            let widest_below = widths[index..].iter().take(ROWS_COMPARED).max().copied().unwrap_or(0);
            let is_title = !writer.is_in_table() && 2 * row.cells.len() <= widest_below;
            if let Some(mut written) = self.write_row(number, row, &columns, is_title, writer) {
                let empty_rows = last_filled.replace(number).map_or(0, |last| number - last - 1);
                written.empty_rows_above = empty_rows.min(MAX_EMPTY_ROWS) as usize;
                rows.push(written);
            }
        }
        writer.add_table(Table::new(Layout::Sheet(self.name.clone()), rows));
        if !self.asides.is_empty() {
            writer.place(place);
            writer.paragraph(&self.asides.join("\n"));
        }
    }

    /// Widens each merged cell, and repeats it in the later rows that it covers, unless these are empty.
    fn spread_merged_cells(&mut self) {
        self.rows.values_mut().for_each(|row| row.cells.sort_by_key(|cell| cell.columns.start));
        for (rows, columns) in std::mem::take(&mut self.merged).into_iter().filter(|(rows, _)| !rows.is_empty()) {
            let (first_column, end_column) = (*columns.start() as usize, *columns.end() as usize + 1);
            let position_in = |row: &Row| row.cells.binary_search_by_key(&first_column, |cell| cell.columns.start);
            let Some(top) = self.rows.get_mut(rows.start()) else { continue };
            let Ok(position) = position_in(top) else { continue };
            top.cells[position].columns.end = end_column.max(first_column + 1);
            let repeat = NewCell { is_repeat: true, ..top.cells[position].clone() };
            for (_, row) in self.rows.range_mut(rows).skip(1).filter(|(_, row)| !row.cells.is_empty()) {
                if let Err(position) = position_in(row) {
                    row.cells.insert(position, repeat.clone());
                }
            }
        }
    }

    fn write_hidden_columns(&self, used: &[usize], writer: &mut Writer) {
        let is_hidden = |column: &u32| self.hidden.columns.iter().any(|(first, last)| (first..=last).contains(&column));
        let hidden = used.iter().map(|column| *column as u32).filter(is_hidden);
        let names: Vec<String> = hidden.map(|column| CellRef::col_name(column - 1)).collect();
        if !names.is_empty() {
            writer.paragraph(&format!("[Hidden columns: {}]", names.join(", ")));
        }
    }

    /// Each of the `columns` that the sheet uses has its place in the line, so that cells stay under their header.
    fn write_row(
        &self,
        number: u32,
        row: Row,
        columns: &[usize],
        is_title: bool,
        writer: &mut Writer,
    ) -> Option<table::Row> {
        let place =
            |first, last| Place::Cells { sheet: self.name.clone(), columns: (first, last), rows: (number, number) };
        let Row { mut cells, comments, .. } = row;
        // A file may give a cell twice, or a value to one that a merged cell covers.
        cells.dedup_by_key(|cell| cell.columns.start);
        let mut written = None;
        if let Some((first, last)) = cells.first().zip(cells.last()) {
            writer.place(place(first.columns.start as u32, last.columns.start as u32));
            let (position, mut end) = (|column| columns.partition_point(|used| *used < column), columns.len());
            for cell in cells.iter_mut().rev() {
                cell.columns = position(cell.columns.start)..position(cell.columns.end).min(end);
                end = cell.columns.start;
            }
            let is_hidden = self.hidden.rows.contains(&number);
            cells.extend(is_hidden.then(|| NewCell::new(columns.len(), "[Hidden row]".to_owned())));
            written = writer.row(cells, if is_title { RowStyle::Title } else { RowStyle::InTable });
            if let Some(row) = written.as_mut() {
                row.cells.truncate(row.cells.len() - usize::from(is_hidden));
                row.columns = columns.len();
            }
        }
        for (column, comment) in &comments {
            writer.place(place(*column, *column));
            writer.lines(comment);
        }
        written.filter(|row| !row.cells.is_empty())
    }
}
