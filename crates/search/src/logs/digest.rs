//! What folding a log gives.

use super::{Block, Counted, Severity, header};

/// One log, folded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Digest {
    /// How many lines it has.
    pub lines: usize,
    /// How many of them are in no pattern, because there were too many patterns to keep.
    pub unfolded: usize,
    /// Its patterns, in the order of their first lines.
    pub patterns: Vec<Pattern>,
    /// Its stack traces, diagnostics and failed tests, in order.
    pub blocks: Vec<Block>,
    /// How many lines state trouble. `None` if most lines state no level or status, so that no total can be known.
    pub levels: Option<Levels>,
    /// The IP addresses that stand on the most lines that state a warning or worse.
    pub addresses: Vec<Counted>,
}

/// How many lines state trouble by their own level or status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Levels {
    /// Errors and worse, and statuses from 500.
    pub failures: usize,
    /// Warnings, and statuses from 400 to 499.
    pub warnings: usize,
}

impl Digest {
    /// Has `change` see every text that was copied from the log.
    pub fn change_texts(&mut self, mut change: impl FnMut(&mut String)) {
        for Pattern { text, first, last, fields, .. } in &mut self.patterns {
            [text, &mut first.text, &mut last.text].into_iter().for_each(&mut change);
            for Field { after, values, .. } in fields {
                change(after);
                values.iter_mut().for_each(|counted| change(&mut counted.value));
            }
        }
        self.blocks.iter_mut().flat_map(Block::lines_mut).for_each(|line| change(&mut line.text));
    }
}

/// What some lines have in common.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pattern {
    /// The message, with `<*>` for each value that varies.
    pub text: String,
    /// How many lines have it. This is exact.
    pub count: usize,
    /// How bad those lines are.
    pub severity: Severity,
    /// The first of them.
    pub first: Line,
    /// The last of them.
    pub last: Line,
    /// The values that vary, from left to right.
    pub fields: Vec<Field>,
    /// Whether every one of its lines continues a [`Block`], as a stack frame does.
    pub is_inside_blocks: bool,
}

/// A place in a pattern where values vary.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Field {
    /// The word before it. It is empty at the start of a line.
    pub after: String,
    /// How many different values it has, unless there were too many to keep.
    pub distinct: Option<usize>,
    /// Its commonest values, commonest first.
    pub values: Vec<Counted>,
}

/// A line of the log. Of a very long one, this is the start.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// Its number, from 1.
    pub number: usize,
    /// Its text.
    pub text: String,
}

impl Line {
    /// The line with this number and text.
    pub fn new(number: usize, text: &str) -> Self {
        Self { number, text: text.to_owned() }
    }

    /// Its time, as it is written there.
    pub fn time(&self) -> Option<&str> {
        header::time_in(&self.text)
    }

    pub(super) fn set(&mut self, number: usize, text: &str) {
        self.number = number;
        self.text.clear();
        self.text.push_str(text);
    }
}
