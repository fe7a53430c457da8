//! Subtitles, whose sentences run over cues with a number and a timing between them.

use std::ops::Range;

use crate::sentences;

use crate::outline::speaker;

/// How far round a match its cues are looked for.
const REACH_BYTES: usize = 600;

/// How many lines of speech are added on each side. Where there are no stops to tell a sentence by, it is one.
const MAX_ADDED_LINES: usize = 4;

/// Whether a line is like `00:00:01,000 --> 00:00:02,000`.
pub(crate) fn is_timing(line: &str) -> bool {
    let after_time = line.trim_start_matches(|c: char| c.is_ascii_digit() || ":,.".contains(c));
    line.len() - after_time.len() >= "00:00.000".len() && after_time.starts_with(" --> ")
}

/// Whether the line above a timing is the cue's number or identifier.
pub(crate) fn is_cue_name(line: &str) -> bool {
    line.trim_end().bytes().all(|byte| byte.is_ascii_graphic()) && line.contains(|c: char| c.is_ascii_digit())
}

/// The text without the numbers of its cues, which support no figure. `None` if it has no cues.
pub(crate) fn without_cue_names(text: &str) -> Option<String> {
    let lines: Vec<_> = Some(text).filter(|text| text.contains(" --> "))?.split_inclusive('\n').collect();
    Some((0..lines.len()).filter(|line| !names_cue(&lines, *line)).map(|line| lines[line]).collect())
}

fn names_cue(lines: &[&str], line: usize) -> bool {
    lines.get(line + 1).is_some_and(|next| is_timing(next)) && is_cue_name(lines[line])
}

/// The whole sentences that hold `words`, if they stand among cues.
pub(super) fn sentence_around(text: &str, words: &Range<usize>) -> Option<Range<usize>> {
    let spoken = spoken_lines(text, words)?;
    let first = spoken.iter().position(|line| line.end > words.start)?;
    let last = spoken.iter().rposition(|line| line.start < words.end).filter(|last| first <= *last)?;
    let said: Vec<_> = spoken.iter().map(|line| &text[line.clone()]).collect();
    let most = if said.iter().any(|line| ends_sentence(line)) { MAX_ADDED_LINES } else { 1 };
    let goes_on = |line: &usize| {
        let (before, after) = (said[line - 1], said[*line]);
        let is_new_voice = after.starts_with('-') || speaker(after).is_some_and(|name| Some(name) != speaker(before));
        !ends_sentence(before) && !is_new_voice
    };
    let earlier = (1..=first).rev().take(most).take_while(goes_on).count();
    let later = (last + 1..said.len()).take(most).take_while(goes_on).count();

    // The same bytes on one line, with spaces for all that is not spoken.
    let (start, mut prose) = (spoken[first - earlier].start, String::new());
    for line in &spoken[first - earlier..=last + later] {
        prose.extend(std::iter::repeat_n(' ', line.start - start - prose.len()));
        prose.push_str(&text[line.clone()]);
    }
    let sentence =
        sentences::widen(&prose, words.start.saturating_sub(start)..prose.len().min(words.end - start), false);
    Some(words.start.min(start + sentence.start)..words.end.max(start + sentence.end))
}

/// The whole lines of speech near `words`. `None` if no cue is near.
fn spoken_lines(text: &str, words: &Range<usize>) -> Option<Vec<Range<usize>>> {
    let mut at = text.floor_char_boundary(words.start.saturating_sub(REACH_BYTES));
    let near = &text[at..text.floor_char_boundary(words.end + REACH_BYTES)];
    let lines: Vec<_> = Some(near).filter(|near| near.contains(" --> "))?.split_inclusive('\n').collect();
    let (mut spoken, mut is_in_cue) = (Vec::new(), false);
    for (number, line) in lines.iter().enumerate() {
        let is_whole = line.ends_with('\n') || at + line.len() == text.len();
        let is_speech = is_in_cue && is_whole && !is_timing(line) && !names_cue(&lines, number);
        is_in_cue = is_timing(line) || (is_speech && !line.trim().is_empty());
        if is_in_cue && is_speech {
            spoken.push(at..at + line.trim_end().len());
        }
        at += line.len();
    }
    Some(spoken)
}

fn ends_sentence(line: &str) -> bool {
    let said = line.strip_suffix('>').and_then(|rest| rest.rsplit_once("</")).map_or(line, |(said, _)| said);
    said.trim_end_matches(['"', '\'', '”', '’', '」']).ends_with(['.', '!', '?', '。', '！', '？', ']', ')', '♪'])
}
