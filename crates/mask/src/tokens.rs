//! Tokens that their vendor's prefix or shape gives away.

use std::ops::Range;

use super::find::Finder;
use super::looks::{JUDGED_BYTES, has_digit, head, last_run, looks_random, oddness, run, tail};

/// How far before its start a token is looked at.
pub(super) const LEAD_BYTES: usize = 64;

/// What stands around a start in a token. [`rules`](super::rules) builds these.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// The fewest characters after the start.
    length: usize,
    /// How many there are in a whole token, if the vendor keeps to one number.
    whole_length: Option<usize>,
    /// What they may be, besides letters and digits.
    symbols: &'static str,
    /// How many random characters come before the start.
    lead: usize,
    needs: Needs,
    border: Border,
    keeps_prefix: bool,
    is_id: bool,
}

#[derive(Clone, Copy)]
enum Needs {
    NoWords,
    Randomness,
    Capitals,
    Dots,
}

#[derive(Clone, Copy, PartialEq)]
enum Border {
    Any,
    WordStart,
    Alone,
}

impl Shape {
    pub const fn new(length: usize, symbols: &'static str) -> Self {
        Self {
            length,
            whole_length: None,
            symbols,
            lead: 0,
            needs: Needs::NoWords,
            border: Border::Any,
            keeps_prefix: false,
            is_id: false,
        }
    }

    /// Not in the middle of a word: "task-management-for-small-teams" holds `sk-` too.
    pub const fn at_word_start(self) -> Self {
        Self { border: Border::WordStart, ..self }
    }

    /// Nor as a part of a longer name or path.
    pub const fn standing_alone(self) -> Self {
        Self { border: Border::Alone, ..self }
    }

    pub const fn if_random(self) -> Self {
        Self { needs: Needs::Randomness, ..self.at_word_start() }
    }

    pub const fn of_capitals(self) -> Self {
        Self { needs: Needs::Capitals, ..self.at_word_start() }
    }

    pub const fn with_dots(self) -> Self {
        Self { needs: Needs::Dots, ..self.at_word_start() }
    }

    /// The start stands inside the token, after at least `lead` characters.
    pub const fn after(self, lead: usize) -> Self {
        Self { lead, border: Border::Any, ..self }
    }

    /// A token with fewer characters than this after the start was cut short.
    pub const fn whole_at(self, length: usize) -> Self {
        Self { whole_length: Some(length), ..self }
    }

    /// Only what follows the start is masked.
    pub const fn without_prefix(self) -> Self {
        Self { keeps_prefix: true, ..self }
    }

    /// The token is a key's id, and the key's secret may follow it.
    pub const fn is_an_id(self) -> Self {
        Self { is_id: true, ..self }
    }

    /// Whether a word or a name may have the prefix too.
    pub fn has_common_prefix(self) -> bool {
        matches!(self.needs, Needs::Randomness)
    }

    /// The characters at the start of `rest` that may belong to such a token.
    pub fn body(self, rest: &str) -> &str {
        run(head(rest, JUDGED_BYTES), self.symbols)
    }

    /// Whether a body of this length could be a token's.
    pub fn is_long_enough(self, length: usize) -> bool {
        length >= self.length
    }

    /// Whether a body of this length is exactly a whole token's.
    pub fn is_whole(self, length: usize) -> bool {
        self.whole_length == Some(length)
    }

    /// The secret in the token that has its start at these bytes of `text`, if there is such a token.
    pub fn find(self, text: &str, start: Range<usize>) -> Option<Range<usize>> {
        let (before, rest) = (&text[..start.start], &text[start.end..]);
        let is_joined = match self.border {
            Border::Any => false,
            Border::WordStart => is_inside_word(before),
            Border::Alone => is_inside_word(before) || before.ends_with(['_', '-', '/', '.', '+']),
        };
        if is_joined {
            return None;
        }
        let body = self.body(rest);
        if !self.fits(body) {
            return None;
        }
        let lead = if self.lead == 0 { "" } else { last_run(tail(before, LEAD_BYTES), &self.symbols.replace('=', "")) };
        let is_lead_odd = lead.len() < 16 || looks_random(lead);
        let is_in_data = !self.keeps_prefix && self.lead == 0 && is_in_base64(before, &text[start.clone()]);
        if lead.len() < self.lead || !is_lead_odd || (self.length < 2 && body.len() > 2) || is_in_data {
            return None;
        }
        let end = start.end + run(rest, self.symbols).trim_end_matches(['.', ',']).len();
        Some(if self.keeps_prefix { start.end } else { start.start - lead.len() }..end)
    }

    fn fits(self, body: &str) -> bool {
        let is_blank = || body.contains("xxxxxx") || body.contains("XXXXXX");
        let fits = || match self.needs {
            Needs::NoWords => self.length < 2 || !is_words(body),
            Needs::Randomness => looks_random(body) && !is_file_name(body) && !starts_with_word(body),
            Needs::Capitals => {
                body.len() <= self.length + 2 && !body.contains(char::is_lowercase) && oddness(body) >= 25
            }
            // A header too long to see the end of is a token's only if it names an algorithm, a type or a key.
            Needs::Dots => {
                body.trim_end_matches('.').contains('.')
                    || ["hbGci", "0eXAi", "raWQi", "4NW"].iter().any(|field| body.starts_with(field))
            }
        };
        body.len() >= self.length && fits() && !is_blank()
    }
}

impl Finder<'_> {
    pub fn token(&mut self, shape: Shape, start: Range<usize>) {
        if let Some(token) = shape.find(self.text, start) {
            self.hide_token(shape, token);
        }
    }

    pub fn hide_token(&mut self, shape: Shape, token: Range<usize>) {
        self.hide(&self.text[token.clone()]);
        if shape.is_id {
            self.secret_beside_id(&self.text[token.end..]);
        }
    }

    /// Consoles export a key as its id and its secret side by side, with no names.
    fn secret_beside_id(&mut self, rest: &str) {
        let near = head(rest, 160);
        let words = near.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c));
        let secret = words.filter(|word| !word.is_empty()).take(4).find(|word| word.len() >= 24);
        if let Some(secret) = secret.filter(|word| word.len() <= 64 && looks_random(word)) {
            self.hide(run(self.from(secret), "+/="));
        }
    }

    /// Tokens with no prefix, which only the lengths of their parts give away.
    pub fn dotted_tokens(&mut self) {
        let bytes = self.text.as_bytes();
        for dot in memchr::memchr2_iter(b'.', b'|', bytes) {
            // Every such token has letters or digits this far before or after it, and few other dots have.
            let is_plain =
                |from: usize| bytes.get(from..from + 15).is_some_and(|part| part.iter().all(u8::is_ascii_alphanumeric));
            if dot == 0 || !(dot >= 15 && is_plain(dot - 15) || bytes[dot - 1] == b's' && is_plain(dot + 1)) {
                continue;
            }
            let first = last_run(tail(&self.text[..dot], 40), "");
            let rest = run(head(&self.text[dot + 1..], 100), "_-.").trim_end_matches('.');
            let is_hex = |part: &str| part.bytes().all(|byte| byte.is_ascii_hexdigit());
            let is_zhipu = first.len() == 32 && is_hex(first) && rest.len() == 16 && !is_hex(rest);
            let is_airtable = first.len() == 17 && first.starts_with("pat") && rest.len() == 64 && is_hex(rest);
            let is_discord = (24..=28).contains(&first.len()) && rest.find('.') == Some(6) && rest.len() >= 34;
            let token = &self.text[dot - first.len()..dot + 1 + rest.len()];
            let is_vault = first == "s" && rest.len() == 24 && has_digit(rest) && run(rest, "") == rest;
            let is_facebook = first.len() <= 16 && first.parse::<u64>().is_ok() && (27..=40).contains(&rest.len());
            let is_known = match bytes[dot] {
                b'.' => (is_zhipu && run(rest, "") == rest) || is_airtable || is_discord || is_vault,
                _ => is_facebook && rest.contains(char::is_uppercase) && !is_guid(rest),
            };
            if is_known && looks_random(token) {
                self.hide(token);
            }
        }
    }
}

/// An escape such as `\n`, `%3D` or a colour code that was written out ends in a letter, but is no word.
pub(super) fn is_inside_word(before: &str) -> bool {
    if !before.as_bytes().last().is_some_and(u8::is_ascii_alphanumeric) {
        return false;
    }
    let word = last_run(tail(before, 16), ";");
    match before.as_bytes()[..before.len() - word.len()].last() {
        Some(b'\\') => word.len() != 1 && !(word.len() == 5 && word.starts_with('u')),
        Some(b'%') => word.len() != 2,
        Some(b'[') => !word.strip_suffix('m').is_some_and(|code| code.bytes().all(|b| b.is_ascii_digit() || b == b';')),
        _ => true,
    }
}

/// A picture or a certificate holds every short prefix sooner or later.
pub(super) fn is_in_base64(before: &str, prefix: &str) -> bool {
    let data = last_run(tail(before, 48), "+/");
    run(prefix, "") == prefix && (data.len() == 48 || (data.len() >= 24 && looks_random(data)))
}

/// Such as `learn-compatible-estimators-v2`, or `YOUR_KEY_GOES_HERE`.
fn is_words(body: &str) -> bool {
    let is_word = |word: &str| word.len() < 16 && (word.len() < 5 || oddness(word) < 36);
    let is_long_number = |word: &str| word.len() > 8 && word.bytes().all(|byte| byte.is_ascii_digit());
    if is_guid(body) || (body.contains(char::is_uppercase) && body.contains(char::is_lowercase) && looks_random(body)) {
        return false;
    }
    let is_name = body.len() >= 16 && body.contains(char::is_uppercase) && !has_digit(body) && oddness(body) < 15;
    (is_name && body.contains(char::is_lowercase))
        || body.split(['-', '_', '.', '/', '=']).all(|word| is_word(word) && !is_long_number(word))
}

/// Such as the rest of `app-server-5d8f7c9b6d-x2k4q`.
fn starts_with_word(body: &str) -> bool {
    let first = run(body, "");
    !is_guid(body)
        && (3..12).contains(&first.len())
        && first != body
        && !body.contains(char::is_uppercase)
        && !has_digit(first)
}

pub(super) fn is_guid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

pub(super) fn is_file_name(text: &str) -> bool {
    let extension = text.trim_end_matches('.').rsplit_once('.').map_or("", |(_, extension)| extension);
    (2..=4).contains(&extension.len()) && extension.bytes().all(|byte| byte.is_ascii_lowercase())
}
