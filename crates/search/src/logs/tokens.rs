//! Cuts a message into words, which make its pattern, and values, which vary.

use std::ops::Range;

use super::severity::names_an_exception;
use super::{hash_of, header};

/// What stands for any run of values in a sequence of word hashes.
pub(super) const VALUE: u64 = 0;

/// Later tokens do not count: a line that long is told apart by its start.
const MOST_TOKENS: usize = 120;

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub span: Range<usize>,
    /// The word's hash, or [`VALUE`].
    pub word: u64,
}

const LOWER: u8 = 1;
const UPPER: u8 = 2;
const DIGIT: u8 = 4;
const DOT: u8 = 8;
const SLASH: u8 = 16;
const NOT_HEX: u8 = 32;
const WIDE: u8 = 64;
const SEPARATOR: u8 = 128;

const CLASSES: [u8; 256] = {
    let mut classes = [SEPARATOR; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'f' => LOWER,
            b'A'..=b'F' => UPPER,
            b'g'..=b'z' => LOWER | NOT_HEX,
            b'G'..=b'Z' => UPPER | NOT_HEX,
            b'0'..=b'9' => DIGIT,
            b'.' => DOT,
            b'/' | b'\\' | b'@' => SLASH | NOT_HEX,
            b'_' | b'-' | b'+' | b'~' | b'%' | b'$' | b'#' | b'*' | b'&' | b'?' | b'!' => NOT_HEX,
            0x80.. => WIDE,
            _ => SEPARATOR,
        };
        byte += 1;
    }
    classes
};

/// Replaces `tokens` with those of `line` from the byte `from` on. Says whether other digits in the
/// same line might have given other words.
pub(super) fn cut(line: &str, from: usize, tokens: &mut Vec<Token>) -> bool {
    tokens.clear();
    let mut digits_matter = false;
    let bytes = line.as_bytes();
    let class_at = |at: usize| bytes.get(at).map_or(SEPARATOR, |&byte| CLASSES[usize::from(byte)]);
    let mut at = from;
    while at < bytes.len() && tokens.len() < MOST_TOKENS {
        let start = at;
        let mut classes = class_at(at);
        at += 1;
        if classes == SEPARATOR {
            continue;
        }
        if classes == WIDE {
            // Chinese has no spaces, so a change of script is where a value starts.
            while class_at(at) == WIDE {
                at += 1;
            }
            tokens.push(Token { span: start..at, word: hash_of(&bytes[start..at]) });
            if matches!(&line[start..at], "✓" | "✔" | "√") && tokens.len() == 1 {
                // The rest names a test that passed, in any number of words.
                tokens.push(Token { span: line.len() - line[at..].trim_start().len()..line.len(), word: VALUE });
                break;
            }
            continue;
        }
        while class_at(at) < WIDE {
            classes |= class_at(at);
            at += 1;
        }
        if classes & NOT_HEX == 0
            && bytes.get(at) == Some(&b':')
            && let Some(end) = end_of_colon_groups(bytes, start)
        {
            at = end;
            tokens.push(Token { span: start..at, word: VALUE });
            continue;
        }
        if classes & (LOWER | UPPER | DIGIT) == 0 && bytes[start] != b'/' && !bytes[start..].starts_with(b"***") {
            continue;
        }
        let mut end = at;
        while end > start + 1 && bytes[end - 1] == b'.' {
            end -= 1;
        }
        digits_matter |= push(line, start..end, classes, tokens);
    }
    digits_matter
}

/// Adds one token, and says whether that depended on which digits the line has.
fn push(line: &str, span: Range<usize>, classes: u8, tokens: &mut Vec<Token>) -> bool {
    let (text, bytes) = (&line[span.clone()], line.as_bytes());
    if classes & DIGIT != 0 {
        tokens.push(Token { span, word: VALUE });
        return false;
    }
    let mut is_count = false;
    if let Some(number) = tokens.last_mut().filter(|last| last.word == VALUE && last.span.end + 1 == span.start)
        && bytes[number.span.end - 1].is_ascii_digit()
    {
        is_count = counts_trouble(text, &line[span.end..]);
        if is_unit(text) || (is_count && &line[number.span.clone()] == "0") {
            number.span.end = span.end;
            return is_count;
        }
    }
    tokens.push(Token { span, word: if is_named_value(text, classes) { VALUE } else { hash_of(text.as_bytes()) } });
    is_count
}

/// The end of a time of day, a hardware address or an IPv6 address: groups of hex digits with two colons or more.
fn end_of_colon_groups(bytes: &[u8], start: usize) -> Option<usize> {
    let rest = &bytes[start..];
    let mut length = rest.iter().take_while(|byte| byte.is_ascii_hexdigit() || b":.".contains(byte)).count();
    if rest.get(length).is_some_and(u8::is_ascii_alphabetic) {
        length = rest[..length].iter().rposition(|&byte| byte == b':')?;
    }
    let length = rest[..length].iter().rposition(u8::is_ascii_hexdigit)? + 1;
    let mut groups = rest[..length].split(|&byte| byte == b':');
    let first_is_plain = !groups.next()?.contains(&b'.');
    (first_is_plain && groups.count() >= 2).then_some(start + length)
}

/// Whether a token with no digit is a value: a path, a host, a file, a literal or part of a date.
fn is_named_value(text: &str, classes: u8) -> bool {
    if classes & (SLASH | DOT) == 0 {
        return matches!(text, "true" | "false" | "True" | "False" | "null" | "nil") || header::is_date_word(text);
    }
    let marks = text.bytes().filter(|&byte| CLASSES[usize::from(byte)] & (SLASH | DOT) != 0).count();
    // One mark between capitalised words is prose or code, as in `I/O` and `Server.start`.
    let is_name = marks >= 2 || (marks == 1 && (classes & UPPER == 0 || text.starts_with(['/', '\\'])));
    is_name && !names_an_exception(text)
}

fn is_unit(text: &str) -> bool {
    matches!(text, "B" | "KB" | "kB" | "MB" | "GB" | "TB" | "KiB" | "MiB" | "GiB" | "TiB" | "byte" | "bytes")
        || matches!(text, "ns" | "us" | "ms" | "s" | "sec" | "secs" | "second" | "seconds" | "min" | "minutes")
}

/// Whether `word` is one that a summary counts, so that after a zero it reports no trouble.
fn counts_trouble(word: &str, rest: &str) -> bool {
    matches!(word, "errors" | "failures" | "warnings") || (word == "failed" && rest.starts_with([',', ';']))
}

/// Whether `value` is an IPv4 or IPv6 address.
pub(super) fn is_address(value: &str) -> bool {
    value.parse::<std::net::IpAddr>().is_ok()
}

/// Whether `value` would be an address with some digits or other.
pub(super) fn may_be_address(value: &str) -> bool {
    let marks = || value.bytes().filter(|byte| matches!(byte, b'.' | b':')).count();
    value.len() >= 7
        && value.bytes().all(|byte| byte.is_ascii_hexdigit() || matches!(byte, b'.' | b':'))
        && (marks() >= 3 || value.contains("::"))
}

/// What may be an address in a value: all of it, a URL's host, or the end of `name/address` before a port.
pub(super) fn address_in(line: &str, span: Range<usize>) -> Option<Range<usize>> {
    let value = &line[span.clone()];
    let host = match line[span.end..].starts_with(':') && !value.starts_with('/') {
        true => value.rsplit(['/', '@']).next()?,
        false => value.trim_start_matches('/'),
    };
    let start = span.end - host.len();
    let host = if host.len() < value.len() { host.split('/').next()? } else { host };
    may_be_address(host).then_some(start..start + host.len())
}
