//! The user's settings file of an agent's program, which can choose its service as the environment does.

use std::env;
use std::fs::File;
use std::path::Path;

use delegate_core::files::read_text;
use serde_json::Value;

/// The content of one such file.
#[derive(Clone, Debug, Default)]
pub struct OwnSettings(pub Value);

impl OwnSettings {
    /// Reads JSON, which may have comments. A file that is missing or broken sets nothing.
    pub fn read(file: &Path) -> Self {
        let text = File::open(file).and_then(read_text).unwrap_or_default();
        let parsed = jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default());
        Self(parsed.ok().and_then(|parsed| parsed.value).map(Value::from).unwrap_or_default())
    }

    /// The value that the program goes by, unless it is empty. The file's `env` beats the environment.
    pub fn variable(&self, name: &str) -> Option<String> {
        let value = match &self.0["env"][name] {
            Value::Null => env::var(name).ok()?,
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        Some(value).filter(|value| !value.is_empty())
    }
}
