//! CSV and its relatives: finds what separates a text's cells, and reads its rows.
//!
//! The `csv` crate does not say where a cell stands, and drops the marks from `"Great" product`, so
//! cells are read here. A quotation mark opens a cell only if another one ends that cell.

use std::collections::BTreeMap;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2};

use super::Result;
use super::{Cell, Layout, Row, Table, has_extension, header, unusable};

pub(super) const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// Stands for the separator of a table with one column.
const NONE: u8 = 0x1F;
const SAMPLE_ROWS: usize = 200;

/// The table that all of `text` is, unless that could be read in two ways.
pub(super) fn read(name: &str, text: &str) -> Result<Table> {
    let separator = only_separator(name, text)?;
    let mut rows = Rows::of_whole(text, separator);
    let table = Table::new(Layout::Separated(separator), rows.by_ref().collect());
    rows.check_quotes(name)?;
    table.rows.iter().try_for_each(|row| check_row(name, row, text, separator))?;
    Ok(table)
}

pub(super) fn only_separator(name: &str, text: &str) -> Result<u8> {
    match separators(name, text)[..] {
        [first, second, ..] => {
            let cause = format!("its cells may be separated by {:?} or by {:?}", char::from(first), char::from(second));
            Err(unusable(name, cause, "Add a first line that names the separator, such as sep=;"))
        }
        ref only => Ok(only[0]),
    }
}

pub(super) fn check_row(name: &str, row: &Row, text: &str, separator: u8) -> Result<()> {
    if separator == b'\t' && may_be_several_rows(row, text) {
        let cause = format!("lines {} to {} may be one row with a cell in quotes, or several", row.line, row.end_line);
        return Err(unusable(name, cause, "Put each cell that holds a quotation mark in quotes, and double the mark."));
    }
    Ok(())
}

/// Whether each line of a row has the tabs of a whole row, so that two stray quotation marks may have joined them.
fn may_be_several_rows(row: &Row, text: &str) -> bool {
    let Some(first) = row.cells.first().filter(|_| row.end_line > row.line && row.columns > 1) else { return false };
    let start = text[..first.shown.start].rfind('\n').map_or(0, |end| end + 1);
    let mut lines = text[start..].lines().take(row.end_line - row.line + 1);
    lines.all(|line| line.matches('\t').count() == row.columns - 1)
}

/// Each table that all of `text` may be, however untidy it is.
pub fn whole_text(name: &str, text: &str) -> Vec<Table> {
    let read = |separator| Table::new(Layout::Separated(separator), Rows::of_whole(text, separator).collect());
    separators(name, text).into_iter().map(read).collect()
}

/// The line that names the columns, if the table has one.
pub(crate) fn header_line(name: &str, text: &str) -> Option<usize> {
    let rows: Vec<Row> = Rows::of_whole(text, separators(name, text)[0]).take(SAMPLE_ROWS).collect();
    header::find(name, &rows, text).ok().map(|position| rows[position].line)
}

/// The rows of a text that are not empty.
pub(super) struct Rows<'a> {
    text: &'a str,
    separator: u8,
    /// Where the next row starts, and its line.
    pub at: usize,
    line: usize,
    /// The first line with a quotation mark that starts a cell and has no partner.
    unclosed_quote: Option<usize>,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, separator: u8, at: usize) -> Self {
        Self { text, separator, at, line: 1, unclosed_quote: None }
    }

    pub fn of_whole(text: &'a str, separator: u8) -> Self {
        let mut rows = Self::new(text, separator, 0);
        if declared_separator(text).is_some() {
            (rows.at, rows.line) = (text.find('\n').map_or(text.len(), |end| end + 1), 2);
        }
        rows
    }

    /// Fails if a row so far had a quotation mark with no partner.
    pub fn check_quotes(&self, name: &str) -> Result<()> {
        let Some(line) = self.unclosed_quote else { return Ok(()) };
        let cause = format!("a quotation mark in line {line} opens a cell and does not close it");
        Err(unusable(name, cause, "Close it, or put the cell in quotes and double the mark inside."))
    }

    fn row(&mut self) -> Row {
        let mut row = Row { line: self.line, ..Row::default() };
        loop {
            let cell = self.quoted_cell(row.columns).unwrap_or_else(|| self.bare_cell(row.columns));
            row.columns += 1;
            row.cells.extend((!cell.shown.is_empty()).then_some(cell));
            let is_last = self.text.as_bytes().get(self.at) != Some(&self.separator);
            self.at += 1;
            if is_last {
                row.end_line = self.line;
                self.line += 1;
                return row;
            }
        }
    }

    fn bare_cell(&mut self, column: usize) -> Cell {
        let (start, bytes) = (self.at, self.text.as_bytes());
        self.at = memchr2(self.separator, b'\n', &bytes[start..]).map_or(bytes.len(), |end| start + end);
        let is_crlf = bytes.get(self.at) != Some(&self.separator) && self.text[start..self.at].ends_with('\r');
        let shown = start..self.at - usize::from(is_crlf);
        if bytes.get(start) == Some(&b'"') && !self.text[start + 1..shown.end].contains('"') {
            self.unclosed_quote.get_or_insert(self.line);
        }
        Cell::new(column, shown)
    }

    fn quoted_cell(&mut self, column: usize) -> Option<Cell> {
        let shown = self.between_quotes()?;
        let after = &self.text[shown.end + 1..];
        let rest = after.trim_start_matches(' ');
        let rest = rest.strip_prefix('\r').filter(|rest| rest.is_empty() || rest.starts_with('\n')).unwrap_or(rest);
        if rest.bytes().next().is_some_and(|next| next != self.separator && next != b'\n') {
            return None;
        }
        let content = &self.text[shown.clone()];
        self.at = self.text.len() - rest.len();
        self.line += memchr_iter(b'\n', content.as_bytes()).count();
        let value = content.contains('"').then(|| content.replace("\"\"", "\"").into());
        Some(Cell { value, ..Cell::new(column, shown) })
    }

    /// From the quotation mark that the cell starts with to the next that is not doubled.
    fn between_quotes(&self) -> Option<Range<usize>> {
        let bytes = self.text.as_bytes();
        let start = (bytes.get(self.at) == Some(&b'"')).then_some(self.at + 1)?;
        let mut end = start;
        loop {
            end += memchr(b'"', &bytes[end..])?;
            if bytes.get(end + 1) != Some(&b'"') {
                return Some(start..end);
            }
            end += 2;
        }
    }
}

impl Iterator for Rows<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        let mut empty_rows_above = 0;
        while self.at < self.text.len() {
            let row = self.row();
            let is_only_fence = matches!(&row.cells[..], [only] if is_fence(only.shown_in(self.text)));
            if row.filled(self.text).next().is_none() {
                empty_rows_above += 1;
            } else if !is_only_fence {
                return Some(Row { empty_rows_above, ..row });
            }
        }
        None
    }
}

/// A table that was copied from a chat stands between such lines.
fn is_fence(line: &str) -> bool {
    line.trim().strip_prefix("```").is_some_and(|language| language.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

/// Excel understands a first line such as `sep=;`, and some programs write one.
pub(super) fn declared_separator(text: &str) -> Option<u8> {
    let rest = text.lines().next()?.trim_matches('"').strip_prefix("sep=")?;
    (rest.len() == 1).then(|| rest.as_bytes()[0])
}

/// The separator that fits best, or the two that fit equally well.
fn separators(name: &str, text: &str) -> Vec<u8> {
    if let Some(declared) = declared_separator(text) {
        return vec![declared];
    }
    let fits = SEPARATORS.into_iter().filter_map(|separator| Some((fit(text, separator)?, separator)));
    let mut fits: Vec<_> = fits.collect();
    fits.sort_by_key(|&(fit, _)| std::cmp::Reverse(fit));
    match fits[..] {
        [] => vec![NONE],
        // Nobody types a tab into a cell.
        [(a, first), (b, second), ..] if a == b && (first == b'\t' || second == b'\t') => vec![b'\t'],
        [(a, b','), (b, b'|'), ..] if a == b && has_extension(name, &["csv"]) => vec![b','],
        [(a, first), (b, second), ..] if a == b => vec![first, second],
        [(_, best), ..] => vec![best],
    }
}

/// How well `separator` makes a table, if it does: the percentage of rows with the usual number of
/// cells, whether it is used as a separator is and not as punctuation, and that number.
fn fit(text: &str, separator: u8) -> Option<(usize, bool, usize)> {
    let rows: Vec<Row> = Rows::new(text, separator, 0).take(SAMPLE_ROWS).collect();
    let mut lengths = BTreeMap::<usize, usize>::new();
    rows.iter().filter(|row| row.columns > 1).for_each(|row| *lengths.entry(row.columns).or_default() += 1);
    let (&length, &count) = lengths.iter().max_by_key(|&(_, count)| count)?;
    let later_cells: usize = rows.iter().map(|row| row.columns - 1).sum();
    let spaced_cells: usize = rows.iter().map(|row| cells_after_a_space(row, text)).sum();
    let is_punctuation = separator != b'\t' && spaced_cells * 2 > later_cells;
    // Under a title, most rows must be split alike. Otherwise this is one column of sentences.
    let under_title = rows.iter().skip_while(|row| row.columns == 1).count();
    let is_table = rows[0].columns > 1 || (!is_punctuation && count >= 2 && 2 * count > under_title);
    is_table.then_some((count * 100 / rows.len(), !is_punctuation, length))
}

/// How often a space follows the separator, as it does in a sentence.
pub(super) fn cells_after_a_space(row: &Row, text: &str) -> usize {
    row.cells.iter().filter(|cell| cell.columns.start > 0 && cell.shown_in(text).starts_with(' ')).count()
}
