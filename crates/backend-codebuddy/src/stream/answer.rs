//! Follows the events of a task without tools to its one reply.
//!
//! Left alone, CodeBuddy repeats a request that broke off, continues a cut reply and returns only
//! the last piece, and summarises a prompt that does not fit. Each costs money or loses text, so
//! the first sign of one ends the task.

use delegate_core::chat::MAX_REPLY_BYTES;
use delegate_core::{Usage, WorkerError};

use super::{Ending, Event, Message};
use crate::failure::{context_too_small, cut, leading_status, network, too_large, tool_call};

const RETRY_NOTICE: &str = "Connection interrupted. Retrying automatically...";
const UNKNOWN_TOOL_NOTICE: &str = "does not exist in the current tool set.";

/// A model's whole reply.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reply {
    /// What it wrote.
    pub text: String,
    /// The model, as the service names it.
    pub model: Option<String>,
    /// What the request used.
    pub usage: Usage,
}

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
            Event::Attempt if self.has_begun => Err(cut()),
            Event::Compacting => Err(context_too_small()),
            Event::Asked { .. } => Err(tool_call()),
            Event::Assistant(message) => self.note(message).map(|()| None),
            Event::Finished(ending) => self.end(*ending).map(Some),
            Event::Attempt | Event::Acknowledged { .. } | Event::Other(_) => Ok(None),
        }
    }

    fn note(&mut self, message: Message) -> Result<(), WorkerError> {
        let notice = if message.is_counted { "" } else { message.text.as_str() };
        if notice == RETRY_NOTICE {
            return Err(network());
        }
        if !message.tool_calls.is_empty() || (notice.starts_with("Tool ") && notice.ends_with(UNKNOWN_TOOL_NOTICE)) {
            return Err(tool_call());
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
            return Err(cut().usage(usage));
        }
        if text.len() > MAX_REPLY_BYTES {
            return Err(too_large().sent(true).usage(usage));
        }
        Ok(Reply { text, model: self.model.take(), usage })
    }
}
