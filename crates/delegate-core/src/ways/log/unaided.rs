//! The digest as the answer, where there is no model to write one.
//!
//! The reply is filled in order of need: our counts, the end of a failed run, each distinct failure, and only then
//! second examples.

use std::cmp::Reverse;
use std::collections::HashSet;

use delegate_search::logs::{Block, Finding, LastLine, Line, Matches, Pattern, Severity};

use super::fold::Folded;
use super::wording::{Detail, matching};
use crate::Outcome;
use crate::display::counted;

const DETAIL: Detail = Detail { pattern_bytes: 160, fields: 3, values: 3 };
/// In a run, the lines round a failure say more than its values do.
const BRIEF: Detail = Detail { pattern_bytes: 100, fields: 0, values: 0 };
const LINE_BYTES: usize = 400;
/// What a reply needs for its heading, its notes and the line on what is not shown.
const FRAME_BYTES: usize = 500;
/// What a reply puts before each quote, besides the name of its log.
const PLACE_BYTES: usize = 16;
/// Once trouble has been shown, this many ordinary patterns are enough to show what else went on.
const ORDINARY_PATTERNS: usize = 2;
/// Once this many findings have not fitted, what ranks far below must not take their place.
const MOST_MISFITS: usize = 3;

/// The answer so far, within a reply's size.
struct Reply<'a> {
    folded: &'a Folded,
    answer: Vec<String>,
    quoted: Vec<&'a Line>,
    /// The numbers of the quoted lines, and the logs that they are from.
    seen: HashSet<usize>,
    logs: HashSet<usize>,
    /// The patterns of the quoted last lines, by the numbers of their first lines.
    patterns: HashSet<usize>,
    blocks: Vec<&'a Block>,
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
    let mut reply = Reply::new(folded, room);
    for line in folded.overview() {
        reply.add(Some(line), Vec::new());
    }
    for matches in &folded.matches {
        reply.add_matches(matches, room * 2 / 3);
    }
    let left_out = if folded.ending.is_empty() { reply.add_log(ranked) } else { reply.add_failed_run(ranked) };
    reply.say_what_is_left_out(&left_out);
    if !beside.is_empty() {
        reply
            .answer
            .push("The evidence ends with the best matches in the files that are no logs, and not counted.".to_owned());
    }
    outcome.answer = reply.answer.join("\n");
    outcome.evidence = folded.to_evidence(&reply.lines_to_quote(), LINE_BYTES);
    // A failed run is read from top to bottom. Of any other log, what was most needed comes first.
    if folded.ending.is_empty() {
        let places: Vec<_> = reply.quoted.iter().map(|line| folded.find(line)).collect();
        outcome.evidence.sort_by_cached_key(|quote| {
            let is_in_it = |(log, line): &(usize, usize)| {
                folded.logs[*log].name == quote.source && (quote.line..=quote.end_line).contains(line)
            };
            places.iter().position(is_in_it)
        });
    }
    outcome.evidence.extend(beside);
}

impl<'a> Reply<'a> {
    fn new(folded: &'a Folded, room: usize) -> Self {
        let (answer, quoted, blocks, seen, logs, patterns) = Default::default();
        Self { folded, answer, quoted, seen, logs, patterns, blocks, room }
    }

    /// Adds what a service's log holds, and gives what is left out.
    fn add_log(&mut self, ranked: &[Finding<'a>]) -> Vec<Finding<'a>> {
        let has_trouble = ranked.iter().any(|finding| finding.severity() >= Severity::Warning);
        let (mut wanted, mut left_out, mut ordinary) = (Vec::new(), Vec::new(), 0);
        for &finding in ranked {
            let is_wanted = match finding {
                Finding::Pattern(pattern) if has_trouble && pattern.severity < Severity::Warning => {
                    let is_telling = pattern.count > 1 && pattern.text.contains(char::is_alphabetic);
                    ordinary += usize::from(is_telling);
                    is_telling && ordinary <= ORDINARY_PATTERNS
                }
                _ => true,
            };
            if is_wanted { wanted.push(finding) } else { left_out.push(finding) }
        }
        let (failures, others) = wanted.split_at(
            wanted.iter().rposition(|finding| finding.severity() >= Severity::Error).map_or(0, |last| last + 1),
        );
        left_out.extend(self.add_each(failures));
        self.add_excerpts(|_| true);
        left_out.extend(self.add_each(others));
        self.add_excerpts(|block| block.severity < Severity::Error);
        left_out
    }

    /// Adds what a failed run holds, and gives what is left out.
    fn add_failed_run(&mut self, ranked: &[Finding<'a>]) -> Vec<Finding<'a>> {
        let (mut failures, mut left_out): (Vec<_>, Vec<_>) =
            ranked.iter().copied().partition(|finding| finding.severity() >= Severity::Error);
        failures.sort_by_key(|finding| match finding {
            Finding::Block(block) => Reverse((block.is_test, if block.is_test { block.count } else { block.end })),
            Finding::Pattern(pattern) => Reverse((false, pattern.last.number)),
        });
        self.add_ending(self.room / 3, false);
        // A failure that is quoted needs no line of ours, unless it is the commonest and so worth a count.
        let commonest = failures.iter().filter_map(|finding| finding.pattern()).map(|pattern| pattern.count).max();
        failures.retain(|finding| {
            finding.pattern().is_none_or(|it| Some(it.count) == commonest || !self.patterns.contains(&it.first.number))
        });
        left_out.extend(self.add_each(&failures));
        self.add_excerpts(|block| block.is_test);
        self.add_ending(0, true);
        left_out
    }

    /// Quotes the likeliest of a run's last lines while more than `keep` bytes are free.
    fn add_ending(&mut self, keep: usize, with_second_examples: bool) {
        let folded = self.folded;
        let mut texts: HashSet<&str> = self.quoted.iter().map(|line| line.text.trim()).collect();
        for LastLine { line, pattern, severity, .. } in &folded.ending {
            let pattern = pattern.map(|position| folded.digest.patterns[position].first.number);
            let is_second_example =
                *severity >= Severity::Error && pattern.is_some_and(|it| self.patterns.contains(&it));
            if (is_second_example && !with_second_examples) || !texts.insert(line.text.trim()) {
                continue;
            }
            if self.room > keep && self.add(None, vec![line]) {
                self.patterns.extend(pattern);
            }
        }
    }

    /// Adds one line for each finding, and gives those that did not fit.
    fn add_each(&mut self, findings: &[Finding<'a>]) -> Vec<Finding<'a>> {
        let mut misfits = Vec::new();
        for &finding in findings {
            if self.is_told(finding) {
                continue;
            }
            let fits = match finding {
                _ if misfits.len() > MOST_MISFITS => false,
                Finding::Block(block) => self.add_block(block),
                Finding::Pattern(pattern) => self.add_pattern(pattern),
            };
            misfits.extend((!fits).then_some(finding));
        }
        misfits
    }

    fn is_told(&self, finding: Finding) -> bool {
        let is_seen = |line: &Line| self.seen.contains(&line.number);
        match finding {
            Finding::Block(block) => {
                !block.is_test && block.count == 1 && block.first().into_iter().chain(block.cause()).all(is_seen)
            }
            Finding::Pattern(Pattern { first, count, is_inside_blocks, .. }) => {
                let tells_it = |block: &&Block| block.holds(first) && (*is_inside_blocks || block.count >= *count);
                self.blocks.iter().any(tells_it) || (*count == 1 && is_seen(first))
            }
        }
    }

    fn add_pattern(&mut self, pattern: &'a Pattern) -> bool {
        match pattern.count {
            _ if self.folded.ending.is_empty() => {
                self.add(Some(self.folded.describe(pattern, DETAIL)), vec![&pattern.first])
            }
            1 => self.add(None, vec![&pattern.first]),
            _ => self.add(Some(self.folded.describe(pattern, BRIEF)), Vec::new()),
        }
    }

    fn add_block(&mut self, block: &'a Block) -> bool {
        let fits = match block.count {
            1 if !block.is_test && !self.folded.ending.is_empty() => self.add(None, block.excerpt(LINE_BYTES)),
            _ => self.add(Some(self.folded.describe_block(block)), Vec::new()),
        };
        self.blocks.extend(fits.then_some(block));
        fits
    }

    /// Quotes the telling lines of the blocks that were named. Later ones get less room, so that more are quoted.
    fn add_excerpts(&mut self, is_wanted: impl Fn(&Block) -> bool) {
        for block in self.blocks.clone().into_iter().filter(|block| is_wanted(block)) {
            self.add(None, block.excerpt(self.room / 4));
        }
    }

    /// Counts a phrase, and quotes its first lines and its last while more than `keep` bytes are free.
    fn add_matches(&mut self, matches: &'a Matches, keep: usize) {
        self.add(Some(matching(matches)), matches.lines.iter().take(1).collect());
        for line in matches.lines.iter().take(4).chain(matches.lines.last()) {
            if self.room > keep {
                self.add(None, vec![line]);
            }
        }
    }

    /// Adds a line of the answer with its evidence, if both fit.
    fn add(&mut self, said: Option<String>, mut lines: Vec<&'a Line>) -> bool {
        lines.retain(|line| !self.seen.contains(&line.number));
        let mut bytes = said.as_ref().map_or(0, |said| said.len() + 3);
        let mut joined = 0;
        for (position, line) in lines.iter().enumerate() {
            bytes += line.text.len().min(LINE_BYTES) + 3 + PLACE_BYTES;
            // Lines that follow each other share a place.
            let follows = self.seen.contains(&(line.number - 1))
                || position.checked_sub(1).is_some_and(|before| lines[before].number + 1 == line.number);
            joined += usize::from(follows) + usize::from(self.seen.contains(&(line.number + 1)));
        }
        let logs: HashSet<_> = lines.iter().map(|line| self.folded.find(line).0).collect();
        bytes += logs.difference(&self.logs).map(|&log| self.folded.logs[log].name.len()).sum::<usize>();
        let Some(room) = (self.room + joined * PLACE_BYTES).checked_sub(bytes) else { return false };
        self.room = room;
        self.answer.extend(said);
        self.logs.extend(logs);
        self.seen.extend(lines.iter().map(|line| line.number));
        self.quoted.extend(lines);
        true
    }

    fn say_what_is_left_out(&mut self, left_out: &[Finding]) {
        let (mut patterns, mut failures) = (0, 0);
        for finding in left_out {
            let is_quoted = finding
                .first()
                .is_none_or(|first| self.seen.contains(&first.number) || self.patterns.contains(&first.number));
            // Any other block starts with a line of some pattern, and is counted as that.
            if !is_quoted && !matches!(finding, Finding::Block(block) if !block.is_test) {
                patterns += 1;
                failures += usize::from(finding.severity() >= Severity::Error);
            }
        }
        if patterns > 0 {
            let patterns = counted(patterns, "more pattern");
            let failures = if failures > 0 { format!(", {failures} of which may be failures") } else { String::new() };
            self.answer.push(format!("Not shown: {patterns}{failures}. Give `search` phrases to see or count lines."));
        }
    }

    /// The quoted lines in the log's order. An empty line between two of them keeps them in one quote.
    fn lines_to_quote(&self) -> Vec<Line> {
        let mut lines: Vec<Line> = self.quoted.iter().copied().cloned().collect();
        for LastLine { line, follows, .. } in &self.folded.ending {
            if follows + 2 == line.number && self.seen.contains(follows) && self.seen.contains(&line.number) {
                lines.push(Line::new(follows + 1, ""));
            }
        }
        lines.sort_by_key(|line| line.number);
        lines
    }
}
