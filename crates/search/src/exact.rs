//! Finds a phrase as it is written, so that its matches can be counted.

use std::ops::Range;

use regex::{Regex, RegexBuilder};

use crate::pieces::is_border;

/// A phrase to find word for word. Letter case does not count, and a space stands for any white space.
///
/// A match starts and ends where a word does, or a piece of an identifier.
///
/// ```
/// let phrase = delegate_search::ExactPhrase::new("port").unwrap();
/// assert_eq!(phrase.find_in("Port, maxPort and import").collect::<Vec<_>>(), [0..4, 9..13]);
/// ```
#[derive(Clone, Debug)]
pub struct ExactPhrase(Regex);

impl ExactPhrase {
    /// `None` if the phrase is blank, or too long to look for.
    pub fn new(phrase: &str) -> Option<Self> {
        let words: Vec<_> = phrase.split_whitespace().map(regex::escape).collect();
        if words.is_empty() {
            return None;
        }
        RegexBuilder::new(&words.join(r"\s+")).case_insensitive(true).build().ok().map(Self)
    }

    /// The bytes of each match, in order. Matches do not overlap.
    pub fn find_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let mut from = 0;
        std::iter::from_fn(move || {
            loop {
                let found = self.0.find_at(text, from)?.range();
                if is_border(text, found.start) && is_border(text, found.end) {
                    from = found.end;
                    return Some(found);
                }
                from = text.ceil_char_boundary(found.start + 1);
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::ExactPhrase;

    fn found<'a>(phrase: &str, text: &'a str) -> Vec<&'a str> {
        ExactPhrase::new(phrase).unwrap().find_in(text).map(|range| &text[range]).collect()
    }

    #[test]
    fn a_phrase_matches_across_lines_and_cases_and_never_inside_a_word() {
        assert_eq!(found("net sales", "Net\r\n  sales, cabinet sales, NET SALES"), ["Net\r\n  sales", "NET SALES"]);
        assert_eq!(found("E100", "E100 E1000"), ["E100"]);
        assert_eq!(found("run(", "rerun() run() run"), ["run("]);
        assert_eq!(found("a a", "ba a a"), ["a a"]);
        assert_eq!(found("备份", "数据备份了"), ["备份"]);
        assert!(ExactPhrase::new(" ").is_none());
    }
}
