//! Reads CodeBuddy's `stream-json` output. Nothing here does I/O.

mod answer;
mod event;
#[cfg(test)]
mod tests;

pub use answer::Answer;
pub use event::{Ending, Event, Message, ToolCall};
