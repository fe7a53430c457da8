//! Writes a table's rows as lines with tabs between the cells, and notes where each cell stands.

use std::ops::Range;

use delegate_core::table::{Cell, Layout, Placed, Row, Table};

use crate::writer::{Writer, is_dropped, one_line};

/// A merged cell with more than this is a page's sidebar, and no value of each row beside it.
const MAX_REPEATED_BYTES: usize = 1_000;

/// A cell that is about to be written.
#[derive(Clone)]
pub(crate) struct NewCell {
    /// As it is displayed.
    pub text: String,
    /// Its value, if that is not what is displayed.
    pub value: Option<String>,
    pub columns: Range<usize>,
    pub is_repeat: bool,
}

impl NewCell {
    pub fn new(column: usize, text: String) -> Self {
        Self { text, value: None, columns: column..column + 1, is_repeat: false }
    }

    /// One cell for each text, from the first column on.
    pub fn each(texts: impl IntoIterator<Item = String>) -> Vec<Self> {
        texts.into_iter().enumerate().map(|(column, text)| Self::new(column, text)).collect()
    }
}

impl From<Placed<String>> for NewCell {
    fn from((text, columns, is_repeat): Placed<String>) -> Self {
        Self { text, value: None, columns, is_repeat }
    }
}

/// How a row's line is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RowStyle {
    /// The first such row is the header, under which the later ones stand in the outline.
    InTable,
    /// Above the header, or after something that has ended the table.
    Apart,
    /// The same, and from the margin, whichever column it starts in.
    Title,
}

impl Writer {
    /// Writes a row as one line. `None` if it has nothing of its own to show.
    pub fn row(&mut self, cells: Vec<NewCell>, style: RowStyle) -> Option<Row> {
        let (mut line, mut written, mut column) = (String::new(), Vec::with_capacity(cells.len()), 0);
        for NewCell { text, value, columns, is_repeat } in cells {
            let shown = one_line(&text.replace(|c: char| is_dropped(c) && !c.is_whitespace(), ""));
            if shown.is_empty() || (is_repeat && shown.len() > MAX_REPEATED_BYTES) {
                continue;
            }
            if style != RowStyle::Title || !line.is_empty() {
                line.extend(std::iter::repeat_n('\t', columns.start.saturating_sub(column)));
            }
            column = columns.start;
            let mut cell = Cell::new(column, line.len()..line.len() + shown.len());
            line.push_str(&shown);
            cell.value = Some(value.unwrap_or(text)).filter(|value| *value != shown).map(Into::into);
            (cell.columns, cell.is_repeat) = (columns, is_repeat);
            written.push(cell);
        }
        if written.iter().all(|cell| cell.is_repeat) {
            return None;
        }
        let (number, bytes) = self.record(|writer| match style {
            RowStyle::InTable => writer.table_line(&line),
            RowStyle::Apart | RowStyle::Title => drop(writer.lines(&line)),
        })?;
        let start = bytes.end - line.len();
        written.iter_mut().for_each(|cell| cell.shown = start + cell.shown.start..start + cell.shown.end);
        Some(Row::new(number, written))
    }

    /// A row whose only cell is whatever `write` writes.
    pub fn free_row(&mut self, write: impl FnOnce(&mut Self)) -> Option<Row> {
        let (line, bytes) = self.record(write)?;
        Some(Row::new(line, vec![Cell::new(0, bytes)]))
    }

    /// Writes a whole table that stands among other things.
    pub fn table(&mut self, rows: impl IntoIterator<Item = Vec<NewCell>>) {
        let rows = rows.into_iter().filter_map(|cells| self.row(cells, RowStyle::InTable)).collect();
        self.end_table();
        self.add_table(Table::new(Layout::Inline, rows));
    }
}
