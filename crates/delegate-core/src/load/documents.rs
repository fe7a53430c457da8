//! Loads the files that a reader takes, from their kept text if there is one.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::kept::Keys;
use super::{Loader, MAX_DOCUMENT_BYTES, Source, read_bytes};
use crate::sandbox::{Found, Opener};
use crate::{Code, Document, Error, Progress, Reader, Result, RunOptions};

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
    pub(crate) fn report_to(&mut self, options: &RunOptions, files: &[Found]) {
        let all = files.iter().filter(|file| self.edition_of(file).is_some()).count();
        self.tally = (all > 0).then(|| Arc::new(Tally { options: options.clone(), done: AtomicUsize::new(0), all }));
    }

    /// A file's text for a search that masks only what it finds. It may or may not be masked already.
    pub(crate) fn searchable(&self, opener: &mut Opener, file: &Found) -> Result<Document> {
        match self.load_kept(opener, file) {
            Some(source) => source.map(Source::into_document),
            None => self.unmasked(opener, file),
        }
    }

    /// Whether [`searchable`](Self::searchable) gives this file's text masked.
    pub(crate) fn is_searched_masked(&self, file: &Found) -> bool {
        self.edition_of(file).is_some()
    }

    /// `None` for a file whose text is never kept.
    pub(super) fn load_kept(&self, opener: &mut Opener, file: &Found) -> Option<Result<Source>> {
        let (reader, edition) = self.edition_of(file)?;
        let path = file.path.as_path();
        let mut is_new = true;
        let source = read_bytes(opener, file, MAX_DOCUMENT_BYTES, |_| Ok(())).and_then(|bytes| {
            let kept = self.kept.as_ref().map(|kept| (kept, Keys::new(edition, path, &bytes)));
            if let Some((document, redacted)) = kept.as_ref().and_then(|(kept, keys)| kept.get(keys)) {
                is_new = false;
                return Ok(Source::masked_before(file.name.clone(), path.to_owned(), document, redacted));
            }
            let document = self.extract(reader, &file.name, bytes)?;
            // Whatever the task is, the text is kept in one form.
            let source = Source::new(file.name.clone(), Some(path.to_owned()), document, crate::Kind::Extract);
            if let Some(Err(error)) = kept.map(|(kept, keys)| kept.put(&keys, &source)) {
                tracing::debug!(%error, "a document's text was not kept");
            }
            Ok(source)
        });
        if let Some(Tally { options, done, all }) = self.tally.as_deref() {
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            if is_new && done <= *all {
                options.report(Progress { done: 0, parts: 0, merging: false, documents: Some((done, *all)) });
            }
        }
        Some(source)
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

    fn edition_of(&self, file: &Found) -> Option<(&dyn Reader, &str)> {
        let reader = self.reader_of(&file.name)?;
        Some((reader, reader.edition(&file.name)?))
    }
}
