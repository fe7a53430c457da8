//! Finds secrets as release 0.1.0 did, only to put them back into the translations and patches that it stored.
//!
//! These rules are frozen. Nothing that they mask is sent or shown.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// Every shape starts with a literal, which lets the search skip through ordinary text.
const SHAPES: &[&str] = &[
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----",
    r"sk-[A-Za-z0-9_-]{20,}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    r"gh[pousr]_[A-Za-z0-9]{30,}",
    r"github_pat_[A-Za-z0-9_]{22,}",
    r"glpat-[A-Za-z0-9_-]{20,}",
    r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}",
    r"A[KS]IA[0-9A-Z]{16}\b",
    r"AKID[A-Za-z0-9]{32}\b",
    r"LTAI[A-Za-z0-9]{12,20}\b",
    r"AIza[A-Za-z0-9_-]{35}",
    r"(?:ya29\.|GOCSPX-)[A-Za-z0-9_-]{20,}",
    r"npm_[A-Za-z0-9]{36}",
    r"pypi-AgE[A-Za-z0-9_-]{30,}",
    r"hf_[A-Za-z0-9]{30,}",
    r"eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}",
    r"[Bb]earer [A-Za-z0-9._~+/-]{24,}=*",
    r#"(?:secret_access_key|SECRET_ACCESS_KEY|[Ss]ecretAccessKey)["' ]*[=:]["' ]*[A-Za-z0-9/+]{40}"#,
    r#"://[^\s/:@"'<>\x80-\xFF]*:[^\s/"'<>\x80-\xFF]+@"#,
];

#[expect(clippy::expect_used, reason = "the patterns are constants, and every test compiles them")]
fn ascii_regex(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("a valid pattern")
}

static SECRET: LazyLock<Regex> = LazyLock::new(|| ascii_regex(&SHAPES.join("|")));

/// The Base64 lines of a key whose last line is missing, behind any short margin.
static CUT_KEY: LazyLock<Regex> = LazyLock::new(|| {
    ascii_regex(concat!(
        r#"\A(?:(?:\s*\n[A-Za-z-]+: [^\n]*)*(?:(?:[\s>#"',+]|\\[rn])+|\r?\n[^\n]{1,80}? )[A-Za-z0-9+/=]{40,})+"#,
        r#"(?:(?:[\s>#"',+]|\\[rn])+[A-Za-z0-9+/=]{16,})?"#,
    ))
});

/// Each secret in `text`, in order.
pub(crate) fn find_secrets(text: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut from = 0;
    while let Some(found) = SECRET.find_at(text.as_bytes(), from) {
        let secret = secret_within(text, found.range());
        from = secret.as_ref().map_or(found.end(), |secret| secret.end.max(found.end()));
        secrets.extend(secret);
    }
    secrets
}

/// How much of what follows a key's first line belongs to the key. Its lines may have any margin, as in a log.
fn key_body(rest: &str) -> Option<usize> {
    let next_marker = rest.match_indices("-----").map(|(at, _)| at).find(|&at| rest[at + 5..].starts_with(['B', 'E']));
    let body = &rest[..next_marker.unwrap_or(rest.len())];
    let has_base64 = body.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c)).any(|run| run.len() >= 20);
    let last_line =
        rest[body.len()..].strip_prefix("-----END ").and_then(|name| name.find("-----")).filter(|&name| name < 40);
    match last_line {
        Some(name) if has_base64 => Some(body.len() + "-----END ".len() + name + "-----".len()),
        _ => CUT_KEY.find(body.as_bytes()).map(|lines| lines.end()),
    }
}

/// The secret part of a match, or `None` where it only resembles one.
fn secret_within(text: &str, found: Range<usize>) -> Option<Range<usize>> {
    let shape = &text[found.clone()];
    if shape.starts_with("-----") {
        return key_body(&text[found.end..]).map(|length| found.start..found.end + length);
    }
    if let Some(login) = shape.strip_prefix("://") {
        return login.find(':').map(|colon| found.start + "://".len() + colon + 1..found.end - 1);
    }
    if shape[1..].starts_with("earer ") {
        return Some(found.start + "Bearer ".len()..found.end);
    }
    if shape[..6].eq_ignore_ascii_case("secret") {
        return Some(found.end - 40..found.end);
    }
    if shape.starts_with("sk-") {
        // "task-management-for-small-teams" has this shape too.
        let before = &text[..found.start];
        let inside_word =
            before.ends_with(|c: char| c.is_ascii_alphabetic()) && !before[..before.len() - 1].ends_with('\\');
        let only_words = shape.split('-').all(|word| word.len() < 16 && word.bytes().all(|b| b.is_ascii_lowercase()));
        return (!inside_word && !only_words).then_some(found);
    }
    Some(found)
}
