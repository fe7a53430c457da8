//! The rules for where a sentence ends: at a stop, or at a line end that is no mere wrap.

use crate::is_unspaced;

/// A line of at least this many columns may have been wrapped by an editor.
const WRAP_COLUMNS: usize = 40;

const NEGATIONS: &[&str] = &["not", "no", "never", "cannot", "without", "neither", "nor", "nobody", "none"];
const CHINESE_NEGATIONS: &[&str] = &["不", "未", "没", "没有", "无", "非", "禁止", "勿"];
const ABBREVIATIONS: &[&str] =
    &["Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Jr", "Sr", "No", "vs", "Fig", "Inc", "Ltd", "Corp", "Co"];

/// The marks that may end a sentence.
pub const STOPS: [char; 8] = ['.', '!', '?', '。', '！', '？', '।', '؟'];

/// What may stand between a stop and the end of its sentence.
const CLOSERS: [char; 9] = ['"', '\'', ')', '*', '”', '’', '）', '」', '』'];

/// The length of the first sentence of `text`, if a stop ends it before the text does. Line ends count as spaces.
pub(super) fn first_stop(text: &str) -> Option<usize> {
    let mut from = 0;
    while let Some(offset) = text[from..].find(STOPS) {
        let (before, stop) = text.split_at(from + offset);
        let after = stop.trim_start_matches(STOPS).trim_start_matches(CLOSERS);
        from = text.len() - after.len();
        if is_sentence_end(before, stop, after) {
            return Some(from);
        }
    }
    None
}

fn is_sentence_end(before: &str, stop: &str, after: &str) -> bool {
    let Some(next) = after.trim_start().chars().next() else { return false };
    if !stop.starts_with(['.', '!', '?']) {
        return true;
    }
    let is_set_apart = after.starts_with(char::is_whitespace) || (is_unspaced(next) && !stop.starts_with('.'));
    let goes_on = next.is_lowercase() && !after.starts_with(['\r', '\n']);
    is_set_apart && !goes_on && !(stop.starts_with('.') && is_abbreviation_or_list_number(before))
}

fn is_abbreviation_or_list_number(before_stop: &str) -> bool {
    let (earlier, word) = before_stop.rsplit_once([' ', '\n', '(']).unwrap_or(("", before_stop));
    let is_initials = word.split('.').all(|letter| letter.len() == 1 && letter.starts_with(char::is_alphabetic));
    let is_number = !word.is_empty() && word.chars().all(|c| c.is_ascii_digit() || c == '.');
    is_initials || ABBREVIATIONS.contains(&word) || (is_number && !earlier.contains(char::is_alphanumeric))
}

/// Whether the break between two lines falls inside a sentence. Both are trimmed.
pub(super) fn is_wrapped(before: &str, after: &str) -> bool {
    if let (Some(before), Some(after)) = (before.strip_prefix('>'), after.strip_prefix('>')) {
        return is_wrapped(before.trim_start(), after.trim_start());
    }
    // Rows of a table. One tab may only follow a clause's number.
    if [before, after].iter().any(|line| line.matches('\t').nth(1).is_some()) {
        return false;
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

pub(super) fn ends_in_negation(line: &str) -> bool {
    line.rsplit(' ').next().is_some_and(is_negation)
        || CHINESE_NEGATIONS.iter().any(|negation| line.ends_with(negation))
}

/// Whether a line has a word such as "not", in English or Chinese.
pub fn has_negation(line: &str) -> bool {
    line.split(' ').any(is_negation) || CHINESE_NEGATIONS.iter().any(|negation| line.contains(negation))
}

fn is_negation(word: &str) -> bool {
    let word = word.trim_matches(['*', '_']);
    NEGATIONS.iter().any(|negation| word.eq_ignore_ascii_case(negation))
        || word.ends_with("n't")
        || word.ends_with("n’t")
}

pub(super) fn ends_sentence(text: &str) -> bool {
    text.trim_end_matches(CLOSERS).ends_with(STOPS)
}
