//! Reads a named value: where it starts and ends, with quotes or without.

use super::find::Finder;
use super::judge::is_expression;
use super::looks::{JUDGED_BYTES, ends_line, has_digit, head, looks_random, oddness, run, skip, strip_any, tail};
use super::names::SecretKind;

/// How surely the syntax makes what follows the name's value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Link {
    /// It is the next word of a sentence.
    Faint,
    /// It is the next argument or cell, or follows a flag or "is".
    Loose,
    /// It is assigned.
    Firm,
}

/// The place of a value.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    pub name: &'a str,
    pub kind: SecretKind,
    pub link: Link,
    /// Whether a space follows the sign, as it does in code and does not in an address or an environment.
    pub is_spaced: bool,
}

pub(super) const SCHEMES: &[&str] = &[
    "Bearer ",
    "Basic ",
    "Token ",
    "Bot ",
    "ApiKey ",
    "Key ",
    "SSWS ",
    "NTLM ",
    "Negotiate ",
    "APPCODE ",
    "Splunk ",
    "Api-Key ",
    "token=",
];

/// The quote that `rest` starts with, after any prefix such as Python's `b`, and the quote that will close it.
pub(super) fn opening_quote(rest: &str) -> Option<(&str, &'static str)> {
    let plain = rest.strip_prefix(['b', 'r', 'u', 'f', 'L', 'N', '@']).unwrap_or(rest);
    let same = ["\"\"\"", "\"", "'", "`", "\\\"", "\\\\\\\"", "\\'", "&quot;", "%22", "**"].map(|quote| (quote, quote));
    let mut quotes = same.into_iter().chain([("“", "”"), ("‘", "’"), ("「", "」"), ("【", "】")]);
    quotes.find_map(|(open, close)| Some((plain.strip_prefix(open)?, close)))
}

impl<'a> Finder<'a> {
    /// Masks the value that `rest` starts with, if it is a secret.
    pub fn value(&mut self, rest: &'a str, slot: Slot<'a>) -> bool {
        if opening_quote(rest).is_some() {
            return self.quoted_value(rest, slot);
        }
        if let Some(token) = strip_any(rest, SCHEMES) {
            return self.bare_value(token, Slot { kind: SecretKind::Key, is_spaced: false, ..slot });
        }
        self.bare_value(rest, slot)
    }

    pub fn quoted_value(&mut self, rest: &'a str, slot: Slot<'a>) -> bool {
        let Some((content, quote)) = opening_quote(rest) else { return false };
        if strip_any(content, SCHEMES).is_some() {
            return self.value(content, slot);
        }
        let value = until_quote(head(content, JUDGED_BYTES), quote);
        // In `"password=" + p + "&"` the quote closes a string, and opens none.
        let is_code = value.starts_with([' ', ',', ')', ';']) || ['+', '.'].iter().any(|&c| is_between(value, c));
        let is_closed = self.after(value).starts_with(quote) || value.len() + 4 > JUDGED_BYTES;
        let is_secret = !is_code && (is_closed || looks_random(value)) && self.is_secret(value, slot, true);
        if is_secret {
            self.hide(until_quote(content, quote));
        }
        is_secret
    }

    /// The text of an XML element.
    pub fn element_text(&mut self, content: &'a str, slot: Slot<'a>) -> bool {
        let content = skip(content, &[' ', '\t', '\r', '\n']);
        let (content, end) = content.strip_prefix("<![CDATA[").map_or((content, "</"), |data| (data, "]]>"));
        let value = until_quote(head(content, JUDGED_BYTES), end).trim_end();
        let is_closed = self.after(value).trim_start().starts_with(end) || value.len() + 4 > JUDGED_BYTES;
        let is_secret = is_closed && !value.contains('<') && self.is_secret(value, slot, true);
        if is_secret {
            self.hide(until_quote(content, end).trim_end());
        }
        is_secret
    }

    fn bare_value(&mut self, rest: &'a str, slot: Slot<'a>) -> bool {
        let opener = self.text[..self.offset(slot.name)].chars().next_back().unwrap_or(' ');
        let word = until_delimiter(head(rest, JUDGED_BYTES), opener);
        let value = without_punctuation(word);
        if value.len() < 4 || is_expression(word, self.after(value), slot) {
            return false;
        }
        // In 密码为6-20位, the number belongs to the sentence.
        let is_counted = self.after(value).starts_with(['位', '个', '個', '天', '次', '年']);
        // A word such as "contraseña" goes on after its ASCII letters.
        let goes_on =
            self.after(value).starts_with(|c: char| c.is_alphabetic() && c.len_utf8() == 2) && !has_digit(value);
        let is_secret = !is_counted && !goes_on && self.is_secret(value, slot, self.is_whole_setting(value, slot));
        if is_secret {
            self.hide(without_punctuation(until_delimiter(rest, opener)));
        }
        is_secret
    }

    /// Whether a bare word is surely a literal, as in a settings file, and neither a variable nor a sentence's start.
    fn is_whole_setting(&self, value: &str, slot: Slot) -> bool {
        let before = tail(&self.text[..self.offset(slot.name)], 40);
        let (name_to_value, after) = (&self.text[self.offset(slot.name)..self.offset(value)], self.after(value));
        if !slot.is_spaced {
            let is_argument = after.starts_with([',', ')']);
            // A translated label may go on with more words, where a setting goes on with another or a command.
            let next = head(after, 40).strip_prefix(' ').map(|next| next.split([' ', '\n']).next().unwrap_or(next));
            let is_label = next.is_some_and(|word| !word.contains('=')) && slot.name.contains(char::is_lowercase);
            let is_set = name_to_value.ends_with('=') || !slot.name.is_ascii();
            return !is_argument && (ends_line(after) || (is_set && !is_label));
        }
        let margin = before.rsplit('\n').next().unwrap_or(before);
        let is_ini = margin.is_empty() && !slot.name.starts_with("self.");
        let is_yaml = name_to_value.contains(':') && margin.trim_start_matches([' ', '-']).is_empty();
        ends_line(after) && (is_ini || is_yaml || name_to_value.ends_with(" value: "))
    }
}

fn is_between(value: &str, sign: char) -> bool {
    value.starts_with(sign) && value.ends_with(sign)
}

/// The start of `content`, up to an unescaped `quote` or the end of the line.
pub(super) fn until_quote<'a>(content: &'a str, quote: &str) -> &'a str {
    let bytes = content.as_bytes();
    let mut end = 0;
    while end < bytes.len() && !matches!(bytes[end], b'\r' | b'\n') && !bytes[end..].starts_with(quote.as_bytes()) {
        let is_escape = bytes[end] == b'\\' && matches!(bytes.get(end + 1), Some(b'"' | b'\'' | b'\\'));
        end += 1 + usize::from(is_escape);
    }
    &content[..end]
}

/// The start of `rest`, up to what ends a bare value. `opener` stands before the value's name.
fn until_delimiter(rest: &str, opener: char) -> &str {
    let bytes = rest.as_bytes();
    let starts_setting = |at: usize| {
        let next = head(&rest[at + 1..], 40);
        let name = run(next.strip_prefix("amp;").unwrap_or(next), "_-. ");
        name.len() > 2 && oddness(name) < 30 && !has_digit(name) && next[name.len()..].starts_with(['=', ':', ';'])
    };
    let starts_parameter = |at: usize| rest[at + 1 + run(head(&rest[at + 1..], 40), "_").len()..].starts_with('=');
    let ends = |at: usize| match bytes[at] {
        b'"' | b'\'' | b'`' => true,
        b'<' => matches!(bytes.get(at + 1), Some(b'/')) || bytes[at..].starts_with(b"<br"),
        b'\\' => matches!(bytes.get(at + 1), Some(b'n' | b'r' | b't' | b'"' | b'\'' | b'\\')),
        b'&' => matches!(opener, '?' | '&') || starts_setting(at),
        b';' | b',' | b'|' => opener == char::from(bytes[at]) || starts_setting(at),
        b'}' => opener == '{',
        b'?' => opener == ';' && starts_parameter(at) && !bytes.get(at + 1).is_some_and(u8::is_ascii_uppercase),
        byte => !byte.is_ascii_graphic(),
    };
    &rest[..(0..bytes.len()).find(|&at| ends(at)).unwrap_or(bytes.len())]
}

fn without_punctuation(word: &str) -> &str {
    word.trim_end_matches(['.', ',', ';', ':', ')', ']', '}', '>', '|', '\\'])
}
