//! PDF. The hayro crates parse the file and its fonts; the layout is worked out here.
//!
//! A page goes from drawing instructions (`content`) to the glyphs that can be seen (`lettering`), to `spans`, to regions
//! in reading order (`columns`), to `lines` of cells, to paragraphs and table rows (`blocks`).

mod blocks;
mod brush;
mod canvas;
mod columns;
mod content;
mod fonts;
mod layers;
mod lettering;
mod lines;
mod objects;
mod path;
mod running;
mod spans;
mod tables;
mod words;

use std::collections::{BTreeMap, HashMap};

use delegate_core::{Code, Document, Place};
use hayro_font::kurbo::Rect;
use hayro_syntax::{LoadPdfError, Pdf};

use self::blocks::Block;
use self::canvas::Picture;
use self::columns::Rows;
use self::content::{Drawn, Interpreter};
use self::fonts::Fonts;
use self::layers::Layers;
use self::objects::Annotation;
use self::spans::Span;
use self::tables::Tables;
use self::words::Joiner;
use crate::LARGE_SHARE;
use crate::fault::Fault;
use crate::tables::{NewCell, RowStyle};
use crate::writer::{Writer, row_line};

/// The most that the drawing instructions of all pages may unpack to.
const MAX_CONTENT_BYTES: usize = 2 << 30;

/// A page that is mostly picture and has fewer glyphs than this is a scan with a stamp on it.
const STAMP_GLYPHS: usize = 80;

/// A page with no text and more curves than this has its letters drawn as shapes.
const LETTER_CURVES: usize = 100;

/// A picture that is on this many pages is a decoration.
const DECORATED_PAGES: usize = 3;

/// What is on a page, before its layout is known.
#[derive(Default)]
struct Page {
    /// The text that runs in the page's main direction.
    rows: Rows,
    /// Text in each other direction, such as a watermark or the label of an axis.
    turned: Vec<Rows>,
    asides: Vec<String>,
    unread: Option<Code>,
    /// Those that are neither the background of text nor its scan.
    pictures: Vec<Picture>,
    hidden_chars: usize,
}

/// A page in reading order.
struct LaidOut {
    header: Rows,
    body: Vec<Block>,
    footer: Rows,
    /// Turned text and comments.
    asides: Vec<String>,
    unread: Option<Code>,
}

pub(crate) fn read(bytes: Vec<u8>) -> Result<Document, Fault> {
    let is_cut_short = !bytes[bytes.len().saturating_sub(1 << 16)..].windows(5).any(|end| end == b"%%EOF");
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(_) => Fault::Encrypted,
        LoadPdfError::Invalid => Fault::Damaged,
    })?;
    let (mut fonts, layers, mut budget) = (Fonts::new(), Layers::of(&pdf), MAX_CONTENT_BYTES);
    let mut pages: Vec<Page> = pdf.pages().iter().map(|page| draw(page, &mut fonts, &layers, &mut budget)).collect();
    if budget == 0 {
        return Err(Fault::TooLarge);
    }
    let lacks_pages = is_cut_short || pages.is_empty() || objects::stated_pages(&pdf) > Some(pages.len());
    let is_damaged = lacks_pages || pages.iter().any(|page| page.unread == Some(Code::Damaged));

    name_large_pictures(&mut pages);
    let hidden_chars = pages.iter().map(|page| page.hidden_chars).sum();

    let mut writer = Writer::default();
    let body_size = body_size(&pages);
    write(&lay_out(pages), body_size, &mut writer);
    if is_damaged && writer.is_empty() {
        return Err(Fault::Damaged);
    }
    if lacks_pages {
        writer.gap(None, Code::Damaged);
    }
    let mut document = writer.finish()?;
    document.hidden_chars = hidden_chars;
    Ok(document)
}

fn draw<'a>(page: &hayro_syntax::page::Page<'a>, fonts: &mut Fonts<'a>, layers: &Layers, budget: &mut usize) -> Page {
    let Some(contents) = objects::contents(page) else {
        return Page { unread: Some(Code::Damaged), ..Page::default() };
    };
    let visible = page.intersected_crop_box();
    let visible = Rect::new(visible.x0, visible.y0, visible.x1, visible.y1);
    let mut interpreter = Interpreter::new(fonts, layers, budget, visible);
    interpreter.run(&contents, page.resources(), 0);
    let mut asides = Vec::new();
    for annotation in objects::annotations(page, layers) {
        match annotation {
            Annotation::Drawn(dict, form, area) => interpreter.draw_annotation(&dict, &form, area, page.resources()),
            Annotation::Cover(area) => interpreter.cover(area),
            Annotation::Aside(line) => asides.push(line),
        }
    }
    let drawn = interpreter.finish();
    let unread = why_unread(&drawn);

    let mut by_angle: BTreeMap<i8, Vec<Span>> = BTreeMap::new();
    // Among glyphs with no meaning, the few that seem to have one are noise.
    let is_noise = has_no_meaning(&drawn);
    for span in drawn.spans.all.into_iter().filter(|span| !is_noise && !span.text.trim().is_empty()) {
        by_angle.entry(span.angle).or_default().push(span);
    }
    let mut directions: Vec<Vec<Span>> = by_angle.into_values().collect();
    directions.sort_by_cached_key(|spans| spans.iter().map(|span| span.text.len()).sum::<usize>());
    let rows = spans::rows(directions.pop().unwrap_or_default());
    let turned = directions.into_iter().map(spans::rows).collect();
    let mut pictures = drawn.canvas.pictures;
    pictures.retain(|picture| {
        picture.has_detail && picture.glyphs < STAMP_GLYPHS && 2 * picture.glyphs <= drawn.spans.glyphs
    });
    Page { rows, turned, asides, unread, pictures, hidden_chars: drawn.hidden_chars }
}

/// Their shares are added up, because a picture may be stored in strips.
fn name_large_pictures(pages: &mut [Page]) {
    let mut uses = HashMap::new();
    for id in pages.iter().flat_map(|page| &page.pictures).filter_map(|picture| picture.id) {
        *uses.entry(id).or_insert(0) += 1;
    }
    for page in pages {
        let is_own = |picture: &&Picture| picture.id.is_none_or(|id| uses[&id] < DECORATED_PAGES);
        let share: f64 = page.pictures.iter().filter(is_own).map(|picture| picture.share).sum();
        page.unread = page.unread.or((share >= LARGE_SHARE).then_some(Code::Picture));
    }
}

fn why_unread(drawn: &Drawn) -> Option<Code> {
    let (glyphs, picture_share) = (drawn.spans.glyphs, drawn.canvas.picture_share);
    let is_scan = glyphs < STAMP_GLYPHS && picture_share > 0.6;
    let is_drawing = glyphs == 0 && (picture_share > 0.01 || drawn.curves > LETTER_CURVES);
    let is_unnamed = 5 * drawn.spans.unknown_glyphs > glyphs;
    if drawn.is_damaged {
        Some(Code::Damaged)
    } else {
        (is_scan || is_drawing || is_unnamed).then_some(Code::NoTextLayer)
    }
}

fn has_no_meaning(drawn: &Drawn) -> bool {
    2 * drawn.spans.unknown_glyphs > drawn.spans.glyphs
}

/// The size in which most of the text is set.
fn body_size(pages: &[Page]) -> f32 {
    let mut bytes_by_size: BTreeMap<u32, usize> = BTreeMap::new();
    for span in pages.iter().flat_map(|page| page.rows.iter().flatten()) {
        *bytes_by_size.entry((span.size * 10.0).round() as u32).or_default() += span.text.len();
    }
    bytes_by_size.into_iter().max_by_key(|(_, bytes)| *bytes).map_or(10.0, |(tenths, _)| tenths as f32 / 10.0)
}

fn lay_out(pages: Vec<Page>) -> Vec<LaidOut> {
    let all_rows: Vec<&Rows> = pages.iter().map(|page| &page.rows).collect();
    let running: Vec<_> = (0..pages.len()).map(|index| running::running_rows(&all_rows, index)).collect();
    let all_spans = all_rows.iter().flat_map(|rows| rows.iter().flatten());
    let joiner = Joiner::new(all_spans.flat_map(|span| [span.text.as_str(), " "]).collect());
    pages.into_iter().zip(running).map(|(page, running)| lay_out_page(page, running, &joiner)).collect()
}

fn lay_out_page(mut page: Page, (top, bottom): (usize, usize), joiner: &Joiner) -> LaidOut {
    let text_of = |row: &[Span]| row_line(&row.iter().map(|span| &span.text).collect::<Vec<_>>());
    let with_words = |rows: Rows| rows.into_iter().filter(|row| !running::is_bare_number(row)).collect();
    let footer = with_words(page.rows.split_off(page.rows.len() - bottom));
    let header = with_words(page.rows.drain(..top).collect());
    let mut body = Vec::new();
    for region in columns::regions(page.rows) {
        blocks::add_lines(&mut body, lines::lines(region, joiner), joiner);
    }
    let turned = page.turned.into_iter().flat_map(columns::regions).flat_map(|region| lines::lines(region, joiner));
    let asides = turned.map(|line| text_of(&line.cells)).chain(page.asides).collect();
    LaidOut { header, body, footer, asides, unread: page.unread }
}

/// Running rows are kept, as they may head a table, except where they would break a sentence.
fn write(pages: &[LaidOut], body_size: f32, writer: &mut Writer) {
    let (mut continues, mut last_asides): (bool, &[String]) = (false, &[]);
    let mut tables = Tables::default();
    for (number, page) in (1..).zip(pages) {
        let place = Place::Pages(number, number);
        writer.place(place.clone());
        if let Some(reason) = page.unread {
            writer.gap(Some(place), reason);
        }
        if !continues {
            write_running(&page.header, &mut tables, writer);
        }
        blocks::write(&page.body, body_size, continues, &mut tables, writer);
        let next = pages.get(number as usize).and_then(|next| next.body.first());
        continues = page.body.last().zip(next).is_some_and(|(last, next)| last.runs_into(next));
        // What stands on every page, such as a watermark, is written once.
        if page.asides != last_asides {
            writer.paragraph(&page.asides.join("\n"));
        }
        last_asides = &page.asides;
        if !continues {
            write_running(&page.footer, &mut tables, writer);
        }
    }
    tables.finish(writer);
}

/// A table's header that each page repeats is such a row too.
fn write_running(rows: &Rows, tables: &mut Tables, writer: &mut Writer) {
    writer.space();
    for spans in rows {
        tables.interrupt();
        let written = writer.row(NewCell::each(spans.iter().map(|span| span.text.clone())), RowStyle::Apart);
        written.into_iter().filter(|row| row.cells.len() > 1).for_each(|row| tables.add_row(row, spans));
    }
}
