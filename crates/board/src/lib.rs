//! A task board that a lead, its sub-agents and a person share, kept in `delegate`'s store.
//!
//! Every write to a [`Board`] is a [`Change`]. One to a [`Task`] names the revision that its author
//! saw, and is a [`Rejection`] if the task has moved on. A task may carry a delegation, which
//! [`Board::run`] sends through the ordinary pipeline once the tasks before it are done.
//!
//! ```
//! # use delegate_backend_mock::Mock;
//! use delegate_board::{Board, Change, Status};
//! use delegate_core::{Delegate, Kind, Task};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let delegate = Delegate::builder(Mock::default()).build()?;
//! let board = Board::new(&delegate, None)?;
//! let delegation = Some(Task::new(Kind::Summarize, "Sum it up").text("The launch is in March."));
//! board.apply(Change::Add { title: "Read".into(), description: None, after: vec![], owner: None, delegation })?;
//! let run = board.run(None, |_| ()).await?;
//! assert_eq!(run.tasks[0].status, Status::Done);
//! # Ok(())
//! # }
//! ```
//!
//! Beside its tasks, a board keeps the [`Member`]s of the lead's current [`Conversation`], with their
//! [`Record`]s and the [`Request`]s that a person left. Every state has a [`Source`]. An [`Overview`]
//! holds all of it, and [`report`] puts it in words.

mod board;
mod change;
pub mod codes;
mod conversations;
mod members;
mod names;
mod overview;
pub mod report;
mod requests;
mod rules;
mod runner;
mod task;
mod text;
mod update;

pub use board::{Board, DEFAULT_BOARD};
pub use change::{Applied, Change, Rejection};
pub use conversations::{BoardInfo, Conversation};
pub use members::{Member, Record};
pub use names::{MemberState, RecordKind, RequestId, RequestKind, Resolution, Source, State, Status, TaskId};
pub use overview::{Overview, Selection};
pub use requests::Request;
pub use runner::Run;
pub use task::{Progress, Task};
pub use update::Update;

/// The owner and member name of [`Board::run`]. Nobody else may take it.
pub const RUNNER: &str = "delegate";

/// Whether something that runs has gone two minutes without news.
fn is_stale(news_ms: i64) -> bool {
    delegate_core::store::now_ms() - news_ms >= 120_000
}
