//! Widens a match to whole sentences, so that "encrypted" cannot hide "not encrypted".

use std::ops::Range;

use super::rules::{ends_in_negation, ends_sentence, first_stop, is_wrapped};

/// The most characters added on each side.
const REACH: usize = 300;

/// The whole sentences of `text` that hold `found`, or its whole lines if the text [is line based](crate::FileType::is_line_based).
///
/// At most 300 characters are added on each side, and no word is cut.
pub fn widen(text: &str, found: Range<usize>, is_line_based: bool) -> Range<usize> {
    let reach = reach_of(text, &found);
    let lines = |joins: fn(&str, &str) -> bool| lines_around(text, &found, &reach, joins);
    if is_line_based {
        return trimmed(text, lines(|_, _| false));
    }
    let own_lines = lines(|before, _| ends_in_negation(before));
    let sentences = sentences_around(text, &found, lines(is_wrapped));
    // Short records without punctuation look like wrapped prose, but do not add up to a sentence.
    let starts_well = sentences.start >= own_lines.start || !text[sentences.clone()].starts_with(char::is_lowercase);
    let ends_well =
        ends_sentence(&text[sentences.clone()]) || (reach.end < text.len() && sentences.end + 1 >= reach.end);
    if starts_well && ends_well { sentences } else { sentences_around(text, &found, own_lines) }
}

/// As far as widening may go, without ending inside a word or a number.
fn reach_of(text: &str, found: &Range<usize>) -> Range<usize> {
    // A figure has separators and a sign, and half of one would read as another.
    let is_word = |c: char| c.is_ascii_alphanumeric() || ",.-".contains(c);
    let (before, after) = (&text[..found.start], &text[found.end..]);
    let start = before.char_indices().nth_back(REACH).map_or(0, |(at, _)| {
        let mut rest = before[at..].trim_start_matches(is_word).chars();
        rest.next();
        found.start - rest.as_str().len()
    });
    let end =
        after.char_indices().nth(REACH).map_or(after.len(), |(at, _)| after[..at].trim_end_matches(is_word).len());
    start..found.end + end
}

/// The lines of the match, and each neighbour that `joins` them.
fn lines_around(text: &str, found: &Range<usize>, reach: &Range<usize>, joins: fn(&str, &str) -> bool) -> Range<usize> {
    let line_start = |at: usize| text[reach.start..at].rfind('\n').map_or(reach.start, |end| reach.start + end + 1);
    let line_end = |at: usize| text[at..reach.end].find('\n').map_or(reach.end, |end| at + end);
    let joins_at = |end: usize| joins(text[line_start(end)..end].trim(), text[end + 1..line_end(end + 1)].trim());
    let mut lines = line_start(found.start)..line_end(found.end);
    while lines.start > reach.start && joins_at(lines.start - 1) {
        lines.start = line_start(lines.start - 1);
    }
    while lines.end < reach.end && joins_at(lines.end) {
        lines.end = line_end(lines.end + 1);
    }
    lines
}

fn sentences_around(text: &str, found: &Range<usize>, mut block: Range<usize>) -> Range<usize> {
    let mut end = block.start;
    while let Some(length) = first_stop(&text[end..block.end]) {
        end += length;
        if end <= found.start {
            block.start = end;
        } else if end >= found.start + text[found.clone()].trim_end().len() {
            block.end = end;
            break;
        }
    }
    trimmed(text, block)
}

fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_start().len();
    start..start + text[range].trim().len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FileType;

    fn widened<'a>(name: &str, text: &'a str, words: &str) -> &'a str {
        let start = text.find(words).unwrap();
        &text[widen(text, start..start + words.len(), FileType::of(name).is_line_based())]
    }

    #[test]
    fn prose_widens_to_its_sentence_even_when_wrapped() {
        assert_eq!(widened("a.md", "Hi. Backups are not encrypted. Bye.", "encrypted"), "Backups are not encrypted.");
        assert_eq!(widened("a.md", "# Ops\nBackups were\nleft open. Bye.", "left"), "Backups were\nleft open.");
        assert_eq!(widened("a.txt", "backups are not\nencrypted", "encrypted"), "backups are not\nencrypted");
        assert_eq!(
            widened("a.md", "It was not sent to Dr. Lee today. Bye.", "Lee"),
            "It was not sent to Dr. Lee today."
        );
        assert_eq!(widened("a.md", "你好。合同将于三月终止。再见。", "三月"), "合同将于三月终止。");
    }

    #[test]
    fn a_negation_is_never_cut_off() {
        for (text, words) in [
            ("本公司不会向任何第三方\n提供用户数据。", "提供用户数据"),
            ("It is not true that the U.S. Army approved it.", "approved"),
            ("Do not ask John F. Smith to sign it.", "sign"),
            ("> We will never again\n> ship on Fridays.", "ship"),
            ("The Backups Are NOT\nEncrypted.", "Encrypted"),
        ] {
            assert_eq!(widened("a.md", text, words), text);
        }
    }

    #[test]
    fn records_widen_to_their_line() {
        assert_eq!(widened("app.log.1", "up\n  Retry failed. Giving up.\ndown", "Retry"), "Retry failed. Giving up.");
        assert_eq!(widened("a.txt", "start\nretry failed\nok\nok", "failed"), "retry failed");
        assert_eq!(widened("a.txt", "Start\nretry failed\nok\nok", "failed"), "retry failed");
        assert_eq!(widened("a.md", "Plan:\n- ship it\n- rest\n", "ship"), "- ship it");
    }

    #[test]
    fn an_endless_sentence_stops_between_words() {
        let text = format!("{0}needle {0}", "123456 ".repeat(200));
        let quote = widened("a.txt", &text, "needle");
        assert!((500..=2 * REACH + 6).contains(&quote.len()));
        assert!(quote.split(' ').all(|word| word.len() == 6));
    }

    #[test]
    fn no_figure_is_cut_and_a_row_stays_one_row() {
        let figure = "-193,961,000.00";
        for padding in 0..figure.len() {
            let text = format!("{0} needle{1} {0}", [figure; 40].join(" "), "s".repeat(padding));
            let quote = widened("a.txt", &text, "needle");
            assert!(quote.split(' ').all(|word| word == figure || word.starts_with("needle")), "{quote}");
        }
        let row = "应收款项融资\t12,894,284,000.00\t8,743,126,000.00\t47.48%\t主要是票据增加所致";
        assert_eq!(widened("a.pdf", &format!("{0}\n{row}\n{0}。", row.replace("47", "11")), "47.48%"), row);
    }
}
