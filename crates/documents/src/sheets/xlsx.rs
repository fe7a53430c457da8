//! Turns an xlsx or xlsb file, as office_oxide has parsed it, into sheets.

use delegate_core::{Code, Place};
use office_oxide::xlsx::{Cell, CellRef, CellValue, SheetState, Worksheet, XlsxDocument};

use super::numbers::{Numbers, Shown};
use super::{Hidden, Sheet};
use crate::LARGE_SHARE;
use crate::office::{LARGE_PICTURE_BYTES, Package};
use crate::writer::{MAX_TEXT_BYTES, Writer, comment};

/// A sheet has no size, so its pictures are measured against a printed page.
const A4_IN_EMU: f64 = 7_560_000.0 * 10_692_000.0;

pub(crate) fn write(book: &XlsxDocument, package: &mut Package, writer: &mut Writer) {
    let codes = book.styles.as_ref().map(|styles| styles.number_formats.clone()).unwrap_or_default();
    let mut numbers = Numbers::new(codes, book.workbook.date1904);
    for source in &book.worksheets {
        let mut sheet = Sheet { name: source.name.clone(), ..Sheet::default() };
        sheet.is_hidden = !matches!(source.state, SheetState::Visible);
        let is_whole = sheet.is_hidden || fill(&mut sheet, source, book, &mut numbers);
        sheet.hidden = hidden(book, &source.name, package).unwrap_or_default();
        sheet.write(writer);
        if !is_whole || source.damage.is_some() {
            writer.gap(
                Some(Place::Named(source.name.clone())),
                if is_whole { Code::Damaged } else { Code::InputTooLarge },
            );
        }
    }
    for (name, _) in &book.unreadable_sheets {
        writer.gap(Some(Place::Named(name.clone())), Code::Damaged);
    }
    if !book.unreadable_parts.is_empty() {
        writer.gap(None, Code::Damaged);
    }
}

/// Returns whether all of the sheet fitted.
fn fill(sheet: &mut Sheet, source: &Worksheet, book: &XlsxDocument, numbers: &mut Numbers) -> bool {
    let mut bytes = 0;
    let cells = || source.rows.iter().flat_map(|row| &row.cells);
    // A formula may well give no text. If none gives any, the program that wrote them did not calculate.
    let is_blank = |cell: &Cell| matches!(&cell.value, CellValue::String(text) if text.is_empty());
    let has_no_value = |cell: &Cell| matches!(cell.value, CellValue::Empty);
    let is_uncalculated = cells().all(|cell| cell.formula().is_none() || is_blank(cell) || has_no_value(cell));
    for cell in cells() {
        let text = match cell.formula() {
            Some(formula) if is_uncalculated || has_no_value(cell) => {
                format!("[Formula with no saved value: ={formula}]").into()
            }
            _ => shown(cell, book, numbers),
        };
        bytes += text.text.len();
        if bytes > MAX_TEXT_BYTES {
            return false;
        }
        let CellRef { row, col } = cell.reference;
        sheet.add_cell(row.saturating_add(1), col.saturating_add(1), text, matches!(cell.value, CellValue::Number(_)));
    }
    for note in source.comments.iter() {
        let CellRef { row, col } = CellRef::parse(&note.cell_ref).unwrap_or(CellRef { row: 0, col: 0 });
        sheet.add_comment(row.saturating_add(1), col.saturating_add(1), comment(note.author.as_deref(), &note.text));
    }
    for (first, last) in source.merged_cells.iter().filter_map(|range| range.split_once(':')) {
        if let Some((first, last)) = CellRef::parse(first).zip(CellRef::parse(last)) {
            let from_one = |first: u32, last: u32| first.saturating_add(1)..=last.saturating_add(1);
            sheet.merged.push((from_one(first.row, last.row), from_one(first.col, last.col)));
        }
    }
    sheet.has_large_picture = source.images.iter().any(|image| match image.cx_emu as f64 * image.cy_emu as f64 {
        0.0 => image.data.len() >= LARGE_PICTURE_BYTES,
        area => area >= LARGE_SHARE * A4_IN_EMU,
    });
    sheet.asides.extend(source.text_shapes.iter().map(|shape| format!("[Text box] {}", shape.text)));
    sheet.asides.extend(source.chart_text.iter().map(|text| format!("[Chart] {text}")));
    true
}

fn shown(cell: &Cell, book: &XlsxDocument, numbers: &mut Numbers) -> Shown {
    match &cell.value {
        CellValue::Number(value) => {
            let format =
                book.styles.as_ref().zip(cell.style_index).and_then(|(styles, at)| styles.number_format_id_for(at));
            numbers.show(*value, format.unwrap_or(0))
        }
        CellValue::String(text) => text.clone().into(),
        CellValue::SharedString(index) => book.shared_strings.get(*index).unwrap_or_default().to_owned().into(),
        _ => book.format_cell_value(cell).into(),
    }
}

/// office_oxide does not say which rows and columns are hidden, so their tags are looked for in the sheet's XML.
fn hidden(book: &XlsxDocument, name: &str, package: &mut Package) -> Option<Hidden> {
    let id = &book.workbook.sheets.iter().find(|sheet| sheet.name == name)?.rel_id;
    let main = package.main_document_part().ok()?;
    let part = main.resolve_relative(&package.read_rels_for(&main).ok()?.get_by_id(id)?.target).ok()?;
    let xml = String::from_utf8(package.read_part(&part).ok()?).ok()?;
    let mut hidden = Hidden::default();
    if !xml.contains(" hidden=\"") {
        return Some(hidden);
    }
    for tag in xml.split('<').filter_map(|tag| Some(tag.split_once('>')?.0)) {
        let attribute = |start: &str| tag.split_once(start)?.1.split('"').next();
        let number = |start: &str| attribute(start)?.parse::<u32>().ok();
        match tag.split(' ').next().and_then(|name| name.rsplit(':').next()) {
            Some("row" | "col") if !matches!(attribute(" hidden=\""), Some("1" | "true")) => {}
            Some("row") => hidden.rows.extend(number(" r=\"")),
            Some("col") => hidden.columns.extend(number(" min=\"").zip(number(" max=\""))),
            _ => {}
        }
    }
    Some(hidden)
}
