//! Finds JSON among a model's prose.

use std::ops::Range;

use serde_json::Value;

/// The objects and arrays that stand in a text, outside any other.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JsonInProse {
    /// Each with its bytes, in order.
    pub values: Vec<(Value, Range<usize>)>,
    /// Whether the text ends in the middle of one.
    pub is_cut: bool,
    /// Where the first object starts that does not parse.
    broken_at: Option<usize>,
}

impl JsonInProse {
    /// Looks through `text`. A piece of a value that is broken or cut does not pass for a value.
    pub fn of(text: &str) -> Self {
        // Each false start can cost a pass over the rest, so their number is bounded.
        const MAX_FALSE_STARTS: usize = 64;
        let mut found = Self::default();
        let (mut from, mut false_starts) = (0, 0);
        while let Some(start) = text[from..].find(['{', '[']).map(|offset| from + offset) {
            from = start + 1;
            let is_object = text[start..].starts_with('{');
            let next = text[from..].trim_start().chars().next();
            // Prose has braces and brackets of its own.
            let can_follow =
                |c: char| if is_object { "\"}".contains(c) } else { "{[\"]-tfn".contains(c) || c.is_ascii_digit() };
            if !next.is_some_and(can_follow) {
                continue;
            }
            let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>();
            match values.next() {
                Some(Ok(value)) => {
                    from = start + values.byte_offset();
                    let before = text[..start].trim_end();
                    if found.broken_at.is_none() || !(before.ends_with("\":") || before.ends_with(['[', ','])) {
                        found.values.push((value, start..from));
                    }
                }
                Some(Err(error)) if error.is_eof() => return Self { is_cut: true, ..found },
                _ if false_starts == MAX_FALSE_STARTS => break,
                _ => {
                    false_starts += 1;
                    found.broken_at = found.broken_at.or(is_object.then_some(start));
                }
            }
        }
        found
    }

    /// The first broken object, with slips such as a raw line break or a stray comma put right.
    /// One whose brackets do not balance may have been cut, and is not completed.
    pub(super) fn mended(&self, text: &str) -> Option<Value> {
        const MAX_BYTES: usize = 256 << 10;
        let broken = text.get(self.broken_at?..=text.rfind('}')?).filter(|broken| broken.len() <= MAX_BYTES)?;
        let count = |c: char| broken.matches(c).count();
        if count('{') != count('}') || count('[') != count(']') {
            return None;
        }
        // Text of several lines is the commonest slip. Line breaks between values do not matter.
        let escaped = serde_json::from_str(&with_escaped_controls(broken)).ok();
        escaped.or_else(|| serde_json::from_str(&jsonrepair_rs::jsonrepair(broken).ok()?).ok())
    }
}

fn with_escaped_controls(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    let (mut in_string, mut is_escaped) = (false, false);
    for c in json.chars() {
        match c {
            '\n' | '\r' | '\t' if in_string => escaped.extend(c.escape_default()),
            _ => escaped.push(c),
        }
        in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
    }
    escaped
}
