//! Notices a server that cuts a prompt to fit its context, and answers anyway.
//!
//! The only sign is its count of tokens, and we do not have its tokeniser. A count that is far too low
//! settles it. One that could be the size of a window is put to a test: the prompt goes out again with
//! some padding, which raises the count unless the window was full.

use std::ops::RangeInclusive;

use serde_json::Value;

use crate::context::Context;
use crate::tokens;

/// No server has a smaller context. A lower count is a placeholder, or leaves out cached tokens.
const SMALLEST_CONTEXT: u64 = 500;

/// A smaller window holds little but our own words, so its count is far too low for any real source.
const SMALLEST_TO_TEST: u64 = 1_020;

/// A server that counted less than this share of the fewest tokens has dropped input.
const LEAST_SHARE: f64 = 0.7;

/// No tokeniser needs more than this many times our highest estimate.
const GREATEST_SHARE: f64 = 1.5;

const PADDING_WORDS: usize = 64;

/// What any tokeniser makes of the padding.
const PADDING_TOKENS: RangeInclusive<u64> = 8..=160;

/// The reply to the test is not read. Some services take no lower limit.
const TEST_REPLY_TOKENS: u64 = 16;

/// What a server says that it read. Some count cached tokens apart without saying so, which leaves two readings.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Count {
    pub least: u64,
    pub most: u64,
    pub is_from_ollama: bool,
}

impl Count {
    /// Whether this, the count of the padded prompt, shows that the prompt alone was read whole.
    pub fn has_grown_from(self, before: Self) -> bool {
        [before.least, before.most].iter().any(|&before| PADDING_TOKENS.contains(&self.least.saturating_sub(before)))
    }

    /// Whether it is a size that people choose, give or take the few tokens that a server keeps or reserves.
    fn is_round(self) -> bool {
        // Ollama cuts to half of the size, and adds half of what it keeps from the start.
        let kept = if self.is_from_ollama { 16 } else { 3 };
        let is_near = |tokens: u64, step| tokens % step <= kept || tokens % step >= step - 4;
        [self.least, self.most].into_iter().any(|tokens| {
            tokens.is_multiple_of(250) || tokens.is_multiple_of(128) || is_near(tokens, 1_000) || is_near(tokens, 1_024)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fit {
    Whole,
    Cut,
    InDoubt,
}

/// What the counts so far have shown of one model's window.
#[derive(Debug, Default)]
pub(crate) struct Window {
    /// The highest count, and the bytes of its prompt.
    highest: (u64, usize),
    /// The count of the last prompt that was cut.
    cut_at: Option<u64>,
}

impl Window {
    pub fn judge(&mut self, count: Count, context: &Context, fewest_tokens: f64) -> Fit {
        let (read, bytes) = (count.least, context.prompt.len());
        let (highest, its_bytes) = self.highest;
        if read > highest {
            self.highest = (read, bytes);
        }
        if count.most < SMALLEST_CONTEXT {
            return Fit::Whole;
        }
        if (count.most as f64) < fewest_tokens * LEAST_SHARE || self.cut_at == Some(read) {
            return Fit::Cut;
        }
        // A gateway with no tokeniser counts one token for four bytes.
        let is_low = (count.most as f64) < fewest_tokens.min(bytes as f64 / 4.0);
        let has_stalled = read == highest && bytes.abs_diff(its_bytes) > 2 * PADDING_WORDS;
        let is_odd = read >= SMALLEST_TO_TEST && (is_low || has_stalled || count.is_round());
        if is_odd && (read as f64) < tokens::most(context.prompt) * GREATEST_SHARE { Fit::InDoubt } else { Fit::Whole }
    }

    pub fn note_cut(&mut self, count: Count) {
        self.cut_at = Some(count.least);
    }
}

/// Turns a request into the test of its count. The padding is last, so a server's cache holds all the rest.
pub(crate) fn padded(mut body: Value) -> Value {
    let prompt = &mut body["messages"][1]["content"];
    *prompt = (prompt.as_str().unwrap_or_default().to_owned() + &" x".repeat(PADDING_WORDS)).into();
    if let Some(fields) = body.as_object_mut() {
        // Some servers fail a reply that was to be JSON and is cut short.
        fields.remove("response_format");
        for (_, limit) in
            fields.iter_mut().filter(|(name, _)| matches!(&***name, "max_tokens" | "max_completion_tokens"))
        {
            *limit = TEST_REPLY_TOKENS.into();
        }
    }
    body
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(window: &mut Window, prompt: &str, read: u64, is_from_ollama: bool) -> Fit {
        let context = Context { worker: "w", prompt };
        window.judge(Count { least: read, most: read, is_from_ollama }, &context, context.fewest_tokens())
    }

    fn first_fit(prompt: &str, read: u64) -> Fit {
        fit(&mut Window::default(), prompt, read, false)
    }

    #[test]
    fn text_that_tokenises_well_is_not_taken_for_cut() {
        assert_eq!(first_fit(&format!("{}\n{}x\n", "-".repeat(64), " ".repeat(60)).repeat(300), 900), Fit::Whole);
        assert_eq!(first_fit(&"international responsibilities ".repeat(1_000), 2_071), Fit::Whole);
        assert_eq!(first_fit(&"我们今天讨论项目进度。".repeat(1_000), 6_071), Fit::Whole);
    }

    #[test]
    fn half_of_a_log_a_table_or_thai_is_never_whole() {
        let log =
            (0..260).map(|n| format!("081109 2036{n:02} 148 INFO dfs: block blk_3886504906413{n} ok\n")).collect();
        let table = (0..400).map(|n| format!("{n},2026-03-14,104729.15,882301\n")).collect();
        let thai = "วันนี้คณะกรรมการประชุมกันเพื่อพิจารณาความคืบหน้าของโครงการ ".repeat(250);
        for prompt in [log, table, thai] {
            assert_eq!(first_fit(&prompt, 10_317), Fit::Whole, "{prompt:.40}");
            for half in [2_048, 2_050, 2_060, 3_074, 4_104, 5_002, 5_012] {
                assert_ne!(fit(&mut Window::default(), &prompt, half, true), Fit::Whole, "{half}: {prompt:.40}");
            }
        }
    }

    #[test]
    fn a_count_that_is_no_round_size_is_doubted_once_a_longer_prompt_has_it_too() {
        let (mut window, sentence) = (Window::default(), "我们今天讨论项目进度。");
        assert_eq!(fit(&mut window, &sentence.repeat(340), 3_777, false), Fit::Whole);
        assert_eq!(fit(&mut window, &sentence.repeat(340), 3_777, false), Fit::Whole);
        assert_eq!(fit(&mut window, &sentence.repeat(360), 3_777, false), Fit::InDoubt);
    }

    #[test]
    fn few_honest_counts_need_the_test() {
        let round = (2_000..22_000).filter(|&read| Count { least: read, most: read, is_from_ollama: false }.is_round());
        assert!(round.count() < 20_000 * 3 / 100);
    }
}
