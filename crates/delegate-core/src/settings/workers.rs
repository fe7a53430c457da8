//! The `[workers.NAME]` tables.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{CONCURRENCY, PART_CHARS, within};

/// The backends that a worker can be built on. Each but `plugin` is also a built-in worker name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WorkerType {
    /// The CodeBuddy or WorkBuddy CLI.
    Codebuddy,
    /// An OpenAI-compatible endpoint.
    Openai,
    /// A shared library.
    Plugin,
    /// Passage ranking, with no model.
    Excerpt,
    /// A scripted stand-in for tests.
    Mock,
}

impl WorkerType {
    /// The built-in worker names.
    pub const BUILT_IN: [(&str, Self); 4] =
        [("codebuddy", Self::Codebuddy), ("openai", Self::Openai), ("excerpt", Self::Excerpt), ("mock", Self::Mock)];

    fn built_in(name: &str) -> Option<Self> {
        Self::BUILT_IN.iter().find(|(built_in, _)| *built_in == name).map(|&(_, backend)| backend)
    }

    fn takes(self, key: &str) -> bool {
        let own: &[&str] = match self {
            Self::Codebuddy => &["command", "node", "fallback_model", "pass_env"],
            Self::Openai => &["base_url", "api_key_env", "fallback_model"],
            Self::Plugin => &["path", "options"],
            Self::Mock => &["script", "delay_ms"],
            Self::Excerpt => return key == "type",
        };
        own.contains(&key) || ["type", "model", "part_chars", "concurrency"].contains(&key)
    }
}

/// One `[workers.NAME]` table. Each backend reads the keys that apply to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WorkerSettings {
    /// The backend. A built-in name needs none.
    #[serde(rename = "type")]
    pub backend: Option<WorkerType>,
    /// The model to ask.
    pub model: Option<String>,
    /// The model to ask when the first is unavailable.
    pub fallback_model: Option<String>,
    /// Replaces the general `part_chars`.
    pub part_chars: Option<usize>,
    /// Replaces the general `concurrency`.
    pub concurrency: Option<usize>,
    /// CodeBuddy: the program or script, where it is not found by itself.
    pub command: Option<PathBuf>,
    /// CodeBuddy: the Node.js program that runs the script.
    pub node: Option<PathBuf>,
    /// CodeBuddy: the names of further environment variables to hand on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pass_env: Vec<String>,
    /// OpenAI: the endpoint, ending in `/v1`.
    pub base_url: Option<String>,
    /// OpenAI: the name of the environment variable that holds the key.
    pub api_key_env: Option<String>,
    /// Plugin: the shared library.
    pub path: Option<PathBuf>,
    /// Plugin: a table that is handed to it as it is.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub options: Map<String, Value>,
    /// Mock: a JSON file of scripted steps.
    pub script: Option<PathBuf>,
    /// Mock: how long each call takes.
    pub delay_ms: Option<u64>,
}

impl WorkerSettings {
    /// The backend of the worker that has this table and this name.
    pub fn backend_of(&self, name: &str) -> Option<WorkerType> {
        self.backend.or_else(|| WorkerType::built_in(name))
    }

    pub(super) fn validate(&self, name: &str) -> Result<(), String> {
        let Some(backend) = self.backend_of(name) else {
            return Err(format!("workers.{name} needs a type: \"codebuddy\", \"openai\" or \"plugin\""));
        };
        if name == "auto" || WorkerType::built_in(name).is_some_and(|built_in| built_in != backend) {
            return Err(format!("`{name}` is a built-in worker name; give this worker another"));
        }
        if let Ok(Value::Object(keys)) = serde_json::to_value(self)
            && let Some((key, _)) = keys.iter().find(|(key, value)| !value.is_null() && !backend.takes(key))
        {
            return Err(format!("workers.{name}.{key} does not apply to this type of worker"));
        }
        for (key, value, range) in
            [("part_chars", self.part_chars, PART_CHARS), ("concurrency", self.concurrency, CONCURRENCY)]
        {
            value.map_or(Ok(()), |value| within(&format!("workers.{name}.{key}"), value as u64, range))?;
        }
        // The value is not repeated: people paste the key itself here.
        let is_variable_name = |text: &String| {
            text.starts_with(|c: char| !c.is_ascii_digit())
                && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && text.split('_').all(|word| word.len() < 20)
        };
        if !self.api_key_env.iter().all(is_variable_name) {
            return Err(format!("workers.{name}.api_key_env must be the name of an environment variable, not a key"));
        }
        Ok(())
    }
}
