//! A table whose rows have been masked and written as lines.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::batch::Batch;
use crate::display::prefix;
use crate::load::Source;
use crate::pipeline::job::Job;
use crate::table::{Layout, Records, Row};
use crate::{Result, Span};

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
    pub fn of(job: &Job, source: Arc<Source>) -> Result<Self> {
        let file = job.files.iter().find(|file| file.name == source.name());
        let sheet = file.and_then(|file| job.loader.ranges.sheet(&file.path));
        let records = Records::of(source.name(), source.whole().document(), sheet)?;
        let (lines, is_keyed): (Vec<&str>, _) =
            (records.text.lines().collect(), records.table.layout == Layout::JsonLines);
        let lines_of =
            |row: &Row| lines.get(row.line - 1..row.end_line.min(lines.len())).unwrap_or_default().join("\n");
        let (mut rows, mut first_with) = (Vec::new(), HashMap::new());
        for (position, row) in records.data().enumerate() {
            let own_lines = lines_of(row);
            let text = if is_keyed { on_one_line(&own_lines) } else { joined(&row.values(records.text)) };
            let first_equal = *first_with.entry(text.clone()).or_insert(position);
            let quote = prefix(&own_lines, QUOTE_BYTES).to_owned();
            rows.push(LoadedRow { line: row.line, end_line: row.end_line, text, quote, first_equal, cached: None });
        }
        let columns = if is_keyed { String::new() } else { joined(&records.column_names()) };
        let header_under_title = records.has_title().then_some(records.header.line);
        let no_data = records.units_and_totals().map(|row| row.line).collect();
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

fn joined(cells: &[impl AsRef<str>]) -> String {
    let mut cells: Vec<String> = cells.iter().map(|cell| on_one_line(cell.as_ref())).collect();
    while cells.pop_if(|last| last.is_empty()).is_some() {}
    cells.join(" | ")
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
