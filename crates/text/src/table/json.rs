//! Tables in JSON: JSON Lines, and the lists of records, rows or columns that programs export.

use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::Result;
use super::{Cell, Layout, Row, Table, unusable};

const MOST_COLUMNS: usize = 1_000;

/// Tables lie no deeper than this in what a program exports.
const MAX_DEPTH: usize = 4;

pub(super) fn read_lines(name: &str, text: &str) -> Result<Table> {
    let mut records = Keyed::default();
    for (record, line) in text.lines().zip(1..).filter(|(record, _)| !record.trim().is_empty()) {
        let fields = if record.trim_start().starts_with('{') {
            serde_json::from_str(record).map(|Fields(fields)| fields)
        } else {
            serde_json::from_str(record).map(|value| vec![("text".to_owned(), value)])
        };
        let not_json = |_| unusable(name, format!("line {line} is not JSON"), "Put one whole record on each line.");
        records.push(text, line, fields.map_err(not_json)?);
        if records.header.columns > MOST_COLUMNS {
            return Err(unusable(name, format!("it has over {MOST_COLUMNS} keys"), "Keep the keys that matter."));
        }
    }
    Ok(records.finish(Layout::JsonLines))
}

/// The tables in a text that is one JSON value, or has an object on each line. Their rows have no line numbers.
pub fn tables_in_json(text: &str) -> Vec<Table> {
    let mut tables = Vec::new();
    match serde_json::from_str::<&RawValue>(text) {
        Ok(whole) => add_tables(text, whole, 0, &mut tables),
        Err(_) => {
            let mut records = Keyed::default();
            let objects = text.lines().filter_map(|line| serde_json::from_str(line).ok());
            objects.for_each(|Fields(fields)| records.push(text, 0, fields));
            tables.push(records.finish(Layout::Inline));
        }
    }
    tables
}

fn add_tables<'a>(text: &'a str, json: &'a RawValue, depth: usize, tables: &mut Vec<Table>) {
    let as_row = |values: &[&RawValue]| {
        Row::new(0, values.iter().enumerate().filter_map(|(column, value)| cell(text, column, value.get())).collect())
    };
    let mut inner = Vec::new();
    if let Some(values) = list(json) {
        let mut records = Keyed::default();
        values.iter().filter_map(|value| object(value)).for_each(|fields| records.push(text, 0, fields));
        let rows = values.iter().filter_map(|value| list(value)).map(|row| as_row(&row));
        tables.extend([records.finish(Layout::Inline), Table::new(Layout::Inline, rows.collect())]);
        inner = values;
    } else if let Some(fields) = object(json) {
        let named = |name: &str| fields.iter().find(|(key, _)| key == name).and_then(|(_, value)| list(value));
        if let Some((names, rows)) = named("columns").zip(named("data").or_else(|| named("rows"))) {
            let rows = [names].into_iter().chain(rows.iter().filter_map(|row| list(row)));
            tables.push(Table::new(Layout::Inline, rows.map(|row| as_row(&row)).collect()));
        }
        for (key, value) in fields {
            // A data frame writes a column as an object, with the numbers of the rows as its keys.
            let numbered = object(value).filter(|cells| cells.iter().all(|(row, _)| row.parse::<u64>().is_ok()));
            if let Some(cells) = numbered {
                let mut column = Keyed::default();
                cells.into_iter().for_each(|(_, cell)| column.push(text, 0, vec![(key.clone(), cell)]));
                tables.push(column.finish(Layout::Inline));
            }
            inner.push(value);
        }
    }
    inner.into_iter().filter(|_| depth < MAX_DEPTH).for_each(|value| add_tables(text, value, depth + 1, tables));
    tables.truncate(tables.iter().rposition(|table| table.rows.len() > 1).map_or(0, |last| last + 1));
}

fn list(json: &RawValue) -> Option<Vec<&RawValue>> {
    json.get().starts_with('[').then(|| serde_json::from_str(json.get()).ok())?
}

fn object(json: &RawValue) -> Option<Vec<(String, &RawValue)>> {
    json.get().starts_with('{').then(|| serde_json::from_str(json.get()).ok())?.map(|Fields(fields)| fields)
}

/// Objects as rows, with a column for each key.
#[derive(Default)]
struct Keyed {
    header: Row,
    columns: HashMap<String, usize>,
    rows: Vec<Row>,
}

impl Keyed {
    fn push(&mut self, text: &str, line: usize, fields: Vec<(String, &RawValue)>) {
        let (header, mut cells) = (&mut self.header, Vec::new());
        for (key, value) in fields {
            let column = *self.columns.entry(key).or_insert_with_key(|key| {
                header.cells.push(Cell { value: Some(key.as_str().into()), ..Cell::new(header.columns, 0..0) });
                header.columns += 1;
                header.columns - 1
            });
            cells.extend(cell(text, column, value.get()));
        }
        // Of two values for one key, the later counts.
        cells.reverse();
        cells.sort_by_key(|cell| cell.columns.start);
        cells.dedup_by_key(|cell| cell.columns.start);
        self.rows.push(Row::new(line, cells));
    }

    fn finish(mut self, layout: Layout) -> Table {
        self.rows.insert(0, self.header);
        Table::new(layout, self.rows)
    }
}

/// `json` is a slice of `text`. A number keeps its digits, however many it has.
fn cell(text: &str, column: usize, json: &str) -> Option<Cell> {
    let start = json.as_ptr().addr() - text.as_ptr().addr();
    let end = start + json.len();
    match json.as_bytes() {
        b"null" | b"\"\"" => None,
        [b'"', ..] => {
            let unescaped = json.contains('\\').then(|| serde_json::from_str(json).ok()).flatten();
            Some(Cell { value: unescaped, ..Cell::new(column, start + 1..end - 1) })
        }
        _ => Some(Cell::new(column, start..end)),
    }
}

/// A JSON value as the text of a cell.
pub fn cell_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// An object's fields in order, each value as it is written.
#[derive(Default)]
struct Fields<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Deserialize<'a> for Fields<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'a> Visitor<'a> for Fields<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}
