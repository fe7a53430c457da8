//! TOML. `toml_edit` only finds the places, since its own output changes line ends and the order of dotted keys.
//!
//! A line is added, and removed, together with the line end before it.

use std::ops::Range;

use serde::Serialize;
use serde_json::Value;
use toml_edit::ser::ValueSerializer;
use toml_edit::{Document, Item, Key, TableLike};
use toml_parser::lexer::TokenKind;

use super::{Problem, Syntax, after_line_end, line_end, line_start};

pub(super) struct Toml;

impl Syntax for Toml {
    fn parse(&self, text: &str) -> Result<Value, Problem> {
        toml_edit::de::from_str(text).map_err(|error| {
            let at = error.span().map_or(0, |span| text.floor_char_boundary(span.start));
            format!("line {} is not valid TOML ({})", text[..at].matches('\n').count() + 1, error.message().trim())
        })
    }

    fn insert(&self, text: &str, path: &[&str], value: &Value) -> Option<String> {
        let (name, above) = path.split_last()?;
        let document = Document::parse(text).ok()?;
        let parent = find(&document, above)?;
        let splice = |at: usize, added: &str| Some(format!("{}{added}{}", &text[..at], &text[at..]));
        if let Some(inline) = parent.as_inline_table() {
            let comma = if inline.is_empty() { "" } else { "," };
            return splice(inline.span()?.start + 1, &format!(" {} = {}{comma}", key(name), render(value)?));
        }
        let end = line_end(text);
        if value.is_object() {
            let table = table(path.iter().map(|name| key(name)).collect::<Vec<_>>().join("."), value)?.join(end);
            return match text {
                "" => Some(table + end),
                _ => splice(before_line_end(text).len(), &format!("{end}{end}{table}")),
            };
        }
        // Beside another key, and with whatever dotted names lead up to that one.
        let table = parent.as_table()?;
        let (lead, after) = match table.iter().filter(|(_, item)| item.is_value()).last() {
            Some((key, item)) => {
                let start = table.key(key)?.span()?.start;
                (&text[line_start(text, start)..start], item.span()?.end)
            }
            None => ("", table.span()?.start),
        };
        splice(end_of_line(text, after), &format!("{end}{lead}{name} = {}", render(value)?))
    }

    fn replace(&self, text: &str, path: &[&str], value: &Value) -> Option<String> {
        let old = find(&Document::parse(text).ok()?, path)?.as_value()?.span()?;
        Some(format!("{}{}{}", &text[..old.start], render(value)?, &text[old.end..]))
    }

    fn remove(&self, text: &str, path: &[&str]) -> Option<String> {
        let (name, above) = path.split_last()?;
        let document = Document::parse(text).ok()?;
        let parent = find(&document, above)?;
        let mut pieces = Vec::new();
        collect_pieces(parent.as_table_like()?, name, &mut pieces)?;
        pieces.sort_by_key(|piece| std::cmp::Reverse(piece.start));
        let cut = if parent.is_inline_table() { without_member } else { without_line };
        Some(pieces.into_iter().fold(text.to_owned(), |text, piece| cut(&text, piece)))
    }

    fn comments<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let comments = toml_parser::Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment);
        comments.map(|token| text[token.span().start()..token.span().end()].trim_end()).collect()
    }
}

fn find<'a>(document: &'a Document<&str>, path: &[&str]) -> Option<&'a Item> {
    path.iter().try_fold(document.as_item(), |item, name| item.get(name))
}

fn key(name: &str) -> String {
    Key::new(name).to_string()
}

fn render(value: &Value) -> Option<String> {
    Some(value.serialize(ValueSerializer::new()).ok()?.to_string())
}

/// The lines of a table. One that only leads to another gets no header of its own.
fn table(header: String, value: &Value) -> Option<Vec<String>> {
    let members = value.as_object()?;
    if let Some((name, only)) = members.iter().next().filter(|(_, only)| members.len() == 1 && only.is_object()) {
        return table(format!("{header}.{}", key(name)), only);
    }
    let keys = members.iter().map(|(name, member)| Some(format!("{name} = {}", render(member)?)));
    [Some(format!("[{header}]"))].into_iter().chain(keys).collect()
}

/// Where the headers and the keys that make up one member of `parent` are, wherever in the file.
fn collect_pieces(parent: &dyn TableLike, name: &str, pieces: &mut Vec<Range<usize>>) -> Option<()> {
    let (key, item) = parent.get_key_value(name)?;
    let Item::Table(table) = item else {
        pieces.push(key.span()?.start..item.as_value()?.span()?.end);
        return Some(());
    };
    if !table.is_implicit() && !table.is_dotted() {
        let start = table.span()?.start;
        pieces.push(start..start);
    }
    table.iter().try_for_each(|(name, _)| collect_pieces(table, name, pieces))
}

fn without_line(text: &str, piece: Range<usize>) -> String {
    let (before, after) = (&text[..line_start(text, piece.start)], &text[end_of_line(text, piece.end)..]);
    if before.is_empty() {
        return after_line_end(after).unwrap_or(after).to_owned();
    }
    let before = before_line_end(before);
    // A header takes the empty line above it along.
    let is_header = piece.is_empty();
    format!("{}{after}", if is_header { before_line_end(before) } else { before })
}

fn without_member(text: &str, piece: Range<usize>) -> String {
    let (before, after) = (&text[..piece.start], &text[piece.end..]);
    let before = before.strip_suffix(' ').unwrap_or(before);
    match after.trim_start().strip_prefix(',') {
        Some(after) => format!("{before}{after}"),
        None => format!("{}{after}", before.trim_end().strip_suffix(',').unwrap_or(before)),
    }
}

fn end_of_line(text: &str, at: usize) -> usize {
    text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length)
}

fn before_line_end(text: &str) -> &str {
    text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n')).unwrap_or(text)
}
