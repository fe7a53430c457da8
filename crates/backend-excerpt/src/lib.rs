//! A worker that needs no model or account: it returns the passages that best match the instruction.
//!
//! [`Excerpt`] serves `extract` and `summarize`, in English and Chinese. It matches words, not
//! meanings, with the ranking of `delegate-search`.

mod selection;
mod worker;

pub use worker::Excerpt;
