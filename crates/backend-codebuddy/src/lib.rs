//! A worker that runs the CodeBuddy CLI, installed by itself or inside the WorkBuddy desktop app.
//!
//! [`CodeBuddy`] gives each call to a process of its own, which has the user's login, no tools, few
//! environment variables and an empty folder. It keeps the next process warm.
//!
//! ```no_run
//! use delegate_backend_codebuddy::CodeBuddy;
//! use delegate_core::Delegate;
//!
//! let delegate = Delegate::builder(CodeBuddy::default()).allow("notes").build()?;
//! # Ok::<(), delegate_core::Error>(())
//! ```
//!
//! The layer beneath is for code that needs more than one text answer. [`Installation::find`] locates
//! the program, a [`Launch`] starts it as a supervised [`Process`], and that yields [`Event`]s until
//! an [`Ending`]. [`Event::of`] and [`Answer`] read the output and do no I/O.
//!
//! Processes need a Tokio runtime with its I/O and timer enabled.

mod discovery;
mod environment;
mod failure;
mod launch;
mod mentions;
mod models;
mod process;
mod service;
mod session;
mod settings;
mod stream;
mod worker;

pub use discovery::Installation;
pub use launch::Launch;
pub use mentions::without_guards;
pub use process::Process;
pub use service::SETTINGS_VARIABLES;
pub use settings::{BACKEND, CodeBuddySettings};
pub use stream::{Answer, Ending, Event, Message, ToolCall};
pub use worker::CodeBuddy;

/// The program that this worker runs.
pub static CLI: delegate_process::Cli = delegate_process::Cli {
    title: "CodeBuddy",
    command: "codebuddy",
    package: "@tencent-ai/codebuddy-code",
    entry: "bin/codebuddy",
    tested_version: "2.192.0",
    sign_in: "run `codebuddy` and enter /login. \
        With only the WorkBuddy app, `npm install -g @tencent-ai/codebuddy-code` comes first",
    variables: "CODEBUDDY_CONFIG_DIR WORKBUDDY_CONFIG_DIR CODEBUDDY_API_KEY CODEBUDDY_AUTH_TOKEN CODEBUDDY_BASE_URL \
        CODEBUDDY_CUSTOM_HEADERS CODEBUDDY_INTERNET_ENVIRONMENT",
};
