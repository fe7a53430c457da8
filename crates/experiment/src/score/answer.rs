//! Reads a lead's final message.

use delegate_core::Citation;
use delegate_core::chat::JsonInProse;
use serde_json::Value;

/// A reply in the form that the prompt asks for.
pub(crate) struct Answer {
    pub entries: Vec<Entry>,
    pub uncertainties: Vec<String>,
    /// Whatever stands around the JSON, apart from a code fence.
    pub prose: String,
}

pub(crate) struct Entry {
    pub id: String,
    /// `None` says that the documents do not.
    pub answer: Option<String>,
    pub evidence: Vec<Citation>,
}

impl Answer {
    /// The last JSON object in the reply that has `answers`.
    pub fn read(reply: &str) -> Option<Self> {
        let (value, span) =
            JsonInProse::of(reply).values.into_iter().rfind(|(value, _)| value["answers"].is_array())?;
        let prose = [&reply[..span.start], &reply[span.end..]].concat().replace("```json", "").replace("```", "");
        Some(Self {
            entries: list(&value["answers"]).map(Entry::read).collect(),
            uncertainties: list(&value["uncertainties"]).filter_map(text).collect(),
            prose: prose.trim().to_owned(),
        })
    }

    pub fn entry(&self, id: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.id == id)
    }
}

impl Entry {
    fn read(entry: &Value) -> Self {
        let id = text(&entry["id"]).unwrap_or_default().to_lowercase();
        let evidence = list(&entry["evidence"]).filter_map(|cited| {
            let quote = cited.as_str().or(cited["quote"].as_str())?;
            Some(Citation::new(file_name(cited["source"].as_str().unwrap_or_default()), quote))
        });
        Self {
            id: format!("q{}", id.trim_start_matches('q')),
            answer: text(&entry["answer"]),
            evidence: evidence.collect(),
        }
    }
}

/// `a.md` for `./a.md:12`.
fn file_name(source: &str) -> String {
    let is_lines = |lines: &str| lines.chars().all(|c| c.is_ascii_digit() || c == '-');
    let name = source.rsplit_once(':').filter(|(_, lines)| is_lines(lines)).map_or(source, |(name, _)| name);
    name.trim_start_matches("./").to_owned()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        other => Some(other.to_string()),
    }
}
