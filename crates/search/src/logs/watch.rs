//! Counts the lines that hold a phrase, and finds the few that hold a question's rarer words.

use regex::{Regex, RegexBuilder};

use super::Line;
use super::rank::{named_values, own_terms};

/// A word on more lines than this is no clue, and the patterns speak for those lines.
const RARE: usize = 20;
const LINES_KEPT: usize = 200;
const MOST_FROM_QUESTION: usize = 8;
const LONGEST_LINE: usize = 2_000;

/// Looks through a log for phrases, whatever their letter case.
pub struct Watch(Vec<(Regex, Matches)>);

/// The lines that hold one phrase.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Matches {
    /// The phrase.
    pub phrase: String,
    /// Whether it was asked for, or named in the question. Otherwise it is one of the question's words.
    pub is_named: bool,
    /// How many lines hold it.
    pub count: usize,
    /// The first of those lines, and the last.
    pub lines: Vec<Line>,
}

impl Watch {
    /// Watches for `phrases`, and for the addresses, ids, quoted phrases and words of `question`.
    pub fn new(phrases: &[String], question: &str) -> Self {
        let asked = phrases.iter().map(|phrase| phrase.trim().to_owned());
        let named = named_values(question).into_iter().take(MOST_FROM_QUESTION).map(str::to_owned);
        let words = own_terms(question).into_iter().filter(|term| term.len() >= 3).take(MOST_FROM_QUESTION);
        let mut watched: Vec<(Regex, Matches)> = Vec::new();
        for (phrase, is_named) in asked.chain(named).map(|phrase| (phrase, true)).chain(words.map(|word| (word, false)))
        {
            let is_known = watched.iter().any(|(_, known)| {
                known.phrase == phrase || (!is_named && known.phrase.to_lowercase().contains(&phrase))
            });
            let pattern = RegexBuilder::new(&regex::escape(&phrase)).case_insensitive(true).build();
            if let Some(pattern) = pattern.ok().filter(|_| !phrase.is_empty() && !is_known) {
                watched.push((pattern, Matches { phrase, is_named, count: 0, lines: Vec::new() }));
            }
        }
        Self(watched)
    }

    /// Looks through whole lines, of which the first has the number `first_line`.
    pub fn scan(&mut self, text: &str, first_line: usize) {
        for (pattern, matches) in &mut self.0 {
            let (mut number, mut from) = (first_line, 0);
            while let Some(found) = pattern.find_at(text, from).filter(|_| matches.is_named || matches.count <= RARE) {
                if cuts_a_number(text, found.start()) || cuts_a_number(text, found.end()) {
                    // Going on from inside the match must not lose count of the line.
                    number += line_ends(&text[from..found.end()]);
                    from = found.end();
                    continue;
                }
                let start = text[..found.start()].rfind('\n').map_or(0, |at| at + 1);
                let end = text[found.end()..].find('\n').map_or(text.len(), |at| found.end() + at);
                number += line_ends(&text[from..found.start()]);
                matches.count += 1;
                matches.lines.truncate(LINES_KEPT);
                let line = &text[start..end];
                matches.lines.push(Line::new(number, line[..line.floor_char_boundary(LONGEST_LINE)].trim_end()));
                number += line_ends(found.as_str());
                from = end;
            }
        }
    }

    /// Every named phrase, and then the rare words, rarest first.
    pub fn finish(self) -> Vec<Matches> {
        let all = self.0.into_iter().map(|(_, matches)| matches);
        let mut all: Vec<_> = all.filter(|matches| matches.is_named || (1..=RARE).contains(&matches.count)).collect();
        all.sort_by_key(|matches| if matches.is_named { 0 } else { matches.count });
        all
    }
}

/// `10.0.0.7` is not in `10.0.0.71`.
fn cuts_a_number(text: &str, at: usize) -> bool {
    matches!(text.as_bytes().get(at.wrapping_sub(1)..at + 1), Some([b'0'..=b'9', b'0'..=b'9']))
}

fn line_ends(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}
