//! Masks well-known token and private-key shapes, keeping line numbers.

mod shapes;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use self::shapes::find_secrets;

const MASK_START: &str = "[REDACTED-";

/// Text whose secrets have been replaced by masks such as `[REDACTED-1]`.
#[derive(Clone)]
pub struct Masked {
    /// The text, with as many lines as before.
    pub text: String,
    secrets: HashMap<String, Secret>,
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

/// Masks every well-known token and private key in `text`.
pub fn mask(text: String) -> Masked {
    mask_from(text, 1)
}

/// Like [`mask`], with masks numbered from `first`, so that those of several texts can be told apart.
pub fn mask_from(text: String, first: usize) -> Masked {
    let mut numbers = first as u64..;
    mask_with(text, |_, _| numbers.next().unwrap_or_default())
}

/// Like [`mask`], for a task's source. Each mask's number comes from the plain text around it, so a
/// new secret does not renumber the others and spoil their cached parts. It says nothing of the secret.
pub fn mask_source(text: String) -> Masked {
    let mut times_seen = HashMap::new();
    mask_with(text, |before, after| {
        let before = &before.as_bytes()[before.len().saturating_sub(128)..];
        let context = xxh3_64_with_seed(&after.as_bytes()[..after.len().min(128)], xxh3_64(before));
        let times: &mut u64 = times_seen.entry(context).or_default();
        *times += 1;
        // Eight digits keep them apart from an instruction's masks, and outnumber the secrets of any source.
        10_000_000 + xxh3_64_with_seed(&times.to_le_bytes(), context) % 90_000_000
    })
}

/// `number` gets the text before and after a secret, as far as its neighbours, and is asked until it gives a free one.
fn mask_with(text: String, mut number: impl FnMut(&str, &str) -> u64) -> Masked {
    let found = find_secrets(&text);
    if found.is_empty() {
        return Masked { text, secrets: HashMap::new() };
    }
    let taken: HashSet<&str> = masks_in(&text).map(|mask| &text[mask]).collect();
    let mut masked = Masked { text: String::with_capacity(text.len()), secrets: HashMap::new() };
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
        masked.text.push_str(&mask);
        masked.text.extend(line_ends(secret));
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

#[cfg(test)]
mod tests {
    use super::*;

    fn key(line_end: &str, last_line: bool) -> String {
        let mut lines = vec![format!("-----BEGIN RSA {} KEY-----", "PRIVATE"), "MIIEow".repeat(9), "AQAB".repeat(6)];
        lines.extend(last_line.then(|| format!("-----END RSA {} KEY-----", "PRIVATE")));
        lines.join(line_end)
    }

    #[test]
    fn masks_tokens_beside_any_text() {
        let body = "aB3".repeat(12);
        for prefix in ["sk-", "sk-ant-api03-", "ghp_", "github_pat_", "glpat-", "xoxb-", "npm_", "hf_", "sk_live_"] {
            let masked = mask(format!("密钥是{prefix}{body}。"));
            assert_eq!((masked.text.as_str(), masked.count()), ("密钥是[REDACTED-1]。", 1), "{prefix}");
        }
        assert_eq!(mask(format!("id=AKIA{}", "A1".repeat(8))).text, "id=[REDACTED-1]");
        assert_eq!(mask("postgres://app:P@ssw0rd@db/x".into()).text, "postgres://app:[REDACTED-1]@db/x");
    }

    #[test]
    fn leaves_text_that_only_resembles_a_secret() {
        for text in [
            "the task-management-for-small-teams-2024 page",
            "sk-learn-compatible-estimators-guide",
            "https://example.com:8080/a@b",
            "Keys start with -----BEGIN PRIVATE KEY----- and are long.",
        ] {
            assert_eq!(mask(text.into()).text, text);
        }
    }

    #[test]
    fn a_key_keeps_its_lines_and_comes_back_whole() {
        for (line_end, whole) in [
            ("\n", true),
            ("\r\n", true),
            ("\\n", true),
            ("\n", false),
            ("\n> ", true),
            ("\n10:00 信息 ", true),
            ("\nComment: 张三\n", true),
        ] {
            let text = format!("before\n{}\nafter it.\n", key(line_end, whole));
            let masked = mask(text.clone());
            assert!(!masked.text.contains("MIIE") && !masked.text.contains("AQAB"), "{}", masked.text);
            assert_eq!(masked.text.lines().count(), text.lines().count());
            assert!(masked.text.ends_with("\nafter it.\n"));
            assert_eq!(masked.restore(&masked.text), text);
        }
    }

    #[test]
    fn a_key_keeps_its_own_line_end_when_the_blank_lines_were_tidied_away() {
        let text = format!("{}\nafter\n", key("\n", true));
        assert_eq!(mask(text.clone()).restore("[REDACTED-1]\nafter\n"), text);
    }

    #[test]
    fn a_new_secret_does_not_renumber_the_others_in_a_source() {
        let text: String = (0..50).map(|host| format!("Host {host} is at redis://u:p@h.\n")).collect();
        let (before, after) = (mask_source(text.clone()), mask_source(format!("New: redis://u:q@n\n{text}")));
        assert!(after.text.ends_with(before.text.split_once('\n').unwrap().1));
        assert_eq!(before.restore(&before.text), text);
    }

    #[test]
    fn a_mask_that_the_source_already_held_is_left_alone() {
        let text = format!("[REDACTED-1] and ghp_{}", "x1".repeat(18));
        let masked = mask(text.clone());
        assert_eq!(masked.text, "[REDACTED-1] and [REDACTED-2]");
        assert_eq!(masked.restore(&masked.text), text);
    }
}
