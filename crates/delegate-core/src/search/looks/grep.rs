//! The `grep` look: every matching line is counted, and as many as fit are shown.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::ops::Range;

use delegate_search::{LinePattern, MatchingLine};

use super::shelf::Unloaded;
use super::sight::NUMBER_CHARS;
use super::{Eyes, Seen};
use crate::display::{counted, one_line, shortened};
use crate::split::MARKER_CHARS;
use crate::{Passage, masks_in};

/// The most of one line that is shown.
const LINE_BYTES: usize = 400;

/// Few lines take less of a call than this, and few files less than `FILE_CHARS`.
const SHORT_LINE_CHARS: usize = 20;
const FILE_CHARS: usize = 80;

/// The share of a look's room that names the files whose lines are not shown.
const FILES_SHARE: usize = 8;

/// One pattern, and how many lines of each source match it.
#[derive(Clone)]
pub(in crate::search) struct Grep {
    pub written: String,
    pub pattern: LinePattern,
    pub within: Option<String>,
    /// By the source's number. Those with none are left out.
    pub counts: BTreeMap<usize, usize>,
    /// Whether some file could no longer be read, so that there may be more.
    pub is_short: bool,
    /// With `count_by`: each value of the group and its count, the commonest first.
    values: Option<Vec<(String, usize)>>,
}

/// The matching lines of masked text.
pub(in crate::search) fn matching_lines<'a>(
    pattern: &'a LinePattern,
    whole: &'a Passage,
) -> impl Iterator<Item = MatchingLine> + 'a {
    pattern.lines_of(whole.text(), outside_masks(if whole.source.redacted() > 0 { whole.text() } else { "" }))
}

/// Tells whether a match in `text` reaches beyond any one mask. A `grep` counts no other, or it would tell which files were masked.
pub fn outside_masks(text: &str) -> impl Fn(&Range<usize>) -> bool + use<> {
    let masks: Vec<_> = masks_in(text).collect();
    move |found| {
        let next = masks.get(masks.partition_point(|mask| mask.end <= found.start));
        next.is_none_or(|mask| found.start < mask.start || mask.end < found.end || found.is_empty())
    }
}

/// A matching line or, if it is long, the part of it round its match.
pub(in crate::search) fn shown_part(whole: &Passage, MatchingLine { line, at }: &MatchingLine) -> Passage {
    let start = at.saturating_sub(LINE_BYTES / 3).min(line.end.saturating_sub(LINE_BYTES)).max(line.start);
    // With its line end, even an empty line has some text.
    whole.with_range(start..(start + LINE_BYTES).min(line.end + 1))
}

impl Eyes<'_> {
    pub fn grep(&self, written: &str, within: Option<String>, count_by: Option<usize>) -> Result<Grep, String> {
        let pattern = LinePattern::new(written).map_err(|why| {
            format!("This is no regular expression: {why}. Put a backslash before a bracket or other sign that is meant as it is.")
        })?;
        if count_by.is_some_and(|group| group > pattern.groups()) {
            return Err(format!(
                "The pattern has {} in round brackets to count by.",
                counted(pattern.groups(), "group")
            ));
        }
        let count = |whole: Passage| {
            let (mut lines, mut values) = (0, HashMap::<String, usize>::new());
            for found in matching_lines(&pattern, &whole) {
                lines += 1;
                let line = &whole.text()[found.line];
                for place in count_by.map(|group| pattern.groups_in(line, group)).unwrap_or_default() {
                    *values.entry(String::from_utf8_lossy(&line.as_bytes()[place]).into_owned()).or_default() += 1;
                }
            }
            (lines > 0).then_some((lines, values))
        };
        let (mut counts, mut values, mut is_short) = (BTreeMap::new(), HashMap::<String, usize>::new(), false);
        for (number, counted) in self.visit(&self.shelf.within(within.as_deref())?, count) {
            match counted {
                Ok((lines, own_values)) => {
                    counts.insert(number, lines);
                    own_values.into_iter().for_each(|(value, count)| *values.entry(value).or_default() += count);
                }
                Err(Unloaded) => is_short = true,
            }
        }
        let mut values = Vec::from_iter(values);
        values.sort_unstable_by(|(value, count), (other, other_count)| other_count.cmp(count).then(value.cmp(other)));
        Ok(Grep { written: written.to_owned(), pattern, within, counts, is_short, values: count_by.map(|_| values) })
    }

    pub(super) fn show_grep(&self, grep: &Grep, room: usize) -> Seen {
        let total: usize = grep.counts.values().sum();
        if total == 0 {
            return Seen::nothing("No line matches. Letter case counts, unless the pattern starts with (?i).");
        }
        let mut counts = vec![total, grep.counts.len()];
        let (tally, room) = match &grep.values {
            Some(values) => (tally(values, room / 2, &mut counts), room / 4),
            None => (String::new(), room),
        };
        let passages = self.first_lines(grep, room - room / FILES_SHARE);
        let mut note = format!("{} in {}", counted(total, "matching line"), counted(grep.counts.len(), "file"));
        if passages.len() == total {
            note += ", all shown.";
        } else {
            let mut hidden = grep.counts.clone();
            passages.iter().for_each(|(number, _)| *hidden.entry(*number).or_insert(1) -= 1);
            let files = hidden.iter().filter(|(_, count)| **count > 0).take(room / FILES_SHARE);
            let files: Vec<_> =
                files.map(|(number, count)| format!("{} ({count})", self.shelf.name(*number))).collect();
            let files = shortened(&one_line(&files.join(", ")), room / FILES_SHARE).into_owned();
            let _ = write!(note, ", of which {} are shown.\nNot shown: {files}", passages.len());
        }
        Seen { counts, ..Seen::new(note + &tally, passages) }
    }

    /// The matching lines that fit, in order. Each file's first comes before any file's second.
    fn first_lines(&self, grep: &Grep, mut room: usize) -> Vec<(usize, Passage)> {
        let numbers: Vec<_> = grep.counts.keys().copied().take(room / FILE_CHARS + 1).collect();
        let first = |whole: Passage| {
            let lines = matching_lines(&grep.pattern, &whole).take(room / SHORT_LINE_CHARS + 1);
            Some(Vec::from_iter(lines.map(|found| shown_part(&whole, &found))))
        };
        let mut candidates = Vec::new();
        for (number, lines) in self.visit(&numbers, first) {
            candidates
                .extend(lines.unwrap_or_default().into_iter().enumerate().map(|(turn, line)| (turn, number, line)));
        }
        candidates.sort_by_key(|(turn, ..)| *turn);
        let mut taken = Vec::new();
        for (turn, number, line) in candidates {
            let marker = if turn == 0 { line.name().len() + MARKER_CHARS } else { 0 };
            let cost = marker + line.text().chars().count() + line.context().chars().count() + 2 * NUMBER_CHARS;
            let Some(left) = room.checked_sub(cost).or(taken.is_empty().then_some(0)) else { break };
            room = left;
            taken.push((number, line));
        }
        taken.sort_by_key(|(number, line)| (*number, line.range.start));
        taken
    }
}

/// The commonest values that fit, one a line. Their counts are added to `counts`.
fn tally(values: &[(String, usize)], room: usize, counts: &mut Vec<usize>) -> String {
    let matches = values.iter().map(|(_, count)| count).sum();
    counts.extend([values.len(), matches]);
    let lines = values.iter().map(|(value, count)| format!("\n{count} {}", shortened(&one_line(value), 200)));
    let (lines, taken) = crate::report::take_fitting(lines, room);
    counts.extend(values[..taken].iter().map(|(_, count)| *count));
    let cut = if taken < values.len() {
        format!("\n{} rarer ones are not shown.", values.len() - taken)
    } else {
        String::new()
    };
    format!("\nThe group has {} in {matches} matches. Their exact counts:{lines}{cut}", counted(values.len(), "value"))
}
