//! Connects `delegate` to the agents that lead: their MCP settings, the skill and the hooks.
//!
//! A [`Host`] is a row of data that says where an agent keeps its files on a [`Machine`], and a
//! [`Hook`] is a row that says when it should call back. [`install`] and [`uninstall`] turn those rows
//! and a [`Setup`] into a [`Plan`], which touches nothing until it is applied. [`inspect`] reads an
//! entry back, and [`handshake`] tries it. [`guard_read`] is the read guard.
//!
//! Other programs' files are edited by splicing text, never by writing a parsed tree back, so every
//! byte outside our own entries survives.

mod changes;
mod document;
mod entry;
mod guard;
mod handshake;
mod hooks;
mod hosts;
mod inspect;
mod install;
mod machine;
mod receipt;
#[cfg(test)]
mod tests;

pub use changes::FileChange;
pub use entry::{Launch, Setup};
pub use guard::{GuardSettings, guard_read};
pub use handshake::handshake;
pub use hooks::{HOOKS, Hook};
pub use hosts::{HOSTS, Host};
pub use inspect::{Connection, inspect};
pub use install::{HostReport, Plan, install, uninstall};
pub use machine::Machine;
