//! Follows the events of a task without tools to its one reply.
//!
//! Left alone, CodeBuddy repeats a request that broke off, continues a cut reply and returns only
//! the last piece, and summarises a prompt that does not fit. Each costs money or loses text, so
//! the first sign of one ends the task.

use delegate_core::chat::{MAX_REPLY_BYTES, Reply};
use delegate_core::{Code, WorkerError};

use super::{Ending, Event, Message};
use crate::CLI;
use crate::failure::leading_status;

const RETRY_NOTICE: &str = "Connection interrupted. Retrying automatically...";
const UNKNOWN_TOOL_NOTICE: &str = "does not exist in the current tool set.";

/// The state of one text answer. Start from the default.
#[derive(Debug, Default)]
pub struct Answer {
    /// Whether the model is known to have produced anything, if only reasoning.
    has_begun: bool,
    texts: usize,
    model: Option<String>,
}

impl Answer {
    /// Takes the next event. Returns the reply once it is whole, and an error once it cannot be.
    pub fn follow(&mut self, event: Event) -> Result<Option<Reply>, WorkerError> {
        match event {
            Event::Attempt if self.has_begun => Err(CLI.failure(Code::ReplyCut)),
            Event::Compacting => Err(CLI.failure(Code::ContextTooSmall)),
            Event::Asked { .. } => Err(CLI.tool_call()),
            Event::Assistant(message) => self.note(message).map(|()| None),
            Event::Finished(ending) => self.end(*ending).map(Some),
            Event::Attempt | Event::Other(_) => Ok(None),
        }
    }

    fn note(&mut self, message: Message) -> Result<(), WorkerError> {
        let notice = if message.is_counted { "" } else { message.text.as_str() };
        if notice == RETRY_NOTICE {
            return Err(CLI.failure(Code::Network));
        }
        if !message.tool_calls.is_empty() || (notice.starts_with("Tool ") && notice.ends_with(UNKNOWN_TOOL_NOTICE)) {
            return Err(CLI.tool_call());
        }
        // A request that was turned away leaves only a notice and cost nothing, so the fallback model may follow.
        self.has_begun |= notice.is_empty();
        if leading_status(notice).is_none() {
            self.texts += usize::from(!message.text.is_empty());
            self.model = message.model;
        }
        Ok(())
    }

    fn end(&mut self, Ending { text, usage, model_requests, .. }: Ending) -> Result<Reply, WorkerError> {
        let text = text?;
        if self.texts > 1 && model_requests != Some(1) {
            return Err(CLI.failure(Code::ReplyCut).usage(usage));
        }
        if text.len() > MAX_REPLY_BYTES {
            return Err(CLI.failure(Code::ReplyTooLarge).sent(true).usage(usage));
        }
        Ok(Reply { text, model: self.model.take(), usage })
    }
}
