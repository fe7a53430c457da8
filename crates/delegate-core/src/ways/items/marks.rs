//! Marks the items whose values their own records do not support.

use std::collections::{BTreeMap, HashSet};

use delegate_search::terms;
use serde_json::Value;

use crate::Located;
use crate::display::shortened;
use crate::ways::value::QuotedValue;
use crate::{Figures, Outcome};
use delegate_text::markup::{Dialect, as_read};

/// Longer text is a sentence of the worker's, and no copied value.
const MAX_COPIED_TERMS: usize = 6;

/// From this many items on, a field that most records lack is taken for a label.
const ENOUGH_TO_TELL: usize = 4;

/// How many items away a value is looked for, to tell whether the worker slipped between records.
const MAX_SLIP: usize = 2;

/// The texts that were given for one field.
#[derive(Default)]
struct Column {
    given: usize,
    /// Each that its record lacks, with its item's position.
    absent: Vec<(usize, String)>,
}

/// One text or number of an item.
struct Field<'a> {
    name: &'a str,
    text: String,
    /// Whether the schema lists the allowed values, so that the worker chose and did not copy.
    is_chosen: bool,
    is_text: bool,
}

/// Marks `outcome.items`, which were made from `found`, and lists their unsupported figures.
pub(super) fn mark(found: &[QuotedValue], schema: &Value, instruction: &str, outcome: &mut Outcome) {
    let mut listed = HashSet::new();
    let mut columns = BTreeMap::<&str, Column>::new();
    let records: Vec<_> = found.iter().map(|(_, quote)| record_text(quote)).collect();
    let asked = Figures::of([instruction]);
    for (position, ((value, quote), item)) in found.iter().zip(&mut outcome.items).enumerate() {
        item.marks
            .extend(quote.ambiguous_among.map(|places| format!("ambiguous line: {places} records have these words")));
        let mut fields = Vec::new();
        collect_fields("value", value, schema, schema, &mut fields);
        let mut known = asked.clone();
        quote.record().add_figures_to(&mut known);
        known.add(quote.words.name());
        for field in fields.into_iter().filter(|field| !field.is_chosen) {
            for figure in known.missing(&field.text) {
                item.marks.push(format!("{} is not in its record", figure.written));
                outcome.unsupported.extend(listed.insert(figure.written.clone()).then_some(figure.written));
            }
            item.marks.dedup();
            if field.is_text {
                let column = columns.entry(field.name).or_default();
                column.given += 1;
                column.absent.extend((!holds(&records[position], &field.text)).then_some((position, field.text)));
            }
        }
    }
    for (name, column) in columns {
        if column.holds_labels(&records) {
            let name = shortened(name, 60);
            outcome.notes.push(format!("Most values of {name:?} are not in their records, so none is marked."));
            continue;
        }
        for (position, text) in column.absent {
            outcome.items[position].marks.push(format!("{name} {:?} is not in its record", shortened(&text, 60)));
        }
    }
}

impl Column {
    /// Whether most values are in neither their own record nor a neighbour's.
    fn holds_labels(&self, records: &[String]) -> bool {
        let has_slipped = |(position, text): &&(usize, String)| {
            let near = position.saturating_sub(MAX_SLIP)..records.len().min(position + MAX_SLIP + 1);
            let text = text.to_lowercase();
            records[near].iter().any(|record| record.contains(&text))
        };
        self.given >= ENOUGH_TO_TELL
            && 2 * self.absent.len() > self.given
            && 2 * self.absent.iter().filter(has_slipped).count() <= self.absent.len()
    }
}

fn record_text(quote: &Located) -> String {
    let record = quote.record();
    let (name, under) = (record.name(), record.under().unwrap_or_default());
    format!("{name}\n{under}\n{}\n{}", record.text(), as_read(record.text(), Dialect::of(name))).to_lowercase()
}

/// Whether the record has the text, or each of its words in some form. Figures are compared elsewhere.
fn holds(record: &str, text: &str) -> bool {
    if record.contains(&text.to_lowercase()) || is_quantity(text) {
        return true;
    }
    let (words, known) = (terms(text), terms(record));
    words.len() > MAX_COPIED_TERMS
        || words.iter().all(|word| known.contains(word) || !word.contains(char::is_alphabetic))
}

/// Whether a text is figures with at most a unit, which a record may spell in many ways. "3M Brewery" is a name.
fn is_quantity(text: &str) -> bool {
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let mut rest = text.to_owned();
    for figure in Figures::default().missing(text).into_iter().rev() {
        rest.replace_range(figure.range, " ");
    }
    let before_rate = rest.split('/').next().and_then(|rest| rest.split(" per ").next()).unwrap_or_default();
    let mut words = before_rate.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1);
    let is_unit = |word: &str| word.chars().count() <= 3 || word.chars().all(char::is_lowercase);
    words.next().is_none_or(is_unit) && words.next().is_none()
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
            let alternatives = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
            let is_chosen =
                alternatives.chain([schema]).any(|form| ["enum", "const"].iter().any(|key| form.get(key).is_some()));
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            fields.push(Field { name, text, is_chosen, is_text: value.is_string() });
        }
        Value::Null | Value::Bool(_) => {}
    }
}
