//! Weighs the last lines of a failed run by how likely each is to say why it failed.
//!
//! A tool stops soon after what stopped it, and explains an error on the lines round it. So a line weighs more the
//! nearer it is to a failed exit, and the nearer to an error. The constants were tuned on LogChunks' projects A to M.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::{Line, Severity};

/// Lines this far before an exit weigh half. An error's weight fades more slowly than that of any line.
const LINE_REACH: f32 = 15.0;
const ERROR_REACH: f32 = 50.0;
/// What is left of an error's weight with each line after it, and with each line before it.
const FADE_AFTER: f32 = 0.85;
const FADE_BEFORE: f32 = 0.6;
/// Further lines of one pattern add no distance, so that a thousand passed tests do not hide a failure.
const REPEATS_THAT_COUNT: usize = 3;
/// More than any reply has room for.
const LINES_KEPT: usize = 400;

/// One of the last lines of a failed run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LastLine {
    /// The line as a terminal shows it.
    pub line: Line,
    /// The number of the last line before it that is not empty.
    pub follows: usize,
    /// The position of its pattern in the digest.
    pub pattern: Option<usize>,
    /// How bad it is.
    pub severity: Severity,
}

/// Whether `line` says that a command ended with a status other than 0.
pub(super) fn is_failed_exit(line: &str) -> bool {
    static EXIT: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?-u:\b)[Ee]xit(?:ed with(?: code| status)?| code| status):? [1-9]").ok());
    line.contains("xit") && EXIT.as_ref().is_some_and(|exit| exit.is_match(line))
}

/// Whether `line` has a place such as `a.py:12` or `a.ts(12`. Linters and test runners report with no word of failure.
fn points_at_code(line: &str) -> bool {
    static PLACE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\.[A-Za-z]+[:(][0-9]").ok());
    PLACE.as_ref().is_some_and(|place| place.is_match(line))
}

/// The weightiest of `lines`, weightiest first, without those that are routine, such as passed tests.
pub(super) fn best_first(lines: Vec<LastLine>) -> Vec<LastLine> {
    let weights = weights(&lines);
    let mut weighed: Vec<_> = weights.into_iter().zip(lines).collect();
    weighed.retain(|(_, line)| line.severity != Severity::Routine);
    weighed.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    weighed.into_iter().take(LINES_KEPT).map(|(_, line)| line).collect()
}

fn weights(lines: &[LastLine]) -> Vec<f32> {
    let (mut own, mut errors) = (Vec::new(), Vec::new());
    let mut to_come = HashMap::new();
    for line in lines {
        *to_come.entry(line.pattern).or_insert(0.0) += 1.0;
    }
    for (line, (distance, share)) in lines.iter().zip(distances_to_exits(lines)) {
        // An error that comes again is explained by the lines round its last example.
        let examples = to_come.entry(line.pattern).or_insert(1.0);
        let badness = match line.severity {
            Severity::Error | Severity::Fatal => 1.0,
            Severity::Routine => 0.0,
            _ if points_at_code(&line.line.text) => 0.5,
            Severity::Warning => 0.25,
            Severity::Plain => 0.0,
        };
        own.push(share * 0.5 / (1.0 + distance / LINE_REACH));
        errors.push(share * badness / (1.0 + distance / ERROR_REACH) / *examples);
        *examples -= 1.0;
    }
    let (mut after, mut before) = (errors.clone(), errors);
    for at in 1..lines.len() {
        after[at] = after[at].max(after[at - 1] * FADE_AFTER);
    }
    for at in (1..lines.len()).rev() {
        before[at - 1] = before[at - 1].max(before[at] * FADE_BEFORE);
    }
    // A long line takes the room of several short ones.
    let weight =
        |at: usize| (own[at] + after[at].max(before[at])) / (lines[at].line.text.len() as f32 + 20.0).powf(0.25);
    (0..lines.len()).map(weight).collect()
}

/// For each line: how far it is from the next failed exit or the end, and the share of its weight that it keeps.
fn distances_to_exits(lines: &[LastLine]) -> Vec<(f32, f32)> {
    let mut repeats = HashMap::new();
    let mut adds_distance = Vec::with_capacity(lines.len());
    for line in lines {
        let count = repeats.entry(line.pattern).or_insert(0);
        *count += 1;
        adds_distance.push(*count <= REPEATS_THAT_COUNT || line.pattern.is_none());
    }
    let exits: Vec<_> = (0..lines.len()).filter(|&at| is_failed_exit(&lines[at].line.text)).collect();
    // The last of several exits only passes an earlier one on, and what leads up to it is cleaning up.
    let cleaning_from = exits.iter().nth_back(1).map_or(lines.len(), |exit| exit + 1);
    let (mut distances, mut distance) = (vec![(0.0, 0.0); lines.len()], 0.0);
    for at in (0..lines.len()).rev() {
        if exits.binary_search(&at).is_ok() {
            distance = 0.0;
        }
        distances[at] = (distance, if at < cleaning_from { 1.0 } else { 0.5 });
        distance += f32::from(adds_distance[at]);
    }
    distances
}
