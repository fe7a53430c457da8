//! Folds a task's logs into one digest.

use std::borrow::Cow;
use std::time::Instant;

use delegate_search::logs::{Digest, Folder, Line, Matches, Watch};
use delegate_text::colours::without_colours;

use crate::display::prefix;
use crate::load::{Stream, Streamed};
use crate::sandbox::ListedFile;
use crate::{Code, Context, Result, mask};

const LAST_LINES: usize = 8;

/// One of the logs.
pub(super) struct Log {
    pub name: String,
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
}

impl Folded {
    /// Reads `files` and the task's own text. When `until` comes, it gives what it has.
    pub fn of(cx: &mut Context, files: &[ListedFile], until: Option<Instant>) -> Result<Self> {
        let watch = Watch::new(&cx.assignment(Vec::new()).search, cx.instruction());
        let mut folding = Folding { until, folder: Folder::default(), watch, logs: Vec::new() };
        for file in files {
            if let Some(stream) = cx.stream(file)? {
                folding.stream(cx, stream)?;
            }
        }
        for source in cx.given() {
            let mut log = folding.start(source.name());
            folding.push(&mut log, source.text());
            folding.logs.push(Log { read: Streamed::of(&source), ..log });
        }
        if let Some(stream) = cx.stream_piped()? {
            folding.stream(cx, stream)?;
        }
        let Folding { folder, watch, logs, .. } = folding;
        let mut folded = Self { logs, digest: folder.finish(), matches: watch.finish() };
        folded.mask_earlier_lines(cx);
        Ok(folded)
    }

    /// A log is read only once, and a value may stand in it long before the line that shows it to be a secret.
    fn mask_earlier_lines(&mut self, cx: &Context) {
        let Self { logs, digest, matches } = self;
        let mask_known = |text: &mut String| cx.mask_again(text);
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

struct Folding {
    until: Option<Instant>,
    folder: Folder,
    watch: Watch,
    logs: Vec<Log>,
}

impl Folding {
    fn start(&mut self, name: &str) -> Log {
        self.folder.start_file();
        let (name, read, lines_before) = (name.to_owned(), Streamed::default(), self.folder.lines());
        Log { name, read, lines_before, lines: 0, troubled: 0, last_lines: Vec::new(), broke_off: None }
    }

    fn stream(&mut self, cx: &mut Context, mut stream: Stream) -> Result<()> {
        let mut log = self.start(&stream.read.name);
        while log.broke_off.is_none() {
            cx.stop().check()?;
            match cx.next_block(&mut stream) {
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
