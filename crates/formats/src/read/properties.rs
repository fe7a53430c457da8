//! Java properties: each value, by the rules of `java.util.Properties`.
//!
//! The libraries for this format give no offsets, so its few rules are here.

use std::ops::Range;

use super::{lines, values};
use crate::Segment;
use crate::quoting::{ESCAPES, Quoting};

const BLANKS: [char; 3] = [' ', '\t', '\x0C'];

pub(crate) fn read(source: &str, range: Range<usize>, segments: &mut Vec<Segment>) {
    let escapes_unicode = source[range.clone()].is_ascii() && source.contains("\\u");
    let mut lines = lines(source, range);
    while let Some((start, mut line)) = lines.next() {
        if line.trim_start_matches(BLANKS).starts_with(['#', '!']) {
            continue;
        }
        let mut end = start + line.len();
        while (line.len() - line.trim_end_matches('\\').len()) % 2 == 1
            && let Some((next_start, next)) = lines.next()
        {
            (line, end) = (next, next_start + next.len());
        }
        let entry = source[start..end].trim_start_matches(BLANKS);
        let (key, rest) = entry.split_at(key_length(entry));
        let rest = rest.trim_start_matches(BLANKS);
        let spelled = rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start_matches(BLANKS);
        let value = unescape(spelled);
        if values::is_prose(&[], &value) && !matches!(&*value.trim().to_lowercase(), "true" | "false") {
            let doubles_apostrophes = value.contains("{0") && !value.replace("''", "").contains('\'');
            let quoting = Quoting::Properties { escapes_unicode, doubles_apostrophes };
            segments.extend(values::segment(end - spelled.len()..end, &value, quoting, key));
        }
    }
}

fn key_length(entry: &str) -> usize {
    let mut is_escaped = false;
    let end = entry.find(|c| {
        let ends = !is_escaped && (BLANKS.contains(&c) || matches!(c, '=' | ':'));
        is_escaped = !is_escaped && c == '\\';
        ends
    });
    end.unwrap_or(entry.len())
}

fn unescape(spelled: &str) -> String {
    let mut units = Vec::new();
    let mut rest = spelled;
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let Some(letter) = escape.chars().next() else { return String::from_utf16_lossy(&units) };
        rest = &escape[letter.len_utf8()..];
        if matches!(letter, '\r' | '\n') {
            rest = escape.trim_start_matches('\r').trim_start_matches('\n').trim_start_matches(BLANKS);
        } else if let Some(unit) =
            rest.get(..4).filter(|_| letter == 'u').and_then(|hex| u16::from_str_radix(hex, 16).ok())
        {
            units.push(unit);
            rest = &rest[4..];
        } else {
            let meant = ESCAPES[..5].iter().find(|(_, name)| *name == letter).map_or(letter, |(meant, _)| *meant);
            units.extend_from_slice(meant.encode_utf16(&mut [0; 2]));
        }
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units)
}
