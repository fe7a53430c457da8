//! A worker that runs the Codex CLI on the user's own login.
//!
//! [`Codex`] keeps Codex's app server running, and gives each call a new thread that has no tools and
//! is never saved. With no model set it asks the cheapest one in Codex's own catalogue.
//!
//! ```no_run
//! use delegate_backend_codex::Codex;
//! use delegate_core::Delegate;
//!
//! let delegate = Delegate::builder(Codex::default()).allow("notes").build()?;
//! # Ok::<(), delegate_core::Error>(())
//! ```
//!
//! It needs a Tokio runtime with its I/O and timer enabled.

mod catalogue;
mod failure;
mod server;
mod thread;
mod turn;
mod worker;

use delegate_core::settings::Backend;
use delegate_process::Cli;
pub use delegate_process::CliSettings as CodexSettings;

#[doc(hidden)]
pub use turn::Turn;
pub use worker::Codex;

/// This type of worker, for a program's list of backends.
pub const BACKEND: Backend = Backend::new::<CodexSettings>("codex");

/// The program that this worker runs.
pub static CLI: Cli = Cli {
    title: "Codex",
    command: "codex",
    package: "@openai/codex",
    entry: "bin/codex.js",
    tested_version: "0.177.4",
    sign_in: "run `codex login`",
    variables: "CODEX_HOME CODEX_SQLITE_HOME CODEX_CA_CERTIFICATE CODEX_OSS_BASE_URL CODEX_OSS_PORT \
        OPENAI_ORGANIZATION OPENAI_PROJECT \
        AWS_REGION AWS_DEFAULT_REGION AWS_PROFILE AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE AWS_BEARER_TOKEN_BEDROCK",
};
