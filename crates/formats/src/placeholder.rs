//! The spelling of placeholders: `{1}`, `{1:hint}`, and the pair `{1}` and `{/1}`.
//!
//! Only digits and punctuation count, so a placeholder survives whatever happens to letters.

use std::ops::Range;

const MAX_HINT_CHARS: usize = 24;

/// One placeholder in a segment's text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placeholder {
    /// Its bytes.
    pub range: Range<usize>,
    /// Its number within the segment, from 1.
    pub number: usize,
    /// Whether it ends a pair.
    pub closes: bool,
}

/// The placeholders in a segment's text, or in a changed form of it.
pub fn placeholders(text: &str) -> impl Iterator<Item = Placeholder> {
    memchr::memchr_iter(b'{', text.as_bytes()).filter_map(|start| placeholder_at(text, start))
}

pub(crate) fn placeholder_at(text: &str, start: usize) -> Option<Placeholder> {
    let closes = text[start + 1..].starts_with('/');
    let rest = &text[start + 1 + usize::from(closes)..];
    let digits = rest.bytes().take(8).take_while(u8::is_ascii_digit).count();
    let number = rest[..digits].parse().ok()?;
    let rest = &rest[digits..];
    if !rest.starts_with(['}', ':', '：']) {
        return None;
    }
    let length = rest.bytes().take(MAX_HINT_CHARS * 8).position(|byte| matches!(byte, b'{' | b'}' | b'\n'))?;
    let end = text.len() - rest.len() + length + 1;
    rest[length..].starts_with('}').then_some(Placeholder { range: start..end, number, closes })
}

/// A few characters of `kept`, from which a translator can tell what it is.
pub(crate) fn hint(kept: &str) -> Option<&str> {
    let core = kept.trim_matches(|c: char| !c.is_alphanumeric());
    let is_plain = |c: char| c.is_alphanumeric() || " _-./".contains(c);
    (core.len() > 1 && core.len() <= MAX_HINT_CHARS && core.chars().all(is_plain) && !core.starts_with("REDACTED"))
        .then_some(core)
}
