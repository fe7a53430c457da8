//! What a draft must pass, though it has no source to be compared with.

use super::phrases;
use crate::Problem;

/// A stretch of up to this many lines may be what a model loops on.
const LOOP_LINES: usize = 6;

/// Real code seldom has the same lines this often in a row.
const LOOP_TIMES: usize = 20;

pub(super) fn problems(instruction: &str, draft: &str) -> impl Iterator<Item = Problem> + use<> {
    let checks = [
        ("apology", phrases::only_declines(instruction, draft), "The draft is a refusal or an apology."),
        ("loop", loops(draft), "The draft repeats the same lines over and over."),
    ];
    let failed = checks.into_iter().filter(|(_, fails, _)| *fails);
    failed.map(|(name, _, message)| Problem::new(message).found_by(name))
}

/// Lines with few letters, such as rows of zeros, may rightly repeat.
fn loops(text: &str) -> bool {
    let lines: Vec<_> = text.lines().collect();
    let has_words = |line: &&str| line.matches(char::is_alphabetic).count() >= 10;
    (1..=LOOP_LINES).any(|period| {
        let mut repeated = 0;
        (period..lines.len()).any(|at| {
            repeated = if lines[at] == lines[at - period] { repeated + 1 } else { 0 };
            repeated == period * LOOP_TIMES && lines[at - period..at].iter().any(has_words)
        })
    })
}
