//! What can be told about a new text without knowing its language: its length, and what it repeats.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use delegate_formats::placeholders;

use super::ending;
use crate::Kind;

/// Below this weight, honest translations vary too much in length to judge.
const JUDGED_WEIGHT: f32 = 80.0;

/// Runs of this many characters are seldom shared by chance.
const RUN_CHARS: usize = 7;

/// A text with spaces for its placeholders.
pub(super) fn words(text: &str) -> Cow<'_, str> {
    let (mut words, mut copied) = (String::new(), 0);
    for placeholder in placeholders(text) {
        words.extend([&text[copied..placeholder.range.start], " "]);
        copied = placeholder.range.end;
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(words + &text[copied..]) }
}

/// Whether only spacing, punctuation or placeholders differ.
pub(super) fn is_same(source: &str, written: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|c| c.is_alphanumeric())
    }
    source == written || letters(&words(source)).eq(letters(&words(written)))
}

/// Whether a text is more than a name, a title or code, any of which may rightly stay as it is.
pub(super) fn is_a_sentence(text: &str) -> bool {
    let text = words(text);
    let text = &text[..text.floor_char_boundary(400)];
    let is_word = |word: &&str| word.trim_end_matches(['.', ',', '!', '?', ':']).chars().all(char::is_lowercase);
    let (tokens, plain) = (text.split_whitespace().count(), text.split_whitespace().filter(is_word).count());
    let caseless = text.chars().filter(|c| c.is_alphabetic() && !c.is_lowercase() && !c.is_uppercase()).count();
    let is_code = text.matches(['{', '}', '=', ';', '_', '\\']).count() * 4 > tokens;
    caseless >= 12 || (plain >= 2 && tokens >= 3 && !is_code)
}

/// Length in Latin letters. The factors make translations of one text weigh about the same.
fn weight(text: &str) -> f32 {
    let text = words(text);
    if text.is_ascii() {
        return text.bytes().filter(|byte| *byte > b' ').count() as f32;
    }
    let tenths = text.chars().map(|c| match c {
        '\0'..=' ' => 0,
        '\u{590}'..='\u{6FF}' => 12,
        '\u{1200}'..='\u{137F}' | '\u{3040}'..='\u{30FF}' => 15,
        '\u{3400}'..='\u{9FFF}' => 32,
        '\u{AC00}'..='\u{D7AF}' => 23,
        _ => 10_usize,
    });
    tenths.sum::<usize>() as f32 / 10.0
}

/// The commonest words of German, Dutch and the Romance languages.
const WORDY_WORDS: [&str; 30] = [
    "der", "die", "das", "und", "den", "von", "zu", "ist", "het", "een", "van", "de", "la", "le", "les", "des", "et",
    "el", "los", "en", "que", "y", "um", "uma", "da", "di", "il", "che", "și", "în",
];

/// How much more than in English a text's language takes to say the same, as measured on XQuAD.
///
/// It comes from the text alone, so that a verdict does not depend on the other segments of a call.
fn wordiness(text: &str) -> f32 {
    let start = &text[..text.floor_char_boundary(600)];
    let (mut all, mut wordy) = (0, 0);
    for word in start.split_ascii_whitespace() {
        let is_greek_or_cyrillic = word.starts_with(|c| matches!(c, '\u{370}'..='\u{4FF}'));
        all += 1;
        wordy += usize::from(is_greek_or_cyrillic || (word.len() <= 3 && WORDY_WORDS.contains(&word)));
    }
    if wordy >= 2 && wordy * 16 >= all { 1.14 } else { 1.0 }
}

/// Why a text is too short or too long to say what its source says.
pub(super) fn length(source: &str, written: &str, kind: Kind, next_is_missing: bool) -> Option<String> {
    let (before, after) = (weight(source), weight(written));
    let growth = after / before.max(1.0);
    let usual = if before >= JUDGED_WEIGHT { wordiness(written) / wordiness(source) } else { 1.0 };
    let (is_short, is_long) = if kind == Kind::Rewrite {
        (before >= 4.0 * JUDGED_WEIGHT && growth < 0.15, growth > 10.0 && after > 4_000.0)
    } else {
        let relative = growth / usual;
        // Thai has no marks between sentences.
        let lost_a_sentence = || {
            written.contains(SENTENCE_ENDS)
                && !is_thai(written)
                && sentences(written).count() < sentences(source).count()
        };
        let is_short = match before {
            JUDGED_WEIGHT.. => relative < 0.68 || (relative < 0.9 && growth < 1.0 && lost_a_sentence()),
            30.0.. => relative < 0.3,
            _ => false,
        };
        // It may have taken in the next one's words.
        let has_merged = next_is_missing && relative > 1.2;
        (is_short, has_merged || (relative > 2.2 && after > before + JUDGED_WEIGHT))
    };
    if !is_short && kind == Kind::Translate && before >= JUDGED_WEIGHT && stops_early(source, written, growth, usual) {
        return Some("its last sentence seems to be missing".to_owned());
    }
    if kind == Kind::Rewrite && growth < 1.0 && lacks_a_paragraph(source, written) {
        return Some("one of its paragraphs seems to be missing".to_owned());
    }
    let what = if is_short { "so some of it is missing" } else { "so it has more than the source says" };
    (is_short || is_long).then(|| format!("it is {:.0}% as long as the source, {what}", growth * 100.0))
}

/// Whether some paragraphs are there almost word for word, while another has left hardly a trace.
/// A text that was reworded throughout says nothing about what became of one paragraph.
fn lacks_a_paragraph(source: &str, written: &str) -> bool {
    fn runs(text: &str) -> impl Iterator<Item = &str> {
        let starts = || text.char_indices().map(|(at, _)| at);
        starts().zip(starts().skip(RUN_CHARS)).map(|(start, end)| &text[start..end])
    }
    // An item of a list counts as a paragraph.
    fn paragraphs(text: &str) -> impl Iterator<Item = &str> {
        let blocks = text.split("\n\n").flat_map(|block| block.split("\n- ")).flat_map(|block| block.split("\n* "));
        blocks.map(str::trim).filter(|block| weight(block) >= 15.0 && runs(block).next().is_some())
    }
    if paragraphs(written).count() >= paragraphs(source).count() {
        return false;
    }
    let written: HashSet<_> = runs(written).collect();
    let kept = |text: &str| runs(text).filter(|run| written.contains(run)).count() as f32 / runs(text).count() as f32;
    let shares: Vec<f32> = paragraphs(source).map(kept).collect();
    shares.iter().any(|share| *share > 0.8) && shares.iter().any(|share| *share < 0.3)
}

fn stops_early(source: &str, written: &str, growth: f32, usual: f32) -> bool {
    let lengths = |text: &str, scale: f32| -> Vec<f32> { sentences(text).map(|it| weight(it) / scale).collect() };
    growth < 1.3 * usual
        && written.contains(SENTENCE_ENDS)
        && !is_thai(written)
        && !is_thai(source)
        && ending::is_lost(&lengths(source, 1.0), &lengths(written, usual))
}

fn is_thai(text: &str) -> bool {
    text.contains(|c| matches!(c, '\u{E00}'..='\u{EFF}'))
}

const SENTENCE_ENDS: [char; 8] = ['.', '!', '?', '。', '！', '？', '।', '؟'];

/// Roughly the sentences of a text in any language.
pub(super) fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = text.match_indices(SENTENCE_ENDS).filter_map(|(at, mark)| {
        let end = at + mark.len();
        let next = text[end..].trim_start_matches(['"', '”', '’', '»', ')']);
        let starts_anew = next.starts_with(['[', '{', ' ', '\n'])
            && !next.trim_start().starts_with(|c: char| c.is_lowercase() || c.is_numeric());
        let is_initial = text[..at].chars().rev().nth(1).is_none_or(|c| c == ' ' || c == '.');
        (!mark.is_ascii() || (starts_anew && !is_initial)).then_some(end)
    });
    ends.chain([text.len()])
        .map(move |end| text[std::mem::replace(&mut start, end)..end].trim())
        .filter(|sentence| sentence.len() > 3)
}

/// Says so if the new text repeats itself where its source does not.
pub(super) fn repetition(source: &str, written: &str) -> Option<String> {
    let most_repeated = |text: &str| {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for clause in
            text.split(['.', '!', '?', '。', '！', '？', '।', '\n']).map(str::trim).filter(|clause| clause.len() >= 12)
        {
            *counts.entry(clause).or_default() += 1;
        }
        counts.into_values().max().unwrap_or(1)
    };
    let times = most_repeated(written);
    let is_loop = times > 1
        && (times > 2 * most_repeated(source)
            || (most_repeated(source) == 1 && weight(written) > 1.6 * weight(source)));
    is_loop.then(|| format!("it says the same thing {times} times"))
}
