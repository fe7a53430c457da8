//! Makes room for every exact match, by sending some lines around each in place of its whole passage.

use std::ops::Range;

use super::matches::Phrase;
use super::queue::{Queue, Wanted};
use crate::Selected;
use crate::load::Corpus;
use crate::split::MARKER_CHARS;

/// The bytes on each side of a match. The widest that fits is used.
const MARGINS: [usize; 4] = [400, 280, 200, 150];

/// One way to divide what may be sent. Sizes are compared with bytes, which are never fewer than characters.
#[derive(Clone, Copy)]
pub(super) struct Room {
    /// The most that the windows may take.
    pub windows: usize,
    /// The best passages go before the windows for as long as both together stay within this.
    pub with_passages: usize,
}

/// Some neighbouring matches, and the text around them.
struct Window {
    source: usize,
    matches: Range<usize>,
    range: Range<usize>,
}

/// The order in which to send: the best passages, a window for each match, and then the other passages.
///
/// `rooms` are tried from the smallest to the largest. A phrase whose matches fit in none is left to the ranking.
pub(super) fn arrange(
    ranked: Vec<Selected>,
    phrases: &[Phrase],
    rooms: &[Room],
    queue: &Queue,
    corpus: &Corpus,
) -> Vec<Wanted> {
    let cost =
        |source: usize, range: &Range<usize>| range.len().saturating_add(corpus.name(source).len() + MARKER_CHARS);
    let total = |windows: &[Window]| windows.iter().map(|window| cost(window.source, &window.range)).sum::<usize>();
    let first_fit = |matches: &[(usize, Range<usize>)]| {
        let mut choices = rooms.iter().flat_map(|room| MARGINS.map(|margin| (*room, margin)));
        choices.find_map(|(room, margin)| {
            let windows = around(matches, margin);
            (total(&windows) <= room.windows).then_some((windows, room.with_passages))
        })
    };

    let largest_room = rooms.last().map_or(0, |room| room.windows);
    let may_fit = |phrase: &&Phrase| !phrase.is_too_common() && phrase.found() <= largest_room;
    let mut rarest_first: Vec<_> = phrases.iter().filter(may_fit).collect();
    rarest_first.sort_by_cached_key(|phrase| phrase.found());
    let (mut chosen, mut windows, mut room) = (Vec::new(), Vec::new(), 0);
    for phrase in rarest_first {
        let mut matches = chosen.clone();
        for (&source, ranges) in &phrase.matches {
            let unsent = ranges.iter().filter(|range| !queue.has_taken(source, range));
            matches.extend(unsent.map(|range| (source, range.clone())));
        }
        matches.sort_by_key(|(source, range)| (*source, range.start));
        if let Some(fit) = first_fit(&matches) {
            (chosen, (windows, room)) = (matches, fit);
        }
    }

    let (mut used, mut leading) = (total(&windows), 0);
    for Selected { source, range } in &ranked {
        let of_source = windows.iter().filter(|window| window.source == *source);
        let shared = of_source.map(|window| window.range.start.max(range.start)..window.range.end.min(range.end));
        used = used.saturating_add(cost(*source, range) - shared.map(|shared| shared.len()).sum::<usize>());
        if used > room {
            break;
        }
        leading += 1;
    }
    let mut order: Vec<_> = ranked.into_iter().map(Wanted::from).collect();
    let windows =
        windows.into_iter().map(|Window { source, matches, range }| Wanted { source, range, matches: Some(matches) });
    order.splice(leading..leading, windows);
    order
}

/// `matches` are in order. Those whose windows would touch share one.
fn around(matches: &[(usize, Range<usize>)], margin: usize) -> Vec<Window> {
    let mut windows: Vec<Window> = Vec::new();
    for (source, found) in matches {
        let range = found.start.saturating_sub(margin)..found.end + margin;
        match windows.last_mut() {
            Some(last) if last.source == *source && range.start <= last.range.end => {
                last.matches.end = last.matches.end.max(found.end);
                last.range.end = last.range.end.max(range.end);
            }
            _ => windows.push(Window { source: *source, matches: found.clone(), range }),
        }
    }
    windows
}

/// `range` narrowed to whole lines, or else to whole words, without losing any of `matches`.
pub(super) fn trimmed(text: &str, range: Range<usize>, matches: &Range<usize>) -> Range<usize> {
    // The file may have changed since it was counted.
    let (Some(before), Some(after)) = (text.get(range.start..matches.start), text.get(matches.end..range.end)) else {
        return range;
    };
    let first_break = before.find('\n').or_else(|| before.find(' ')).filter(|_| range.start > 0);
    let last_break = after.rfind('\n').or_else(|| after.rfind(' ')).filter(|_| range.end < text.len());
    first_break.map_or(range.start, |at| range.start + at + 1)..last_break.map_or(range.end, |at| matches.end + at + 1)
}
