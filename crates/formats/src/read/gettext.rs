//! gettext: each `msgstr`. An empty or fuzzy one is written from its `msgid`.
//!
//! The libraries for this format write a file anew and give no offsets, so its few rules are here.

use std::ops::Range;

use super::{line_end, lines, values};
use crate::quoting::{ESCAPES, Quoting};
use crate::{Freedom, ParseError, Segment};

/// A keyword with its strings joined.
struct Field<'a> {
    keyword: &'a str,
    value: String,
    range: Range<usize>,
    /// The programmer's comment above it.
    comment: &'a str,
    /// Whether the flags above it say that its translation is a guess, made for another text.
    is_fuzzy: bool,
}

/// The language that a gettext catalogue's header names, such as `zh_CN`.
pub fn catalogue_language(source: &str) -> Option<&str> {
    let (_, rest) = source.split_once("\"Language:").or_else(|| source.split_once("\\nLanguage:"))?;
    rest.split(['\\', '"']).next().map(str::trim).filter(|language| !language.is_empty())
}

pub(crate) fn read(
    source: &str,
    range: Range<usize>,
    only_gaps: bool,
    freedom: Freedom,
    segments: &mut Vec<Segment>,
) -> Result<(), ParseError> {
    let fields = fields(source, range)?;
    let quoting = Quoting::Gettext { line_end: line_end(source) };
    for entry in fields.chunk_by(|a, b| !a.keyword.starts_with("msgstr") || b.keyword.starts_with("msgstr")) {
        let value = |keyword| entry.iter().find(|field| field.keyword == keyword).map(|field| field.value.as_str());
        // The entry without an id is the header.
        let Some(id) = value("msgid").filter(|id| !id.is_empty()) else { continue };
        let forms: Vec<_> = entry.iter().filter(|field| field.keyword.starts_with("msgstr")).collect();
        for (index, form) in forms.iter().enumerate() {
            let plural = value("msgid_plural").filter(|_| index > 0 || forms.len() == 1);
            let is_gap = form.value.is_empty() || (entry[0].is_fuzzy && freedom == Freedom::Words);
            if only_gaps && !is_gap {
                continue;
            }
            let text = if is_gap { plural.unwrap_or(id) } else { &form.value };
            let form_name = (forms.len() > 2).then(|| format!("plural form {index} of {}", forms.len()));
            let sense: Vec<_> = value("msgctxt").into_iter().chain(form_name.as_deref()).collect();
            let segment = values::segment(form.range.clone(), text, quoting.clone(), entry[0].comment);
            let sense = (!sense.is_empty()).then(|| sense.join(", ").into());
            segments.extend(segment.map(|segment| Segment { sense, ..segment }));
        }
    }
    Ok(())
}

fn fields(source: &str, range: Range<usize>) -> Result<Vec<Field<'_>>, ParseError> {
    let mut fields: Vec<Field> = Vec::new();
    let (mut comment, mut is_fuzzy) = ("", false);
    for ((start, line), number) in lines(source, range).zip(1..) {
        let line = line.trim_end();
        if line.is_empty() || line.trim_start().starts_with('#') {
            comment = line.strip_prefix("#.").map_or(comment, str::trim);
            // The flags of an obsolete entry are not those of the next one.
            is_fuzzy = (is_fuzzy && !line.starts_with("#~")) || (line.starts_with("#,") && line.contains("fuzzy"));
            continue;
        }
        let invalid = || ParseError { line: number, message: "expected a keyword or a quoted string".to_owned() };
        let quote = line.find('"').ok_or_else(invalid)?;
        let value = unescape(line[quote + 1..].strip_suffix('"').ok_or_else(invalid)?);
        let (keyword, range) = (line[..quote].trim(), start + quote..start + line.len());
        match fields.last_mut() {
            Some(field) if keyword.is_empty() => {
                field.value.push_str(&value);
                field.range.end = range.end;
            }
            _ if keyword.starts_with("msg") => {
                let (comment, is_fuzzy) = (std::mem::take(&mut comment), std::mem::take(&mut is_fuzzy));
                fields.push(Field { keyword, value, range, comment, is_fuzzy });
            }
            _ => return Err(invalid()),
        }
    }
    Ok(fields)
}

fn unescape(quoted: &str) -> String {
    let mut value = String::with_capacity(quoted.len());
    let mut chars = quoted.chars().peekable();
    while let Some(c) = chars.next() {
        let Some(letter) = chars.next_if(|_| c == '\\') else {
            value.push(c);
            continue;
        };
        let (radix, mut code) = if letter == 'x' { (16, Some(0)) } else { (8, letter.to_digit(8)) };
        for _ in 0..2 {
            if let Some(digit) = chars.next_if(|digit| code.is_some() && digit.is_digit(radix)) {
                code = code.zip(digit.to_digit(radix)).map(|(code, digit)| code * radix + digit);
            }
        }
        let named = ESCAPES.iter().find(|(_, name)| *name == letter).map(|(meant, _)| *meant);
        value.push(code.and_then(char::from_u32).or(named).unwrap_or(letter));
    }
    value
}
