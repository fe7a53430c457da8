//! The contract between the pipeline and whatever does the work.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Assignment, Kind, WorkerError};

/// Something that turns an [`Assignment`] into a [`Draft`].
///
/// A worker is not trusted. It gets masked text and nothing else, and every quote in its draft is
/// looked up in the sources before anyone sees it. So it only has to point at evidence, and the
/// pipeline does the rest: limits, parts, timeouts, the cache, the budget and merging.
///
/// Calls may run at the same time, and none may carry anything over from an earlier one. A worker
/// never retries a request that may have been billed. For one that was turned away, it returns a
/// [`busy`](WorkerError::busy) error, and the pipeline retries.
///
/// A worker that talks to a chat model needs only a [`chat::Transport`](crate::chat::Transport).
#[async_trait]
pub trait Worker: Send + Sync {
    /// Name, model, kinds served, largest part, calls at once, and whether calls spend budget.
    fn profile(&self) -> &Profile;

    /// Checks what can be checked without a model request. It runs before every task, so keep it quick.
    async fn check(&self) -> Result<(), WorkerError> {
        Ok(())
    }

    /// Says, just before a call, how many more are waiting for their turn. A worker that is slow
    /// to start can get ready for them.
    fn anticipate(&self, _waiting_calls: usize) {}

    /// Does one assignment. Dropping the future stops the work.
    async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError>;
}

#[async_trait]
impl<W: Worker + ?Sized> Worker for Arc<W> {
    fn profile(&self) -> &Profile {
        (**self).profile()
    }

    async fn check(&self) -> Result<(), WorkerError> {
        (**self).check().await
    }

    fn anticipate(&self, waiting_calls: usize) {
        (**self).anticipate(waiting_calls);
    }

    async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
        (**self).work(assignment).await
    }
}

/// What a worker is and what it can take. Start from [`Profile::new`] and set what differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    /// The name in results, and in `[workers.NAME]`.
    pub name: String,
    /// The model asked for, if the worker chooses one.
    pub model: Option<String>,
    /// Whatever else changes answers, such as an endpoint. It is part of the cache key.
    pub identity: String,
    /// The kinds served.
    pub kinds: Vec<Kind>,
    /// The most characters that the worker itself can take in one call.
    pub part_chars: Option<usize>,
    /// The most calls that the worker itself can take at once.
    pub concurrency: Option<usize>,
    /// Whether calls count against `daily_call_limit`.
    pub spends_budget: bool,
    /// Whether the worker only picks passages. It then gets all sources in one call, so that its
    /// ranking is global, and takes no schema.
    pub excerpts_only: bool,
}

impl Profile {
    /// A worker that serves every kind, spends budget and has no limits of its own.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            model: None,
            identity: String::new(),
            kinds: Kind::ALL.to_vec(),
            part_chars: None,
            concurrency: None,
            spends_budget: true,
            excerpts_only: false,
        }
    }
}

impl Default for Profile {
    fn default() -> Self {
        Self::new("worker")
    }
}

/// A worker's unchecked answer to one assignment. The default says that nothing is relevant.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    /// The answer or, for a kind that writes, the text itself.
    pub answer: Option<String>,
    /// Where the sources support the answer, best first.
    pub evidence: Vec<Citation>,
    /// The items, when the assignment has a schema or labels.
    pub items: Vec<DraftItem>,
    /// The value of each row by its number, when the assignment asks about rows.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub rows: BTreeMap<String, Value>,
    /// Phrases to search for, when the worker was asked for some or wants more to read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub search: Vec<String>,
    /// What the worker wants to see before it answers, such as `{"grep": "retry"}`, where the assignment has
    /// [`rounds`](Assignment::rounds).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub look: Vec<Value>,
    /// Spans for the lead to see whole, such as `src/a.py:10-40`. Only text that the worker was given is shown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub show: Vec<String>,
    /// The arithmetic behind the answer's figures, which is then worked out and checked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub compute: Vec<crate::Formula>,
    /// The unit of each field, in the source's words, when one file's facts are asked for.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub units: BTreeMap<String, String>,
    /// What the worker could not settle.
    pub uncertainties: Vec<String>,
    /// The model that answered, where that is not the profile's.
    pub model: Option<String>,
    /// What the call used.
    pub usage: Usage,
}

impl Draft {
    /// A draft with this answer and no evidence yet.
    pub fn answer(text: impl Into<String>) -> Self {
        Self { answer: Some(text.into()), ..Self::default() }
    }

    /// Adds a few verbatim words of a source as evidence.
    #[must_use]
    pub fn cite(mut self, source: impl Into<String>, quote: impl Into<String>) -> Self {
        self.evidence.push(Citation::new(source, quote));
        self
    }
}

/// A worker's claim that a source holds these words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Citation {
    /// The name of a passage in the assignment.
    pub source: String,
    /// Verbatim words.
    pub quote: String,
    /// The byte in the passage's text from which to look, for a worker that knows where the words stand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<usize>,
}

impl Citation {
    /// These words, wherever the source first has them.
    pub fn new(source: impl Into<String>, quote: impl Into<String>) -> Self {
        Self { source: source.into(), quote: quote.into(), offset: None }
    }
}

/// One unchecked item of structured work.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct DraftItem {
    /// A value that fits the schema, or one of the labels.
    pub value: Value,
    /// The name of a passage in the assignment.
    pub source: String,
    /// Verbatim words that support the value.
    pub quote: String,
}

/// What model requests used. `None` is unknown, which is not zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// Tokens read by the model.
    pub input_tokens: Option<u64>,
    /// Tokens written by the model.
    pub output_tokens: Option<u64>,
    /// The service's own unit of cost.
    pub credits: Option<f64>,
}

impl Usage {
    /// The usage of no request at all.
    pub const ZERO: Self = Self { input_tokens: Some(0), output_tokens: Some(0), credits: Some(0.0) };

    /// The total of both. It is unknown where either is.
    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        let add = |a: Option<u64>, b: Option<u64>| Some(a?.saturating_add(b?));
        Self {
            input_tokens: add(self.input_tokens, other.input_tokens),
            output_tokens: add(self.output_tokens, other.output_tokens),
            credits: self.credits.zip(other.credits).map(|(a, b)| a + b),
        }
    }
}
