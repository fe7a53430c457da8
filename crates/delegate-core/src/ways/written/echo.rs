//! Tells a segment that rightly stays as it is from one that the worker did not work on.

use super::call::Reply;
use super::measure::{is_a_sentence, is_same, words};
use crate::Kind;
use crate::chat::segments::{INTENDED, VERBATIM};

/// This many segments, with not one of them changed, are more than a few names.
const MANY_SEGMENTS: usize = 5;

/// What is wrong, for each segment of one reply that is an echo.
pub(super) fn failures(kind: Kind, replies: &[Reply]) -> Vec<(usize, String)> {
    let is_echo = |reply: &Reply| reply.written.is_some_and(|text| is_same(reply.source, text));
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
    failures
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Script {
    Latin,
    Ideographs,
    Other,
}

/// The script that a segment was put into, if its source has another.
fn new_script(reply: &Reply) -> Option<Script> {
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
