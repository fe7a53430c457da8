//! The keys of `[workers.NAME]` for this backend.

use std::path::PathBuf;

use delegate_core::settings::{Backend, Section};
use serde::{Deserialize, Serialize};

/// This type of worker, for a program's list of backends.
pub const BACKEND: Backend = Backend::new::<CodeBuddySettings>("codebuddy");

/// What a worker's table says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CodeBuddySettings {
    /// The model to ask.
    pub model: Option<String>,
    /// The model to ask when the first is unavailable.
    pub fallback_model: Option<String>,
    /// The most characters in one call.
    pub part_chars: Option<usize>,
    /// The most calls at once.
    pub concurrency: Option<usize>,
    /// The program or script, where it is not found by itself.
    pub command: Option<PathBuf>,
    /// The Node.js program that runs the script.
    pub node: Option<PathBuf>,
    /// The names of further environment variables to hand on.
    pub pass_env: Vec<String>,
}

impl Section for CodeBuddySettings {}
