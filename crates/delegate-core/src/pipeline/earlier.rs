//! The stored results that a task builds on.

use std::collections::HashSet;

use crate::load::Unmasked;
use crate::store::OriginFile;
use crate::{Delegate, Kind, Outcome, Result, Task, report};

#[derive(Default)]
pub(super) struct Earlier {
    pub ids: Vec<String>,
    /// The name and the text of a source for each result.
    pub drafts: Vec<(String, Unmasked)>,
    files: Vec<OriginFile>,
}

impl Earlier {
    /// Refuses if a result has expired, or comes from a root that is no longer allowed.
    pub fn of(delegate: &Delegate, task: &Task) -> Result<Self> {
        let mut earlier = Self::default();
        for id in &task.builds_on {
            if earlier.ids.contains(id) {
                continue;
            }
            let stored = delegate.result(id)?;
            earlier.drafts.push((name(id), Unmasked::of_text("", &text(&stored.outcome, task.kind), task.kind)));
            // The new task did not mask these files, so it has nothing of theirs to restore.
            earlier.files.extend(stored.origin.files.into_iter().map(|file| OriginFile { redacted: 0, ..file }));
            earlier.ids.push(id.clone());
        }
        Ok(earlier)
    }

    /// The task's `own` files and then those behind the earlier results, so that revoking any hides the new result.
    pub fn after(&self, mut own: Vec<OriginFile>) -> Vec<OriginFile> {
        if self.files.is_empty() {
            return own;
        }
        let (mut paths, mut names): (HashSet<_>, HashSet<_>) =
            own.iter().map(|file| (file.path.clone(), file.name.clone())).unzip();
        for mut file in self.files.iter().filter(|file| paths.insert(file.path.clone())).cloned() {
            // Another workspace may have a different file of the same name.
            if !names.insert(file.name.clone()) {
                file.name = dunce::simplified(&file.path).display().to_string();
            }
            own.push(file);
        }
        own
    }
}

/// A name that shows, in evidence, that the words are not from one of the user's files.
pub(super) fn name(id: &str) -> String {
    format!("draft {id}")
}

/// The answer with its verified quotes. What is to be translated or rewritten is the answer alone.
pub(super) fn text(outcome: &Outcome, reader: Kind) -> String {
    let (entries, _) = report::entries(outcome, report::WHOLE);
    if reader.is_transforming() || entries.is_empty() {
        outcome.answer.clone()
    } else {
        format!("{}\n\nVerified quotes:\n{entries}", outcome.answer)
    }
}
