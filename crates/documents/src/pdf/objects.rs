//! What a PDF holds beside its pages' content: strings and annotations.

use hayro_font::kurbo::Rect;
use hayro_syntax::Pdf;
use hayro_syntax::object::{self, Array, Dict, Name, Stream};
use hayro_syntax::page::Page;

use super::brush::Colour;
use super::layers::Layers;
use crate::writer::comment;

/// The flags of an annotation that is not shown: Hidden and NoView.
const NOT_SHOWN: u32 = 2 | 32;

/// A string that is meant for people. Without a byte-order mark it is nearly Latin-1.
pub(super) fn text_string(dict: &Dict<'_>, key: &str) -> Option<String> {
    let string = dict.get::<object::String<'_>>(key)?;
    Some(encoding_rs::WINDOWS_1252.decode(string.as_bytes()).0.into_owned())
}

pub(super) fn catalog(pdf: &Pdf) -> Option<Dict<'_>> {
    pdf.xref().get(pdf.xref().root_id())
}

pub(super) fn rectangle(dict: &Dict<'_>, key: &str) -> Option<Rect> {
    dict.get::<[f64; 4]>(key).map(|[x0, y0, x1, y1]| Rect::new(x0, y0, x1, y1).abs())
}

/// How many pages the file says it has.
pub(super) fn stated_pages(pdf: &Pdf) -> Option<usize> {
    catalog(pdf)?.get::<Dict<'_>>("Pages")?.get("Count")
}

/// The streams of a page's instructions, or `None` if one that it names is missing.
pub(super) fn contents<'a>(page: &Page<'a>) -> Option<Vec<Stream<'a>>> {
    if let Some(stream) = page.raw().get::<Stream<'_>>("Contents") {
        return Some(vec![stream]);
    }
    let Some(named) = page.raw().get::<Array<'_>>("Contents") else {
        return page.raw().get_ref("Contents").is_none().then(Vec::new);
    };
    Some(named.filter_iter::<Stream<'_>>().collect())
        .filter(|streams: &Vec<_>| !streams.is_empty() || named.raw_iter().count() == 0)
}

pub(super) enum Annotation<'a> {
    /// A form field, typed words or a shape, which are seen as part of the page: its entries, appearance and area.
    Drawn(Dict<'a>, Stream<'a>, Rect),
    /// An area that is blacked out, or marked to be.
    Cover(Rect),
    /// A line to put after the page's text.
    Aside(String),
}

pub(super) fn annotations<'a>(page: &Page<'a>, layers: &Layers) -> Vec<Annotation<'a>> {
    let mut annotations = Vec::new();
    for dict in page.raw().get::<Array<'_>>("Annots").iter().flat_map(Array::filter_iter::<Dict<'_>>) {
        let Some(kind) = dict.get::<Name<'_>>("Subtype") else { continue };
        if dict.get::<u32>("F").is_some_and(|flags| flags & NOT_SHOWN != 0) || layers.hide(&dict) {
            continue;
        }
        let appearance = dict.get::<Dict<'_>>("AP").and_then(|appearances| appearances.get::<Stream<'_>>("N"));
        let is_drawn =
            matches!(&*kind, b"Widget" | b"FreeText" | b"Square" | b"Circle" | b"Polygon" | b"Ink" | b"Line");
        let drawn = appearance.filter(|_| is_drawn).zip(rectangle(&dict, "Rect"));
        if drawn.is_none() || !matches!(&*kind, b"Widget" | b"FreeText") {
            annotations.extend(aside(&dict, &kind));
        }
        match drawn {
            Some((appearance, area)) => annotations.push(Annotation::Drawn(dict, appearance, area)),
            None if covers(&dict, &kind) => annotations.extend(areas(&dict).into_iter().map(Annotation::Cover)),
            None => {}
        }
    }
    annotations
}

fn covers(dict: &Dict<'_>, kind: &[u8]) -> bool {
    let colour = |key| Colour::of(&dict.get::<Array<'_>>(key)?.iter().collect::<Vec<f64>>());
    let is_opaque = dict.get::<f64>("CA").is_none_or(|alpha| alpha > 0.98);
    match kind {
        b"Redact" => true,
        b"Square" => is_opaque && colour("IC").is_some(),
        b"Highlight" => is_opaque && colour("C").is_some_and(|colour| colour.is_like(Colour::BLACK)),
        _ => false,
    }
}

/// The stretches of lines that an annotation marks, or else all of its area.
fn areas(dict: &Dict<'_>) -> Vec<Rect> {
    let corners: Vec<f64> = dict.get::<Array<'_>>("QuadPoints").iter().flat_map(Array::iter).collect();
    let bounds = |quad: &[f64]| {
        Rect::new(quad[0], quad[1], quad[2], quad[3]).abs().union(Rect::new(quad[4], quad[5], quad[6], quad[7]).abs())
    };
    if corners.len() < 8 {
        rectangle(dict, "Rect").into_iter().collect()
    } else {
        corners.chunks_exact(8).map(bounds).collect()
    }
}

fn aside<'a>(dict: &Dict<'a>, kind: &[u8]) -> Option<Annotation<'a>> {
    let words = |key| text_string(dict, key).filter(|words| !words.trim().is_empty());
    match kind {
        b"Link" | b"Popup" => None,
        b"Widget" => {
            let ticked = || dict.get::<Name<'_>>("AS").filter(|state| &**state != b"Off");
            let value = words("V").or_else(|| Some(ticked()?.as_str().to_owned()))?;
            let field = words("TU").or_else(|| words("T")).unwrap_or_default();
            Some(Annotation::Aside(format!("[Form field {field}] {value}")))
        }
        _ => Some(Annotation::Aside(comment(words("T").as_deref(), &words("Contents")?))),
    }
}
