//! Groups a page's lines into paragraphs, headings and table rows, and writes them.

use delegate_core::table::Row;

use super::lines::Line;
use super::spans::Span;
use super::tables::Tables;
use super::words::{Joiner, ends_sentence, is_amount, is_cjk, starts_lowercase};
use crate::tables::{NewCell, RowStyle};
use crate::writer::{Writer, one_line};

const MAX_HEADING_CHARS: usize = 120;

pub(super) enum Block {
    Paragraph(Paragraph),
    Row(Vec<Span>),
}

pub(super) struct Paragraph {
    /// The whole text, and the position of its last line.
    span: Span,
    is_last_line_full: bool,
    starts_with_marker: bool,
}

impl Block {
    /// Whether this ends within a sentence that `next` may go on with.
    pub fn runs_into(&self, next: &Self) -> bool {
        let (Self::Paragraph(this), Self::Paragraph(next)) = (self, next) else { return false };
        let goes_on = starts_lowercase(&next.span.text) || (this.is_last_line_full && !next.span.is_bold);
        goes_on && !ends_sentence(&this.span.text) && is_same_size(&this.span, &next.span)
    }
}

/// Adds the lines of one region to a page's blocks.
pub(super) fn add_lines(blocks: &mut Vec<Block>, lines: Vec<Line>, joiner: &Joiner) {
    let leading = usual_leading(&lines);
    for (index, Line { mut cells, is_full, starts_with_marker }) in lines.into_iter().enumerate() {
        let Some(span) = cells.pop() else { continue };
        if !cells.is_empty() {
            blocks.push(Block::Row(cells.into_iter().chain([span]).collect()));
            continue;
        }
        let next = Paragraph { span, is_last_line_full: is_full, starts_with_marker };
        match blocks.last_mut() {
            Some(Block::Paragraph(last)) if last.wraps_to(&next, (index > 0).then_some(leading)) => {
                joiner.join(&mut last.span.text, &next.span.text);
                last.span.is_bold &= next.span.is_bold;
                (last.span.y, last.is_last_line_full) = (next.span.y, is_full);
            }
            _ => blocks.push(Block::Paragraph(next)),
        }
    }
}

/// The usual step from a full line to the next, in ems.
fn usual_leading(lines: &[Line]) -> f32 {
    let step = |pair: &[Line]| (pair[1].cells[0].y - pair[0].cells[0].y) / pair[0].cells[0].size;
    let mut steps: Vec<f32> = lines.windows(2).filter(|pair| pair[0].is_full).map(step).collect();
    steps.sort_by(f32::total_cmp);
    steps.get(steps.len() / 3).map_or(1.2, |step| step.clamp(1.2, 2.6))
}

fn is_same_size(a: &Span, b: &Span) -> bool {
    (a.size - b.size).abs() < 0.12 * a.size
}

impl Paragraph {
    /// Whether `next` is this paragraph's next line. `leading` is `None` at the top of a column.
    fn wraps_to(&self, next: &Self, leading: Option<f32>) -> bool {
        let (this, line) = (&self.span, &next.span);
        let is_ended = ends_sentence(&this.text);
        let is_close = leading.map_or(!is_ended, |leading| line.y - this.y < 1.25 * leading * this.size);
        if !is_close || !is_same_size(this, line) {
            return false;
        }
        let is_prose = this.text.contains(' ') && !next.starts_with_marker;
        let goes_on = is_prose && !is_ended && starts_lowercase(&line.text) && this.width() > 8.0 * this.size;
        let is_indented = line.left > this.left + 0.9 * this.size && line.text.starts_with(is_cjk);
        let starts_anew = (is_ended && (next.starts_with_marker || is_indented)) || line.text.starts_with('•');
        goes_on || (self.is_last_line_full && !starts_anew && (this.is_bold || !line.is_bold || !is_ended))
    }

    /// Larger type stands higher, and bold type of the usual size lowest.
    fn heading_depth(&self, body_size: f32) -> Option<u8> {
        let Span { text, size, is_bold, .. } = &self.span;
        let is_brief = text.chars().count() <= MAX_HEADING_CHARS && !text.ends_with([',', ';', '。', '，', '；']);
        let has_words = text.chars().filter(|c| c.is_alphabetic()).count() >= 2 && !text.starts_with('(');
        let stands_out = *size > 1.12 * body_size || (*is_bold && *size > 0.9 * body_size);
        let is_capitals = text.contains(char::is_uppercase) && !text.contains(char::is_lowercase);
        let depth = (100.0 - 20.0 * size / body_size).max(1.0) as u8 * 2 - u8::from(is_capitals);
        (is_brief && has_words && stands_out && !starts_lowercase(text)).then_some(depth)
    }

    fn is_footnote(&self, body_size: f32) -> bool {
        let Span { text, size, .. } = &self.span;
        let words = text.trim_start_matches(|c: char| c.is_ascii_digit() || "*†‡①②③④⑤⑥⑦⑧⑨".contains(c));
        *size < 0.92 * body_size && (1..=3).contains(&(text.len() - words.len())) && words.chars().count() > 10
    }
}

pub(super) fn write(blocks: &[Block], body_size: f32, continues: bool, tables: &mut Tables, writer: &mut Writer) {
    let is_footnote = |block: &&Block| matches!(block, Block::Paragraph(note) if note.is_footnote(body_size));
    let first_footnote = blocks.len() - blocks.iter().rev().take_while(is_footnote).count();
    for (index, block) in blocks.iter().enumerate() {
        let later = &blocks[index + 1..];
        let paragraph = match block {
            Block::Row(cells) => {
                write_row(cells, later, writer).into_iter().for_each(|row| tables.add_row(row, cells));
                continue;
            }
            Block::Paragraph(paragraph) => paragraph,
        };
        let text = &paragraph.span.text;
        let written = writer.free_row(|writer| match paragraph.heading_depth(body_size) {
            _ if index == 0 && continues => drop(writer.lines(text)),
            _ if index >= first_footnote => writer.paragraph(&format!("[Footnote] {text}")),
            // A label such as "Current assets:" does not end its table.
            _ if writer.is_in_table() && is_label(paragraph, later) => writer.table_line(&one_line(text)),
            Some(depth) => writer.title(depth, text),
            None => {
                writer.end_table();
                writer.space();
                writer.lines(text);
            }
        });
        tables.add_other(written, &paragraph.span);
    }
}

fn is_label(paragraph: &Paragraph, later: &[Block]) -> bool {
    let has_figures = |block: &Block| matches!(block, Block::Row(cells) if has_figures(cells));
    let next_row = later.iter().take(3).find(|block| matches!(block, Block::Row(_)));
    !paragraph.is_last_line_full && paragraph.span.text.len() < 100 && next_row.is_some_and(has_figures)
}

/// Whether a row holds data. Years are a header's words.
fn has_figures(cells: &[Span]) -> bool {
    let is_year = |cell: &str| cell.len() == 4 && (cell.starts_with("19") || cell.starts_with("20"));
    cells.iter().skip(1).any(|cell| is_amount(&cell.text) && !is_year(&cell.text))
}

/// Of the rows that head a table, the one with most cells names its columns.
fn write_row(cells: &[Span], later: &[Block], writer: &mut Writer) -> Option<Row> {
    let filled = |cells: &[Span]| cells.iter().filter(|cell| !cell.text.is_empty()).count();
    let is_above_header =
        |next: &Block| matches!(next, Block::Row(next) if filled(next) > filled(cells) && !has_figures(next));
    let is_apart = !writer.is_in_table() && !has_figures(cells) && later.first().is_some_and(is_above_header);
    let cells = NewCell::each(cells.iter().map(|cell| cell.text.clone()));
    writer.row(cells, if is_apart { RowStyle::Apart } else { RowStyle::InTable })
}
