//! A table whose rows have been masked and written as lines.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::batch::Batch;
use crate::load::{Source, with_line_feeds};
use crate::pipeline::job::Job;
use crate::table::{Layout, Row, Table};
use crate::{Document, Result, Span};

pub(super) struct Loaded {
    pub source: Arc<Source>,
    pub columns: String,
    /// The line of the header, if rows above it were taken for a title.
    pub header_under_title: Option<usize>,
    /// The lines of its units and its totals, which are not asked about.
    pub no_data: Vec<usize>,
    pub rows: Vec<LoadedRow>,
}

pub(super) struct LoadedRow {
    pub line: usize,
    pub end_line: usize,
    /// What a worker sees.
    pub text: String,
    /// The start of the source's own lines.
    pub quote: String,
    /// The position of the first row with the same text, which is asked about for both.
    pub first_equal: usize,
    pub cached: Option<Value>,
}

const QUOTE_BYTES: usize = 200;

impl Loaded {
    /// A mask can swallow a separator, so the cells are found in the text as it was before masking.
    pub fn of(job: &Job, source: Arc<Source>) -> Result<Self> {
        let (whole, file) = (source.whole(), job.files.iter().find(|file| file.name == source.name()));
        let unmasked = match file {
            _ if whole.redacted() == 0 => None,
            Some(file) => Some(job.loader.unmasked(&mut job.loader.sandbox.opener(), file)?),
            None => job.task.text.as_deref().map(|text| Document::new(text.trim_start_matches('\u{FEFF}'))),
        };
        let unmasked = unmasked.map(|document| Document { text: with_line_feeds(&document.text), ..document });
        let document = unmasked.as_ref().unwrap_or(whole.document());
        let table = Table::read(source.name(), document, file.and_then(|file| job.loader.ranges.sheet(&file.path)))?;

        let (own, masked): (Vec<&str>, Vec<&str>) = (document.text.lines().collect(), whole.text().lines().collect());
        let masked_lines = |row: &Row| masked.get(row.line - 1..row.end_line.min(masked.len())).unwrap_or_default();
        let text_of = |row: &Row| {
            let is_unchanged = own.get(row.line - 1..row.end_line) == Some(masked_lines(row));
            if !is_unchanged || table.layout == Layout::JsonLines {
                return on_one_line(&masked_lines(row).join(" "));
            }
            let cells: Vec<String> = row.cells.iter().map(|cell| on_one_line(cell)).collect();
            cells[..cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)].join(" | ")
        };
        let mut first_with = HashMap::new();
        let mut rows = Vec::with_capacity(table.rows.len());
        for (position, row) in table.rows.iter().enumerate() {
            let text = text_of(row);
            let first_equal = *first_with.entry(text.clone()).or_insert(position);
            let quote = crate::display::prefix(&masked_lines(row).join("\n"), QUOTE_BYTES).to_owned();
            rows.push(LoadedRow { line: row.line, end_line: row.end_line, text, quote, first_equal, cached: None });
        }
        let columns = if table.layout == Layout::JsonLines { String::new() } else { text_of(&table.header) };
        let header_under_title = (table.titles > 0).then_some(table.header.line);
        let no_data = table.units.iter().chain(&table.totals).map(|row| row.line).collect();
        Ok(Self { source: source.clone(), columns, header_under_title, no_data, rows })
    }

    /// The rows for which `is_wanted` holds of their number, with equal ones only once.
    pub fn batch(&self, is_wanted: impl Fn(usize, &LoadedRow) -> bool) -> Batch<'_> {
        let rows =
            self.rows.iter().zip(1..).filter(|&(row, number)| row.first_equal + 1 == number && is_wanted(number, row));
        let rows = rows.map(|(row, number)| (number, row.text.as_str())).collect();
        Batch { name: self.source.name(), columns: &self.columns, rows }
    }

    /// The lines of the rows with these numbers.
    pub fn span(&self, first: usize, last: usize) -> Span {
        let (line, end_line) = (self.rows[first - 1].line, self.rows[last - 1].end_line);
        Span { source: self.source.name().to_owned(), line, end_line, place: self.source.place_of(line, end_line) }
    }
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
