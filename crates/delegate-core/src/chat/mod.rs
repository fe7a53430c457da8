//! The prompt writer and the reply reader that every chat-model backend shares.
//!
//! The simplest backend is a [`Transport`]. Any other sends [`SYSTEM_PROMPT`] and the text from [`write_prompt`], and hands the model's
//! complete reply to [`read_reply`]. Noticing that a reply was cut or filtered is the backend's job.

mod each_file;
mod json;
mod looking;
mod markers;
mod picking;
mod prompt;
mod reply;
mod rows;
mod search;
pub mod segments;
mod transport;
mod writing;

pub use json::JsonInProse;
pub use markers::{MarkedText, marked_texts};
pub use prompt::{SYSTEM_PROMPT, write_prompt};
pub use reply::{MAX_REPLY_BYTES, has_too_many_values, read_reply, without_reasoning};
pub use segments::unchanged;
pub use transport::{Chat, Reply, Request, Transport};
