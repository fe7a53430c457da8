//! Quotation marks that belong to a string's spelling, and not to its words.

use super::{Dialect, MarkReader};

impl MarkReader<'_> {
    pub(super) fn quotation_mark(&mut self, at: usize) -> Option<usize> {
        match self.dialect {
            Dialect::Code => {
                self.docstring_quotes(at).or_else(|| self.doubled_quote(at)).or_else(|| self.wrapped_string(at))
            }
            _ if self.has_messages => self.wrapped_string(at),
            _ => None,
        }
    }

    fn docstring_quotes(&mut self, at: usize) -> Option<usize> {
        self.text[at..].starts_with("\"\"\"").then(|| {
            self.in_comment = !self.in_comment;
            self.is_prose = self.in_comment;
            at + 3
        })
    }

    /// YAML and SQL write `isn''t`, and CSV writes `""no""`.
    fn doubled_quote(&mut self, at: usize) -> Option<usize> {
        let mark = self.byte(at);
        let is_border = |byte: u8| byte.is_ascii_whitespace() || b",;:=()[]{}".contains(&byte);
        let is_empty_string = is_border(self.before(at)) && is_border(self.byte(at + 2));
        (self.byte(at + 1) == mark && !is_empty_string).then(|| self.edit(at..at + 2, Some(char::from(mark))))
    }

    /// Joins a string that ends its line to the one that starts the next.
    fn wrapped_string(&mut self, at: usize) -> Option<usize> {
        let line_end = self.past_indent(at + 1);
        if self.byte(at) != b'"' || self.text.as_bytes().get(line_end) != Some(&b'\n') {
            return None;
        }
        let next = self.past_indent(line_end + 1);
        // Outside a gettext catalogue, "12" and "34" may be two rows.
        let is_one_text = self.has_messages || self.before(at) == b' ' || self.byte(next + 1) == b' ';
        (self.byte(next) == b'"' && is_one_text).then(|| self.edit(at..next + 1, None))
    }
}
