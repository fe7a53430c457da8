//! A task with its sources: what every way of working starts from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::earlier::Earlier;
use crate::display::{counted, source_name};
use crate::load::{Loader, Ranges, Source, Unmasked};
use crate::sandbox::{Ignored, ListedFile, unreadable};
use crate::settings::expand_home;
use crate::{Assignment, Code, Delegate, Document, Error, Passage, Result, RunOptions, Skipped, Stop, Task};

/// What evidence calls the source that was given directly.
pub(crate) const TEXT_NAME: &str = "text";

pub(crate) struct Job {
    pub delegate: Delegate,
    pub task: Task,
    pub options: RunOptions,
    /// What every assignment of the task shares.
    pub blank: Assignment,
    pub workspace: PathBuf,
    pub loader: Loader,
    /// The files that the task comes to. Listing has read none of them.
    pub files: Vec<ListedFile>,
    /// The sources that are not files: the task's text, and the results that it builds on.
    pub given: Vec<Arc<Source>>,
    /// The sources that have been loaded and kept.
    pub sources: Vec<Arc<Source>>,
    pub skipped: Vec<Skipped>,
    pub ignored: Ignored,
    /// How many of those the listing left out.
    skipped_in_listing: usize,
    /// Whether the files were searched, so that `sources` holds only those of the first calls.
    pub is_searched: bool,
    /// Whether some file is read without its markup.
    pub(super) drops_markup: bool,
    /// Raised at the deadline, or when the task is cancelled.
    pub stop: Stop,
    pub(super) earlier: Earlier,
    /// The task's text, and how many secrets were known when that and the instruction were last masked.
    text: Option<Unmasked>,
    secrets_known: Option<usize>,
}

impl Job {
    pub(super) fn list(
        delegate: Delegate,
        mut task: Task,
        options: RunOptions,
        max_files: usize,
        stop: &Stop,
    ) -> Result<Self> {
        let earlier = Earlier::of(&delegate, &mut task)?;
        let mut loader = delegate.loader(task.kind, task.encoding.as_deref())?.raw(task.raw);
        let folder = task.workspace.as_deref().filter(|path| !path.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let workspace = std::path::absolute(expand_home(folder)).map_err(|error| unreadable(folder, &error))?;
        let (patterns, ranges) = Ranges::split_off(&loader.sandbox, &workspace, &task.files)?;
        (loader.ranges, loader.wants_cells) = (ranges, task.rows);
        let mut listing = loader.sandbox.list(&workspace, &patterns, &task.exclude, max_files, stop)?;
        loader.report_to(&options, &listing.files);

        let text = task.text.as_deref().map(|text| text.trim_start_matches('\u{FEFF}')).filter(|text| !text.is_empty());
        let text = text.map(|text| loader.examine(TEXT_NAME, Document::new(text))).transpose()?;
        let known = Arc::make_mut(&mut loader.known);
        Unmasked::of_text("", &task.instruction, task.kind).teach("", known);
        if let Some(text) = &text {
            text.teach(TEXT_NAME, known);
            for namesake in listing.files.iter_mut().filter(|file| file.name == TEXT_NAME) {
                namesake.name = format!("./{TEXT_NAME}");
            }
        }
        let mut job = Self {
            blank: Assignment {
                earlier: earlier.told(delegate.settings().part_chars / 6),
                ..Assignment::for_task(&task)
            },
            drops_markup: listing.files.iter().any(|file| loader.drops_markup(&file.name)),
            skipped_in_listing: listing.skipped.len(),
            files: listing.files,
            skipped: listing.skipped,
            ignored: listing.ignored,
            sources: Vec::new(),
            is_searched: false,
            stop: stop.clone(),
            delegate,
            task,
            options,
            workspace,
            loader,
            given: Vec::new(),
            earlier,
            text,
            secrets_known: None,
        };
        job.mask_own_texts();
        if let Some(told) = &job.blank.earlier {
            job.delegate.screen_sources(&job.task, &[Passage::composed("earlier result", told.clone())])?;
        }
        Ok(job)
    }

    /// Masks what the caller wrote, and does so again whenever the loader has learnt further secrets.
    pub fn mask_own_texts(&mut self) {
        let known = &self.loader.known;
        if self.secrets_known.replace(known.len()) == Some(known.len()) {
            return;
        }
        let Assignment { instruction, search, labels, schema, earlier, .. } = &mut self.blank;
        let asked = serde_json::json!([labels, schema]).to_string();
        let mut texts: Vec<_> = search.iter_mut().chain(labels).chain([instruction]).chain(earlier).collect();
        schema.iter_mut().for_each(|schema| add_free_texts(schema, "", &mut texts));
        crate::Masker::recurring(texts, &asked, known);
        let text = self.text.clone().map(|text| text.mask(TEXT_NAME.to_owned(), None, known));
        let drafts = self.earlier.drafts.iter().map(|(name, draft)| draft.clone().mask(name.clone(), None, known));
        self.given = text.into_iter().chain(drafts).map(Arc::new).collect();
    }

    /// Loads every source, and gives each whole.
    pub fn read_all(&mut self) -> Result<Vec<Passage>> {
        if self.has_too_many_files() {
            let message = format!("The task has {}, more than max_files.", counted(self.files.len(), "file"));
            return Err(Error::refused(Code::InputTooLarge, message, "Name fewer."));
        }
        let given_chars = self.given.iter().map(|source| source.text().chars().count()).sum();
        let (sources, skipped) = self.loader.load_all(&self.files, given_chars, &self.stop)?;
        self.mask_own_texts();
        self.sources = [sources, self.given.clone()].concat();
        self.skipped.splice(self.skipped_in_listing.., skipped);

        let needs_text = self.task.kind.is_reading() || self.task.kind.is_transforming();
        if needs_text && self.sources.iter().all(|source| source.text().trim().is_empty() && source.gaps().is_empty()) {
            return Err(self.no_sources(&[]));
        }
        Ok(self.sources.iter().cloned().map(Passage::whole).collect())
    }

    /// Forgets what was read, because the sources are searched after all.
    pub fn start_search(&mut self) {
        self.is_searched = true;
        self.loader.seen.get_or_insert_default();
        self.sources.clear();
        self.skipped.truncate(self.skipped_in_listing);
    }

    /// Whether there are more files than may be read whole. A search may list more.
    pub fn has_too_many_files(&self) -> bool {
        self.files.len() > self.delegate.settings().max_files
    }

    /// A follow-up often leaves out its subject, which the earlier question names.
    pub fn question_to_rank_by(&self) -> String {
        let earlier = self.earlier.followed.iter().map(|stored| &*stored.origin.instruction);
        Vec::from_iter([&*self.blank.instruction].into_iter().chain(earlier)).join("\n")
    }

    pub fn part_chars(&self) -> usize {
        self.delegate.settings().part_chars
    }

    /// Secrets masked in the sources, the instruction, the labels and the schema.
    pub(super) fn redacted(&self) -> usize {
        let in_sources: usize = self.sources.iter().map(|source| source.redacted()).sum();
        let asked = serde_json::json!([self.blank.instruction, self.blank.labels, self.blank.schema]).to_string();
        let held_before = crate::masks_in(&self.task.instruction).count();
        in_sources + crate::masks_in(&asked).count().saturating_sub(held_before)
    }

    /// The refusal of a task with nothing to read. `also_skipped` were left out besides its own.
    pub fn no_sources(&self, also_skipped: &[Skipped]) -> Error {
        let (message, action) = match self.skipped.first().or(also_skipped.first()) {
            Some(first) => (
                format!(
                    "No source has text that can be sent: {} skipped, such as {} ({}).",
                    counted(self.skipped.len() + also_skipped.len(), "path"),
                    source_name(&first.source),
                    first.reason
                ),
                "Name hidden or ignored files one by one, and set `encoding` for files that are not UTF-8.",
            ),
            None if self.sources.is_empty() && !self.task.exclude.is_empty() => {
                ("`exclude` leaves no source.".to_owned(), "Exclude less.")
            }
            None if self.sources.is_empty() => {
                ("The task has no sources.".to_owned(), "Name files, folders or globs, or give text.")
            }
            None => ("The sources are empty.".to_owned(), "Check the paths."),
        };
        let ignored = self.ignored.note().map(|note| format!(" {note}")).unwrap_or_default();
        Error::refused(Code::NoSources, message + &ignored, action)
    }
}

/// The strings of a schema that its author worded, as opposed to those such as a type's name.
fn add_free_texts<'a>(value: &'a mut Value, key: &str, texts: &mut Vec<&'a mut String>) {
    match value {
        Value::String(text) if !matches!(key, "type" | "required" | "format" | "pattern" | "$ref") => texts.push(text),
        Value::Array(values) => values.iter_mut().for_each(|value| add_free_texts(value, key, texts)),
        Value::Object(members) => members.iter_mut().for_each(|(key, value)| add_free_texts(value, key, texts)),
        _ => {}
    }
}
