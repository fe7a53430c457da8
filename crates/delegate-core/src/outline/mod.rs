//! What each stretch of a source stands under: headings, clauses, functions, speakers, table headers and lead-ins.

mod clauses;
mod code;
mod lists;
mod prose;
mod records;
mod speakers;
mod tables;
#[cfg(test)]
mod tests;
mod withdrawn;

use std::ops::Range;

pub(crate) use self::records::{object_around, record_around, record_indent};
pub(crate) use self::speakers::speaker;
use self::withdrawn::Withdrawn;
pub(crate) use self::withdrawn::titles_and_label;
use crate::display::shortened;
use crate::evidence::{Dialect, as_read};
use crate::{Document, Passage};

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
    /// The words before a list, which end in a colon.
    LeadIn,
}

#[derive(Clone, Debug)]
struct Section {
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
pub(crate) struct Outline {
    titles: Tree,
    /// Apart from the titles, since a reader's outline has no lists, and a list may run over numbered clauses.
    lists: Tree,
    withdrawn: Withdrawn,
}

/// Sections within each other, in the order of their starts.
#[derive(Debug, Default)]
struct Tree {
    sections: Vec<Section>,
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
    text.split_inclusive('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some(Line { start, text: line.trim_end_matches(['\n', '\r']) })
    })
}

impl Outline {
    /// The outline that the document's reader gave, or else the one that its text shows.
    pub fn of(name: &str, document: &Document) -> Self {
        let (mut outline, text) = (Self::default(), document.text.as_str());
        let extension = name.rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase();
        let Self { titles, lists, withdrawn } = &mut outline;
        let is_code = Dialect::of(name) == Dialect::Code;
        match &*extension {
            _ if !document.outline.is_empty() => titles.copy(document),
            "csv" | "tsv" => tables::read(name, text, titles),
            "log" | "out" | "err" | "jsonl" | "ndjson" => {}
            _ if is_code => code::read(text, &extension, titles),
            _ => prose::read(text, matches!(&*extension, "md" | "markdown" | "mdx"), titles),
        }
        if is_code {
            *withdrawn = Withdrawn::in_code(text, &extension);
        } else {
            *withdrawn = Withdrawn::in_prose(text, &extension);
            lists::read(text, lists);
        }
        titles.close(0, text.len());
        lists.close(0, text.len());
        outline
    }

    /// The sections that hold `at`, the outermost first.
    fn path(&self, at: usize) -> Vec<&Section> {
        let mut path = self.titles.path(at);
        for list in self.lists.path(at) {
            // A heading or a speaker may itself end in a colon.
            let is_title = |section: &&Section| {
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
    fn copy(&mut self, document: &Document) {
        let lines: Vec<_> = lines(&document.text).collect();
        for section in &document.outline {
            let Some(line) = lines.get(section.line.wrapping_sub(1)) else { continue };
            let end = lines.get(section.end_line).map_or(document.text.len(), |next| next.start);
            let is_table = line.text.starts_with('|') || line.text.contains(" | ") || line.text.trim().contains('\t');
            let role = if is_table { Role::TableHeader } else { Role::Heading };
            let parent = self.innermost_at(line.start);
            self.sections.push(Section { role, title: line.trimmed(), extent: line.start..end, level: 0, parent });
        }
    }

    fn open(&mut self, role: Role, level: usize, start: usize, title: Range<usize>) {
        self.close(level, start);
        self.sections.push(Section { role, title, extent: start..usize::MAX, level, parent: self.innermost_open });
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
    fn path(&self, at: usize) -> Vec<&Section> {
        let mut path: Vec<_> =
            self.outwards(self.innermost_at(at)).take(MAX_DEPTH).map(|at| &self.sections[at]).collect();
        path.reverse();
        path
    }
}

impl Passage {
    /// What the passage stands under, such as `Terms > 3.2 Notice`, a speaker or a table's header.
    /// It ends in `struck out` or `commented out` if the passage is.
    pub fn under(&self) -> Option<String> {
        let Self { source, range } = self.in_whole();
        let (text, mut titles) = (source.text(), Vec::new());
        for section in source.outline().path(range.start) {
            let title = &text[section.title.clone()];
            let is_quoted = range.start < section.title.end && section.title.start < range.end;
            let title = match section.role {
                Role::Heading | Role::TableHeader if is_quoted => continue,
                Role::TableHeader => shortened(
                    &title.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "),
                    MAX_HEADER_BYTES,
                )
                .into_owned(),
                Role::LeadIn => shortened(&as_read(title, Dialect::Prose), MAX_HEADER_BYTES).into_owned(),
                Role::Definition => shortened(title, MAX_TITLE_BYTES).into_owned(),
                Role::Heading | Role::Speaker => {
                    let title = as_read(&shortened(title, 10 * MAX_TITLE_BYTES), Dialect::Prose);
                    shortened(&title, MAX_TITLE_BYTES).into_owned()
                }
            };
            titles.extend(Some(title).filter(|title| !title.is_empty()));
        }
        titles.extend(source.outline().withdrawn.label(&range).map(str::to_owned));
        (!titles.is_empty()).then(|| titles.join(" > "))
    }

    /// The titles above the passage that it needs to be understood, in the source's own words, one a line.
    /// Empty if the passage starts its source.
    pub fn context(&self) -> String {
        let mut context = String::new();
        for title in self.titles_above() {
            context.push_str(title.text());
            context.push('\n');
        }
        context
    }

    pub(crate) fn titles_above(&self) -> Vec<Self> {
        let whole = self.in_whole();
        if whole.range.start == 0 {
            return Vec::new();
        }
        let (text, mut titles) = (whole.source.text(), Vec::new());
        for Section { role, title, .. } in whole.source.outline().path(whole.range.start) {
            let limit = if *role == Role::TableHeader { MAX_CONTEXT_HEADER_BYTES } else { 3 * MAX_TITLE_BYTES };
            let colon = text[title.end..].chars().next().filter(|c| *role == Role::Speaker && matches!(c, ':' | '：'));
            let end = text.floor_char_boundary((title.end + colon.map_or(0, char::len_utf8)).min(title.start + limit));
            if end <= whole.range.start {
                titles.push(whole.with_range(title.start..end));
            }
        }
        titles
    }
}
