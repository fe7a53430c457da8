//! Tells a segment that rightly stays as it is from one that the worker did not work on.

use std::collections::HashSet;

use super::batch::Rendering;
use super::measure::{is_a_sentence, is_same, sentences, words};
use crate::Kind;
use crate::chat::segments::{INTENDED, VERBATIM};

/// This many segments, with not one of them changed, are more than a few names.
const MANY_SEGMENTS: usize = 5;

/// A sentence of fewer words may be a command or a title.
const SENTENCE_WORDS: usize = 5;

/// What is wrong, for each segment of one reply that is an echo, wholly or in part.
///
/// With `same_language`, as from American into British English, most words rightly stay.
pub(super) fn failures(kind: Kind, same_language: bool, replies: &[Rendering]) -> Vec<(usize, String)> {
    let is_echo = |reply: &Rendering| reply.written.is_some_and(|text| is_same(reply.source, text));
    let is_all_echo = replies.iter().all(is_echo);
    let echoes: Vec<_> = replies.iter().filter(|reply| reply.mark != VERBATIM && is_echo(reply)).collect();
    let target = if echoes.is_empty() { None } else { replies.iter().find_map(new_script) };

    let mut failures = Vec::new();
    for reply in echoes {
        let is_untranslated = kind == Kind::Translate && is_a_sentence(reply.source);
        let is_wrong = if reply.mark == INTENDED {
            // A weak model says this of whatever it failed to do, so its word alone is not enough.
            (is_untranslated && target != Some(script(reply.source)))
                || (kind == Kind::Translate && is_all_echo && replies.len() >= MANY_SEGMENTS)
        } else {
            is_untranslated || is_all_echo
        };
        if is_wrong {
            let claim = if reply.mark == INTENDED { ", which the worker says is right" } else { "" };
            failures.push((reply.number, format!("it came back unchanged{claim}")));
        }
    }
    for reply in replies.iter().filter(|reply| kind == Kind::Translate && !same_language && reply.mark.is_empty()) {
        let Some(written) = reply.written.filter(|written| *written != reply.source) else { continue };
        if (keeps_a_sentence(reply.source, written) || keeps_most_words(reply.source, written)) && !is_echo(reply) {
            failures.push((reply.number, "some of it is not translated".to_owned()));
        }
    }
    failures
}

fn keeps_a_sentence(source: &str, written: &str) -> bool {
    let is_prose = |sentence: &str| {
        let plain = sentence.split(' ').filter(|word| word.chars().all(char::is_lowercase)).count();
        plain >= SENTENCE_WORDS && !sentence.contains(['"', '“']) && script(sentence) == script(source)
    };
    sentences(source).any(|sentence| sentence.len() < source.len() && written.contains(sentence) && is_prose(sentence))
}

/// Whether four in five of the first words are still there, in a text of the same script.
fn keeps_most_words(source: &str, written: &str) -> bool {
    let first_words = || source.split_ascii_whitespace().filter(|word| word.starts_with(char::is_alphabetic)).take(20);
    let (all, start) = (first_words().count(), &written[..written.floor_char_boundary(400)]);
    let mut lost = first_words().filter(|word| !start.split_ascii_whitespace().any(|new| new == *word));
    all >= SENTENCE_WORDS && lost.nth(all / 5).is_none() && is_a_sentence(source) && script(source) == script(written)
}

/// The segments that were given one and the same text, though their sources are unlike.
pub(super) fn stock_replies(replies: &[Rendering]) -> Vec<(usize, String)> {
    let mut changed: Vec<_> =
        replies.iter().filter(|reply| reply.written.is_some_and(|it| it != reply.source)).collect();
    changed.sort_by_key(|reply| reply.written);
    let mut failures = Vec::new();
    for group in changed.chunk_by(|a, b| a.written == b.written).filter(|group| group.len() > 2) {
        // A few words, such as "delete", "remove" and "erase", may well have one translation.
        let enough = if group[0].written.is_some_and(is_a_sentence) { 3 } else { MANY_SEGMENTS };
        if 1 + group.iter().filter(|other| is_unlike(group[0].source, other.source)).count() >= enough {
            failures.extend(group.iter().map(|reply| (reply.number, "other segments got the same text".to_owned())));
        }
    }
    failures
}

/// Whether two texts share less than half of the shorter one's runs of three characters.
fn is_unlike(first: &str, second: &str) -> bool {
    let runs = |text: &str| -> HashSet<Vec<char>> {
        text.to_lowercase().chars().take(200).collect::<Vec<_>>().windows(3).map(<[char]>::to_vec).collect()
    };
    let (first, second) = (runs(first), runs(second));
    2 * first.intersection(&second).count() < first.len().min(second.len())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Script {
    Latin,
    Ideographs,
    Other,
}

/// The script that a segment was put into, if its source has another.
fn new_script(reply: &Rendering) -> Option<Script> {
    Some(script(reply.written?)).filter(|written| *written != script(reply.source))
}

/// Texts in any script have names in Latin letters, so a fifth of the letters decides against Latin.
fn script(text: &str) -> Script {
    let text = words(text);
    let count = |belongs: fn(char) -> bool| text.chars().filter(|c| c.is_alphabetic() && belongs(*c)).count();
    let latin = count(|c| c < '\u{250}' || matches!(c, '\u{1E00}'..='\u{1EFF}'));
    let ideographs = count(|c| matches!(c, '\u{3040}'..='\u{9FFF}'));
    let others = count(|_| true) - latin - ideographs;
    if ideographs.max(others) * 4 <= latin {
        Script::Latin
    } else if ideographs > others {
        Script::Ideographs
    } else {
        Script::Other
    }
}
