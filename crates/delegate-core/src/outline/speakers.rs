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
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()).take(2_000) {
        lines += 1;
        if let Some(name) = speaker(line) {
            names.insert(name);
            turns += 1;
        }
    }
    let is_dense = turns * 3 >= lines;
    let has_regulars = turns >= 2 * names.len() && turns * 30 >= lines;
    names.len() >= 2 && (is_dense || has_regulars)
}

/// The name in "Ann: …", "[00:12] Ann: …", "**Ann** (00:12): …" and "张三：…".
pub(super) fn speaker(line: &str) -> Option<&str> {
    let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || "[]():./-* ".contains(c));
    if let Some(voice) = line.strip_prefix("<v ") {
        return voice.split_once('>').map(|(name, _)| name);
    }
    let head = &line[..line.floor_char_boundary(MAX_NAME_BYTES)];
    let (name, rest) = line.split_at(head.find([':', '：', '(', '（', '['])?);
    let after_time = rest.trim_start_matches(['(', '（', '[']);
    let rest = if after_time.len() < rest.len() { after_time.split_once([')', '）', ']'])?.1 } else { rest };
    let said = rest.trim_start_matches('*').strip_prefix([':', '：'])?;
    let name = name.trim_end_matches(['*', ' ']);

    let is_name_word =
        |word: &str| !word.starts_with(char::is_lowercase) || ["de", "van", "von", "bin", "da"].contains(&word);
    let is_name = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || " .'-_·".contains(c))
        && name.split(' ').count() <= 4
        && name.split(' ').all(is_name_word)
        && name.chars().filter(|c| c.len_utf8() > 2).count() <= 8;
    let is_set_apart =
        !said.starts_with(|c: char| c.is_ascii_digit() || c == '/' || c == ':') || rest.starts_with('：');
    (is_name && is_set_apart && !LABELS.iter().any(|label| label.eq_ignore_ascii_case(name))).then_some(name)
}
