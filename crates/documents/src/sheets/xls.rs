//! Turns an Excel 97-2003 file, as office_oxide has parsed it, into sheets.

use std::collections::HashMap;

use delegate_core::Code;
use office_oxide::xls::{CellValue, XlsDocument};

use super::numbers::Numbers;
use super::{Hidden, Sheet};
use crate::bytes::Bytes;
use crate::office::Compound;
use crate::writer::{Writer, comment};

/// What office_oxide reads and does not give out.
#[derive(Default)]
struct Looks {
    codes: HashMap<u32, String>,
    /// The number format of each cell format.
    format_ids: Vec<u32>,
    counts_from_1904: bool,
    hidden_by_sheet: HashMap<String, Hidden>,
}

pub(crate) fn write(book: &XlsDocument, compound: &mut Compound, writer: &mut Writer) {
    // A file from before Excel 97 has another stream, and keeps office_oxide's formatting.
    let mut looks = looks(&compound.open_stream("Workbook").unwrap_or_default());
    let mut numbers = Numbers::new(looks.codes, looks.counts_from_1904);
    for source in &book.sheets {
        let hidden = looks.hidden_by_sheet.remove(&source.name).unwrap_or_default();
        let mut sheet = Sheet { name: source.name.clone(), is_hidden: source.hidden, hidden, ..Sheet::default() };
        for (row, cells) in source.rows.iter().enumerate() {
            for (column, value) in cells.iter().enumerate() {
                let look = source.xf.get(row).and_then(|row| looks.format_ids.get(usize::from(*row.get(column)?)));
                let text = match (value, look) {
                    (CellValue::Number(number), Some(format_id)) => numbers.show(*number, *format_id),
                    _ => source.display_text(row, column).unwrap_or_default().into_owned().into(),
                };
                sheet.add_cell(row as u32 + 1, column as u32 + 1, text, matches!(value, CellValue::Number(_)));
            }
        }
        for note in &source.comments {
            sheet.add_comment(
                u32::from(note.row) + 1,
                u32::from(note.col) + 1,
                comment(note.author.as_deref(), &note.text),
            );
        }
        sheet.asides.extend(source.chart_text.iter().map(|text| format!("[Chart] {text}")));
        let from_one = |first: u16, last: u16| u32::from(first) + 1..=u32::from(last) + 1;
        let merged = source.merged_cells.iter();
        sheet.merged =
            merged.map(|&(top, bottom, left, right)| (from_one(top, bottom), from_one(left, right))).collect();
        sheet.write(writer);
    }
    if book.truncated() {
        writer.gap(None, Code::Damaged);
    }
}

fn looks(stream: &[u8]) -> Looks {
    let (mut looks, mut rest) = (Looks::default(), Bytes(stream));
    let (mut names_by_offset, mut sheet) = (HashMap::new(), String::new());
    loop {
        let offset = stream.len() - rest.0.len();
        let Some((kind, record)) = rest.take(2).and_then(|kind| kind.u16(0)).zip(rest.take_counted(1)) else {
            return looks;
        };
        sheet = names_by_offset.remove(&offset).unwrap_or(sheet);
        if kind == SHEET {
            let name = record.u8(6).and_then(|length| string(record, 7, length.into()));
            names_by_offset.extend(record.u32(0).map(|offset| offset as usize).zip(name));
        }
        looks.add(kind, record, &sheet);
    }
}

// The kinds of record, from the format's specification, MS-XLS.
const SHEET: u16 = 0x85;
const DATE_SYSTEM: u16 = 0x22;
const NUMBER_FORMAT: u16 = 0x41E;
const CELL_FORMAT: u16 = 0xE0;
const ROW: u16 = 0x208;
const COLUMNS: u16 = 0x7D;

impl Looks {
    fn add(&mut self, kind: u16, record: Bytes<'_>, sheet: &str) -> Option<()> {
        let number = |at| record.u16(at).map(u32::from);
        match kind {
            DATE_SYSTEM => self.counts_from_1904 = number(0)? == 1,
            NUMBER_FORMAT => drop(self.codes.insert(number(0)?, string(record, 4, number(2)? as usize)?)),
            CELL_FORMAT => self.format_ids.push(number(2).unwrap_or(0)),
            ROW if number(12)? & 0x20 != 0 => drop(self.hidden(sheet).rows.insert(number(0)? + 1)),
            COLUMNS if number(8)? & 1 != 0 => self.hidden(sheet).columns.push((number(0)? + 1, number(2)? + 1)),
            _ => {}
        }
        Some(())
    }

    fn hidden(&mut self, sheet: &str) -> &mut Hidden {
        self.hidden_by_sheet.entry(sheet.to_owned()).or_default()
    }
}

/// A string whose first byte says whether its characters take two bytes or one.
fn string(record: Bytes<'_>, at: usize, length: usize) -> Option<String> {
    if record.u8(at)? & 1 == 1 {
        Some(record.part(at + 1, 2 * length)?.utf16())
    } else {
        Some(record.part(at + 1, length)?.0.iter().copied().map(char::from).collect())
    }
}
