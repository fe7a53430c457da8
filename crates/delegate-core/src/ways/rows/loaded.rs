//! A table whose rows have been masked and written as lines, or the matches of a pattern as such a table.

use std::collections::HashMap;

use serde_json::Value;

use crate::display::prefix;
use crate::table::{Layout, Records, Row};
use crate::{Assignment, Code, Context, Error, Passage, Result, Span, mask_source, place, split};

pub(super) struct Loaded {
    pub source: Passage,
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
    /// The matching line, if the row is a match.
    pub matched: Option<Passage>,
}

const QUOTE_BYTES: usize = 200;

/// What a row's number and line end take.
const NUMBER_CHARS: usize = 10;

impl LoadedRow {
    fn chars_in_a_call(&self) -> usize {
        let marker = self.matched.as_ref().map_or(0, |line| line.name().len() + split::MARKER_CHARS);
        self.text.chars().count() + NUMBER_CHARS + marker
    }
}

impl Loaded {
    pub fn of(cx: &Context, source: Passage) -> Result<Self> {
        let file = cx.files().iter().find(|file| file.name == source.name());
        let sheet = file.and_then(|file| cx.loader().sheet_of(file));
        let document = source.document();
        let records = Records::of(source.name(), &document.text, &document.tables, sheet)?;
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
            let (line, end_line) = (row.line, row.end_line);
            rows.push(LoadedRow { line, end_line, text, quote, first_equal, cached: None, matched: None });
        }
        if let Some(row) = rows.iter().find(|row| row.chars_in_a_call() > cx.part_chars()) {
            let at = place(source.name(), row.line, row.line);
            let message = format!("The row at {at} is too long for one call (part_chars).");
            return Err(Error::refused(Code::InputTooLarge, message, "Shorten it, or leave out its longest column."));
        }
        let columns = if is_keyed { String::new() } else { joined(&records.column_names()) };
        let header_under_title = records.has_title().then_some(records.header.line);
        let no_data = records.units_and_totals().map(|row| row.line).collect();
        Ok(Self { source: source.clone(), columns, header_under_title, no_data, rows })
    }

    /// The numbers of its rows, with equal ones only once.
    pub fn distinct(&self) -> impl Iterator<Item = usize> {
        (1..=self.rows.len()).filter(|number| self.rows[number - 1].first_equal + 1 == *number)
    }

    /// What a call has of these rows. Each starts a line with its number, and each match is a passage of its own.
    pub fn passages(&self, numbers: &[usize]) -> Vec<Passage> {
        let of_match = |number: &usize| {
            let row = &self.rows[number - 1];
            Some(Passage::composed(row.matched.as_ref()?.name(), format!("[{number}] {}", row.text)))
        };
        numbers.iter().map(of_match).collect::<Option<_>>().unwrap_or_else(|| vec![self.below_columns(numbers)])
    }

    fn below_columns(&self, numbers: &[usize]) -> Passage {
        let columns = (!self.columns.is_empty()).then(|| format!("Columns: {}", self.columns));
        let rows = numbers.iter().map(|number| format!("[{number}] {}", self.rows[number - 1].text));
        let (name, text) = (self.source.name(), Vec::from_iter(columns.into_iter().chain(rows)).join("\n"));
        // Without its escapes, a cell may show a secret that its file did not. These lines are no table of that file's kind.
        Passage::composed(name, mask_source(&format!("{name} rows"), text).text)
    }

    /// Calls of at most `most_rows` of these rows and `most_chars` characters.
    pub fn pack(&self, numbers: impl Iterator<Item = usize>, most_rows: usize, most_chars: usize) -> Vec<Vec<usize>> {
        let (mut calls, mut chars) = (Vec::<Vec<usize>>::new(), 0);
        for number in numbers {
            let size = self.rows[number - 1].chars_in_a_call();
            chars += size;
            match calls.last_mut().filter(|call| call.len() < most_rows && chars <= most_chars) {
                Some(call) => call.push(number),
                None => {
                    calls.push(vec![number]);
                    chars = size + self.columns.chars().count();
                }
            }
        }
        calls
    }

    /// What a row's value depends on. Its number is left out, so a new row above it changes nothing.
    pub fn cache_id(&self, task: &Assignment, number: usize) -> String {
        let (Assignment { instruction, schema, labels, earlier, .. }, row) = (task, &self.rows[number - 1]);
        let mut id = serde_json::json!(["row", instruction, schema, labels, self.columns, row.text]).to_string();
        id.extend(earlier.as_deref().into_iter().chain(row.matched.as_ref().map(Passage::name)));
        id
    }

    /// The lines of the rows with these numbers.
    pub fn span(&self, first: usize, last: usize) -> Span {
        self.source_of(first).span_of(self.rows[first - 1].line, self.rows[last - 1].end_line)
    }

    pub fn source_of(&self, number: usize) -> &Passage {
        self.rows[number - 1].matched.as_ref().unwrap_or(&self.source)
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
