//! Loads many files at once, within a task's limit.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::scan::too_much_to_search;
use super::{Loader, Source};
use crate::sandbox::{ListedFile, Opener};
use crate::store::lock;
use crate::{Code, Error, KnownSecrets, Passage, Result, Skipped, Stop};

/// Fewer plain files than this are read sooner than other threads would wake.
const FEW_FILES: usize = 32;
const FEW_BYTES: u64 = 1 << 20;

impl Loader {
    /// The masked text of each file that can be read, up to `max_chars` in all.
    pub fn passages(&self, files: &[ListedFile], max_chars: usize, stop: &Stop) -> Result<Vec<Passage>> {
        let (sources, _) = Self { max_chars, ..self.clone() }.load_all(files, 0, stop)?;
        Ok(sources.into_iter().map(Passage::whole).collect())
    }

    /// The sources of `files`, in order, and those that were skipped. `chars` are taken already.
    /// A file that the caller named and that cannot be read is an error. The loader learns their secrets.
    pub(crate) fn load_all(
        &mut self,
        files: &[ListedFile],
        chars: usize,
        stop: &Stop,
    ) -> Result<(Vec<Arc<Source>>, Vec<Skipped>)> {
        let (chars, max_chars) = (AtomicUsize::new(chars), self.max_chars);
        let add_to_size = |text: &str| {
            let own = text.chars().count();
            if chars.fetch_add(own, Ordering::Relaxed) + own > max_chars {
                Err(too_large(files, max_chars))
            } else {
                Ok(())
            }
        };
        add_to_size("")?;
        let read = self.map_files(files, |opener, file| {
            stop.check()?;
            match self.unmasked(opener, file) {
                // Of a file with ranges, only those count.
                Ok(unmasked) if self.ranges.has(&file.path) => Ok(Ok(unmasked)),
                Ok(unmasked) => add_to_size(&unmasked.document.text).map(|()| Ok(unmasked)),
                Err(error) if error.code == Code::InputTooLarge && self.reader_of(&file.name).is_none() => {
                    Err(too_large(files, max_chars))
                }
                // Of a folder of tables, one that cannot be read as a table must not go unanswered.
                Err(error) if file.is_named || error.code == Code::InvalidArgument => Err(error),
                Err(error) => Ok(Err(Skipped { source: file.name.clone(), reason: error.code.into() })),
            }
        })?;
        for (file, unmasked) in files.iter().zip(&read) {
            if let Ok(unmasked) = unmasked {
                unmasked.teach(&file.name, Arc::make_mut(&mut self.known));
            }
        }
        let (mut sources, mut skipped) = (Vec::with_capacity(files.len()), Vec::new());
        for (file, unmasked) in files.iter().zip(read) {
            match unmasked {
                Ok(unmasked) => sources.extend(self.ranges.cut(&file.path, self.mask(file, unmasked), self.kind)?),
                Err(left_out) => skipped.push(left_out),
            }
        }
        sources.iter().filter(|source| source.is_range()).try_for_each(|range| add_to_size(range.text()))?;
        Ok((sources, skipped))
    }

    /// Learns the secrets of files that are not all going to be loaded. One that cannot be read is passed over.
    pub(crate) fn learn_secrets(&mut self, files: &[ListedFile], stop: &Stop) -> Result<()> {
        let (learnt, chars) = (Mutex::new(KnownSecrets::default()), AtomicUsize::new(0));
        self.map_files(files, |opener, file| {
            stop.check()?;
            let Ok(unmasked) = self.unmasked(opener, file) else { return Ok(()) };
            if !unmasked.secrets.is_empty() {
                unmasked.teach(&file.name, &mut lock(&learnt));
            }
            let is_over = chars.fetch_add(unmasked.document.text.chars().count(), Ordering::Relaxed) > self.max_chars;
            if is_over { Err(too_much_to_search(self.max_chars)) } else { Ok(()) }
        })?;
        Arc::make_mut(&mut self.known).absorb(std::mem::take(&mut lock(&learnt)));
        Ok(())
    }

    /// What `visit` gives for each file, on several threads if that pays.
    fn map_files<T: Send>(
        &self,
        files: &[ListedFile],
        visit: impl Fn(&mut Opener, &ListedFile) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let documents = files.iter().filter(|file| self.is_document(&file.name));
        let bytes: u64 = files.iter().map(|file| file.bytes).sum();
        if files.len() > FEW_FILES || documents.count() > 1 || (files.len() > 1 && bytes > FEW_BYTES) {
            return files.par_iter().map_init(|| self.sandbox.opener(), &visit).collect();
        }
        let mut opener = self.sandbox.opener();
        files.iter().map(|file| visit(&mut opener, file)).collect()
    }
}

fn too_large(files: &[ListedFile], max_chars: usize) -> Error {
    let mut files: Vec<_> = files.iter().collect();
    files.sort_by_key(|file| std::cmp::Reverse(file.bytes));
    let largest: Vec<_> = files.iter().take(3).map(|file| format!("{} ({} bytes)", file.name, file.bytes)).collect();
    let action = if largest.is_empty() {
        "Send the text in several tasks.".to_owned()
    } else {
        format!("Name fewer files or a narrower glob. The largest: {}.", largest.join(", "))
    };
    Error::refused(
        Code::InputTooLarge,
        format!("The sources are over {max_chars} characters (max_input_chars)."),
        action,
    )
}
