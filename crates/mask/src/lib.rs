//! Finds the credentials in a text, replaces them with masks, and puts them back. Every line keeps its number.
//!
//! ```
//! let masked = delegate_mask::mask("password: Mastodon2024".to_owned());
//! assert_eq!(masked.text, "password: [REDACTED-1]");
//! assert_eq!(masked.restore("密码：[REDACTED-1]"), "密码：Mastodon2024");
//! ```
//!
//! `rules.rs` is the table of what is looked for, and `find.rs` the one pass that applies it. To cover
//! another vendor, add its prefix to the table.

mod assigned;
mod columns;
mod continued;
mod find;
mod frozen;
mod judge;
mod keys;
mod known;
mod lists;
mod literals;
mod logins;
mod looks;
mod names;
mod nearby;
mod rules;
mod secrets;
mod starts;
mod stated;
#[cfg(test)]
mod tests;
mod tokens;
mod values;
mod wording;
mod wrapped;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub use self::known::KnownSecrets;
pub use self::secrets::Secrets;
pub use self::wording::Masker;

const MASK_START: &str = "[REDACTED-";

/// How much text on each side of a secret decides its mask's number.
const CONTEXT_BYTES: usize = 128;

/// Text whose secrets have been replaced by masks such as `[REDACTED-1]`.
#[derive(Clone)]
pub struct Masked {
    /// The text, with as many lines as before.
    pub text: String,
    secrets: HashMap<String, Secret>,
    /// In order: the bytes of each secret, and those that took their place.
    replaced: Vec<(Range<usize>, Range<usize>)>,
}

/// What stands behind one mask.
#[derive(Clone)]
struct Secret {
    text: String,
    /// The line ends that directly followed it.
    line_ends_after: usize,
}

impl Masked {
    /// How many secrets were masked.
    pub fn count(&self) -> usize {
        self.secrets.len()
    }

    /// Where these bytes of the original text stand now, and whether a mask took any of them.
    pub fn moved(&self, original: &Range<usize>) -> (Range<usize>, bool) {
        let first = self.replaced.partition_point(|(secret, _)| secret.end <= original.start);
        let after = self.replaced.partition_point(|(secret, _)| secret.start < original.end).max(first);
        let past = |count: usize, at: usize| match count.checked_sub(1).map(|last| &self.replaced[last]) {
            Some((secret, mask)) => mask.end + at.saturating_sub(secret.end),
            None => at,
        };
        let start = match self.replaced.get(first) {
            Some((secret, mask)) if secret.start <= original.start => mask.start,
            _ => past(first, original.start),
        };
        (start..past(after, original.end).max(start), first < after)
    }

    /// Puts the secrets back into `text`, which was derived from the masked text.
    pub fn restore(&self, text: &str) -> String {
        let mut restored = String::with_capacity(text.len());
        let mut copied = 0;
        for mask in masks_in(text) {
            let Some(secret) = self.secrets.get(&text[mask.clone()]) else { continue };
            restored.push_str(&text[copied..mask.start]);
            restored.push_str(&secret.text);
            // The line ends that kept the numbering are inside the secret again. A worker may have
            // tidied some away, and the secret's own must not go in their place.
            let rest = &text[mask.end..];
            let padding = line_ends(&secret.text).count();
            let spare = leading_line_ends(rest).take(padding + secret.line_ends_after).count();
            let spare = spare.saturating_sub(secret.line_ends_after);
            copied = mask.end + leading_line_ends(rest).take(spare).map(str::len).sum::<usize>();
        }
        restored + &text[copied..]
    }
}

/// Masks every credential in `text`.
pub fn mask(text: String) -> Masked {
    mask_from(text, 1)
}

/// Like [`mask`], with masks numbered from `first`, so that those of several texts can be told apart.
pub fn mask_from(text: String, first: usize) -> Masked {
    Secrets::find("", &text).mask_from(text, first)
}

/// Like [`mask`], for a task's source. `name` is its real path, or what the task calls text that has none.
///
/// Each mask's number comes from that name and from the plain text around it. So it says nothing of the
/// secret, it differs from every other in the task, and an edit elsewhere does not spoil its cached part.
pub fn mask_source(name: &str, text: String) -> Masked {
    Secrets::find(name, &text).mask_source(name, text)
}

fn for_source(name: &str) -> impl FnMut(&str, &str) -> u64 {
    // With twelve digits, two of a thousand masks are alike by chance in one of two million tasks.
    by_context(xxh3_64(name.as_bytes()), 100_000_000_000)
}

fn counting_from(first: usize) -> impl FnMut(&str, &str) -> u64 {
    let mut numbers = first as u64..;
    move |_, _| numbers.next().unwrap_or_default()
}

/// Numbers with as many digits as `lowest`.
fn by_context(seed: u64, lowest: u64) -> impl FnMut(&str, &str) -> u64 {
    let mut times_seen = HashMap::new();
    move |before, after| {
        let before = &before.as_bytes()[before.len().saturating_sub(CONTEXT_BYTES)..];
        let after = &after.as_bytes()[..after.len().min(CONTEXT_BYTES)];
        let context = xxh3_64_with_seed(after, xxh3_64_with_seed(before, seed));
        let times: &mut u64 = times_seen.entry(context).or_default();
        *times += 1;
        lowest + xxh3_64_with_seed(&times.to_le_bytes(), context) % (9 * lowest)
    }
}

/// `number` gets the text before and after a secret, as far as its neighbours, and is asked until it gives a free one.
fn replace(text: String, found: &[Range<usize>], mut number: impl FnMut(&str, &str) -> u64) -> Masked {
    if found.is_empty() {
        return Masked { text, secrets: HashMap::new(), replaced: Vec::new() };
    }
    let taken: HashSet<&str> = masks_in(&text).map(|mask| &text[mask]).collect();
    let mut masked = Masked { text: String::with_capacity(text.len()), secrets: HashMap::new(), replaced: Vec::new() };
    let mut copied = 0;
    for (position, range) in found.iter().enumerate() {
        let after = &text[range.end..found.get(position + 1).map_or(text.len(), |next| next.start)];
        let mask = loop {
            let mask = format!("{MASK_START}{}]", number(&text[copied..range.start], after));
            if !taken.contains(mask.as_str()) && !masked.secrets.contains_key(&mask) {
                break mask;
            }
        };
        let secret = &text[range.clone()];
        masked.text.push_str(&text[copied..range.start]);
        let start = masked.text.len();
        masked.text.push_str(&mask);
        masked.text.extend(line_ends(secret));
        masked.replaced.push((range.clone(), start..masked.text.len()));
        let line_ends_after = leading_line_ends(&text[range.end..]).count();
        masked.secrets.insert(mask, Secret { text: secret.to_owned(), line_ends_after });
        copied = range.end;
    }
    masked.text.push_str(&text[copied..]);
    masked
}

/// Where `text` holds something shaped like a mask.
pub fn masks_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(MASK_START).filter_map(|(start, _)| {
        let number = start + MASK_START.len();
        let digits = text[number..].bytes().take_while(u8::is_ascii_digit).count();
        (digits > 0 && text[number + digits..].starts_with(']')).then(|| start..number + digits + 1)
    })
}

fn line_ends(text: &str) -> impl Iterator<Item = &'static str> {
    text.match_indices('\n').map(|(at, _)| if text[..at].ends_with('\r') { "\r\n" } else { "\n" })
}

fn leading_line_ends(text: &str) -> impl Iterator<Item = &str> {
    let blank = text.len() - text.trim_start_matches(['\r', '\n']).len();
    text[..blank].split_inclusive('\n').take_while(|line| matches!(*line, "\n" | "\r\n"))
}
