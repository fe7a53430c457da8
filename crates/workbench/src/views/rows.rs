//! The tables of a run about rows, in the user's own columns.

use std::collections::{BTreeMap, BTreeSet};

use delegate_core::Delegate;
use delegate_core::store::StoredResult;
use serde_json::{Value, json};

pub(super) fn view(delegate: &Delegate, stored: &StoredResult) -> Vec<Value> {
    let files = stored.origin.files.iter().map(|file| file.name.as_str());
    let names: BTreeSet<_> = files.chain(stored.outcome.items.iter().map(|item| item.source.as_str())).collect();
    names.into_iter().map(|name| table(delegate, stored, name)).collect()
}

/// Each row has the `number` of its quote, unless it got no answer.
fn table(delegate: &Delegate, stored: &StoredResult, name: &str) -> Value {
    let items = stored.outcome.items.iter().zip(stored.outcome.evidence.len() + 1..);
    let items = items.filter(|(item, _)| item.source == name);
    // Of a table that has changed, is gone or was piped in, only the quotes of the answered rows are left.
    let Ok(Some(table)) = delegate.cells(stored, name) else {
        let rows = items.map(
            |(item, number)| json!({ "row": item.row, "line": item.line, "number": number, "cells": [item.quote] }),
        );
        return json!({ "source": name, "columns": ["Text, as it was in the run"], "rows": rows.collect::<Vec<_>>() });
    };
    let numbers: BTreeMap<_, _> = items.map(|(item, number)| (item.line, number)).collect();
    let mut columns = table.columns;
    let width = table.rows.iter().map(|(_, cells)| cells.len()).fold(columns.len(), usize::max);
    columns.resize(width, String::new());
    let rows =
        table.rows.iter().zip(1..).map(
            |((line, cells), row)| json!({ "row": row, "line": line, "number": numbers.get(line), "cells": cells }),
        );
    json!({ "source": name, "columns": columns, "rows": rows.collect::<Vec<_>>() })
}
