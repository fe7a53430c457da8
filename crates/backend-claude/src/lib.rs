//! A worker that runs Claude Code on the user's own login.
//!
//! [`Claude`] gives each call to a process of its own, which has no tools, few environment variables
//! and an empty folder. It keeps the next process warm.
//!
//! ```no_run
//! use delegate_backend_claude::Claude;
//! use delegate_core::Delegate;
//!
//! let delegate = Delegate::builder(Claude::default()).allow("notes").build()?;
//! # Ok::<(), delegate_core::Error>(())
//! ```
//!
//! It needs a Tokio runtime with its I/O and timer enabled.

mod answer;
mod service;
mod session;
mod worker;

use delegate_core::settings::Backend;
use delegate_process::Cli;
pub use delegate_process::CliSettings as ClaudeSettings;

#[doc(hidden)]
pub use answer::Answer;
pub use worker::Claude;

/// This type of worker, for a program's list of backends.
pub const BACKEND: Backend = Backend::new::<ClaudeSettings>("claude");

/// The program that this worker runs.
pub static CLI: Cli = Cli {
    title: "Claude Code",
    command: "claude",
    package: "@anthropic-ai/claude-code",
    entry: "bin/claude.exe",
    tested_version: "2.1.358",
    sign_in: "run `claude` and enter /login, or to name the variable that holds a key in the worker's pass_env",
    variables: service::VARIABLES,
};
