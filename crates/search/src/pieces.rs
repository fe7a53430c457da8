//! Splits identifiers: `parseHTTPHeader2` is `parse`, `HTTP`, `Header` and `2`.

/// Whether spaces do not set words apart in the script of `c`: Chinese, Japanese, Korean, Thai, Lao, Burmese or Khmer.
pub(crate) fn is_unspaced(c: char) -> bool {
    delegate_text::is_unspaced(c)
        || matches!(c, '\u{E01}'..='\u{E3A}' | '\u{E40}'..='\u{E4E}' | '\u{E81}'..='\u{ECE}'
            | '\u{1000}'..='\u{103F}' | '\u{1780}'..='\u{17D3}')
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Lower,
    Upper,
    Digit,
    Other,
}

fn class_of(c: Option<char>) -> Class {
    match c {
        Some('a'..='z') => Class::Lower,
        Some('A'..='Z') => Class::Upper,
        Some('0'..='9') => Class::Digit,
        Some(c) if c.is_ascii() || is_unspaced(c) => Class::Other,
        Some(c) if c.is_uppercase() => Class::Upper,
        Some(c) if c.is_alphabetic() => Class::Lower,
        Some(c) if c.is_numeric() => Class::Digit,
        _ => Class::Other,
    }
}

/// Whether no piece goes on across the byte `at`.
pub(crate) fn is_border(text: &str, at: usize) -> bool {
    let mut after = text[at..].chars();
    match (class_of(text[..at].chars().next_back()), class_of(after.next())) {
        (Class::Lower | Class::Upper, Class::Lower) | (Class::Digit, Class::Digit) => false,
        // The last capital of `HTTPHeader` starts a word, but not that of `URLs`.
        (Class::Upper, Class::Upper) => match after.next() {
            Some('s') => class_of(after.next()) == Class::Lower,
            next => class_of(next) == Class::Lower,
        },
        _ => true,
    }
}

/// The first border at or after `at`.
pub(crate) fn next_border(text: &str, at: usize) -> usize {
    let mut starts = text[at..].char_indices().map(|(offset, _)| at + offset);
    starts.find(|&at| is_border(text, at)).unwrap_or(text.len())
}

/// The pieces of all words of `text`, but for those of unspaced scripts.
pub(crate) fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (offset, first) = text[end..].char_indices().find(|(_, c)| class_of(Some(*c)) != Class::Other)?;
        let start = end + offset;
        end = next_border(text, start + first.len_utf8());
        Some(&text[start..end])
    })
}

pub(crate) fn is_in_identifier(c: char) -> bool {
    c == '_' || class_of(Some(c)) != Class::Other
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_split_at_case_digits_and_marks() {
        let found: Vec<_> = pieces("parseHTTPHeader2 max_URLs FY2018 Größe的ID").collect();
        assert_eq!(found, ["parse", "HTTP", "Header", "2", "max", "URLs", "FY", "2018", "Größe", "ID"]);
    }
}
