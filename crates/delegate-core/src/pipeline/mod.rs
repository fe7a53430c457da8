//! The engine that serves a way of working.
//!
//! ```text
//! Task → gate → list → Way ┌ read: Reader → mask → Selector ┐ → Outcome
//!                          └ ask: cache → budget → Worker → Check → repair → next worker ┘
//! ```
//!
//! The order matters. The gate reads nothing, so a refused task leaks nothing. The sandbox comes
//! before the cache, so a revoked root also hides cached answers. The cache comes before the
//! budget, so a hit is free even when the budget is spent.
//!
//! To follow one task, read `run.rs`, then its module under `ways`, then `ask.rs`.

mod ask;
mod basis;
mod channel;
mod code;
mod context;
mod earlier;
mod exchange;
mod export;
mod gate;
mod given;
pub(crate) mod job;
pub(crate) mod part;
mod preview;
mod quotes;
mod reading;
mod record;
mod restore;
mod run;
mod send;
mod stored;
mod syntax;
mod table;
mod version;
mod way;

pub use basis::{Basis, Content};
pub use context::Context;
pub use exchange::{Answered, Exchange, Judged, Keep, Retry, Verdict};
pub use export::ExportedFile;
pub use gate::Plan;
pub use preview::{DryRun, DryRunFile, Readiness, Status};
pub use quotes::{Around, SourceNow};
pub use table::Cells;
pub use way::Way;
