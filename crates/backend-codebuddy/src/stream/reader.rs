//! Cuts bytes into lines and lines into events, in bounded memory.

use delegate_core::chat::MAX_REPLY_BYTES;
use delegate_core::chat::has_too_many_values;
use delegate_core::{Code, WorkerError};

use super::Event;
use crate::failure::too_large;

/// The largest reply, with room for JSON's escapes.
const MAX_LINE_BYTES: usize = 2 * MAX_REPLY_BYTES;

/// Turns output, in pieces of any size, into [`Event`]s.
#[derive(Debug)]
pub struct StreamReader {
    buffer: Vec<u8>,
    /// Where the next line starts, and how far it is known to have no end.
    start: usize,
    searched: usize,
    /// `None` once the limit has been passed.
    bytes_left: Option<u64>,
}

impl StreamReader {
    /// A reader that gives up after `max_bytes` in all.
    pub fn new(max_bytes: u64) -> Self {
        Self { buffer: Vec::new(), start: 0, searched: 0, bytes_left: Some(max_bytes) }
    }

    /// Takes the next piece. Read all its events before feeding another.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.bytes_left = self.bytes_left.and_then(|left| left.checked_sub(bytes.len() as u64));
        if self.bytes_left.is_some() {
            self.buffer.drain(..self.start);
            self.searched -= std::mem::take(&mut self.start);
            self.buffer.extend_from_slice(bytes);
        }
    }

    /// The next event, or `None` until more is fed. Lines that are not events, such as warnings, are skipped.
    pub fn next_event(&mut self) -> Result<Option<Event>, WorkerError> {
        loop {
            let end = memchr::memchr(b'\n', &self.buffer[self.searched..]).map(|offset| self.searched + offset);
            self.searched = end.unwrap_or(self.buffer.len());
            if self.searched - self.start > MAX_LINE_BYTES {
                self.bytes_left = None;
                return Err(too_large());
            }
            let Some(end) = end else { return self.bytes_left.map(|_| None).ok_or_else(too_large) };
            let line = &self.buffer[self.start..end];
            (self.start, self.searched) = (end + 1, end + 1);
            let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line).trim_ascii();
            if line.starts_with(b"{\"") {
                return parse(line).map(Some);
            }
        }
    }
}

fn parse(line: &[u8]) -> Result<Event, WorkerError> {
    if has_too_many_values(line) {
        return Err(too_large());
    }
    // Skipping it could skip the result, and the process would then wait for ever.
    let broken = |_| WorkerError::new(Code::MalformedReply, "CodeBuddy printed an event that is not JSON in UTF-8.");
    serde_json::from_slice(line).map(Event::of).map_err(broken)
}
