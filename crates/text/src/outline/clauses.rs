//! Numbered clauses and chapters.

/// A longer line is a clause's text, and not its title.
const MAX_TITLE_CHARS: usize = 70;

const NAMED_LEVELS: [&[&str]; 4] = [
    &["part", "schedule", "annex", "appendix", "exhibit", "version", "release"],
    &["chapter", "item"],
    &["article", "note"],
    &["section", "clause", "§"],
];

/// The level and the title of the clause that `line` starts.
pub(super) fn clause<'a>(line: &'a str, previous: &str, is_markdown: bool) -> Option<(usize, &'a str)> {
    let words = line.trim_start_matches('*');
    let (level, rest) = chinese(words).or_else(|| {
        // Wrapped text may start a line with "Section 4" or "3.5".
        let follows_end = previous.len() < 50 || previous.ends_with(['.', ':', ';', '。', '：', '；']);
        let (level, rest) = named(words).or_else(|| numbered(words, previous, is_markdown && words == line))?;
        let goes_on =
            rest.trim_start().starts_with(|c: char| c.is_lowercase() || c.is_ascii_digit() || "%,万亿".contains(c));
        (follows_end && !goes_on).then_some((level, rest))
    })?;
    let number_end = line.len() - rest.len();
    let name = rest.trim_start_matches(['.', ':', '：', ' ']);
    let stop = name.find(". ").into_iter().chain(name.find(['。', '：', '，'])).min();
    let title_end = line.len() - name.len() + stop.unwrap_or(name.len());
    let is_sentence = stop.is_none() && name.ends_with(['.', ';', ',']) && name.split(' ').count() > 5;
    let is_title = !is_sentence && line[..title_end].chars().count() <= MAX_TITLE_CHARS;
    Some((level, line[..if is_title { title_end } else { number_end }].trim_end()))
}

/// How deep the clause lies that a paragraph starts, if its author typed a number such as 3.2 or 第三章.
pub fn numbered_level(paragraph: &str) -> Option<usize> {
    chinese(paragraph).or_else(|| numbered(paragraph, "", false)).map(|(level, _)| level)
}

/// 第三章, 第12条 and 一、.
fn chinese(line: &str) -> Option<(usize, &str)> {
    let is_numeral = |c: char| "一二三四五六七八九十百千零〇".contains(c);
    if line.starts_with(|c: char| c.is_ascii()) {
        return None;
    }
    let Some(number) = line.strip_prefix('第') else {
        let rest = line.trim_start_matches(is_numeral);
        return rest.strip_prefix('、').filter(|_| rest.len() < line.len()).map(|rest| (4, rest));
    };
    let unit = number.trim_start_matches(|c: char| is_numeral(c) || c.is_ascii_digit() || c == ' ');
    let units = [("编", 0), ("部分", 0), ("章", 1), ("节", 2), ("節", 2), ("条", 3), ("條", 3)];
    let (level, rest) = units.into_iter().find_map(|(word, level)| Some((level, unit.strip_prefix(word)?)))?;
    (unit.len() < number.len() && !rest.starts_with(['的', '规', '所', '第', '、'])).then_some((level, rest))
}

/// Article 5, PART II and Item 1A.
fn named(line: &str) -> Option<(usize, &str)> {
    let (word, number) = line
        .split_once([' ', '\u{A0}'])
        .filter(|(word, _)| word.len() <= 8 && !word.starts_with(char::is_lowercase))?;
    let level = NAMED_LEVELS.iter().position(|names| names.iter().any(|name| name.eq_ignore_ascii_case(word)))?;
    let number = number.trim_start();
    let rest = number.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.');
    let label = number[..number.len() - rest.len()].trim_end_matches('.');
    let is_number = label.starts_with(|c: char| c.is_ascii_digit())
        || (!label.is_empty() && label.bytes().all(|byte| b"IVXL".contains(&byte)))
        || (label.len() == 1 && label.starts_with(char::is_uppercase));
    is_number.then_some((level, rest))
}

/// "3.2 Notice", "12. Termination" and "1.45.0 (2024-03-01)".
fn numbered<'a>(line: &'a str, previous: &str, may_be_list: bool) -> Option<(usize, &'a str)> {
    let digits = line.strip_prefix('v').unwrap_or(line);
    let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = &digits[..digits.len() - rest.len()];
    let parts: Vec<_> = number.trim_end_matches('.').split('.').collect();
    if parts.len() > 5
        || parts.iter().any(|part| !(1..=3).contains(&part.len()))
        || rest.starts_with(|c: char| c.is_ascii_graphic())
    {
        return None;
    }
    let has_words = rest.contains(char::is_alphabetic);
    let is_clause = match parts.len() {
        1 => number.ends_with('.') && has_words && !may_be_list && (previous.is_empty() || rest.len() < 40),
        2 => has_words,
        _ => has_words || previous.is_empty(),
    };
    is_clause.then_some((4 + parts.len(), rest))
}
