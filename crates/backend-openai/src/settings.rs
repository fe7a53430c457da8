//! The keys of `[workers.NAME]` for this backend.

use delegate_core::settings::{Backend, Section};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// This type of worker, for a program's list of backends.
pub const BACKEND: Backend = Backend::new::<OpenAiSettings>("openai");

/// What a worker's table says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OpenAiSettings {
    /// The model to ask.
    pub model: Option<String>,
    /// The model to ask when the first is unavailable.
    pub fallback_model: Option<String>,
    /// The most characters in one call.
    pub part_chars: Option<usize>,
    /// The most calls at once.
    pub concurrency: Option<usize>,
    /// The endpoint, ending in `/v1`.
    pub base_url: Option<String>,
    /// The name of the environment variable that holds the key.
    pub api_key_env: Option<String>,
    /// Further fields of the request's body. They replace our defaults of the same name.
    pub request: Map<String, Value>,
}

impl Section for OpenAiSettings {
    fn validate(&self) -> Result<(), String> {
        if let Some(field) = ["model", "messages", "stream"].into_iter().find(|&field| self.request.contains_key(field))
        {
            return Err(format!("request cannot set `{field}`; remove it"));
        }
        let is_variable_name = |text: &String| {
            text.starts_with(|c: char| !c.is_ascii_digit())
                && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && text.split('_').all(|word| word.len() < 20)
        };
        if self.api_key_env.iter().all(is_variable_name) {
            return Ok(());
        }
        // The value is not repeated: people paste the key itself here.
        Err("api_key_env must be the name of an environment variable, not a key".to_owned())
    }
}
