//! Writes a table again with new columns, so that a spreadsheet opens it safely.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::{Map, Value};

use super::{Layout, Row, Table, cell_of, has_extension};
use crate::display::spreadsheet_cell;
use crate::{Code, Error, Result};

/// The bytes of a file called `name`: `table`, which was read from `text`, and after each row its value.
/// A value that is no object goes into a column called `plain_column`.
pub(crate) fn with_values(
    table: &Table,
    text: &str,
    values: &[Option<&Value>],
    plain_column: &str,
    name: &str,
) -> Result<Vec<u8>> {
    let fields = |value: &Option<&Value>| match value {
        Some(Value::Object(fields)) => fields.clone(),
        Some(plain) => Map::from_iter([(plain_column.to_owned(), Value::clone(plain))]),
        None => Map::new(),
    };
    let added: Vec<Map<String, Value>> = values.iter().map(fields).collect();
    let mut seen = HashSet::new();
    let mut keys: Vec<&str> =
        added.iter().flat_map(Map::keys).map(String::as_str).filter(|key| seen.insert(*key)).collect();
    if keys.is_empty() {
        keys.push(plain_column);
    }
    let columns = free_names(&table.header.cells, &keys);

    if has_extension(name, &["jsonl", "ndjson"]) {
        let lines: Vec<&str> = text.lines().collect();
        let mut written = String::new();
        for (row, added) in table.rows.iter().zip(&added) {
            let new = columns.iter().zip(&keys).map(|(column, key)| (column.clone(), added.get(*key).cloned().into()));
            // The user's own record is copied, so that no number in it is rounded.
            match lines[row.line - 1]
                .trim()
                .strip_suffix('}')
                .filter(|_| table.layout == Layout::JsonLines && !row.cells.is_empty())
            {
                Some(own) => written.extend([own, ",", &Value::Object(new.collect()).to_string()[1..]]),
                None => {
                    let own = table.header.cells.iter().cloned().zip(row.cells.iter().map(|cell| cell.as_str().into()));
                    written.push_str(&Value::Object(own.chain(new).collect()).to_string());
                }
            }
            written.push('\n');
        }
        return Ok(written.into_bytes());
    }
    if has_extension(name, &["xlsx", "xlsm", "xls", "ods", "json"]) {
        let message = format!("{name} cannot be written: rows are written as CSV, TSV or JSON Lines.");
        return Err(Error::refused(Code::InvalidArgument, message, "Give a name that ends in .csv, .tsv or .jsonl."));
    }
    let separator = match table.layout {
        _ if has_extension(name, &["tsv"]) => b'\t',
        // Where Excel saves with semicolons, it opens with them too.
        Layout::Separated(b';') => b';',
        _ => b',',
    };
    let width = table.rows.iter().map(|row| row.width()).chain([table.header.width()]).max().unwrap_or_default();
    let own = |cells: &[String]| (0..width).map(|at| cells.get(at).cloned().unwrap_or_default()).collect::<Vec<_>>();
    let mut records = vec![[own(&table.header.cells), columns].concat()];
    let unanswered = |row: &Row| [own(&row.cells), vec![String::new(); keys.len()]].concat();
    records.extend(table.units.iter().map(&unanswered));
    for (row, added) in table.rows.iter().zip(&added) {
        let new = keys.iter().map(|key| added.get(*key).map(cell_of).unwrap_or_default());
        records.push(own(&row.cells).into_iter().chain(new).collect());
    }
    records.extend(table.totals.iter().map(&unanswered));
    delimited(&records, separator)
        .map_err(|error| Error::failed(Code::Io, format!("{name} could not be made: {error}."), "Try again."))
}

/// A name for each key that none of the table's own columns has.
fn free_names(own: &[String], keys: &[&str]) -> Vec<String> {
    let mut taken: HashSet<String> = own.iter().map(|name| name.trim().to_lowercase()).collect();
    let free = |key: &&str| {
        let (mut name, mut number) = ((*key).to_owned(), 1);
        while !taken.insert(name.to_lowercase()) {
            number += 1;
            name = format!("{key}_{number}");
        }
        name
    };
    keys.iter().map(free).collect()
}

fn delimited(records: &[Vec<String>], separator: u8) -> csv::Result<Vec<u8>> {
    // Without a byte-order mark, Excel reads Chinese in the system's code page.
    let mark = if records.iter().flatten().all(|cell| cell.is_ascii()) { "" } else { "\u{FEFF}" };
    let mut writer = csv::WriterBuilder::new()
        .delimiter(separator)
        .terminator(csv::Terminator::CRLF)
        .from_writer(mark.as_bytes().to_vec());
    for record in records {
        writer.write_record(record.iter().map(|cell| harmless(cell).into_owned()))?;
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}

/// A signed number, and a lone dash, are no formulas and stay as they are.
fn harmless(cell: &str) -> Cow<'_, str> {
    let digits = cell.strip_prefix(['-', '+']).map(|rest| rest.trim_end_matches('%'));
    let is_number =
        digits.is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte)));
    if is_number || cell.parse::<f64>().is_ok_and(|number| number.is_finite()) {
        Cow::Borrowed(cell)
    } else {
        spreadsheet_cell(cell)
    }
}
