//! What a short piece of text looks like: random characters, words, or a stand-in for a secret.

use super::names::{names_a_secret, words_of};

/// How much of a value is looked at to judge it.
pub(super) const JUDGED_BYTES: usize = 200;

/// For `a` to `z`, the letters that often follow in words. Random letters keep to these less than half the time.
#[rustfmt::skip]
const FOLLOWERS: [u32; 26] = letter_sets([
    "bcdfgiklmnoprstuvwxyz", "aeijlorsuy", "acehiklortuy", "abdegilorsuy", "abcdefgilmnopqrstuvwxy", "aefilortuy",
    "aeghilnorsu", "aeimortuy", "abcdefgklmnoprstvxz", "aeiosu", "aeinsu", "adefilostuvy", "abeilmopsuy",
    "acdefgiklnopstuvy", "abcdefgiklmnoprstuvwxy", "aehiloprstuy", "u", "acdefgiklmnoprstuvy", "acehiklmopqstuwy",
    "acehilmoprstuwy", "abcdefgilmnoprst", "aeio", "aehinors", "aceipt", "aeilmnopst", "aehio",
]);

/// Symbols that people and generators put in passwords, and that do not join the words of a name.
pub(super) const PASSWORD_SYMBOLS: &[u8] = b"!@#$%^&*+=?~";

#[rustfmt::skip]
const STAND_IN_WORDS: &[&str] = &[
    "your", "example", "changeme", "change_me", "change-me", "changethis", "placeholder", "replace", "redacted",
    "insert", "dummy", "sample", "todo", "_here", "-here",
];

const BLANKS: &[&str] = &["xxxx", "***", "...", "…", "••"];

const fn letter_sets(letters: [&str; 26]) -> [u32; 26] {
    let mut sets = [0; 26];
    let mut row = 0;
    while row < 26 {
        let mut column = 0;
        while column < letters[row].len() {
            sets[row] |= 1 << (letters[row].as_bytes()[column] - b'a');
            column += 1;
        }
        row += 1;
    }
    sets
}

fn often_follows(first: u8, second: u8) -> bool {
    let index = |letter: u8| letter.to_ascii_lowercase() - b'a';
    FOLLOWERS[usize::from(index(first))] & (1 << index(second)) != 0
}

/// The percentage of neighbouring characters that would be odd in words or in a name such as `utf8Decoder`.
pub(super) fn oddness(text: &str) -> usize {
    let bytes = &text.as_bytes()[..text.len().min(JUDGED_BYTES)];
    let (mut odd, mut judged) = (0, 0);
    for (at, pair) in bytes.windows(2).enumerate() {
        let starts_word = matches!(bytes[at + 1..], [a @ b'A'..=b'Z', b @ b'a'..=b'z', c @ b'a'..=b'z', ..]
            if often_follows(a, b) && often_follows(b, c));
        let is_odd = match (pair[0], pair[1]) {
            _ if starts_word => continue,
            (b'a'..=b'z', b'A'..=b'Z') => true,
            (b'a'..=b'z' | b'A'..=b'Z', b'a'..=b'z' | b'A'..=b'Z') => !often_follows(pair[0], pair[1]),
            (b'0'..=b'9', b'0'..=b'9') => continue,
            (a, b) if a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric() => true,
            (a, b) if a.is_ascii_alphanumeric() && PASSWORD_SYMBOLS.contains(&b) => true,
            _ => continue,
        };
        odd += usize::from(is_odd);
        judged += 1;
    }
    // A few pairs prove little.
    100 * odd / judged.max(6)
}

/// Whether a machine made this, and not a person out of words.
pub(super) fn looks_random(text: &str) -> bool {
    let text = head(text, JUDGED_BYTES);
    if text.len() < 8 || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return false;
    }
    let is_word = |part: &str| part.len() > 2 && !has_digit(part) && oddness(part) == 0;
    if text.contains('_') && text.split('_').all(|part| part.len() < 12) && text.split('_').any(is_word) {
        let is_one_case = |part: &str| !part.contains(char::is_lowercase) || !part.contains(char::is_uppercase);
        // A name such as `PKCS12_key_gen_utf8`.
        if run(text, "_") == text && text.split('_').all(is_one_case) {
            return false;
        }
    }
    if has_digit(text) {
        return oddness(text) >= 36;
    }
    // Abbreviations such as `ctx_jwt_cfg` are odd too.
    let is_mixed = text.contains(char::is_lowercase) && text[1..].contains(char::is_uppercase);
    let longest_word = text.split(['_', '-', '.', '/', ':']).map(str::len).max().unwrap_or(0);
    longest_word >= if is_mixed { 9 } else { 14 } && oddness(text) >= if text.len() < 16 { 45 } else { 36 }
}

/// Whether the whole of `value` only stands for a secret: a variable, a template's slot, a row of stars or
/// `your-key-here`. `$ummer2024` and `Sample2024!` only start like one.
pub(super) fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_variable = is_marked(value) && (value.starts_with(['<', '[', '{']) || !ends_like_a_password(value));
    is_template(value)
        || is_variable
        || is_blanked(&lower)
        || (!looks_random(value) && (lower.contains("${") || is_advice(value, &lower)))
}

/// Whether any part of `value` looks like a placeholder. Release 0.2.0 judged values by this.
pub(super) fn is_stand_in(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let has_word = || lower.contains("${") || STAND_IN_WORDS.iter().any(|word| lower.contains(word));
    is_template(value)
        || is_marked(value)
        || BLANKS.iter().any(|blank| lower.contains(blank))
        || (!looks_random(value) && has_word())
}

fn is_template(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_slot = |after: &str| after.split_once('}').is_some_and(|(name, _)| is_plain_name(name));
    let is_escaped_text = |(at, _): (usize, &str)| run(&value[at + 2..], "").len() >= 4;
    // Java's properties and much JSON write Chinese as `\u5bc6\u7801`.
    value.match_indices("\\u").any(is_escaped_text)
        || lower.ends_with("-xxx")
        || lower.contains("[redacted")
        || value.matches("%s").count() > 1
        || (value.len() == 4 && value.starts_with('%'))
        || ["${", "$(", "{{", "#{", "{%", "<%", "%(", "<?", "&lt;", "&#", "\\("]
            .iter()
            .any(|open| value.starts_with(open))
        || value.split('{').skip(1).any(is_slot)
}

/// Such as `$NAME`, `%NAME%` or `<your password>`.
fn is_marked(value: &str) -> bool {
    let is_between = |&(open, close): &(char, char)| value.starts_with(open) && value.ends_with(close);
    let pairs = [('<', '>'), ('[', ']'), ('{', '}'), ('@', '@'), ('_', '_'), ('#', '#')];
    let inner = value.trim_matches(['$', '%', '@', '_', '<', '>', '[', ']', '{', '}', '#']);
    (value.starts_with(['$', '%']) || pairs.iter().any(is_between))
        && (is_plain_name(inner) || inner.contains(' ') || !inner.is_ascii())
}

/// One word and a number, as in `$ummer24`. A variable has at most one digit there, or says what it holds.
fn ends_like_a_password(value: &str) -> bool {
    let inner = value.trim_matches(|c: char| !c.is_alphanumeric());
    let word = inner.trim_end_matches(|c: char| c.is_ascii_digit());
    inner.len() - word.len() > 1 && !word.is_empty() && word.chars().all(char::is_alphabetic)
}

/// Such as `********`, `sk-xxxx` or `eyJhbGci...`: a blank stands at an end or apart, or is half of it.
fn is_blanked(lower: &str) -> bool {
    let is_blank = |blank: &&str| {
        let Some((before, after)) = lower.split_once(blank) else { return false };
        let after = after.trim_start_matches(|c| blank.contains(c));
        let is_apart = !before.ends_with(char::is_alphanumeric) || !after.starts_with(char::is_alphanumeric);
        is_apart || 2 * (before.len() + after.len()) <= lower.len()
    };
    BLANKS.iter().any(is_blank)
}

/// Such as `YourPassword` or `change-me`: only words, of which one says that another value belongs here.
fn is_advice(value: &str, lower: &str) -> bool {
    let words = words_of(value, lower);
    let has_word = |marker: &&str| {
        let joined = marker.trim_start_matches(['_', '-']);
        let starts = |word: &&str| {
            word.strip_prefix(joined).is_some_and(|rest| matches!(rest, "" | "me" | "this") || names_a_secret(rest))
        };
        let ends = |word: &&str| word.strip_suffix(joined).is_some_and(names_a_secret);
        lower.contains(marker)
            && (joined.contains(['_', '-'])
                || words.iter().any(starts)
                || words.iter().any(ends)
                || words.concat().starts_with("change"))
    };
    let longest_number = value.split(|c: char| !c.is_ascii_digit()).map(str::len).max().unwrap_or(0);
    // `your-256-bit-secret` and `YOUR_S3_KEY` have a number in a name.
    let is_only_words = (longest_number == 0 || (longest_number < 4 && words.len() > 2 && names_a_secret(value)))
        && !value.trim_end_matches(['!', '?']).bytes().any(|byte| PASSWORD_SYMBOLS.contains(&byte));
    is_only_words && STAND_IN_WORDS.iter().any(has_word)
}

/// Whether this could be the name of a variable or a setting.
pub(super) fn is_plain_name(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.:".contains(&byte)) && !looks_random(text)
}

pub(super) fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// At most the first `bytes` of `text`.
pub(super) fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// At most the last `bytes` of `text`.
pub(super) fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// The letters, digits and `symbols` that `text` starts with.
pub(super) fn run<'a>(text: &'a str, symbols: &str) -> &'a str {
    &text[..text.bytes().take_while(|byte| is_in_run(*byte, symbols)).count()]
}

/// The letters, digits and `symbols` that `text` ends with.
pub(super) fn last_run<'a>(text: &'a str, symbols: &str) -> &'a str {
    &text[text.len() - text.bytes().rev().take_while(|byte| is_in_run(*byte, symbols)).count()..]
}

fn is_in_run(byte: u8, symbols: &str) -> bool {
    byte.is_ascii_alphanumeric() || symbols.bytes().any(|symbol| symbol == byte)
}

/// `text` without the first of `prefixes` that it starts with, in any letter case.
pub(super) fn strip_any<'a>(text: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    let starts = |prefix: &&&str| text.get(..prefix.len()).is_some_and(|head| head.eq_ignore_ascii_case(prefix));
    prefixes.iter().find(starts).map(|prefix| &text[prefix.len()..])
}

/// `text` without the spaces that it starts with. A very long stretch is left, to bound the work.
pub(super) fn skip_spaces(text: &str) -> &str {
    skip(text, &[' ', '\t', '\u{A0}', '\u{3000}'])
}

pub(super) fn skip<'a>(text: &'a str, characters: &[char]) -> &'a str {
    let near = head(text, JUDGED_BYTES);
    &text[near.len() - near.trim_start_matches(characters).len()..]
}

/// Whether only spaces or a comment are left on the line.
pub(super) fn ends_line(rest: &str) -> bool {
    let rest = skip_spaces(rest);
    rest.is_empty() || rest.starts_with(['\r', '\n', '#']) || rest.starts_with("\\n")
}
