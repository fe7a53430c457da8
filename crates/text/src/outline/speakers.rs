//! Who speaks in a transcript or a chat.

use std::collections::HashSet;

const MAX_NAME_BYTES: usize = 48;

/// These start a line as a name does.
const LABELS: &[&str] = &[
    "note",
    "warning",
    "example",
    "examples",
    "todo",
    "tip",
    "important",
    "see",
    "usage",
    "date",
    "subject",
    "title",
    "default",
    "error",
    "returns",
    "source",
    "attendees",
    "present",
    "注意",
    "注",
    "例如",
    "说明",
    "备注",
    "时间",
    "日期",
];

/// Whether several people take turns.
pub(super) fn is_transcript(text: &str) -> bool {
    let (mut names, mut turns, mut lines) = (HashSet::new(), 0, 0);
    let mut above = None;
    for line in super::lines(text).map(|line| line.text.trim()).filter(|line| !line.is_empty()).take(2_000) {
        lines += 1;
        // A name and a time with no words below them are a line of a timetable.
        let timed = before_time(line);
        let spoken_by = std::mem::replace(&mut above, timed).filter(|_| timed.is_none());
        if let Some(name) = spoken_by.or_else(|| before_colon(line)) {
            names.insert(name);
            turns += 1;
        }
    }
    let is_dense = turns * 3 >= lines;
    let has_regulars = turns >= 2 * names.len() && turns * 30 >= lines;
    names.len() >= 2 && (is_dense || has_regulars)
}

/// Whose turn a line starts.
pub(crate) fn speaker(line: &str) -> Option<&str> {
    before_colon(line).or_else(|| before_time(line))
}

/// The name in a line such as "Ann Lee   0:03", "Ann [10:32 AM]" or "张三 2026-03-01 09:15:02".
fn before_time(line: &str) -> Option<&str> {
    let line = Some(line).filter(|line| line.len() <= 2 * MAX_NAME_BYTES)?.trim_end_matches([')', '）', ']', '*']);
    let line = line.strip_suffix("AM").or(line.strip_suffix("PM")).unwrap_or(line).trim_end();
    let rest = line.trim_end_matches(|c: char| c.is_ascii_digit() || ":.".contains(c));
    let (hours, minutes) = line[rest.len()..].split_once(':')?;
    let rest = rest.trim_end();
    let dateless = rest.trim_end_matches(|c: char| c.is_ascii_digit() || "-/年月日".contains(c));
    // "Speaker 2" keeps its number.
    let name = if rest.len() - dateless.len() >= "1/1/26".len() { dateless } else { rest };
    let name = name.trim_matches(|c: char| c.is_whitespace() || "*([（".contains(c));
    ((1..=2).contains(&hours.len()) && minutes.len() >= 2 && is_name(name)).then_some(name)
}

/// The name in "Ann: …", "[00:12] Ann: …", "**Ann** (00:12): …" and "张三：…".
fn before_colon(line: &str) -> Option<&str> {
    let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || "[]():./-* ".contains(c));
    if let Some(voice) = line.strip_prefix("<v ") {
        return voice.split_once('>').map(|(name, _)| name);
    }
    memchr::memchr2(b':', "：".as_bytes()[0], line.as_bytes())?;
    let head = &line[..line.floor_char_boundary(MAX_NAME_BYTES)];
    let (name, rest) = line.split_at(head.find([':', '：', '(', '（', '['])?);
    let after_time = rest.trim_start_matches(['(', '（', '[']);
    let rest = if after_time.len() < rest.len() { after_time.split_once([')', '）', ']'])?.1 } else { rest };
    let said = rest.trim_start_matches('*').strip_prefix([':', '：'])?;
    let name = name.trim_end_matches(['*', ' ']);
    let is_set_apart =
        !said.starts_with(|c: char| c.is_ascii_digit() || c == '/' || c == ':') || rest.starts_with('：');
    (is_set_apart && is_name(name)).then_some(name)
}

fn is_name(name: &str) -> bool {
    let is_name_word =
        |word: &str| !word.starts_with(char::is_lowercase) || ["de", "van", "von", "bin", "da"].contains(&word);
    name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || " .'-_·".contains(c))
        && name.split(' ').count() <= 4
        && name.split(' ').all(is_name_word)
        && name.chars().filter(|c| c.len_utf8() > 2).count() <= 8
        && !LABELS.iter().any(|label| label.eq_ignore_ascii_case(name))
}
