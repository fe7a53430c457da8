//! The tables of a Word 97-2003 file. The names in brackets are those of its specification, MS-DOC.

use std::ops::Range;

use crate::bytes::Bytes;

/// The index of each table in the file's directory (FibRgFcLcb97).
#[derive(Clone, Copy)]
pub(super) enum Table {
    Styles = 1,
    FootnoteAnchors = 2,
    FootnoteTexts = 3,
    CommentAnchors = 4,
    CommentTexts = 5,
    MarginTexts = 11,
    CharacterPages = 12,
    ParagraphPages = 13,
    Pieces = 33,
    CommentAuthors = 36,
    ShapeAnchors = 40,
    EndnoteAnchors = 46,
    EndnoteTexts = 47,
    TextBoxTexts = 56,
    Lists = 73,
    ListOverrides = 74,
}

/// The stories lie one after another in the text, in this order.
#[derive(Clone, Copy)]
pub(super) enum Story {
    Body = 0,
    Footnotes = 1,
    Margins = 2,
    Comments = 4,
    Endnotes = 5,
    TextBoxes = 6,
    MarginTextBoxes = 7,
}

#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    pub main: Bytes<'a>,
    pub tables: Bytes<'a>,
    pub data: Bytes<'a>,
}

/// One UTF-16 unit of the text, and its offset in the main stream, by which its format is found.
#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub value: u16,
    pub offset: u32,
}

/// A range of positions and its record.
pub(super) type Entry<'a> = (Range<usize>, Bytes<'a>);

impl<'a> File<'a> {
    /// A table and all that follows it.
    pub fn from(self, table: Table) -> Option<Bytes<'a>> {
        self.table(table).filter(|table| !table.0.is_empty())?;
        self.tables.0.get(self.main.u32(0x9A + 8 * table as usize)? as usize..).map(Bytes)
    }

    pub fn table(self, table: Table) -> Option<Bytes<'a>> {
        let entry = 0x9A + 8 * table as usize;
        self.tables.part(self.main.u32(entry)? as usize, self.main.u32(entry + 4)? as usize)
    }

    pub fn entries(self, table: Table, record_bytes: usize) -> Vec<Entry<'a>> {
        entries(self.table(table).unwrap_or_default(), record_bytes)
    }

    pub fn story(self, story: Story) -> Range<usize> {
        let length = |index: usize| self.main.u32(0x4C + 4 * index).unwrap_or(0) as usize;
        let start = (0..story as usize).map(length).fold(0, usize::saturating_add);
        start..start.saturating_add(length(story as usize))
    }

    /// The text of all stories, put together from its pieces (Clx).
    pub fn text(self) -> Option<Vec<Unit>> {
        let mut table = self.table(Table::Pieces)?;
        while table.take(1)?.u8(0)? == 1 {
            table.take_counted(1)?;
        }
        let length = table.take(4)?.u32(0)?;
        let mut text = Vec::new();
        for (positions, piece) in entries(table.take(length as usize)?, 8) {
            const IS_NARROW: u32 = 1 << 30;
            let address = piece.u32(2)?;
            let start = address & (IS_NARROW - 1);
            if address & IS_NARROW == 0 {
                let units = self.main.part(start as usize, positions.len().checked_mul(2)?)?.units();
                text.extend(units.zip((start..).step_by(2)).map(|(value, offset)| Unit { value, offset }));
            } else {
                let bytes = self.main.part(start as usize / 2, positions.len())?;
                let decoded = encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes.0).0;
                text.extend(decoded.encode_utf16().zip(start / 2..).map(|(value, offset)| Unit { value, offset }));
            }
            // No byte is in two pieces.
            if text.len() > self.main.0.len() {
                return None;
            }
        }
        Some(text)
    }

    /// The changes of format that apply to each range of the main stream, in order (ChpxFkp, PapxFkp).
    /// Those of a paragraph start with its style.
    pub fn formats(self, pages: Table) -> Vec<Entry<'a>> {
        let is_paragraphs = matches!(pages, Table::ParagraphPages);
        let record_bytes = if is_paragraphs { 13 } else { 1 };
        let of_page = |(_, number): Entry<'a>| {
            let page = self.main.part((number.u32(0)? as usize & 0x3F_FFFF) * 512, 512)?;
            let runs = page.part(0, 4 + usize::from(page.u8(511)?) * (4 + record_bytes))?;
            let changes = move |record: Bytes<'a>| {
                let at = 2 * usize::from(record.u8(0).filter(|at| *at > 0)?);
                match usize::from(page.u8(at)?) {
                    length if !is_paragraphs => page.part(at + 1, length),
                    0 => page.part(at + 2, 2 * usize::from(page.u8(at + 1)?)),
                    words => page.part(at + 1, 2 * words - 1),
                }
            };
            let runs = entries(runs, record_bytes).into_iter();
            Some(runs.map(move |(range, record)| (range, changes(record).unwrap_or_default())))
        };
        self.entries(pages, 4).into_iter().take(self.main.0.len() / 512).filter_map(of_page).flatten().collect()
    }
}

/// Reads n + 1 positions that are followed by n records (PLC).
fn entries(table: Bytes<'_>, record_bytes: usize) -> Vec<Entry<'_>> {
    let count = table.0.len().saturating_sub(4) / (4 + record_bytes);
    let entry = |index: usize| {
        let positions = table.u32(4 * index)? as usize..table.u32(4 * index + 4)? as usize;
        Some((positions, table.part(4 * (count + 1) + index * record_bytes, record_bytes)?))
    };
    (0..count).filter_map(entry).collect()
}
