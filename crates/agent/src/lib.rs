//! Lets CodeBuddy do a whole job with tools, within the access that a person has granted.
//!
//! [`start`] checks an [`AgentTask`] and gives a [`Running`] task, which ends in an [`AgentResult`].
//! With `read` or `edit` access it works in a [`Scratch`] copy, and a guard approves each tool call.
//! What it changes there is stored as a patch, and reaches the user's folder only through [`apply()`].
//!
//! ```no_run
//! use delegate_agent::{Access, AgentTask};
//!
//! # async fn example(delegate: &delegate_core::Delegate) -> delegate_core::Result<()> {
//! let task = AgentTask { access: Access::Edit, ..AgentTask::new("Fix the typos.", "/home/me/notes") };
//! let running = delegate_agent::start(delegate, &task).await?;
//! let result = running.finish(|activity| eprintln!("{}", activity.what)).await?;
//! if let Some(patch) = &result.patch {
//!     println!("{}", patch.diff);
//!     delegate_agent::apply(delegate, result.id())?;
//! }
//! # Ok(())
//! # }
//! ```
//!
//! A task's state is in the store, so any process can [`follow`] or [`cancel`] it by its id.

mod apply;
pub mod codes;
mod folder;
mod guard;
mod names;
mod patch;
mod records;
pub mod report;
mod result;
mod run;
mod scratch;
mod settings;
mod task;
#[cfg(test)]
mod tests;
mod watch;

pub use apply::{apply, check_patch, discard, patch_of};
pub use records::{Unapplied, unapplied};
pub use result::{Activity, AgentResult, FileChange, PatchState, PatchSummary, TaskState, Withheld};
pub use run::{Running, start};
pub use scratch::{Scratch, sweep};
pub use settings::{Access, AgentSettings, GRANTS, grant};
pub use task::{AgentTask, DEFAULT_TIMEOUT_SECONDS};
pub use watch::{cancel, follow, look_up};
