//! Builds a [`Document`] line by line, so that every format is written the same way.

use std::ops::Range;

use delegate_core::table::Table;
use delegate_core::{Code, Document, Gap, Place, Section};

use crate::fault::Fault;

/// A small file can repeat one long string without end, so the text has a limit of its own.
pub(crate) const MAX_TEXT_BYTES: usize = 256 << 20;

/// The depth of a table, which lies within any heading or clause.
const TABLE_DEPTH: u8 = u8::MAX;

#[derive(Default)]
pub(crate) struct Writer {
    document: Document,
    lines: usize,
    /// The place of the next line.
    next_place: Option<Place>,
    is_blank_line_due: bool,
    /// The depth, and the index in the outline, of each section that has not ended.
    open: Vec<(u8, usize)>,
}

impl Writer {
    /// Says where the following lines stand.
    pub fn place(&mut self, place: Place) {
        self.next_place = Some(place);
    }

    /// Names the following lines after a heading.
    pub fn place_under(&mut self, heading: &str) {
        self.place(Place::Named(opening(heading, 80)));
    }

    /// Names the following lines by their first words, which a person can search for.
    pub fn place_at_words(&mut self, line: &str) {
        self.place(Place::Named(opening(line, 24)));
    }

    /// Records a part that gave no text. A place that has just begun gets a blank line, so that a range can name it.
    pub fn gap(&mut self, place: Option<Place>, reason: Code) {
        let line = self.lines + 1;
        if let Some(begun) = self.next_place.take_if(|next| Some(&*next) == place.as_ref()) {
            self.document.text.push('\n');
            self.document.places.push((line, begun));
            (self.lines, self.is_blank_line_due) = (line, false);
        }
        self.document.gaps.push(Gap { line, place, reason });
    }

    /// Writes a remark in place of a part that is left out, and records that part.
    pub fn gap_in(&mut self, place: Place, reason: Code, remark: &str) {
        self.paragraph(remark);
        self.document.gaps.push(Gap { line: self.lines, place: Some(place), reason });
    }

    /// Puts a blank line before whatever comes next.
    pub fn space(&mut self) {
        self.is_blank_line_due = self.lines > 0;
    }

    /// Writes each line of `text`. Returns whether there was any.
    pub fn lines(&mut self, text: &str) -> bool {
        let before = self.lines;
        for line in text.split(['\n', '\r', '\u{B}', '\u{2028}', '\u{2029}']) {
            self.line(line);
        }
        self.lines > before
    }

    /// Writes text that stands apart from its neighbours.
    pub fn paragraph(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.end_table();
            self.space();
            self.lines(text);
            self.space();
        }
    }

    /// Writes code or other text whose blank lines matter.
    pub fn verbatim(&mut self, text: &str) {
        self.end_table();
        for line in text.lines() {
            if !self.line(line) {
                self.space();
            }
        }
    }

    /// Writes a heading, marked as in Markdown. Level 1 is the highest.
    pub fn heading(&mut self, level: u8, text: &str) {
        if !text.trim().is_empty() {
            self.title(level, &format!("{} {}", "#".repeat(level.clamp(1, 6).into()), one_line(text)));
        }
    }

    /// Writes the first line of a section, which lasts until the next that is no deeper.
    pub fn title(&mut self, depth: u8, text: &str) {
        self.space();
        self.start_section(depth, text);
        self.space();
    }

    /// Writes a line of a table. The first is the header.
    pub fn table_line(&mut self, line: &str) {
        if self.is_in_table() {
            self.line(line);
        } else {
            self.start_section(TABLE_DEPTH, line);
        }
    }

    /// Notes the cells of rows that have been written.
    pub fn add_table(&mut self, table: Table) {
        self.document.tables.extend((!table.rows.is_empty()).then_some(table));
    }

    /// The first line that `write` writes, and its bytes up to the last line end. `None` if it writes nothing.
    pub fn record(&mut self, write: impl FnOnce(&mut Self)) -> Option<(usize, Range<usize>)> {
        let (lines, bytes) = (self.lines, self.document.text.len());
        write(self);
        let written = &self.document.text[bytes..];
        let blank_lines = written.len() - written.trim_start_matches('\n').len();
        (blank_lines < written.len()).then(|| (lines + blank_lines + 1, bytes + blank_lines..bytes + written.len() - 1))
    }

    /// Writes the text of another document, and takes over its tables.
    pub fn append(&mut self, other: Document) {
        let Some((line, bytes)) = self.record(|writer| writer.verbatim(&other.text)) else { return };
        for mut table in other.tables {
            for row in &mut table.rows {
                (row.line, row.end_line) = (row.line + line - 1, row.end_line + line - 1);
                row.cells
                    .iter_mut()
                    .for_each(|cell| cell.shown = bytes.start + cell.shown.start..bytes.start + cell.shown.end);
            }
            self.add_table(table);
        }
    }

    pub fn is_in_section(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn is_in_table(&self) -> bool {
        self.open.last().is_some_and(|(depth, _)| *depth == TABLE_DEPTH)
    }

    pub fn end_table(&mut self) {
        self.end_sections(TABLE_DEPTH);
    }

    /// Ends every section of this depth or deeper.
    pub fn end_sections(&mut self, depth: u8) {
        while let Some((_, index)) = self.open.pop_if(|(open, _)| *open >= depth) {
            self.document.outline[index].end_line = self.lines;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.document.text.trim_start().is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.document.text.len() > MAX_TEXT_BYTES
    }

    /// The document. If it has no text, its words may be in pictures, and a gap says so.
    pub fn finish(mut self) -> Result<Document, Fault> {
        if self.is_empty() && self.document.gaps.is_empty() {
            self.gap(None, Code::NoTextLayer);
        }
        self.finish_text()
    }

    /// The document, for a format in which no text means that there is none.
    pub fn finish_text(mut self) -> Result<Document, Fault> {
        if self.is_full() {
            return Err(Fault::TooLarge);
        }
        self.end_sections(0);
        self.document.outline.retain(|section| section.end_line > section.line);
        Ok(self.document)
    }

    fn start_section(&mut self, depth: u8, title: &str) {
        self.end_sections(depth);
        let first_line = self.lines + 1 + usize::from(self.is_blank_line_due);
        if self.lines(title) {
            self.open.push((depth, self.document.outline.len()));
            self.document.outline.push(Section { line: first_line, end_line: first_line });
        }
    }

    /// Writes one line, unless it is blank.
    fn line(&mut self, line: &str) -> bool {
        let line = line.trim_end_matches(|c: char| c.is_whitespace() || is_dropped(c));
        if line.is_empty() || self.is_full() {
            return false;
        }
        let text = &mut self.document.text;
        if std::mem::take(&mut self.is_blank_line_due) {
            text.push('\n');
            self.lines += 1;
        }
        text.extend(line.split(is_dropped));
        text.push('\n');
        self.lines += 1;
        self.document.places.extend(self.next_place.take().map(|place| (self.lines, place)));
        true
    }
}

pub(crate) fn is_dropped(c: char) -> bool {
    (c.is_control() && c != '\t') || matches!(c, '\u{AD}' | '\u{200B}' | '\u{FEFF}')
}

/// `text` with each run of white space as one space.
pub(crate) fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    push_one_line(&mut line, text);
    line
}

/// About the first `chars` characters of `text`.
fn opening(text: &str, chars: usize) -> String {
    let text = one_line(text);
    // A cut within a run of ASCII could leave part of a secret that the mask no longer knows.
    let cut = text.char_indices().skip(chars).find(|(_, c)| *c == ' ' || !c.is_ascii());
    cut.map_or_else(|| text.clone(), |(at, _)| format!("{}…", &text[..at]))
}

pub(crate) fn row_line(cells: &[impl AsRef<str>]) -> String {
    let mut line = String::new();
    for cell in cells {
        push_one_line(&mut line, cell.as_ref());
        line.push('\t');
    }
    line
}

fn push_one_line(line: &mut String, text: &str) {
    for (index, word) in text.split_whitespace().enumerate() {
        if index > 0 {
            line.push(' ');
        }
        line.push_str(word);
    }
}

/// A comment, marked so that nobody takes it for the document's own words.
pub(crate) fn comment(author: Option<&str>, text: &str) -> String {
    match author.map(one_line).filter(|author| !author.is_empty()) {
        Some(author) => format!("[Comment by {author}] {}", one_line(text)),
        None => format!("[Comment] {}", one_line(text)),
    }
}

/// A picture's description, if it has one.
pub(crate) fn picture(description: Option<&str>) -> Option<String> {
    description.map(one_line).filter(|words| !words.is_empty()).map(|words| format!("[Picture: {words}]"))
}
