//! Marks the items whose values their own records do not support.

use std::collections::{HashMap, HashSet};

use delegate_search::terms;
use serde_json::Value;

use crate::display::shortened;
use crate::evidence::{Dialect, Located, as_read};
use crate::ways::value::Found;
use crate::{Figures, Outcome};

/// A field whose name or description has one of these holds the worker's own words.
const OWN_WORDS: &[&str] = &[
    "summar",
    "label",
    "categor",
    "class",
    "type",
    "kind",
    "tag",
    "topic",
    "theme",
    "sentiment",
    "priority",
    "severity",
    "status",
    "reason",
    "why",
    "descri",
    "explan",
    "note",
    "comment",
    "gist",
    "action",
    "task",
    "decision",
    "issue",
    "impact",
    "risk",
    "translat",
    "language",
    "currency",
    "unit",
    "摘要",
    "总结",
    "类",
    "标签",
    "主题",
    "原因",
    "说明",
    "描述",
    "状态",
    "备注",
];

/// Longer text is a sentence of the worker's, and no copied value.
const MAX_COPIED_TERMS: usize = 6;

/// From this many items on, a field that most records lack is taken for a label.
const ENOUGH_TO_TELL: usize = 4;

/// One text or number of an item.
struct Field<'a> {
    name: &'a str,
    text: String,
    /// Whether the schema lists the allowed values, so that the worker chose and did not copy.
    is_chosen: bool,
    should_be_copied: bool,
}

/// Marks `outcome.items`, which were made from `found`, and lists their unsupported figures.
pub(super) fn mark(found: &[Found], schema: &Value, instruction: &str, outcome: &mut Outcome) {
    let mut listed = HashSet::new();
    let mut absent: Vec<(usize, Field)> = Vec::new();
    let mut given = HashMap::<&str, usize>::new();
    let asked = Figures::of([instruction]);
    for (position, ((value, quote), item)) in found.iter().zip(&mut outcome.items).enumerate() {
        item.marks
            .extend(quote.ambiguous_among.map(|places| format!("ambiguous line: {places} records have these words")));
        let mut fields = Vec::new();
        collect_fields("value", value, schema, schema, &mut fields);
        let (mut known, record) = (asked.clone(), record_text(quote));
        known.add_passage(&quote.record());
        known.add(quote.words.name());
        for field in fields.into_iter().filter(|field| !field.is_chosen) {
            for figure in known.missing(&field.text) {
                item.marks.push(format!("{} is not in its record", figure.written));
                outcome.unsupported.extend(listed.insert(figure.written.clone()).then_some(figure.written));
            }
            item.marks.dedup();
            if field.should_be_copied {
                *given.entry(field.name).or_default() += 1;
                absent.extend((!holds(&record, &field.text)).then_some((position, field)));
            }
        }
    }

    let mut absences = HashMap::<&str, usize>::new();
    for (_, field) in &absent {
        *absences.entry(field.name).or_default() += 1;
    }
    for (position, Field { name, text, .. }) in &absent {
        if given[name] < ENOUGH_TO_TELL || 2 * absences[name] <= given[name] {
            outcome.items[*position].marks.push(format!("{name} {:?} is not in its record", shortened(text, 60)));
        }
    }
}

fn record_text(quote: &Located) -> String {
    let record = quote.record();
    let (name, under) = (record.name(), record.under().unwrap_or_default());
    format!("{name}\n{under}\n{}\n{}", record.text(), as_read(record.text(), Dialect::of(name))).to_lowercase()
}

/// Whether the record has the text, or each of its words in some form. Figures are compared elsewhere.
fn holds(record: &str, text: &str) -> bool {
    if record.contains(&text.to_lowercase()) || text.starts_with(|c: char| c.is_ascii_digit()) {
        return true;
    }
    let (words, known) = (terms(text), terms(record));
    words.len() > MAX_COPIED_TERMS
        || words.iter().all(|word| known.contains(word) || !word.contains(char::is_alphabetic))
}

fn collect_fields<'a>(name: &'a str, value: &'a Value, schema: &Value, root: &Value, fields: &mut Vec<Field<'a>>) {
    let referred = schema["$ref"].as_str().and_then(|pointer| root.pointer(pointer.strip_prefix('#')?));
    let schema = referred.unwrap_or(schema);
    match value {
        Value::Object(members) => {
            for (name, member) in members {
                collect_fields(name, member, &schema["properties"][name], root, fields);
            }
        }
        Value::Array(members) => {
            for member in members {
                collect_fields(name, member, &schema["items"], root, fields);
            }
        }
        Value::String(_) | Value::Number(_) => {
            let about = format!("{name} {}", schema["description"].as_str().unwrap_or_default()).to_lowercase();
            let alternatives = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
            let is_chosen =
                alternatives.chain([schema]).any(|form| ["enum", "const"].iter().any(|key| form.get(key).is_some()));
            let should_be_copied = value.is_string() && !OWN_WORDS.iter().any(|word| about.contains(word));
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            fields.push(Field { name, text, is_chosen, should_be_copied });
        }
        Value::Null | Value::Bool(_) => {}
    }
}
