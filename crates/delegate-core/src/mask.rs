//! Masks well-known token and private-key shapes, keeping line numbers.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

const MASK_START: &str = "[REDACTED-";

/// Every shape starts with a literal, which lets the search skip through ordinary text.
const SHAPES: &[&str] = &[
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----",
    r"sk-[A-Za-z0-9_-]{20,}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    r"gh[pousr]_[A-Za-z0-9]{30,}",
    r"github_pat_[A-Za-z0-9_]{22,}",
    r"glpat-[A-Za-z0-9_-]{20,}",
    r"xox[abeprs]-[A-Za-z0-9-]{10,}",
    r"A[KS]IA[0-9A-Z]{16}\b",
    r"AKID[A-Za-z0-9]{32}\b",
    r"LTAI[A-Za-z0-9]{12,20}\b",
    r"AIza[A-Za-z0-9_-]{35}",
    r"npm_[A-Za-z0-9]{36}",
    r"pypi-AgE[A-Za-z0-9_-]{30,}",
    r"hf_[A-Za-z0-9]{30,}",
    r"eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}",
    r"Bearer [A-Za-z0-9._~+/-]{24,}=*",
    r#"(?:secret_access_key|SECRET_ACCESS_KEY)["' ]*[=:]["' ]*[A-Za-z0-9/+]{40}"#,
    r#"://[^\s/:@"'<>\x80-\xFF]*:[^\s/@"'<>\x80-\xFF]+@"#,
];

#[expect(clippy::expect_used, reason = "the patterns are constants, and every test compiles them")]
fn ascii_regex(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("a valid pattern")
}

static SECRET: LazyLock<Regex> = LazyLock::new(|| ascii_regex(&SHAPES.join("|")));

/// What follows a key's first line: anything ASCII up to its last line or, if the key was cut
/// short, its lines of Base64.
static KEY_BODY: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(concat!(
        r"\A(?:(?:[^-\x80-\xFF]|-{1,4}[^-\x80-\xFF])*?-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----",
        r#"|(?:(?:[\s>#"',+]|\\[rn])+(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info): \S+))+)"#,
    ))
});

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
    let found = find_secrets(&text);
    if found.is_empty() {
        return Masked { text, secrets: HashMap::new() };
    }
    let taken: HashSet<&str> = masks_in(&text).map(|mask| &text[mask]).collect();
    let masks = (first..).map(|number| format!("{MASK_START}{number}]")).filter(|mask| !taken.contains(mask.as_str()));
    let mut masked = Masked { text: String::with_capacity(text.len()), secrets: HashMap::new() };
    let mut copied = 0;
    for (range, mask) in found.into_iter().zip(masks) {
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

fn find_secrets(text: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut from = 0;
    while let Some(found) = SECRET.find_at(text.as_bytes(), from) {
        let secret = secret_within(text, found.range());
        from = secret.as_ref().map_or(found.end(), |secret| secret.end.max(found.end()));
        secrets.extend(secret);
    }
    secrets
}

/// The secret part of a match, or `None` where it only resembles one.
fn secret_within(text: &str, found: Range<usize>) -> Option<Range<usize>> {
    let shape = &text[found.clone()];
    if shape.starts_with("-----") {
        return KEY_BODY.find(&text.as_bytes()[found.end..]).map(|body| found.start..found.end + body.end());
    }
    if let Some(login) = shape.strip_prefix("://") {
        return login.find(':').map(|colon| found.start + "://".len() + colon + 1..found.end - 1);
    }
    if shape.starts_with("Bearer ") {
        return Some(found.start + "Bearer ".len()..found.end);
    }
    if shape.starts_with("secret_") || shape.starts_with("SECRET_") {
        return Some(found.end - 40..found.end);
    }
    if shape.starts_with("sk-") {
        // "task-management-for-small-teams" has this shape too.
        let before = &text[..found.start];
        let inside_word = before.ends_with(|c: char| c.is_ascii_alphabetic()) && !before.ends_with("\\n");
        let only_words = shape.split('-').all(|word| word.len() < 16 && word.bytes().all(|b| b.is_ascii_lowercase()));
        return (!inside_word && !only_words).then_some(found);
    }
    Some(found)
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
        assert_eq!(mask("postgres://app:hunter2@db/x".into()).text, "postgres://app:[REDACTED-1]@db/x");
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
        for (line_end, whole) in [("\n", true), ("\r\n", true), ("\\n", true), ("\n", false), ("\n> ", true)] {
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
    fn a_mask_that_the_source_already_held_is_left_alone() {
        let text = format!("[REDACTED-1] and ghp_{}", "x1".repeat(18));
        let masked = mask(text.clone());
        assert_eq!(masked.text, "[REDACTED-1] and [REDACTED-2]");
        assert_eq!(masked.restore(&masked.text), text);
    }
}
