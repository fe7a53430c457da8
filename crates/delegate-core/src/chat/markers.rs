//! The lines that fence untrusted text in a prompt.

use std::fmt::Write;

use xxhash_rust::xxh3::Xxh3;

use crate::display::one_line;

/// A code for the markers that none of the fenced texts holds, so none can forge a marker.
/// It depends on the texts alone, which keeps the prompt's prefix the same for a second question.
pub(super) fn code_for<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> String {
    let mut hasher = Xxh3::new();
    texts.clone().for_each(|text| hasher.update(text.as_bytes()));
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
    /// `source`, or `finding` in a request to combine.
    pub role: &'a str,
    /// The source's name, or the finding's number.
    pub name: &'a str,
    /// The text between the markers.
    pub text: &'a str,
}

/// The fenced texts of a prompt, and what follows the last of them. Scripted models read prompts with this.
pub fn marked_texts(prompt: &str) -> (Vec<MarkedText<'_>>, &str) {
    let mut texts = Vec::new();
    let mut rest = prompt.find("<<<source ").map_or(prompt, |start| &prompt[start..]);
    while let Some((text, after)) = first_marked(rest) {
        texts.push(text);
        rest = after;
    }
    (texts, rest)
}

fn first_marked(prompt: &str) -> Option<(MarkedText<'_>, &str)> {
    let (opening, rest) = prompt.strip_prefix("<<<")?.split_once(">>>\n")?;
    let (role, opening) = opening.split_once(' ')?;
    let (code, name) = opening.split_once(": ")?;
    let (text, rest) = rest.split_once(&format!("\n<<<end {code}>>>"))?;
    Some((MarkedText { role, name, text }, rest.strip_prefix('\n').unwrap_or(rest)))
}
