//! Neighbouring parts overlap, so both may give an item for one record. This keeps the better of the two.

use std::collections::HashSet;

use serde_json::Value;

use crate::ways::value::QuotedValue;
use crate::{Assignment, Passage};

/// How far apart two quotes of one record may stand, where the record's own edges are not known.
const NEAR_BYTES: usize = 300;

/// An item near a border.
struct Edge {
    /// In the list of all items.
    position: usize,
    record: Passage,
    /// How many bytes of its part lie between its record and the border. `None` if the border cuts the record.
    margin: Option<usize>,
}

pub(super) fn without_twins(per_part: Vec<(&Assignment, Vec<QuotedValue>)>) -> Vec<QuotedValue> {
    let (mut all, mut dropped) = (Vec::<QuotedValue>::new(), HashSet::new());
    let mut earlier: Option<(&Passage, usize)> = None;
    for (part, mut items) in per_part {
        let mut seen = HashSet::new();
        items.retain(|item| seen.insert(identity(item)));
        let start = all.len();
        all.extend(items);
        if let (Some((before, before_start)), Some(after)) = (earlier, part.passages.first()) {
            let edges = |positions: std::ops::Range<usize>, own: &Passage, other: &Passage| -> Vec<_> {
                positions
                    .filter(|position| !dropped.contains(position))
                    .filter_map(|position| edge(&all, position, own, other))
                    .collect()
            };
            let (ending, starting) =
                (edges(before_start..start, before, after), edges(start..all.len(), after, before));
            dropped.extend(worse_twins(&all, ending, starting));
        }
        earlier = part.passages.last().map(|last| (last, start));
    }
    // Every part is shown the titles above it, and may give an item for one.
    let mut seen = HashSet::new();
    let kept = all
        .into_iter()
        .enumerate()
        .filter(|(position, item)| !dropped.contains(position) && seen.insert(identity(item)));
    kept.map(|(_, item)| item).collect()
}

fn identity((value, quote): &QuotedValue) -> (String, String, usize, std::ops::Range<usize>) {
    (value.to_string(), quote.words.name().to_owned(), quote.words.lines().0, quote.words.range())
}

fn edge(all: &[QuotedValue], position: usize, own: &Passage, other: &Passage) -> Option<Edge> {
    let quote = &all[position].1;
    let near =
        other.with_range(other.range().start.saturating_sub(10 * NEAR_BYTES)..other.range().end + 10 * NEAR_BYTES);
    let record = Some(quote).filter(|quote| quote.words.overlaps(&near))?.record();
    let margin = match own.range().start < other.range().start {
        true => own.range().end.checked_sub(record.range().end),
        false => record.range().start.checked_sub(own.range().start),
    };
    record.overlaps(other).then_some(Edge { position, record, margin })
}

/// Pairs the items of two parts, the surest pairs first, and gives the one of each pair that saw less of its record.
fn worse_twins(all: &[QuotedValue], mut ending: Vec<Edge>, mut starting: Vec<Edge>) -> Vec<usize> {
    let mut worse = Vec::new();
    for rule in [same_words, same_value, same_record, one_is_cut_short] {
        let mut next = 0;
        while let Some(later) = starting.get(next) {
            let Some(twin) = ending.iter().position(|earlier| rule(all, earlier, later)) else {
                next += 1;
                continue;
            };
            let (earlier, later) = (ending.remove(twin), starting.remove(next));
            let rank = |edge: &Edge| (edge.margin.is_some(), filled(&all[edge.position].0));
            worse.push(if rank(&later) > rank(&earlier) { earlier.position } else { later.position });
        }
    }
    worse
}

fn same_words(all: &[QuotedValue], one: &Edge, other: &Edge) -> bool {
    let ((value, quote), (other_value, other_quote)) = (&all[one.position], &all[other.position]);
    quote.words.overlaps(&other_quote.words) && is_same(value, other_value)
}

/// A model may quote other words of the record.
fn same_value(all: &[QuotedValue], one: &Edge, other: &Edge) -> bool {
    let ((value, quote), (other_value, other_quote)) = (&all[one.position], &all[other.position]);
    one.record.overlaps(&other.record) && quote.words.text() != other_quote.words.text() && is_same(value, other_value)
}

/// A model may spell the value of the same words another way, or guess at a record that it sees half of.
fn same_record(all: &[QuotedValue], one: &Edge, other: &Edge) -> bool {
    let (quote, other_quote) = (&all[one.position].1, &all[other.position].1);
    let is_cut = one.margin.is_none() || other.margin.is_none();
    one.record.overlaps(&other.record) && (is_cut || quote.words.range() == other_quote.words.range())
}

/// Where we cannot tell records apart, a cut twin still shows: it has some of the other's values, and lacks the rest.
fn one_is_cut_short(all: &[QuotedValue], one: &Edge, other: &Edge) -> bool {
    let is_near = one.record.range().start.abs_diff(other.record.range().start) <= NEAR_BYTES;
    let is_short = |cut: &Edge, whole: &Edge| {
        cut.margin.is_none_or(|margin| margin <= NEAR_BYTES) && is_part_of(&all[cut.position].0, &all[whole.position].0)
    };
    is_near && (is_short(one, other) || is_short(other, one))
}

fn is_part_of(part: &Value, whole: &Value) -> bool {
    let Value::Object(fields) = part else { return false };
    (1..filled(whole)).contains(&filled(part))
        && fields.iter().all(|(name, field)| filled(field) == 0 || *field == whole[name])
}

/// How many values an item holds.
fn filled(value: &Value) -> usize {
    match value {
        Value::Null => 0,
        Value::String(text) => usize::from(!text.is_empty()),
        Value::Array(values) => values.iter().map(filled).sum(),
        Value::Object(fields) => fields.values().map(filled).sum(),
        Value::Bool(_) | Value::Number(_) => 1,
    }
}

/// Whether two values differ at most in letter case.
fn is_same(one: &Value, other: &Value) -> bool {
    one == other || one.to_string().to_lowercase() == other.to_string().to_lowercase()
}
