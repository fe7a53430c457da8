//! What the mock answers when no step says otherwise.

use delegate_core::{Assignment, Draft, DraftItem, Kind, Passage, chat};
use serde_json::Value;

const MAX_QUOTES: usize = 3;
const MAX_WORDS: usize = 12;

pub(crate) fn draft(assignment: &Assignment) -> Draft {
    let quotes = || assignment.passages.iter().filter_map(|passage| Some((passage, first_words(passage)?)));
    match assignment.kind {
        Kind::CodeDraft => Draft::answer(format!("// Mock draft: {}", assignment.instruction.replace('\n', " "))),
        Kind::Translate | Kind::Rewrite => {
            Draft::answer(chat::unchanged(assignment.passages.first().map_or(&*assignment.instruction, Passage::text)))
        }
        _ if assignment.rows => {
            let value =
                |text: &str| assignment.schema.as_ref().map_or_else(|| label_for(assignment, text).into(), simplest);
            let rows = assignment.numbered_rows().map(|(number, text)| (number.to_string(), value(text)));
            Draft { rows: rows.collect(), ..Draft::default() }
        }
        // No value can be made up for an arbitrary schema.
        _ if assignment.schema.is_some() => Draft::default(),
        _ if !assignment.labels.is_empty() => {
            let items = quotes().map(|(passage, quote)| {
                let label = label_for(assignment, passage.text());
                DraftItem { value: label.into(), source: passage.name().to_owned(), quote: quote.to_owned() }
            });
            Draft { items: items.collect(), ..Draft::default() }
        }
        _ => {
            let answer = quotes().next().map(|(_, quote)| format!("Mock answer: {quote}"));
            quotes()
                .take(MAX_QUOTES)
                .fold(Draft { answer, ..Draft::default() }, |draft, (passage, quote)| draft.cite(passage.name(), quote))
        }
    }
}

/// The first label that `text` mentions, or else the first of all.
fn label_for<'a>(assignment: &'a Assignment, text: &str) -> &'a str {
    let text = text.to_lowercase();
    let mentioned = assignment.labels.iter().find(|label| text.contains(&label.to_lowercase()));
    mentioned.or(assignment.labels.first()).map_or("", String::as_str)
}

/// A value of the type that a schema names. It may still break the schema's other rules.
fn simplest(schema: &Value) -> Value {
    let fields = schema["properties"].as_object().into_iter().flatten();
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        Some("string") => "mock".into(),
        Some("number" | "integer") => schema.get("minimum").cloned().unwrap_or(0.into()),
        Some("boolean") => false.into(),
        Some("array") => Value::Array(Vec::new()),
        _ => fields.map(|(name, field)| (name.clone(), simplest(field))).collect(),
    }
}

/// The start of the first line that has a letter or a digit, up to a place where a quote may end.
fn first_words(passage: &Passage) -> Option<&str> {
    let text = &passage.text()[passage.text().find(char::is_alphanumeric)?..];
    let ends = text.char_indices().skip(1).filter(|(_, c)| c.is_whitespace() || *c >= '\u{2E80}').take(MAX_WORDS);
    let mut end = text.len();
    for (at, c) in ends {
        end = at;
        if c == '\n' {
            break;
        }
    }
    Some(text[..end].trim_end())
}
