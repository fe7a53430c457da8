//! Cuts bytes into lines and lines into JSON objects, in bounded memory.

use delegate_core::chat::MAX_REPLY_BYTES;
use delegate_core::chat::has_too_many_values;
use delegate_core::{Code, WorkerError};
use serde_json::Value;

use crate::Cli;

/// The largest reply, with room for JSON's escapes.
const MAX_LINE_BYTES: usize = 2 * MAX_REPLY_BYTES;

/// Turns output, in pieces of any size, into events. It does no I/O, and any bytes are safe to feed.
#[derive(Debug)]
pub struct JsonLines {
    cli: &'static Cli,
    buffer: Vec<u8>,
    /// Where the next line starts, and how far it is known to have no end.
    start: usize,
    searched: usize,
    /// `None` once the limit has been passed.
    bytes_left: Option<u64>,
}

impl JsonLines {
    /// A reader of this program's output that gives up after `max_bytes` in all.
    pub fn new(cli: &'static Cli, max_bytes: u64) -> Self {
        Self { cli, buffer: Vec::new(), start: 0, searched: 0, bytes_left: Some(max_bytes) }
    }

    /// Allows `max_bytes` from here on.
    pub(crate) fn renew_limit(&mut self, max_bytes: u64) {
        self.bytes_left = Some(max_bytes);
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
    pub fn next_event(&mut self) -> Result<Option<Value>, WorkerError> {
        let too_large = || self.cli.failure(Code::ReplyTooLarge);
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
                return parse(self.cli, line).map(Some);
            }
        }
    }
}

fn parse(cli: &Cli, line: &[u8]) -> Result<Value, WorkerError> {
    if has_too_many_values(line) {
        return Err(cli.failure(Code::ReplyTooLarge));
    }
    // Skipping it could skip the result, and the process would then wait for ever.
    serde_json::from_slice(line).map_err(|_| {
        WorkerError::new(Code::MalformedReply, format!("{} printed an event that is not JSON in UTF-8.", cli.title))
    })
}
