//! Finds a table in what a spreadsheet saved, and writes tables that one can open safely.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::Read;
use std::path::{Path, PathBuf};

use delegate_core::display::{shortened, spreadsheet_cell};
use delegate_core::{Error, Result};
use unicode_normalization::UnicodeNormalization;

use super::cells;
use crate::disk;

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];

/// The header is looked for in this many rows that are not empty.
const HEADER_WITHIN: usize = 50;

pub(crate) struct Sheet {
    path: PathBuf,
    /// The positions of the columns with each name.
    columns: HashMap<String, Vec<usize>>,
    rows: Vec<Record>,
    /// `None` if neither its scores nor its separator show which mark that is.
    decimal_mark: Option<char>,
}

struct Record {
    /// As a spreadsheet numbers its rows.
    number: usize,
    cells: Vec<String>,
    /// Whether a quotation mark is still open at the end of the file.
    is_open: bool,
    /// The most separators that one cell of several lines holds, apart from those that read as punctuation.
    enclosed_separators: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    sheet: &'a Sheet,
    record: &'a Record,
}

impl Sheet {
    /// The rows under the first one that has the `required` column names, whatever separates them.
    pub fn read(path: &Path, required: &[&str]) -> Result<Self> {
        let text = disk::read_text(path)?;
        let missing_from = |record: &Record| -> Vec<&str> {
            let names: Vec<_> = record.cells.iter().map(|cell| plain(cell)).collect();
            required.iter().copied().filter(|name| !names.iter().any(|found| found == name)).collect()
        };
        let candidates = SEPARATORS
            .into_iter()
            .flat_map(|separator| records(&text, separator).take(HEADER_WITHIN).map(move |record| (separator, record)));
        let best = candidates.min_by_key(|(_, record)| missing_from(record).len());
        let action = format!("Save it as CSV with the columns {}.", required.join(", "));
        let (separator, header) = best
            .filter(|(_, header)| missing_from(header).len() < required.len())
            .ok_or_else(|| disk::unusable(path, "no row has the names of its columns", &action))?;
        if let missing @ [_, ..] = &missing_from(&header)[..] {
            let problem = format!("the header in row {} has no column {}", header.number, missing.join(", "));
            return Err(disk::unusable(path, problem, &action));
        }

        let mut columns = HashMap::<_, Vec<_>>::new();
        header.cells.iter().enumerate().for_each(|(at, name)| columns.entry(plain(name)).or_default().push(at));
        let rows: Vec<_> =
            records(&text, separator).filter(|row| row.number > header.number && row.cells != header.cells).collect();
        let mut sheet = Self { path: path.to_owned(), columns, rows, decimal_mark: None };
        let in_scores = sheet.rows().find_map(|row| cells::decimal_mark_of(row.cell("quality_score").ok()?));
        // Spreadsheets separate with a semicolon where the comma is decimal, and with a comma where the point is.
        sheet.decimal_mark = in_scores.or((separator == b';').then_some(',')).or((separator == b',').then_some('.'));
        if let Some(row) = sheet.rows().find(|row| row.record.is_open) {
            return Err(row.error("a quotation mark opens a cell and is never closed"));
        }
        let overflows = |row: &Row| row.record.cells.iter().skip(header.cells.len()).any(|cell| !cell.is_empty());
        if let Some(row) = sheet.rows().find(overflows) {
            return Err(row.error("it has more cells than the header; quote a value that holds the separator"));
        }
        Ok(sheet)
    }

    /// Refuses a cell that holds a row, as it does between two stray quotation marks. Not for sheets of long texts.
    pub fn with_no_row_in_a_cell(self) -> Result<Self> {
        let width: usize = self.columns.values().map(Vec::len).sum();
        if let Some(row) = self.rows().find(|row| row.record.enclosed_separators + 1 >= width) {
            return Err(row.error("a quotation mark opens a cell that takes in the next row"));
        }
        Ok(self)
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows.iter().map(|record| Row { sheet: self, record })
    }
}

impl<'a> Row<'a> {
    pub fn number(self) -> usize {
        self.record.number
    }

    /// Empty where the sheet has no such column, or the row ends before it.
    pub fn cell(self, column: &str) -> Result<&'a str> {
        let positions = self.sheet.columns.get(column).into_iter().flatten();
        let mut cells = positions.map(|&at| self.record.cells.get(at).map_or("", String::as_str));
        let first = cells.next().unwrap_or_default();
        if cells.any(|other| other != first) {
            return Err(self.error(format!("two columns are called {column}, and they differ")));
        }
        Ok(first.strip_prefix('\'').unwrap_or(first))
    }

    /// Text that must be there.
    pub fn name(self, column: &str) -> Result<&'a str> {
        Some(self.cell(column)?).filter(|cell| !cell.is_empty()).ok_or_else(|| self.error(format!("{column} is empty")))
    }

    /// `None` for a cell that is empty or says that it is unknown.
    pub fn parsed<T>(self, column: &str, parse: impl Fn(&str) -> Result<T, &'static str>) -> Result<Option<T>> {
        let cell = self.cell(column)?;
        let parsed = (!cells::is_unknown(&plain(cell))).then(|| parse(cell)).transpose();
        parsed.map_err(|problem| self.error(format!("{column} is {:?}, {problem}", shortened(cell, 60))))
    }

    pub fn count(self, column: &str) -> Result<Option<u64>> {
        self.parsed(column, |cell| cells::count(cell, self.sheet.decimal_mark))
    }

    pub fn score(self, column: &str) -> Result<Option<f64>> {
        self.parsed(column, cells::score)
    }

    pub fn truth(self, column: &str) -> Result<Option<bool>> {
        self.parsed(column, |cell| cells::truth(&plain(cell)))
    }

    pub fn error(self, problem: impl Display) -> Error {
        let action = "Correct that row. An empty cell stands for unknown.";
        disk::unusable(&self.sheet.path, format!("row {}: {problem}", self.number()), action)
    }
}

/// A name or a keyword without its letter case, padding or choice of space, hyphen or underscore.
pub(super) fn plain(text: &str) -> String {
    let lower = text.nfkc().collect::<String>().to_lowercase();
    let words = lower.split(|c: char| c.is_whitespace() || "-_\u{FEFF}\u{200B}".contains(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

/// The rows that are not empty, with their cells trimmed.
fn records(text: &str, separator: u8) -> impl Iterator<Item = Record> {
    // A row ends at the first of these line ends. Only an open quotation mark reads on through the second.
    let bytes = text.as_bytes().chain(&b"\n\n"[..]);
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(bytes);
    let separators =
        move |cell: &str| cell.split(char::from(separator)).skip(1).filter(|rest| !rest.starts_with(' ')).count();
    let (mut record, mut number) = (csv::StringRecord::new(), 0);
    let next = move || {
        let start = reader.position().byte() as usize;
        // Flexible rows of valid text cannot fail to be read.
        reader.read_record(&mut record).ok().filter(|&is_row| is_row)?;
        number += 1 + empty_lines_at(text, start);
        Some(Record {
            number,
            cells: record.iter().map(unpadded).collect(),
            is_open: reader.position().byte() as usize > text.len() + 1,
            enclosed_separators: record
                .iter()
                .filter(|cell| cell.contains(['\r', '\n']))
                .map(separators)
                .max()
                .unwrap_or(0),
        })
    };
    std::iter::from_fn(next).filter(|record| record.cells.iter().any(|cell| !cell.is_empty()))
}

/// The reader passes over these, and a spreadsheet counts them.
fn empty_lines_at(text: &str, start: usize) -> usize {
    let (before, rest) = text.split_at(text.floor_char_boundary(start));
    let ends = &rest[..rest.len() - rest.trim_start_matches(['\r', '\n']).len()];
    ends.replace("\r\n", "\n").len() - usize::from(before.ends_with('\r') && ends.starts_with('\n'))
}

/// Padding before an opening quote keeps the reader from removing the quotes.
fn unpadded(cell: &str) -> String {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim).to_owned()
}

pub(crate) fn write_csv(path: &Path, header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Result<()> {
    let write = || -> csv::Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(header)?;
        for row in rows {
            writer.write_record(row.iter().map(|cell| spreadsheet_cell(cell).into_owned()))?;
        }
        writer.into_inner().map_err(|error| error.into_error().into())
    };
    let bytes = write().map_err(|error| disk::unwritable(path, error))?;
    // Without the mark, Excel shows other text in the system's code page.
    let mark = if bytes.is_ascii() { "" } else { "\u{FEFF}" };
    disk::write(path, [mark.as_bytes(), &bytes].concat())
}

/// An unknown value is an empty cell.
pub(super) fn cell(value: Option<impl Display>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
