//! Matches a regular expression line by line, with ripgrep's matcher.

use std::ops::Range;

use grep_matcher::{Captures, LineMatchKind, Matcher};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};

/// The most that a compiled pattern may take.
const MAX_COMPILED_BYTES: usize = 8 << 20;

/// A regular expression whose matches never cross a line end.
///
/// ```
/// let pattern = delegate_search::LinePattern::new(r"run\(").unwrap();
/// let lines: Vec<_> = pattern.lines_of("run()\nstop()\nrerun()", |_| true).map(|found| found.line).collect();
/// assert_eq!(lines, [0..5, 13..20]);
/// ```
#[derive(Clone, Debug)]
pub struct LinePattern(RegexMatcher);

/// One line that matches. Places are bytes of the whole text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MatchingLine {
    /// The line, without its line end.
    pub line: Range<usize>,
    /// Where its first match starts, which may be inside a character.
    pub at: usize,
}

impl LinePattern {
    /// The pattern, or why it is none.
    pub fn new(pattern: &str) -> Result<Self, String> {
        let mut builder = RegexMatcherBuilder::new();
        builder.multi_line(true).line_terminator(Some(b'\n')).size_limit(MAX_COMPILED_BYTES);
        builder.build(pattern).map(Self).map_err(|error| {
            // The lines before the last draw the pattern, with an arrow under it.
            let message = error.to_string();
            message.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
        })
    }

    /// How many groups in round brackets it has.
    pub fn groups(&self) -> usize {
        self.0.capture_count().saturating_sub(1)
    }

    /// The lines with a match that `counts`, in order.
    pub fn lines_of<'a>(
        &'a self,
        text: &'a str,
        counts: impl Fn(&Range<usize>) -> bool + 'a,
    ) -> impl Iterator<Item = MatchingLine> + 'a {
        let (bytes, mut from) = (text.as_bytes(), 0);
        std::iter::from_fn(move || {
            loop {
                let rest = bytes.get(from..).filter(|rest| !rest.is_empty())?;
                let (LineMatchKind::Confirmed(at) | LineMatchKind::Candidate(at)) =
                    self.0.find_candidate_line(rest).ok()??;
                let start = from + memchr::memrchr(b'\n', &rest[..at]).map_or(0, |end| end + 1);
                let end = from + at + memchr::memchr(b'\n', &rest[at..]).unwrap_or(rest.len() - at);
                from = end + 1;
                // The last line end starts no further line.
                if start == bytes.len() {
                    return None;
                }
                let mut first = None;
                let _ = self.0.find_iter(&bytes[start..end], |found| {
                    first = Some(start + found.start()..start + found.end()).filter(&counts);
                    first.is_none()
                });
                if let Some(found) = first {
                    return Some(MatchingLine { line: start..end, at: found.start });
                }
            }
        })
    }

    /// Where `group` stands in each match of one line. Group 0 is the whole match.
    pub fn groups_in(&self, line: &str, group: usize) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        let Ok(mut captures) = self.0.new_captures() else { return places };
        let _ = self.0.captures_iter(line.as_bytes(), &mut captures, |captures| {
            places.extend(captures.get(group).map(|found| found.start()..found.end()));
            true
        });
        places
    }
}

#[cfg(test)]
mod tests {
    use super::LinePattern;

    fn lines<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
        LinePattern::new(pattern).unwrap().lines_of(text, |_| true).map(|found| &text[found.line]).collect()
    }

    #[test]
    fn a_match_stays_within_its_line() {
        assert_eq!(lines(r"a\s+b", "a\nb\na b a b\n"), ["a b a b"]);
        assert_eq!(lines("^b$", "ab\nb\nba"), ["b"]);
        assert_eq!(lines("^$", "a\n\nb\n"), [""]);
        assert_eq!(lines("[^x]*备份", "一\n数据备份\n"), ["数据备份"]);
        assert_eq!(LinePattern::new("run(").unwrap_err(), "unclosed group");
    }
}
