//! Finds the level and the HTTP status that a line states in a field: in JSON, as `key=value`, or after a request.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::severity::{Severity, level};

/// What a line states. Numbers are kept as places, so that it holds for any line that differs only in its digits.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stated {
    pub word: Option<Severity>,
    pub level_at: Option<usize>,
    pub status_at: Option<usize>,
}

impl Stated {
    /// Reads the fields of the message that starts at `from`.
    pub fn in_fields(line: &str, from: usize) -> Self {
        if line[from..].trim_ascii_start().starts_with('{') { in_json(line, from) } else { in_pairs(line, from) }
    }

    pub fn has_numbers(self) -> bool {
        self.level_at.is_some() || self.status_at.is_some()
    }

    /// Loggers write every request at one low level, so only there can the status make it worse.
    pub fn severity(self, line: &str) -> Option<Severity> {
        let level = self.word.or_else(|| of_level_number(number_at(line, self.level_at?)?));
        if level >= Some(Severity::Warning) {
            return level;
        }
        level.max(self.status_at.and_then(|at| of_status(number_at(line, at)?)))
    }

    /// Takes in one field, whose value starts at `at`. An earlier field wins.
    fn take(&mut self, key: &str, line: &str, at: usize, may_be_number: bool) {
        let is_level = match key {
            "level" | "Level" | "LEVEL" | "severity" | "levelname" | "lvl" => true,
            "status" | "statusCode" | "StatusCode" | "status_code" => false,
            _ => return,
        };
        let at = at + usize::from(line[at..].starts_with('"'));
        let is_number = line[at..].starts_with(|c: char| c.is_ascii_digit());
        if is_level {
            let word = line[at..].split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
            self.word = self.word.or(level(word));
            self.level_at = self.level_at.or((is_number && may_be_number).then_some(at));
        } else if is_number {
            self.status_at.get_or_insert(at);
        }
    }
}

/// The line may be cut short, so this walks its strings and does not parse it.
fn in_json(line: &str, from: usize) -> Stated {
    let (mut own, mut nested) = (Stated::default(), Stated::default());
    let (bytes, mut at, mut depth) = (line.as_bytes(), from, 0);
    while let Some(skipped) = memchr::memchr3(b'"', b'{', b'}', &bytes[at..]) {
        at += skipped + 1;
        match bytes[at - 1] {
            b'{' => depth += 1,
            b'}' => depth -= 1,
            _ => {
                let Some(end) = end_of_string(bytes, at) else { break };
                if let Some(value) = line[end + 1..].trim_ascii_start().strip_prefix(':') {
                    let name = line[at..end].rsplit('.').next().unwrap_or_default();
                    let stated = if depth == 1 { &mut own } else { &mut nested };
                    stated.take(name, line, line.len() - value.trim_ascii_start().len(), depth == 1);
                }
                at = end + 1;
            }
        }
    }
    let word = own.word.or(nested.word.filter(|_| own.level_at.is_none()));
    Stated { word, level_at: own.level_at, status_at: own.status_at.or(nested.status_at) }
}

fn end_of_string(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}

/// Outside JSON, a number after `level=` is as likely a battery's.
fn in_pairs(line: &str, from: usize) -> Stated {
    let (mut stated, mut is_quoted) = (Stated::default(), false);
    for at in memchr::memchr2_iter(b'=', b'"', &line.as_bytes()[from..]).map(|at| from + at) {
        let (before, after) = line.as_bytes().split_at(at);
        if after[0] == b'"' {
            is_quoted ^= !before.ends_with(b"\\");
            let version = &before[before.len().saturating_sub(8)..];
            if matches!(after, [_, b' ', b'0'..=b'9', ..]) && version.windows(5).any(|window| window == b"HTTP/") {
                stated.status_at = Some(at + 2);
            }
        } else if !is_quoted {
            let start = before.iter().rposition(|&byte| matches!(byte, b' ' | b'\t' | b'=')).map_or(0, |gap| gap + 1);
            stated.take(&line[start..at], line, at + 1, false);
        }
    }
    static IN_WORDS: LazyLock<Finder> = LazyLock::new(|| Finder::new(" status: "));
    if let Some(at) = IN_WORDS.find(&line.as_bytes()[from..]) {
        stated.take("status", line, from + at + IN_WORDS.needle().len(), false);
    }
    stated
}

/// The column of the status, if `line` is the `#Fields:` line with which a W3C log, such as IIS's, names its columns.
pub(super) fn status_column(line: &str) -> Option<Option<usize>> {
    Some(line.strip_prefix("#Fields: ")?.split(' ').position(|name| name == "sc-status"))
}

/// Where a column starts, if it holds a number.
pub(super) fn number_in_column(line: &str, column: usize) -> Option<usize> {
    let start: usize = line.split(' ').take(column).map(|cell| cell.len() + 1).sum();
    line.as_bytes().get(start).is_some_and(u8::is_ascii_digit).then_some(start)
}

fn number_at(line: &str, at: usize) -> Option<u32> {
    let digits = line.as_bytes()[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    line[at..at + digits].parse().ok()
}

/// Syslog counts down from 7, and pino and Bunyan count up in tens.
fn of_level_number(number: u32) -> Option<Severity> {
    Some(match number {
        7 | 10 | 20 => Severity::Routine,
        5 | 6 | 30 => Severity::Plain,
        4 | 40 => Severity::Warning,
        3 | 50 => Severity::Error,
        0..=2 | 60 => Severity::Fatal,
        _ => return None,
    })
}

fn of_status(number: u32) -> Option<Severity> {
    Some(match number {
        100..400 => Severity::Plain,
        400..500 => Severity::Warning,
        500..600 => Severity::Error,
        _ => return None,
    })
}
