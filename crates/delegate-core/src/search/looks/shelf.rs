//! The sources as looks see them: masked, and known only by their masked names.
//!
//! A look never opens a path of its own, so it can reach only what the task's listing allowed. It never sees text
//! before masking either, not even to pass over a file: which files matched would then confirm a guess at a secret.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use delegate_text::FileType;
use globset::GlobBuilder;
use rayon::prelude::*;

use crate::aliases::shown_name;
use crate::load::Corpus;
use crate::sandbox::Opener;
use crate::store::lock;
use crate::{Passage, Skipped, Stop};

/// The most masked text that is kept between looks. Further files are read again each time.
const MAX_KEPT_BYTES: usize = 128 << 20;

pub(in crate::search) struct Shelf {
    /// The number and the name of each source that has text.
    names: Vec<(usize, String)>,
    kept: Vec<OnceLock<Passage>>,
    kept_bytes: AtomicUsize,
    /// The sources that have been read as tables, by number.
    tables: Mutex<BTreeMap<usize, Passage>>,
}

impl Shelf {
    pub fn new(corpus: &Corpus, skipped: &[Skipped]) -> Self {
        let skipped: HashSet<_> = skipped.iter().map(|file| &*file.source).collect();
        let readable = (0..corpus.len()).into_par_iter().filter(|&number| !skipped.contains(corpus.name(number)));
        Self {
            names: readable.map(|number| (number, shown_name(corpus.name(number), &corpus.loader.known))).collect(),
            kept: vec![OnceLock::new(); corpus.len()],
            kept_bytes: AtomicUsize::new(0),
            tables: Mutex::default(),
        }
    }

    /// Has looks see a source as it was sent, even if its file has changed since.
    pub fn keep(&mut self, number: usize, whole: &Passage) {
        self.kept[number] = whole.clone().into();
    }

    /// The masked text of a source, unless it can no longer be read.
    pub fn load(&self, corpus: &Corpus, opener: &mut Opener, number: usize) -> Option<Passage> {
        if let Some(kept) = self.kept.get(number)?.get() {
            return Some(kept.clone());
        }
        let whole = corpus.load(opener, number).ok()?;
        let has_room = self.kept_bytes.fetch_add(whole.text().len(), Ordering::Relaxed) < MAX_KEPT_BYTES;
        Some(if has_room { self.kept[number].get_or_init(|| whole).clone() } else { whole })
    }

    /// A source whose document has its cells, unless its text is enough to find them.
    pub fn load_cells(&self, corpus: &Corpus, number: usize) -> crate::Result<Passage> {
        // Looks run side by side, and must not each read a large workbook.
        let mut tables = lock(&self.tables);
        if let Some(loaded) = tables.get(&number) {
            return Ok(loaded.clone());
        }
        let loaded = match (FileType::of(corpus.name(number)), self.kept[number].get()) {
            (FileType::Delimited, Some(kept)) => kept.clone(),
            (FileType::Delimited, None) => corpus.load(&mut corpus.loader.sandbox.opener(), number)?,
            _ => corpus.load_cells(number)?,
        };
        Ok(tables.entry(number).or_insert(loaded).clone())
    }

    pub fn loaded_tables(&self) -> Vec<Passage> {
        lock(&self.tables).values().cloned().collect()
    }

    /// What `visit` finds in each of these sources, on several threads. One that cannot be read gives `Err`.
    pub fn visit<T: Send>(
        &self,
        corpus: &Corpus,
        numbers: &[usize],
        stop: &Stop,
        visit: impl Fn(Passage) -> Option<T> + Sync,
    ) -> Vec<(usize, Result<T, Unloaded>)> {
        let one = |opener: &mut Opener, &number: &usize| {
            stop.check().ok()?;
            Some((number, self.load(corpus, opener, number).map(&visit).ok_or(Unloaded).transpose()?))
        };
        numbers.par_iter().map_init(|| corpus.loader.sandbox.opener(), one).flatten().collect()
    }

    /// Some sources as a corpus of their own, and the number that each of its sources has here.
    pub fn as_corpus(&self, corpus: &Corpus, numbers: &[usize]) -> (Corpus, Vec<usize>) {
        let (mut files, mut held) = (Vec::new(), Vec::new());
        for &number in numbers {
            let given = number.checked_sub(corpus.files.len()).map(|position| &corpus.held[position]);
            match self.kept[number].get().or(given) {
                Some(whole) => held.push((number, whole.clone())),
                None => files.push((number, corpus.files[number].clone())),
            }
        }
        let ((mut numbers, files), (held_numbers, held)): ((Vec<_>, _), (Vec<_>, _)) =
            (files.into_iter().unzip(), held.into_iter().unzip());
        numbers.extend(held_numbers);
        (Corpus { loader: corpus.loader.clone(), files, held }, numbers)
    }

    pub fn name(&self, number: usize) -> &str {
        self.names.binary_search_by_key(&number, |(own, _)| *own).map_or("", |at| &self.names[at].1)
    }

    fn numbers_where(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<usize> {
        self.names.iter().filter(|(_, name)| is_wanted(name)).map(|(number, _)| *number).collect()
    }

    /// The sources with this name or, if there is none, whose paths end in it. Ranges of one file share a name.
    pub fn named(&self, given: &str) -> Vec<usize> {
        let plain = plain_path(given);
        let exact = self.numbers_where(|name| name == given || name == plain);
        let end = format!("/{plain}");
        if exact.is_empty() { self.numbers_where(|name| name.ends_with(&end)) } else { exact }
    }

    /// The sources in a folder, or those that a name or a glob matches. `Err` says that there is none.
    pub fn within(&self, given: Option<&str>) -> Result<Vec<usize>, String> {
        let path = plain_path(given.unwrap_or_default());
        if matches!(&*path, "" | ".") {
            return Ok(self.numbers_where(|_| true));
        }
        let (folder, inner_folder) = (format!("{path}/"), format!("/{path}/"));
        let by_glob = |glob: &str| match GlobBuilder::new(glob).literal_separator(true).build() {
            Ok(glob) => {
                let glob = glob.compile_matcher();
                self.numbers_where(|name| glob.is_match(name))
            }
            Err(_) => Vec::new(),
        };
        let readings: [&dyn Fn() -> Vec<usize>; 4] = [
            &|| self.numbers_where(|name| name.starts_with(&folder)),
            &|| self.named(&path),
            &|| by_glob(&format!("**/{}", path.trim_start_matches('/'))),
            &|| self.numbers_where(|name| name.contains(&inner_folder)),
        ];
        readings.iter().map(|reading| reading()).find(|numbers| !numbers.is_empty()).ok_or_else(|| not_a_source(&path))
    }
}

/// A source that had text when the task began, and cannot be read now.
pub(in crate::search) struct Unloaded;

/// The same words for what is protected and for what does not exist, so that they confirm nothing.
pub(super) fn not_a_source(path: &str) -> String {
    format!("{path:?} is not among the sources. Outline a folder to see its files.")
}

pub(super) fn plain_path(given: &str) -> String {
    given.trim().replace('\\', "/").trim_start_matches("./").trim_end_matches('/').to_owned()
}
