//! A run's source as it is now, and where its quotes stand in it.

use delegate_core::store::StoredResult;
use delegate_core::{Delegate, Place, Result};
use serde_json::{Value, json};

use super::alignment;

pub(super) fn view(delegate: &Delegate, stored: &StoredResult, name: &str) -> Result<Value> {
    let source = delegate.source(stored, name)?;
    let is_workbook = source.places.iter().any(|(_, place)| matches!(place, Place::Cells { .. }));
    let places: Vec<_> = source.places.iter().filter_map(|(line, place)| heading(*line, place, is_workbook)).collect();
    Ok(json!({
        "text": source.text,
        "changed": source.changed,
        "quotes": source.quotes,
        "places": places,
        "alignment": alignment::view(stored, name, &source),
    }))
}

/// The page, slide, cell or row of a sheet that starts at `line`. A heading or a clause shows in the text itself.
fn heading(line: usize, place: &Place, is_workbook: bool) -> Option<Value> {
    let (title, row) = match place {
        Place::Pages(page, _) => (format!("Page {page}"), None),
        Place::Slides(slide, _) => (format!("Slide {slide}"), None),
        Place::NotebookCells(cell, _) => (format!("Cell {cell}"), None),
        Place::Cells { sheet, rows, .. } => (format!("Sheet {sheet}"), Some(rows.0)),
        Place::Named(sheet) if is_workbook => (format!("Sheet {sheet}"), None),
        _ => return None,
    };
    Some(json!({ "line": line, "title": title, "row": row }))
}
