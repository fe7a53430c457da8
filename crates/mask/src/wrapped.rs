//! Tokens that were too long for their line. A PDF gives the halves on two lines, or with a space between them.
//!
//! Release 0.2.0 had none of these rules, so they run after the pass.

use std::ops::Range;

use super::find::{Edition, Finder, find_secrets};
use super::looks::{JUDGED_BYTES, has_digit, head, looks_random, oddness, run, skip};

const TOKEN_SYMBOLS: &str = "_-+/";

/// A shorter secret was hardly wrapped.
const MIN_HALF_BYTES: usize = 16;

impl<'a> Finder<'a> {
    /// `at` is at a vendor's prefix that too little follows. The halves together may be a token.
    pub fn cut_token(&mut self, at: usize) {
        let first = run(head(&self.text[at..], JUDGED_BYTES), "_-.");
        let Some(second) = self.second_half(first) else { return };
        // The rules for tokens are those of 0.2.0, and that edition does not come back here.
        let tokens_in = |text: &str| find_secrets(text, Edition::Release0_2);
        if !tokens_in(first).is_empty() {
            return;
        }
        let found = tokens_in(&[first, second].concat());
        if let Some(token) = found.iter().find(|token| token.start < first.len() && token.end > first.len()) {
            self.hide(&self.text[at + token.start..self.offset(second) + token.end - first.len()]);
        }
    }

    /// Lengthens each of the `secrets`, which are in order, by the lines on which it goes on.
    pub fn add_later_halves(&self, secrets: &mut [Range<usize>]) {
        for position in 0..secrets.len() {
            let next = secrets.get(position + 1).map_or(self.text.len(), |next| next.start);
            let secret = &mut secrets[position];
            let mut half = &self.text[secret.clone()];
            let mut is_token = half.len() >= MIN_HALF_BYTES && looks_random(head(half, MIN_HALF_BYTES * 2));
            while let Some(later) =
                self.second_half(half).filter(|later| is_token && self.offset(later) + later.len() <= next)
            {
                secret.end = self.offset(later) + later.len();
                (half, is_token) = (later, later.len() >= MIN_HALF_BYTES);
            }
        }
    }

    /// The characters after the break that follows `first`, if they are no word, number or setting.
    fn second_half(&self, first: &str) -> Option<&'a str> {
        let after = self.after(first);
        let rest = skip(after, &[' ', '\t', '\r', '\n']);
        let gap = &after[..after.len() - rest.len()];
        if !gap.contains('\n') && gap != " " {
            return None;
        }
        let half = run(head(rest, JUDGED_BYTES), TOKEN_SYMBOLS);
        let follows = &rest[half.len()..];
        let padding = follows.len() - skip(follows, &['=']).len();
        let is_name = follows.starts_with([':', '(', '@'])
            || follows[padding..]
                .starts_with(|c: char| c.is_ascii_alphanumeric() || (padding > 0 && c.is_ascii_graphic()));
        let is_file = follows.strip_prefix('.').is_some_and(|rest| (2..=4).contains(&run(head(rest, 5), "").len()));
        let has_both_cases = half.contains(char::is_lowercase) && half.contains(char::is_uppercase);
        let is_odd = match half.len() {
            // On one line, a hash or an id may as well follow a token.
            _ if gap == " " => has_both_cases && looks_random(half),
            0..8 => half.contains(char::is_alphabetic) && (has_digit(half) || has_both_cases) && oddness(half) >= 16,
            _ => looks_random(half),
        };
        (is_odd && !is_name && !is_file && !follows.starts_with(" =")).then(|| &rest[..half.len() + padding])
    }
}
