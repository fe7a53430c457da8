//! Notices a prompt that did not fit the model's context, and says what would.

use delegate_core::chat::SYSTEM_PROMPT;
use delegate_core::{Code, WorkerError};

/// No server has a smaller context. A lower count is a placeholder, or leaves out cached tokens.
const SMALLEST_CONTEXT: u64 = 500;

/// A server that counted less than this share of the estimate has dropped input.
const LEAST_SHARE: f64 = 0.7;

/// The characters of a prompt that are not its sources.
const FRAME_CHARS: f64 = 1_200.0;

/// One prompt, and the name of the worker whose settings would mend it.
pub(crate) struct Context<'a> {
    pub worker: &'a str,
    pub prompt: &'a str,
}

impl Context<'_> {
    /// Ollama and LM Studio can cut a prompt to fit. The only sign is a count of tokens that is too low.
    pub fn check_all_was_read(&self, tokens_read: Option<u64>) -> Result<(), WorkerError> {
        let Some(read) = tokens_read.filter(|&read| read >= SMALLEST_CONTEXT) else { return Ok(()) };
        let sent = self.estimate();
        // A cut prompt ends up within a few tokens of the context size or half of it.
        let looks_cut = (read - 4).checked_next_power_of_two().is_some_and(|size| size - 1 <= read);
        if read as f64 >= sent * if looks_cut { 1.0 } else { LEAST_SHARE } {
            return Ok(());
        }
        let message = format!(
            "The server read only {read} tokens of about {sent:.0} or more, and dropped the rest: \
             the model's context size is too small."
        );
        Err(self.error(message, Some(read)))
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
        let share = tokens_that_fit.map_or(1.0, |tokens| (tokens as f64 / self.estimate()).min(1.0)) / 2.0;
        let part_chars = (self.prompt.chars().count() as f64 * share - FRAME_CHARS).max(500.0) as u64 / 100 * 100;
        WorkerError::new(Code::ContextTooSmall, message).action(format!(
            "Set workers.{}.part_chars to {part_chars} or less, or give the model a larger context.",
            self.worker
        ))
    }

    fn estimate(&self) -> f64 {
        few_tokens(SYSTEM_PROMPT) + few_tokens(self.prompt)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Space,
    Letter,
    Digit,
    /// Of a script such as Chinese, without spaces.
    Unspaced,
    Mark,
}

/// About the fewest tokens that any tokeniser makes of `text`.
fn few_tokens(text: &str) -> f64 {
    let (mut tokens, mut last, mut run) = (0u64, Class::Space, 0);
    for c in text.chars() {
        let class = match c {
            _ if c.is_whitespace() => Class::Space,
            '0'..='9' => Class::Digit,
            '\u{3040}'..='\u{D7A3}' => Class::Unspaced,
            _ if c.is_ascii_punctuation() || matches!(c, '\u{2000}'..='\u{303F}' | '\u{FF00}'..) => Class::Mark,
            _ => Class::Letter,
        };
        // One mark and the word after it can be a single token, as in `.len` or `_id`.
        let joins_mark = class == Class::Letter && last == Class::Mark && run == 0;
        run = if class == last { run + 1 } else { 0 };
        let opens_token = match class {
            Class::Space => false,
            Class::Letter => run % 16 == 0 && !joins_mark,
            Class::Digit => run % 3 == 0,
            Class::Unspaced => run % 2 == 0,
            Class::Mark => run % 64 == 0,
        };
        tokens += u64::from(opens_token);
        last = class;
    }
    tokens as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_tokenises_well_is_not_taken_for_cut() {
        let is_whole = |prompt: String, read| Context { worker: "w", prompt: &prompt }.check_all_was_read(read).is_ok();
        assert!(is_whole(format!("{}\n{}x\n", "-".repeat(64), " ".repeat(60)).repeat(300), Some(900)));
        assert!(is_whole("international responsibilities ".repeat(1_000), Some(2_040)));
        assert!(is_whole("我们今天讨论项目进度。".repeat(1_000), Some(6_000)));
        assert!(is_whole("word ".repeat(9_000), None));
    }

    #[test]
    fn half_a_prompt_is_noticed_in_english_and_chinese() {
        for prompt in ["The launch moved to March. ".repeat(700), "我们今天讨论项目进度。".repeat(600)] {
            assert!(Context { worker: "w", prompt: &prompt }.check_all_was_read(Some(2_050)).is_err());
        }
    }
}
