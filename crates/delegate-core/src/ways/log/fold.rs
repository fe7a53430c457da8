//! Folds a task's logs into one digest.

use std::time::Instant;

use delegate_search::logs::{Digest, Folder, LastLine, Line, Matches, Watch};

use super::again::{Again, plain};
use crate::display::prefix;
use crate::load::{Stream, Streamed};
use crate::sandbox::ListedFile;
use crate::ways::answer::may_look;
use crate::{Code, Context, Result};

const LAST_LINES: usize = 8;
/// How much of the end of a failed run is weighed.
const END_BYTES: usize = 512 << 10;

/// One of the logs.
pub(super) struct Log {
    pub name: String,
    pub read: Streamed,
    pub again: Again,
    /// The lines of the logs before it. The digest numbers the lines of all logs in one run.
    pub lines_before: usize,
    pub lines: usize,
    /// How many of its lines state a warning or worse.
    pub troubled: usize,
    pub last_lines: Vec<Line>,
    /// Why the rest of it was not read.
    pub broke_off: Option<Code>,
}

pub(super) struct Folded {
    pub logs: Vec<Log>,
    pub digest: Digest,
    pub matches: Vec<Matches>,
    /// If the logs are a failed run: the lines that most likely say why, likeliest first.
    pub ending: Vec<LastLine>,
}

impl Folded {
    /// Reads `files` and the task's own text. When `until` comes, it gives what it has.
    pub fn of(cx: &mut Context, files: &[ListedFile], until: Option<Instant>) -> Result<Self> {
        let watch = Watch::new(&cx.assignment(Vec::new()).search, cx.instruction());
        let mut folding = Folding {
            until,
            folder: Folder::default(),
            watch,
            logs: Vec::new(),
            end: End::default(),
            failed_end: None,
        };
        for file in files {
            if let Some(stream) = cx.stream(file)? {
                folding.stream(cx, stream, Again::File(file.clone()))?;
            }
        }
        for (position, source) in cx.given().into_iter().enumerate() {
            let mut log = folding.start(source.name(), Again::Given(position));
            folding.push(&mut log, source.text());
            folding.finish(Log { read: Streamed::of(&source), ..log });
        }
        if let Some(stream) = cx.stream_piped()? {
            let again = if may_look(cx) { Again::spool() } else { Again::Nowhere };
            folding.stream(cx, stream, again)?;
        }
        let Folding { mut folder, watch, logs, failed_end, .. } = folding;
        let ending = failed_end.map(|end| folder.ending(&end.text, end.first_line)).unwrap_or_default();
        let mut folded = Self { logs, digest: folder.finish(), matches: watch.finish(), ending };
        folded.mask_earlier_lines(cx);
        Ok(folded)
    }

    /// A log is read only once, and a value may stand in it long before the line that shows it to be a secret.
    fn mask_earlier_lines(&mut self, cx: &Context) {
        let Self { logs, digest, matches, ending } = self;
        let mask_known = |text: &mut String| cx.mask_again(text);
        digest.change_texts(mask_known);
        matches.iter_mut().for_each(|matches| mask_known(&mut matches.phrase));
        let matching_lines = matches.iter_mut().flat_map(|matches| &mut matches.lines);
        matching_lines
            .chain(ending.iter_mut().map(|last| &mut last.line))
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
    /// Of the log that is being read.
    end: End,
    /// Of the last log that has a failure, or else of the first.
    failed_end: Option<End>,
}

/// The last lines of a log.
#[derive(Default)]
struct End {
    text: String,
    first_line: usize,
    has_failure: bool,
}

impl End {
    /// Adds a block, whose last line has the number `last_line`, and drops the lines that are now too far back.
    fn push(&mut self, block: &str, last_line: usize) {
        self.text =
            [last_lines(&self.text, END_BYTES.saturating_sub(block.len())), last_lines(block, END_BYTES)].concat();
        self.first_line = last_line + 1 - self.text.lines().count();
    }
}

/// The whole lines within the last `bytes` of `text`.
fn last_lines(text: &str, bytes: usize) -> &str {
    let Some(cut) = text.len().checked_sub(bytes + 1) else { return text };
    text[text.ceil_char_boundary(cut)..].split_once('\n').map_or("", |(_, lines)| lines)
}

impl Folding {
    fn finish(&mut self, log: Log) {
        let end = std::mem::take(&mut self.end);
        if end.has_failure || self.failed_end.is_none() {
            self.failed_end = Some(end);
        }
        self.logs.push(log);
    }

    fn start(&mut self, name: &str, again: Again) -> Log {
        self.folder.start_file();
        let (name, read, lines_before) = (name.to_owned(), Streamed::default(), self.folder.lines());
        Log { name, read, again, lines_before, lines: 0, troubled: 0, last_lines: Vec::new(), broke_off: None }
    }

    fn stream(&mut self, cx: &mut Context, mut stream: Stream, again: Again) -> Result<()> {
        let mut log = self.start(&stream.read.name, again);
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
        self.finish(Log { read: stream.read, ..log });
        Ok(())
    }

    fn push(&mut self, log: &mut Log, block: &str) {
        let block = plain(block);
        log.again.keep(&block);
        let (levels, suspects) = (self.folder.levels(), self.folder.suspects());
        self.watch.scan(&block, self.folder.lines() + 1);
        block.lines().for_each(|line| self.folder.push(line));
        log.lines = self.folder.lines() - log.lines_before;
        let now = self.folder.levels();
        log.troubled += now.failures + now.warnings - levels.failures - levels.warnings;
        self.end.push(&block, self.folder.lines());
        self.end.has_failure |= self.folder.suspects() > suspects;
        let last = block.lines().rev().zip((1..=self.folder.lines()).rev()).filter(|(text, _)| !text.trim().is_empty());
        log.last_lines = last.take(LAST_LINES).map(|(text, number)| Line::new(number, prefix(text, 400))).collect();
    }
}
