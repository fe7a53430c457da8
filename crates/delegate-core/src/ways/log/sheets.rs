//! What a model is given in place of logs: for each, a sheet of our counts and of the lines that matter.

use std::collections::{HashMap, HashSet};

use delegate_search::logs::{Finding, Line};

use super::fold::Folded;
use super::wording::{Detail, matching};
use crate::display::prefix;

const DETAIL: Detail = Detail { pattern_bytes: 300, fields: 5, values: 5 };
const LINE_BYTES: usize = 600;
const BLOCK_BYTES: usize = 2_000;
/// What starts a line of ours.
const OURS: &str = "# ";

#[derive(Default)]
pub(super) struct Sheet {
    pub text: String,
    /// For each line of the text, the log's line that it is or that it speaks of.
    pub lines: Vec<Option<Line>>,
    /// The lines of the text that give a count, by their numbers. The reply states any that the worker quotes.
    pub counts: HashMap<usize, String>,
    /// How many patterns and blocks did not fit.
    pub left_out: usize,
}

/// A line of ours, and the log's lines under it.
struct Entry<'a> {
    said: String,
    is_count: bool,
    lines: Vec<&'a Line>,
}

impl<'a> Entry<'a> {
    fn count(said: String, lines: Vec<&'a Line>) -> Self {
        Self { said, is_count: true, lines }
    }

    fn label(said: String, lines: Vec<&'a Line>) -> Self {
        Self { said, is_count: false, lines }
    }
}

/// One sheet for each log, together within `bytes`. With `counts_only`, one sheet that quotes no line.
pub(super) fn write(folded: &Folded, ranked: &[Finding], bytes: usize, counts_only: bool) -> Vec<Sheet> {
    let mut sheets: Vec<Sheet> = folded.logs.iter().map(|_| Sheet::default()).collect();
    let mut room = bytes;
    let mut seen = HashSet::new();
    let mut add = |Entry { said, is_count, lines }: Entry| {
        let quoted: Vec<&Line> =
            lines.iter().copied().filter(|line| !counts_only && !seen.contains(&line.number)).collect();
        let size = said.len() + 3 + quoted.iter().map(|line| line.text.len().min(LINE_BYTES) + 1).sum::<usize>();
        let Some(left) = room.checked_sub(size) else { return false };
        room = left;
        let sheet_of = |line: Option<&Line>| line.filter(|_| !counts_only).map_or(0, |line| folded.find(line).0);
        let about = lines.first().copied();
        let sheet = &mut sheets[sheet_of(about)];
        if is_count {
            sheet.say_count(&said, about)
        } else {
            sheet.say(&said, about)
        }
        for line in quoted {
            seen.insert(line.number);
            sheets[sheet_of(Some(line))].push(prefix(&line.text, LINE_BYTES), Some(line));
        }
        true
    };

    let best = ranked.first().and_then(|finding| finding.first());
    for said in folded.overview() {
        add(Entry::count(said, best.into_iter().collect()));
    }
    let share = bytes / 3 / folded.matches.len().max(1);
    for matches in &folded.matches {
        let mut used = 0;
        let fits = |line: &&Line| {
            used += line.text.len().min(LINE_BYTES) + 1;
            used <= share
        };
        let mut lines: Vec<&Line> = matches.lines.iter().take_while(fits).collect();
        lines.extend(matches.lines.last().filter(|_| lines.len() < matches.lines.len()));
        add(Entry::label(matching(matches), lines));
    }
    if !counts_only {
        add(ending(folded, bytes));
    }
    let mut left_out = 0;
    for finding in ranked {
        let entry = match *finding {
            _ if left_out > 20 => None,
            Finding::Pattern(pattern) if pattern.count == 1 && counts_only => continue,
            Finding::Pattern(pattern) if pattern.count == 1 => {
                Some(Entry::label(format!("Once, at {}:", folded.place_of(&pattern.first)), vec![&pattern.first]))
            }
            Finding::Pattern(pattern) => {
                Some(Entry::count(folded.describe(pattern, DETAIL), vec![&pattern.first, &pattern.last]))
            }
            Finding::Block(_) if counts_only => continue,
            Finding::Block(block) => {
                Some(Entry::count(folded.describe_block(block), block.excerpt(BLOCK_BYTES.min(bytes / 6))))
            }
        };
        left_out += usize::from(!entry.is_some_and(&mut add));
    }
    if left_out > 0 {
        sheets[0].say(&format!("{left_out} more patterns did not fit."), None);
        sheets[0].left_out = left_out;
    }
    sheets
}

/// What led up to the end of a failed run, or else the last few lines.
fn ending(folded: &Folded, bytes: usize) -> Entry<'_> {
    let (mut lines, mut used) = (Vec::new(), 0);
    for last in &folded.ending {
        used += last.line.text.len().min(LINE_BYTES) + 1;
        if used > bytes / 3 {
            break;
        }
        lines.push(&last.line);
    }
    if !lines.is_empty() {
        lines.sort_by_key(|line| line.number);
        return Entry::label("Chosen lines from the end of the run, in order:".to_owned(), lines);
    }
    let last_lines = folded.logs.last().into_iter().flat_map(|log| log.last_lines.iter().rev());
    Entry::label("The log ends so:".to_owned(), last_lines.filter(|line| line.text.len() < bytes / 100).collect())
}

impl Sheet {
    pub fn say_count(&mut self, said: &str, about: Option<&Line>) {
        self.say(said, about);
        self.counts.insert(self.lines.len(), said.to_owned());
    }

    pub fn say(&mut self, said: &str, about: Option<&Line>) {
        self.push(&format!("{OURS}{said}"), about);
    }

    pub fn push(&mut self, text: &str, line: Option<&Line>) {
        // A progress bar redraws its line with these, and a phrase may hold one.
        self.text.push_str(&text.replace(['\r', '\n'], " "));
        self.text.push('\n');
        self.lines.push(line.cloned());
    }
}
