//! Carries out a worker's looks in logs of any size, all in one pass.

use std::collections::HashMap;
use std::ops::{ControlFlow, RangeInclusive};
use std::time::Instant;

use delegate_search::LinePattern;
use delegate_search::logs::Line;
use serde_json::Value;

use super::fold::Folded;
use crate::display::{counted, prefix};
use crate::{Context, Look, outside_masks};

const LINES_KEPT: usize = 200;
const LINE_BYTES: usize = 600;
/// Values beyond this many are counted together, which keeps the memory bounded and the others exact.
const MOST_VALUES: usize = 100_000;
const VALUE_BYTES: usize = 200;

const FORMS: &str = r#"In a log, a look is {"grep": REGEX} or {"read": "LOG:10-80"}."#;

/// One look, and what it has found.
pub(super) struct Count {
    wanted: Wanted,
    /// For each log, whether it is looked in.
    is_in: Vec<bool>,
    pub total: usize,
    /// The first lines, and the last.
    pub lines: Vec<Line>,
    values: HashMap<String, usize>,
    /// The matches whose values found no room.
    pub of_further_values: usize,
}

enum Wanted {
    Matches { pattern: LinePattern, count_by: Option<usize> },
    Lines(RangeInclusive<usize>),
}

/// What each look found, or why it has no result. A count of part of a log is never given.
pub(super) fn carry_out(cx: &mut Context, folded: &Folded, asked: &[Value]) -> Vec<Result<Count, String>> {
    // The worker needs time of its own to answer.
    let until = cx.time_left().map(|left| Instant::now() + left / 2);
    let mut counts: Vec<_> = asked.iter().map(|look| Count::new(folded, look)).collect();
    for (position, log) in folded.logs.iter().enumerate() {
        let is_in = |count: &Result<Count, String>| count.as_ref().is_ok_and(|count| count.is_in[position]);
        if !counts.iter().any(is_in) {
            continue;
        }
        let mut read = 0;
        log.again.read(cx, |block| {
            // A log that has grown is counted as far as it was folded.
            let lines = block.split_inclusive('\n').take(log.lines - read);
            let (lines, bytes) = lines.fold((0, 0), |(lines, bytes), line| (lines + 1, bytes + line.len()));
            for count in counts.iter_mut().flatten().filter(|count| count.is_in[position]) {
                count.scan(&block[..bytes], read + 1, log.lines_before);
            }
            read += lines;
            let is_done = read == log.lines || until.is_some_and(|until| Instant::now() >= until);
            if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        for count in counts.iter_mut().filter(|count| read < log.lines && is_in(count)) {
            *count = Err(format!("{} could not be read again to its end, so there is no count.", log.name));
        }
    }
    counts
}

impl Count {
    fn new(folded: &Folded, asked: &Value) -> Result<Self, String> {
        let (wanted, within) = match Look::parse(asked)? {
            Look::Grep { pattern, within, count_by } => (Wanted::matches(&pattern, count_by)?, within),
            Look::Read(source) => {
                let (name, lines) = name_and_lines(&source).ok_or(FORMS)?;
                (Wanted::Lines(lines), Some(name.to_owned()))
            }
            _ => return Err(FORMS.to_owned()),
        };
        let is_in: Vec<_> = folded.logs.iter().map(|log| is_within(&log.name, within.as_deref())).collect();
        if !is_in.contains(&true) {
            return Err("No log has that name. Name one log or its folder, or none for all.".to_owned());
        }
        Ok(Self { wanted, is_in, total: 0, lines: Vec::new(), values: HashMap::new(), of_further_values: 0 })
    }

    /// Whether it counts lines, and does not only read them.
    pub fn is_grep(&self) -> bool {
        matches!(self.wanted, Wanted::Matches { .. })
    }

    /// Each value of the group with its count, commonest first.
    pub fn values(&self) -> Vec<(&str, usize)> {
        let mut values: Vec<_> = self.values.iter().map(|(value, count)| (value.as_str(), *count)).collect();
        values.sort_unstable_by_key(|&(value, count)| (std::cmp::Reverse(count), value));
        values
    }

    /// Takes in whole lines, of which the first has the number `first_line` in its log.
    fn scan(&mut self, block: &str, first_line: usize, lines_before: usize) {
        let mut found = |number: usize, text: &str| {
            self.total += 1;
            self.lines.truncate(LINES_KEPT);
            self.lines.push(Line::new(lines_before + number, prefix(text, LINE_BYTES).trim_end()));
        };
        let (pattern, count_by) = match &self.wanted {
            Wanted::Matches { pattern, count_by } => (pattern, *count_by),
            Wanted::Lines(lines) => {
                let wanted = block.lines().zip(first_line..).filter(|(_, number)| lines.contains(number));
                return wanted.for_each(|(text, number)| found(number, text));
            }
        };
        let (mut number, mut from) = (first_line, 0);
        for matching in pattern.lines_of(block, outside_masks(block)) {
            number += block[from..matching.line.start].matches('\n').count();
            from = matching.line.start;
            let line = &block[matching.line];
            found(number, line);
            for place in count_by.map(|group| pattern.groups_in(line, group)).unwrap_or_default() {
                let value = String::from_utf8_lossy(&line.as_bytes()[place]);
                let value = prefix(&value, VALUE_BYTES);
                if let Some(count) = self.values.get_mut(value) {
                    *count += 1;
                } else if self.values.len() < MOST_VALUES {
                    self.values.insert(value.to_owned(), 1);
                } else {
                    self.of_further_values += 1;
                }
            }
        }
    }
}

impl Wanted {
    fn matches(written: &str, count_by: Option<usize>) -> Result<Self, String> {
        let pattern = LinePattern::new(written).map_err(|why| format!("This is no regular expression: {why}."))?;
        if count_by.is_some_and(|group| group > pattern.groups()) {
            return Err(format!("The pattern has {} to count by.", counted(pattern.groups(), "group")));
        }
        Ok(Self::Matches { pattern, count_by })
    }
}

/// Reads `a.log:10-80` or `a.log:10`.
fn name_and_lines(source: &str) -> Option<(&str, RangeInclusive<usize>)> {
    let (name, lines) = source.rsplit_once(':')?;
    let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
    Some((name, first.parse().ok()?..=last.parse().ok()?))
}

fn is_within(name: &str, within: Option<&str>) -> bool {
    within.is_none_or(|within| std::path::Path::new(name).starts_with(within))
}
