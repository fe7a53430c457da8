//! Text that is still in its file but no longer in force. Its marks may stand far from a quote of it.

use std::ops::Range;

use super::diff::REMOVED;
use crate::has_extension;

const STRUCK: [&str; 2] = ["struck out", "partly struck out"];
const COMMENTED: [&str; 2] = ["commented out", "partly commented out"];

const STRIKING_TAGS: [(&str, &str); 3] = [("<del", "</del>"), ("<s", "</s>"), ("<strike", "</strike>")];

/// Our readers put `~~` round exactly what these strike out, white space included.
const READ_WITH_TILDES: &[&str] = &["doc", "docx", "pptx", "html", "htm", "xhtml"];

/// Stretches with their marks, in order and apart, and what to call a quote that is wholly or partly in each.
#[derive(Debug, Default)]
pub(super) struct Withdrawn(Vec<(Range<usize>, [&'static str; 2])>);

impl Withdrawn {
    pub fn in_prose(name: &str, text: &str) -> Self {
        let mut finder = MarkFinder { text, withdrawn: Self::default(), open_tildes: None, absent: Vec::new() };
        let is_typed = !has_extension(name, READ_WITH_TILDES);
        let mut at = 0;
        while let Some(skipped) = memchr::memchr3(b'~', b'<', b'`', &text.as_bytes()[at..]) {
            at += skipped;
            at = match text.as_bytes()[at] {
                b'<' => finder.tag(at).unwrap_or(at + 1),
                b'~' => finder.tildes(at, is_typed),
                _ => finder.past_code(at),
            };
        }
        finder.withdrawn
    }

    /// The inner lines of block comments that have no star at each line's start. Other comments show in a quote.
    pub fn in_block_comments(text: &str) -> Self {
        let (mut withdrawn, mut end) = (Self::default(), 0);
        for start in memchr::memmem::find_iter(text.as_bytes(), "/*") {
            if start < end || !starts_line(text, start) {
                continue;
            }
            let Some(length) = text[start + 2..].find("*/") else { break };
            end = start + length + 4;
            let second_line = text[start..end].lines().nth(1);
            let is_bare = second_line.is_some_and(|line| !line.trim_start().starts_with('*'));
            if is_bare && !text[start + 2..].starts_with(['*', '!']) {
                withdrawn.0.push((start..end, COMMENTED));
            }
        }
        withdrawn
    }

    /// What to say of a quote. Nothing if it is live, or holds both marks among live words.
    pub fn label(&self, quote: &Range<usize>) -> Option<&'static str> {
        let last_before = |at: usize| self.0[..self.0.partition_point(|(stretch, _)| stretch.start < at)].last();
        let (last, [wholly, _]) = last_before(quote.end)?;
        if last.start <= quote.start && quote.end <= last.end {
            return Some(wholly);
        }
        let cut_at = |at: usize| last_before(at).filter(|(stretch, _)| at < stretch.end);
        cut_at(quote.start).or(cut_at(quote.end)).map(|(_, [_, partly])| *partly)
    }
}

/// Parts what a quote stands under into its titles and a label such as "struck out".
pub fn titles_and_label(under: &str) -> (&str, Option<&str>) {
    let (titles, last) = under.rsplit_once(" > ").unwrap_or(("", under));
    if [STRUCK, COMMENTED, REMOVED].as_flattened().contains(&last) { (titles, Some(last)) } else { (under, None) }
}

/// Each method reads the mark at `at`, and returns where the scan goes on.
struct MarkFinder<'a> {
    text: &'a str,
    withdrawn: Withdrawn,
    open_tildes: Option<usize>,
    /// Closing marks that the rest of the text lacks. Searching for them again would be quadratic.
    absent: Vec<&'static str>,
}

impl MarkFinder<'_> {
    fn tag(&mut self, at: usize) -> Option<usize> {
        let rest = &self.text[at..];
        let opens = |tag: &str| rest.strip_prefix(tag).is_some_and(|after| after.starts_with(['>', ' ']));
        let (closer, labels) = match rest.starts_with("<!--") {
            true => ("-->", COMMENTED),
            false => (STRIKING_TAGS.iter().find(|(tag, _)| opens(tag))?.1, STRUCK),
        };
        let end = self.past(at + 2, closer)?;
        self.add(at..end, labels);
        Some(end)
    }

    fn tildes(&mut self, at: usize, is_typed: bool) -> usize {
        let (text, end) = (self.text, self.run_end(at, '~'));
        // Four are the end of one stretch and the start of the next, which is as good as none.
        if end - at != 2 {
            return end;
        }
        // Marks round several paragraphs stand between paragraphs.
        let is_alone = |at: usize| {
            let (before, after) = (&text[..at], &text[at + 2..]);
            (before.is_empty() || before.ends_with("\n\n")) && (after.is_empty() || after.starts_with('\n'))
        };
        let closes = |open: &usize| is_alone(*open) || is_alone(at) || !text[*open..at].contains("\n\n");
        match self.open_tildes.take().filter(closes) {
            Some(open) => self.add(open..end, STRUCK),
            // People end a friendly line with tildes.
            None if is_typed && text[end..].starts_with(char::is_whitespace) && !is_alone(at) => {}
            None => self.open_tildes = Some(at),
        }
        end
    }

    /// Marks in a code block or a code span are only shown.
    fn past_code(&mut self, at: usize) -> usize {
        const LONGEST_SPAN: usize = 300;
        let end = self.run_end(at, '`');
        if end - at >= 3 {
            return self.past(end, "```").map_or(end, |closed| self.run_end(closed, '`'));
        }
        let ahead = &self.text[end..self.text.floor_char_boundary(end + LONGEST_SPAN)];
        let close = ahead.find(['`', '\n']).filter(|close| ahead[*close..].starts_with('`'));
        close.map_or(end, |close| self.run_end(end + close, '`'))
    }

    fn run_end(&self, at: usize, mark: char) -> usize {
        self.text.len() - self.text[at..].trim_start_matches(mark).len()
    }

    fn past(&mut self, from: usize, closer: &'static str) -> Option<usize> {
        if self.absent.contains(&closer) {
            return None;
        }
        let found = self.text[from..].find(closer);
        if found.is_none() {
            self.absent.push(closer);
        }
        Some(from + found? + closer.len())
    }

    fn add(&mut self, stretch: Range<usize>, labels: [&'static str; 2]) {
        let stretches = &mut self.withdrawn.0;
        stretches.truncate(stretches.partition_point(|(inner, _)| inner.start < stretch.start));
        stretches.push((stretch, labels));
    }
}

fn starts_line(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with('\n')
}
