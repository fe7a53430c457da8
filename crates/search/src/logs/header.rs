//! Finds where a line's message starts, after the time, level and names that a logger puts before it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::severity::{Severity, level, names_an_exception};
use super::stated::Stated;
use super::tokens::is_address;

/// A header has its time or its level within this many chunks.
const MOST_CHUNKS: usize = 10;

#[derive(Clone, Debug, Default)]
pub(super) struct Header {
    /// Where the time of day ends, if the header has one.
    pub time_end: Option<usize>,
    /// What the line's own level or status says, in the header or in a field.
    pub level: Option<Severity>,
    pub stated: Stated,
    /// The host or client that the header names.
    pub origin: Option<Range<usize>>,
    /// Where the message starts.
    pub message: usize,
}

impl Header {
    pub fn of(line: &str) -> Self {
        let mut header = Self::at_start(line);
        header.stated = Stated::in_fields(line, header.message);
        header.stated.word = header.level.or(header.stated.word);
        if header.message == 0 && header.stated.word.is_none() {
            header.stated.word = level_in_columns(line);
        }
        header.level = header.stated.severity(line);
        header
    }

    /// Whether a logger wrote the line. A bare time may be one that a CI service put before a tool's output.
    pub fn is_record(&self) -> bool {
        self.level.is_some() || self.origin.is_some()
    }

    fn at_start(line: &str) -> Self {
        let mut header = Self::default();
        // A header has a colon in its time, or starts with numbers.
        let start = &line.as_bytes()[..line.len().min(100)];
        let starts_with_number = line.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-').starts_with(' ');
        if !starts_with_number && !has_clock(start) {
            return header;
        }
        let (mut at, mut numbers, mut words, mut origin) = (0, 0, 0, None);
        for _ in 0..MOST_CHUNKS {
            let Some(mut span) = next_chunk(line, at) else { break };
            let chunk = &line[span.clone()];
            let inner = chunk.trim_matches(|c| matches!(c, '[' | ']' | '(' | ')' | '<' | '>' | ':' | ','));
            let is_time = match header.time_end {
                None => chunk.len() >= 5 && has_clock(chunk.as_bytes()) && !chunk.contains(['"', '=']),
                Some(end) => end == at && is_end_of_time(chunk, inner),
            };
            if is_time {
                (header.time_end, header.message) = (Some(span.end), span.end);
            } else if let Some(level) = level(inner).filter(|_| header.level.is_none()) {
                header.level = Some(level);
                if header.time_end.is_some() || numbers >= 2 {
                    header.message = span.end;
                }
            } else if header.message > 0 && chunk.starts_with('[') {
                let Some(end) = end_of_context(line, span.start) else { break };
                span.end = end;
                header.message = end;
            } else if inner.bytes().any(|byte| byte.is_ascii_digit()) {
                if header.message > 0 && header.level.is_some() {
                    break;
                }
                numbers += 1;
                origin = origin.or_else(|| (header.message == 0 && is_address(chunk)).then(|| span.clone()));
            } else if chunk != "-" && !is_date_word(inner) {
                // One word may come before the time, such as a container's name.
                words += 1;
                if header.message > 0 || words > 1 || numbers == 0 {
                    break;
                }
            }
            at = span.end;
        }
        if header.message == 0 {
            return Self::default();
        }
        header.origin = origin;
        header.skip_names(line);
        header
    }

    /// The same header with each position mapped by `to`.
    pub fn moved(&self, to: impl Fn(usize) -> usize) -> Self {
        let origin = self.origin.as_ref().map(|origin| to(origin.start)..to(origin.end));
        let Stated { word, level_at, status_at } = self.stated;
        let stated = Stated { word, level_at: level_at.map(&to), status_at: status_at.map(&to) };
        Self { time_end: self.time_end.map(&to), level: self.level, stated, origin, message: to(self.message) }
    }

    /// Passes over a logger's name, or syslog's `host program[7]:`.
    fn skip_names(&mut self, line: &str) {
        let Some(first) = next_chunk(line, self.message) else { return };
        let Some(second) = next_chunk(line, first.end) else { return };
        let (name, next) = (&line[first.clone()], &line[second.clone()]);
        if self.level.is_some() {
            let is_logger =
                (name.contains('.') || name.contains("::")) && !names_an_exception(name.trim_end_matches(':'));
            if name == "-" || (is_logger && name.ends_with(':')) {
                self.message = first.end;
            } else if is_logger && matches!(next, "-" | ":") {
                self.message = second.end;
            }
        } else if next.ends_with("]:") || (next.ends_with(':') && line.get(..3).is_some_and(is_date_word)) {
            self.origin = Some(first);
            self.message = second.end;
        }
    }
}

/// A level in capitals behind several ids or times, in a header of a form that is not known.
fn level_in_columns(line: &str) -> Option<Severity> {
    let has_digit = |chunk: &str| chunk.bytes().any(|byte| byte.is_ascii_digit());
    let mut chunks = line.split(' ').take(MOST_CHUNKS);
    if chunks.by_ref().take(3).filter(|chunk| has_digit(chunk)).count() < 2 {
        return None;
    }
    chunks.filter(|chunk| chunk.len() >= 4 && chunk.bytes().all(|byte| byte.is_ascii_uppercase())).find_map(level)
}

fn next_chunk(line: &str, from: usize) -> Option<Range<usize>> {
    let is_gap = |byte: &u8| matches!(byte, b' ' | b'\t' | b'|');
    let start = from + line.as_bytes()[from..].iter().position(|byte| !is_gap(byte))?;
    let length = line.as_bytes()[start..].iter().position(is_gap).unwrap_or(line.len() - start);
    Some(start..start + length)
}

/// Whether `text` holds three numbers with colons between them. Their lengths must not matter, as
/// lines that differ only in their digits share one stencil.
fn has_clock(text: &[u8]) -> bool {
    memchr::memchr_iter(b':', text).any(|colon| {
        let minutes = text[colon + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        minutes > 0
            && text[..colon].last().is_some_and(u8::is_ascii_digit)
            && matches!(text[colon + 1 + minutes..], [b':', b'0'..=b'9', ..])
    })
}

/// A zone, a half of the day, or a year that closes the bracket.
fn is_end_of_time(chunk: &str, inner: &str) -> bool {
    let is_offset = inner.len() >= 5 && inner.starts_with(['+', '-']) && inner.as_bytes()[1].is_ascii_digit();
    let is_year = chunk.len() == 5 && chunk.ends_with(']') && !chunk.starts_with('[');
    is_offset || is_year || matches!(inner, "AM" | "PM" | "UTC" | "GMT")
}

/// The end of a thread's name or the like in brackets. An address or a failure there belongs to the message.
fn end_of_context(line: &str, start: usize) -> Option<usize> {
    let mut depth = 0;
    let length = line.as_bytes()[start..].iter().take(400).position(|&byte| {
        depth += i32::from(byte == b'[') - i32::from(byte == b']');
        depth == 0
    })?;
    let inner = &line[start + 1..start + length];
    let is_message = inner.starts_with("client ") || is_address(inner) || inner.trim().starts_with("FAIL");
    (!is_message && level(inner.trim()).is_none()).then_some(start + length + 1)
}

pub(super) fn is_date_word(word: &str) -> bool {
    matches!(word, "Jan" | "Feb" | "Mar" | "Apr" | "May" | "Jun" | "Jul" | "Aug" | "Sep" | "Oct" | "Nov" | "Dec")
        || matches!(word, "Mon" | "Tue" | "Wed" | "Thu" | "Fri" | "Sat" | "Sun")
}

/// The first time of day in `line`, with the date before it, as the line writes them.
pub(super) fn time_in(line: &str) -> Option<&str> {
    static TIME: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let date = r"[A-Z][a-z]{2} +[0-9]{1,2},? |[0-9]{1,4}[-/.][0-9A-Za-z]{1,3}(?:[-/.][0-9]{1,4})?[ T:_-]";
        Regex::new(&format!(r"(?:{date})?[0-9]{{1,2}}:[0-9]{{2}}:[0-9]{{2}}|^[0-9]{{6}} [0-9]{{6}}")).ok()
    });
    Some(TIME.as_ref()?.find(line)?.as_str())
}
