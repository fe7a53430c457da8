//! What can be told from the words of a line alone, and how two lines of a paragraph are joined.

use std::cell::OnceCell;
use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

/// Words that keep their hyphen when they begin a compound.
const COMPOUND_STARTS: [&str; 16] = [
    "long", "short", "non", "self", "well", "third", "high", "low", "full", "half", "cross", "year", "one", "two",
    "three", "so",
];

/// Whether `c` belongs to a script that puts no spaces between words.
pub(super) fn is_cjk(c: char) -> bool {
    matches!(c, '\u{2E80}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{FF00}'..='\u{FFEF}' | '\u{20000}'..)
}

/// `letter` with an accent that was given as a sign of its own.
pub(super) fn accented(letter: char, sign: char) -> Option<String> {
    let signs = ['`', '´', 'ˆ', '˜', '¯', '˘', '˙', '¨', '˚', '˝', 'ˇ', '¸'];
    let marks = [0x300, 0x301, 0x302, 0x303, 0x304, 0x306, 0x307, 0x308, 0x30A, 0x30B, 0x30C, 0x327];
    let is_mark = |c: char| ('\u{300}'..='\u{36F}').contains(&c);
    let mark =
        if is_mark(sign) { sign } else { char::from_u32(marks[signs.iter().position(|known| *known == sign)?])? };
    (!is_mark(letter)).then(|| [if letter == 'ı' { 'i' } else { letter }, mark].into_iter().nfc().collect())
}

/// Hebrew and Arabic are drawn from left to right like all else. This gives them in the order of reading.
pub(super) fn in_reading_order(text: &str) -> Option<String> {
    let is_leftward = |c: char| matches!(c, '\u{590}'..='\u{65F}' | '\u{66E}'..='\u{6EF}' | '\u{FB1D}'..='\u{FEFC}' if c.is_alphabetic());
    if text.is_ascii() || !text.contains(is_leftward) {
        return None;
    }
    let mut reversed: Vec<char> = text.chars().rev().collect();
    // Figures and Latin words were in order already.
    for run in reversed.split_mut(|c| is_leftward(*c)) {
        let ends = run.iter().position(|c| c.is_alphanumeric()).zip(run.iter().rposition(|c| c.is_alphanumeric()));
        if let Some((first, last)) = ends {
            run[first..=last].reverse();
        }
    }
    Some(reversed.into_iter().nfkc().collect())
}

/// Whether `text` is a figure with nothing but signs round it, or the dash that stands for none.
pub(super) fn is_amount(text: &str) -> bool {
    let has_figure = text.contains(|c: char| c.is_ascii_digit()) || matches!(text, "—" | "–" | "-");
    has_figure && !text.contains(char::is_alphabetic)
}

/// Whether `text` is a bullet, or a number such as `3.2` or `(a)`, that starts an item.
pub(super) fn is_marker(text: &str) -> bool {
    let inner = text.trim_matches(['(', ')', '.', '（', '）', '、', '[', ']']);
    let is_bullet = text.chars().count() == 1 && !text.contains(char::is_alphanumeric);
    let is_number =
        inner.split('.').all(|part| (1..=2).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_digit()));
    let is_letter =
        inner.len() < text.len() && (inner.chars().count() == 1 || inner.chars().all(|c| "ivxIVX".contains(c)));
    is_bullet || is_number || is_letter
}

pub(super) fn ends_sentence(text: &str) -> bool {
    text.trim_end_matches(['"', '”', '’', ')', '）']).ends_with(['.', '!', '?', ':', ';', '。', '！', '？', '：', '；'])
}

pub(super) fn starts_lowercase(text: &str) -> bool {
    text.starts_with(char::is_lowercase)
}

/// Joins wrapped lines. Whether a hyphen at a line's end belongs to the word is told from the rest of the document.
pub(super) struct Joiner {
    all_text: String,
    words: OnceCell<HashSet<u64>>,
}

impl Joiner {
    pub fn new(all_text: String) -> Self {
        Self { all_text, words: OnceCell::new() }
    }

    pub fn join(&self, text: &mut String, next: &str) {
        let (before, after) = (text.chars().next_back().unwrap_or(' '), next.chars().next().unwrap_or(' '));
        match text.strip_suffix(['-', '‐']).filter(|stem| stem.ends_with(char::is_alphanumeric)) {
            // "short- and long-term" keeps its space.
            Some(_) if next.starts_with("and ") || next.starts_with("or ") => text.push(' '),
            Some(stem) if self.is_broken_word(stem, next) => drop(text.pop()),
            Some(_) => {}
            None if before == ' ' || is_cjk(before) || is_cjk(after) || is_broken_key(text, next) => {}
            None => text.push(' '),
        }
        text.push_str(next);
    }

    fn is_broken_word(&self, stem: &str, next: &str) -> bool {
        let first = stem.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let second = next.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        // A digit or a capital within the word marks a name or a key, whose hyphens are its own.
        let token = next.split(' ').next().unwrap_or_default();
        if first.is_empty()
            || !starts_lowercase(next)
            || token.contains(|c: char| c.is_ascii_digit() || c.is_uppercase())
        {
            return false;
        }
        let words = self.words.get_or_init(|| {
            self.all_text.split(|c: char| !c.is_alphabetic() && c != '-').map(|word| fingerprint(&[word])).collect()
        });
        let knows = |parts: &[&str]| words.contains(&fingerprint(parts));
        if knows(&[first, second]) || knows(&[first, "-", second]) {
            return knows(&[first, second]);
        }
        let is_word = first.len() > 3 && knows(&[first]);
        !is_word && !COMPOUND_STARTS.iter().any(|start| start.eq_ignore_ascii_case(first))
    }
}

/// Whether a key or an address was too long for one line. In halves, the mask would not know it.
fn is_broken_key(text: &str, next: &str) -> bool {
    let (first, second) = (text.rsplit(' ').next().unwrap_or_default(), next.split(' ').next().unwrap_or_default());
    let is_coded = |token: &str| token.bytes().skip(1).any(|b| b.is_ascii_digit() || b.is_ascii_uppercase());
    first.len() >= 40 && first.is_ascii() && second.len() < first.len() && is_coded(first) && is_coded(second)
}

/// A hash of the parts as one word, blind to the case of ASCII letters.
fn fingerprint(parts: &[&str]) -> u64 {
    let bytes = parts.iter().flat_map(|part| part.bytes());
    bytes.fold(0, |hash: u64, byte| hash.wrapping_mul(1_099_511_628_211) ^ u64::from(byte.to_ascii_lowercase()))
}
