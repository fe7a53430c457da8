//! Gives cells their columns in formats that leave out what a merged cell covers, as HTML does.

use std::collections::BTreeMap;
use std::ops::Range;

/// Browsers and Office allow no wider merge than about this.
const MOST_MERGED_COLUMNS: usize = 64;

/// Places cells row by row. A cell that is merged downwards comes again in each row that it covers.
#[derive(Clone, Debug)]
pub struct Grid<T> {
    /// By its first column, each merged cell that reaches into later rows.
    hanging: BTreeMap<usize, Hanging<T>>,
    row: Vec<Placed<T>>,
}

#[derive(Clone, Debug)]
struct Hanging<T> {
    content: T,
    end_column: usize,
    rows_left: usize,
}

/// A cell's content, its columns, and whether it repeats a cell from above.
pub type Placed<T> = (T, Range<usize>, bool);

impl<T> Default for Grid<T> {
    fn default() -> Self {
        Self { hanging: BTreeMap::new(), row: Vec::new() }
    }
}

impl<T: Clone> Grid<T> {
    /// Adds the row's next cell, which covers so many columns and rows.
    pub fn push(&mut self, content: T, columns: usize, rows: usize) {
        while self.repeat(self.next_column()) {}
        let start = self.next_column();
        let end_column = start + columns.clamp(1, MOST_MERGED_COLUMNS);
        if rows > 1 {
            self.hanging.insert(start, Hanging { content: content.clone(), end_column, rows_left: rows - 1 });
        }
        self.row.push((content, start..end_column, false));
    }

    /// Ends the row, and gives each of its cells with its columns, and whether it repeats a cell from above.
    pub fn end_row(&mut self) -> Vec<Placed<T>> {
        while let Some((&column, _)) = self.hanging.range(self.next_column()..).next() {
            self.repeat(column);
        }
        std::mem::take(&mut self.row)
    }

    /// Whether the row has no cell yet.
    pub fn is_row_empty(&self) -> bool {
        self.row.is_empty()
    }

    fn next_column(&self) -> usize {
        self.row.last().map_or(0, |(_, columns, _)| columns.end)
    }

    /// Adds the merged cell that starts in `column`, if there is one.
    fn repeat(&mut self, column: usize) -> bool {
        let Some(hanging) = self.hanging.get_mut(&column) else { return false };
        self.row.push((hanging.content.clone(), column..hanging.end_column, true));
        hanging.rows_left -= 1;
        if hanging.rows_left == 0 {
            self.hanging.remove(&column);
        }
        true
    }
}
