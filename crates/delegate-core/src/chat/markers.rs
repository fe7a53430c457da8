//! The lines that fence untrusted text in a prompt.

use std::fmt::Write;

use xxhash_rust::xxh3::Xxh3;

use crate::display::one_line;

/// A code for the markers that none of the fenced texts holds, so none can forge a marker.
/// It depends on the texts alone, which keeps the prompt's prefix the same for a second question.
pub(super) fn code_for<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> String {
    code_beginning_with(texts, usize::MAX)
}

/// The same, depending only on the first `count` texts, so that a prompt can grow and keep its code.
pub(super) fn code_beginning_with<'a>(texts: impl Iterator<Item = &'a str> + Clone, count: usize) -> String {
    let mut hasher = Xxh3::new();
    texts.clone().take(count).for_each(|text| hasher.update(text.as_bytes()));
    loop {
        let code = format!("{:08x}", hasher.digest() >> 32);
        if !texts.clone().any(|text| text.contains(&code)) {
            return code;
        }
        hasher.update(code.as_bytes());
    }
}

pub(super) fn push_marked(prompt: &mut String, role: &str, code: &str, name: &str, text: &str) {
    let _ = write!(prompt, "<<<{role} {code}: {}>>>\n{text}\n<<<end {code}>>>\n", one_line(name));
}

/// One fenced text of a prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MarkedText<'a> {
    /// `source`, `finding` in a request to combine, `look` for what we say of one, or `earlier` in a follow-up.
    pub role: &'a str,
    /// The source's name, or the finding's number.
    pub name: &'a str,
    /// The text between the markers.
    pub text: &'a str,
}

/// The fenced texts of a prompt, and what follows the last of them. Scripted models read prompts with this.
pub fn marked_texts(prompt: &str) -> (Vec<MarkedText<'_>>, &str) {
    let mut texts = Vec::new();
    let Some((_, code, _)) = prompt.split_inclusive('\n').find_map(opening) else { return (texts, prompt) };
    let (closing, mut rest) = (format!("\n<<<end {code}>>>"), prompt);
    while let Some((text, after)) = first_marked(rest, code, &closing) {
        texts.push(text);
        rest = after;
    }
    (texts, rest)
}

/// The role, the code and the name in a line that opens a fenced text.
fn opening(line: &str) -> Option<(&str, &str, &str)> {
    let (role, rest) = line.strip_prefix("<<<")?.strip_suffix(">>>\n")?.split_once(' ')?;
    rest.split_once(": ").map(|(code, name)| (role, code, name))
}

fn first_marked<'a>(mut prompt: &'a str, code: &str, closing: &str) -> Option<(MarkedText<'a>, &'a str)> {
    loop {
        let line;
        (line, prompt) = prompt.split_at(prompt.find('\n')? + 1);
        if let Some((role, _, name)) = opening(line).filter(|(_, own, _)| *own == code) {
            let (text, rest) = prompt.split_once(closing)?;
            return Some((MarkedText { role, name, text }, rest.strip_prefix('\n').unwrap_or(rest)));
        }
    }
}
