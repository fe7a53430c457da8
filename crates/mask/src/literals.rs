//! Named values that code writes in a roundabout way: in parentheses, in pieces, or as a variable's default.
//!
//! Release 0.2.0 had none of these rules, so they run after the pass, on the names that it noted.

use super::find::Finder;
use super::judge::is_reference;
use super::looks::{JUDGED_BYTES, head, is_placeholder, looks_random, run, skip, skip_spaces, strip_any};
use super::names::SecretKind;
use super::values::{Link, Slot, opening_quote, until_quote};

const BLANKS: &[char] = &[' ', '\t', '\r', '\n'];

/// Enough for a long key in lines of ordinary width.
const MAX_PIECES: usize = 64;

impl<'a> Finder<'a> {
    /// Masks a string that a formatter has put in parentheses, or that is joined from several literals.
    pub fn joined_literals(&mut self, name: &'a str, kind: SecretKind) {
        let Some(value) = assigned(self.after(name)) else { return };
        let is_enclosed = value.starts_with('(');
        let mut rest = if is_enclosed { after_comment(&value[1..]) } else { value };
        let mut pieces = Vec::new();
        while let Some((content, quote)) = opening_quote(rest).filter(|_| pieces.len() < MAX_PIECES) {
            let piece = until_quote(head(content, JUDGED_BYTES), quote);
            let Some(after) = self.after(piece).strip_prefix(quote) else { break };
            pieces.push((rest, piece));
            rest = after_joint(after, is_enclosed);
        }
        // A comma makes a tuple, and the pass has seen a lone literal.
        if rest.starts_with(',') && is_enclosed || pieces.len() < if is_enclosed { 1 } else { 2 } {
            return;
        }
        let joined: String = pieces.iter().map(|(_, piece)| *piece).collect();
        let is_plain = !is_placeholder(&joined) && !is_reference(&joined);
        // Each piece may be too short to look random alone.
        let mut is_secret = kind >= SecretKind::Token && is_plain && looks_random(&joined);
        let slot = Slot { name, kind, link: Link::Firm, is_spaced: true };
        // One word of a message is no password.
        let judged = if joined.contains(' ') || !is_plain { 1 } else { pieces.len() };
        for (literal, _) in &pieces[..judged] {
            is_secret |= self.quoted_value(literal, slot);
        }
        if !is_secret {
            return;
        }
        // The first piece of `"Bearer abc" "def"` is masked by now, and keeps its scheme.
        for (_, piece) in pieces.into_iter().skip(usize::from(joined.contains(' '))) {
            if piece.contains(char::is_alphanumeric) && !piece.starts_with('\\') {
                self.hide(piece);
            }
        }
    }

    /// Masks the default in `${PASSWORD:-…}`, and in `PASSWORD=${1:-…}`.
    pub fn default_value(&mut self, name: &'a str, kind: SecretKind) {
        let variable = if self.text[..self.offset(name)].ends_with("${") {
            name
        } else {
            let value = assigned(self.after(name)).and_then(|value| skip(value, &['"']).strip_prefix("${"));
            let Some(value) = value else { return };
            run(head(value, JUDGED_BYTES), "_")
        };
        let Some(rest) = strip_any(self.after(variable), &[":-", ":=", "-", "="]) else { return };
        let Some((default, _)) = head(rest, JUDGED_BYTES).split_once('}') else { return };
        let default = default.trim_matches(['"', '\'']);
        let slot = Slot { name, kind, link: Link::Firm, is_spaced: false };
        if !default.contains(['{', '\n']) && self.is_secret(default, slot, true) {
            self.hide(default);
        }
    }
}

/// The text from the value on, if one is assigned to the name that `after` follows.
fn assigned(after: &str) -> Option<&str> {
    let rest = skip_spaces(skip(after, &['"', '\'', ']']));
    // A type may stand between: `KEY: str = …`.
    let typed = rest.strip_prefix(':').map_or(rest, |rest| &rest[run(head(rest, 40), " _.&<>[]").len()..]);
    match strip_any(typed, &["=>", "="]) {
        Some(value) => Some(skip(value, BLANKS)),
        None => rest.strip_prefix(':').map(skip_spaces),
    }
}

/// Where the next piece would start. Only a sign or parentheses carry a string over to the next line.
fn after_joint(after: &str, is_enclosed: bool) -> &str {
    let next = if is_enclosed { after_comment(after) } else { skip(after, BLANKS) };
    match next.strip_prefix(['+', '.', '\\']) {
        Some(rest) => skip(rest, &[' ', '\t', '\r', '\n', '\\', '+']),
        None if is_enclosed => next,
        None => skip_spaces(after),
    }
}

fn after_comment(text: &str) -> &str {
    let rest = skip(text, BLANKS);
    let line_end = strip_any(rest, &["#", "//"]).and_then(|_| head(rest, JUDGED_BYTES).find('\n'));
    line_end.map_or(rest, |end| skip(&rest[end..], BLANKS))
}
