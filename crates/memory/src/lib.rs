//! Project memory: recall earlier findings and decisions without reading again.
//!
//! A [`Memory`] is one [`Scope`]'s share of the store. It holds notes, [`Handoff`]s, and every
//! delegated result that quotes files, each as an [`Entry`]. A result is recalled only while its
//! quotes are still in those files. [`Memory::context_for`] answers a host's [`Prompt`].
//!
//! ```
//! use delegate_backend_excerpt::Excerpt;
//! use delegate_core::Delegate;
//! use delegate_memory::{Memory, Scope};
//!
//! # fn main() -> delegate_core::Result<()> {
//! let delegate = Delegate::builder(Excerpt::default()).build()?;
//! let memory = Memory::new(&delegate, ".".as_ref(), Scope::named("shop")?);
//! let saved = memory.remember("Invoices are numbered for each tenant.")?;
//! assert_eq!(memory.recall("invoice numbers", 5)?.entries[0].id, saved.id);
//! memory.forget(&saved.id)?;
//! # Ok(())
//! # }
//! ```

mod entry;
mod forget;
mod fresh;
mod git;
mod memory;
mod prompt;
mod query;
mod rank;
mod recall;
pub mod report;
mod results;
mod scope;
mod settings;
mod shelf;

pub use entry::{Entry, EntryKind, Quote};
pub use forget::Forgotten;
pub use memory::{Handoff, MAX_NOTE_BYTES, Memory, Saved};
pub use prompt::{MAX_CONTEXT_BYTES, Prompt};
pub use recall::{DEFAULT_LIMIT, Recalled, prune_prompts};
pub use scope::{Scope, ScopeSource};
pub use settings::MemorySettings;
