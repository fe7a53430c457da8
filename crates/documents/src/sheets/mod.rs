//! Excel. Both of its formats are turned into [`Sheet`]s, which are written one row a line.

mod numbers;
pub(crate) mod xls;
pub(crate) mod xlsx;

use std::collections::{BTreeMap, BTreeSet};

use delegate_core::Place;
use office_oxide::xlsx::CellRef;

use crate::writer::{Writer, row_line};

/// A header is judged against this many rows below it.
const ROWS_COMPARED: usize = 10;

/// Rows and columns count from 1.
#[derive(Default)]
struct Sheet {
    name: String,
    is_hidden: bool,
    rows: BTreeMap<u32, Row>,
    hidden: Hidden,
    /// The text of charts and shapes, already marked.
    asides: Vec<String>,
}

#[derive(Default)]
struct Row {
    /// By column. None is empty.
    cells: Vec<(u32, String)>,
    has_numbers: bool,
    comments: Vec<(u32, String)>,
}

#[derive(Default)]
struct Hidden {
    rows: BTreeSet<u32>,
    columns: Vec<(u32, u32)>,
}

impl Sheet {
    fn add_cell(&mut self, row: u32, column: u32, text: String, is_number: bool) {
        if !text.trim().is_empty() {
            let row = self.rows.entry(row).or_default();
            row.cells.push((column, text));
            row.has_numbers |= is_number;
        }
    }

    fn add_comment(&mut self, row: u32, column: u32, comment: String) {
        self.rows.entry(row).or_default().comments.push((column, comment));
    }

    fn write(&self, writer: &mut Writer) {
        writer.end_sections(0);
        writer.place(Place::Named(self.name.clone()));
        if self.is_hidden {
            return writer.paragraph(&format!("[The hidden sheet {} is left out]", self.name));
        }
        writer.heading(1, &self.name);
        let columns: BTreeSet<u32> = self.rows.values().flat_map(|row| &row.cells).map(|(column, _)| *column).collect();
        let columns: Vec<u32> = columns.into_iter().collect();
        self.write_hidden_columns(&columns, writer);

        let rows: Vec<(u32, &Row)> = self.rows.iter().map(|(number, row)| (*number, row)).collect();
        for (index, &(number, row)) in rows.iter().enumerate() {
            if writer.is_full() {
                return;
            }
            // Words after figures and a blank row start another table.
            let starts_anew = |&(above, last): &(u32, &Row)| above + 1 < number && last.has_numbers && !row.has_numbers;
            if rows[..index].last().is_some_and(starts_anew) && row.cells.len() > 1 {
                writer.end_table();
                writer.space();
            }
            let below = rows[index..].iter().take(ROWS_COMPARED).map(|(_, row)| row.cells.len());
            let is_title = !writer.is_in_table() && 2 * row.cells.len() <= below.max().unwrap_or(0);
            self.write_row(number, row, &columns, is_title, writer);
        }
        if !self.asides.is_empty() {
            writer.place(Place::Named(self.name.clone()));
            writer.paragraph(&self.asides.join("\n"));
        }
    }

    fn write_hidden_columns(&self, used: &[u32], writer: &mut Writer) {
        let is_hidden = |column: &&u32| self.hidden.columns.iter().any(|(first, last)| (first..=last).contains(column));
        let names: Vec<String> = used.iter().filter(is_hidden).map(|column| CellRef::col_name(column - 1)).collect();
        if !names.is_empty() {
            writer.paragraph(&format!("[Hidden columns: {}]", names.join(", ")));
        }
    }

    /// Each of the `columns` that the sheet uses has its place in the line, so that cells stay under their header.
    fn write_row(&self, number: u32, row: &Row, columns: &[u32], is_title: bool, writer: &mut Writer) {
        let place =
            |first, last| Place::Cells { sheet: self.name.clone(), columns: (first, last), rows: (number, number) };
        let used = || row.cells.iter().map(|(column, _)| *column);
        if let Some((first, last)) = used().min().zip(used().max()) {
            let mut cells = vec![""; columns.partition_point(|column| *column <= last)];
            for (column, text) in &row.cells {
                cells[columns.partition_point(|other| other < column)] = text;
            }
            if self.hidden.rows.contains(&number) {
                cells.resize(columns.len(), "");
                cells.push("[Hidden row]");
            }
            writer.place(place(first, last));
            if is_title {
                writer.lines(row_line(&cells).trim_start());
            } else {
                writer.row(&cells);
            }
        }
        for (column, comment) in &row.comments {
            writer.place(place(*column, *column));
            writer.lines(comment);
        }
    }
}
