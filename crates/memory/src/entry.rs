//! What memory gives back.

use serde::Serialize;

/// One thing that was recalled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// What to cite it by, and to forget it by.
    pub id: String,
    /// What it is.
    pub kind: EntryKind,
    /// When it was last saved, in milliseconds since 1970.
    pub created_ms: i64,
    /// Its text or, for a result, the instruction.
    pub text: String,
    /// A result's answer: a worker's own words, and so a draft to judge.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// A result's quotes, at the lines where they stand now.
    pub evidence: Vec<Quote>,
    /// The files that have changed since a result was made. Its quotes still stand, but its answer may not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
    /// Its row in the store.
    #[serde(skip)]
    pub(crate) number: i64,
    /// Whether it is a result that no model had a hand in.
    #[serde(skip)]
    pub(crate) is_excerpts: bool,
}

/// The kinds of [`Entry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    /// Saved on request, and kept until it is forgotten.
    Note,
    /// Left for the next conversation.
    Handoff,
    /// The result of a delegated task.
    Result,
    /// What the user typed, if `keep_prompts` is on.
    Prompt,
}

impl EntryKind {
    pub(crate) const ALL: [Self; 4] = [Self::Note, Self::Handoff, Self::Result, Self::Prompt];

    /// Its name in JSON, in reports and in the store. An id starts with the same letter.
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Handoff => "handoff",
            Self::Result => "result",
            Self::Prompt => "prompt",
        }
    }

    pub(crate) fn of_id(id: &str) -> Option<Self> {
        let (letter, digits) = id.split_once('-')?;
        let is_id = digits.len() == 16 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        Self::ALL.into_iter().find(|kind| is_id && kind.letter() == letter)
    }

    pub(crate) fn letter(self) -> &'static str {
        &self.name()[..1]
    }
}

/// A file's own text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Quote {
    /// The file's path: relative to the folder that asked if it lies there, else absolute.
    pub source: String,
    /// The first line, counting from 1.
    pub line: usize,
    /// The last line.
    pub end_line: usize,
    /// The text.
    pub quote: String,
}

/// An id as people paste it, in brackets or capitals, made plain.
pub(crate) fn plain_id(id: &str) -> String {
    id.trim().trim_matches(['[', ']']).to_ascii_lowercase()
}

/// A hash of several texts, which keeps their boundaries.
pub(crate) fn digest<'a>(texts: impl IntoIterator<Item = &'a str>) -> [u8; 16] {
    let mut hasher = blake3::Hasher::new();
    for text in texts {
        hasher.update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
    }
    let mut digest = [0; 16];
    hasher.finalize_xof().fill(&mut digest);
    digest
}
