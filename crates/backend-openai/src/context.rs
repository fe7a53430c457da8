//! Words the error for a prompt that did not fit the model's context, with the size that would.

use delegate_core::chat::SYSTEM_PROMPT;
use delegate_core::{Code, WorkerError};

use crate::tokens;

/// The characters of a prompt that are not its sources.
const FRAME_CHARS: f64 = 1_200.0;

/// One prompt, and the name of the worker whose settings would mend it.
pub(crate) struct Context<'a> {
    pub worker: &'a str,
    pub prompt: &'a str,
}

impl Context<'_> {
    /// The error for a prompt that the server cut to fit, and answered all the same.
    pub fn was_cut(&self, tokens_read: u64) -> WorkerError {
        let message = format!(
            "The server read only {tokens_read} tokens, and dropped the rest: the model's context size is too small."
        );
        self.error(message, Some(tokens_read))
    }

    /// The error for a prompt that the server refused as too long.
    pub fn too_small(&self, context_size: Option<u64>) -> WorkerError {
        let size = context_size.map(|tokens| format!(" of {tokens} tokens")).unwrap_or_default();
        let chars = self.prompt.chars().count();
        let message = format!("A request of {chars} characters does not fit the model's context size{size}.");
        self.error(message, context_size)
    }

    fn error(&self, message: String, tokens_that_fit: Option<u64>) -> WorkerError {
        // Half of the context is left for the reply, and for tokenisers that need more than the estimate.
        let share = tokens_that_fit.map_or(1.0, |tokens| (tokens as f64 / self.fewest_tokens()).min(1.0)) / 2.0;
        let part_chars = (self.prompt.chars().count() as f64 * share - FRAME_CHARS).max(500.0) as u64 / 100 * 100;
        WorkerError::new(Code::ContextTooSmall, message).action(format!(
            "Set workers.{}.part_chars to {part_chars} or less, or give the model a larger context.",
            self.worker
        ))
    }

    pub fn fewest_tokens(&self) -> f64 {
        tokens::fewest(SYSTEM_PROMPT) + tokens::fewest(self.prompt)
    }
}
