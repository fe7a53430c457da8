//! HTML: the text between block tags, and the attributes that people read.

use std::borrow::Cow;
use std::convert::Infallible;
use std::ops::Range;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};

use crate::Segment;
use crate::builder::Builder;
use crate::segment::{Role, Syntax};

const INLINE: &[&str] = &[
    "a", "abbr", "b", "bdi", "bdo", "big", "br", "cite", "data", "del", "dfn", "em", "font", "i", "img", "ins", "mark",
    "q", "s", "small", "span", "strike", "strong", "sub", "sup", "time", "u", "wbr",
];
const INLINE_CODE: &[&str] = &["code", "kbd", "samp", "tt", "var", "math"];
const BLOCK_CODE: &[&str] =
    &["pre", "script", "style", "textarea", "svg", "xmp", "iframe", "noscript", "noembed", "noframes"];
const VOID: &[&str] =
    &["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];
const PROSE_ATTRIBUTES: &[&str] = &["alt", "title", "placeholder", "aria-label", "aria-description", "label"];

pub(crate) fn is_code(name: &str) -> bool {
    INLINE_CODE.iter().any(|code| code.eq_ignore_ascii_case(name))
}

pub(crate) fn is_void(name: &str) -> bool {
    VOID.iter().any(|void| void.eq_ignore_ascii_case(name))
}

/// Text with its character references replaced.
pub(crate) fn decode(text: &str) -> Cow<'_, str> {
    if !text.contains('&') {
        return Cow::Borrowed(text);
    }
    let mut decoded = String::new();
    tokenize(&text.replace('<', "&lt;"), |event, _| {
        if let CallbackEvent::String { value } = event {
            decoded.push_str(&String::from_utf8_lossy(value));
        }
    });
    Cow::Owned(decoded)
}

fn tokenize(text: &str, mut follow: impl FnMut(CallbackEvent<'_>, Range<usize>)) {
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, span: Span<usize>| -> Option<Infallible> {
        follow(event, span.start..span.end);
        None
    });
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(text, emitter).for_each(drop);
}

#[derive(Default)]
struct StartTag {
    name: String,
    start: usize,
    /// Each name, with its value and where that starts.
    attributes: Vec<(String, String, usize)>,
}

impl StartTag {
    fn value(&self, name: &str) -> &str {
        self.attributes.iter().find(|(found, ..)| found == name).map_or("", |(_, value, _)| value)
    }

    fn is_marked_fixed(&self) -> bool {
        self.value("translate") == "no" || self.value("class").contains("notranslate")
    }

    fn is_prose(&self, attribute: &str) -> bool {
        let describes = |name: &str| name.ends_with("description") || name.ends_with("title");
        match attribute {
            "content" => describes(self.value("name")) || describes(self.value("property")),
            "value" => matches!(self.value("type"), "submit" | "button" | "reset"),
            _ => PROSE_ATTRIBUTES.contains(&attribute),
        }
    }
}

/// An element whose content stays as it is.
struct Skipped {
    name: String,
    start: usize,
    depth: usize,
}

struct Reader<'a, 's> {
    source: &'a str,
    segments: &'s mut Vec<Segment>,
    builder: Builder<'a>,
    skipped: Option<Skipped>,
}

pub(crate) fn read(source: &str, range: Range<usize>, segments: &mut Vec<Segment>) {
    let mut reader =
        Reader { source, segments, builder: Builder::new(source, range.start, Syntax::Html), skipped: None };
    let mut tag = StartTag::default();
    let mut text_end = range.start;
    tokenize(&source[range.clone()], |event, at| {
        let at = range.start + at.start..(range.start + at.end).min(range.end);
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        match event {
            CallbackEvent::OpenStartTag { name } => {
                tag = StartTag { name: text(name), start: at.start, attributes: Vec::new() }
            }
            CallbackEvent::AttributeName { name } => tag.attributes.push((text(name), String::new(), 0)),
            CallbackEvent::AttributeValue { value } => {
                if let Some((_, found, start)) = tag.attributes.last_mut() {
                    (*found, *start) = (text(value), at.start);
                }
            }
            CallbackEvent::CloseStartTag { self_closing } => reader.start_tag(&tag, at.end, self_closing),
            CallbackEvent::EndTag { name } => reader.end_tag(&text(name), at),
            CallbackEvent::String { .. } => text_end = source.ceil_char_boundary(at.end),
            CallbackEvent::Error(_) => {}
            _ if reader.skipped.is_none() => reader.builder.keep(at, Role::Markup),
            _ => {}
        }
    });
    // A tag that never ends is not text.
    let end = reader.skipped.as_ref().map_or(text_end, |skipped| skipped.start);
    reader.end_block(end..end);
}

impl Reader<'_, '_> {
    fn start_tag(&mut self, tag: &StartTag, end: usize, self_closing: bool) {
        let (name, has_content) = (tag.name.as_str(), !self_closing && !is_void(&tag.name));
        if let Some(skipped) = &mut self.skipped {
            skipped.depth += usize::from(skipped.name == name && has_content);
            return;
        }
        for (attribute, value, start) in &tag.attributes {
            if !value.is_empty() && tag.is_prose(attribute) && !tag.is_marked_fixed() {
                self.segments.extend(read_attribute(&self.source[..end], attribute, *start));
            }
        }
        if has_content && (is_code(name) || BLOCK_CODE.contains(&name) || tag.is_marked_fixed()) {
            self.skipped = Some(Skipped { name: tag.name.clone(), start: tag.start, depth: 1 });
        } else {
            self.tag(name, tag.start..end);
        }
    }

    fn end_tag(&mut self, name: &str, range: Range<usize>) {
        let Some(skipped) = &mut self.skipped else { return self.tag(name, range) };
        skipped.depth -= usize::from(skipped.name == name);
        if let Some(skipped) = self.skipped.take_if(|skipped| skipped.depth == 0) {
            if is_code(name) || INLINE.contains(&name) {
                self.builder.keep(skipped.start..range.end, Role::Word);
            } else {
                self.end_block(skipped.start..range.end);
            }
        }
    }

    fn tag(&mut self, name: &str, range: Range<usize>) {
        if INLINE.contains(&name) { self.builder.tag(range) } else { self.end_block(range) }
    }

    fn end_block(&mut self, tag: Range<usize>) {
        let ended = std::mem::replace(&mut self.builder, Builder::new(self.source, tag.end, Syntax::Html));
        self.segments.extend(ended.finish(tag.start));
    }
}

/// `source` ends where the tag does.
fn read_attribute(source: &str, name: &str, near: usize) -> Option<Segment> {
    let equals = source.get(..near)?.rfind('=')?;
    let value = source[equals + 1..].trim_ascii_start();
    let quote = value.chars().next().filter(|c| matches!(c, '"' | '\''));
    let start = source.len() - value.len() + usize::from(quote.is_some());
    let length =
        source[start..].find(|c: char| quote.map_or(c.is_ascii_whitespace() || c == '>', |quote| c == quote))?;
    let segment = Builder::of(source, start..start + length, Syntax::Attribute { needs_quotes: quote.is_none() })?;
    (quote.is_some() || segment.range.len() == length).then(|| Segment { key: Some(name.into()), ..segment })
}
