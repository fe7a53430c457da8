//! Finds the text that bears on a question, with no index and no model.
//!
//! This crate works on strings alone. It opens no file and knows nothing of tasks or workers.
//!
//! - [`terms`](mod@terms) turns text into what is compared: stems of words, and pairs of Chinese characters.
//! - [`logs`] folds a log into patterns with exact counts.
//! - [`sentences`] says where sentences start and end.

pub mod logs;
pub mod sentences;
pub mod terms;

pub use terms::terms;
