//! What a PDF holds beside its pages' content: strings, layers and annotations.

use hayro_font::kurbo::Point;
use hayro_syntax::Pdf;
use hayro_syntax::object::{self, Array, Dict, Name, ObjRef, Stream};
use hayro_syntax::page::Page;

use crate::writer::comment;

/// The flags of an annotation that is not shown: Hidden and NoView.
const NOT_SHOWN: u32 = 2 | 32;

/// A string that is meant for people. Without a byte-order mark it is nearly Latin-1.
pub(super) fn text_string(dict: &Dict<'_>, key: &str) -> Option<String> {
    let string = dict.get::<object::String<'_>>(key)?;
    Some(encoding_rs::WINDOWS_1252.decode(string.as_bytes()).0.into_owned())
}

fn catalog(pdf: &Pdf) -> Option<Dict<'_>> {
    pdf.xref().get(pdf.xref().root_id())
}

/// The layers that are switched off when the file is opened.
pub(super) fn hidden_layers(pdf: &Pdf) -> Vec<ObjRef> {
    let off = || catalog(pdf)?.get::<Dict<'_>>("OCProperties")?.get::<Dict<'_>>("D")?.get::<Array<'_>>("OFF");
    off().map_or_else(Vec::new, |layers| layers.raw_iter().filter_map(|layer| layer.as_obj_ref()).collect())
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
    /// A form field or typed words, which are seen as part of the page, and their lower left corner.
    Drawn(Stream<'a>, Point),
    /// A line to put after the page's text.
    Aside(String),
}

pub(super) fn annotations<'a>(page: &Page<'a>) -> Vec<Annotation<'a>> {
    let all = page.raw().get::<Array<'_>>("Annots");
    all.iter().flat_map(Array::filter_iter::<Dict<'_>>).filter_map(|dict| annotation(&dict)).collect()
}

fn annotation<'a>(dict: &Dict<'a>) -> Option<Annotation<'a>> {
    if dict.get::<u32>("F").is_some_and(|flags| flags & NOT_SHOWN != 0) {
        return None;
    }
    let kind = dict.get::<Name<'_>>("Subtype")?;
    let appearance = || dict.get::<Dict<'_>>("AP")?.get::<Stream<'_>>("N");
    let words = |key| text_string(dict, key).filter(|words| !words.trim().is_empty());
    match &*kind {
        b"Link" | b"Popup" => None,
        b"Widget" | b"FreeText" if appearance().is_some() => {
            let [x0, y0, x1, y1] = dict.get::<[f64; 4]>("Rect")?;
            Some(Annotation::Drawn(appearance()?, Point::new(x0.min(x1), y0.min(y1))))
        }
        b"Widget" => {
            let ticked = || dict.get::<Name<'_>>("AS").filter(|state| &**state != b"Off");
            let value = words("V").or_else(|| Some(ticked()?.as_str().to_owned()))?;
            let field = words("TU").or_else(|| words("T")).unwrap_or_default();
            Some(Annotation::Aside(format!("[Form field {field}] {value}")))
        }
        _ => Some(Annotation::Aside(comment(words("T").as_deref(), &words("Contents")?))),
    }
}
