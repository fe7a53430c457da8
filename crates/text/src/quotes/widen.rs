//! Widens a match to whole sentences, so that "encrypted" cannot hide "not encrypted".

use std::ops::Range;

use crate::sentences;

use super::cues;
use crate::markup::after_comment_leader;

/// A little more than the splitter ever adds.
const REACH_BYTES: usize = 1_300;

/// The sentences of `text` that hold `words`. In a text that is line based, the lines that do.
pub fn widen(text: &str, words: Range<usize>, is_line_based: bool) -> Range<usize> {
    if !is_line_based && let Some(sentence) = cues::sentence_around(text, &words) {
        return sentence;
    }
    let lines = sentences::widen(text, words.clone(), is_line_based);
    let is_comment = is_line_based && text[lines.clone()].lines().all(|line| after_comment_leader(line).is_some());
    if is_comment { in_comment(text, lines, &words) } else { lines }
}

/// A comment in code is prose, whose sentences run over its lines.
fn in_comment(text: &str, lines: Range<usize>, words: &Range<usize>) -> Range<usize> {
    let start = text.floor_char_boundary(lines.start.saturating_sub(REACH_BYTES));
    let end = text.floor_char_boundary(lines.end + REACH_BYTES);
    // The same bytes, with spaces for leaders and empty lines for code.
    let mut prose = String::with_capacity(end - start);
    for line in text[start..end].split_inclusive('\n') {
        let comment = after_comment_leader(line).unwrap_or(if line.ends_with('\n') { "\n" } else { "" });
        prose.extend(std::iter::repeat_n(' ', line.len() - comment.len()));
        prose.push_str(comment);
    }
    let sentence = sentences::widen(&prose, words.start - start..words.end - start, false);
    // A sentence that starts its line keeps the leader.
    let line_start = prose[..sentence.start].rfind('\n').map_or(0, |end| end + 1);
    let is_first = prose[line_start..sentence.start].trim().is_empty();
    let leader = text.len() - text[start + line_start..].trim_start().len();
    let wider = (if is_first { leader } else { start + sentence.start }).min(lines.start)
        ..(start + sentence.end).max(lines.end);
    if text.get(wider.clone()).is_some() { wider } else { lines }
}
