//! Finds the table that a word heads in plain text: in a page's markup, in Markdown, or in a program's output.
//!
//! These tables are only looked at, never written back, so their rows have no line numbers.

use std::ops::Range;

use super::delimited::{Rows, SEPARATORS, cells_after_a_space};
use super::{Layout, Row, Table, aligned, markup};
use crate::FileType;

/// A longer line is no header.
const MAX_HEADER_BYTES: usize = 4_000;

const MAX_NAME_WORDS: usize = 5;

/// Group names, page headers and remarks may interrupt a table, but not more lines of them than this.
pub(super) const MAX_INTERRUPTION: usize = 20;

/// Looks for tables in one text, from its start to its end. Each stretch is read only once.
pub struct Embedded<'a> {
    text: &'a str,
    /// Statements line up and have commas too, so a table in a program must be quite regular.
    is_program: bool,
    has_read_markup: bool,
    /// Where the last line that was tried, or the last table that was found, ends.
    read_to: usize,
}

impl<'a> Embedded<'a> {
    /// For the text of the file `name`.
    pub fn new(name: &str, text: &'a str) -> Self {
        Self { text, is_program: FileType::of(name).is_code(), has_read_markup: false, read_to: 0 }
    }

    /// All tables of the markup, the first time that `at` lies in an element's text.
    pub fn in_markup(&mut self, at: usize) -> Vec<Table> {
        let before = &self.text.as_bytes()[at.saturating_sub(200)..at];
        let is_in_element = memchr::memrchr2(b'<', b'>', before).is_some_and(|tag| before[tag] == b'>');
        if !is_in_element || std::mem::replace(&mut self.has_read_markup, true) {
            return Vec::new();
        }
        markup::tables(self.text)
    }

    /// The table that has the line of `at` as a row, if `is_wanted` holds of that row.
    pub fn around(&mut self, at: usize, is_wanted: impl Fn(&Row) -> bool) -> Option<Table> {
        if at < self.read_to {
            return None;
        }
        let bytes = self.text.as_bytes();
        let start = memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |end| end + 1);
        self.read_to = memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |end| at + end);
        let line = start..self.read_to;
        if line.len() > MAX_HEADER_BYTES {
            return None;
        }
        let separated = SEPARATORS.into_iter().rev().find_map(|separator| self.separated(&line, separator, &is_wanted));
        let table = match separated {
            None if !self.is_program => Table::new(Layout::Inline, aligned::rows(self.text, line, &is_wanted)?),
            separated => separated?,
        };
        self.read_to = self.read_to.max(table.rows.last()?.cells.last()?.shown.end);
        Some(table)
    }

    fn separated(&self, line: &Range<usize>, separator: u8, is_wanted: impl Fn(&Row) -> bool) -> Option<Table> {
        let text = self.text;
        memchr::memchr(separator, text[line.clone()].as_bytes())?;
        let mut later = Rows::new(text, separator, line.start);
        let header = later.next().filter(|header| is_header(header, &text[line.clone()], separator, text))?;
        if !is_wanted(&header) {
            return None;
        }
        let (columns, is_spaced) = (header.columns, cells_after_a_space(&header, text) > 0);
        let mut rows = Vec::from_iter(row_above(text, line.start, separator).filter(|above| above.columns == columns));
        let first_row = rows.len() + 1;
        rows.push(Row { empty_rows_above: 0, ..header });
        let has_bars = separator == b'|';
        if self.is_program && !has_bars {
            let is_statement = is_spaced || text[line.clone()].starts_with(char::is_whitespace);
            rows.extend(later.take_while(|row| !is_statement && row.columns == columns));
            return (!is_statement).then(|| Table::new(Layout::Separated(separator), rows));
        }
        // A sentence may list a few names, but the lines below it do not go on alike.
        let mut next_rows = Rows::new(text, separator, later.at).take(2).take_while(|row| row.empty_rows_above == 0);
        if is_spaced && !has_bars && !next_rows.any(|row| row.columns == columns) {
            return None;
        }
        let mut interruption = 0;
        while interruption <= MAX_INTERRUPTION
            && let Some(row) = later.next()
        {
            if is_ruler(&row, text) {
                // In Markdown, the line above a later ruler is the header of the next table.
                if rows.len() > first_row
                    && interruption == 0
                    && rows.last().is_some_and(|last| last.empty_rows_above > 0)
                {
                    rows.pop();
                    break;
                }
                continue;
            }
            let is_adjacent = interruption == 0 && row.empty_rows_above == 0;
            // A sentence has commas too, and a space after each.
            let is_like_header = row.columns == columns && (is_spaced || cells_after_a_space(&row, text) == 0);
            let is_short_row = row.columns < columns && !is_spaced && cells_after_a_space(&row, text) == 0;
            if row.columns > 1 && (is_like_header || is_short_row || is_adjacent) {
                let empty_rows_above = row.empty_rows_above + std::mem::take(&mut interruption);
                rows.push(Row { empty_rows_above, ..row });
            } else {
                interruption += 1;
            }
        }
        Some(Table::new(Layout::Separated(separator), rows))
    }
}

/// The row directly above the line that starts at `start`, apart from a ruler. A line with one is no header.
fn row_above(text: &str, start: usize, separator: u8) -> Option<Row> {
    let rows =
        lines_above(text, start).take(2).map_while(|line| Rows::new(&text[..line.end], separator, line.start).next());
    rows.into_iter().find(|row| !is_ruler(row, text))
}

/// The lines before the one that starts at `start`, the nearest first and without their line feeds.
pub(super) fn lines_above(text: &str, start: usize) -> impl Iterator<Item = Range<usize>> {
    let above = |start: usize| {
        let end = start.checked_sub(1)?;
        let reach = end.saturating_sub(MAX_HEADER_BYTES);
        let start = memchr::memrchr(b'\n', &text.as_bytes()[reach..end]).map(|at| reach + at + 1);
        Some(start.or((reach == 0).then_some(0))?..end)
    };
    std::iter::successors(above(start), move |line| above(line.start))
}

/// Sentences and statements have commas too, and their line is indented or holds more than names.
fn is_header(row: &Row, line: &str, separator: u8, text: &str) -> bool {
    let names = || row.filled(text).map(|cell| cell.value_in(text));
    let is_punctuation = matches!(separator, b',' | b';');
    let is_code = names().any(|name| name.contains(['=', '{', '}']) || !is_balanced(name));
    let is_sentence = line.starts_with([' ', '\t'])
        || line.trim_end().ends_with(['.', ':', '。'])
        || (cells_after_a_space(row, text) > 0 && !(names().count() == row.columns && names().all(is_name)));
    let is_prose = is_punctuation && is_sentence;
    // An assembler's directive has a tab after it.
    let is_directive = line.trim_start().starts_with('.');
    !is_code && !is_directive && !is_prose && (names().count() > 1 || separator == b'|')
}

/// Whether these words could name a column. A comment, an option, a call or a sentence could not.
pub(super) fn is_name(words: &str) -> bool {
    let words = words.trim();
    let is_plain = words.chars().all(|c| c.is_alphanumeric() || " _-/.()（）#%&'?*".contains(c));
    let ends_a_sentence = words.split(". ").skip(1).any(|after| after.starts_with(char::is_uppercase));
    words.starts_with(char::is_alphanumeric)
        && !ends_a_sentence
        && is_plain
        && is_balanced(words)
        && words.split(' ').count() <= MAX_NAME_WORDS
}

fn is_balanced(words: &str) -> bool {
    words.matches(['(', '[']).count() == words.matches([')', ']']).count()
}

/// Such as `|---|:--:|` or `+----+----+`.
pub(super) fn is_ruler(row: &Row, text: &str) -> bool {
    let is_line = |cell: &str| {
        cell.contains(['-', '=', '─', '━', '═']) && cell.chars().all(|c| " -=:+".contains(c) || is_box_drawing(c))
    };
    row.filled(text).all(|cell| is_line(cell.shown_in(text)))
}

pub(super) fn is_box_drawing(c: char) -> bool {
    matches!(c, '─'..='╿')
}
