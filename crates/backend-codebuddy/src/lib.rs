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
//! an [`Ending`]. [`StreamReader`] and [`Answer`] read the output and do no I/O.
//!
//! Processes need a Tokio runtime with its I/O and timer enabled.

mod discovery;
mod environment;
mod failure;
mod folder;
mod launch;
mod mentions;
mod process;
mod settings;
mod spares;
mod stream;
mod worker;

pub use discovery::{Installation, TESTED_VERSION};
pub use environment::{SETTINGS_VARIABLES, variables_needed};
pub use launch::Launch;
pub use mentions::without_guards;
pub use process::Process;
pub use settings::{BACKEND, CodeBuddySettings};
pub use stream::{Answer, Ending, Event, Message, Reply, StreamReader, ToolCall};
pub use worker::CodeBuddy;
