//! A run's source as it is now, and where its quotes stand in it.

use delegate_core::{Place, SourceNow};
use serde_json::{Value, json};

pub(super) fn view(source: &SourceNow) -> Value {
    let places: Vec<_> = source.places.iter().filter_map(|(line, place)| heading(*line, place)).collect();
    json!({ "text": source.text, "changed": source.changed, "quotes": source.quotes, "places": places })
}

/// The page, slide, cell or row of a sheet that starts at `line`. A heading or a clause shows in the text itself.
fn heading(line: usize, place: &Place) -> Option<Value> {
    let (title, row) = match place {
        Place::Pages(page, _) => (format!("Page {page}"), None),
        Place::Slides(slide, _) => (format!("Slide {slide}"), None),
        Place::NotebookCells(cell, _) => (format!("Cell {cell}"), None),
        Place::Cells { sheet, rows, .. } => (format!("Sheet {sheet}"), Some(rows.0)),
        _ => return None,
    };
    Some(json!({ "line": line, "title": title, "row": row }))
}
