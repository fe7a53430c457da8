//! JSON Lines as a table, with a column for each key.

use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Cell, Layout, Row, Table, unusable};
use crate::Result;

const MOST_COLUMNS: usize = 1_000;

pub(super) fn read(name: &str, text: &str) -> Result<Table> {
    let (mut header, mut rows, mut columns) = (Row::default(), Vec::new(), HashMap::new());
    for (record, line) in text.lines().zip(1..).filter(|(record, _)| !record.trim().is_empty()) {
        let fields = if record.trim_start().starts_with('{') {
            serde_json::from_str(record).map(|Fields(fields)| fields)
        } else {
            serde_json::from_str(record).map(|value| vec![("text".to_owned(), value)])
        };
        let not_json = |_| unusable(name, format!("line {line} is not JSON"), "Put one whole record on each line.");
        let mut cells = Vec::new();
        for (key, value) in fields.map_err(not_json)? {
            let column = *columns.entry(key).or_insert_with_key(|key| {
                header.cells.push(Cell { value: Some(key.as_str().into()), ..Cell::new(header.columns, 0..0) });
                header.columns += 1;
                header.columns - 1
            });
            if column >= MOST_COLUMNS {
                return Err(unusable(name, format!("it has over {MOST_COLUMNS} keys"), "Keep the keys that matter."));
            }
            cells.extend(cell(text, column, value.get()));
        }
        // Of two values for one key, the later counts.
        cells.reverse();
        cells.sort_by_key(|cell| cell.columns.start);
        cells.dedup_by_key(|cell| cell.columns.start);
        rows.push(Row::new(line, cells));
    }
    rows.insert(0, header);
    Ok(Table::new(Layout::JsonLines, rows))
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
pub(crate) fn cell_of(value: &Value) -> String {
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
