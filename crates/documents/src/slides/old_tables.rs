//! Finds the tables of a ppt file, which are groups of shapes with a mark.
//!
//! office_oxide gives a table only if its shapes form a perfect grid. Borders and merged cells
//! spoil that, and it then gives the cells as loose paragraphs. The names here are from MS-ODRAW.

use std::collections::{BTreeMap, BTreeSet};

use crate::bytes::Bytes;
use crate::writer::one_line;

const GROUP: u16 = 0xF003;
const SHAPE: u16 = 0xF004;
const TEXT_BOX: u16 = 0xF00D;
const ANCHOR_IN_GROUP: u16 = 0xF00F;
const MORE_PROPERTIES: u16 = 0xF122;
const WIDE_TEXT: u16 = 0x0FA0;
const NARROW_TEXT: u16 = 0x0FA8;
const TABLE_PROPERTY: u16 = 0x039F;

pub(super) struct Table {
    /// The words of its cells in the file's order, by which its paragraphs are known.
    pub words: String,
    pub rows: Vec<Vec<String>>,
}

struct Record<'a> {
    kind: u16,
    is_container: bool,
    body: Bytes<'a>,
}

fn records(mut rest: Bytes<'_>) -> impl Iterator<Item = Record<'_>> {
    std::iter::from_fn(move || {
        let head = rest.take(8)?;
        Some(Record {
            kind: head.u16(2)?,
            is_container: head.u8(0)? & 0xF == 0xF,
            body: rest.take(head.u32(4)? as usize)?,
        })
    })
}

fn child(parent: Bytes<'_>, kind: u16) -> Option<Bytes<'_>> {
    records(parent).find(|record| record.kind == kind).map(|record| record.body)
}

pub(super) fn tables(stream: &[u8]) -> Vec<Table> {
    let (mut tables, mut unvisited) = (Vec::new(), vec![Bytes(stream)]);
    while let Some(container) = unvisited.pop() {
        for record in records(container).filter(|record| record.is_container) {
            match (record.kind == GROUP).then(|| table(record.body)).flatten() {
                Some(table) => tables.push(table),
                None => unvisited.push(record.body),
            }
        }
    }
    tables
}

fn table(group: Bytes<'_>) -> Option<Table> {
    let properties = child(child(group, SHAPE)?, MORE_PROPERTIES)?;
    properties.0.chunks(6).find(|property| Bytes(property).u16(0) == Some(TABLE_PROPERTY))?;
    let cell = |shape: Record<'_>| {
        let (anchor, text_box) = (child(shape.body, ANCHOR_IN_GROUP)?, child(shape.body, TEXT_BOX)?);
        let narrow = || Some(child(text_box, NARROW_TEXT)?.0.iter().copied().map(char::from).collect());
        let text: String = child(text_box, WIDE_TEXT).map(Bytes::utf16).or_else(narrow).unwrap_or_default();
        Some((anchor.u32(0)? as i32, anchor.u32(4)? as i32, one_line(&text)))
    };
    let cells: Vec<_> = records(group).filter(|record| record.kind == SHAPE).filter_map(cell).take(75 * 75).collect();
    let columns: BTreeSet<i32> = cells.iter().map(|(left, ..)| *left).collect();
    let mut rows = BTreeMap::new();
    for (left, top, text) in &cells {
        let row = rows.entry(top).or_insert_with(|| vec![String::new(); columns.len()]);
        row[columns.range(..left).count()].push_str(text);
    }
    let words = one_line(&cells.iter().map(|(.., text)| text.as_str()).collect::<Vec<_>>().join(" "));
    (!words.is_empty()).then(|| Table { words, rows: rows.into_values().collect() })
}
