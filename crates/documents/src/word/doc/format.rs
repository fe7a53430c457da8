//! The formatting of a doc file, as far as it hides text or gives it structure.

use std::collections::HashMap;

use super::file::{Entry, File, Table};
use crate::bytes::Bytes;
use crate::word::numbering::{LEVELS, Level, List};
use crate::word::numerals::Style;

const TABLE_DEFINITION: u16 = 0xD608;

#[derive(Clone, Copy, Default)]
pub(super) struct Format<'a> {
    pub is_deleted: bool,
    pub is_hidden: bool,
    pub is_struck: bool,
    pub is_raised: bool,
    pub is_in_table: bool,
    pub ends_row: bool,
    /// From 1.
    pub heading_level: Option<u8>,
    pub list: u16,
    pub list_level: u8,
    /// At the end of a row: its cells' edges and looks (TDefTableOperand).
    cells: Bytes<'a>,
    /// A bit for each cell that a later change merges into the one above it.
    merged_up: u64,
}

impl Format<'_> {
    /// Where a cell of the row starts, in twips. The edge after the last cell ends that.
    pub fn edge(&self, cell: usize) -> Option<i16> {
        (cell <= usize::from(self.cells.u8(2)?)).then(|| self.cells.u16(3 + 2 * cell))?.map(|edge| edge as i16)
    }

    pub fn is_merged_up(&self, cell: usize) -> bool {
        let flags = self.cells.u8(2).and_then(|count| self.cells.u16(5 + 2 * usize::from(count) + 20 * cell));
        flags.is_some_and(|flags| flags >> 5 & 3 == 1) || self.merged_up.unbounded_shr(cell as u32) & 1 == 1
    }
}

struct StyleSheetEntry<'a> {
    built_in: u16,
    parent: usize,
    changes: Vec<Bytes<'a>>,
}

pub(super) struct Formats<'a> {
    file: File<'a>,
    styles: Vec<Option<StyleSheetEntry<'a>>>,
    characters: Vec<Entry<'a>>,
    paragraphs: Vec<Entry<'a>>,
}

impl<'a> Formats<'a> {
    pub fn new(file: File<'a>) -> Self {
        let (characters, paragraphs) = (file.formats(Table::CharacterPages), file.formats(Table::ParagraphPages));
        Self { file, styles: styles(file).unwrap_or_default(), characters, paragraphs }
    }

    /// The format of the paragraph that holds this offset.
    pub fn paragraph(&self, offset: u32) -> Format<'a> {
        let mut format = Format::default();
        let mut changes = find(&self.paragraphs, offset).map(|(_, changes)| *changes).unwrap_or_default();
        if let Some(style) = changes.take(2).and_then(|style| style.u16(0)) {
            self.apply_style(style.into(), &mut format, 0);
        }
        self.apply(changes, &mut format, 0);
        format
    }

    /// The format of the character at this offset, and the offsets that share it.
    pub fn character(&self, offset: u32) -> (Format<'a>, std::ops::Range<usize>) {
        let mut format = self.paragraph(offset);
        let Some((run, changes)) = find(&self.characters, offset) else { return (format, 0..0) };
        self.apply(*changes, &mut format, 0);
        let paragraph = find(&self.paragraphs, offset).map_or(run, |(paragraph, _)| paragraph);
        (format, run.start.max(paragraph.start)..run.end.min(paragraph.end))
    }

    fn apply_style(&self, index: usize, format: &mut Format<'a>, depth: usize) {
        let Some(Some(style)) = self.styles.get(index).filter(|_| depth < 12) else { return };
        self.apply_style(style.parent, format, depth + 1);
        const TITLE: u16 = 62;
        match style.built_in {
            level @ 1..=9 => format.heading_level = Some(level as u8),
            TITLE => format.heading_level = Some(1),
            _ => {}
        }
        style.changes.iter().for_each(|changes| self.apply(*changes, format, depth + 1));
    }

    /// Applies a list of changes (Sprm). Only a list at `depth` 0 may point to another.
    fn apply(&self, mut changes: Bytes<'a>, format: &mut Format<'a>, depth: usize) {
        while let Some((code, operand)) = next_change(&mut changes) {
            let byte = operand.u8(0).unwrap_or(0);
            // 0x80 keeps what the style says, and 0x81 turns it over.
            let switch = |flag: &mut bool| *flag = if byte >= 0x80 { *flag != (byte == 0x81) } else { byte == 1 };
            match code {
                0x0800 => switch(&mut format.is_deleted),
                0x083C => switch(&mut format.is_hidden),
                0x0837 => switch(&mut format.is_struck),
                0x2A48 => format.is_raised = byte == 1,
                0x2416 => format.is_in_table = byte == 1,
                0x2417 => format.ends_row = byte == 1,
                TABLE_DEFINITION => format.cells = operand,
                0xD62B if operand.u8(2) == Some(1) => {
                    format.merged_up |= 1_u64.unbounded_shl(operand.u8(1).unwrap_or(0).into())
                }
                0x2640 => format.heading_level = (byte < 9).then(|| byte + 1),
                0x260A => format.list_level = byte,
                0x460B => format.list = operand.u16(0).unwrap_or(0),
                0x4A30 if depth == 0 => self.apply_style(operand.u16(0).unwrap_or(0).into(), format, 1),
                // A list too long for its page is in the data stream.
                0x6646 | 0x646B if depth == 0 => {
                    let rest = operand.u32(0).and_then(|at| self.file.data.0.get(at as usize..));
                    self.apply(rest.and_then(|rest| Bytes(rest).take_counted(1)).unwrap_or_default(), format, 1);
                }
                _ => {}
            }
        }
    }
}

fn find<'e, 'a>(entries: &'e [Entry<'a>], offset: u32) -> Option<&'e Entry<'a>> {
    let offset = offset as usize;
    entries.get(entries.partition_point(|(range, _)| range.end <= offset)).filter(|(range, _)| range.contains(&offset))
}

fn next_change<'a>(changes: &mut Bytes<'a>) -> Option<(u16, Bytes<'a>)> {
    let code = changes.take(2)?.u16(0)?;
    let length = match code >> 13 {
        0 | 1 => 1,
        2 | 4 | 5 => 2,
        3 => 4,
        7 => 3,
        _ if code == TABLE_DEFINITION => usize::from(changes.u16(0)?) + 1,
        _ => usize::from(changes.u8(0)?) + 1,
    };
    Some((code, changes.take(length)?))
}

/// The style sheet (STSH).
fn styles(file: File<'_>) -> Option<Vec<Option<StyleSheetEntry<'_>>>> {
    let mut sheet = file.table(Table::Styles)?;
    let header = sheet.take_counted(1)?;
    let (count, fixed_bytes) = (header.u16(0)?, header.u16(2)?);
    Some((0..count).map(|_| style(sheet.take_counted(1)?, fixed_bytes.into())).collect())
}

fn style(mut record: Bytes<'_>, fixed_bytes: usize) -> Option<StyleSheetEntry<'_>> {
    let fixed = record.take(fixed_bytes)?;
    let (built_in, kind, parent) = (fixed.u16(0)? & 0xFFF, fixed.u16(2)? & 0xF, usize::from(fixed.u16(2)? >> 4));
    // Its name, and the zero after it.
    record.take_counted(2)?;
    record.take(2)?;
    let mut changes = Vec::new();
    if kind == 1 {
        let mut of_paragraph = record.take_counted(1).unwrap_or_default();
        record.take(of_paragraph.0.len() % 2);
        of_paragraph.take(2);
        changes.push(of_paragraph);
    }
    changes.extend(record.take_counted(1).filter(|_| kind <= 2));
    Some(StyleSheetEntry { built_in, parent, changes })
}

/// The lists, by the number that paragraphs name (PlfLst, PlfLfo).
pub(super) fn lists(file: File<'_>) -> Option<HashMap<u32, List>> {
    let mut table = file.from(Table::Lists)?;
    let mut levels_by_series = HashMap::new();
    for series in table.take_counted(28)?.0.chunks(28).map(Bytes) {
        let count = if series.u8(26)? & 1 == 1 { 1 } else { LEVELS };
        let levels: Option<Vec<Level>> = (0..count).map(|_| level(&mut table)).collect();
        levels_by_series.insert(series.u32(0)?, levels?);
    }

    let mut table = file.table(Table::ListOverrides)?;
    let count = table.take(4)?.u32(0)? as usize;
    let mut lists = HashMap::new();
    for (id, record) in (1..).zip(table.take(count.checked_mul(16)?)?.0.chunks(16).map(Bytes)) {
        let series = record.u32(0)?;
        let levels = levels_by_series.get(&series).into_iter().flatten().cloned().enumerate().collect();
        let mut list = List { series, levels, ..List::default() };
        table.take(4);
        for _ in 0..record.u8(12)? {
            let Some(change) = table.take(8) else { break };
            let (mut start, flags) = (change.u32(0)?, change.u8(4)?);
            let depth = usize::from(flags & 0xF);
            if let Some(level) = (flags & 0x20 != 0).then(|| level(&mut table)).flatten() {
                start = level.start;
                list.levels.insert(depth, level);
            }
            list.restarts.extend((flags & 0x10 != 0).then_some((depth, start)));
        }
        lists.insert(id, list);
    }
    Some(lists)
}

/// One level of a list (LVL). In its pattern, the units 0 to 8 stand for the levels' numbers.
fn level(table: &mut Bytes<'_>) -> Option<Level> {
    let fixed = table.take(28)?;
    table.take(usize::from(fixed.u8(24)?) + usize::from(fixed.u8(25)?))?;
    let piece = |c: char| if (c as usize) < LEVELS { format!("%{}", c as usize + 1) } else { c.to_string() };
    let pattern = table.take_counted(2)?.utf16().chars().take(200).map(piece).collect();
    Some(Level {
        start: fixed.u32(0)?,
        style: Style::with_code(fixed.u8(4)?),
        pattern,
        is_legal: fixed.u8(5)? & 4 != 0,
    })
}
