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
            rows: task.rows,
            search: task.search.iter().map(|phrase| masker.text(phrase.trim())).collect(),
            has_counts: false,
            context: Vec::new(),
            terms: BTreeMap::new(),
            stage: Stage::Reading,
            is_part: false,
            findings: Vec::new(),
            repair: None,
            problems: Vec::new(),
            earlier_answer: None,
            deadline: None,
        }
    }

    /// The same assignment about other passages.
    #[must_use]
    pub fn with_passages(&self, passages: Vec<Passage>) -> Self {
        Self { passages, ..self.clone() }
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
