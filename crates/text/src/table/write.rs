//! Writes a table again with new columns, so that a spreadsheet opens it safely.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::delimited::{SEPARATORS, declared_separator};
use super::records::Role;
use super::{Layout, Records, Result, Row, TableError, cell_of, has_extension};
use crate::FileType;
use crate::display::{counted, spreadsheet_cell};

/// A table as the bytes of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SavedTable {
    /// The file's content.
    pub bytes: Vec<u8>,
    /// How it differs from the user's own table, apart from the new columns.
    pub notes: Vec<String>,
}

/// The new columns, and what each row has in them.
struct Added {
    /// The keys of the values, each with a name that none of the table's own columns has.
    columns: Vec<(String, String)>,
    by_line: HashMap<usize, Map<String, Value>>,
}

/// The file that a table is written to.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// Its name, which chooses the format.
    pub name: &'a str,
    /// Whether the table came from this file, which then keeps its form.
    pub is_own_file: bool,
}

impl SavedTable {
    /// Refuses the name of a file that rows cannot be saved as.
    pub fn check_name(name: &str) -> Result<()> {
        if FileType::of(name) != FileType::Workbook && !has_extension(name, &["json"]) {
            return Ok(());
        }
        let message = format!("{name} cannot be written: rows are written as CSV, TSV or JSON Lines.");
        Err(TableError::Unusable { message, action: "Give a name that ends in .csv, .tsv or .jsonl.".to_owned() })
    }
}

/// A file with `records`, and after each row the value that `values` has for its first line.
/// A value that is no object goes into a column called `plain_column`.
pub fn with_values(
    records: &Records,
    values: impl Iterator<Item = (usize, Value)>,
    plain_column: &str,
    Target { name, is_own_file }: Target,
) -> Result<SavedTable> {
    SavedTable::check_name(name)?;
    let added = Added::new(records, values, plain_column);
    if FileType::of(name) == FileType::JsonLines || (is_own_file && records.table.layout == Layout::JsonLines) {
        return Ok(as_json_lines(records, &added));
    }
    let separator = match records.table.layout {
        Layout::Separated(own) if is_own_file && SEPARATORS.contains(&own) => own,
        _ if has_extension(name, &["tsv"]) => b'\t',
        // Where Excel saves with semicolons, it opens with them too.
        Layout::Separated(separator @ (b';' | b'|')) => separator,
        _ => b',',
    };
    let line_end = if is_own_file && !records.text.contains("\r\n") { "\n" } else { "\r\n" };
    let mut saved = as_delimited(records, &added, char::from(separator), line_end);
    // Without a byte-order mark, Excel reads Chinese in the system's code page.
    if !saved.bytes.is_ascii() && (!is_own_file || records.text.is_ascii()) {
        saved.bytes.splice(..0, "\u{FEFF}".bytes());
    }
    Ok(saved)
}

impl Added {
    fn new(records: &Records, values: impl Iterator<Item = (usize, Value)>, plain_column: &str) -> Self {
        let (mut keys, mut seen, mut by_line) = (Vec::new(), HashSet::new(), HashMap::new());
        for (line, value) in values {
            let fields = match value {
                Value::Object(fields) => fields,
                plain => Map::from_iter([(plain_column.to_owned(), plain)]),
            };
            keys.extend(fields.keys().filter(|key| seen.insert((*key).clone())).cloned());
            by_line.insert(line, fields);
        }
        if keys.is_empty() {
            keys.push(plain_column.to_owned());
        }
        let mut taken = records.header.values(records.text).iter().map(|name| name.trim().to_lowercase()).collect();
        let columns = keys.into_iter().map(|key| (key.clone(), free_name(&key, &mut taken))).collect();
        Self { columns, by_line }
    }

    /// The name of each new column, and the row's value there.
    fn of(&self, row: &Row) -> impl Iterator<Item = (&str, &Value)> {
        let fields = self.by_line.get(&row.line);
        let value = move |key| fields.and_then(|fields| fields.get(key)).unwrap_or(&Value::Null);
        self.columns.iter().map(move |(key, name)| (name.as_str(), value(key)))
    }
}

/// `wanted`, or that with a number after it if it is taken in any letter case.
fn free_name(wanted: &str, taken: &mut HashSet<String>) -> String {
    let (mut name, mut number) = (wanted.to_owned(), 1);
    while !taken.insert(name.to_lowercase()) {
        number += 1;
        name = format!("{wanted}_{number}");
    }
    name
}

/// The columns that the header or any row below it uses.
fn width(records: &Records) -> usize {
    let rows = records.table.rows.iter().zip(&records.roles).filter(|(_, role)| **role != Role::Title);
    rows.filter_map(|(row, _)| row.cells.last()).map(|last| last.columns.start + 1).max().unwrap_or_default()
}

fn as_json_lines(records: &Records, added: &Added) -> SavedTable {
    let (keys, lines) = (own_keys(records, added), records.text.lines().collect::<Vec<_>>());
    let mut written = String::new();
    for row in records.data() {
        let new = added.of(row).map(|(name, value)| (name.to_owned(), value.clone()));
        let own_object = (records.table.layout == Layout::JsonLines).then(|| lines[row.line - 1].trim());
        // The user's own record is copied, so that every value keeps its type and its digits.
        match own_object.and_then(|object| object.strip_suffix('}')).filter(|start| start.contains(':')) {
            Some(start) => written.extend([start, ",", &Value::Object(new.collect()).to_string()[1..]]),
            None => {
                let cells = row.values(records.text).into_iter().chain(std::iter::repeat(""));
                let own = keys.iter().cloned().zip(cells.map(Value::from));
                written.push_str(&Value::Object(own.chain(new).collect()).to_string());
            }
        }
        written.push('\n');
    }
    let left_out = records.roles.iter().filter(|role| matches!(role, Role::Title | Role::UnitsOrTotals)).count();
    let note =
        format!("JSON Lines has only records, so it lacks {} of titles, units or totals.", counted(left_out, "row"));
    SavedTable { bytes: written.into_bytes(), notes: Vec::from_iter((left_out > 0).then_some(note)) }
}

/// A key for each of the table's own columns, which may have no name or share one.
fn own_keys(records: &Records, added: &Added) -> Vec<String> {
    let names = records.column_names();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let all_names = names.iter().copied().chain(added.columns.iter().map(|(_, name)| name.as_str()));
    let (mut taken, mut seen) = (all_names.map(str::to_lowercase).collect(), HashSet::new());
    let key = |column: usize| match names.get(column).copied().filter(|name| !name.trim().is_empty()) {
        Some(name) if seen.insert(name) => name.to_owned(),
        Some(name) => free_name(name, &mut taken),
        None => free_name(&format!("column_{}", column + 1), &mut taken),
    };
    (0..width(records)).map(key).collect()
}

fn as_delimited(records: &Records, added: &Added, separator: char, line_end: &str) -> SavedTable {
    let (width, mut written, mut guarded) = (width(records), String::new(), 0);
    if declared_separator(records.text).is_some() {
        written = format!("sep={separator}{line_end}");
    }
    for (row, role) in records.table.rows.iter().zip(&records.roles) {
        let mut cells: Vec<String> = row.values(records.text).into_iter().map(str::to_owned).collect();
        if *role != Role::Title {
            cells.resize(width, String::new());
            let new = |(name, value): (&str, _)| if *role == Role::Header { name.to_owned() } else { cell_of(value) };
            cells.extend(added.of(row).map(new));
        }
        written.push_str(&line_end.repeat(row.empty_rows_above));
        for (column, cell) in cells.iter().enumerate() {
            let harmless = spreadsheet_cell(cell);
            guarded += usize::from(harmless != *cell);
            written.extend((column > 0).then_some(separator));
            if harmless.contains([separator, '"', '\r', '\n']) {
                written.extend(["\"", &harmless.replace('"', "\"\""), "\""]);
            } else {
                written.push_str(&harmless);
            }
        }
        written.push_str(line_end);
    }
    let note =
        format!("A leading ' was added to {} that a spreadsheet would run as a formula.", counted(guarded, "cell"));
    SavedTable { bytes: written.into_bytes(), notes: Vec::from_iter((guarded > 0).then_some(note)) }
}
