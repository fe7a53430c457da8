//! Turns a docx file, as office_oxide has parsed it, into blocks.

use std::collections::HashMap;

use delegate_core::Code;
use office_oxide::docx::{self, BlockElement, DocxDocument, NoteBody, ParagraphContent, RunContent, VerticalAlign};

use super::docx_marks::DeletedMarks;
use super::numbering::Numbering;
use super::{Block, Paragraph, TableCell, docx_lists, flat_text};
use crate::office::{Package, is_large_picture};
use crate::writer::{Writer, comment, picture};

/// In EMU. Letter paper has nearly the same area.
const A4: (f64, f64) = (7_560_000.0, 10_692_000.0);

pub(crate) fn write(file: &DocxDocument, package: &mut Package, writer: &mut Writer) {
    let mut walk = Walk {
        file,
        deleted_marks: DeletedMarks::find(package, &file.body.elements).unwrap_or_default(),
        numbering: Numbering::new(docx_lists::lists(package).unwrap_or_default()),
        footnotes: Notes::new(&file.footnotes),
        endnotes: Notes::new(&file.endnotes),
        comments: Notes::new(&file.comments),
    };
    let body = walk.blocks(&file.body.elements);
    let shown = file.headers_footers.iter().filter(|margin| margin.active);
    let margins: Vec<_> = shown.map(|margin| (margin.is_header, walk.blocks(&margin.content))).collect();
    super::write(&margins, &body, writer);
    if !file.unreadable_parts.is_empty() {
        writer.gap(None, Code::Damaged);
    }
}

/// Each note is given out once, so that notes which name each other come to an end.
struct Notes<'a> {
    unused: HashMap<u32, &'a NoteBody>,
    used: usize,
}

impl<'a> Notes<'a> {
    fn new(notes: &'a [NoteBody]) -> Self {
        Self { unused: notes.iter().map(|note| (note.id, note)).collect(), used: 0 }
    }

    /// The note, and its number.
    fn take(&mut self, id: u32) -> Option<(&'a NoteBody, usize)> {
        let note = self.unused.remove(&id)?;
        self.used += 1;
        Some((note, self.used))
    }
}

struct Walk<'a> {
    file: &'a DocxDocument,
    deleted_marks: DeletedMarks,
    numbering: Numbering,
    footnotes: Notes<'a>,
    endnotes: Notes<'a>,
    comments: Notes<'a>,
}

impl Walk<'_> {
    fn blocks(&mut self, elements: &[BlockElement]) -> Vec<Block> {
        let mut blocks = Vec::new();
        // A paragraph whose mark is deleted runs on into the next. The first with words sets their style.
        let (mut paragraph, mut first_with_words) = (Paragraph::default(), None);
        for (index, element) in elements.iter().enumerate() {
            let source = match element {
                BlockElement::Paragraph(source) => source,
                BlockElement::Table(table) => {
                    blocks.push(Block::Table(table.rows.iter().map(|row| self.row(row)).collect()));
                    continue;
                }
            };
            self.add_runs(source, &mut paragraph);
            first_with_words = first_with_words.or((!paragraph.text.is_empty()).then_some(source));
            let is_deleted = self.deleted_marks.has(source);
            if is_deleted && matches!(elements.get(index + 1), Some(BlockElement::Paragraph(_))) {
                continue;
            }
            if let Some(styled) = first_with_words.take().or((!is_deleted).then_some(source)) {
                self.set_level_and_label(styled, &mut paragraph);
            }
            blocks.push(Block::Paragraph(std::mem::take(&mut paragraph)));
        }
        blocks
    }

    fn row(&mut self, row: &docx::TableRow) -> Vec<TableCell> {
        let mut cells: Vec<TableCell> = Vec::new();
        for cell in row.cells.iter().filter(|cell| !cell.properties.as_ref().is_some_and(|cell| cell.deleted)) {
            let look = cell.properties.as_ref();
            let start = cells.last().map_or(0, |last| last.columns.end);
            let columns = start..start + look.and_then(|look| look.grid_span).unwrap_or(1).clamp(1, 64) as usize;
            let is_merged_up = look.is_some_and(|look| look.vertical_merge == Some(docx::table::MergeType::Continue));
            cells.push(TableCell { blocks: self.blocks(&cell.content), columns, is_merged_up });
        }
        cells
    }

    fn add_runs(&mut self, source: &docx::Paragraph, paragraph: &mut Paragraph) {
        let styles = self.file.styles.as_ref();
        let style = source.properties.as_ref().and_then(|direct| direct.style_id.as_deref());
        for content in &source.content {
            let runs = match content {
                ParagraphContent::Run(run) => std::slice::from_ref(run),
                ParagraphContent::Hyperlink(link) => &link.runs[..],
            };
            for run in runs {
                let is_hidden = match styles {
                    Some(styles) => styles.effective_hidden(style, run.properties.as_ref()),
                    None => run.properties.as_ref().is_some_and(|run| run.hidden == Some(true)),
                };
                if !is_hidden {
                    self.add_run(run, paragraph);
                }
            }
        }
    }

    fn set_level_and_label(&mut self, source: &docx::Paragraph, paragraph: &mut Paragraph) {
        let (styles, direct) = (self.file.styles.as_ref(), source.properties.as_ref());
        let style = direct.and_then(|direct| direct.style_id.as_deref());
        let effective = styles.map(|styles| styles.effective_paragraph_properties(direct));
        let Some(properties) = effective.as_ref().or(direct) else { return };
        let named_level = || {
            let name = styles.zip(style).and_then(|(styles, id)| styles.styles.get(id)?.name.as_deref()).or(style)?;
            let name = name.to_lowercase();
            if name == "title" {
                Some(0)
            } else {
                name.strip_prefix("heading")?.trim().parse::<u8>().ok()?.checked_sub(1)
            }
        };
        paragraph.heading_level =
            properties.outline_level.or_else(named_level).filter(|level| *level < 9).map(|level| level + 1);
        let list = properties.numbering_ref.as_ref();
        paragraph.label = list.and_then(|list| self.numbering.next(list.num_id, list.ilvl.into()));
    }

    fn add_run(&mut self, run: &docx::Run, paragraph: &mut Paragraph) {
        let look = run.properties.as_ref();
        let is_struck = look.is_some_and(|look| look.strike == Some(true) || look.dstrike == Some(true));
        let is_raised = look.is_some_and(|look| matches!(look.vertical_align, Some(VerticalAlign::Superscript)));
        for content in &run.content {
            match content {
                RunContent::Text(words) => paragraph.push(words, is_struck, is_raised),
                RunContent::Break(_) => paragraph.text.push('\n'),
                RunContent::Tab => paragraph.text.push('\t'),
                RunContent::FormField(field) => paragraph.text.extend(field.display_text.as_deref()),
                RunContent::TextBox(content) => paragraph.add_text_box(&self.blocks(content)),
                RunContent::Drawing(drawing) => {
                    let is_picture = !drawing.relationship_id.is_empty() && !drawing.decorative;
                    paragraph.has_large_picture |=
                        is_picture && is_large_picture((drawing.width.0 as f64, drawing.height.0 as f64), A4);
                    paragraph.asides.extend(picture(drawing.description.as_deref()));
                    for (kind, lines) in [("Chart", &drawing.chart_text), ("Diagram", &drawing.dgm_text)] {
                        paragraph.asides.extend((!lines.is_empty()).then(|| format!("[{kind}] {}", lines.join("\n"))));
                    }
                }
                RunContent::FootnoteRef(id, _) => {
                    if let Some((note, number)) = self.footnotes.take(*id) {
                        paragraph.add_note("Footnote", number, &self.blocks(&note.content));
                    }
                }
                RunContent::EndnoteRef(id, _) => {
                    if let Some((note, number)) = self.endnotes.take(*id) {
                        paragraph.add_note("Endnote", number, &self.blocks(&note.content));
                    }
                }
                RunContent::CommentRef(id) | RunContent::CommentRangeStart(id) => {
                    if let Some((note, _)) = self.comments.take(*id) {
                        paragraph.asides.push(comment(note.author.as_deref(), &flat_text(&self.blocks(&note.content))));
                    }
                }
                _ => {}
            }
        }
    }
}
