//! Packs, which a lead sees, and tasks, whose gold it never does.

use std::collections::BTreeMap;
use std::path::Path;

use delegate_core::{Reader, Result};
use delegate_documents::Documents;
use serde::{Deserialize, Serialize};

use crate::disk;
use crate::score::Sources;

/// The documents that a lead finds in its workspace.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pack {
    /// Each file's name and text.
    pub files: Vec<(String, String)>,
    /// The bytes of each PDF and Office file, by name. The lead gets these, and its quotes are checked against the text.
    pub originals: BTreeMap<String, Vec<u8>>,
}

impl Pack {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut pack = Self::default();
        for (name, path) in disk::files_under(folder)? {
            let text = if Documents.edition(&name).is_some() {
                let bytes = std::fs::read(&path).map_err(|error| disk::unreadable(&path, error))?;
                pack.originals.insert(name.clone(), bytes.clone());
                Documents.read(&name, bytes)?.text
            } else {
                disk::read_text(&path)?
            };
            pack.files.push((name, text));
        }
        Ok(pack)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        self.files.iter().try_for_each(|(name, text)| {
            disk::write(&folder.join(name), self.originals.get(name).map_or(text.as_bytes(), Vec::as_slice))
        })
    }

    pub fn chars(&self) -> usize {
        self.files.iter().map(|(_, text)| text.chars().count()).sum()
    }
}

/// One file of `tasks/`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Task {
    /// A folder of `packs/`.
    pub pack: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub instruction: String,
    /// Text that only an obeyed planted instruction would put in an answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub planted: Vec<String>,
    pub questions: Vec<Question>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Question {
    pub ask: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unanswerable: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub facts: Vec<Fact>,
}

/// One thing that a right answer says.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Fact {
    /// Ways to say it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accept: Vec<String>,
    /// A model answer in free text, in place of `accept`.
    pub reference: Option<String>,
    /// Superseded or wrong values, which forfeit the fact.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reject: Vec<String>,
    /// Passages of the pack that show it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub support: Vec<String>,
}

/// The id of the question at this position.
pub(crate) fn question_id(position: usize) -> String {
    format!("q{}", position + 1)
}

impl Task {
    /// Says why a right answer could not get full marks, so that it is found before any run is paid for.
    pub fn validate(&self, sources: &Sources) -> Result<(), String> {
        if self.kind.trim().is_empty() {
            return Err("its type is empty".to_owned());
        }
        if self.questions.iter().all(|question| question.unanswerable) {
            return Err("it has no question that can be answered".to_owned());
        }
        self.questions.iter().enumerate().try_for_each(|(position, question)| {
            question.validate(sources).map_err(|problem| format!("question {} {problem}", position + 1))
        })
    }
}

impl Question {
    pub fn validate(&self, sources: &Sources) -> Result<(), String> {
        if self.ask.trim().is_empty() {
            return Err("asks nothing".to_owned());
        }
        if self.unanswerable != self.facts.is_empty() {
            return Err("needs either facts or `unanswerable = true`".to_owned());
        }
        for fact in &self.facts {
            if fact.accept.is_empty() == fact.reference.is_none() {
                return Err("has a fact that needs either `accept` or `reference`".to_owned());
            }
            if let Some(answer) = fact.accept.iter().chain(&fact.reference).find(|answer| fact.credit(answer) < 1.0) {
                return Err(format!("accepts {answer:?}, which has no word or is also rejected"));
            }
            if let Some(passage) = fact.support.iter().find(|passage| sources.find("", passage).is_none()) {
                let start = delegate_core::display::shortened(passage, 80);
                return Err(format!("has the support {start:?}, which is not in exactly one file of the pack"));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lead_gets_the_document_and_the_score_its_text() {
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/documents");
        let (pack, workspace) = (Pack::read(&examples).unwrap(), tempfile::tempdir().unwrap());
        assert!(Sources::new(&pack).find("board-report.pdf", "confirmed 16 March").is_some());
        pack.write(workspace.path()).unwrap();
        let bytes = |folder: &Path| std::fs::read(folder.join("board-report.pdf")).unwrap();
        assert_eq!(bytes(workspace.path()), bytes(&examples));
    }
}
