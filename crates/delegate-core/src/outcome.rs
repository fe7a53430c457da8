//! What a task gives back.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Code, Error, Kind, Passage, Place, Problem, Span, Usage};

/// A checked answer. A real quote still does not make an answer right, so it is a draft to judge.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Outcome {
    /// Complete or partial.
    pub status: OutcomeStatus,
    /// The stored result's id. `None` if it could not be stored, which `notes` then explains.
    pub id: Option<String>,
    /// The sort of work.
    pub kind: Kind,
    /// The answer, in which `[2]` points at the second of `evidence`. For a kind that writes, the text itself.
    pub answer: String,
    /// The items of a task with a schema or labels.
    pub items: Vec<Item>,
    /// How many rows have each label, counted by us.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub totals: BTreeMap<String, usize>,
    /// The patterns of a log, with exact counts. Those that bear most on the instruction come first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub patterns: Vec<crate::Pattern>,
    /// How many lines of a log hold each search phrase, and each address or id that the instruction names.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub matches: BTreeMap<String, usize>,
    /// The text for each source, when several were translated or rewritten.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<Output>,
    /// The sources' own text behind the answer.
    pub evidence: Vec<Evidence>,
    /// Whole spans that the lead needs in order to act, copied from the sources.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shown: Vec<Shown>,
    /// The formulas, queries and comparisons behind the answer, with what we found them to give.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub computed: Vec<crate::Computed>,
    /// What the worker asked to see, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub looks: Vec<Looked>,
    /// What parts found and the merged answer does not cite: each one's answer, and its first verified quote.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub uncited: Vec<Item>,
    /// The worker's quotes that were not accepted.
    pub rejected: Vec<Rejected>,
    /// Figures in the answer or the items that no quote and no computation supports.
    pub unsupported: Vec<String>,
    /// What still failed a check after repair. Any makes the result partial.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Problem>,
    /// What the worker could not settle.
    pub uncertainties: Vec<String>,
    /// Files in a folder or glob that were not sent.
    pub skipped: Vec<Skipped>,
    /// How many files and folders the ignore rules left out.
    #[serde(skip_serializing_if = "is_zero")]
    pub ignored: usize,
    /// Lines that were to be read and were not.
    pub unread: Vec<Unread>,
    /// Sources that got no label.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unlabelled: Vec<String>,
    /// How many secrets were masked.
    pub redacted: usize,
    /// How many parts there were, and how many were read.
    pub coverage: Coverage,
    /// What first went wrong, in a partial result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Error>,
    /// Remarks from `delegate` itself.
    pub notes: Vec<String>,
    /// Whether all of it came from the cache.
    pub cached: bool,
    /// The worker's name.
    pub worker: String,
    /// The model that answered, or several with commas between them.
    pub model: Option<String>,
    /// What this run used.
    pub usage: TaskUsage,
}

pub(crate) fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// Whether everything was read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum OutcomeStatus {
    /// Complete, and ready for the lead's judgement.
    #[default]
    #[serde(rename = "needs_main_agent_review")]
    Complete,
    /// Something is missing, and the result says what.
    #[serde(rename = "partial")]
    Partial,
}

/// Text copied from a source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The source's name.
    pub source: String,
    /// The first line, counting from 1.
    pub line: usize,
    /// The last line.
    pub end_line: usize,
    /// How often the worker's words occur in the source.
    pub occurrences: usize,
    /// The worker's words, widened to whole sentences.
    pub quote: String,
    /// Where a person finds it, if the source is a document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    /// The heading, clause, function, speaker or table header that it stands under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub under: Option<String>,
}

/// A whole span, copied from a source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shown {
    /// The source's name.
    pub source: String,
    /// The first line, counting from 1.
    pub line: usize,
    /// The last line.
    pub end_line: usize,
    /// Where a person finds it, if the source is a document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    /// The heading or the definition that it stands under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub under: Option<String>,
    /// The lines, with secrets masked.
    pub text: String,
}

/// One look that a worker asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Looked {
    /// The look in a few words, such as `grep "retry" in src`.
    pub look: String,
    /// What it found, or why it was refused, in one line.
    pub found: String,
}

/// Where one field of a file's item is stated.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stated {
    /// The line of the quote that holds the field's value.
    pub line: usize,
    /// Where a person finds it, if the source is a document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    /// Its unit, in the source's own words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// The source's own text.
    pub quote: String,
}

/// One extracted value, or one source's label.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Item {
    /// A value that fits the schema, or one of the labels.
    pub value: Value,
    /// The source's name.
    pub source: String,
    /// The quote's first line, counting from 1.
    pub line: usize,
    /// Its number among the data rows of a table, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub row: Option<usize>,
    /// The source's own text.
    pub quote: String,
    /// Where a person finds it, if the source is a document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    /// The heading, clause, function, speaker or table header that it stands under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub under: Option<String>,
    /// With `each_file` and a schema: where each field of the value is stated.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, Stated>,
    /// Why to doubt it: a value that its record does not hold, or a line that may be another record's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<String>,
}

/// One source, translated or rewritten.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    /// The source's name.
    pub source: String,
    /// The new text.
    pub text: String,
}

/// A quote that was not accepted. These are a model's words, not evidence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rejected {
    /// The source that the worker named.
    pub source: String,
    /// The words that the worker gave.
    pub quote: String,
    /// Why they were not accepted.
    pub reason: RejectReason,
}

/// Why a quote was not accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RejectReason {
    /// No source that the worker saw holds these words.
    NotInSource,
    /// The named source does not hold them, and several others do.
    AmbiguousSource,
    /// The quote has no letter or digit.
    Empty,
    /// The item's value does not fit the schema, or is not one of the labels.
    InvalidValue,
}

/// A file in a folder or glob that was not sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    /// Its name.
    pub source: String,
    /// Why it was not sent.
    pub reason: SkipReason,
}

/// Why a file was not sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SkipReason {
    /// It is not text.
    Binary,
    /// It holds credentials or private settings.
    Secret,
    /// It is not valid in the task's encoding.
    Undecodable,
    /// The system would not let it be read.
    Unreadable,
    /// It is a link that leaves the allowed roots.
    OutsideRoots,
    /// It is a link to a folder, which is not followed.
    LinkedFolder,
    /// It is a pipe, a device, a socket or a broken link.
    NotAFile,
    /// It is a folder with no file that is neither hidden nor ignored.
    NoFiles,
    /// It needs a password.
    Encrypted,
    /// It is not what its name says, or is broken.
    Damaged,
    /// It is a document in a format that no reader takes.
    UnsupportedFormat,
    /// A program made it, like a lock file or minified code.
    Generated,
    /// It is too large.
    TooLarge,
    /// It would configure the agent, or make it read other files.
    SteersAgent,
}

impl SkipReason {
    /// Whether text may have been missed, which makes a result partial.
    pub fn loses_text(self) -> bool {
        use SkipReason::*;
        matches!(self, Undecodable | Unreadable | TooLarge | Encrypted | Damaged | UnsupportedFormat)
    }
}

impl From<Code> for SkipReason {
    fn from(code: Code) -> Self {
        match code {
            Code::Binary => Self::Binary,
            Code::ProtectedPath => Self::Secret,
            Code::Undecodable => Self::Undecodable,
            Code::PathNotAllowed => Self::OutsideRoots,
            Code::NotAFile => Self::NotAFile,
            Code::Encrypted => Self::Encrypted,
            Code::Damaged => Self::Damaged,
            Code::UnsupportedFormat => Self::UnsupportedFormat,
            Code::InputTooLarge => Self::TooLarge,
            _ => Self::Unreadable,
        }
    }
}

/// Lines that were not read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unread {
    /// The source's name.
    pub source: String,
    /// The first line, counting from 1.
    pub line: usize,
    /// The last line.
    pub end_line: usize,
    /// Where a person finds it, if the source is a document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    /// What went wrong.
    pub reason: Code,
}

impl Unread {
    /// These lines were not read, for this reason.
    pub fn new(Span { source, line, end_line, place }: Span, reason: Code) -> Self {
        Self { source, line, end_line, place, reason }
    }

    /// Adds lines to a list of unread ones. Lines that follow the last entry for the same reason lengthen it.
    pub fn add_to(list: &mut Vec<Self>, span: Span, reason: Code) {
        match list.last_mut() {
            Some(last) if last.source == span.source && last.reason == reason && span.line <= last.end_line + 2 => {
                last.end_line = span.end_line.max(last.end_line);
                last.place = last.place.take().zip(span.place).map(|(first, last)| first.through(&last));
            }
            _ => list.push(Self::new(span, reason)),
        }
    }
}

impl Evidence {
    /// A quote that was copied from these lines.
    pub fn new(Span { source, line, end_line, place }: Span, quote: String) -> Self {
        Self { source, line, end_line, place, under: None, occurrences: 1, quote }
    }
}

impl Shown {
    /// The text of a passage, without the blank lines at its ends.
    pub fn of(passage: &Passage) -> Self {
        let (text, start) = (passage.text().trim_end(), passage.range().start);
        let first_word = text.len() - text.trim_start().len();
        let first_line = text[..first_word].rfind('\n').map_or(0, |end| end + 1);
        let lines = passage.with_range(start + first_line..start + text.len());
        let Span { source, line, end_line, place } = lines.span();
        let under_from = |at: usize| passage.with_range(start + at..start + text.len()).under().unwrap_or_default();
        let (first, last) = (under_from(first_word), under_from(text.len().saturating_sub(1)));
        // A span of several definitions stands only under what holds them all.
        let shared = first.split(" > ").zip(last.split(" > ")).take_while(|(one, other)| one == other);
        let under = Some(Vec::from_iter(shared.map(|(title, _)| title)).join(" > ")).filter(|under| !under.is_empty());
        Self { source, line, end_line, place, under, text: lines.text().to_owned() }
    }
}

impl Item {
    /// A value, with the quote from these lines that supports it.
    pub fn new(Span { source, line, place, .. }: Span, value: Value, quote: String) -> Self {
        Self { value, source, line, place, quote, ..Self::default() }
    }
}

impl Output {
    /// Several outputs as one text, each under its source's name.
    pub fn join(outputs: &[Self]) -> String {
        let mut joined =
            String::with_capacity(outputs.iter().map(|output| output.source.len() + output.text.len() + 12).sum());
        for Self { source, text } in outputs {
            let gap = if joined.is_empty() { "" } else { "\n" };
            joined.extend([gap, "==> ", &crate::display::source_name(source), " <==\n", text.trim_end(), "\n"]);
        }
        joined
    }
}

/// How much was read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The parts of the task.
    pub parts: usize,
    /// Those that were answered, now or in the cache.
    pub read: usize,
    /// Set if the sources were searched, and only some of their text was sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub searched: Option<Searched>,
    /// The exact matches of each search phrase, the caller's first, and then those of each `grep`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<Matches>,
    /// The searched files from which nothing was sent, those that ranked best first. At most 200 are named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsent: Vec<String>,
    /// How many such files there are besides.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub more_unsent: usize,
    /// Set if the rows of a table were asked about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<RowCoverage>,
    /// Set if the task was done for each match or each file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub each: Option<EachCoverage>,
}

/// How much was searched, and how much of that a worker read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Searched {
    /// The files that were searched.
    pub files: usize,
    /// Their characters.
    pub chars: usize,
    /// The characters that were sent.
    pub sent_chars: usize,
}

/// How often the masked sources hold one phrase word for word, and how many of those places were read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Matches {
    /// The phrase, or the regular expression of a `grep`.
    pub pattern: String,
    /// Whether it is a worker's `grep`, whose matching lines are counted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub grep: bool,
    /// The folder or glob to which that was limited.
    #[serde(default, rename = "in", skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// Its matches.
    pub found: usize,
    /// Those in a call that was answered. Where a worker only picks excerpts, those in the excerpts.
    pub read: usize,
    /// The lines of all of them in each file, if they are few.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub lines: BTreeMap<String, Vec<usize>>,
    /// The files that hold the others. At most 200 are named.
    pub unread_in: Vec<String>,
    /// How many such files there are besides.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub more_files: usize,
    /// Whether the phrase is so common that counting stopped early, so there may be more matches and files.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub at_least: bool,
}

/// How much of a table was answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowCoverage {
    /// Its data rows.
    pub rows: usize,
    /// Those that have a valid value.
    pub answered: usize,
}

/// How many of the matches or the files were answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EachCoverage {
    /// The matches or the files, counted by us.
    pub total: usize,
    /// Those that have a valid value.
    pub answered: usize,
}

/// What one run used.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TaskUsage {
    /// Calls that counted against the budget.
    pub calls: u64,
    /// Their total, which is unknown if any one's is.
    #[serde(flatten)]
    pub total: Usage,
    /// The calls to each worker, if more than one was asked.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub workers: BTreeMap<String, u64>,
}

macro_rules! displayed_as_json_name {
    ($($type:ty),*) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}

displayed_as_json_name!(OutcomeStatus, RejectReason, SkipReason, Code, crate::ErrorStatus);
