//! The API key, kept out of everything but the request's header.

use std::fmt;

use delegate_core::{Code, WorkerError};
use reqwest::header::HeaderValue;

/// A shorter key is a placeholder such as `ollama`, which may well occur in a reply.
const MIN_SECRET_BYTES: usize = 12;

#[derive(Clone)]
pub(crate) struct Key(String);

impl Key {
    pub fn new(key: &str) -> Self {
        // `set KEY="..."` in cmd.exe keeps the quotation marks.
        Self(key.trim().trim_matches('"').to_owned())
    }

    /// `None` if the key is empty, or has characters that no key has.
    pub fn header(&self) -> Option<HeaderValue> {
        let is_usable = !self.0.is_empty() && self.0.is_ascii();
        let mut header = HeaderValue::from_str(&format!("Bearer {}", self.0)).ok().filter(|_| is_usable)?;
        header.set_sensitive(true);
        Some(header)
    }

    /// Some servers repeat the key that they were sent.
    pub fn removed_from(&self, text: String) -> String {
        if self.0.len() < MIN_SECRET_BYTES { text } else { text.replace(&self.0, "[REDACTED]") }
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[REDACTED]")
    }
}

#[derive(Debug)]
pub(crate) enum KeySource {
    None,
    Variable(String),
    Given(Key),
}

impl KeySource {
    pub fn read(&self) -> Result<Option<Key>, WorkerError> {
        let (key, message) = match self {
            Self::None => return Ok(None),
            Self::Given(key) => (key.clone(), "The API key is empty or malformed.".to_owned()),
            Self::Variable(name) => match std::env::var(name) {
                Ok(key) => {
                    (Key::new(&key), format!("The environment variable {name} is empty or holds no usable key."))
                }
                Err(_) => (Key::new(""), format!("The environment variable {name} is not set.")),
            },
        };
        match key.header() {
            Some(_) => Ok(Some(key)),
            None => Err(WorkerError::new(Code::LoginRequired, message).action(self.mend()).sent(false)),
        }
    }

    /// What to do about a missing or refused key.
    pub fn mend(&self) -> String {
        match self {
            Self::None => "Put the key in an environment variable, and name that in the worker's api_key_env.".into(),
            Self::Given(_) => "Give the worker a valid key.".into(),
            Self::Variable(name) => {
                format!("Set {name} to a valid key. An MCP host must also be told to hand it on to the server.")
            }
        }
    }
}
