//! The `delegate` tools over the Model Context Protocol. This crate translates, and decides nothing.
//!
//! A [`Server`] asks a [`Setup`] for the pipeline in force at each call, and hands a [`Call`] to one
//! [`Tool`]. It has the five basic tools; [`Server::with_tool`] adds those of a toolset. It serves
//! one host on standard input and output, or several over HTTP on a loopback port.
//!
//! Every reply is one block of plain text. Some hosts show a model both the text and any structured
//! content, and others hide the error flag, so there is no structured content and a refusal says so in words.

#[cfg(feature = "agent")]
mod agent;
#[cfg(feature = "board")]
mod board;
mod call;
mod consent;
mod definition;
mod http;
#[cfg(feature = "memory")]
mod memory;
mod patience;
mod server;
mod stdio;
mod tools;

use std::path::Path;
use std::sync::Arc;

#[cfg(feature = "agent")]
pub use agent::AgentTool;
pub use call::Call;
pub use definition::{Definition, Effect, define};
use delegate_core::{Delegate, Result, Status, async_trait};
use rmcp::model::{Resource, ResourceContents};
pub use server::Server;

/// Where a server gets its pipeline from.
#[async_trait]
pub trait Setup: Send + Sync {
    /// The pipeline for the settings as they are now.
    async fn delegate(&self) -> Result<Arc<Delegate>>;

    /// The toolsets that are switched on. Listing tools asks only this, so it should start nothing.
    fn toolsets(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether the worker has a model, so that the lead may be promised one. This too should start nothing.
    fn has_model(&self) -> bool {
        true
    }

    /// The file that [`delegate`](Self::delegate) reads its settings from at each call. With one, the
    /// person is asked about a folder that is not yet allowed, and their yes is written there.
    fn settings_file(&self) -> Option<&Path> {
        None
    }

    /// What the `status` tool shows.
    async fn status(&self) -> Result<Status> {
        self.delegate().await?.status().await
    }
}

/// A pipeline that never changes.
#[async_trait]
impl Setup for Arc<Delegate> {
    async fn delegate(&self) -> Result<Arc<Delegate>> {
        Ok(self.clone())
    }

    fn has_model(&self) -> bool {
        !self.profile().excerpts_only
    }
}

/// One MCP tool.
#[async_trait]
pub trait Tool: Send + Sync {
    /// The name that hosts call it by.
    fn name(&self) -> &'static str;

    /// The toolset that switches it on. The basic tools have none.
    fn toolset(&self) -> Option<&'static str> {
        None
    }

    /// Whether a new root is all that it lacks when it is refused a path. It is then called again after a yes.
    fn asks_for_roots(&self) -> bool {
        false
    }

    /// Whether its calls may block, and so must be kept [`apart`](delegate_core::apart) from the server's thread.
    fn may_block(&self) -> bool {
        true
    }

    /// What `tools/list` says of it. See [`define`].
    fn definition(&self) -> Definition;

    /// The reply's text. The future is dropped if the host cancels.
    async fn call(&self, call: Call) -> Result<String>;

    /// The MCP Apps that are offered with it.
    fn resources(&self) -> Vec<Resource> {
        Vec::new()
    }

    /// What is at a URI of its own. `delegate` is an error while the settings cannot be used.
    fn read_resource(&self, _uri: &str, _delegate: Result<&Delegate>) -> Option<ResourceContents> {
        None
    }
}
