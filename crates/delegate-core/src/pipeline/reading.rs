//! How a way of working reads its task's sources: whole, some of them, or a block at a time.
//!
//! Every call here blocks. What is read is masked, and counts among the sources of the result.

use std::path::Path;
use std::sync::Arc;

use super::job::TEXT_NAME;
use crate::load::{Loader, Stream, Streamed};
use crate::sandbox::ListedFile;
use crate::search::when;
use crate::{Code, Context, Passage, Result, Secrets, Skipped};

impl Context {
    /// Where the task's relative paths start.
    pub fn workspace(&self) -> &Path {
        &self.job.workspace
    }

    /// The files that the task comes to. Listing has read none of them.
    pub fn files(&self) -> &[ListedFile] {
        &self.job.files
    }

    /// The sources that are not files: the task's text, and the results that it builds on.
    pub fn given(&self) -> Vec<Passage> {
        self.job.given.iter().cloned().map(Passage::whole).collect()
    }

    /// The sources that have been read so far, each whole.
    pub fn sources(&self) -> Vec<Passage> {
        self.job.sources.iter().cloned().map(Passage::whole).collect()
    }

    /// What reads the files, and knows which are documents and which have a range.
    pub fn loader(&self) -> &Loader {
        &self.job.loader
    }

    /// Has the policies judge text that is about to be sent.
    pub fn screen(&self, passages: &[Passage]) -> Result<()> {
        self.delegate().screen_sources(self.task(), passages)
    }

    /// Every source whole, once the policies have passed them.
    pub fn read(&mut self) -> Result<Vec<Passage>> {
        let passages = self.job.read_all().map_err(when::suggest(self.task()))?;
        self.screen(&passages)?;
        Ok(passages)
    }

    /// The same, or `None` if the sources have more than `max_chars` or [must be searched](Self::must_search).
    pub fn read_within(&mut self, max_chars: usize) -> Result<Option<Vec<Passage>>> {
        if self.must_search() {
            return Ok(None);
        }
        // Bytes only hint at characters. If they are too many, the search that is likely to follow opens no file again.
        if self.files().iter().map(|file| file.bytes).sum::<u64>() > max_chars.min(self.job.loader.max_chars) as u64 {
            self.job.loader.seen.get_or_insert_default();
        }
        let passages = match self.job.read_all() {
            Err(error) if error.code == Code::InputTooLarge => return Ok(None),
            read => read?,
        };
        let fits = |size: fn(&str) -> usize| passages.iter().map(|it| size(it.text())).sum::<usize>() <= max_chars;
        if !fits(str::len) && !fits(|text| text.chars().count()) {
            return Ok(None);
        }
        self.screen(&passages)?;
        Ok(Some(passages))
    }

    /// Some of the task's files, each whole. They must still be [screened](Self::screen).
    pub fn read_files(&mut self, files: &[ListedFile]) -> Result<Vec<Passage>> {
        let job = &mut self.job;
        let (sources, skipped) = job.loader.load_all(files, 0, &job.stop).map_err(when::suggest(&job.task))?;
        job.mask_own_texts();
        job.skipped.extend(skipped);
        job.sources.extend_from_slice(&sources);
        Ok(sources.into_iter().map(Passage::whole).collect())
    }

    /// Finds the secrets of these files, so that they are masked wherever they recur in what is read later.
    pub fn learn_secrets(&mut self, files: &[ListedFile]) -> Result<()> {
        self.job.loader.learn_secrets(files, &self.job.stop)?;
        self.job.mask_own_texts();
        Ok(())
    }

    /// Masks the secrets that are known by now in text that was read earlier.
    pub fn mask_again(&self, text: &mut String) {
        let secrets = Secrets::default().and_recurring("", text, &self.job.loader.known);
        *text = secrets.mask_source("", std::mem::take(text)).text;
    }

    /// Opens a file of any size, to read with [`next_block`](Self::next_block). `None` if it is skipped.
    pub fn stream(&mut self, file: &ListedFile) -> Result<Option<Stream>> {
        match self.job.loader.stream(file) {
            Err(error) if !file.is_named => {
                self.job.skipped.push(Skipped { source: file.name.clone(), reason: error.code.into() });
                Ok(None)
            }
            opened => opened.map(Some),
        }
    }

    /// Opens the log that was [piped](crate::Task::piped) in, if there is one.
    pub fn stream_piped(&self) -> Result<Option<Stream>> {
        let open = |piped: &crate::piped::Piped| Stream::new(TEXT_NAME, piped.take()?, self.job.loader.plain());
        self.task().piped.as_ref().map(open).transpose()
    }

    /// The next whole lines of a stream, or `None` at its end.
    pub fn next_block(&mut self, stream: &mut Stream) -> Result<Option<String>> {
        let block = stream.next_block(Arc::make_mut(&mut self.job.loader.known))?;
        self.job.mask_own_texts();
        Ok(block)
    }

    /// A source that has `summary` in place of all that was streamed. It must still be [screened](Self::screen).
    pub fn sum_up(&mut self, streamed: &Streamed, summary: &str) -> Passage {
        let source = Arc::new(streamed.clone().summed_up(summary, &self.job.loader.known));
        self.job.sources.push(source.clone());
        Passage::whole(source)
    }
}
