//! What the value of an item or a row must be.

use serde_json::Value;

use crate::Located;
use crate::{Assignment, Code, Context, Error, Kind, Result, Schema};

const MAX_LABELS: usize = 200;
const MAX_LABEL_CHARS: usize = 200;

/// A value, and the words that support it.
pub(super) type QuotedValue = (Value, Located);

/// What a value must be.
pub(super) enum ValueRule {
    Schema(Schema),
    Labels(Vec<String>),
    /// A few words, a number, or yes or no.
    ShortAnswer,
}

impl ValueRule {
    /// Ask this after reading, since a label or a schema may hold a secret that only a source names.
    pub fn of(cx: &Context) -> Result<Self> {
        Ok(Self::given_in(&cx.assignment(Vec::new()))?.unwrap_or(Self::ShortAnswer))
    }

    pub fn given_in(task: &Assignment) -> Result<Option<Self>> {
        let invalid = |message: &str, action: &str| Err(Error::refused(Code::InvalidArgument, message, action));
        let Assignment { schema, labels, .. } = task;
        if schema.is_some() && task.kind != Kind::Extract {
            return invalid("A schema goes only with extract.", "Set the kind to extract, or leave the schema out.");
        }
        if !labels.is_empty() && task.kind != Kind::Classify {
            return invalid("Labels go only with classify.", "Set the kind to classify, or leave the labels out.");
        }
        if let Some(schema) = schema {
            return Ok(Some(Self::Schema(Schema::new(schema)?)));
        }
        if labels.len() > MAX_LABELS
            || labels.iter().any(|label| !(1..=MAX_LABEL_CHARS).contains(&label.chars().count()))
        {
            let action = format!("Give up to {MAX_LABELS} labels of 1 to {MAX_LABEL_CHARS} characters.");
            return invalid("A label is empty or too long, or there are too many.", &action);
        }
        Ok((!labels.is_empty()).then(|| Self::Labels(labels.clone())))
    }

    /// The value to keep, if it passes. A label comes back in the caller's spelling.
    pub fn accept(&self, value: &Value) -> Option<Value> {
        match self {
            Self::Schema(schema) => schema.check(value).ok().map(|()| value.clone()),
            Self::ShortAnswer => match value {
                Value::Null => None,
                Value::String(text) => Some(text.trim()).filter(|text| !text.is_empty()).map(Value::from),
                other => Some(other.to_string().into()),
            },
            Self::Labels(labels) => {
                let given = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
                let exact = labels.iter().find(|label| **label == given);
                let label = exact.or_else(|| labels.iter().find(|label| label.to_lowercase() == given.to_lowercase()));
                label.map(|label| Value::from(label.as_str()))
            }
        }
    }

    /// Why a value does not pass.
    pub fn fault_of(&self, value: &Value) -> String {
        match self {
            Self::Schema(schema) => schema.check(value).err().unwrap_or_default(),
            Self::Labels(_) => "not one of the labels".to_owned(),
            Self::ShortAnswer => "it is empty".to_owned(),
        }
    }
}

/// The texts and numbers in a value, in lower case.
pub(super) fn fields_of(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.trim().to_lowercase()],
        Value::Number(number) => vec![number.to_string()],
        Value::Array(values) => values.iter().flat_map(fields_of).collect(),
        Value::Object(fields) => fields.values().flat_map(fields_of).collect(),
        Value::Null | Value::Bool(_) => Vec::new(),
    }
}
