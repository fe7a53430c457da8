//! What a worker is shown for one look.

use std::fmt::Write;

use delegate_text::FileType;

use crate::split::MARKER_CHARS;
use crate::{Block, Computed, Passage};

/// What a line's number takes.
pub(super) const NUMBER_CHARS: usize = 6;

/// What one look found, or something else that a worker is shown while it looks around.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sight {
    /// The look in a few words.
    pub title: String,
    /// What we say of it. The first line sums it up.
    pub note: String,
    /// The text that it found.
    pub passages: Vec<Passage>,
    /// The figures that we counted for it, which an answer may give without a quote.
    pub counts: Vec<usize>,
    /// The result of a query or a comparison.
    pub computed: Option<Computed>,
    /// Whether it was refused, or found nothing.
    pub is_empty: bool,
    /// Whether prose gets line numbers too, as code always does.
    pub(super) numbers_prose: bool,
}

impl Sight {
    /// Passages, and what we say of them.
    pub fn new(title: impl Into<String>, note: impl Into<String>, passages: Vec<Passage>) -> Self {
        Self { title: title.into(), note: note.into(), passages, ..Self::default() }
    }

    /// About how many characters of a call it takes.
    pub fn chars(&self) -> usize {
        let blocks = self.blocks().into_iter();
        blocks.map(|block| block.name.chars().count() + block.text.chars().count() + MARKER_CHARS).sum()
    }

    /// The note, and then the passages, as a chat model reads them.
    pub fn blocks(&self) -> Vec<Block> {
        let mut blocks = vec![Block { is_source: false, name: self.title.clone(), text: self.note.clone() }];
        for of_source in self.passages.chunk_by(|one, next| one.name() == next.name()) {
            let name = of_source[0].name().to_owned();
            let block = |text| Block { is_source: true, name: name.clone(), text };
            if self.numbers_prose || FileType::of(&name).is_code() {
                blocks.push(block(numbered(of_source)));
            } else {
                blocks.extend(of_source.iter().map(|passage| block(passage.context() + passage.text())));
            }
        }
        blocks
    }
}

/// The lines of some passages of one source, each passage below the titles that it stands under.
fn numbered(passages: &[Passage]) -> String {
    let (mut text, mut last_line) = (String::new(), 0);
    for passage in passages {
        let first_line = passage.lines().0;
        // Passages need not come in order.
        last_line = if first_line <= last_line { 0 } else { last_line };
        for title in passage.titles_above() {
            let line = title.lines().0;
            if last_line < line && line < first_line {
                let _ = writeln!(text, "{line}| {} …", title.text());
                last_line = line;
            }
        }
        let (before, after) =
            (&passage.source.text()[..passage.range.start], &passage.source.text()[passage.range.end..]);
        let mut lead_in = if before.is_empty() || before.ends_with('\n') { "" } else { "…" };
        for (line, number) in passage.text().lines().zip(first_line..) {
            let _ = writeln!(text, "{number}| {}{line}", std::mem::take(&mut lead_in));
            last_line = number;
        }
        if !after.is_empty() && !after.starts_with('\n') && !passage.text().ends_with('\n') {
            text.pop();
            text.push_str("…\n");
        }
    }
    text.pop();
    text
}

/// What a passage takes of a call.
pub(super) fn cost(passage: &Passage) -> usize {
    let lines: usize = passage.text().lines().map(|line| line.chars().count() + NUMBER_CHARS).sum();
    lines + passage.name().len() + MARKER_CHARS
}

/// The first lines of a passage that fit in `room`, or else the start of its first line.
pub(super) fn clipped(passage: &Passage, room: usize) -> Passage {
    let (text, mut room) = (passage.text(), room.saturating_sub(passage.name().len() + MARKER_CHARS));
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        let Some(left) = room.checked_sub(line.chars().take(room + 1).count() + NUMBER_CHARS - 1) else { break };
        (room, length) = (left, length + line.len());
    }
    if length == 0 {
        length = text.char_indices().nth(room.saturating_sub(NUMBER_CHARS)).map_or(text.len(), |(at, _)| at);
    }
    passage.with_range(passage.range.start..passage.range.start + length)
}
