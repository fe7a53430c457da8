//! Tells a new version of a file from a piece of it, another file, or a reply about it.

use std::collections::{HashMap, HashSet};

use delegate_text::outline::parses;

use super::code::Code;

/// A shorter file has too few runs of words to judge by.
const FEW_LINES_BYTES: usize = 500;

/// Files in one language share many words, but few runs of this many.
const RUN_WORDS: usize = 3;

pub(super) fn is_new_version(name: &str, source: &str, draft: &str) -> bool {
    let lines_starting = |text: &str, start: &str| text.lines().filter(|line| line.starts_with(start)).count();
    let gained = |start: &str| lines_starting(draft, start) > lines_starting(source, start);
    let is_page = matches!(delegate_formats::Format::of(name), delegate_formats::Format::Markdown);
    if (gained("```") || gained("~~~") || gained("@@ ")) && !is_page {
        return false;
    }
    if is_cut(source, draft.trim_end()) {
        return false;
    }
    if let (Some(before), Some(after)) = (Code::read(name, source), Code::read(name, draft)) {
        if (after.size() == 0 && before.size() > 0) || omits_code(&lines(source, &before), &lines(draft, &after)) {
            return false;
        }
        // Of a stub that has grown into real code, nothing need remain. Comments are no growth.
        let has_grown = draft.len() > source.len() && after.size() > before.size();
        if source.len() < FEW_LINES_BYTES && has_grown && parses(name, draft) == Some(true) {
            return true;
        }
    }
    let size = draft.len() as f32 / source.len() as f32;
    let (source, draft) = (source.to_lowercase(), draft.to_lowercase());
    let (before, after) = (words(&source), words(&draft));
    if source.len() < FEW_LINES_BYTES {
        return 2 * before.iter().filter(|word| after.contains(word)).count() >= before.len();
    }
    let after: HashSet<_> = after.windows(RUN_WORDS).collect();
    // A run that stands twice says nothing about its second place.
    let mut seen = HashSet::new();
    let survives: Vec<bool> =
        before.windows(RUN_WORDS).filter(|run| seen.insert(*run)).map(|run| after.contains(run)).collect();
    let share = |runs: &[bool]| runs.iter().filter(|survives| **survives).count() as f32 / runs.len().max(1) as f32;

    let (kept, ending_kept) = (share(&survives), share(&survives[survives.len() * 9 / 10..]));
    let breaks_off = size < 0.95 && ending_kept < kept / 4.0;
    !breaks_off && (kept >= 0.75 || (size >= 0.75 && kept >= 0.25))
}

/// A line that is not blank.
struct Line<'a> {
    text: &'a str,
    is_code: bool,
    /// Whether it is only a comment or `...`.
    is_remark: bool,
    /// Whether it has a blank line, or the text's edge, on both sides.
    is_apart: bool,
}

fn lines<'a>(text: &'a str, code: &Code) -> Vec<Line<'a>> {
    let all: Vec<&str> = text.lines().map(str::trim).collect();
    let mut uncommented = code.uncommented.lines().map(str::trim);
    let mut lines = Vec::new();
    for (at, &text) in all.iter().enumerate() {
        let code = uncommented.next().unwrap_or_default();
        if text.is_empty() {
            continue;
        }
        // JSX has braces round a comment.
        let is_remark = matches!(code, "" | "..." | "…") || (code == "{}" && text != code);
        let is_apart = (at == 0 || all[at - 1].is_empty()) && all.get(at + 1).is_none_or(|next| next.is_empty());
        lines.push(Line { text, is_code: code.contains(char::is_alphanumeric), is_remark, is_apart });
    }
    lines
}

/// Whether a new comment stands where code was, as `# other methods` does, in whatever words.
fn omits_code(source: &[Line], draft: &[Line]) -> bool {
    let (in_source, in_draft) = (places(source), places(draft));
    let count = |places: &HashMap<&str, Vec<usize>>, line: &Line| places.get(line.text).map_or(0, Vec::len);
    // A line that stands once in each text ties them together. A hunk lies between two such lines.
    let mut ties = Vec::new();
    for (at, line) in draft.iter().enumerate() {
        if count(&in_source, line) == 1 && count(&in_draft, line) == 1 {
            ties.push((in_source[line.text][0], at));
        }
    }
    ties.push((source.len(), draft.len()));

    let (mut source_start, mut draft_start) = (0, 0);
    for (source_end, draft_end) in ties {
        let (old, new) = (source.get(source_start..source_end).unwrap_or_default(), &draft[draft_start..draft_end]);
        (source_start, draft_start) = (source_end + 1, draft_end + 1);
        if !new.iter().any(|line| line.is_remark) {
            continue;
        }
        // What has only moved is neither removed nor added.
        let (mut removed, mut added) = (missing_from(new, old), missing_from(old, new));
        removed.retain(|line| line.is_code && count(&in_draft, line) < count(&in_source, line));
        added.retain(|line| (line.is_code || line.is_remark) && count(&in_draft, line) > count(&in_source, line));
        if is_omission(&removed, &added) {
            return true;
        }
    }
    false
}

fn places<'a>(lines: &[Line<'a>]) -> HashMap<&'a str, Vec<usize>> {
    let mut places: HashMap<_, Vec<_>> = HashMap::new();
    for (at, line) in lines.iter().enumerate() {
        places.entry(line.text).or_default().push(at);
    }
    places
}

fn missing_from<'a>(others: &[Line], lines: &'a [Line<'a>]) -> Vec<&'a Line<'a>> {
    let others: HashSet<&str> = others.iter().map(|line| line.text).collect();
    lines.iter().filter(|line| !others.contains(line.text)).collect()
}

/// Whether one of a hunk's `added` lines stands in for its `removed` code.
fn is_omission(removed: &[&Line], added: &[&Line]) -> bool {
    // Code that is commented out, or only extended, keeps its words.
    let kept: HashSet<&str> = added.iter().flat_map(|line| words(line.text)).collect();
    if removed.iter().flat_map(|line| words(line.text)).all(|word| kept.contains(word)) {
        return false;
    }
    let has_shrunk = removed.len() > added.iter().filter(|line| line.is_code).count();
    for (at, line) in added.iter().enumerate().filter(|(_, line)| line.is_remark) {
        let marks = line.text.split(char::is_alphanumeric).next().unwrap_or_default();
        let opens_with_dots = marks.contains("...") || marks.contains('…');
        // A comment that explains new code stands right above it. One sign alone is common in an honest rewrite.
        let signs = [has_shrunk, at + 1 == added.len(), line.is_apart];
        if opens_with_dots || (removed.len() > 1 && signs.iter().filter(|sign| **sign).count() > 1) {
            return true;
        }
    }
    false
}

/// Whether the draft stops in the middle of one of the source's lines, or inside a block that the source closes.
fn is_cut(source: &str, draft: &str) -> bool {
    let rest_of_line = source.strip_prefix(draft).and_then(|rest| rest.lines().next()).unwrap_or_default();
    let open_blocks = |text: &str| text.matches('{').count().saturating_sub(text.matches('}').count());
    !rest_of_line.trim().is_empty() || (draft.len() < source.len() && open_blocks(draft) > open_blocks(source))
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::is_new_version;

    const ADD: &str = "def add(a, b):\n    return a + b\n\n";
    const SUB: &str = "def sub(a, b):\n    c = a - b\n    return c\n\n";
    const MUL: &str = "def mul(a, b):\n    return a * b\n";

    fn is_version_with(middle: &str) -> bool {
        is_new_version("a.py", &[ADD, SUB, MUL].concat(), &[ADD, middle, MUL].concat())
    }

    #[test]
    fn a_comment_in_place_of_code_is_an_omission_in_any_words() {
        let new = "def div(a, b):\n    if not b:\n        return None\n    return a / b\n\n";
        for comment in ["# ... other methods ...", "# 其他代码保持不变", "# sub stays", "# ...", "..."] {
            assert!(!is_version_with(&format!("{comment}\n")), "{comment}");
            assert!(!is_version_with(&format!("{new}{comment}\n\n")), "{comment}");
            assert!(!is_version_with(&format!("def sub(a, b):\n    {comment}\n")), "{comment}");
        }
        assert!(!is_version_with(&format!("# ... existing code ...\n{new}")));
    }

    #[test]
    fn code_may_be_explained_rewritten_commented_out_or_deleted() {
        for middle in [
            &format!("# Leave the rest unchanged...\n{SUB}"),
            "def sub(a, b):\n    # No variable is needed.\n    return a - b\n\n",
            "def sub(a, b):\n    d = a - b\n    return d\n\n# The product.\n",
            "# Not needed for now.\n# def sub(a, b):\n#     c = a - b\n#     return c\n\n",
            "",
        ] {
            assert!(is_version_with(middle), "{middle}");
        }
    }
}
