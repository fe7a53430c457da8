//! Workers in shared libraries.
//!
//! [`Plugin`] loads one, and is a [`Worker`](delegate_core::Worker) like any other. To write one in
//! Rust, implement that same trait in a `cdylib`, and hand [`export_worker!`] a function that makes
//! it from a [`Setup`]:
//!
//! ```
//! #![forbid(unsafe_code)]
//! use delegate_backend_plugin::{Setup, export_worker};
//! use delegate_core::{Assignment, Draft, Kind, Profile, Worker, WorkerError, async_trait};
//!
//! struct Shout(Profile);
//!
//! #[async_trait]
//! impl Worker for Shout {
//!     fn profile(&self) -> &Profile {
//!         &self.0
//!     }
//!
//!     async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
//!         Ok(Draft::answer(assignment.passages.iter().map(|p| p.text().to_uppercase()).collect::<String>()))
//!     }
//! }
//!
//! export_worker!(|setup: Setup| Ok(Shout(Profile { kinds: vec![Kind::Rewrite], ..Profile::new(setup.name) })));
//! # fn main() {}
//! ```
//!
//! The boundary is the C interface in `include/delegate_plugin.h`, so a plugin may come from another
//! compiler version or another language.
//!
//! A plugin is native code in this process. Its drafts are checked like any worker's, but nothing
//! confines it, and a crash in it ends the process.

mod abi;
mod export;
mod host;
mod messages;
mod settings;

pub use abi::ABI_VERSION;
pub use host::Plugin;
pub use messages::Setup;
pub use settings::BACKEND;

/// What [`export_worker!`] expands to.
#[doc(hidden)]
pub mod __macro_support {
    pub use crate::abi::Table;
    pub use crate::export::{Export, Opened, open_with, table};
}

#[cfg(test)]
mod tests;
