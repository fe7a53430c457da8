//! What was counted in a log.

use serde::{Deserialize, Serialize};

/// What some lines of a log have in common. Several logs are counted as one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pattern {
    /// The message, with `<*>` for each value that varies.
    pub pattern: String,
    /// How many lines have it.
    pub count: usize,
    /// The log that has the first of them.
    pub source: String,
    /// The first of them, counting from 1.
    pub line: usize,
    /// The log that has the last of them, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_source: Option<String>,
    /// The last of them.
    pub last_line: usize,
    /// The first line's time, as the log writes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// The last line's time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_time: Option<String>,
    /// The commonest values of each field that varies, field by field.
    pub values: Vec<PatternValue>,
}

/// One value of a field of a [`Pattern`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PatternValue {
    /// The value.
    pub value: String,
    /// How many of the pattern's lines have it.
    pub count: usize,
    /// Which field has it, counting from 1.
    pub field: usize,
    /// Set if the field had too many values to keep them all, so that the true count may be higher.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub at_least: bool,
}
