//! What a lead asks for.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Each;

/// The longest instruction, in characters.
pub const MAX_INSTRUCTION_CHARS: usize = 6_000;

/// The sort of work in a task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", try_from = "String")]
pub enum Kind {
    /// Condense the sources.
    Summarize,
    /// Answer a question from the sources or, with a schema, list every matching item.
    #[default]
    Extract,
    /// Sort the sources into categories.
    Classify,
    /// Put the sources into another language.
    Translate,
    /// Restate the sources in another style.
    Rewrite,
    /// Draft code for the lead to review.
    CodeDraft,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 6] =
        [Self::Summarize, Self::Extract, Self::Classify, Self::Translate, Self::Rewrite, Self::CodeDraft];

    /// The name that commands, settings and JSON use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Summarize => "summarize",
            Self::Extract => "extract",
            Self::Classify => "classify",
            Self::Translate => "translate",
            Self::Rewrite => "rewrite",
            Self::CodeDraft => "code_draft",
        }
    }

    /// Whether the answer is about the sources, and so needs evidence. The other kinds write new text.
    pub fn is_reading(self) -> bool {
        matches!(self, Self::Summarize | Self::Extract | Self::Classify)
    }

    /// Whether each source comes back whole in another form.
    pub fn is_transforming(self) -> bool {
        matches!(self, Self::Translate | Self::Rewrite)
    }
}

/// How much harm a wrong answer could do. This is the caller's own claim: nothing checks it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", try_from = "String")]
pub enum Risk {
    /// A mistake is cheap and easy to notice. The only risk that is routed.
    #[default]
    Low,
    /// A mistake would cost real time or trust.
    Medium,
    /// Legal, medical, financial or security judgement, or an action.
    High,
}

impl Risk {
    /// Every risk.
    pub const ALL: [Self; 3] = [Self::Low, Self::Medium, Self::High];

    /// The name that commands and JSON use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

/// A word that is not a [`Kind`] or a [`Risk`].
#[derive(Debug, thiserror::Error)]
#[error("unknown {what} {given:?}; use one of: {choices}")]
pub struct UnknownName {
    what: &'static str,
    given: String,
    choices: String,
}

macro_rules! named_by_as_str {
    ($type:ty, $what:literal) => {
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.as_str())
            }
        }

        impl FromStr for $type {
            type Err = UnknownName;

            fn from_str(given: &str) -> Result<Self, UnknownName> {
                let name = given.trim().to_lowercase().replace('-', "_");
                Self::ALL.into_iter().find(|known| known.as_str() == name).ok_or_else(|| UnknownName {
                    what: $what,
                    given: given.chars().take(40).collect(),
                    choices: Self::ALL.map(Self::as_str).join(", "),
                })
            }
        }

        impl TryFrom<String> for $type {
            type Error = UnknownName;

            fn try_from(given: String) -> Result<Self, UnknownName> {
                given.parse()
            }
        }
    };
}

named_by_as_str!(Kind, "kind");
named_by_as_str!(Risk, "risk");

/// One bounded piece of text work. Its JSON form has the argument names of the MCP tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Task {
    /// What to do, in 1 to [`MAX_INSTRUCTION_CHARS`] characters.
    pub instruction: String,
    /// The sort of work.
    #[serde(default)]
    pub kind: Kind,
    /// The caller's claim about the harm of a wrong answer.
    #[serde(default)]
    pub risk: Risk,
    /// Files, folders and globs, absolute or relative to the workspace.
    #[serde(default)]
    pub files: Vec<String>,
    /// Globs of files to leave out.
    #[serde(default)]
    pub exclude: Vec<String>,
    /// Phrases in the sources' own words. Only the passages that best match them and the instruction are sent.
    #[serde(default)]
    pub search: Vec<String>,
    /// A source that is given directly. Evidence calls it `text`.
    pub text: Option<String>,
    /// Where relative paths start. The current folder, if absent.
    pub workspace: Option<PathBuf>,
    /// The JSON Schema of one item, or a string that holds it. With it, `extract` returns every matching item.
    pub schema: Option<Value>,
    /// With these, `classify` returns one of them for every source.
    #[serde(default)]
    pub labels: Vec<String>,
    /// With labels or a schema: one value for each row of a table.
    #[serde(default)]
    pub rows: bool,
    /// A regular expression. The task is done for every line that matches it.
    pub each_match: Option<String>,
    /// Whether the task is done for every file on its own.
    #[serde(default)]
    pub each_file: bool,
    /// The id of a result that this task follows up. Its sources are used if this task has none.
    pub after: Option<String>,
    /// The encoding of files that have no byte-order mark, such as `gbk`. UTF-8, if absent.
    pub encoding: Option<String>,
    /// Whether HTML and notebooks are read as they are written, for a question about their markup.
    #[serde(default)]
    pub raw: bool,
    /// Asks the worker even if the answer is cached.
    #[serde(default)]
    pub no_cache: bool,
    /// The ids of stored results that become further sources. The new result is hidden whenever one
    /// of their files is no longer allowed.
    #[serde(skip)]
    pub builds_on: Vec<String>,
    #[serde(skip)]
    pub(crate) piped: Option<crate::piped::Piped>,
}

impl Task {
    /// A low-risk task with no sources yet.
    pub fn new(kind: Kind, instruction: impl Into<String>) -> Self {
        Self { kind, instruction: instruction.into(), ..Self::default() }
    }

    /// Adds a file, a folder or a glob.
    #[must_use]
    pub fn file(mut self, path: impl AsRef<Path>) -> Self {
        self.files.push(path.as_ref().to_string_lossy().into_owned());
        self
    }

    /// Leaves out the files that a glob matches.
    #[must_use]
    pub fn exclude(mut self, glob: impl Into<String>) -> Self {
        self.exclude.push(glob.into());
        self
    }

    /// Adds a phrase to search for.
    #[must_use]
    pub fn search(mut self, phrase: impl Into<String>) -> Self {
        self.search.push(phrase.into());
        self
    }

    /// Asks for a label, or a schema's fields, for each row of a table.
    #[must_use]
    pub fn rows(mut self) -> Self {
        self.rows = true;
        self
    }

    /// Does the task for every line that matches a regular expression.
    #[must_use]
    pub fn each_match(mut self, pattern: impl Into<String>) -> Self {
        self.each_match = Some(pattern.into());
        self
    }

    /// Does the task for every file on its own.
    #[must_use]
    pub fn each_file(mut self) -> Self {
        self.each_file = true;
        self
    }

    /// Makes the task a follow-up to the result with this id.
    #[must_use]
    pub fn after(mut self, id: impl Into<String>) -> Self {
        self.after = Some(id.into());
        self
    }

    /// What the task is done for one at a time, if anything.
    pub fn each(&self) -> Option<Each> {
        self.each_match.as_ref().map(|_| Each::Match).or(self.each_file.then_some(Each::File))
    }

    /// Sets a source that is given directly.
    #[must_use]
    pub fn text(mut self, text: impl Into<String>) -> Self {
        self.text = Some(text.into());
        self
    }

    /// Sets a log of any size, plain or gzip, that is folded as it is read. It stands in place of
    /// [`text`](Self::text), serves one run, and goes only with a question: no schema, labels or writing.
    #[must_use]
    pub fn piped(mut self, log: impl std::io::Read + Send + 'static) -> Self {
        self.piped = Some(crate::piped::Piped::new(log));
        self
    }

    /// Whether a log is [piped](Self::piped) in.
    pub fn is_piped(&self) -> bool {
        self.piped.is_some()
    }

    /// Whether it asks about its sources, and wants one answer.
    pub fn is_question(&self) -> bool {
        self.kind.is_reading() && self.labels.is_empty() && self.item_schema().is_none() && self.each().is_none()
    }

    /// Sets where relative paths start.
    #[must_use]
    pub fn workspace(mut self, folder: impl Into<PathBuf>) -> Self {
        self.workspace = Some(folder.into());
        self
    }

    /// Sets the risk.
    #[must_use]
    pub fn risk(mut self, risk: Risk) -> Self {
        self.risk = risk;
        self
    }

    /// Sets the JSON Schema of one extracted item.
    #[must_use]
    pub fn schema(mut self, schema: Value) -> Self {
        self.schema = Some(schema);
        self
    }

    /// Sets the labels to classify with.
    #[must_use]
    pub fn labels(mut self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.labels = labels.into_iter().map(Into::into).collect();
        self
    }

    /// The schema itself. Some hosts cannot declare a free-form object, and pass it as JSON text.
    pub(crate) fn item_schema(&self) -> Option<Value> {
        crate::Schema::as_given(self.schema.as_ref()?)
    }
}
