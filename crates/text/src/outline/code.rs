//! The definitions of code and the keys of settings files, found line by line. Indentation says where each ends.

use super::{Defined, Line, Role, Tree, definition, lines};
use crate::FileType;
use crate::markup::after_comment_leader;

pub(super) fn read(text: &str, file_type: FileType, outline: &mut Tree) {
    let mut preamble = None;
    let mut lines = lines(text).peekable();
    while let Some(line) = lines.next() {
        let words = line.text.trim();
        if words.is_empty() || is_preamble(words) {
            preamble = preamble.or(Some(line.start)).filter(|_| !words.is_empty());
            continue;
        }
        let start = preamble.take().unwrap_or(line.start);
        let title = match file_type {
            FileType::KeysInSections if line.text.starts_with('[') && words.ends_with(']') => Some(words),
            FileType::KeysInSections => continue,
            FileType::NestedKeys => key(words),
            _ => title_of_block(line.text, lines.peek()),
        };
        // A YAML list may stand as far left as its key.
        let level = 2 * line.indent() + usize::from(words.starts_with("- "));
        let is_label = words.ends_with(':') && file_type == FileType::Program;
        match title {
            Some(title) => outline.open(Role::Definition, level, start, line.range_of(title)),
            None if words.starts_with([')', '{']) || words == "where" || is_label => {}
            None if words.starts_with(['}', ']']) || words == "end" => {
                outline.close(level, line.start + line.text.len())
            }
            None => outline.close(level, start),
        }
    }
}

/// Whether a line is a comment or an attribute, which belongs to the definition below it.
pub(super) fn is_preamble(words: &str) -> bool {
    words.starts_with(['#', '@']) || after_comment_leader(words).is_some()
}

/// A key whose value is on the lines below it.
fn key(line: &str) -> Option<&str> {
    let key = line.trim_end_matches(['{', '[', '|', '>', '-', ' ']).strip_suffix(':')?;
    Some(key.trim_start_matches("- ").trim_matches(['"', '\'']))
}

/// "fn retry" in `pub fn retry(times: u32) {`.
pub(super) fn title_of_block<'a>(line: &'a str, next: Option<&Line>) -> Option<&'a str> {
    let (found, words) = (definition(line)?, line.trim_end());
    let has_block = match found.defined {
        Defined::BareFunction => words.ends_with(['{', ',', '(']) || next.is_some_and(|next| next.text.trim() == "{"),
        Defined::Variable | Defined::Assignment => words.ends_with("=> {") || words.ends_with("=> ("),
        _ => true,
    };
    has_block.then(|| &line[found.start..found.name.end])
}
