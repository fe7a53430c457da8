//! Tokens that were too long for their line. A PDF gives the halves on two lines, or with a space between them.
//!
//! Release 0.2.0 had none of these rules, so they run after the pass.

use std::ops::Range;

use super::find::Finder;
use super::looks::{
    JUDGED_BYTES, has_digit, head, last_run, looks_random, oddness, run, skip, skip_spaces, strip_any, tail,
};
use super::stated::is_ordinary;
use super::tokens::{LEAD_BYTES, Shape};

const TOKEN_SYMBOLS: &str = "_-+/";

/// A shorter secret was hardly wrapped.
const MIN_HALF_BYTES: usize = 16;

/// The longest line that mail may have.
const MAX_LINE_BYTES: usize = 1_000;

impl<'a> Finder<'a> {
    /// Masks the token whose `start` too little follows, if it has its shape once the break in it is taken out.
    pub fn cut_token(&mut self, shape: Shape, start: Range<usize>) {
        let first = shape.body(&self.text[start.end..]);
        let Some(second) = self.after_break(first).map(|rest| shape.body(rest)) else { return };
        let length = first.len() + second.len();
        if second.is_empty() || !shape.is_long_enough(length) {
            return;
        }
        // After a token comes the next word, unless that is just what the token lacks.
        if shape.find(self.text, start.clone()).is_some() && !shape.is_whole(length) {
            return;
        }
        // `test_login` and the hash after it have a token's shape too.
        if shape.has_common_prefix() && !looks_random(first) && self.second_half(first).is_none() {
            return;
        }
        let from = start.start - tail(&self.text[..start.start], LEAD_BYTES).len();
        let cut = start.end + first.len();
        let joined = [&self.text[from..cut], second].concat();
        let token = shape.find(&joined, start.start - from..start.end - from);
        if let Some(token) = token.filter(|token| from + token.end > cut) {
            self.hide_token(shape, from + token.start..self.offset(second) + (from + token.end - cut));
        }
    }

    /// Masks the named value that `rest` starts with, if a line ends in it too early for it to look like a secret.
    pub fn cut_value(&mut self, rest: &'a str) {
        let first = run(head(rest, JUDGED_BYTES), TOKEN_SYMBOLS);
        let Some(second) = self.piece_after(first) else { return };
        let value = &self.text[self.offset(first)..self.offset(second) + second.len()];
        // Either piece may be too short to look random alone.
        let joined = [first, second].concat();
        let is_key = joined.len() >= MIN_HALF_BYTES && looks_random(&joined);
        // The first few characters of a key often read like a word. A hash below a word has only one case.
        let is_rest_of_key = second.len() >= MIN_HALF_BYTES && has_both_cases(second) && looks_random(second);
        let is_start = is_fragment(first) || (is_rest_of_key && (1..8).contains(&first.len()) && !is_ordinary(first));
        if is_key && value.contains('\n') && is_start && is_fragment(second) {
            self.hide(value);
        }
    }

    /// Lengthens each of the `secrets`, which are in order, by the lines on which it goes on.
    pub fn add_later_halves(&self, secrets: &mut [Range<usize>]) {
        for position in 0..secrets.len() {
            let next = secrets.get(position + 1).map_or(self.text.len(), |next| next.start);
            let secret = &mut secrets[position];
            let whole = &self.text[secret.clone()];
            let mut half = if whole.contains('\n') { last_run(whole, TOKEN_SYMBOLS) } else { whole };
            let mut is_token = half.len() >= MIN_HALF_BYTES && looks_random(head(half, MIN_HALF_BYTES * 2));
            while let Some(later) =
                self.second_half(half).filter(|later| is_token && self.offset(later) + later.len() <= next)
            {
                secret.end = self.offset(later) + later.len();
                (half, is_token) = (later, later.len() >= MIN_HALF_BYTES);
            }
        }
    }

    /// The text after the one space that follows `first`, or after the line end and the marks round it.
    fn after_break(&self, first: &str) -> Option<&'a str> {
        let after = self.after(first);
        // A shell and quoted-printable mark a line that goes on.
        let line_end = skip_spaces(after).strip_prefix('\\').or(after.strip_prefix('='));
        let after = line_end.filter(|end| end.starts_with(['\r', '\n'])).unwrap_or(after);
        let rest = skip(after, &[' ', '\t', '\r', '\n']);
        let gap = &after[..after.len() - rest.len()];
        if gap.contains('\n') {
            Some(after_margin(rest, self.line_before(first), gap))
        } else {
            (gap == " ").then_some(rest)
        }
    }

    /// What stands before `part` on its line.
    fn line_before(&self, part: &str) -> &'a str {
        let before = tail(&self.text[..self.offset(part)], MAX_LINE_BYTES);
        before.rsplit('\n').next().unwrap_or(before)
    }

    /// The characters after the break that follows `first`, if they are no word, number or setting.
    fn second_half(&self, first: &str) -> Option<&'a str> {
        let piece = self.piece_after(first)?;
        let gap = &self.text[self.offset(first) + first.len()..self.offset(piece)];
        let half = piece.trim_end_matches('=');
        let is_odd = match half.len() {
            // On one line, a hash or an id may as well follow a token.
            _ if gap == " " => has_both_cases(half) && looks_random(half),
            0..8 => is_fragment(half),
            _ => looks_random(half),
        };
        is_odd.then_some(piece)
    }

    /// The characters after the break that follows `first`, with their padding, if they name no setting or file.
    fn piece_after(&self, first: &str) -> Option<&'a str> {
        let rest = self.after_break(first)?;
        let piece = run(head(rest, JUDGED_BYTES), TOKEN_SYMBOLS);
        let follows = &rest[piece.len()..];
        let padding = follows.len() - skip(follows, &['=']).len();
        let is_name = follows.starts_with([':', '(', '@'])
            || follows[padding..]
                .starts_with(|c: char| c.is_ascii_alphanumeric() || (padding > 0 && c.is_ascii_graphic()));
        let is_file = follows.strip_prefix('.').is_some_and(|rest| (2..=4).contains(&run(head(rest, 5), "").len()));
        (!is_name && !is_file && !follows.starts_with(" =")).then(|| &rest[..piece.len() + padding])
    }
}

/// A line without the marks of the quotation or comment that it goes on with. A mark that the line `above` lacks
/// starts something new, and so does a list's dash, or a star that the `gap` does not indent.
fn after_margin<'a>(line: &'a str, above: &str, gap: &str) -> &'a str {
    let unquoted = skip(line, &['>', '#', ' ', '\t']);
    let comment = strip_any(unquoted, &["// ", "/// ", "//! ", "* ", "-- ", "; ", "% "]);
    let rest = comment.map_or(unquoted, skip_spaces);
    let is_shared = line[..line.len() - rest.len()].split_whitespace().all(|mark| above.contains(mark));
    let is_bullet = line.starts_with('*') && gap.ends_with('\n');
    if is_shared && !is_bullet { rest } else { line }
}

/// Whether these characters, which may be too few to look random, are no word or number.
fn is_fragment(part: &str) -> bool {
    part.contains(char::is_alphabetic) && (has_digit(part) || has_both_cases(part)) && oddness(part) >= 16
}

fn has_both_cases(part: &str) -> bool {
    part.contains(char::is_lowercase) && part.contains(char::is_uppercase)
}
