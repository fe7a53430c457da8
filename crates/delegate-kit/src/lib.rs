//! The one crate that a program needs to embed `delegate`.
//!
//! It re-exports [`delegate_core`], builds a worker by its name in the [`Settings`], and has the
//! `delegate` tool in a form that fits any agent framework.
//!
//! ```
//! use delegate_kit::{Settings, Tool};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let notes = tempfile::tempdir()?;
//! # let notes = notes.path();
//! # std::fs::write(notes.join("jan.md"), "We agreed to move the launch to 14 March.\n")?;
//! let settings = Settings { worker: "excerpt".into(), ..Settings::default() };
//! let tool = Tool::new(delegate_kit::builder(settings).await?.allow(notes).build()?, notes);
//!
//! // Give your model `Tool::NAME`, `tool.description()` and `Tool::parameters()`. When it calls:
//! let arguments = serde_json::json!({ "instruction": "When is the launch?", "files": ["."], "risk": "low" });
//! let reply = tool.call(arguments).await;
//! assert!(reply.contains("14 March"));
//! # Ok(())
//! # }
//! ```
//!
//! Each worker but `excerpt` is a Cargo feature of the same name. `Cargo.toml` lists the features.

#[cfg(feature = "rig")]
mod rig;
pub mod tool;
mod workers;

pub use delegate_core::*;
#[cfg(feature = "documents")]
pub use delegate_documents as documents;
pub use tool::Tool;
pub use workers::{BACKENDS, Choice};

/// A pipeline with these settings, the worker that they name, and the workers that it escalates to.
pub async fn builder(settings: Settings) -> Result<Builder> {
    Choice::default().builder(settings).await
}
