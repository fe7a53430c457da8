//! The definitions and the sections of a whole text, and finding one by its name.

use std::ops::Range;

use super::{Node, Outline, Role, definition, lines};

/// One definition or section. Places are bytes of the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The words that name it.
    pub title: Range<usize>,
    /// All of it, with the comments above a definition.
    pub extent: Range<usize>,
    /// How many others it lies in.
    pub depth: usize,
}

impl Outline {
    /// Every definition or heading, in order.
    pub fn entries(&self, text: &str) -> Vec<Entry> {
        let (mut entries, mut open_ends) = (Vec::new(), Vec::new());
        for Node { role, title, extent, .. } in self.all_titles(text) {
            if matches!(role, Role::Heading | Role::Definition) {
                open_ends.retain(|end| *end > title.start);
                let depth = open_ends.len();
                open_ends.push(extent.end);
                entries.push(Entry { title, extent, depth });
            }
        }
        entries
    }

    /// The definitions that hold `at`, the innermost first.
    pub fn definitions_at(&self, text: &str, at: usize) -> Vec<Range<usize>> {
        let path = self.parsed_path(text, at).unwrap_or_else(|| self.titles.path(at));
        path.into_iter().rev().filter(|node| node.role == Role::Definition).map(|node| node.extent).collect()
    }

    /// The sections of prose whose headings hold `name`, in any letter case. Those that hold nothing else come alone.
    pub fn sections_named(&self, text: &str, name: &str) -> Vec<Range<usize>> {
        let name = name.to_lowercase();
        let title_of = |entry: &Entry| text[entry.title.clone()].to_lowercase();
        let mut entries = self.entries(text);
        entries.retain(|entry| title_of(entry).contains(&name));
        let is_exact = |entry: &Entry| title_of(entry).trim_matches(['#', '=', '[', ']', ' ']) == name;
        if entries.iter().any(is_exact) {
            entries.retain(is_exact);
        }
        entries.into_iter().map(|entry| entry.extent).collect()
    }

    /// The definitions of `word` in code, each with whether it lies in `owner`, as a method does in its type.
    pub fn definitions_named(&self, text: &str, owner: &str, word: &str) -> Vec<(Range<usize>, bool)> {
        let (mut found, mut outer_titles) = (Vec::new(), Vec::new());
        for Entry { title, extent, depth } in self.entries(text) {
            outer_titles.truncate(depth);
            outer_titles.push(&text[title.clone()]);
            if words_of(&text[title]).next_back() == Some(word) {
                found.push((extent, outer_titles.iter().any(|title| words_of(title).any(|own| own == owner))));
            }
        }
        // An outline leaves out constants and whatever else has no block.
        if found.is_empty() {
            found.extend(defining_lines(text, word).map(|start| (start..end_of_statement(text, start), false)));
        }
        found
    }

    #[cfg_attr(not(feature = "grammars"), expect(unused_variables))]
    fn all_titles(&self, text: &str) -> Vec<Node> {
        #[cfg(feature = "grammars")]
        if let Some(grammar) = &self.grammar {
            return grammar.all(text, &self.titles);
        }
        self.titles.sections.clone()
    }
}

/// Whether some line of the code looks as if it defined `word`. That is much quicker to tell than parsing is.
pub fn may_define(text: &str, word: &str) -> bool {
    defining_lines(text, word).next().is_some()
}

/// The start of each line that defines `word`.
fn defining_lines<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> {
    let mut next_line = 0;
    memchr::memmem::find_iter(text.as_bytes(), word).filter_map(move |at| {
        let start = next_line + text.get(next_line..at)?.rfind('\n').map_or(0, |end| end + 1);
        let line = lines(&text[start..]).next()?.text;
        next_line = start + line.len();
        (line[definition(line)?.name] == *word).then_some(start)
    })
}

/// The end of the line at `start`, and of those after it that are indented further or close its brackets.
fn end_of_statement(text: &str, start: usize) -> usize {
    let mut lines = lines(&text[start..]);
    let first = lines.next().unwrap_or_default();
    let mut last = first;
    for line in lines {
        let closes = line.indent() == first.indent() && line.text.trim_start().starts_with([')', ']', '}']);
        if line.indent() > first.indent() || closes {
            last = line;
        }
        if line.indent() <= first.indent() {
            break;
        }
    }
    start + last.start + last.text.len()
}

fn words_of(title: &str) -> impl DoubleEndedIterator<Item = &str> {
    // The parameters of `impl Queue<T>` are not its name.
    let title = title.strip_suffix('>').and_then(|open| open.rsplit_once('<')).map_or(title, |(name, _)| name);
    title.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').filter(|word| !word.is_empty())
}
