//! The `[2]` with which an answer points at its second quote.

use std::ops::Range;

use crate::Outcome;

/// What stands in place of a citation whose quote was rejected.
pub const UNVERIFIED: &str = "[unverified]";

/// What a figure is marked with if it is in a quote, but not in one that its sentence cites.
pub const MISCITED: &str = "only in another quote";

/// A larger number in brackets is a year or an amount.
const MAX_NUMBER: usize = 200;

/// Citations that stand together, such as `[1][3]` or `[1, 3]`.
struct Run {
    range: Range<usize>,
    numbers: Vec<usize>,
}

impl Outcome {
    /// Where the answer cites its evidence: the bytes of each run of brackets, and the quotes' numbers, from 1.
    pub fn citations(&self) -> Vec<(Range<usize>, Vec<usize>)> {
        let quotes: Vec<_> = self.evidence.iter().map(|evidence| evidence.quote.as_str()).collect();
        let is_of_evidence = |run: &Run| run.numbers.iter().all(|number| *number <= quotes.len());
        runs(&self.answer, &quotes).into_iter().filter(is_of_evidence).map(|run| (run.range, run.numbers)).collect()
    }
}

/// `answer` with each quote's number replaced by its `new_numbers` entry. `None` is a quote that was rejected.
pub fn renumbered(answer: &str, quotes: &[&str], new_numbers: &[Option<usize>]) -> String {
    replaced(answer, quotes, |run| {
        let mut numbers: Vec<_> = run.numbers.iter().filter_map(|number| *new_numbers.get(number - 1)?).collect();
        numbers.sort_unstable();
        numbers.dedup();
        if numbers.is_empty() {
            UNVERIFIED.to_owned()
        } else {
            numbers.iter().map(|number| format!("[{number}]")).collect()
        }
    })
}

/// `answer` after its evidence was rearranged. `None` is a quote that was true and is not shown.
pub fn moved(answer: &str, new_numbers: &[Option<usize>]) -> String {
    replaced(answer, &[], |run| {
        let mut numbers: Vec<_> = run.numbers.iter().filter_map(|number| *new_numbers.get(number - 1)?).collect();
        numbers.dedup();
        numbers.iter().map(|number| format!("[{number}]")).collect()
    })
}

/// `answer` without its citations, for a worker that will number its own quotes.
pub fn removed(answer: &str, quotes: &[&str]) -> String {
    replaced(answer, quotes, |_| String::new())
}

/// Where the citations of `answer` stand.
pub fn ranges(answer: &str, quotes: &[&str]) -> Vec<Range<usize>> {
    runs(answer, quotes).into_iter().map(|run| run.range).collect()
}

fn replaced(answer: &str, quotes: &[&str], replacement: impl Fn(&Run) -> String) -> String {
    let (mut text, mut copied) = (String::with_capacity(answer.len()), 0);
    for run in runs(answer, quotes) {
        let (before, new) = (&answer[copied..run.range.start], replacement(&run));
        text.push_str(if new.is_empty() { before.trim_end_matches(' ') } else { before });
        text.push_str(&new);
        copied = run.range.end;
    }
    text + &answer[copied..]
}

fn runs(answer: &str, quotes: &[&str]) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    let mut in_code = false;
    for (at, mark) in answer.match_indices(['`', '\n', '[', '【', '［']) {
        match mark {
            "`" => in_code = !in_code,
            "\n" => in_code = false,
            _ if in_code => {}
            _ => {
                let Some(run) = run_at(answer, at, mark.len()).filter(|run| !is_copied(answer, &run.range, quotes))
                else {
                    continue;
                };
                match runs.last_mut().filter(|last| answer[last.range.end..at].chars().all(|c| " ,".contains(c))) {
                    Some(last) => {
                        last.range.end = run.range.end;
                        last.numbers.extend(run.numbers);
                    }
                    None => runs.push(run),
                }
            }
        }
    }
    runs
}

fn run_at(answer: &str, at: usize, bracket_length: usize) -> Option<Run> {
    let inside = &answer[at + bracket_length..];
    let closing = inside.trim_start_matches(|c: char| c.is_ascii_digit() || " ,，、-–".contains(c));
    let after = closing.strip_prefix([']', '】', '］'])?;
    let mut numbers = Vec::new();
    for entry in inside[..inside.len() - closing.len()].split([',', '，', '、']) {
        let number = |digits: &str| digits.trim().parse().ok().filter(|number| (1..=MAX_NUMBER).contains(number));
        let (first, last) = entry.split_once(['-', '–']).unwrap_or((entry, entry));
        numbers.extend(number(first)?..=number(last)?);
    }
    (!numbers.is_empty()).then_some(Run { range: at..answer.len() - after.len(), numbers })
}

/// Whether the brackets are the source's own, as in `argv[1]` or `sizes = [1, 2]`.
fn is_copied(answer: &str, brackets: &Range<usize>, quotes: &[&str]) -> bool {
    let written = &answer[brackets.clone()];
    let word_start = answer[..brackets.start].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').len();
    let is_list = written.contains([',', '-']);
    let copied = if is_list { written } else { &answer[word_start..brackets.end] };
    (is_list || word_start < brackets.start) && quotes.iter().any(|quote| quote.contains(copied))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_follow_their_quotes() {
        let new_numbers = [None, Some(1), Some(2), Some(1)];
        for (answer, expected) in [
            ("Late [1]. Paid [2].", "Late [unverified]. Paid [1]."),
            ("Both [1, 3] and [2][4], [3].", "Both [2] and [1][2]."),
            ("已付【2-3】。没有[9]", "已付[1][2]。没有[unverified]"),
            ("In [2024], `a[2]`, argv[2] and [3, 4] [x]", "In [2024], `a[2]`, argv[2] and [3, 4] [x]"),
        ] {
            assert_eq!(renumbered(answer, &["argv[2] = [3, 4]"], &new_numbers), expected);
        }
        assert_eq!(removed("Late [unverified]. Paid [1][2].", &[]), "Late [unverified]. Paid.");
    }
}
