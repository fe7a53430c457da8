//! PowerPoint, old and new: each slide's text, tables, charts, comments and speaker notes.

mod old_tables;

use delegate_core::table::Grid;
use delegate_core::{Code, Place};
use office_oxide::ir::{Element, InlineContent, List, Section};

use self::old_tables::Table;
use crate::office::{LARGE_PICTURE_BYTES, is_large_picture};
use crate::tables::NewCell;
use crate::writer::{Writer, comment, one_line, picture};

const EMU_IN_A_TWIP: f64 = 635.0;

/// `old_stream` is the main stream of a ppt file, and empty for a pptx file.
pub(crate) fn write(file: &office_oxide::Document, old_stream: &[u8], writer: &mut Writer) {
    let old_tables = old_tables::tables(old_stream);
    // What follows the slides is the text of their masters.
    let count = file.as_pptx().map(|deck| deck.slides.len()).or(file.as_ppt().map(|deck| deck.slides.len()));
    let deck = file.to_ir();
    for (number, slide) in (1..).zip(deck.sections.iter().take(count.unwrap_or_default())) {
        let place = Place::Slides(number, number);
        writer.end_sections(0);
        writer.place(place.clone());
        if slide.hidden {
            writer.gap_in(place, Code::HiddenSlide, "[A hidden slide is left out]");
            continue;
        }
        let has_picture =
            slide.elements.iter().any(|element| any(element, &|inner| matches!(inner, Element::Image(_))));
        let has_words = |inner: &Element| {
            matches!(inner, Element::Heading(_) | Element::Paragraph(_) | Element::List(_) | Element::Table(_))
        };
        if has_picture && !slide.elements.iter().any(|element| any(element, &has_words)) {
            writer.gap(Some(place), Code::NoTextLayer);
        } else if slide
            .elements
            .iter()
            .any(|element| any(element, &|inner| is_large(inner, slide, file.as_pptx().is_some())))
        {
            writer.gap(Some(place), Code::Picture);
        }
        writer.space();
        write_elements(&slide.elements, &old_tables, writer);
        let notes = text_of(slide.speaker_notes.as_deref().unwrap_or_default());
        if !notes.is_empty() {
            writer.paragraph(&format!("[Speaker notes] {notes}"));
        }
    }
    if deck.metadata.text_truncated {
        writer.gap(None, Code::Damaged);
    }
}

/// Whether `element`, or one in its box, passes `test`.
fn any(element: &Element, test: &impl Fn(&Element) -> bool) -> bool {
    test(element) || matches!(element, Element::TextBox(inner) if inner.content.iter().any(|inner| any(inner, test)))
}

/// Whether `element` is a picture that may hold words.
fn is_large(element: &Element, slide: &Section, has_sizes: bool) -> bool {
    let Element::Image(image) = element else { return false };
    let Some(data) = image.data.as_ref().filter(|_| !image.decorative) else { return false };
    match (image.display_width_emu.zip(image.display_height_emu), &slide.page_setup) {
        (Some((width, height)), Some(page)) => {
            let page = (f64::from(page.width_twips) * EMU_IN_A_TWIP, f64::from(page.height_twips) * EMU_IN_A_TWIP);
            is_large_picture((width as f64, height as f64), page)
        }
        // Where pictures have sizes, one without fills a placeholder of the slide's layout.
        _ => has_sizes || data.len() >= LARGE_PICTURE_BYTES,
    }
}

/// How many of the first `elements` are the cells of `table`.
fn cells_of(table: &Table, elements: &[Element]) -> Option<usize> {
    let mut rest = table.words.as_str();
    for (count, element) in (1..).zip(elements) {
        let Element::Paragraph(paragraph) = element else { return None };
        rest = rest.strip_prefix(&one_line(&inline_text(&paragraph.content)))?.trim_start();
        if rest.is_empty() {
            return Some(count);
        }
    }
    None
}

fn write_elements(mut elements: &[Element], old_tables: &[Table], writer: &mut Writer) {
    while let Some(element) = elements.first() {
        if let Some((table, count)) = old_tables.iter().find_map(|table| Some((table, cells_of(table, elements)?))) {
            writer.table(table.rows.iter().cloned().map(NewCell::each));
            elements = &elements[count..];
            continue;
        }
        elements = &elements[1..];
        match element {
            Element::Heading(heading) => writer.heading(heading.level, &inline_text(&heading.content)),
            Element::TextBox(text_box) => write_elements(&text_box.content, old_tables, writer),
            Element::Table(table) => {
                let mut grid = Grid::default();
                writer.table(table.rows.iter().map(|row| {
                    for cell in &row.cells {
                        grid.push(text_of(&cell.content), cell.col_span as usize, cell.row_span as usize);
                    }
                    grid.end_row().into_iter().map(NewCell::from).collect()
                }));
            }
            other => drop(writer.lines(&text_of(std::slice::from_ref(other)))),
        }
    }
}

fn text_of(elements: &[Element]) -> String {
    let text = |element: &Element| match element {
        Element::Heading(heading) => inline_text(&heading.content),
        Element::Paragraph(paragraph) => inline_text(&paragraph.content),
        Element::TextBox(text_box) => text_of(&text_box.content),
        Element::List(list) => list_text(list, 0),
        Element::Table(table) => {
            let cells = table.rows.iter().flat_map(|row| &row.cells);
            cells.map(|cell| text_of(&cell.content)).collect::<Vec<_>>().join("\n")
        }
        Element::Image(image) => picture(image.alt_text.as_deref()).unwrap_or_default(),
        Element::Footnote(note) | Element::Endnote(note) => comment(note.author.as_deref(), &text_of(&note.content)),
        Element::CodeBlock(code) => code.content.clone(),
        _ => String::new(),
    };
    elements.iter().map(text).filter(|text| !text.trim().is_empty()).collect::<Vec<_>>().join("\n")
}

fn list_text(list: &List, depth: usize) -> String {
    let mut text = String::new();
    for (number, item) in (u64::from(list.start_number.unwrap_or(1))..).zip(&list.items) {
        let words = one_line(&text_of(&item.content));
        if !words.is_empty() {
            let marker = if list.ordered { format!("{number}.") } else { "-".to_owned() };
            text.push_str(&format!("{}{marker} {words}\n", "  ".repeat(depth)));
        }
        text.extend(item.nested.iter().map(|nested| list_text(nested, depth + 1)));
    }
    text
}

fn inline_text(content: &[InlineContent]) -> String {
    let mut text = String::new();
    for inline in content {
        match inline {
            InlineContent::Text(span) if span.strikethrough => text.extend(["~~", &span.text, "~~"]),
            InlineContent::Text(span) => text.push_str(&span.text),
            InlineContent::LineBreak => text.push('\n'),
            _ => {}
        }
    }
    text.replace("~~~~", "")
}
