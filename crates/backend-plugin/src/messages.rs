//! The JSON that crosses the boundary.

use delegate_core::{Assignment, Code, WorkerError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// What the user's `[workers.NAME]` table says to a plugin.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    /// The worker's name in the settings.
    pub name: String,
    /// The model that the user asks for.
    pub model: Option<String>,
    /// The `options` table.
    pub options: Map<String, Value>,
}

impl Setup {
    /// The options as your own type, or an error that tells the user which table to mend.
    pub fn parse_options<T: DeserializeOwned>(&self) -> Result<T, WorkerError> {
        T::deserialize(&self.options).map_err(|error| {
            WorkerError::new(Code::InvalidSettings, format!("The plugin cannot use its options: {error}."))
                .action(format!("Mend workers.{}.options in the settings.", self.name))
                .sent(false)
        })
    }
}

/// The request of `work`.
#[derive(Serialize, Deserialize)]
pub struct WorkRequest {
    #[serde(flatten)]
    pub assignment: Assignment,
    pub time_left_ms: Option<u64>,
    #[serde(default)]
    pub waiting_calls: usize,
}

/// Every reply.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reply<T, E> {
    Ok(T),
    Error(E),
}
