//! What each stretch of a source stands under: headings, clauses, functions, speakers, table headers and lead-ins.

mod clauses;
mod code;
mod definitions;
mod diff;
mod entries;
#[cfg(feature = "grammars")]
mod grammar;
mod lists;
mod prose;
mod records;
mod speakers;
mod tables;
#[cfg(test)]
mod tests;
mod withdrawn;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use self::clauses::numbered_level;
pub use self::definitions::{Defined, Definition, definition};
use self::diff::Diff;
pub use self::entries::{Entry, may_define};
pub(crate) use self::records::record_indent;
pub use self::records::{object_around, record_around};
pub(crate) use self::speakers::speaker;
use self::tables::Heads;
use self::withdrawn::Withdrawn;
pub use self::withdrawn::titles_and_label;
use crate::display::{prefix, shortened};
use crate::markup::{Dialect, as_read};
use crate::{FileType, table};

/// The most titles that are named for one place. The innermost are kept.
const MAX_DEPTH: usize = 4;
const MAX_TITLE_BYTES: usize = 100;
const MAX_HEADER_BYTES: usize = 300;

/// A worker needs all of a wide table's header, which a lead does not.
const MAX_CONTEXT_HEADER_BYTES: usize = 4_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Heading,
    /// A function, a type or a key. Its title is not prose.
    Definition,
    Speaker,
    TableHeader,
    /// Such as "(in thousands)", in or above a table.
    TableUnit,
    /// The words before a list, which end in a colon.
    LeadIn,
}

/// Lines that stand under a heading, a clause, a function, a speaker or a table's header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    /// The first line, which is its title.
    pub line: usize,
    /// The last line.
    pub end_line: usize,
}

/// One section in a [`Tree`].
#[derive(Clone, Debug)]
struct Node {
    role: Role,
    /// The words that name it.
    title: Range<usize>,
    /// All of it, and the title too unless that is a lead-in.
    extent: Range<usize>,
    /// A section ends where one of its own level or a lower one starts.
    level: usize,
    parent: Option<usize>,
}

/// All that the stretches of one text stand under.
#[derive(Debug, Default)]
pub struct Outline {
    titles: Tree,
    /// Apart from the titles, since a reader's outline has no lists, and a list may run over numbered clauses.
    lists: Tree,
    heads: Heads,
    diff: Diff,
    withdrawn: Withdrawn,
    /// Where it can read the code, it knows the definitions better than `titles` does.
    #[cfg(feature = "grammars")]
    grammar: Option<std::sync::Arc<grammar::Grammar>>,
}

/// Sections within each other, in the order of their starts.
#[derive(Debug, Default)]
struct Tree {
    sections: Vec<Node>,
    innermost_open: Option<usize>,
}

/// One line without its line end, and where it starts.
#[derive(Clone, Copy, Default)]
struct Line<'a> {
    start: usize,
    text: &'a str,
}

impl Line<'_> {
    fn is_blank(&self) -> bool {
        self.text.trim_start().is_empty()
    }

    fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    /// Where `words`, a slice of this line, stand in the whole text.
    fn range_of(&self, words: &str) -> Range<usize> {
        let start = self.start + (words.as_ptr().addr() - self.text.as_ptr().addr());
        start..start + words.len()
    }

    fn trimmed(&self) -> Range<usize> {
        self.range_of(self.text.trim())
    }
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (next, text.get(next..).filter(|rest| !rest.is_empty())?);
        let length = memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
        next += length + 1;
        Some(Line { start, text: rest[..length].trim_end_matches('\r') })
    })
}

/// Whether the code of the file `name` has no syntax error. `None` if there is no grammar for it.
#[cfg_attr(not(feature = "grammars"), expect(unused_variables))]
pub fn parses(name: &str, text: &str) -> Option<bool> {
    #[cfg(feature = "grammars")]
    return grammar::parses(name, text);
    #[cfg(not(feature = "grammars"))]
    None
}

impl Outline {
    /// The outline of the file `name`: the `sections` that its reader gave, or else those that its text shows.
    pub fn of(name: &str, text: &str, sections: &[Section]) -> Self {
        let (mut outline, file_type) = (Self::default(), FileType::of(name));
        // A diff may be piped in or saved under any name. Its lines are another file's, and hold no headings of its own.
        if sections.is_empty()
            && matches!(file_type, FileType::Prose | FileType::Log | FileType::OtherLines)
            && let Some((diff, mut titles)) = Diff::read(text)
        {
            titles.close(0, text.len());
            return Self { diff, titles, ..outline };
        }
        #[cfg(feature = "grammars")]
        if sections.is_empty() {
            outline.grammar = grammar::Grammar::of(name, text);
        }
        let Self { titles, lists, withdrawn, .. } = &mut outline;
        let is_prose = Dialect::of(name) != Dialect::Code;
        match file_type {
            _ if !sections.is_empty() => titles.copy(text, sections),
            _ if is_prose => prose::read(text, file_type == FileType::Markdown, titles),
            FileType::Delimited => {
                let line =
                    table::header_line(name, text).or_else(|| tables::starts_with_header(name, text).then_some(1));
                if let Some(header) = line.and_then(|line| lines(text).nth(line - 1)) {
                    titles.open(Role::TableHeader, 0, header.start, header.trimmed());
                }
            }
            FileType::Log | FileType::JsonLines => {}
            _ => code::read(text, file_type, titles),
        }
        if is_prose {
            *withdrawn = Withdrawn::in_prose(name, text);
            lists::read(text, lists);
        } else if matches!(file_type, FileType::Program | FileType::Stylesheet) {
            *withdrawn = Withdrawn::in_block_comments(text);
        }
        titles.close(0, text.len());
        lists.close(0, text.len());
        outline.heads = Heads::of(name, text, &outline.titles.sections);
        outline
    }

    /// What a range of `text` stands under, such as `Terms > 3.2 Notice`, a speaker or a table's header.
    /// In a diff, that is the changed file with its line, and the function.
    /// It ends in `struck out`, `commented out` or `removed` if the range is.
    pub fn under(&self, text: &str, range: &Range<usize>) -> Option<String> {
        let mut titles = Vec::new();
        let mut path = self.parsed_path(text, range.start).unwrap_or_else(|| self.path(range.start));
        if self.diff.has_line_at(range.start) {
            // That is the `+++` line, which the hunk's own titles replace.
            path.pop();
        }
        for section in path {
            let title = prefix(&text[section.title.clone()], MAX_CONTEXT_HEADER_BYTES);
            let is_quoted = range.start < section.title.end && section.title.start < range.end;
            let with_single_spaces =
                |blanks: &[char]| Vec::from_iter(title.split(blanks).filter(|word| !word.is_empty())).join(" ");
            let (title, max_bytes) = match section.role {
                Role::Heading | Role::TableHeader | Role::TableUnit if is_quoted => continue,
                // Tabs tell a header's columns apart.
                Role::TableHeader => (with_single_spaces(&[' ']), MAX_HEADER_BYTES),
                Role::Definition => (with_single_spaces(&[' ', '\t', '\r', '\n']), MAX_TITLE_BYTES),
                Role::LeadIn => (as_read(title, Dialect::Prose), MAX_HEADER_BYTES),
                Role::Heading | Role::Speaker | Role::TableUnit => (as_read(title, Dialect::Prose), MAX_TITLE_BYTES),
            };
            titles.extend((!title.is_empty()).then(|| shortened(&title, max_bytes).into_owned()));
        }
        titles.extend(self.diff.titles(text, range));
        titles.extend(self.withdrawn.label(range).map(str::to_owned));
        (!titles.is_empty()).then(|| titles.join(" > "))
    }

    /// Whether `at` is in a diff's hunk or a table of amounts, where a quote is a line and not a sentence.
    pub fn is_line_based_at(&self, at: usize) -> bool {
        self.diff.has_line_at(at) || self.heads.has_amounts_at(at)
    }

    /// The header's lines and the unit of the table that holds `at`, however long they are. Empty outside a table.
    pub fn table_head(&self, at: usize) -> Vec<Range<usize>> {
        self.heads.titles(at).into_iter().flatten().map(|(_, title)| title).collect()
    }

    /// The titles above `at` that a reader who starts there needs, the outermost first.
    /// Code is not parsed for this, since it is asked of every passage that is sent.
    pub fn titles_above(&self, text: &str, at: usize) -> Vec<Range<usize>> {
        let mut titles = Vec::new();
        for Node { role, title, .. } in self.path(at) {
            let limit = if role == Role::TableHeader { MAX_CONTEXT_HEADER_BYTES } else { 3 * MAX_TITLE_BYTES };
            let colon = text[title.end..].chars().next().filter(|c| role == Role::Speaker && matches!(c, ':' | '：'));
            let end = text.floor_char_boundary((title.end + colon.map_or(0, char::len_utf8)).min(title.start + limit));
            titles.extend((end <= at).then_some(title.start..end));
        }
        titles
    }

    /// The definitions that hold `at`, if a grammar can read the code there.
    #[cfg_attr(not(feature = "grammars"), expect(unused_variables))]
    fn parsed_path(&self, text: &str, at: usize) -> Option<Vec<Node>> {
        #[cfg(feature = "grammars")]
        return self.grammar.as_ref()?.path(text, at, &self.titles);
        #[cfg(not(feature = "grammars"))]
        None
    }

    /// The sections that hold `at`, the outermost first.
    fn path(&self, at: usize) -> Vec<Node> {
        let mut path = self.titles.path(at);
        if let Some(head) = self.heads.titles(at) {
            path.retain(|section| section.role != Role::TableHeader);
            for (role, title) in head {
                // The unit may be part of a heading or of the header.
                if !path.iter().any(|section| section.title.contains(&title.start)) {
                    path.push(Node { role, extent: title.clone(), title, level: 0, parent: None });
                }
            }
        }
        for list in self.lists.path(at) {
            // A heading or a speaker may itself end in a colon.
            let is_title = |section: &Node| {
                section.title.start <= list.title.end && list.title.end <= section.title.end + "：**".len()
            };
            if !path.iter().any(is_title) {
                path.push(list);
            }
        }
        path.sort_by_key(|section| section.title.start);
        path
    }
}

impl Tree {
    fn copy(&mut self, text: &str, sections: &[Section]) {
        let lines: Vec<_> = lines(text).collect();
        for (position, section) in sections.iter().enumerate() {
            let Some(line) = lines.get(section.line.wrapping_sub(1)) else { continue };
            let end = lines.get(section.end_line).map_or(text.len(), |next| next.start);
            let is_table = line.text.starts_with('|') || line.text.contains(" | ") || line.text.contains('\t');
            // A header's first line may be a single cell. A heading has an empty line or a section below it.
            let is_above_row = lines.get(section.line).is_some_and(|next| next.text.contains('\t'))
                && sections.get(position + 1).is_none_or(|next| next.line != section.line + 1);
            let is_table = is_table || is_above_row;
            let role = if is_table { Role::TableHeader } else { Role::Heading };
            let parent = self.innermost_at(line.start);
            self.sections.push(Node { role, title: line.trimmed(), extent: line.start..end, level: 0, parent });
        }
    }

    fn open(&mut self, role: Role, level: usize, start: usize, title: Range<usize>) {
        self.close(level, start);
        self.sections.push(Node { role, title, extent: start..usize::MAX, level, parent: self.innermost_open });
        self.innermost_open = Some(self.sections.len() - 1);
    }

    /// Ends the open sections of `level` and deeper.
    fn close(&mut self, level: usize, end: usize) {
        while let Some(open) = self.innermost_open.filter(|open| self.sections[*open].level >= level) {
            self.sections[open].extent.end = end;
            self.innermost_open = self.sections[open].parent;
        }
    }

    fn innermost_at(&self, at: usize) -> Option<usize> {
        let last_started = self.sections.partition_point(|section| section.extent.start <= at).checked_sub(1);
        self.outwards(last_started).find(|section| at < self.sections[*section].extent.end)
    }

    fn outwards(&self, from: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(from, |section| self.sections[*section].parent)
    }

    /// The sections that hold `at`, the outermost first.
    fn path(&self, at: usize) -> Vec<Node> {
        let mut path: Vec<_> =
            self.outwards(self.innermost_at(at)).take(MAX_DEPTH).map(|at| self.sections[at].clone()).collect();
        path.reverse();
        path
    }
}
