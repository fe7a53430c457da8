//! The `delegate` tools over the Model Context Protocol. This crate translates, and decides nothing.
//!
//! A [`Server`] asks a [`Setup`] for the pipeline in force at each call. It offers the five basic
//! tools, and those of each toolset that is switched on. It serves one host on standard input and
//! output, or several over HTTP on a loopback port.
//!
//! Every reply is one block of plain text. Some hosts show a model both the text and any structured
//! content, and others hide the error flag, so there is no structured content and a refusal says so in words.

mod agent;
mod basic;
mod board;
mod call;
mod consent;
mod http;
mod memory;
mod patience;
mod server;
mod stdio;
mod tool;

use std::path::Path;
use std::sync::Arc;

use delegate_core::{Delegate, Result, Status, async_trait};
pub use server::Server;

/// Where a server gets its pipeline from.
#[async_trait]
pub trait Setup: Send + Sync {
    /// The pipeline for the settings as they are now.
    async fn delegate(&self) -> Result<Arc<Delegate>>;

    /// The toolsets that are switched on. Listing tools asks only this, so it should start nothing.
    fn toolsets(&self) -> Vec<String>;

    /// Whether the worker has a model, so that the lead may be promised one. This too should start nothing.
    fn has_model(&self) -> bool;

    /// The file that [`delegate`](Self::delegate) reads its settings from at each call. When the person
    /// allows a further folder, it is written there.
    fn settings_file(&self) -> &Path;

    /// What the `status` tool shows.
    async fn status(&self) -> Result<Status>;
}
