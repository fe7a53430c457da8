//! Text as a person reads it: without markup, comment leaders, escapes and colour codes.
//!
//! One scan serves Markdown, HTML, comments in code, JSON and logs, because real files mix them. It
//! only ever drops or decodes marks. Words stay, struck-out ones too, and so does a mark that has no
//! partner, such as a minus sign or the `*` of `2*3`.

mod escapes;
mod html;
mod inline;
mod lines;
mod strings;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use self::lines::after_comment_leader;
use crate::FileType;

/// How the marks of a file are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Markdown and plain text.
    Prose,
    /// Code, logs and data, where only comments are prose.
    Code,
    /// HTML and XML.
    Tags,
}

impl Dialect {
    /// The dialect of a file with this name.
    pub fn of(name: &str) -> Self {
        match FileType::of(name) {
            FileType::Page | FileType::Xml => Self::Tags,
            other if other.is_line_based() => Self::Code,
            _ => Self::Prose,
        }
    }
}

/// Text without its marks, and the way back to the original.
pub(crate) struct Plain {
    pub text: String,
    /// Whether any word was divided at a line's end.
    pub has_divided_words: bool,
    changes: Vec<Change>,
}

struct Change {
    original: Range<usize>,
    plain: Range<usize>,
}

/// Marks, and the character that they read as, if any.
struct Edit(Range<usize>, Option<char>);

impl Plain {
    /// `None` if the text reads as it is written.
    pub fn new(original: &str, dialect: Dialect) -> Option<Self> {
        let MarkReader { mut edits, has_divided_words, .. } = MarkReader::run(original, dialect);
        if edits.is_empty() {
            return None;
        }
        // An opening mark is known for one only when its partner comes.
        edits.sort_by_key(|edit| edit.0.start);
        let mut text = String::with_capacity(original.len());
        let mut changes = Vec::with_capacity(edits.len());
        let mut copied = 0;
        for Edit(marks, reads_as) in edits {
            if marks.start < copied {
                continue;
            }
            text.push_str(&original[copied..marks.start]);
            let start = text.len();
            text.extend(reads_as);
            copied = marks.end;
            changes.push(Change { original: marks, plain: start..text.len() });
        }
        text.push_str(&original[copied..]);
        Some(Self { text, has_divided_words, changes })
    }

    /// What a range of the original became.
    pub fn range_of(&self, original: &Range<usize>) -> Range<usize> {
        let moved = |at: usize| match self.last_change(|change| change.original.start < at) {
            Some(change) => change.plain.end + at.saturating_sub(change.original.end),
            None => at,
        };
        moved(original.start)..moved(original.end)
    }

    /// What a range of this text was, without the marks at its edges.
    pub fn original_of(&self, plain: &Range<usize>) -> Range<usize> {
        let start = match self.last_change(|change| change.plain.start <= plain.start) {
            Some(change) if plain.start < change.plain.end => change.original.start,
            Some(change) => change.original.end + plain.start - change.plain.end,
            None => plain.start,
        };
        let end = match self.last_change(|change| change.plain.start < plain.end) {
            Some(change) => change.original.end + plain.end.saturating_sub(change.plain.end),
            None => plain.end,
        };
        start..end
    }

    fn last_change(&self, is_before: impl Fn(&Change) -> bool) -> Option<&Change> {
        self.changes[..self.changes.partition_point(is_before)].last()
    }
}

/// A short text as it reads, on one line and with single spaces.
pub fn as_read(line: &str, dialect: Dialect) -> String {
    let plain = Plain::new(line, dialect);
    plain.as_ref().map_or(line, |plain| &plain.text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// How far ahead the end of a tag, a link or a code span is looked for, which keeps the scan linear.
const LOOKAHEAD: usize = 1_000;

const IS_MARK: [bool; 256] = {
    let (mut table, marks, mut next) = ([false; 256], b"\n\x1b\\&<`*_~[]|-{\"'", 0);
    while next < marks.len() {
        table[marks[next] as usize] = true;
        next += 1;
    }
    table
};

struct MarkReader<'a> {
    text: &'a str,
    dialect: Dialect,
    edits: Vec<Edit>,
    has_divided_words: bool,
    /// Whether Markdown's marks are markup on this line.
    is_prose: bool,
    /// Within a block comment or a Python docstring.
    in_comment: bool,
    in_fence: bool,
    /// Whether a subtitle's timing has been met.
    has_cues: bool,
    /// Whether a gettext catalogue's `msgid` has been met.
    has_messages: bool,
    /// Where the closing backticks of the open code span start.
    code_until: Option<usize>,
    open_emphasis: Vec<Range<usize>>,
    open_brackets: Vec<usize>,
}

impl<'a> MarkReader<'a> {
    fn run(text: &'a str, dialect: Dialect) -> Self {
        let mut reader = Self {
            text,
            dialect,
            edits: Vec::new(),
            has_divided_words: false,
            is_prose: false,
            in_comment: false,
            in_fence: false,
            has_cues: false,
            has_messages: false,
            code_until: None,
            open_emphasis: Vec::new(),
            open_brackets: Vec::new(),
        };
        let mut at = reader.line_start(0);
        while let Some(skipped) = text.as_bytes()[at..].iter().position(|byte| IS_MARK[usize::from(*byte)]) {
            at += skipped;
            at = reader.mark(at).unwrap_or(at + 1);
        }
        reader
    }

    /// Reads the mark at `at`. Returns where the scan goes on, or `None` for an ordinary character.
    fn mark(&mut self, at: usize) -> Option<usize> {
        self.code_until = self.code_until.filter(|until| at <= *until);
        match self.byte(at) {
            b'\n' => Some(self.line_start(at + 1)),
            0x1b => Some(self.colour_code(at, at + 1)),
            b'`' if self.dialect != Dialect::Tags => Some(self.backticks(at)),
            _ if self.code_until.is_some() => None,
            b'\\' if self.dialect != Dialect::Tags => self.escape(at),
            b'&' => self.entity(at),
            b'<' => self.tag(at),
            b'-' => self.divided_word(at),
            b'"' | b'\'' => self.quotation_mark(at),
            _ if !self.is_prose => None,
            b'*' | b'_' | b'~' => Some(self.emphasis(at)),
            b'[' => self.open_bracket(at),
            b']' => self.close_bracket(at),
            b'|' => self.cell_border(at),
            b'{' => self.javadoc_tag(at),
            _ => None,
        }
    }

    /// The byte at `at`, or a line end beyond either end of the text.
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    fn before(&self, at: usize) -> u8 {
        self.byte(at.wrapping_sub(1))
    }

    fn ahead(&self, at: usize) -> &'a str {
        &self.text[at..self.text.floor_char_boundary(at + LOOKAHEAD)]
    }

    fn run_end(&self, at: usize, belongs: impl Fn(u8) -> bool) -> usize {
        at + self.text.as_bytes()[at..].iter().take_while(|byte| belongs(**byte)).count()
    }

    /// Returns where the marks end.
    fn edit(&mut self, marks: Range<usize>, reads_as: Option<char>) -> usize {
        let end = marks.end;
        self.edits.push(Edit(marks, reads_as));
        end
    }
}
