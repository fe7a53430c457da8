//! Tags and entities.

use super::{Dialect, MarkReader};

/// Tags that stand within a word's line.
const INLINE: &str = "a abbr b bdi big cite code del dfn em font i ins kbd mark q s samp small span strike strong sub sup \
                      time tt u var wbr";

/// Tags that part words. Outside HTML, any name that is in neither list may be a type, as in `Vec<T>`.
const BLOCK: &str = "blockquote br c caption center dd details div dl dt h1 h2 h3 h4 h5 h6 hr img li ol p para picture pre \
                     remarks section summary table tbody td th thead tr ul";

/// Tags whose digits must not run into their neighbour's: `10<sup>2</sup>` is not 102.
const SET_APART: [&str; 6] = ["sup", "sub", "del", "ins", "s", "strike"];

impl MarkReader<'_> {
    pub(super) fn tag(&mut self, at: usize) -> Option<usize> {
        if self.text[at..].starts_with("<!--") {
            return Some(self.edit(at..at + self.ahead(at).find("-->")? + 3, None));
        }
        let name_start = at + 1 + usize::from(self.byte(at + 1) == b'/');
        if !self.byte(name_start).is_ascii_alphabetic() {
            return None;
        }
        let name_end = self.run_end(name_start, |byte| byte.is_ascii_alphanumeric() || b":-_".contains(&byte));
        let name = &self.text[name_start..name_end];
        let is_html = self.dialect == Dialect::Tags || self.has_cues;
        if !is_html && matches!(name, "http:" | "https:") {
            let close = self.tag_end(name_end)? - 1;
            self.edit(at..at + 1, None);
            return Some(self.edit(close..close + 1, None));
        }
        let is_named = |known: &str| known == name || (is_html && known.eq_ignore_ascii_case(name));
        let is_inline = INLINE.split(' ').any(is_named);
        let name_is_whole = self.byte(name_end).is_ascii_whitespace() || b"/>".contains(&self.byte(name_end));
        if !name_is_whole || !(is_inline || is_html || BLOCK.split(' ').any(is_named)) {
            return None;
        }
        let end = self.tag_end(name_end)?;
        // In "if x <b and y> 3" the words are no attributes.
        let attributes = self.text[name_end..end - 1].trim_matches([' ', '/']);
        if !is_html && attributes.contains(' ') && !attributes.contains('=') {
            return None;
        }
        let follows_digit = self.before(at).is_ascii_digit();
        let is_apart = follows_digit && SET_APART.into_iter().any(is_named) && b"0123456789<".contains(&self.byte(end));
        Some(self.edit(at..end, (!is_inline || is_apart).then_some(' ')))
    }

    fn tag_end(&self, from: usize) -> Option<usize> {
        let mut quote = None;
        for (offset, byte) in self.ahead(from).bytes().enumerate() {
            match (quote, byte) {
                (None, b'>') => return Some(from + offset + 1),
                (None, b'<') => return None,
                (None, b'"' | b'\'') if matches!(self.before(from + offset), b'=' | b'\\') => quote = Some(byte),
                (Some(open), _) if open == byte => quote = None,
                _ => {}
            }
        }
        None
    }

    pub(super) fn entity(&mut self, at: usize) -> Option<usize> {
        let end = self.run_end(at + 1, |byte| byte.is_ascii_alphanumeric() || byte == b'#') + 1;
        let entity = self.text.get(at..end).filter(|entity| entity.ends_with(';'))?;
        let decoded = html_escape::decode_html_entities(entity);
        let first = decoded.chars().next().filter(|_| decoded != entity)?;
        Some(self.edit(at..end, Some(first)))
    }
}
