//! Finds the text that bears on a question, with no index and no model.
//!
//! This crate works on strings alone. It opens no file and knows nothing of tasks or workers.
//!
//! - A [`Query`] is counted in each source, which leaves a small [`Tally`], and [`rank()`] orders all their passages.
//! - An [`ExactPhrase`] is found word for word, so that its matches can be counted.
//! - A [`LinePattern`] is a regular expression that is matched line by line, as `grep` does.
//! - [`excerpts`] narrows those down to a few sentences and lines.
//! - [`terms`](mod@terms) turns text into what an index compares: stems of words, and pairs of Chinese characters.
//! - [`logs`] folds a log into patterns with exact counts.

pub mod bm25;
mod exact;
pub mod excerpts;
mod files;
mod fold;
mod grep;
pub mod logs;
mod matcher;
mod missing;
mod names;
mod passages;
mod paths;
mod pieces;
mod query;
mod rank;
mod spellings;
mod standing;
mod tally;
pub mod terms;
mod titles;
mod weights;

pub use exact::ExactPhrase;
pub use grep::{LinePattern, MatchingLine};
pub use missing::{MissingWord, missing_words};
pub use query::{MAX_PHRASES, Query};
pub use rank::{Ranked, holders_of_rare_terms, rank};
pub use tally::{Tally, Text};
pub use terms::terms;
