//! A long text, a page at a time.

use crate::display::prefix;

/// The characters in a page, unless the caller says otherwise.
pub const DEFAULT_PAGE_CHARS: usize = 12_000;

/// The most bytes in a page. Hosts cut longer replies in the middle, some without saying so.
pub const MAX_PAGE_BYTES: usize = 36_000;

/// Up to `max_chars` characters of `text` from character `offset`, and then where the next page starts.
pub fn page(text: &str, offset: usize, max_chars: usize) -> String {
    const FRAME_BYTES: usize = 120;
    let byte_of = |text: &str, chars: usize| text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at);
    let total = text.chars().count();
    let (before, rest) = text.split_at(byte_of(text, offset));
    if rest.is_empty() {
        return format!("[Nothing at offset {offset}: the result has {total} characters.]");
    }
    let rest = prefix(rest, MAX_PAGE_BYTES - FRAME_BYTES);
    let body = &rest[..byte_of(rest, max_chars.max(1))];
    // A page that starts inside a line must not look as if it started one.
    let lead_in = if before.is_empty() || before.ends_with('\n') { "" } else { "…" };
    match offset + body.chars().count() {
        end if end < total => {
            format!("{lead_in}{body}\n[Up to character {end} of {total}. Next: read_result with offset {end}.]")
        }
        _ => format!("{lead_in}{body}"),
    }
}
