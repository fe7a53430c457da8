//! Reads CodeBuddy's `stream-json` output. Nothing here does I/O, and any bytes are safe to feed.

mod answer;
mod event;
mod reader;
#[cfg(test)]
mod tests;

pub use answer::{Answer, Reply};
pub use event::{Ending, Event, Message, ToolCall};
pub use reader::StreamReader;
