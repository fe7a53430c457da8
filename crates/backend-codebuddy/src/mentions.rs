//! Keeps CodeBuddy from acting on the text of a prompt.
//!
//! Even with tools off, it reads the file behind `@path` and runs a leading `/command`.

/// WORD JOINER. It has no width, and CodeBuddy does not count it as white space.
const GUARD: char = '\u{2060}';

/// `text` after a fixed first word, with a guard before each `@` that starts a word.
pub(crate) fn guarded(text: &str) -> String {
    let mut prompt = "Task: ".to_owned();
    for next in text.chars() {
        // JavaScript's white space includes U+FEFF.
        if next == '@' && prompt.ends_with(|c: char| c.is_whitespace() || c == '\u{FEFF}') {
            prompt.push(GUARD);
        }
        prompt.push(next);
    }
    prompt
}

/// A model's text without the guards that [`Process::send_prompt`](crate::Process::send_prompt) put
/// before each `@`, whether the model copied them as they are or as JSON escapes.
pub fn without_guards(text: &str) -> String {
    text.replace(&format!("{GUARD}@"), "@").replace("\\u2060@", "@")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn no_mention_is_left_and_the_text_comes_back(text in "[@@a/` \t\n\u{A0}\u{FEFF}\u{3000}\u{2028}中]{0,24}") {
            let prompt = guarded(&text);
            for (at, _) in prompt.match_indices('@') {
                prop_assert!(prompt[..at].ends_with([GUARD, '@', 'a', '/', '`', '中']), "{prompt:?}");
            }
            prop_assert_eq!(without_guards(&prompt), format!("Task: {text}"));
        }
    }
}
