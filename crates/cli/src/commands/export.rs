//! A result's items, or else its evidence, as rows.

use std::collections::BTreeMap;

use delegate_core::display::spreadsheet_cell;
use delegate_core::{Code, Error, Outcome, OutcomeStatus, Result, Skipped};
use serde_json::{Map, Value, json};

fn rows(outcome: &Outcome) -> impl Iterator<Item = Value> {
    outcome.items.iter().map(|item| json!(item)).chain(outcome.evidence.iter().map(|evidence| json!(evidence)))
}

pub fn jsonl(outcome: &Outcome) -> String {
    rows(outcome).map(|row| format!("{row}\n")).collect()
}

/// A value that is an object gets a column for each of its fields.
pub fn csv(outcome: &Outcome) -> Result<String> {
    let mut rows: Vec<_> = rows(outcome).map(flattened).collect();
    if outcome.coverage.each.is_some() {
        add_doubts(outcome, &mut rows);
    }
    let mut columns = Map::new();
    // The fullest row sets the order, so that a field's unit stays beside it even if the first row has none.
    let names = rows.iter().rev().max_by_key(|row| row.len()).into_iter().chain(&rows).flat_map(Map::keys);
    columns.extend(names.map(|name| (name.clone(), Value::Null)));
    if rows.is_empty() {
        columns.extend(["value", "source", "line", "quote"].map(|name| (name.to_owned(), Value::Null)));
    }
    let write = || -> csv::Result<Vec<u8>> {
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record(columns.keys().map(|name| spreadsheet_cell(name).into_owned()))?;
        for row in &rows {
            table.write_record(columns.keys().map(|name| cell(row.get(name))))?;
        }
        Ok(table.into_inner().map_err(csv::IntoInnerError::into_error)?)
    };
    let bytes = write().map_err(|error| {
        Error::failed(Code::Io, format!("The table could not be written: {error}."), "Use --format jsonl.")
    })?;
    // Without the mark, Excel reads Chinese in the local code page.
    Ok(format!("{}{}", if bytes.is_ascii() { "" } else { "\u{FEFF}" }, String::from_utf8_lossy(&bytes)))
}

/// A table of every match or file must not look whole, or checked, where it is not.
fn add_doubts(outcome: &Outcome, rows: &mut Vec<Map<String, Value>>) {
    const COLUMN: &str = "to check";
    let has_fields = outcome.items.iter().any(|item| item.value.is_object());
    for (item, row) in outcome.items.iter().zip(rows.iter_mut()) {
        row.extend((!item.marks.is_empty()).then(|| (COLUMN.to_owned(), item.marks.join("; ").into())));
        if has_fields && item.value.is_null() {
            row.shift_remove("value");
        }
    }
    let problems =
        outcome.problems.iter().map(|problem| (&problem.span.source, problem.span.line, problem.message.clone()));
    let unread = outcome.unread.iter().map(|gap| (&gap.source, gap.line, format!("Not read ({}).", gap.reason)));
    let is_missed = |file: &&Skipped| file.reason.loses_text() && outcome.status == OutcomeStatus::Partial;
    let skipped = outcome.skipped.iter().filter(is_missed);
    let unread = unread.chain(skipped.map(|file| (&file.source, 1, format!("Not read ({}).", file.reason))));
    let mut doubts = BTreeMap::<_, Vec<_>>::new();
    problems.chain(unread).for_each(|(source, line, doubt)| doubts.entry((source, line)).or_default().push(doubt));
    for ((source, line), doubts) in doubts {
        rows.push(flattened(json!({ "source": source, "line": line, COLUMN: doubts.join(" ") })));
    }
}

fn flattened(row: Value) -> Map<String, Value> {
    let Value::Object(mut row) = row else { return Map::new() };
    // They are a list, which no cell holds well. The warnings name the marked items.
    row.shift_remove("marks");
    let stated = row.shift_remove("fields").unwrap_or_default();
    let Some(Value::Object(fields)) = row.get_mut("value").filter(|value| value.is_object()).map(Value::take) else {
        return row;
    };
    row.shift_remove("value");
    let column = |name: String| {
        if row.contains_key(&name) || name.starts_with("value.") { format!("value.{name}") } else { name }
    };
    let mut cells = Vec::new();
    for (name, value) in fields {
        cells.push((column(name.clone()), value));
        // Each field of a file's item has a place and a unit of its own.
        for detail in ["unit", "place", "line"] {
            cells.extend(stated[&name].get(detail).map(|known| (column(format!("{name} {detail}")), known.clone())));
        }
    }
    cells.into_iter().chain(row).collect()
}

fn cell(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => spreadsheet_cell(text).into_owned(),
        Some(other) => other.to_string(),
    }
}
