//! Notices a prompt that did not fit the model's context, and says what would.

use delegate_core::chat::SYSTEM_PROMPT;
use delegate_core::{Code, WorkerError};

use crate::tokens;

/// No server has a smaller context. A lower count is a placeholder, or leaves out cached tokens.
const SMALLEST_CONTEXT: u64 = 500;

/// A server that counted less than this share of the estimate has dropped input.
const LEAST_SHARE: f64 = 0.7;

/// The characters of a prompt that are not its sources.
const FRAME_CHARS: f64 = 1_200.0;

/// A prompt that was halved has this many times the tokens that were read, by our highest estimate.
const HALVED: f64 = 1.6;

/// Who counted the tokens.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Counter {
    /// The reply says so.
    Ollama,
    /// A server on this machine or its network, which may be Ollama behind a proxy.
    Local,
    /// A service, which refuses a long prompt rather than cut it.
    Hosted,
}

/// One prompt, and the name of the worker whose settings would mend it.
pub(crate) struct Context<'a> {
    pub worker: &'a str,
    pub prompt: &'a str,
}

impl Context<'_> {
    /// Ollama and LM Studio can cut a prompt to fit. The only sign is a count of tokens that is too low.
    pub fn check_all_was_read(&self, tokens_read: Option<u64>, counter: Counter) -> Result<(), WorkerError> {
        let Some(read) = tokens_read.filter(|&read| read >= SMALLEST_CONTEXT) else { return Ok(()) };
        let sent = self.estimate();
        // A cut prompt ends up within a few tokens of the context size or half of it.
        let looks_cut = (read - 4).checked_next_power_of_two().is_some_and(|size| size - 1 <= read);
        let is_too_low = (read as f64) < sent * if looks_cut || counter == Counter::Ollama { 1.0 } else { LEAST_SHARE };
        // Logs and tables can take twice the low estimate, so that half of one still seems whole.
        let is_halved = counter != Counter::Hosted
            && is_half_a_context(read, counter)
            && tokens::most(self.prompt) >= read as f64 * HALVED;
        if !is_too_low && !is_halved {
            return Ok(());
        }
        let message =
            format!("The server read only {read} tokens, and dropped the rest: the model's context size is too small.");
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
        tokens::fewest(SYSTEM_PROMPT) + tokens::fewest(self.prompt)
    }
}

/// Whether a count is just over half of a context size that people choose: a multiple of 2,000 or 2,048.
/// Ollama cuts a prompt to that half, and adds half of the few tokens that it keeps from the start.
fn is_half_a_context(tokens: u64, counter: Counter) -> bool {
    [1_000, 1_024].iter().filter(|&&step| tokens > step).any(|step| match tokens % step {
        1..=3 => true,
        // It keeps 4 tokens, or 24 for Llama 3. Other numbers are allowed for only at its default sizes.
        12 | 13 => counter == Counter::Ollama,
        kept @ ..=16 => counter == Counter::Ollama && (tokens - kept).is_power_of_two(),
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_tokenises_well_is_not_taken_for_cut() {
        let is_whole = |prompt: String, read| {
            Context { worker: "w", prompt: &prompt }.check_all_was_read(read, Counter::Local).is_ok()
        };
        assert!(is_whole(format!("{}\n{}x\n", "-".repeat(64), " ".repeat(60)).repeat(300), Some(900)));
        assert!(is_whole("international responsibilities ".repeat(1_000), Some(2_040)));
        assert!(is_whole("我们今天讨论项目进度。".repeat(1_000), Some(6_000)));
        assert!(is_whole("word ".repeat(9_000), None));
    }

    #[test]
    fn half_of_a_log_a_table_or_thai_is_noticed_and_a_whole_one_is_not() {
        let log =
            (0..260).map(|n| format!("081109 2036{n:02} 148 INFO dfs: block blk_3886504906413{n} ok\n")).collect();
        let table = (0..400).map(|n| format!("{n},2026-03-14,104729.15,882301\n")).collect();
        let thai = "วันนี้คณะกรรมการประชุมกันเพื่อพิจารณาความคืบหน้าของโครงการ ".repeat(250);
        for prompt in [log, table, thai] {
            let is_whole =
                |read| Context { worker: "w", prompt: &prompt }.check_all_was_read(Some(read), Counter::Local);
            assert!(is_whole(5_002).is_err() && is_whole(10_317).is_ok(), "{prompt:.40}");
        }
    }

    #[test]
    fn only_half_of_a_usual_context_size_is_taken_for_cut() {
        let prompt = "我们今天讨论项目进度。".repeat(280);
        let is_whole = |read| Context { worker: "w", prompt: &prompt }.check_all_was_read(Some(read), Counter::Ollama);
        assert!(is_whole(2_510).is_ok() && is_whole(2_570).is_ok());
        for cut in [2_048, 2_050, 2_060, 3_074, 4_104, 5_002, 5_012, 16_386] {
            assert!(is_half_a_context(cut, Counter::Ollama), "{cut}");
        }
        assert!((2_000..22_000).filter(|&read| is_half_a_context(read, Counter::Ollama)).count() < 250);
    }

    #[test]
    fn half_a_prompt_is_noticed_in_english_and_chinese() {
        for prompt in ["The launch moved to March. ".repeat(700), "我们今天讨论项目进度。".repeat(600)] {
            assert!(Context { worker: "w", prompt: &prompt }.check_all_was_read(Some(2_050), Counter::Local).is_err());
        }
    }
}
