//! Word. Both of its formats are turned into [`Block`]s, which are written the same way.

pub(crate) mod doc;
pub(crate) mod docx;
mod docx_lists;
mod docx_marks;
mod numbering;
mod numerals;

use std::ops::Range;

use delegate_core::table::{Layout, Table};
use delegate_core::{Code, Place};

use self::numbering::Label;
use crate::tables::{NewCell, RowStyle};
use crate::writer::{Writer, one_line};

/// Clauses lie within headings, of which there are nine levels.
const CLAUSE_DEPTH: u8 = 10;

enum Block {
    Paragraph(Paragraph),
    /// Rows of cells.
    Table(Vec<Vec<TableCell>>),
}

struct TableCell {
    blocks: Vec<Block>,
    columns: Range<usize>,
    /// Whether it is merged into the cell above it.
    is_merged_up: bool,
}

#[derive(Default)]
struct Paragraph {
    text: String,
    /// From 1.
    heading_level: Option<u8>,
    label: Option<Label>,
    /// Footnotes, comments and text boxes that are anchored in it, each already marked.
    asides: Vec<String>,
    has_large_picture: bool,
}

impl Block {
    fn has_large_picture(&self) -> bool {
        match self {
            Self::Paragraph(paragraph) => paragraph.has_large_picture,
            Self::Table(rows) => rows.iter().flatten().flat_map(|cell| &cell.blocks).any(Self::has_large_picture),
        }
    }
}

impl Paragraph {
    /// Adds words as they are set. Struck words are marked as in Markdown.
    fn push(&mut self, words: &str, is_struck: bool, is_raised: bool) {
        if is_raised
            && self.text.ends_with(|c: char| c.is_ascii_digit())
            && words.starts_with(|c: char| c.is_ascii_digit())
        {
            self.text.push('^');
        }
        match self.text.strip_suffix("~~").filter(|_| is_struck) {
            Some(struck) => self.text.insert_str(struck.len(), words),
            None if is_struck && !words.trim().is_empty() => self.text.extend(["~~", words, "~~"]),
            None => self.text.push_str(words),
        }
    }

    /// Adds a footnote or an endnote, which `kind` names.
    fn add_note(&mut self, kind: &str, number: usize, note: &[Block]) {
        self.asides.push(format!("[{kind} {number}] {}", flat_text(note)));
    }

    fn add_text_box(&mut self, content: &[Block]) {
        self.has_large_picture |= content.iter().any(Block::has_large_picture);
        let mut writer = Writer::default();
        Body { writer: &mut writer, has_heading: false }.write(content);
        let text = writer.finish_text().map(|document| document.text).unwrap_or_default();
        self.asides.extend((!text.is_empty()).then(|| format!("[Text box] {text}")));
    }

    /// The text after its number or bullet.
    fn line(&self) -> String {
        match &self.label {
            Some(label) if !self.text.trim().is_empty() => format!("{} {}", label.text, self.text.trim_start()),
            _ => self.text.clone(),
        }
    }

    /// The level of a clause, whether Word numbers it or the author typed its number.
    fn clause_level(&self) -> Option<u8> {
        if let Some(label) = &self.label {
            return (!label.is_bullet).then_some(label.level);
        }
        delegate_text::outline::numbered_level(self.text.trim_start()).map(|level| level.saturating_sub(1) as u8)
    }
}

/// The words of `blocks` on one line, and what is anchored in them.
fn flatten<'a>(blocks: impl IntoIterator<Item = &'a Block>, asides: &mut Vec<String>) -> String {
    let mut pieces = Vec::new();
    for block in blocks {
        match block {
            Block::Paragraph(paragraph) => {
                pieces.push(paragraph.line());
                asides.extend_from_slice(&paragraph.asides);
            }
            Block::Table(rows) => pieces.extend(rows.iter().flatten().map(|cell| flatten(&cell.blocks, asides))),
        }
    }
    one_line(&pieces.join(" "))
}

fn flat_text(blocks: &[Block]) -> String {
    let mut asides = Vec::new();
    let text = flatten(blocks, &mut asides);
    one_line(&format!("{text} {}", asides.join(" ")))
}

/// Writes each distinct header and footer once, and then the body. `margins` says which are headers.
fn write(margins: &[(bool, Vec<Block>)], body: &[Block], writer: &mut Writer) {
    let mut written = std::collections::HashSet::new();
    for (is_header, blocks) in margins {
        let text = flat_text(blocks);
        // A bare page number says nothing.
        if (text.len() > 8 || text.contains(char::is_alphabetic)) && written.insert(text.clone()) {
            let (place, mark) = if *is_header { ("header", "Header") } else { ("footer", "Footer") };
            writer.place(Place::Named(place.to_owned()));
            writer.paragraph(&format!("[{mark}] {text}"));
        }
    }
    Body { writer, has_heading: false }.write(body);
}

struct Body<'a> {
    writer: &'a mut Writer,
    has_heading: bool,
}

impl Body<'_> {
    fn write(&mut self, blocks: &[Block]) {
        for block in blocks {
            match block {
                Block::Paragraph(paragraph) => self.write_paragraph(paragraph),
                Block::Table(rows) => self.write_table(rows),
            }
            if block.has_large_picture() {
                self.writer.gap(None, Code::Picture);
            }
        }
    }

    /// A place is the last heading. Before the first, it is the opening words of the clause or paragraph.
    fn write_paragraph(&mut self, paragraph: &Paragraph) {
        let line = paragraph.line();
        match (paragraph.heading_level, paragraph.clause_level()) {
            _ if line.trim().is_empty() => {}
            (Some(level), _) => {
                self.has_heading = true;
                self.writer.place_under(&line);
                self.writer.heading(level, &line);
            }
            (None, Some(level)) => {
                self.name_place(&line);
                self.writer.title(CLAUSE_DEPTH + level, &line);
            }
            (None, None) => {
                if !self.writer.is_in_section() {
                    self.name_place(&line);
                }
                self.writer.paragraph(&line);
            }
        }
        paragraph.asides.iter().for_each(|aside| self.writer.paragraph(aside));
    }

    fn name_place(&mut self, line: &str) {
        if !self.has_heading {
            self.writer.place_at_words(line);
        }
    }

    fn write_table(&mut self, rows: &[Vec<TableCell>]) {
        // A table of one column only frames its text.
        if rows.iter().flatten().all(|cell| cell.columns.end <= 1) {
            let mut written = Vec::new();
            for cell in rows.iter().flatten() {
                let Self { writer, has_heading } = self;
                written.extend(writer.free_row(|writer| {
                    let mut body = Body { writer, has_heading: *has_heading };
                    body.write(&cell.blocks);
                    *has_heading = body.has_heading;
                }));
            }
            return self.writer.add_table(Table::new(Layout::Inline, written));
        }
        self.writer.end_table();
        self.writer.space();
        let (mut written, mut above, mut is_interrupted) = (Vec::new(), Vec::new(), false);
        for row in rows {
            let mut asides = Vec::new();
            let cells: Vec<NewCell> = row.iter().map(|cell| new_cell(cell, &above, &mut asides)).collect();
            if !self.writer.is_in_section() && !is_interrupted {
                self.name_place(&cells.iter().map(|cell| cell.text.as_str()).collect::<Vec<_>>().join(" "));
            }
            let style = match cells.iter().filter(|cell| !cell.text.is_empty()).count() {
                _ if is_interrupted => RowStyle::Apart,
                // A title across the whole table is not its header.
                0 | 1 if !self.writer.is_in_table() => RowStyle::Title,
                _ => RowStyle::InTable,
            };
            above.clone_from(&cells);
            written.extend(self.writer.row(cells, style));
            self.writer.lines(&asides.join("\n"));
            // A table within a cell keeps its own columns, after the row that holds it.
            for block in row.iter().flat_map(|cell| &cell.blocks) {
                if let Block::Table(inner) = block {
                    self.write_table(inner);
                    self.writer.space();
                    is_interrupted = true;
                }
            }
        }
        self.writer.end_table();
        self.writer.add_table(Table::new(Layout::Inline, written));
    }
}

/// A cell's own words, or those of the cell `above` into which it is merged.
fn new_cell(cell: &TableCell, above: &[NewCell], asides: &mut Vec<String>) -> NewCell {
    let text = flatten(cell.blocks.iter().filter(|block| matches!(block, Block::Paragraph(_))), asides);
    let merged_into = above.iter().find(|above| above.columns.start == cell.columns.start);
    match merged_into.filter(|_| cell.is_merged_up && text.is_empty()) {
        Some(above) => NewCell { is_repeat: true, columns: cell.columns.clone(), ..above.clone() },
        None => NewCell { columns: cell.columns.clone(), ..NewCell::new(0, text) },
    }
}
