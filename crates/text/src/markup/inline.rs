//! Markdown's marks within a line.

use std::ops::Range;

use super::MarkReader;

/// More marks than this are never open at once in real text.
const MAX_OPEN: usize = 16;

impl MarkReader<'_> {
    pub(super) fn backticks(&mut self, at: usize) -> usize {
        let end = self.run_end(at, |byte| byte == b'`');
        match self.code_until {
            Some(until) if until > at => return end,
            Some(_) => {
                self.code_until = None;
                return self.edit(at..self.reference_end(end), None);
            }
            None if self.is_prose => self.code_until = self.closing_backticks(at..end),
            None => {}
        }
        let start = self.role_start(at);
        if let Some(close) = self.code_until.filter(|close| start < at || self.reference_end(close + 1) > close + 1) {
            self.link_target(end..close);
        }
        self.edit(start..end, None)
    }

    /// Where the `_` ends that makes a reStructuredText link of the backticks which end at `at`, or else `at`.
    fn reference_end(&self, at: usize) -> usize {
        let end = self.run_end(at, |byte| byte == b'_');
        let closes_emphasis = self.open_emphasis.iter().any(|open| self.byte(open.start) == b'_');
        if closes_emphasis || self.byte(end).is_ascii_alphanumeric() { at } else { end }
    }

    /// Drops the target of a link's `words <target>`.
    fn link_target(&mut self, link: Range<usize>) {
        let words = self.text[link.clone()].strip_suffix('>').and_then(|rest| rest.rsplit_once('<'));
        if let Some((words, _)) = words.filter(|(words, _)| words.ends_with(char::is_whitespace)) {
            self.edit(link.start + words.trim_end().len()..link.end, None);
        }
    }

    fn closing_backticks(&self, opening: Range<usize>) -> Option<usize> {
        let mut at = opening.end;
        let limit = at + self.ahead(at).len();
        while at < limit {
            let start = at + memchr::memchr(b'`', &self.text.as_bytes()[at..limit])?;
            at = self.run_end(start, |byte| byte == b'`');
            if at - start == opening.len() {
                return Some(start);
            }
        }
        None
    }

    /// Where a reStructuredText role such as `:class:` starts that ends at `at`, or else `at`.
    fn role_start(&self, at: usize) -> usize {
        if self.before(at) != b':' || self.code_until.is_none() {
            return at;
        }
        let start = self.text[..at].trim_end_matches(|c: char| c == ':' || c.is_ascii_lowercase()).len();
        if at - start > 2 && self.byte(start) == b':' { start } else { at }
    }

    /// Drops a run of `*`, `_` or `~` together with its partner.
    pub(super) fn emphasis(&mut self, at: usize) -> usize {
        let mark = self.byte(at);
        let end = self.run_end(at, |byte| byte == mark);
        let (before, after) = (self.before(at), self.byte(end));
        if mark == b'*' && after == b'/' && self.byte(end + 1).is_ascii_whitespace() && before.is_ascii_whitespace() {
            return self.edit(at..end + 1, None);
        }
        let is_double = end - at > 1;
        let is_inside_word = before.is_ascii_alphanumeric() && after.is_ascii_alphanumeric();
        let is_among_digits = before.is_ascii_digit() || after.is_ascii_digit();
        // `2*3`, `x**2`, `snake_case` and "~5" mean something.
        let is_meant = match mark {
            b'~' => !is_double,
            b'*' => is_inside_word && (!is_double || is_among_digits),
            _ => is_inside_word,
        };
        if is_meant {
            return end;
        }
        let may_close = !before.is_ascii_whitespace() && (is_double || !after.is_ascii_alphanumeric());
        let may_open = !after.is_ascii_whitespace() && (is_double || !before.is_ascii_alphanumeric());
        let mut rest = at..end;
        while may_close && !rest.is_empty() {
            let Some(position) = self.open_emphasis.iter().rposition(|open| self.byte(open.start) == mark) else {
                break;
            };
            let open = self.open_emphasis[position].clone();
            let length = open.len().min(rest.len());
            self.open_emphasis.truncate(position);
            self.open_emphasis.extend(Some(open.start..open.end - length).filter(|left| !left.is_empty()));
            // What is struck out must not run into its replacement: `~~5~~7` is not 57.
            let gap = (mark == b'~' && is_inside_word).then_some(' ');
            self.edit(open.end - length..open.end, None);
            rest.start = self.edit(rest.start..rest.start + length, gap);
        }
        if may_open && !rest.is_empty() && self.open_emphasis.len() < MAX_OPEN {
            self.open_emphasis.push(rest);
        }
        end
    }

    pub(super) fn open_bracket(&mut self, at: usize) -> Option<usize> {
        if self.byte(at + 1) == b'^' {
            let footnote_end = at + self.ahead(at).find([']', ' ', '\n'])?;
            return (self.byte(footnote_end) == b']').then(|| self.edit(at..footnote_end + 1, None));
        }
        if self.open_brackets.len() == MAX_OPEN {
            self.open_brackets.remove(0);
        }
        self.open_brackets.push(at);
        None
    }

    /// Leaves only the text of a link or a picture.
    pub(super) fn close_bracket(&mut self, at: usize) -> Option<usize> {
        let open = self.open_brackets.pop()?;
        let before = self.before(open);
        let is_index = before.is_ascii_alphanumeric() || b"&#)]".contains(&before);
        let has_words = self.text[open..at].chars().take(80).any(|c| c.is_alphabetic() || "`#".contains(c));
        let end = match self.byte(at + 1) {
            b'(' => self.destination_end(at + 1),
            b'[' if !is_index && has_words => self.label_end(at + 1),
            _ => None,
        };
        let start = if end.is_some() && before == b'!' { open - 1 } else { open };
        let end = end.or((!is_index && before != b'!' && has_words).then_some(at + 1))?;
        self.edit(start..open + 1, None);
        Some(self.edit(at..end, None))
    }

    fn label_end(&self, open: usize) -> Option<usize> {
        let close = open + 1 + self.ahead(open + 1).find(['[', ']'])?;
        (self.byte(close) == b']').then_some(close + 1)
    }

    /// The end of `(address "title")`. Other words in brackets are not an address, and must stay.
    fn destination_end(&self, open: usize) -> Option<usize> {
        let mut depth = 0;
        for (offset, byte) in self.ahead(open).bytes().enumerate() {
            match byte {
                b'(' => depth += 1,
                b')' if depth > 1 => depth -= 1,
                b')' => {
                    let inside =
                        self.text[open + 1..open + offset].trim_start_matches(['/', '!', ' ', '\n']).trim_end();
                    let is_address = !inside.contains(' ') || inside.ends_with(['"', '\'', '>']);
                    return is_address.then_some(open + offset + 1);
                }
                b']' if self.byte(open + offset + 1) == b'(' => return None,
                _ => {}
            }
        }
        None
    }

    pub(super) fn cell_border(&mut self, at: usize) -> Option<usize> {
        let (before, after) = (self.before(at), self.byte(at + 1));
        let is_border =
            before != b'|' && after != b'|' && (before.is_ascii_whitespace() || after.is_ascii_whitespace());
        is_border.then(|| self.edit(at..at + 1, Some(' ')))
    }

    /// `{@code text}` and `{@link text}`.
    pub(super) fn javadoc_tag(&mut self, at: usize) -> Option<usize> {
        if self.byte(at + 1) != b'@' {
            return None;
        }
        let close = at + self.ahead(at).find('}')?;
        self.edit(close..close + 1, None);
        Some(self.edit(at..self.run_end(at + 2, |byte| byte.is_ascii_alphabetic()), None))
    }
}
