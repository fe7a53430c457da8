//! What `delegate` works out itself, where a worker only says what is wanted.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A formula, a query or a comparison, and what we found it to give.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Computed {
    /// The worker's formula.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formula: Option<String>,
    /// The value of that.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub value: Value,
    /// The worker's query.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sql: Option<String>,
    /// The old and the new source of a comparison.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<[String; 2]>,
    /// The names of the columns of `rows`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// The first rows of a query's result, or the first differences.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<Vec<Vec<Value>>>,
    /// How many there are besides.
    #[serde(skip_serializing_if = "crate::outcome::is_zero")]
    pub more_rows: usize,
    /// How many rows each table has that the query ran over.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub over: BTreeMap<String, usize>,
    /// What it rests on or leaves out, such as cells that are no numbers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// A worker's formula, and what it takes that to give.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Formula {
    /// Arithmetic on figures of the quotes, such as `6098 / 17606 * 100`.
    pub formula: String,
    /// Its result, perhaps rounded, such as `34.6`.
    pub value: String,
}

impl Computed {
    /// A number without the noise of binary arithmetic, and without a fraction if it is whole.
    pub fn number(value: f64) -> Value {
        let value: f64 = format!("{value:.14e}").parse().unwrap_or(value);
        if value.fract() == 0.0 && value.abs() < 1e15 { (value as i64).into() } else { value.into() }
    }

    /// How many rows or differences there are, kept or not.
    pub fn row_count(&self) -> usize {
        self.rows.as_ref().map_or(0, Vec::len) + self.more_rows
    }

    /// The header and then each row, each as one line.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), |text| text.replace('|', "\\|"));
        let rows = self.rows.iter().flatten().map(move |row| Vec::from_iter(row.iter().map(cell)));
        let lines = [self.columns.clone()].into_iter().chain(rows);
        lines.map(|cells| crate::display::one_line(&cells.join(" | ")).into_owned())
    }
}
