//! Reads a named value, and tells a secret from an expression, a reference or a label.

use super::find::Scan;
use super::looks::{
    JUDGED_BYTES, PASSWORD_SYMBOLS, ends_line, has_digit, head, is_plain_name, is_stand_in, looks_random, oddness, run,
    skip, skip_spaces, strip_any, tail,
};
use super::names::{Worth, names_a_secret};
use super::tokens::{is_file_name, is_guid};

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
    pub worth: Worth,
    pub link: Link,
    /// Whether a space follows the sign, as it does in code and does not in an address or an environment.
    pub is_spaced: bool,
}

const SCHEMES: &[&str] = &["Bearer ", "Basic ", "Token ", "Bot ", "ApiKey ", "Key ", "SSWS ", "NTLM ", "Negotiate "];

/// Words that follow `password:` in code, schemas and forms.
#[rustfmt::skip]
const ORDINARY: &[&str] = &[
    "true", "false", "null", "none", "undefined", "empty", "string", "text", "bytes", "bool", "boolean", "number",
    "integer", "object", "unknown", "required", "optional", "hidden", "value", "input", "default", "enabled", "disabled",
    "prompt", "never", "always", "auto", "plain", "hashed", "encrypted", "masked", "missing", "invalid", "incorrect",
    "wrong", "expired", "unset", "same", "blank", "error", "failed", "varchar", "char", "self", "this", "data", "name",
    "user", "username", "email", "login", "lock", "field", "file", "type", "current", "await", "function", "return",
    "password", "passwd", "pass", "passphrase", "secret", "token", "sensitive", "filtered", "inherit", "generate",
    "random", "bcrypt", "scrypt", "scram", "write", "read", "passwort", "senha", "wachtwoord", "parola", "contrasenya",
];

/// With a number after it, each of these is a standard's name or a type's.
const STANDARDS: &[&str] = &[
    "sha", "md", "aes", "rsa", "des", "sm", "utf", "base", "pbkdf", "argon", "rfc", "pkcs", "tls", "wpa", "int", "uint",
];

/// A sentence has one of these, and a passphrase seldom.
#[rustfmt::skip]
const SMALL_WORDS: &[&str] = &[
    "a", "an", "the", "is", "are", "be", "to", "of", "or", "and", "for", "not", "no", "in", "on", "at", "must", "too",
    "de", "la", "le", "du", "di", "da", "ist", "mot", "can", "with", "has",
];

/// The quote that `rest` starts with, after any prefix such as Python's `b`, and the quote that will close it.
pub(super) fn opening_quote(rest: &str) -> Option<(&str, &'static str)> {
    let plain = rest.strip_prefix(['b', 'r', 'u', 'f', 'L', 'N', '@']).unwrap_or(rest);
    let same = ["\"\"\"", "\"", "'", "`", "\\\"", "\\\\\\\"", "\\'", "&quot;", "%22", "**"].map(|quote| (quote, quote));
    let mut quotes = same.into_iter().chain([("“", "”"), ("‘", "’"), ("「", "」"), ("【", "】")]);
    quotes.find_map(|(open, close)| Some((plain.strip_prefix(open)?, close)))
}

impl<'a> Scan<'a> {
    /// Masks the value that `rest` starts with, if it is a secret.
    pub fn value(&mut self, rest: &'a str, slot: Slot<'a>) -> bool {
        if opening_quote(rest).is_some() {
            return self.quoted_value(rest, slot);
        }
        if let Some(token) = strip_any(rest, SCHEMES) {
            return self.bare_value(token, Slot { worth: Worth::Key, is_spaced: false, ..slot });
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
        let is_secret = !is_counted && self.is_secret(value, slot, self.is_whole_setting(value, slot));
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
            return !is_argument && (ends_line(after) || name_to_value.ends_with('=') || !slot.name.is_ascii());
        }
        let margin = before.rsplit('\n').next().unwrap_or(before);
        let is_ini = margin.is_empty() && !slot.name.starts_with("self.");
        let is_yaml = name_to_value.contains(':') && margin.trim_start_matches([' ', '-']).is_empty();
        ends_line(after) && (is_ini || is_yaml)
    }

    /// `is_literal` says that the value is no variable's name.
    pub fn is_secret(&self, value: &str, slot: Slot, is_literal: bool) -> bool {
        if value.len() < 4 {
            return false;
        }
        let is_random = looks_random(value);
        let fits = match slot.worth {
            Worth::Maybe => is_random && value.len() >= 16 && !self.is_identifier(value, slot),
            Worth::Token => is_random && (slot.link > Link::Faint || value.len() >= 16),
            Worth::Key if is_number(value) => slot.link == Link::Firm && value.len() >= 12,
            Worth::Key if slot.link == Link::Firm => {
                is_random || is_scrambled(value) || (value.len() >= 6 && is_mixed(value))
            }
            Worth::Key => is_random,
            Worth::Password => is_random || self.is_chosen_password(value, slot.link, is_literal),
        };
        fits && !is_stand_in(value) && !is_reference(value)
    }

    /// Under a name as vague as `key`, a GUID or a file's name says which record is meant.
    fn is_identifier(&self, value: &str, slot: Slot) -> bool {
        let is_parameter = self.text[..self.offset(slot.name)].ends_with(['?', '&']);
        let is_token = run(value, "+/=_-.%~") == value;
        !is_token
            || is_file_name(value)
            || value.contains("ABCDEFGHIJKLMNOP")
            || (is_guid(value) && slot.name.eq_ignore_ascii_case("key") && !is_parameter)
    }

    fn is_chosen_password(&self, value: &str, link: Link, is_literal: bool) -> bool {
        if is_number(value) {
            let is_amount = skip_spaces(self.after(value)).starts_with(|c: char| c.is_ascii_lowercase());
            return link > Link::Faint && value.len() >= if link == Link::Firm && !is_amount { 4 } else { 6 };
        }
        match link {
            Link::Loose | Link::Firm if is_scrambled(value) => true,
            Link::Faint => value.len() >= 8 && is_mixed(value) && value.matches(char::is_numeric).count() >= 3,
            Link::Loose => value.len() >= 6 && is_mixed(value) && !(names_a_secret(value) && is_field_name(value)),
            Link::Firm => is_mixed(value) || (is_literal && (is_single_word(value) || is_passphrase(value))),
        }
    }
}

fn is_between(value: &str, sign: char) -> bool {
    value.starts_with(sign) && value.ends_with(sign)
}

fn is_number(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_digit())
}

/// Such as a form's `password2`.
fn is_field_name(value: &str) -> bool {
    is_plain_name(value) && value.matches(char::is_numeric).count() < 2
}

/// Whether letters are mixed with digits or symbols, as in `Summer2024` and `p@ssword`, and not in `Password?`.
fn is_mixed(value: &str) -> bool {
    let has_symbol = |text: &str| text.bytes().any(|byte| PASSWORD_SYMBOLS.contains(&byte));
    let inner = value.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    let letters = value.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
    let is_standard = strip_any(value, STANDARDS).is_some_and(|rest| {
        skip(rest, &['-', '_']).starts_with(|c: char| c.is_ascii_digit()) && is_plain_name(rest) && rest.len() < 12
    });
    let is_structured = value.contains(['|', '/', '\\', '[', '(']) || value.matches(['.', ':']).count() > 1;
    let is_mix =
        if letters.is_empty() { has_digit(value) && has_symbol(value) } else { has_digit(value) || has_symbol(inner) };
    is_mix && value.bytes().all(|byte| byte.is_ascii_graphic()) && !is_standard && !is_structured
}

/// A label starts with a capital, and a variable has `_` or a capital inside.
fn is_single_word(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_lowercase()) && !ORDINARY.contains(&value)
}

/// A short generated password may have no digit, and by chance few odd pairs. Its capitals give it away.
fn is_scrambled(value: &str) -> bool {
    let inner_capitals = value.bytes().skip(1).filter(u8::is_ascii_uppercase).count();
    let is_odd = inner_capitals >= 2 && oddness(value) >= if value.contains(char::is_lowercase) { 18 } else { 36 };
    value.len() >= 8 && is_odd && run(value, "_-!@#$%^&*+=?~") == value && !names_a_secret(value)
}

fn is_passphrase(value: &str) -> bool {
    let words: Vec<_> = value.split([' ', '-']).collect();
    let is_plain = |word: &&str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_sentence = names_a_secret(value) || words.iter().any(|word| SMALL_WORDS.contains(word));
    words.len() >= if value.contains(' ') { 4 } else { 3 } && words.iter().all(is_plain) && !is_sentence
}

/// Whether the value says where a secret is, or what one must match.
fn is_reference(value: &str) -> bool {
    let folder = value.strip_prefix('/').map(|path| run(path, "_-."));
    let is_path = folder.is_some_and(|name| {
        name.len() > 2 && oddness(name) < 20 && !has_digit(name) && value[1 + name.len()..].starts_with('/')
    });
    let is_pattern =
        value.starts_with(['^', '/']) && (value.contains("]{") || value.contains("]+") || value.contains("(?"));
    is_path
        || is_pattern
        || value.contains("://")
        || value.get(1..3) == Some(":\\")
        || strip_any(value, &["./", "../", "~/", "arn:", "-----", "sha256:", "sha256-", "sha512-", "ssh-"]).is_some()
}

/// Whether a bare word is code, or the next setting of a line on which this one is empty.
fn is_expression(word: &str, after: &str, slot: Slot) -> bool {
    let code = word.trim_start_matches(['&', '*', '!', '(', '[', '{', '@', ':', '$', '-', '+', '<']);
    let path = run(code, "_.:$?->");
    let names = || path.split(['.', ':', '?', '-', '>', '$']).filter(|name| !name.is_empty());
    let is_name =
        |name: &str| !name.starts_with(|c: char| c.is_ascii_digit()) && (name.len() < 4 || oddness(name) < 50);
    let is_path = names().all(is_name);
    let rest = code[path.len()..].trim_start_matches('!');
    if word.starts_with("*(") {
        return true;
    }
    if rest.starts_with(['(', '[', '<', '{']) {
        return is_path
            && (!looks_random(word) || word.ends_with(['(', '[', ')', ']', '>', ',', ';']) || path.len() > 5);
    }
    if let Some(next_value) = rest.strip_prefix('=') {
        return slot.is_spaced && path.len() > 2 && oddness(path) < 20 && !next_value.trim_matches('=').is_empty();
    }
    // A type, a constant, or a number of an enumeration.
    let is_one_case = !path.contains(char::is_lowercase) || !path.contains(char::is_uppercase);
    let is_constant = is_one_case && path.contains('_') && path.split('_').all(|word| word.len() < 15);
    let is_ordinal = (path.starts_with("0x") && path.len() <= 10) || (is_number(path) && path.len() < 6);
    if slot.is_spaced && (after.starts_with(" = ") || (after.starts_with([',', ';']) && (is_constant || is_ordinal))) {
        return true;
    }
    if !is_path || rest.contains(|c: char| c.is_ascii_alphanumeric()) || looks_random(path) {
        return false;
    }
    let is_member = names().count() > 1 && (path.contains(['.', '>']) || path.contains("::"));
    let ends_statement = after.starts_with([',', ';', ')', ':']);
    let is_variable = names_a_secret(path) && (path.contains('_') || ends_statement) && is_field_name(path);
    is_member || is_variable || (slot.is_spaced && ends_statement && path.matches(char::is_numeric).count() < 3)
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
    let ends = |at: usize| match bytes[at] {
        b'"' | b'\'' | b'`' => true,
        b'<' => matches!(bytes.get(at + 1), Some(b'/')) || bytes[at..].starts_with(b"<br"),
        b'\\' => matches!(bytes.get(at + 1), Some(b'n' | b'r' | b't' | b'"' | b'\'' | b'\\')),
        b'&' => matches!(opener, '?' | '&') || starts_setting(at),
        b';' | b',' | b'|' => opener == char::from(bytes[at]) || starts_setting(at),
        b'}' => opener == '{',
        byte => !byte.is_ascii_graphic(),
    };
    &rest[..(0..bytes.len()).find(|&at| ends(at)).unwrap_or(bytes.len())]
}

fn without_punctuation(word: &str) -> &str {
    word.trim_end_matches(['.', ',', ';', ':', ')', ']', '}', '>', '|', '\\'])
}
