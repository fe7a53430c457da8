//! A worker that needs no model or account: it returns the passages that best match the instruction.
//!
//! [`Excerpt`] serves `extract` and `summarize`, in English and Chinese. It matches words, not
//! meanings. [`terms`] is its tokeniser, for other code that searches text.

mod layout;
mod overview;
mod query;
mod rank;
mod score;
mod selection;
mod sentences;
mod worker;

pub use delegate_search::terms;
pub use worker::Excerpt;
