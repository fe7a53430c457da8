//! The codes with which a program colours its output in a terminal.

use std::borrow::Cow;
use std::ops::Range;

const ESCAPE: u8 = 0x1B;

/// The bytes of each code in `text`, from its escape character on.
pub fn codes(text: &str) -> impl Iterator<Item = Range<usize>> {
    memchr::memchr_iter(ESCAPE, text.as_bytes()).map(|at| at..at + 1 + code_length(&text[at + 1..]))
}

/// `text` without its codes, and with all its lines.
pub fn without_colours(text: &str) -> Cow<'_, str> {
    let (mut plain, mut copied) = (String::new(), 0);
    for code in codes(text) {
        plain.push_str(&text[copied..code.start]);
        copied = code.end;
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(plain + &text[copied..]) }
}

/// How much of the text after an escape character belongs to its code. An unfinished code never takes a line end.
pub(crate) fn code_length(after: &str) -> usize {
    let last = match after.as_bytes().first() {
        // A window's title or a link ends with a bell, or else at the next code.
        Some(b']') => {
            return match after.find(['\x07', '\x1B', '\n']).map(|end| (end, after.as_bytes()[end])) {
                Some((end, 0x07)) => end + 1,
                Some((end, ESCAPE)) => end,
                _ => 1,
            };
        }
        Some(b'[') => after[1..].trim_start_matches(|c| matches!(c, ' '..='?')),
        _ => after.trim_start_matches(|c| matches!(c, ' '..='/')),
    };
    after.len() - last.strip_prefix(|c| matches!(c, '0'..='~')).unwrap_or(last).len()
}

#[cfg(test)]
mod tests {
    use super::without_colours;

    #[test]
    fn colours_links_and_unfinished_codes_go_and_lines_stay() {
        let text = "\x1B[1;31merror\x1B(B\x1B[m:\t\x1B]8;;file:///a\x1B\\a.rs\x1B]8;;\x07 坏\x1B[\nnext\x1B";
        assert_eq!(without_colours(text), "error:\ta.rs 坏\nnext");
    }
}
