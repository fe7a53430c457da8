//! Counts the lines that hold a phrase.

use regex::{Regex, RegexBuilder};

use super::Line;

const LINES_KEPT: usize = 200;
const MOST_FROM_QUESTION: usize = 8;
const LONGEST_LINE: usize = 2_000;

/// Looks through a log for phrases, whatever their letter case.
pub struct Watch(Vec<Watched>);

struct Watched {
    pattern: Regex,
    /// Whether it is an id or an address, and so no part of a longer number.
    is_whole: bool,
    matches: Matches,
}

/// The lines that hold one phrase.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Matches {
    /// The phrase.
    pub phrase: String,
    /// How many lines hold it.
    pub count: usize,
    /// The first of those lines, and the last.
    pub lines: Vec<Line>,
}

impl Watch {
    /// Watches for `phrases`, and for the addresses, ids and quoted phrases of `question`.
    pub fn new(phrases: &[String], question: &str) -> Self {
        let asked = phrases.iter().map(|phrase| (phrase.trim(), false));
        let mut watched: Vec<Watched> = Vec::new();
        for (phrase, is_whole) in asked.chain(named_values(question).into_iter().take(MOST_FROM_QUESTION)) {
            if phrase.is_empty() || watched.iter().any(|known| known.matches.phrase == phrase) {
                continue;
            }
            if let Ok(pattern) = RegexBuilder::new(&plain_or_escaped(phrase)).case_insensitive(true).build() {
                let matches = Matches { phrase: phrase.to_owned(), count: 0, lines: Vec::new() };
                watched.push(Watched { pattern, is_whole, matches });
            }
        }
        Self(watched)
    }

    /// Looks through whole lines, of which the first has the number `first_line`.
    pub fn scan(&mut self, text: &str, first_line: usize) {
        for Watched { pattern, is_whole, matches } in &mut self.0 {
            let (mut number, mut from) = (first_line, 0);
            while let Some(found) = pattern.find_at(text, from) {
                if *is_whole && (cuts_a_number(text, found.start()) || cuts_a_number(text, found.end())) {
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

    /// The lines of each phrase, in the order in which they were given.
    pub fn finish(self) -> Vec<Matches> {
        self.0.into_iter().map(|watched| watched.matches).collect()
    }
}

/// A pattern for `phrase`, also as JSON writes it with `\u` escapes.
fn plain_or_escaped(phrase: &str) -> String {
    let mut escaped = String::new();
    for c in phrase.chars() {
        match c.is_ascii() {
            true => escaped.push(c),
            false => escaped.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}"))),
        }
    }
    if phrase.is_ascii() { regex::escape(phrase) } else { [phrase, &escaped].map(regex::escape).join("|") }
}

/// The quoted phrases of `question`, and then its addresses and ids, which are marked as such.
fn named_values(question: &str) -> Vec<(&str, bool)> {
    let quoted = question.split(['"', '`', '“', '”']).skip(1).step_by(2).map(|phrase| (phrase.trim(), false));
    let words = question.split(|c: char| !c.is_ascii_alphanumeric() && !"._-:/@".contains(c));
    let ids = words
        .map(|word| word.trim_matches(['.', ':', '-']))
        .filter(|word| word.len() >= 5 && word.contains(|c: char| c.is_ascii_digit()))
        // A time of day bounds a question, and the lines that happen to hold it answer nothing.
        .filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit() || byte == b':') || !word.contains(':'));
    let mut named: Vec<(&str, bool)> = Vec::new();
    for (value, is_id) in quoted.chain(ids.map(|id| (id, true))) {
        if value.len() >= 3 && !named.iter().any(|(known, _)| known.contains(value)) {
            named.push((value, is_id));
        }
    }
    named
}

/// `10.0.0.7` is not in `10.0.0.71`.
fn cuts_a_number(text: &str, at: usize) -> bool {
    matches!(text.as_bytes().get(at.wrapping_sub(1)..at + 1), Some([b'0'..=b'9', b'0'..=b'9']))
}

fn line_ends(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}
