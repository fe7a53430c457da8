//! What a worker is given for one call.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::load::Source;
use crate::{Kind, Masker, Passage, Task};

/// The input of one worker call.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Assignment {
    /// The sort of work.
    pub kind: Kind,
    /// The lead's instruction. Secrets are masked here and in every other field.
    pub instruction: String,
    /// The text to work on. Several passages may come from one source.
    pub passages: Vec<Passage>,
    /// The JSON Schema of one item, if every matching item is wanted.
    pub schema: Option<Value>,
    /// The labels, if one is wanted for each source.
    #[serde(default)]
    pub labels: Vec<String>,
    /// Whether the passages are numbered rows, each of which wants a label or the schema's fields.
    #[serde(default)]
    pub rows: bool,
    /// Whether a passage holds what we counted in a log, on lines that start with `# `.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_counts: bool,
    /// Phrases in the sources' own words that say what is looked for.
    #[serde(default)]
    pub search: Vec<String>,
    /// For a translation or a rewrite: the files, headings and keys that its numbered segments stand under.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<String>,
    /// How the other parts of a translation render the terms in this one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub terms: BTreeMap<String, String>,
    /// Whether the passages were picked by a search, or phrases for one are wanted.
    #[serde(default)]
    pub stage: Stage,
    /// For a question that looks around: what the worker was shown call by call, with its passages among that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rounds: Vec<Round>,
    /// Set if the passages are the matches of a pattern, or one file of several that each get an answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub each: Option<Each>,
    /// For a follow-up: the earlier question, its answer and its quotes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub earlier: Option<String>,
    /// Whether other calls get the rest of the sources.
    #[serde(default)]
    pub is_part: bool,
    /// Answers from separate parts, when they are to be combined. The passages are their evidence.
    #[serde(default)]
    pub findings: Vec<String>,
    /// Set on a repair request: the quotes of the first attempt that could not be used, if any.
    pub repair: Option<Vec<String>>,
    /// On a repair request: what was wrong with the first attempt.
    #[serde(default)]
    pub problems: Vec<String>,
    /// On a repair request whose passages are single sentences to choose from: the first attempt's answer.
    #[serde(default)]
    pub earlier_answer: Option<String>,
    /// When the pipeline will give up on this call.
    #[serde(skip)]
    pub deadline: Option<Instant>,
}

/// Where an assignment stands in a search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// It is no step of a search.
    #[default]
    Reading,
    /// The only passage lists the sources, and [`Draft::search`](crate::Draft::search) should hold phrases to find in them.
    Phrases,
    /// The passages are the best that a search found, best source first. The draft may ask for more with further phrases.
    Searched,
}

/// What one call of a question that looks around adds to the calls before it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Round {
    /// What is new to read.
    pub blocks: Vec<Block>,
    /// How many calls may follow this one. At 0 the worker must answer.
    pub calls_left: usize,
    /// How many calls reading everything would take, if the worker may ask for that.
    pub calls_to_read_all: Option<usize>,
    /// About how many lines of [`show`](crate::Draft::show) the lead's reply has room for.
    pub show_lines: usize,
    /// Whether it describes tables that can be queried.
    pub has_tables: bool,
    /// Whether it has the result of a query or a comparison, on which an answer may rest with no quote.
    pub has_computed: bool,
    /// The figures that we counted or computed in it.
    #[serde(skip)]
    pub figures: String,
}

/// Some text of a [`Round`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Block {
    /// Whether it is a source's own text, and not what we say of a look.
    pub is_source: bool,
    /// The source's name, or the look.
    pub name: String,
    /// Lines of code and matching lines start with their numbers, as in `12| `.
    pub text: String,
}

/// What a task is done for one at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Each {
    /// Every line that matches a pattern. The assignment has them as numbered [`rows`](Assignment::rows).
    Match,
    /// Every file. The assignment has the passages of one.
    File,
}

impl Assignment {
    /// An assignment over named texts, for testing a worker without a pipeline.
    pub fn new<'a>(kind: Kind, instruction: &str, sources: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let passages = sources.into_iter().map(|(name, text)| Passage::whole(Source::inline(name, text, kind)));
        Self { passages: passages.collect(), ..Self::for_task(&Task::new(kind, instruction)) }
    }

    /// What all assignments of a task share, masked as far as that can be done before its sources are read.
    pub fn for_task(task: &Task) -> Self {
        let mut masker = Masker::default();
        Self {
            kind: task.kind,
            instruction: masker.text(task.instruction.trim()),
            passages: Vec::new(),
            schema: task.item_schema().map(|schema| masker.schema(&schema)),
            labels: task.labels.iter().map(|label| masker.text(label.trim())).collect(),
            rows: task.rows || task.each_match.is_some(),
            search: task.search.iter().map(|phrase| masker.text(phrase.trim())).collect(),
            has_counts: false,
            context: Vec::new(),
            terms: BTreeMap::new(),
            stage: Stage::Reading,
            rounds: Vec::new(),
            each: task.each(),
            earlier: None,
            is_part: false,
            findings: Vec::new(),
            repair: None,
            problems: Vec::new(),
            earlier_answer: None,
            deadline: None,
        }
    }

    /// The same assignment about other passages, without the rounds that showed these.
    #[must_use]
    pub fn with_passages(&self, passages: Vec<Passage>) -> Self {
        Self { passages, rounds: Vec::new(), ..self.clone() }
    }

    /// Whether the worker may ask for looks, and be asked again.
    pub fn may_look(&self) -> bool {
        self.rounds.last().is_some_and(|round| round.calls_left > 0)
    }

    /// Whether a chat model is asked for one JSON object, and not for text.
    pub fn wants_json(&self) -> bool {
        self.kind.is_reading()
    }

    /// The number and the text of each row, if the assignment asks about [`rows`](Self::rows).
    pub fn numbered_rows(&self) -> impl Iterator<Item = (usize, &str)> {
        self.passages.iter().filter(|_| self.rows).flat_map(|passage| passage.text().lines()).filter_map(|line| {
            let (number, text) = line.strip_prefix('[')?.split_once("] ")?;
            Some((number.parse().ok()?, text))
        })
    }

    /// How long the pipeline will still wait for this call.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }
}
