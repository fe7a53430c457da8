//! Loads many files at once, within a task's limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::{Loader, Source};
use crate::sandbox::{Found, Opener};
use crate::{Code, Error, Passage, Result, Skipped, Stop};

/// Fewer plain files than this are read sooner than other threads would wake.
const FEW_FILES: usize = 32;

impl Loader {
    /// The masked text of each file that can be read, up to `max_chars` in all.
    pub fn passages(&self, files: &[Found], max_chars: usize, stop: &Stop) -> Result<Vec<Passage>> {
        let (sources, _) = Self { max_chars, ..self.clone() }.load_all(files, 0, stop)?;
        Ok(sources.into_iter().map(Passage::whole).collect())
    }

    /// The sources of `files`, in order, and those that were skipped. `chars` are taken already.
    /// A file that the caller named and that cannot be read is an error.
    pub(crate) fn load_all(
        &self,
        files: &[Found],
        chars: usize,
        stop: &Stop,
    ) -> Result<(Vec<Arc<Source>>, Vec<Skipped>)> {
        let chars = AtomicUsize::new(chars);
        let check_size = || match chars.load(Ordering::Relaxed) > self.max_chars {
            true => Err(too_large(files, self.max_chars)),
            false => Ok(()),
        };
        let load = |opener: &mut Opener, file: &Found| {
            stop.check().and_then(|()| check_size())?;
            match self.load_wanted(opener, file) {
                Ok(wanted) => {
                    chars.fetch_add(wanted.iter().map(|source| source.text().chars().count()).sum(), Ordering::Relaxed);
                    Ok(Ok(wanted))
                }
                Err(error) if error.code == Code::InputTooLarge && self.reader_of(&file.name).is_none() => {
                    Err(too_large(files, self.max_chars))
                }
                Err(error) if file.is_named => Err(error),
                Err(error) => Ok(Err(Skipped { source: file.name.clone(), reason: error.code.into() })),
            }
        };
        let documents = files.iter().filter(|file| self.reader_of(&file.name).is_some());
        let loaded: Result<Vec<_>> = if files.len() > FEW_FILES || documents.count() > 1 {
            files.par_iter().map_init(|| self.sandbox.opener(), load).collect()
        } else {
            let mut opener = self.sandbox.opener();
            files.iter().map(|file| load(&mut opener, file)).collect()
        };
        let (mut sources, mut skipped) = (Vec::with_capacity(files.len()), Vec::new());
        for file in loaded? {
            match file {
                Ok(wanted) => sources.extend(wanted),
                Err(left_out) => skipped.push(left_out),
            }
        }
        check_size().map(|()| (sources, skipped))
    }
}

fn too_large(files: &[Found], max_chars: usize) -> Error {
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
