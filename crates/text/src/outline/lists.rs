//! The words that lead into a list, as "The following are not supported:" does.

use std::ops::Range;

use crate::sentences;

use super::{Line, Role, Tree, lines};

/// How far back the sentence of a lead-in is looked for.
const REACH_BYTES: usize = 600;

/// What the items of one list have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Style {
    indent: usize,
    marker: Marker,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Marker {
    Bullet,
    /// `1.` or `1、`.
    Number,
    /// `(a)`, `1)` or `（一）`.
    Bracket,
}

pub(super) fn read(text: &str, lists: &mut Tree) {
    let mut open: Vec<Style> = Vec::new();
    // The last paragraph or item as far as it has been read, and its style if it is an item.
    let (mut block, mut block_style) = (0..0, None);
    let mut previous = Line::default();
    for line in lines(text) {
        let before = std::mem::replace(&mut previous, line);
        if line.is_blank() {
            continue;
        }
        let (words, indent) = (line.text.trim(), line.indent());
        let item = item(words).map(|(marker, said)| (Style { indent, marker }, said));
        let is_wrapped = item.is_none() && !before.is_blank() && words.starts_with(char::is_lowercase);
        let style = item.map(|(style, _)| style);

        let is_inner = |style: &Style| block_style.is_none_or(|outer: Style| outer != *style && outer.indent <= indent);
        if let Some(style) = style.filter(|style| is_inner(style) && ends_in_colon(&text[block.clone()])) {
            lists.open(Role::LeadIn, open.len(), line.start, last_sentence(text, &block));
            open.push(style);
        }
        while open.last().is_some_and(|list| !is_wrapped && indent <= list.indent && Some(*list) != style) {
            open.pop();
            lists.close(open.len(), line.start);
        }

        let follows_item = block_style.is_some_and(|item| indent <= item.indent && !is_wrapped);
        if item.is_some() || follows_item || before.is_blank() || before.text.starts_with(['#', '|', '=', '`']) {
            (block, block_style) = (line.range_of(item.map_or(words, |(_, said)| said)), style);
        }
        block.end = line.trimmed().end;
    }
}

/// The marker that starts a line, and the words after it.
fn item(line: &str) -> Option<(Marker, &str)> {
    let typed = line.strip_prefix(['-', '*', '+']).filter(|said| said.starts_with([' ', '\t']));
    if let Some(said) = typed.or_else(|| line.strip_prefix(['•', '·', '●', '◦', '▪'])) {
        return Some((Marker::Bullet, said.trim_start()));
    }
    let label = line.strip_prefix(['(', '（']).unwrap_or(line);
    let (length, mark) = label.char_indices().take(4).find(|(_, c)| !c.is_alphanumeric())?;
    let (label, said) = (&label[..length], &label[length + mark.len_utf8()..]);
    let is_number =
        !label.is_empty() && label.chars().all(|c| c.is_ascii_digit() || "一二三四五六七八九十".contains(c));
    let is_letter = label.len() == 1 || (length > 0 && label.chars().all(|c| "ivx".contains(c)));
    let marker = match mark {
        ')' | '）' if is_number || is_letter => Marker::Bracket,
        '.' | '、' if is_number && !said.starts_with(|c: char| c.is_ascii_digit()) => Marker::Number,
        _ => return None,
    };
    Some((marker, said.trim_start()))
}

fn ends_in_colon(words: &str) -> bool {
    words.trim_end_matches(['*', '_']).ends_with([':', '：'])
}

fn last_sentence(text: &str, block: &Range<usize>) -> Range<usize> {
    let start = text.ceil_char_boundary(block.end.saturating_sub(REACH_BYTES)).max(block.start);
    let unwrapped = text[start..block.end].replace('\n', " ");
    let last = unwrapped.floor_char_boundary(unwrapped.len().saturating_sub(1));
    start + sentences::widen(&unwrapped, last..unwrapped.len(), false).start..block.end
}
