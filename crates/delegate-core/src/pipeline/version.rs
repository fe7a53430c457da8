//! Tells a new version of a file from a piece of it, another file, or a reply about it.

use std::collections::HashSet;

use delegate_text::outline::parses;

use super::code::Code;

/// A shorter file has too few runs of words to judge by.
const FEW_LINES_BYTES: usize = 500;

/// Files in one language share many words, but few runs of this many.
const RUN_WORDS: usize = 3;

/// A longer comment explains code, and stands in for none.
const MAX_OMISSION_WORDS: usize = 10;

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
        if (after.size() == 0 && before.size() > 0) || omissions(&after) > omissions(&before) {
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

/// How many comments stand in for code that was left out, as `# ... rest unchanged ...` does.
fn omissions(code: &Code) -> usize {
    let is_omission = |comment: &&&str| {
        let comment = comment.to_lowercase();
        let has_any = |marks: &[&str]| marks.iter().any(|mark| comment.contains(mark));
        let names_the_rest = has_any(&[" rest ", "remaining", "existing code", "其余"]);
        let says_it_stays = has_any(&["unchanged", "the same", "as before", "omitted", "不变", "省略"]);
        let signs = [names_the_rest, says_it_stays, has_any(&["...", "…"])];
        words(&comment).len() <= MAX_OMISSION_WORDS && signs.iter().filter(|sign| **sign).count() >= 2
    };
    code.comments.iter().filter(is_omission).count()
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
