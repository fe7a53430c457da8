//! Reads a task's sources and turns them into assignments.

use super::earlier::Earlier;
use super::items::ItemRule;
use crate::display::{counted, source_name};
use crate::sandbox::{Gathered, gather};
use crate::split::{self, Piece};
use crate::store::Key;
use crate::{Assignment, Code, Delegate, Error, Kind, Passage, Profile, Result, Task};

/// The most sources to label in one call, so that the reply fits a small model's output limit.
const SOURCES_TO_LABEL: usize = 40;

/// A task that has been read and split.
pub(super) struct Job {
    pub input: Gathered,
    pub earlier: Earlier,
    /// What every assignment of the task shares.
    pub blank: Assignment,
    pub parts: Vec<Assignment>,
    pub keys: Vec<Key>,
    pub shape: Shape,
    pub encoding: Option<String>,
    pub no_cache: bool,
    /// Secrets masked in the sources and the instruction.
    pub redacted: usize,
}

/// How the answers to the parts become one result.
pub(super) enum Shape {
    /// One answer, merged by the worker.
    Answer,
    /// A list, merged without a model.
    Items(ItemRule),
    /// New text, in order. `code_draft` has no pieces.
    Text(Vec<Piece>),
}

impl Job {
    pub async fn read_and_split(delegate: &Delegate, task: &Task, rule: Option<ItemRule>) -> Result<Self> {
        let (sandbox, task, profile) = (delegate.sandbox(), task.clone(), delegate.profile().clone());
        let settings = delegate.settings();
        let (max_files, max_chars, part_chars) = (settings.max_files, settings.max_input_chars, settings.part_chars);
        let earlier = Earlier::of(delegate, &task)?;
        let job = tokio::task::spawn_blocking(move || {
            let input = gather(&sandbox, &task, &earlier.drafts, max_files, max_chars)?;
            Self::split(input, earlier, &task, rule, &profile, part_chars)
        });
        job.await
            .map_err(|error| Error::failed(Code::Io, format!("Reading the sources stopped: {error}."), "Try again."))?
    }

    fn split(
        input: Gathered,
        earlier: Earlier,
        task: &Task,
        rule: Option<ItemRule>,
        profile: &Profile,
        part_chars: usize,
    ) -> Result<Self> {
        let with_text: Vec<_> = split::with_text(&input.sources).cloned().map(Passage::whole).collect();
        let names_sources = !task.files.is_empty() || task.text.is_some() || !task.builds_on.is_empty();
        if with_text.is_empty() && (task.kind.is_reading() || (names_sources && task.kind.is_transforming())) {
            return Err(no_sources(&input));
        }
        let (parts, shape) = if task.kind == Kind::CodeDraft || with_text.is_empty() {
            if input.chars > part_chars {
                return Err(code_draft_too_large(input.chars, part_chars));
            }
            (vec![with_text], Shape::Text(Vec::new()))
        } else if task.kind.is_transforming() {
            let pieces = split::for_transforming(&input.sources, part_chars);
            (pieces.iter().filter_map(Piece::to_send).map(|passage| vec![passage]).collect(), Shape::Text(pieces))
        } else if profile.excerpts_only {
            (vec![with_text], Shape::Answer)
        } else {
            let max_sources = if task.labels.is_empty() { usize::MAX } else { SOURCES_TO_LABEL };
            (split::for_reading(&input.sources, part_chars, max_sources), rule.map_or(Shape::Answer, Shape::Items))
        };

        let blank = Assignment::for_task(task);
        let is_part = parts.len() > 1;
        let parts: Vec<_> =
            parts.into_iter().map(|passages| Assignment { passages, is_part, ..blank.clone() }).collect();
        let in_instruction = crate::mask(task.instruction.clone()).count();
        Ok(Self {
            keys: parts.iter().map(|part| Key::of_call(profile, part)).collect(),
            redacted: in_instruction + input.sources.iter().map(|source| source.redacted()).sum::<usize>(),
            encoding: task.encoding.clone(),
            no_cache: task.no_cache,
            input,
            earlier,
            blank,
            parts,
            shape,
        })
    }

    pub fn whole_sources(&self) -> Vec<Passage> {
        self.input.sources.iter().cloned().map(Passage::whole).collect()
    }

    pub fn may_merge(&self) -> bool {
        matches!(self.shape, Shape::Answer) && self.parts.len() > 1
    }
}

fn no_sources(input: &Gathered) -> Error {
    let (message, action) = match input.skipped.first() {
        Some(first) => (
            format!(
                "No source has text that can be sent: {} skipped, such as {} ({}).",
                counted(input.skipped.len(), "path"),
                source_name(&first.source),
                first.reason
            ),
            "Name hidden or ignored files one by one, and set `encoding` for files that are not UTF-8.",
        ),
        None if input.sources.is_empty() => {
            ("The task has no sources.".to_owned(), "Name files, folders or globs, or give text.")
        }
        None => ("The sources are empty.".to_owned(), "Check the paths."),
    };
    Error::refused(Code::NoSources, message, action)
}

fn code_draft_too_large(chars: usize, part_chars: usize) -> Error {
    Error::refused(
        Code::InputTooLarge,
        format!(
            "code_draft needs its sources in one part: they have {chars} characters, and part_chars is {part_chars}."
        ),
        "Name only the files that the code depends on, or do the work yourself.",
    )
}
