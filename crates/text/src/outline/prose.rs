//! The sections of Markdown, HTML and plain text.

use super::speakers::{is_transcript, speaker};
use super::{Line, Role, Tree, clauses, lines};
use crate::markdown::{self, Fences, underline};

const CLAUSE_LEVELS: usize = 10;
const SPEAKER_LEVEL: usize = 50;
const TABLE_LEVEL: usize = 60;

pub(super) fn read(text: &str, is_markdown: bool, outline: &mut Tree) {
    let has_speakers = is_transcript(text);
    let mut underlines = vec![b'=', b'-'];
    // Where headings are underlined, an indented tag is part of an example.
    let mut has_underlines = false;
    let mut fences = Fences::new(is_markdown);
    let mut previous = Line::default();
    let mut lines = lines(text).skip(front_matter_lines(text)).peekable();
    while let Some(line) = lines.next() {
        let (words, next) = (line.text.trim(), lines.peek().map_or("", |next| next.text.trim()));
        let before = std::mem::replace(&mut previous, line);
        if !words.contains('|') {
            outline.close(TABLE_LEVEL, line.start);
        }
        if fences.is_code(words) || words.is_empty() {
            continue;
        }
        let starts_block = before.is_blank() || underline(before.text.trim()).is_some();
        let mut open = |role, level, title| outline.open(role, level, line.start, line.range_of(title));
        if let Some(level) =
            marked_heading(words).filter(|_| line.indent() < 4 || (words.starts_with('<') && !has_underlines))
        {
            open(Role::Heading, level, words);
        } else if let Some(mark) = underline(next).filter(|mark| starts_block && (!is_markdown || b"=-".contains(mark)))
            && underline(words).is_none()
            && words.len() < 200
        {
            has_underlines = true;
            if !underlines.contains(&mark) {
                underlines.push(mark);
            }
            open(Role::Heading, underlines.iter().take_while(|known| **known != mark).count() + 1, words);
        } else if words.contains('|') && is_table_rule(next) {
            open(Role::TableHeader, TABLE_LEVEL, words);
        } else if let Some(name) = has_speakers.then(|| speaker(words)).flatten() {
            open(Role::Speaker, SPEAKER_LEVEL, name);
        } else if let Some((level, title)) = clauses::clause(words, before.text.trim(), is_markdown) {
            open(Role::Heading, CLAUSE_LEVELS + level, title);
        }
    }
}

fn front_matter_lines(text: &str) -> usize {
    let closing = text.strip_prefix("---\n").and_then(|rest| rest.lines().take(100).position(|line| line == "---"));
    closing.map_or(0, |position| position + 2)
}

/// The level of `## Title`, `== Title` or `<h2>Title</h2>`.
fn marked_heading(line: &str) -> Option<usize> {
    match line.as_bytes() {
        [b'<', b'h' | b'H', level @ b'1'..=b'6', b'>' | b' ', ..] => Some(usize::from(level - b'0')),
        [b'=', b'=', ..] => line.find(|c| c != '=').filter(|level| *level <= 6 && line[*level..].starts_with(' ')),
        _ => markdown::heading(line).map(|(level, _)| level),
    }
}

fn is_table_rule(line: &str) -> bool {
    line.bytes().all(|byte| b"|-:+= ".contains(&byte)) && line.contains('|') && line.contains('-')
}
