//! What every worker that runs an agent's command-line program needs.
//!
//! A backend describes its program as a [`Cli`], finds it as an [`Executable`], starts it with the
//! [`inherited`] variables only, and talks to it as a [`Child`]. It wraps that in a [`Session`], and
//! [`Spares`] keeps sessions ready ahead of their task.
//!
//! A program that only has to run to its end is a [`Running`].
//!
//! No process that is started here can outlive us. No other crate signals a process.

mod child;
mod cli;
mod control;
pub mod discovery;
mod environment;
mod folder;
mod lines;
mod own_settings;
mod run;
mod spares;
mod tree;

pub use child::Child;
pub use cli::{Cli, CliSettings, model_name};
pub use discovery::Executable;
pub use environment::inherited;
pub use folder::Folder;
pub use lines::JsonLines;
pub use own_settings::OwnSettings;
pub use run::{Ended, Running};
pub use spares::{Session, Spares};
