//! The stored results that a task builds on, or follows up.

use std::collections::HashSet;

use crate::display::shortened;
use crate::load::Unmasked;
use crate::store::{OriginFile, StoredResult};
use crate::{Code, Delegate, Error, Kind, Outcome, Result, Task, report};

#[derive(Default)]
pub(super) struct Earlier {
    pub ids: Vec<String>,
    /// The name and the text of a source for each result.
    pub drafts: Vec<(String, Unmasked)>,
    pub followed: Option<StoredResult>,
    files: Vec<OriginFile>,
}

impl Earlier {
    /// Refuses if a result has expired, or comes from a root that is no longer allowed.
    /// A follow-up with no sources of its own is given those of its result.
    pub fn of(delegate: &Delegate, task: &mut Task) -> Result<Self> {
        let mut earlier = Self::default();
        if let Some(id) = &task.after {
            let stored = delegate.result(id)?;
            if task.files.is_empty() && task.text.is_none() && !task.is_piped() {
                take_sources(task, &stored)?;
            }
            earlier.add_files(&stored);
            earlier.followed = Some(stored);
        }
        for id in &task.builds_on {
            if earlier.ids.contains(id) {
                continue;
            }
            let stored = delegate.result(id)?;
            earlier.drafts.push((name(id), Unmasked::of_text("", &text(&stored.outcome, task.kind), task.kind)));
            earlier.add_files(&stored);
            earlier.ids.push(id.clone());
        }
        Ok(earlier)
    }

    /// The new task did not mask these files, so it has nothing of theirs to restore.
    fn add_files(&mut self, stored: &StoredResult) {
        self.files.extend(stored.origin.files.iter().map(|file| OriginFile { redacted: 0, ..file.clone() }));
    }

    /// What the worker of a follow-up is told of its result, in about `room` bytes.
    pub fn told(&self, room: usize) -> Option<String> {
        let StoredResult { origin, outcome, .. } = self.followed.as_ref()?;
        let (question, answer) = (shortened(&origin.instruction, room / 4), shortened(&outcome.answer, room / 4));
        let (quotes, _) = report::entries(outcome, room / 2);
        let told = format!("Question: {question}\nAnswer: {answer}\nIts quotes:\n{quotes}");
        // The names of files are not masked in a result.
        Some(crate::Masker::default().text(told.trim_end()))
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

fn take_sources(task: &mut Task, StoredResult { origin, .. }: &StoredResult) -> Result<()> {
    if origin.named.is_empty() {
        let message = "That result was made from text that was given directly, which is not kept.";
        return Err(Error::refused(Code::NoSources, message, "Give the text again, or name files."));
    }
    task.workspace = Some(origin.workspace.clone().into());
    task.files.clone_from(&origin.named);
    task.exclude.extend_from_slice(&origin.exclude);
    task.encoding = task.encoding.take().or_else(|| origin.encoding.clone());
    task.raw |= origin.raw;
    Ok(())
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
