//! Folds a task's logs into one digest.

use std::borrow::Cow;
use std::path::PathBuf;

use delegate_search::logs::{Digest, Folder, Line, Matches, Watch};
use delegate_text::colours::without_colours;
use tokio::time::Instant;

use crate::display::prefix;
use crate::load::{Stream, Streamed};
use crate::pipeline::job::{Job, TEXT_NAME};
use crate::sandbox::Found;
use crate::{Code, KnownSecrets, Result, Secrets, Skipped, mask};

const LAST_LINES: usize = 8;

/// One of the logs.
pub(super) struct Log {
    pub name: String,
    pub path: Option<PathBuf>,
    pub read: Streamed,
    /// The lines of the logs before it. The digest numbers the lines of all logs in one run.
    pub lines_before: usize,
    pub lines: usize,
    /// How many of its lines are warnings or worse.
    pub troubled: usize,
    pub last_lines: Vec<Line>,
    /// Why the rest of it was not read.
    pub broke_off: Option<Code>,
}

pub(super) struct Folded {
    pub logs: Vec<Log>,
    pub digest: Digest,
    pub matches: Vec<Matches>,
    /// The secrets of the task, with those that the logs named.
    pub known: KnownSecrets,
}

impl Folded {
    /// Reads `files` and the task's own text. When `until` comes, it gives what it has.
    pub fn of(job: &Job, files: &[Found], until: Option<Instant>) -> Result<(Self, Vec<Skipped>)> {
        let watch = Watch::new(&job.blank.search, &job.blank.instruction);
        let known = KnownSecrets::clone(&job.loader.known);
        let mut folding = Folding { job, until, folder: Folder::default(), watch, known, logs: Vec::new() };
        let mut skipped = Vec::new();
        for file in files {
            match job.loader.stream(file) {
                Ok(stream) => folding.stream(&file.name, Some(file.path.as_path().to_owned()), stream)?,
                Err(error) if file.is_named => return Err(error),
                Err(error) => skipped.push(Skipped { source: file.name.clone(), reason: error.code.into() }),
            }
        }
        for source in &job.given {
            let mut log = folding.start(source.name(), None);
            folding.push(&mut log, source.text());
            folding.logs.push(Log { read: Streamed::of(source), ..log });
        }
        if let Some(piped) = &job.task.piped {
            folding.stream(TEXT_NAME, None, Stream::new(TEXT_NAME, piped.take()?, job.loader.plain())?)?;
        }
        let Folding { folder, watch, logs, known, .. } = folding;
        let mut folded = Self { logs, digest: folder.finish(), matches: watch.finish(), known };
        if folded.known.len() > job.loader.known.len() {
            folded.mask_earlier_lines();
        }
        Ok((folded, skipped))
    }

    /// A log is read only once, and a value may stand in it long before the line that shows it to be a secret.
    fn mask_earlier_lines(&mut self) {
        let Self { logs, digest, matches, known } = self;
        let mask_known = |text: &mut String| {
            let secrets = Secrets::default().and_recurring("", text, known);
            *text = secrets.mask_source("", std::mem::take(text)).text;
        };
        digest.change_texts(mask_known);
        matches.iter_mut().for_each(|matches| mask_known(&mut matches.phrase));
        let matching_lines = matches.iter_mut().flat_map(|matches| &mut matches.lines);
        matching_lines
            .chain(logs.iter_mut().flat_map(|log| &mut log.last_lines))
            .for_each(|line| mask_known(&mut line.text));
    }

    /// The position of the log that has a line of the digest, and the line's number there.
    pub fn find(&self, line: &Line) -> (usize, usize) {
        let log = self.logs.partition_point(|log| log.lines_before < line.number).saturating_sub(1);
        (log, line.number - self.logs[log].lines_before)
    }
}

struct Folding<'a> {
    job: &'a Job,
    until: Option<Instant>,
    folder: Folder,
    watch: Watch,
    known: KnownSecrets,
    logs: Vec<Log>,
}

impl Folding<'_> {
    fn start(&mut self, name: &str, path: Option<PathBuf>) -> Log {
        self.folder.start_file();
        let (name, read, lines_before) = (name.to_owned(), Streamed::default(), self.folder.lines());
        Log { name, path, read, lines_before, lines: 0, troubled: 0, last_lines: Vec::new(), broke_off: None }
    }

    fn stream(&mut self, name: &str, path: Option<PathBuf>, mut stream: Stream) -> Result<()> {
        let mut log = self.start(name, path);
        while log.broke_off.is_none() {
            self.job.stop.check()?;
            match stream.next_block(&mut self.known) {
                Ok(None) => break,
                Ok(Some(_)) if self.until.is_some_and(|until| Instant::now() >= until) && self.folder.lines() > 0 => {
                    log.broke_off = Some(Code::DeadlineExceeded);
                }
                Ok(Some(block)) => self.push(&mut log, &block),
                Err(error) => log.broke_off = Some(error.code),
            }
        }
        self.logs.push(Log { read: stream.read, ..log });
        Ok(())
    }

    fn push(&mut self, log: &mut Log, block: &str) {
        let block = match without_colours(block) {
            // A colour code may have stood in the middle of a secret.
            Cow::Owned(plain) => Cow::Owned(mask(plain).text),
            block => block,
        };
        let troubled = self.folder.troubled();
        self.watch.scan(&block, self.folder.lines() + 1);
        block.lines().for_each(|line| self.folder.push(line));
        log.lines = self.folder.lines() - log.lines_before;
        log.troubled += self.folder.troubled() - troubled;
        let last = block.lines().rev().zip((1..=self.folder.lines()).rev()).filter(|(text, _)| !text.trim().is_empty());
        log.last_lines = last.take(LAST_LINES).map(|(text, number)| Line::new(number, prefix(text, 400))).collect();
    }
}
