//! A table as cells: the one form that readers and parsers give, and that masking, rows and saving use.

mod aligned;
mod amount;
mod column;
mod data;
mod delimited;
mod embedded;
mod grid;
mod header;
mod json;
mod markup;
mod records;
#[cfg(test)]
mod tests;
mod totals;
mod write;

use std::fmt::Display;
use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use self::column::{Column, Holds, Typed};
pub use self::data::Data;
pub(crate) use self::delimited::header_line;
pub use self::delimited::whole_text;
pub use self::embedded::Embedded;
pub use self::grid::{Grid, Placed};
pub use self::json::{cell_of, tables_in_json};
pub use self::records::{Records, read_text};
pub use self::write::{SavedTable, Target, with_values};
use crate::has_extension;

/// Why a file cannot be read or written as a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TableError {
    /// It is no table, or could be read in two ways.
    Unusable {
        /// What is wrong.
        message: String,
        /// What would mend it.
        action: String,
    },
    /// It is a workbook, and no one sheet was chosen.
    SeveralSheets {
        /// The file's name.
        file: String,
        /// The names of its sheets, which may hold secrets.
        sheets: Vec<String>,
    },
}

type Result<T, E = TableError> = std::result::Result<T, E>;

/// Rows of cells. Each cell points at the text that displays it, in the document that holds the table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Table {
    /// What holds it.
    pub layout: Layout,
    /// Its rows, titles and headers included, and empty ones left out.
    pub rows: Vec<Row>,
}

/// What holds a table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Layout {
    /// A page, a slide or a text, where it stands among other things.
    #[default]
    Inline,
    /// A workbook's sheet of this name.
    Sheet(String),
    /// Lines of text, with this byte between the cells.
    Separated(u8),
    /// A whole text, with an object on each line. The first row has the keys, and stands on no line.
    JsonLines,
}

/// One row of a table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// Its first line, counting from 1.
    pub line: usize,
    /// Its last line.
    pub end_line: usize,
    /// How many empty rows stand directly above it.
    pub empty_rows_above: usize,
    /// How many columns it has, empty ones included.
    pub columns: usize,
    /// The cells that hold something, from left to right.
    pub cells: Vec<Cell>,
}

/// One cell that holds something.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "CellFields", into = "CellFields")]
#[non_exhaustive]
pub struct Cell {
    /// The columns that it covers, counting from 0. A merged cell may cover several.
    pub columns: Range<usize>,
    /// The bytes of the document's text that display it.
    pub shown: Range<usize>,
    /// Its value, where the text differs from that: a number may be rounded there, or a quotation mark doubled.
    pub value: Option<Box<str>>,
    /// Whether it only repeats a merged cell that starts in a row above.
    pub is_repeat: bool,
}

/// A workbook has millions of cells, so the names of their fields are not written.
type CellFields = (usize, usize, usize, usize, Option<Box<str>>, bool);

impl From<CellFields> for Cell {
    fn from((column, columns, start, bytes, value, is_repeat): CellFields) -> Self {
        Self { columns: column..column + columns, shown: start..start + bytes, value, is_repeat }
    }
}

impl From<Cell> for CellFields {
    fn from(Cell { columns, shown, value, is_repeat }: Cell) -> Self {
        (columns.start, columns.len(), shown.start, shown.len(), value, is_repeat)
    }
}

impl Table {
    /// A table of these rows.
    pub fn new(layout: Layout, rows: Vec<Row>) -> Self {
        Self { layout, rows }
    }
}

impl Row {
    /// A row on one line.
    pub fn new(line: usize, cells: Vec<Cell>) -> Self {
        let columns = cells.last().map_or(0, |last| last.columns.end);
        Self { line, end_line: line, empty_rows_above: 0, columns, cells }
    }

    /// The cell that covers a column.
    pub fn cell(&self, column: usize) -> Option<&Cell> {
        let position = self.cells.partition_point(|cell| cell.columns.end <= column);
        self.cells.get(position).filter(|cell| cell.columns.contains(&column))
    }

    /// The value of each column up to the last cell. A merged cell has its value in its first column.
    pub fn values<'a>(&'a self, text: &'a str) -> Vec<&'a str> {
        let mut values = Vec::with_capacity(self.cells.len());
        for cell in &self.cells {
            values.resize(cell.columns.start, "");
            values.push(cell.value_in(text));
        }
        values
    }

    /// The cells that hold more than white space.
    pub fn filled<'a>(&'a self, text: &'a str) -> impl DoubleEndedIterator<Item = &'a Cell> {
        self.cells.iter().filter(|cell| !cell.value_in(text).trim().is_empty())
    }
}

impl Cell {
    /// A cell of one column, which these bytes display.
    pub fn new(column: usize, shown: Range<usize>) -> Self {
        Self { columns: column..column + 1, shown, value: None, is_repeat: false }
    }

    /// How the cell is displayed. `text` is the document's.
    pub fn shown_in<'a>(&self, text: &'a str) -> &'a str {
        text.get(self.shown.clone()).unwrap_or_default()
    }

    /// The cell's true value. `text` is the document's.
    pub fn value_in<'a>(&'a self, text: &'a str) -> &'a str {
        self.value.as_deref().unwrap_or_else(|| self.shown_in(text))
    }
}

/// Whether a cell holds a number, a date or a time.
pub fn is_figure(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit()) && !cell.contains(char::is_alphabetic)
}

fn unusable(name: &str, cause: impl Display, action: &str) -> TableError {
    TableError::Unusable { message: format!("{name} cannot be read as a table: {cause}."), action: action.to_owned() }
}

/// `range` of `text` without the white space at its ends.
fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_start().len();
    start..start + text[range].trim().len()
}
