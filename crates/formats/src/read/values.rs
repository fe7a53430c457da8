//! The strings of data files: which of them are prose, and what is fixed within one.

use std::borrow::Cow;
use std::ops::Range;

use crate::Segment;
use crate::builder::Builder;
use crate::quoting::Quoting;
use crate::segment::{Role, Syntax, Value};

/// Under these keys, one word in lower case is a name that a program reads.
const NAME_KEYS: &[&str] = &[
    "id", "key", "type", "kind", "slug", "icon", "color", "class", "format", "lang", "language", "locale", "layout",
    "name", "image", "shell", "required", "enum",
];
/// Under these keys, text that does not start like a sentence is code.
const CODE_KEYS: &[&str] =
    &["run", "script", "scripts", "command", "cmd", "entrypoint", "if", "pattern", "regex", "sql"];

/// What an ARB file says about the message `name` under `@name`.
const ARB_FIELDS: &[&str] = &["description", "placeholders", "context", "type", "source_text"];
/// These are no paths.
const WORD_PAIRS: &[&str] = &["and/or", "yes/no", "on/off", "he/she", "his/her", "him/her", "read/write"];

/// Whether a string under these keys is for people to read.
pub(crate) fn is_prose(keys: &[String], value: &str) -> bool {
    let (value, key) = (value.trim(), keys.last().map_or("", String::as_str));
    // In a menu, `&` marks the letter of the shortcut.
    let starts_like_prose = value.trim_start_matches('&').starts_with(|c: char| c.is_uppercase() || !c.is_ascii());
    let is_metadata = matches!(keys, [name, field, ..]
        if name.starts_with('@') && name != "@graph" && ARB_FIELDS.contains(&field.as_str()));
    if is_metadata || key.starts_with("@@") || (CODE_KEYS.contains(&key) && !starts_like_prose) {
        return false;
    }
    if !value.is_ascii() || value.contains(char::is_whitespace) || value.contains(['{', '<', '%']) {
        return true;
    }
    let word = value.trim_end_matches(['.', ':', '!', '?']);
    let is_camel_case = !starts_like_prose && word.contains(char::is_uppercase);
    let is_path = word.contains('/') && !starts_like_prose && !WORD_PAIRS.contains(&word);
    let is_identifier =
        is_camel_case || is_path || word.contains(|c: char| c.is_ascii_digit() || "_.:@#\\=$*".contains(c));
    // A file of messages often names a word by itself.
    !is_identifier && (starts_like_prose || word == key || !NAME_KEYS.contains(&key))
}

/// The segment for a decoded string that stands at `range` of the source.
pub(super) fn segment(range: Range<usize>, value: &str, quoting: Quoting, key: &str) -> Option<Segment> {
    let mut builder = Builder::new(value, 0, Syntax::Lines);
    for (syntax, role) in choice_syntax(value) {
        builder.keep(syntax, role);
    }
    let mut segment = builder.finish(value.len())?;
    let (before, after) = (value[..segment.range.start].to_owned(), value[segment.range.end..].to_owned());
    segment.text = Some(segment.text(value).into());
    for kept in &mut segment.kept {
        kept.opening.at = None;
        kept.closing.iter_mut().for_each(|closing| closing.at = None);
    }
    let (syntax, key) =
        (Syntax::Value(Box::new(Value { quoting, before, after })), (!key.is_empty()).then(|| key.into()));
    Some(Segment { range, syntax, key, ..segment })
}

/// What an open brace starts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Brace {
    Variable,
    /// One branch of a plural or a selection.
    Branch,
    /// All branches of Java's `choice`.
    Choice,
}

/// What surrounds the branches of `{n, plural, one {# file} other {# files}}`, of
/// `{0,choice,1#file|1<files}` or of `file | files`.
fn choice_syntax(value: &str) -> Vec<(Range<usize>, Role)> {
    let mut found = Vec::new();
    let mut open = Vec::new();
    let mut at = 0;
    while let Some(skipped) = value[at..].find(['{', '}', '#', '|']) {
        at += skipped;
        let rest = &value[at..value.floor_char_boundary(at + 200)];
        let next_brace = rest[1..].find(['{', '}']).map(|length| length + 2);
        let through_limit = || rest.find(['#', '<']).map_or(1, |limit| limit + 1);
        let kept = match (rest.as_bytes()[0], open.last().copied()) {
            (b'{', _) => {
                let (brace, head) = match next_brace.and_then(|head| rest[..head].split(',').nth(1)).map(str::trim) {
                    Some("plural" | "select" | "selectordinal") => (Brace::Branch, next_brace),
                    Some("choice") => (Brace::Choice, Some(through_limit())),
                    _ => (Brace::Variable, None),
                };
                open.push(brace);
                head.map(|length| (length, Role::Ordered))
            }
            (b'}', Some(Brace::Branch)) => {
                let length = next_brace.unwrap_or(1);
                if !rest[..length].ends_with('{') {
                    open.pop();
                }
                Some((length, Role::Ordered))
            }
            (b'}', _) => (open.pop() == Some(Brace::Choice)).then_some((1, Role::Ordered)),
            (b'#', Some(Brace::Branch)) => Some((1, Role::Word)),
            (b'|', Some(Brace::Choice)) => Some((through_limit(), Role::Ordered)),
            (b'|', None) if value[..at].ends_with(' ') => Some((1, Role::Ordered)),
            _ => None,
        };
        found.extend(kept.map(|(length, role)| (at..at + length, role)));
        at += kept.map_or(1, |(length, _)| length);
    }
    found
}

const MASK: &str = "[REDACTED-";
const DISGUISED_MASK: &str = "_REDACTED-";

/// Text of the same length in which no masked secret reads as a list.
pub(super) fn disguise_masks(text: &str) -> Cow<'_, str> {
    respell_masks(text, (MASK, ']'), (DISGUISED_MASK, '_'))
}

pub(super) fn reveal_masks(text: &str) -> Cow<'_, str> {
    respell_masks(text, (DISGUISED_MASK, '_'), (MASK, ']'))
}

fn respell_masks<'a>(text: &'a str, from: (&str, char), to: (&str, char)) -> Cow<'a, str> {
    let mut respelled = Cow::Borrowed(text);
    for (start, _) in text.match_indices(from.0) {
        let number = start + from.0.len();
        let end = number + text[number..].bytes().take_while(u8::is_ascii_digit).count();
        if text[end..].starts_with(from.1) {
            respelled.to_mut().replace_range(start..=end, &format!("{}{}{}", to.0, &text[number..end], to.1));
        }
    }
    respelled
}

/// The innermost keys, as a hint of what a string is for.
pub(super) fn path(keys: &[String]) -> String {
    let innermost = keys[keys.len().saturating_sub(3)..].iter();
    innermost.map(|key| &key[..key.floor_char_boundary(60)]).collect::<Vec<_>>().join(".")
}
