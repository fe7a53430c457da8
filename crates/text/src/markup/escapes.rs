//! Backslash escapes and a terminal's colour codes.

use super::MarkReader;
use crate::colours::code_length;

impl MarkReader<'_> {
    pub(super) fn escape(&mut self, at: usize) -> Option<usize> {
        let (reads_as, end) = match self.byte(at + 1) {
            b'u' => self.code_point(at)?,
            b'n' | b't' | b'r' => (' ', at + 2),
            // A hard line break, or a string that goes on.
            b'\n' => return Some(self.edit(at..at + 1, None)),
            byte if byte.is_ascii_punctuation() => (char::from(byte), at + 2),
            _ => return None,
        };
        Some(if reads_as == '\x1b' { self.colour_code(at, end) } else { self.edit(at..end, Some(reads_as)) })
    }

    /// `\u00e9`, `\ud83d\ude00` or `\u{e9}`, and its end.
    fn code_point(&self, at: usize) -> Option<(char, usize)> {
        if self.byte(at + 2) == b'{' {
            let end = self.run_end(at + 3, |byte| byte.is_ascii_hexdigit());
            let value = u32::from_str_radix(&self.text[at + 3..end], 16).ok().filter(|_| self.byte(end) == b'}')?;
            return Some((char::from_u32(value)?, end + 1));
        }
        let unit = |at: usize| u16::from_str_radix(self.text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
        let c = char::decode_utf16([Some(unit(at)?), unit(at + 6)].into_iter().flatten()).next()?.ok()?;
        Some((c, at + 6 * c.len_utf16()))
    }

    /// Drops the control sequence whose escape character is `at..body`.
    pub(super) fn colour_code(&mut self, at: usize, body: usize) -> usize {
        self.edit(at..body + code_length(self.ahead(body)), None)
    }
}
