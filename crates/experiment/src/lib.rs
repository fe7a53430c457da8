//! Preregistered paired experiments that say whether delegating pays.
//!
//! An [`Experiment`] is a folder with a [`Plan`], packs of documents, and tasks with their gold.
//! Freezing it gives a [`Frozen`] experiment, the only kind that can be run, scored blind or
//! reported, and that can be had again only while nothing has changed.
//!
//! ```text
//! init, import → freeze → run → score → Tables → Analysis → Report
//!                                       └── also read back from CSV
//! ```
//!
//! The verdict depends on the [`Tables`] alone, and [`Rule`] is the one place that decides it. So a
//! [`Report`] and an [`Analysis`] of its saved tables cannot disagree.
//!
//! The [`scripted`] module stands in for the models in the demonstration and in tests.

mod analysis;
mod blind;
mod disk;
mod experiment;
mod freeze;
mod generate;
mod import;
mod plan;
mod prompt;
mod records;
mod report;
mod results;
mod rule;
mod run;
mod score;
pub mod scripted;
mod tables;
mod task;

pub use analysis::Analysis;
pub use blind::Blind;
pub use experiment::Experiment;
pub use freeze::Frozen;
pub use generate::Suite;
pub use import::{ImportOptions, Imported};
pub use plan::Plan;
pub use report::Report;
pub use rule::{Decision, Rule};
pub use run::Runner;
pub use tables::{Arm, Status, Tables};
