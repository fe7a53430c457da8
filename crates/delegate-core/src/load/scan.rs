//! Passes over more files than can be held at once.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::{Loader, Source, Unmasked, with_line_ends_for};
use crate::sandbox::{ListedFile, Opener};
use crate::store::lock;
use crate::{Code, Document, Error, Passage, Result, Skipped, Stop};

/// What a task searches. Sources are numbered: the files first, and then the passages.
pub(crate) struct Corpus {
    /// Its `max_chars` bounds all the files together.
    pub loader: Loader,
    pub files: Vec<ListedFile>,
    /// Text that is in memory already.
    pub held: Vec<Passage>,
}

impl Corpus {
    pub fn len(&self) -> usize {
        self.files.len() + self.held.len()
    }

    pub fn name(&self, number: usize) -> &str {
        self.files.get(number).map_or_else(|| self.held[number - self.files.len()].name(), |file| &file.name)
    }

    /// The masked text of one source.
    pub fn load(&self, opener: &mut Opener, number: usize) -> Result<Passage> {
        match self.files.get(number) {
            Some(file) => Ok(Passage::whole(self.loader.load(opener, file)?)),
            None => Ok(self.held[number - self.files.len()].clone()),
        }
    }

    /// The same, read again with its cells. A cell that displays a rounded figure has all of it.
    pub fn load_cells(&self, number: usize) -> Result<Passage> {
        let held = number.checked_sub(self.files.len()).map(|position| &self.held[position]);
        let file = match held.map(|held| (held, held.path())) {
            None => self.files[number].clone(),
            Some((held, Some(path))) => ListedFile { name: held.name().to_owned(), ..self.loader.find(path)? },
            Some((held, None)) => return Ok(held.clone()),
        };
        let loader = Loader { wants_cells: true, seen: None, ..self.loader.clone() };
        let unmasked = loader.unmasked(&mut loader.sandbox.opener(), &file)?;
        let whole = Arc::new(unmasked.mask_keeping_figures(file.name, file.path.as_path().to_owned(), &loader.known));
        let range = held.filter(|held| held.source.is_range()).map(Passage::lines);
        Ok(range.map_or_else(
            || Passage::whole(whole.clone()),
            |(first, last)| Passage::whole(Source::part_of(&whole, first..=last)),
        ))
    }
}

/// What a scan came across.
#[derive(Default)]
pub(crate) struct Census {
    pub files: usize,
    pub chars: usize,
    pub skipped: Vec<Skipped>,
    /// The numbers of the documents of which some part gave no text.
    pub with_gaps: Vec<usize>,
    is_taken: bool,
    /// Why the scan was given up.
    failure: Option<Error>,
}

/// The sources of a searched task. They may be far too large to hold at once.
pub struct Sources<'a> {
    corpus: &'a Corpus,
    stop: &'a Stop,
    census: Mutex<Census>,
    /// Is shown the number and the text of each file that is scanned, **which may not be masked yet**.
    onlooker: &'a (dyn Fn(usize, &str) + Sync),
}

impl<'a> Sources<'a> {
    pub(crate) fn new(corpus: &'a Corpus, stop: &'a Stop, onlooker: &'a (dyn Fn(usize, &str) + Sync)) -> Self {
        Self { corpus, stop, census: Mutex::default(), onlooker }
    }

    /// Calls `visit` with the number, the name and the masked text of each source, on several
    /// threads. What it returns comes back in the order of the numbers.
    pub fn scan<T: Send>(&self, visit: impl Fn(usize, &str, &str) -> T + Sync) -> Vec<T> {
        let masked = |number, file: &ListedFile, document: Document| {
            if self.corpus.loader.is_searched_masked(file) {
                return visit(number, &file.name, &document.text);
            }
            let loader = &self.corpus.loader;
            let source = loader.mask(file, Unmasked::new(&file.name, with_line_ends_for(loader.kind, document)));
            visit(number, source.name(), source.text())
        };
        let of_files = self.skim(masked);
        let of_held =
            (of_files.len()..).zip(&self.corpus.held).map(|(number, held)| visit(number, held.name(), held.text()));
        of_files.into_iter().flatten().chain(of_held).collect()
    }

    /// Calls `visit` with each file's text **which may not be masked yet**. A file that cannot be read gives `None`.
    pub(crate) fn skim<T: Send>(&self, visit: impl Fn(usize, &ListedFile, Document) -> T + Sync) -> Vec<Option<T>> {
        let Corpus { loader, files, held } = self.corpus;
        let chars = AtomicUsize::new(held.iter().map(|held| held.text().chars().count()).sum());
        *lock(&self.census) = Census { is_taken: true, ..Census::default() };
        let read = |opener: &mut Opener, number: usize, file: &ListedFile| -> Result<Option<T>> {
            self.stop.check()?;
            let document = match loader.searchable(opener, file) {
                Ok(document) => document,
                Err(error) if file.is_named => return Err(error),
                Err(error) => {
                    lock(&self.census).skipped.push(Skipped { source: file.name.clone(), reason: error.code.into() });
                    return Ok(None);
                }
            };
            let own_chars = document.text.chars().count();
            if chars.fetch_add(own_chars, Ordering::Relaxed) + own_chars > loader.max_chars {
                return Err(too_much_to_search(loader.max_chars));
            }
            if !document.gaps.is_empty() {
                lock(&self.census).with_gaps.push(number);
            }
            (self.onlooker)(number, &document.text);
            Ok(Some(visit(number, file, document)))
        };
        let numbered = files.par_iter().enumerate();
        let visited: Result<Vec<_>> = numbered
            .map_init(|| loader.sandbox.opener(), |opener, (number, file)| read(opener, number, file))
            .collect();
        let mut census = lock(&self.census);
        census.files = self.corpus.len() - census.skipped.len();
        census.chars = chars.into_inner();
        visited.map_err(|failure| census.failure = Some(failure)).unwrap_or_default()
    }

    /// Calls `visit` with the masked text of some sources, on several threads. One that can no longer be read gives `None`.
    pub(crate) fn visit_masked<T: Send>(
        &self,
        numbers: &[usize],
        visit: impl Fn(&Passage) -> T + Sync,
    ) -> Vec<Option<T>> {
        let load = |opener: &mut Opener, number| self.stop.check().and_then(|()| self.corpus.load(opener, number)).ok();
        let opener = || self.corpus.loader.sandbox.opener();
        numbers
            .par_iter()
            .map_init(opener, |opener, &number| load(opener, number).map(|passage| visit(&passage)))
            .collect()
    }

    /// Scans the files unless a selector has, as one with an index of its own need not.
    pub(crate) fn scan_if_unscanned(&self) {
        let is_scanned = lock(&self.census).is_taken;
        if !is_scanned {
            self.skim(|_, _, _| ());
        }
    }

    pub(crate) fn corpus(&self) -> &Corpus {
        self.corpus
    }

    /// What the last scan came across, unless it was given up.
    pub(crate) fn finish(self) -> Result<Census> {
        self.stop.check()?;
        let mut census = std::mem::take(&mut *lock(&self.census));
        census.skipped.sort_by(|a, b| a.source.cmp(&b.source));
        census.with_gaps.sort_unstable();
        census.failure.take().map_or(Ok(census), Err)
    }
}

pub(super) fn too_much_to_search(max_chars: usize) -> Error {
    Error::refused(
        Code::InputTooLarge,
        format!("The sources are over {max_chars} characters, too many even to search (max_search_chars)."),
        "Name a subfolder or a narrower glob, or `exclude` some.",
    )
}
