//! What stands at the start and at the end of a line.

use super::{Dialect, MarkReader};
use crate::markdown;
use crate::quotes::cues::{is_cue_name, is_timing};

/// Longer ones first.
const LEADERS: [&str; 13] = ["///", "//!", "//", "/**", "/*!", "/*", "#'", "#:", "#", "---", "--", ";;", "%%"];

/// The text of a line that is a comment.
pub fn after_comment_leader(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let rest = LEADERS.iter().chain(&["*"]).find_map(|leader| line.strip_prefix(leader))?;
    // `#include`, `--force` and `*pointer` are code.
    (line.starts_with('/') || rest.is_empty() || rest.starts_with(char::is_whitespace)).then_some(rest)
}

impl MarkReader<'_> {
    /// Drops the leaders of the line that starts at `start`, and returns where its text starts.
    pub(super) fn line_start(&mut self, start: usize) -> usize {
        if self.dialect == Dialect::Tags {
            return start;
        }
        if let Some(end) = self.cue_timing(start) {
            return end;
        }
        self.has_messages |= self.text[start..].starts_with("msgid \"");
        let mut at = self.past_indent(start);
        let leader_end = self.comment_leader_end(at);
        if let Some(end) = leader_end {
            self.edit(at..end, None);
            at = self.past_indent(end);
        }
        let may_be_prose = self.dialect == Dialect::Prose || leader_end.is_some() || self.in_comment;
        if self.in_comment && self.line_at(at).contains("*/") {
            self.in_comment = false;
        }
        if may_be_prose && markdown::fence(self.line_at(at)).is_some() {
            self.in_fence = !self.in_fence;
            self.is_prose = false;
            return self.edit(at..at + self.line_at(at).len(), None);
        }
        self.in_fence &= may_be_prose;
        self.is_prose = may_be_prose && !self.in_fence;
        while let Some(end) = self.block_mark_end(at) {
            self.edit(at..end, None);
            at = self.past_indent(end);
        }
        if self.byte(at) == b'\n' || !self.is_prose {
            self.open_emphasis.clear();
            self.open_brackets.clear();
            self.code_until = None;
        }
        at
    }

    pub(super) fn past_indent(&self, at: usize) -> usize {
        self.run_end(at, |byte| matches!(byte, b' ' | b'\t' | b'\r'))
    }

    fn line_at(&self, at: usize) -> &str {
        let rest = &self.text[at..];
        &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())]
    }

    fn comment_leader_end(&mut self, at: usize) -> Option<usize> {
        if !b"/#-;%*".contains(&self.byte(at)) {
            return None;
        }
        let line = self.line_at(at);
        let end = at + line.len() - after_comment_leader(line)?.len();
        // Outside a comment, a star is a bullet or a product.
        if line.starts_with('*') && !self.in_comment {
            return None;
        }
        self.in_comment |= line.starts_with("/*");
        Some(end)
    }

    /// The end of a quotation's `>`, a heading's `#` or a bullet.
    fn block_mark_end(&self, at: usize) -> Option<usize> {
        match self.byte(at) {
            _ if !self.is_prose => None,
            b'>' if self.byte(at + 1) != b'=' => Some(at + 1),
            b'#' => Some(self.run_end(at, |byte| byte == b'#')).filter(|end| self.byte(*end) == b' '),
            // Before a number it may be a sign or an operator that was wrapped.
            b'-' | b'*' | b'+' if self.byte(at + 1) == b' ' && !self.byte(at + 2).is_ascii_digit() => Some(at + 1),
            _ => None,
        }
    }

    /// Drops the timing of a subtitle that starts at `at`, and the cue's number above it.
    fn cue_timing(&mut self, at: usize) -> Option<usize> {
        if !is_timing(&self.text[at..]) {
            return None;
        }
        self.has_cues = true;
        let above = self.text[..at].lines().next_back().filter(|line| is_cue_name(line));
        if let Some(start) = above.and_then(|name| self.text[..at].rfind(name)) {
            self.edit(start..at, None);
        }
        Some(self.edit(at..at + self.line_at(at).len(), None))
    }

    /// Joins a word that a hyphen divides at a line's end.
    pub(super) fn divided_word(&mut self, at: usize) -> Option<usize> {
        let line_end = self.past_indent(at + 1);
        if line_end >= self.text.len()
            || self.byte(line_end) != b'\n'
            || !self.text[..at].ends_with(char::is_alphabetic)
        {
            return None;
        }
        let next = self.line_start(line_end + 1);
        let is_next_item = self.text[line_end..next].contains(['-', '+']);
        if !is_next_item && self.text[next..].starts_with(char::is_alphabetic) {
            self.has_divided_words = true;
            self.edit(at..next, None);
        }
        Some(next)
    }
}
