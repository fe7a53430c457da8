//! What a model is told about rows, and about a log's counts.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::Assignment;

pub(super) const FORM: &str = r#"Each line of the source that starts with a number in brackets is one row of a table. Judge each row on its own, by the instruction at the end. Reply with one JSON object and nothing else: {"rows": {"NUMBER": VALUE}}. Give every row exactly one value, under the number in its brackets. The numbers may have gaps. Do not copy the rows.

Example. The rows are "[4] apple" and "[9] leek", and the labels are fruit and vegetable. The reply is:
{"rows":{"4":"fruit","9":"vegetable"}}

"#;

pub(super) const MATCHES_FORM: &str = r#"Each source below is one row: a line that matched a pattern. It starts with its number in brackets and that line. The lines round it follow, in which ">" marks it. Judge only the marked line of each row, by the instruction at the end. Reply with one JSON object and nothing else: {"rows": {"NUMBER": VALUE}}. Give every row exactly one value, under the number in its brackets. The numbers may have gaps.

Example. The rows are "[4] save(a)" and "[9] if save(b):", and the labels are checked and ignored. The reply is:
{"rows":{"4":"ignored","9":"checked"}}

"#;

pub(super) fn guidance(assignment: &Assignment) -> String {
    let rows = assignment.numbered_rows().count();
    match &assignment.schema {
        Some(schema) => format!("There are {rows} rows. Each VALUE must fit this JSON Schema: {schema}"),
        None if assignment.labels.is_empty() => {
            format!("There are {rows} rows. Each VALUE is a short answer, as text.")
        }
        None => format!("There are {rows} rows. Each VALUE must be one of these labels: {}", json!(assignment.labels)),
    }
}

pub(super) const COUNTS: &str = " A program read every line of the log and wrote the lines that start with \"# \". \
    There, \"12×\" or \"×12\" means 12 lines, and <*> stands for a value that varies. Those counts are exact: \
    use them, and never count lines yourself. The other lines are the log's own. For a count, quote the line that has it.";

/// The rows to which `reply` gives two different values. A JSON parser would keep the last in silence.
pub(super) fn contested(reply: &str) -> Vec<String> {
    // A model that corrects itself writes a second object, which is judged on its own.
    const MOST_OBJECTS: usize = 8;
    let mut contested = Vec::new();
    for (at, key) in reply.rmatch_indices("\"rows\"").take(MOST_OBJECTS) {
        let (mut rest, mut values) = (&reply[at + key.len()..], HashMap::new());
        rest = rest.trim_start_matches([':', '{', ' ', '\t', '\r', '\n']);
        while let Some((Value::String(number), value)) = next_value(&mut rest).zip(next_value(&mut rest)) {
            if *values.entry(number.clone()).or_insert_with(|| value.clone()) != value {
                contested.push(number);
            }
        }
    }
    contested
}

/// Takes the next key or value of an object off `rest`.
fn next_value(rest: &mut &str) -> Option<Value> {
    let text = rest.trim_start_matches([':', ',', ' ', '\t', '\r', '\n']);
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next()?.ok()?;
    *rest = &text[values.byte_offset()..];
    Some(value)
}
