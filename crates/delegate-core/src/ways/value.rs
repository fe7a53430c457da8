//! What the value of an item or a row must be.

use serde_json::Value;

use crate::evidence::Located;
use crate::{Assignment, Code, Error, Kind, Result, Schema, Task, masks_in};

const MAX_LABELS: usize = 200;
const MAX_LABEL_CHARS: usize = 200;

/// A value, and the words that support it.
pub(super) type Found = (Value, Located);

/// What a value must be.
pub(super) enum ValueRule {
    Schema(Schema),
    Labels(Vec<String>),
}

impl ValueRule {
    pub fn of(task: &Task) -> Result<Option<Self>> {
        let invalid = |message: &str, action: &str| Err(Error::refused(Code::InvalidArgument, message, action));
        let Assignment { schema, labels, .. } = Assignment::for_task(task);
        if schema.is_some() && task.kind != Kind::Extract {
            return invalid("A schema goes only with extract.", "Set the kind to extract, or leave the schema out.");
        }
        if !labels.is_empty() && task.kind != Kind::Classify {
            return invalid("Labels go only with classify.", "Set the kind to classify, or leave the labels out.");
        }
        if let Some(schema) = &schema {
            return Ok(Some(Self::Schema(Schema::new(schema)?)));
        }
        if labels.len() > MAX_LABELS
            || labels.iter().any(|label| !(1..=MAX_LABEL_CHARS).contains(&label.chars().count()))
        {
            let action = format!("Give up to {MAX_LABELS} labels of 1 to {MAX_LABEL_CHARS} characters.");
            return invalid("A label is empty or too long, or there are too many.", &action);
        }
        Ok((!labels.is_empty()).then_some(Self::Labels(labels)))
    }

    /// Takes over the masks that the labels or the schema got once the sources' secrets were known.
    pub fn follow(&mut self, masked: &Assignment) -> Result<()> {
        *self = match &masked.schema {
            Some(schema) if masks_in(&schema.to_string()).next().is_none() => return Ok(()),
            Some(schema) => Self::Schema(Schema::new(schema)?),
            None => Self::Labels(masked.labels.clone()),
        };
        Ok(())
    }

    /// The value to keep, if it passes. A label comes back in the caller's spelling.
    pub fn accept(&self, value: &Value) -> Option<Value> {
        match self {
            Self::Schema(schema) => schema.check(value).ok().map(|()| value.clone()),
            Self::Labels(labels) => {
                let given = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
                let exact = labels.iter().find(|label| **label == given);
                let label = exact.or_else(|| labels.iter().find(|label| label.to_lowercase() == given.to_lowercase()));
                label.map(|label| Value::from(label.as_str()))
            }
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
