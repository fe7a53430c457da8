//! Writes letters in their plainest form, so that `Zurich` finds `Zürich` and `final` finds `ﬁnal`.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::char::decompose_compatible;

use crate::pieces::is_unspaced;

/// A text without accents, ligatures, full-width letters and soft hyphens.
pub(crate) struct Folded<'a> {
    pub text: Cow<'a, str>,
    /// For each character that was changed, its bytes in `text` and in the original.
    changes: Vec<(Range<usize>, Range<usize>)>,
}

impl<'a> Folded<'a> {
    pub fn new(original: &'a str) -> Self {
        let (mut text, mut changes, mut plain) = (String::new(), Vec::new(), String::new());
        let (mut from, mut copied) = (0, 0);
        while let Some((at, c)) = next_beyond_ascii(original, from) {
            from = at + c.len_utf8();
            if fold_into(&mut plain, c) {
                text.push_str(&original[copied..at]);
                changes.push((text.len()..text.len() + plain.len(), at..from));
                text.push_str(&plain);
                copied = from;
            }
        }
        let text = if changes.is_empty() { original.into() } else { (text + &original[copied..]).into() };
        Self { text, changes }
    }

    /// The bytes of the original from which `range` was made.
    pub fn in_original(&self, range: Range<usize>) -> Range<usize> {
        let place = |at: usize| {
            let passed = self.changes.partition_point(|(folded, _)| folded.end <= at);
            match (self.changes[..passed].last(), self.changes.get(passed)) {
                (_, Some((folded, original))) if folded.start < at => original.clone(),
                (Some((folded, original)), _) => original.end + at - folded.end..original.end + at - folded.end,
                (None, _) => at..at,
            }
        };
        place(range.start).start..place(range.end).end
    }
}

fn next_beyond_ascii(text: &str, from: usize) -> Option<(usize, char)> {
    // Most text is ASCII, which is much faster to test in blocks.
    const BLOCK: usize = 64;
    let rest = &text.as_bytes()[from..];
    let skipped =
        if rest.first()?.is_ascii() { BLOCK * rest.chunks(BLOCK).position(|block| !block.is_ascii())? } else { 0 };
    let at = from + skipped + rest[skipped..].iter().position(|byte| !byte.is_ascii())?;
    Some((at, text[at..].chars().next()?))
}

/// Puts the plain form of `c` into `plain`, and says whether that differs from it.
fn fold_into(plain: &mut String, c: char) -> bool {
    let is_dropped = |c: char| matches!(c, '\u{AD}' | '\u{300}'..='\u{36F}');
    // A sign such as `™` or `²` must not become part of the word beside it.
    if is_unspaced(c) || !(is_dropped(c) || c.is_alphabetic() || matches!(c, '０'..='９')) {
        return false;
    }
    plain.clear();
    decompose_compatible(c, |part| plain.extend((!is_dropped(part)).then_some(part)));
    !plain.chars().eq([c])
}
