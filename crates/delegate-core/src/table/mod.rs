//! Tables as people save them: CSV with any separator, JSON Lines, or a workbook's sheet.

mod delimited;
mod header;
#[cfg(test)]
mod tests;
mod write;

use std::collections::HashMap;
use std::fmt::Display;

use serde_json::Value;

pub(crate) use self::write::with_values;
use crate::{Code, Document, Error, Place, Result};

#[derive(Debug)]
pub(crate) struct Table {
    /// For JSON Lines, every key, on no line.
    pub header: Row,
    /// The data rows. Empty ones, and repeats of the header, are left out.
    pub rows: Vec<Row>,
    /// A row of units under the header, and one of totals at the end. They are no data, and are written back.
    pub units: Option<Row>,
    pub totals: Option<Row>,
    /// How many rows above the header were taken for a title.
    pub titles: usize,
    pub layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Separated(u8),
    JsonLines,
    Sheet,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    /// Its first and last line, counting from 1.
    pub line: usize,
    pub end_line: usize,
    pub cells: Vec<String>,
}

impl Row {
    /// The cells up to the last that is not empty.
    fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
    }

    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }
}

impl Table {
    /// The table in a document whose lines end in LF or CRLF. Of a workbook with several, `sheet` chooses one.
    pub fn read(name: &str, document: &Document, sheet: Option<&str>) -> Result<Self> {
        let text = document.text.as_str();
        let first_line = text.trim_start().lines().next().unwrap_or_default();
        let table = if !document.places.is_empty() {
            header::under_header(name, sheet_rows(name, document, sheet)?, Layout::Sheet)?
        } else if has_extension(name, &["jsonl", "ndjson"])
            || first_line.starts_with("{\"")
            || first_line.starts_with("{ \"")
        {
            json_lines(name, text)?
        } else if has_extension(name, &["json"]) {
            return Err(unusable(name, "it is one JSON value", "Save it as JSON Lines, with one record on each line."));
        } else {
            let (separator, rows) = delimited::read(name, text)?;
            header::under_header(name, rows, Layout::Separated(separator))?
        };
        if table.rows.is_empty() {
            return Err(unusable(name, "it has no row under its header", "Check that this is the right file."));
        }
        Ok(table)
    }
}

/// Whether a file of this name is most likely a table.
pub(crate) fn is_table_name(name: &str) -> bool {
    has_extension(name, &["csv", "tsv", "jsonl", "ndjson"]) || is_workbook_name(name)
}

pub(crate) fn is_workbook_name(name: &str) -> bool {
    has_extension(name, &["xlsx", "xlsm", "xlsb", "xls", "ods"])
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|known| known.eq_ignore_ascii_case(own)))
}

fn unusable(name: &str, cause: impl Display, action: &str) -> Error {
    Error::refused(Code::InvalidArgument, format!("{name} cannot be read as a table: {cause}."), action)
}

fn json_lines(name: &str, text: &str) -> Result<Table> {
    let (mut header, mut rows, mut columns) = (Row::default(), Vec::new(), HashMap::new());
    for (record, line) in text.lines().zip(1..).filter(|(record, _)| !record.trim().is_empty()) {
        let fields = match serde_json::from_str(record) {
            Ok(Value::Object(fields)) => fields,
            Ok(other) => [("text".to_owned(), other)].into_iter().collect(),
            Err(_) => {
                return Err(unusable(name, format!("line {line} is not JSON"), "Put one whole record on each line."));
            }
        };
        let mut cells = Vec::new();
        for (key, value) in fields {
            let column = *columns.entry(key).or_insert_with_key(|key| {
                header.cells.push(key.clone());
                header.cells.len() - 1
            });
            if column >= MOST_COLUMNS {
                return Err(unusable(name, format!("it has over {MOST_COLUMNS} keys"), "Keep the keys that matter."));
            }
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = cell_of(&value);
        }
        rows.push(Row { line, end_line: line, cells });
    }
    Ok(Table { header, rows, units: None, totals: None, titles: 0, layout: Layout::JsonLines })
}

const MOST_COLUMNS: usize = 1_000;

pub(crate) fn cell_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// A reader writes each row of a sheet as a line with tabs, and gives it the place of its cells.
fn sheet_rows(name: &str, document: &Document, chosen: Option<&str>) -> Result<Vec<Row>> {
    let lines: Vec<&str> = document.text.lines().collect();
    let (mut sheets, mut rows) = (Vec::<&str>::new(), Vec::new());
    for (line, place) in &document.places {
        let (Place::Cells { sheet, .. }, Some(text)) = (place, lines.get(line.wrapping_sub(1))) else { continue };
        if text.starts_with("[Comment") || chosen.is_some_and(|chosen| chosen.to_lowercase() != sheet.to_lowercase()) {
            continue;
        }
        if sheets.last() != Some(&sheet.as_str()) {
            sheets.push(sheet);
        }
        let cells = text.trim_end_matches("\t[Hidden row]").split('\t').map(str::to_owned).collect();
        rows.push(Row { line: *line, end_line: *line, cells });
    }
    match sheets[..] {
        [_] => Ok(rows),
        [] => Err(unusable(name, "it is a document with no sheet", "Save its table as CSV.")),
        _ => {
            let cause = format!("it has several sheets ({})", crate::mask(sheets.join(", ")).text);
            let first = crate::mask(sheets[0].to_owned()).text;
            Err(unusable(name, cause, &format!("Name the sheet that is meant, as in {name}:{first}!")))
        }
    }
}
