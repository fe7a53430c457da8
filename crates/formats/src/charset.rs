//! Finds where a file says which encoding it has.

use std::ops::Range;

use crate::Format;

/// A declaration stands within this many bytes of a file's start.
const HEAD_BYTES: usize = 16_000;

impl Format {
    /// Each name of an encoding that `text` declares for itself, in order.
    pub fn declared_charsets(self, text: &str) -> Vec<Range<usize>> {
        // What a declaration starts with, what stands before the name, and what ends it.
        let forms: &[(&str, &str, char)] = match self {
            Self::Html => &[("<?xml", "encoding=", '>'), ("<meta", "charset=", '>')],
            Self::Gettext | Self::GettextGaps => &[("content-type:", "charset=", '\n')],
            _ => return Vec::new(),
        };
        let head = text[..text.floor_char_boundary(HEAD_BYTES)].to_ascii_lowercase();
        let mut names = Vec::new();
        for (start, key, end) in forms {
            names.extend(head.match_indices(start).find_map(|(at, _)| {
                let declaration = head[at..].split(*end).next()?;
                let value = declaration.split_once(key)?.1.trim_start_matches(['"', '\'', ' ']);
                let length = value.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
                let first = at + declaration.len() - value.len();
                Some(first..first + length.count()).filter(|name| !name.is_empty())
            }));
        }
        names.sort_by_key(|name| name.start);
        names.dedup();
        names
    }
}
