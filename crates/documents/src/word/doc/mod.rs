//! Turns a Word 97-2003 file into blocks.
//!
//! office_oxide opens the container. Its own reading of the text gives neither clause numbers nor
//! where notes are anchored, so the few tables that hold those are read here.

mod file;
mod format;

use std::collections::BTreeMap;
use std::ops::Range;

use self::file::{File, Story, Table, Unit};
use self::format::{Format, Formats};
use super::numbering::Numbering;
use super::{Block, Paragraph, TableCell, flat_text};
use crate::bytes::Bytes;
use crate::fault::Fault;
use crate::office::Compound;
use crate::writer::{Writer, comment};

const CELL_END: u16 = 0x07;
const SECTION_END: u16 = 0x0C;
const PARAGRAPH_END: u16 = 0x0D;
const FIELD_START: u16 = 0x13;
const FIELD_RESULT: u16 = 0x14;
const FIELD_END: u16 = 0x15;

/// Text from another story that belongs at a position of the body.
struct Anchored {
    kind: Kind,
    text: Range<usize>,
}

enum Kind {
    Note(&'static str, usize),
    Comment(Option<String>),
    TextBox,
}

/// Returns false, and writes nothing, for a file from before Word 97.
pub(crate) fn write(compound: &mut Compound, writer: &mut Writer) -> Result<bool, Fault> {
    let main = compound.open_stream("WordDocument").map_err(|_| Fault::Damaged)?;
    let main = Bytes(&main);
    let (version, flags) = main.u16(2).zip(main.u16(10)).ok_or(Fault::Damaged)?;
    if flags & 0x100 != 0 {
        return Err(Fault::Encrypted);
    }
    if version < 0xC0 {
        return Ok(false);
    }
    let tables =
        compound.open_stream(if flags & 0x200 == 0 { "0Table" } else { "1Table" }).map_err(|_| Fault::Damaged)?;
    let data = compound.open_stream("Data").unwrap_or_default();
    let file = File { main, tables: Bytes(&tables), data: Bytes(&data) };
    let text = file.text().filter(|text| text.len() >= file.story(Story::Body).end).ok_or(Fault::Damaged)?;

    let numbering = Numbering::new(format::lists(file).unwrap_or_default());
    let mut walk =
        Walk { text: &text, formats: Formats::new(file), numbering, anchored: anchors(file), budget: 2 * text.len() };
    let body = walk.blocks(file.story(Story::Body));
    // Six stories part the notes from the page. Then each section has six, of which these are headers.
    let is_header = |index: usize| matches!(index % 6, 0 | 1 | 4);
    let margins = texts(file, Table::MarginTexts, Story::Margins).into_iter().enumerate().skip(6);
    let mut margins: Vec<_> = margins.map(|(index, text)| (is_header(index), walk.blocks(text))).collect();
    margins.push((true, walk.blocks(file.story(Story::MarginTextBoxes))));
    super::write(&margins, &body, writer);
    Ok(true)
}

/// The ranges into which a table divides a story.
fn texts(file: File<'_>, table: Table, story: Story) -> Vec<Range<usize>> {
    file.entries(table, 0).into_iter().map(|(part, _)| within(file.story(story), part)).collect()
}

fn within(story: Range<usize>, part: Range<usize>) -> Range<usize> {
    story.start.saturating_add(part.start)..story.start.saturating_add(part.end).min(story.end)
}

fn anchors(file: File<'_>) -> BTreeMap<usize, Vec<Anchored>> {
    let mut anchored: BTreeMap<usize, Vec<Anchored>> = BTreeMap::new();
    let mut add = |position: usize, kind, text| anchored.entry(position).or_default().push(Anchored { kind, text });
    for (name, anchors, table, story) in [
        ("Footnote", Table::FootnoteAnchors, Table::FootnoteTexts, Story::Footnotes),
        ("Endnote", Table::EndnoteAnchors, Table::EndnoteTexts, Story::Endnotes),
    ] {
        for (index, ((at, _), text)) in file.entries(anchors, 2).into_iter().zip(texts(file, table, story)).enumerate()
        {
            add(at.start, Kind::Note(name, index + 1), text);
        }
    }

    let mut names = file.table(Table::CommentAuthors).unwrap_or_default();
    let authors: Vec<String> = std::iter::from_fn(|| Some(names.take_counted(2)?.utf16())).collect();
    let comments = texts(file, Table::CommentTexts, Story::Comments);
    for ((at, record), text) in file.entries(Table::CommentAnchors, 30).into_iter().zip(comments) {
        add(at.start, Kind::Comment(record.u16(20).and_then(|author| authors.get(usize::from(author)).cloned())), text);
    }

    let shapes = file.entries(Table::ShapeAnchors, 26).into_iter();
    let shapes: BTreeMap<_, _> = shapes.map(|(at, shape)| (shape.u32(0), at.start)).collect();
    // A box within a group has no anchor of its own.
    let last = file.story(Story::Body).end.saturating_sub(1);
    for (part, record) in
        file.entries(Table::TextBoxTexts, 22).into_iter().filter(|(_, record)| record.u16(8) == Some(0))
    {
        add(
            shapes.get(&record.u32(14)).copied().unwrap_or(last),
            Kind::TextBox,
            within(file.story(Story::TextBoxes), part),
        );
    }
    anchored
}

struct Walk<'a> {
    text: &'a [Unit],
    formats: Formats<'a>,
    numbering: Numbering,
    anchored: BTreeMap<usize, Vec<Anchored>>,
    /// How many more units may be read. In a broken file, many notes could name the same long text.
    budget: usize,
}

/// The blocks of a story so far.
#[derive(Default)]
struct Blocks<'a> {
    done: Vec<Block>,
    rows: Vec<(Vec<Vec<Block>>, Format<'a>)>,
    cells: Vec<Vec<Block>>,
    cell: Vec<Block>,
}

impl Walk<'_> {
    fn blocks(&mut self, range: Range<usize>) -> Vec<Block> {
        let text = self.text.get(range.clone()).filter(|text| text.len() <= self.budget).unwrap_or_default();
        self.budget -= text.len();
        let (mut blocks, mut paragraph) = (Blocks::default(), Paragraph::default());
        let (mut look, mut look_holds, mut words) = (Format::default(), 0..0, Vec::new());
        // For each open field, whether its code is still being read.
        let (mut fields, mut codes_open) = (Vec::new(), 0_usize);
        for (position, &Unit { value, offset }) in range.zip(text) {
            if value < 0x20 || !look_holds.contains(&(offset as usize)) {
                paragraph.push(&String::from_utf16_lossy(&std::mem::take(&mut words)), look.is_struck, look.is_raised);
                (look, look_holds) = self.formats.character(offset);
            }
            let is_shown = !look.is_deleted && !look.is_hidden && codes_open == 0;
            // Comments hang on a mark that Word hides.
            for anchored in self.anchored.remove(&position).into_iter().flatten() {
                if is_shown || (!look.is_deleted && matches!(anchored.kind, Kind::Comment(_))) {
                    self.attach(anchored, &mut paragraph);
                }
            }
            match value {
                FIELD_START => {
                    fields.push(true);
                    codes_open += 1;
                }
                FIELD_RESULT => codes_open -= usize::from(fields.last_mut().is_some_and(std::mem::take)),
                FIELD_END => codes_open -= usize::from(fields.pop() == Some(true)),
                PARAGRAPH_END | SECTION_END | CELL_END if is_shown || value == CELL_END => {
                    let format = self.formats.paragraph(offset);
                    paragraph.heading_level = format.heading_level;
                    if value != SECTION_END && !format.ends_row {
                        paragraph.label = self.numbering.next(format.list.into(), format.list_level.into());
                    }
                    blocks.add(std::mem::take(&mut paragraph), value == CELL_END, format);
                }
                _ if !is_shown => {}
                0x09 | 0x0B => words.push(value),
                0x1E => words.push(u16::from(b'-')),
                0x20.. => words.push(value),
                _ => {}
            }
        }
        paragraph.push(&String::from_utf16_lossy(&words), look.is_struck, look.is_raised);
        blocks.add(paragraph, false, Format::default());
        blocks.done
    }

    fn attach(&mut self, Anchored { kind, text }: Anchored, paragraph: &mut Paragraph) {
        // Anchors are only in the body, so what is anchored holds none.
        let anchored = std::mem::take(&mut self.anchored);
        let content = self.blocks(text);
        self.anchored = anchored;
        match kind {
            Kind::Note(name, number) => paragraph.add_note(name, number, &content),
            Kind::Comment(author) => paragraph.asides.push(comment(author.as_deref(), &flat_text(&content))),
            Kind::TextBox => paragraph.add_text_box(&content),
        }
    }
}

impl<'a> Blocks<'a> {
    fn add(&mut self, paragraph: Paragraph, ends_cell: bool, format: Format<'a>) {
        if format.ends_row {
            self.rows.push((std::mem::take(&mut self.cells), format));
        } else if format.is_in_table || ends_cell {
            self.cell.push(Block::Paragraph(paragraph));
            self.cells.extend(ends_cell.then(|| std::mem::take(&mut self.cell)));
        } else {
            self.rows.extend((!self.cells.is_empty()).then(|| (std::mem::take(&mut self.cells), format)));
            self.done.extend((!self.rows.is_empty()).then(|| table(std::mem::take(&mut self.rows))));
            self.done.append(&mut self.cell);
            self.done.push(Block::Paragraph(paragraph));
        }
    }
}

/// The file has no columns, only each row's edges. A cell that is merged sideways reaches over those of other rows.
fn table(rows: Vec<(Vec<Vec<Block>>, Format<'_>)>) -> Block {
    const SAME_EDGE_TWIPS: i16 = 40;
    let mut edges: Vec<i16> =
        rows.iter().flat_map(|(cells, row)| (0..=cells.len()).filter_map(|at| row.edge(at))).collect();
    edges.sort_unstable();
    edges.dedup_by(|next, kept| next.saturating_sub(*kept) < SAME_EDGE_TWIPS);
    let column_at = |edge: i16| edges.partition_point(|known| *known <= edge).saturating_sub(1);
    let mut table = Vec::new();
    for (cells, row) in rows {
        let mut placed: Vec<TableCell> = Vec::new();
        for (position, blocks) in cells.into_iter().enumerate() {
            let start = row.edge(position).map_or(0, column_at).max(placed.last().map_or(0, |last| last.columns.end));
            let end = row.edge(position + 1).map_or(0, column_at).max(start + 1);
            placed.push(TableCell { blocks, columns: start..end, is_merged_up: row.is_merged_up(position) });
        }
        table.push(placed);
    }
    Block::Table(table)
}
