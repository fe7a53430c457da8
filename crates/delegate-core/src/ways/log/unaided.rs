//! The digest as the answer, where there is no model to write one.

use std::collections::HashSet;

use delegate_search::logs::{Block, Finding, Line, Matches, Severity};

use super::fold::Folded;
use super::wording::{Detail, matching};
use crate::Outcome;
use crate::display::shortened;

const DETAIL: Detail = Detail { pattern_bytes: 160, fields: 3, values: 3 };
const LINE_BYTES: usize = 400;
/// What a reply needs for its heading and its notes.
const FRAME_BYTES: usize = 450;
/// Once trouble has been shown, this many ordinary patterns are enough to show what else went on.
const ORDINARY_PATTERNS: usize = 2;

/// The answer so far, within a reply's size.
struct Reply<'a> {
    folded: &'a Folded,
    answer: Vec<String>,
    quoted: Vec<&'a Line>,
    seen: HashSet<usize>,
    room: usize,
}

/// Any evidence that `outcome` has is of files beside the logs. The best of it follows the digest's.
pub(super) fn answer(folded: &Folded, ranked: &[Finding], reply_bytes: usize, outcome: &mut Outcome) {
    let (mut beside, mut used) = (Vec::new(), 0);
    for evidence in std::mem::take(&mut outcome.evidence) {
        let bytes = evidence.source.len() + evidence.quote.len() + evidence.under.as_ref().map_or(0, String::len) + 40;
        if beside.is_empty() || used + bytes <= reply_bytes / 3 {
            used += bytes;
            beside.push(evidence);
        }
    }
    let room = reply_bytes.saturating_sub(FRAME_BYTES + used).max(1_000);
    let mut reply = Reply { folded, answer: Vec::new(), quoted: Vec::new(), seen: HashSet::new(), room };
    for line in folded.overview() {
        reply.add(Some(line), Vec::new());
    }
    for matches in &folded.matches {
        reply.add_matches(matches, room * 2 / 3);
    }
    let (mut blocks, mut ordinary, mut has_trouble, mut left_out) = (Vec::<&Block>::new(), 0, false, 0);
    for &finding in ranked {
        let is_trouble = finding.severity() >= Severity::Warning;
        has_trouble |= is_trouble;
        if has_trouble
            && matches!(finding, Finding::Pattern(pattern) if !is_trouble && !pattern.text.contains(char::is_alphabetic))
        {
            continue;
        }
        ordinary += usize::from(has_trouble && !is_trouble);
        let is_shown = match finding {
            _ if !is_trouble && ordinary > ORDINARY_PATTERNS => continue,
            // Once something has not fitted, what ranks far below must not take its place.
            _ if left_out > 3 => false,
            Finding::Block(block) => reply.add_block(block, room / 5).then(|| blocks.push(block)).is_some(),
            Finding::Pattern(pattern) => {
                let in_block = |line: &Line| blocks.iter().any(|block| block.holds(line));
                let is_told = (in_block(&pattern.first) && in_block(&pattern.last))
                    || (pattern.count == 1
                        && (reply.seen.contains(&pattern.first.number) || (has_trouble && !is_trouble)));
                is_told || reply.add(Some(folded.describe(pattern, DETAIL)), vec![&pattern.first])
            }
        };
        left_out += usize::from(!is_shown && (is_trouble || !has_trouble));
    }
    if left_out > 0 {
        let what = if has_trouble { "with a warning or a failure" } else { "patterns" };
        reply.answer.push(format!("Not shown: {left_out} more {what}. Give `search` phrases to see or count lines."));
    }
    if !beside.is_empty() {
        reply.answer.push("The evidence ends with the best matches in the files that are no logs.".to_owned());
    }
    outcome.answer = reply.answer.join("\n");
    outcome.evidence = folded.to_evidence(reply.quoted, LINE_BYTES);
    outcome.evidence.extend(beside);
}

impl<'a> Reply<'a> {
    /// Adds a line of the answer with its evidence, if both fit.
    fn add(&mut self, said: Option<String>, mut lines: Vec<&'a Line>) -> bool {
        lines.retain(|line| !self.seen.contains(&line.number));
        let evidence = self.folded.to_evidence(lines.iter().copied(), LINE_BYTES);
        let quotes = evidence.iter().map(|evidence| evidence.source.len() + evidence.quote.len() + 16);
        let bytes = quotes.sum::<usize>() + 2 * lines.len() + said.as_ref().map_or(0, |said| said.len() + 3);
        let Some(room) = self.room.checked_sub(bytes) else { return false };
        self.room = room;
        self.answer.extend(said);
        self.seen.extend(lines.iter().map(|line| line.number));
        self.quoted.extend(lines);
        true
    }

    /// Counts a phrase, and quotes its first lines and its last while more than `keep` bytes are free.
    fn add_matches(&mut self, matches: &'a Matches, keep: usize) {
        if matches.is_named || self.room > keep {
            self.add(Some(matching(matches)), matches.lines.iter().take(1).collect());
        }
        for line in matches.lines.iter().take(4).chain(matches.lines.last()) {
            if self.room > keep {
                self.add(None, vec![line]);
            }
        }
    }

    fn add_block(&mut self, block: &'a Block, bytes: usize) -> bool {
        let Some(first) = block.first() else { return false };
        let plain = |line: &Line| shortened(line.text.trim_matches([' ', '\t', '_', '-', '●']), 160).into_owned();
        let cause = block.cause().map(|cause| format!(" → {}", plain(cause))).unwrap_or_default();
        let said = format!("{}× {}{cause} ({})", block.count, plain(first), self.folded.place_of(first));
        // Later failures get less room, so that more of them are named.
        let bytes = bytes.min(self.room / 4);
        self.add(Some(said), block.excerpt(bytes))
    }
}
