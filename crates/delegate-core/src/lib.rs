//! Hand bounded text work to a cheap worker, and get back a small answer whose quotes are checked.
//!
//! A [`Delegate`] puts a [`Worker`] behind a pipeline. It takes a [`Task`], reads the sources
//! through a sandbox, gives the worker one [`Assignment`] for each part, looks up every quote of
//! each [`Draft`] in the sources, and returns an [`Outcome`] or an [`Error`] with a stable [`Code`].
//!
//! ```
//! # use delegate_backend_excerpt::Excerpt;
//! use delegate_core::{Delegate, Kind, Task};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let notes = tempfile::tempdir()?;
//! # let notes = notes.path();
//! # std::fs::write(notes.join("jan.md"), "We agreed to move the launch to 14 March.\n")?;
//! let delegate = Delegate::builder(Excerpt::default()).allow(notes).build()?;
//! let task = Task::new(Kind::Extract, "When is the launch?").workspace(notes).file(".");
//! let outcome = delegate.run(&task).await?;
//! for evidence in &outcome.evidence {
//!     println!("{}:{} {}", evidence.source, evidence.line, evidence.quote);
//! }
//! # assert_eq!(outcome.evidence[0].quote, "We agreed to move the launch to 14 March.");
//! # Ok(())
//! # }
//! ```
//!
//! That needs no settings file, and keeps its budget, cache and results in memory. Give the
//! [`Builder`] a [`Store`] to keep them on disk, [`Settings`] to change the limits, or your own
//! [`Policy`], [`Reader`], [`Selector`], [`Check`] or [`Way`] of working. [`RunOptions`] sets a time limit and
//! observes progress. Tasks run on Tokio, with its timer enabled.
//!
//! Workers live in their own crates, such as `delegate-backend-excerpt` above. To write one, start
//! at [`Worker`] and [`chat`].

mod aliases;
mod apart;
mod arguments;
mod assignment;
pub mod chat;
mod check;
pub mod citations;
mod computed;
mod counts;
mod delegate;
mod error;
mod evidence;
pub mod files;
pub mod load;
mod outcome;
mod pace;
mod passage;
mod piped;
mod pipeline;
mod policy;
mod progress;
mod reader;
pub mod report;
pub mod sandbox;
mod schema;
mod search;
mod selector;
pub mod settings;
pub mod split;
mod stop;
pub mod store;
mod task;
mod ways;
mod worker;

pub use apart::apart;
pub use arguments::parse_arguments;
pub use assignment::{Assignment, Block, Each, Round, Stage};
pub use async_trait::async_trait;
pub use check::{Check, Problem};
pub use computed::{Computed, Formula};
pub use counts::{Pattern, PatternValue};
pub use delegate::{Builder, Delegate};
pub use delegate_mask::{KnownSecrets, Masked, Masker, Secrets, mask, mask_from, mask_source, masks_in};
pub use delegate_text::figures::{Figure, Figures};
pub use delegate_text::outline::Section;
pub use delegate_text::{Place, Span, display, place, table};
pub use error::{Code, CodeName, DO_IT_YOURSELF, Error, ErrorStatus, Hint, Result, WorkerError};
pub use evidence::{Anchor, Located, Locator, QuoteNow, QuoteState, verify};
pub use load::Sources;
pub use outcome::{
    Coverage, EachCoverage, Evidence, Item, Looked, Matches, Outcome, OutcomeStatus, Output, RejectReason, Rejected,
    RowCoverage, Searched, Shown, SkipReason, Skipped, Stated, TaskUsage, Unread,
};
pub use passage::Passage;
pub use pipeline::{
    Answered, Around, Basis, Cells, Content, Context, DryRun, DryRunFile, Exchange, ExportedFile, Judged, Keep, Plan,
    Readiness, Retry, SourceNow, Status, Verdict, Way,
};
pub use policy::{Policy, Refusal};
pub use progress::{Progress, RunOptions};
pub use reader::{Document, Gap, Reader};
pub use schema::Schema;
pub use search::Aim;
pub use search::looks::{Look, Sight, outside_masks};
pub use selector::{Query, Selected, Selector};
pub use settings::{Paths, Settings};
pub use stop::{Stop, off_runtime};
pub use store::Store;
pub use task::{Kind, MAX_INSTRUCTION_CHARS, Risk, Task, UnknownName};
pub use worker::{Citation, Draft, DraftItem, Profile, Usage, Worker};
