//! Widens a match to whole sentences, so that "encrypted" cannot hide "not encrypted".

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

/// The most characters added on each side.
const REACH: usize = 300;

/// A line of at least this many columns may have been wrapped by an editor.
const WRAP_COLUMNS: usize = 40;

/// Logs, code and tables, where the unit of meaning is a line.
const LINE_EXTENSIONS: &[&str] = &[
    "log", "out", "err", "csv", "tsv", "json", "jsonl", "ndjson", "toml", "yaml", "yml", "ini", "cfg", "conf", "xml",
    "sql", "diff", "patch", "rs", "py", "js", "jsx", "mjs", "ts", "tsx", "vue", "go", "c", "h", "cc", "cpp", "hpp",
    "cs", "java", "kt", "scala", "swift", "rb", "php", "lua", "dart", "sh", "ps1", "bat", "css",
];

const NEGATIONS: &[&str] = &["not", "no", "never", "cannot", "without", "neither", "nor", "nobody", "none"];
const CHINESE_NEGATIONS: &[&str] = &["不", "未", "没", "没有", "无", "非", "禁止", "勿"];
const ABBREVIATIONS: &[&str] =
    &["Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Jr", "Sr", "No", "vs", "Fig", "Inc", "Ltd", "Corp", "Co"];

pub(crate) fn widen(name: &str, text: &str, found: Range<usize>) -> Range<usize> {
    let reach = reach_of(text, &found);
    let lines = |joins: fn(&str, &str) -> bool| lines_around(text, &found, &reach, joins);
    if is_line_based(name) {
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

pub(super) fn is_line_based(name: &str) -> bool {
    // Rotated logs are called `app.log.1`.
    let extension = name.split('.').skip(1).filter(|word| !word.starts_with(|c: char| c.is_ascii_digit())).last();
    extension.is_some_and(|extension| LINE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)))
}

/// As far as widening may go, without ending inside a word or a number.
fn reach_of(text: &str, found: &Range<usize>) -> Range<usize> {
    let is_word = |c: char| c.is_ascii_alphanumeric();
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

/// Whether the break between two lines falls inside a sentence.
fn is_wrapped(before: &str, after: &str) -> bool {
    if let (Some(before), Some(after)) = (before.strip_prefix('>'), after.strip_prefix('>')) {
        return is_wrapped(before.trim_start(), after.trim_start());
    }
    if ends_in_negation(before) {
        return true;
    }
    let closes =
        before.is_empty() || before.starts_with(['#', '|']) || before.ends_with([':', '：']) || ends_sentence(before);
    let columns: usize = before.chars().map(|c| if c.len_utf8() > 2 { 2 } else { 1 }).sum();
    !closes
        && !opens_record(after)
        && (after.starts_with(char::is_lowercase) || columns >= WRAP_COLUMNS || has_negation(before))
}

/// Whether a line starts like a list item, a heading, a speaker's turn or a log entry.
fn opens_record(line: &str) -> bool {
    let Some(word) = line.split_whitespace().next() else { return true };
    let head = &line[..line.floor_char_boundary(24)];
    word.starts_with(['#', '|', '-', '*', '+', '>', '[', '•'])
        || word.starts_with("```")
        || head.contains(": ")
        || head.contains('：')
        || (word.starts_with(|c: char| c.is_ascii_digit()) && word.contains(['.', ')', ':', '-', '/', '、']))
        || ["DEBUG", "INFO", "WARN", "ERROR"].iter().any(|level| word.starts_with(level))
}

fn ends_in_negation(line: &str) -> bool {
    line.rsplit(' ').next().is_some_and(is_negation)
        || CHINESE_NEGATIONS.iter().any(|negation| line.ends_with(negation))
}

fn has_negation(line: &str) -> bool {
    line.split(' ').any(is_negation) || CHINESE_NEGATIONS.iter().any(|negation| line.contains(negation))
}

fn is_negation(word: &str) -> bool {
    let word = word.trim_matches(['*', '_']);
    NEGATIONS.iter().any(|negation| word.eq_ignore_ascii_case(negation))
        || word.ends_with("n't")
        || word.ends_with("n’t")
}

fn ends_sentence(text: &str) -> bool {
    text.trim_end_matches(['"', '\'', ')', '*', '”', '’', '）', '」']).ends_with(['.', '!', '?', '。', '！', '？'])
}

fn sentences_around(text: &str, found: &Range<usize>, block: Range<usize>) -> Range<usize> {
    // The library ends a sentence at every line end.
    let unwrapped = text[block.clone()].replace(['\r', '\n'], " ");
    let mut sentences = block.clone();
    for (start, _) in
        unwrapped.split_sentence_bound_indices().filter(|(start, _)| !ends_in_abbreviation(&unwrapped[..*start]))
    {
        if block.start + start <= found.start {
            sentences.start = block.start + start;
        } else if block.start + start >= found.end {
            sentences.end = block.start + start;
            break;
        }
    }
    trimmed(text, sentences)
}

fn ends_in_abbreviation(text: &str) -> bool {
    let word = text.trim_end().strip_suffix('.').and_then(|rest| rest.rsplit([' ', '(']).next()).unwrap_or_default();
    let is_initials = word.split('.').all(|letter| letter.len() == 1 && letter.starts_with(char::is_alphabetic));
    is_initials || ABBREVIATIONS.contains(&word)
}

fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_start().len();
    start..start + text[range].trim().len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn widened<'a>(name: &str, text: &'a str, words: &str) -> &'a str {
        let start = text.find(words).unwrap();
        &text[widen(name, text, start..start + words.len())]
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
}
