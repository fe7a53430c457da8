//! The whole spans that come back with an answer. The worker points, and we copy.

use crate::display::{one_line, shortened};
use crate::{Located, Outcome, Passage, Shown, place};

/// The most spans of one draft that are looked up.
pub(super) const MAX_SPANS: usize = 40;

/// What a reply adds to a span: for its heading, and for each line's number.
const HEADING_BYTES: usize = 100;
pub(super) const NUMBER_BYTES: usize = 6;

/// What the worker saw of a span such as `src/a.py:10-40`, and whether that is all of it.
pub(super) fn seen_of(span: &str, seen: &[Passage]) -> (Vec<Passage>, bool) {
    let span = span.trim().replace('\\', "/");
    let (mut pieces, mut is_whole) = (Vec::new(), true);
    for wanted in named_in(span.trim_start_matches("./"), seen) {
        let mut own: Vec<_> = seen.iter().filter(|passage| passage.overlaps(&wanted)).collect();
        own.sort_by_key(|passage| passage.range().start);
        let mut covered = wanted.range().start;
        for passage in own {
            let end = passage.range().end.min(wanted.range().end);
            let skipped = wanted.with_range(covered..passage.range().start.max(covered));
            // Blank lines between two passages were not sent, and hide nothing.
            let is_blank = skipped.text().trim().is_empty();
            pieces.push(wanted.with_range(if is_blank { covered } else { skipped.range().end }..end.max(covered)));
            (covered, is_whole) = (covered.max(end), is_whole && is_blank);
        }
        is_whole &= wanted.with_range(covered..wanted.range().end).text().trim().is_empty();
    }
    let pieces = Passage::joined(&pieces)
        .iter()
        .map(whole_lines)
        .filter(|lines| !lines.text().trim().is_empty())
        .collect::<Vec<_>>();
    let is_whole = is_whole && !pieces.is_empty();
    (pieces, is_whole)
}

/// The text that a span names, in the sources of `seen`. A file's name may lack its folders if only one has it.
fn named_in(span: &str, seen: &[Passage]) -> Vec<Passage> {
    let sources = Passage::joined(&Vec::from_iter(seen.iter().map(Passage::all_of_source)));
    let with_range = span.rmatch_indices(':').map(|(at, _)| (&span[..at], Some(&span[at + 1..])));
    for (name, range) in [(span, None)].into_iter().chain(with_range) {
        let mut named: Vec<_> = sources.iter().filter(|source| source.name() == name).collect();
        if named.is_empty() {
            named.extend(sources.iter().filter(|source| source.name().ends_with(&format!("/{name}"))));
        }
        if named.first().is_some_and(|first| named.iter().all(|source| source.name() == first.name())) {
            let part = |source: &Passage| range.map_or(Some(source.clone()), |range| source.part(range).ok());
            return named.into_iter().filter_map(part).collect();
        }
    }
    Vec::new()
}

/// Part of a line of code would pass for all of it, so it is left out.
fn whole_lines(piece: &Passage) -> Passage {
    let (source, mut range) = (piece.all_of_source(), piece.range());
    if !piece.is_line_based() {
        return piece.clone();
    }
    let text = source.text();
    if range.start > 0 && !text[..range.start].ends_with('\n') {
        range.start += piece.text().find('\n').map_or(range.len(), |end| end + 1);
    }
    if range.end < text.len() && !piece.text().ends_with('\n') && !text[range.end..].starts_with('\n') {
        range.end = range.start + text[range.clone()].rfind('\n').unwrap_or(0);
    }
    piece.with_range(range)
}

/// Adds what the worker saw of the spans that it named, and says which it did not see whole.
pub(super) fn add_named(spans: &[String], seen: &[Passage], outcome: &mut Outcome) {
    let (mut shown, mut unseen) = (Vec::new(), Vec::new());
    for (position, span) in spans.iter().enumerate() {
        let (pieces, is_whole) = if position < MAX_SPANS { seen_of(span, seen) } else { (Vec::new(), false) };
        shown.extend(pieces);
        unseen.extend((!is_whole).then(|| one_line(span)));
    }
    outcome.shown = Passage::joined(&shown).iter().map(Shown::of).collect();
    if !unseen.is_empty() {
        let spans = shortened(&unseen.join(", "), 300).into_owned();
        outcome.notes.push(format!("Only what the worker saw is shown, which is not all of {spans}."));
    }
}

/// With no model to choose: the definitions that hold the best quotes, as many as fit in `room` bytes.
pub(super) fn best_definitions(quotes: &[Located], mut room: usize) -> Vec<Passage> {
    let mut definitions: Vec<Passage> = Vec::new();
    for quote in quotes.iter().take(MAX_SPANS) {
        let Some(own) = quote.words.definitions().into_iter().next() else { continue };
        let (first, last) = own.lines();
        let bytes =
            own.text().len() + (last + 1 - first) * NUMBER_BYTES + place(own.name(), first, last).len() + HEADING_BYTES;
        let is_new = !quote.sentence.holds(&own) && !definitions.iter().any(|earlier| earlier.overlaps(&own));
        if is_new && bytes <= room {
            room -= bytes;
            definitions.push(own);
        }
    }
    definitions
}
