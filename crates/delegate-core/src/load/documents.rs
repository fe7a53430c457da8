//! Loads the files that a reader takes, from their kept text if there is one.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::kept::Key;
use super::{Loader, MAX_DOCUMENT_BYTES, Unmasked, read_bytes, with_line_ends_for};
use crate::sandbox::{ListedFile, Opener};
use crate::{Code, Document, Error, Kind, Progress, Reader, Result, RunOptions};

/// Tells a task's observer how many of its documents have been read.
pub(crate) struct Tally {
    options: RunOptions,
    done: AtomicUsize,
    all: usize,
}

impl Loader {
    /// With `raw`, a file is read as plain text unless it is of a kind whose text is kept, as a PDF's is.
    #[must_use]
    pub fn raw(self, raw: bool) -> Self {
        Self { is_raw: raw, ..self }
    }

    /// `None` for a file that is read as plain text.
    pub(crate) fn reader_of(&self, name: &str) -> Option<&dyn Reader> {
        let reader = self.readers.iter().map(Arc::as_ref).find(|reader| reader.reads(name))?;
        let keeps_markup = reader.is_markup(name) && !self.kind.is_reading();
        let is_read_raw = self.is_raw && reader.edition(name).is_none();
        (!keeps_markup && !is_read_raw).then_some(reader)
    }

    pub(crate) fn drops_markup(&self, name: &str) -> bool {
        self.reader_of(name).is_some_and(|reader| reader.is_markup(name))
    }

    /// Has the reading of the documents among `files` reported as progress.
    pub(crate) fn report_to(&mut self, options: &RunOptions, files: &[ListedFile]) {
        let all = files.iter().filter(|file| self.edition_of(file).is_some()).count();
        self.tally = (all > 0).then(|| Arc::new(Tally { options: options.clone(), done: AtomicUsize::new(0), all }));
    }

    /// A file's text for a search that masks only what it finds. It may or may not be masked already.
    pub(crate) fn searchable(&self, opener: &mut Opener, file: &ListedFile) -> Result<Document> {
        if self.is_searched_masked(file) {
            return Ok(self.load(opener, file)?.into_document());
        }
        match self.seen.as_ref().and_then(|seen| seen.held(file)) {
            Some(held) => Ok(held.document.clone()),
            None => self.read(opener, file),
        }
    }

    /// Whether [`searchable`](Self::searchable) gives this file's text masked.
    pub(crate) fn is_searched_masked(&self, file: &ListedFile) -> bool {
        self.edition_of(file).is_some()
    }

    /// `None` for a file whose text is never kept.
    pub(super) fn read_kept(&self, opener: &mut Opener, file: &ListedFile) -> Option<Result<Unmasked>> {
        let (reader, edition) = self.edition_of(file)?;
        let mut is_new = true;
        let unmasked = read_bytes(opener, file, MAX_DOCUMENT_BYTES, |_| Ok(())).and_then(|bytes| {
            let kept = self.kept.as_ref().map(|kept| (kept, Key::new(edition, &bytes)));
            if let Some(unmasked) = kept.as_ref().and_then(|(kept, key)| kept.get(key, self.wants_cells)) {
                is_new = false;
                return Ok(unmasked);
            }
            // Whatever the task is, the text is kept in one form.
            let document = with_line_ends_for(Kind::Extract, self.extract(reader, &file.name, bytes)?);
            let mut unmasked = Unmasked::new(&file.name, document);
            if let Some(Err(error)) = kept.map(|(kept, key)| kept.put(&key, &mut unmasked)) {
                tracing::debug!(%error, "a document's text was not kept");
            }
            Ok(unmasked)
        });
        if let Some(Tally { options, done, all }) = self.tally.as_deref() {
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            if is_new && done <= *all {
                options.report(Progress { done: 0, parts: 0, merging: false, documents: Some((done, *all)) });
            }
        }
        Some(unmasked)
    }

    pub(super) fn extract(&self, reader: &dyn Reader, name: &str, mut bytes: Vec<u8>) -> Result<Document> {
        // What the task's encoding cannot decode may name its own.
        if let Some(Ok((text, _))) = reader.is_markup(name).then(|| self.plain.decode(name, bytes.clone())) {
            bytes = text.into_bytes();
        }
        catch_unwind(AssertUnwindSafe(|| reader.read(name, bytes))).unwrap_or_else(|_| {
            Err(Error::refused(Code::Damaged, format!("Reading {name} broke off."), "Leave it out."))
        })
    }

    fn edition_of(&self, file: &ListedFile) -> Option<(&dyn Reader, &str)> {
        let reader = self.reader_of(&file.name)?;
        Some((reader, reader.edition(&file.name)?))
    }
}
