//! A quote that was found, and what a result says about it.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use crate::{Evidence, Item, Passage};
use delegate_text::outline::{object_around, record_around};
use delegate_text::quotes::{Needle, View};

/// A quote that was found.
#[derive(Clone, Debug)]
pub struct Located {
    /// The words that the worker pointed at.
    pub words: Passage,
    /// Those words, widened.
    pub sentence: Passage,
    /// In how many differing records an item's words stand, where nothing tells which is meant.
    pub ambiguous_among: Option<usize>,
    pub(super) needle: Needle,
}

impl Located {
    /// The evidence of each, with one pass over a source however many they are.
    pub fn to_evidence(located: &[Self]) -> Vec<Evidence> {
        let occurrences = count_all(located.iter().map(|quote| (&quote.words, &quote.needle)));
        let evidence = located.iter().zip(occurrences).map(|(Self { sentence, .. }, occurrences)| Evidence {
            under: sentence.under(),
            occurrences,
            ..Evidence::new(sentence.span(), sentence.text().to_owned())
        });
        evidence.collect()
    }

    /// An item that has this for its quote.
    pub fn to_item(&self, value: Value) -> Item {
        Item { under: self.sentence.under(), ..Item::new(self.sentence.span(), value, self.sentence.text().to_owned()) }
    }

    /// The record that holds the words, or else their sentence.
    pub fn record(&self) -> Passage {
        let Passage { source, range } = &self.sentence;
        if let Some(object) = object_around(source.text(), &self.words.range) {
            return self.sentence.with_range(object);
        }
        let record = record_around(source.text(), self.words.range.start).unwrap_or(range.clone());
        self.sentence.with_range(record.start.min(range.start)..record.end.max(range.end))
    }

    /// Keeps the first of each set of quotes that were widened to the same text. Returns the new position of each.
    pub fn keep_distinct(located: &mut Vec<Self>) -> Vec<usize> {
        let (mut kept, mut positions) = (HashMap::new(), Vec::with_capacity(located.len()));
        located.retain(|quote| {
            let next = kept.len();
            positions
                .push(*kept.entry((Arc::as_ptr(&quote.sentence.source), quote.sentence.range.clone())).or_insert(next));
            kept.len() > next
        });
        positions
    }
}

/// How often each needle occurs in the source of its passage.
pub(super) fn count_all<'a>(needles: impl Iterator<Item = (&'a Passage, &'a Needle)>) -> Vec<usize> {
    let needles: Vec<_> = needles.collect();
    let mut by_view = HashMap::<_, Vec<usize>>::new();
    for (position, (passage, needle)) in needles.iter().enumerate() {
        by_view.entry((Arc::as_ptr(&passage.source), needle.form)).or_default().push(position);
    }
    let mut counts = vec![0; needles.len()];
    for ((_, form), positions) in by_view {
        let folded: Vec<_> = positions.iter().map(|position| &*needles[*position].1.folded).collect();
        for (position, count) in
            positions.iter().zip(View::of(needles[positions[0]].0.source.haystack(), form).count(&folded))
        {
            counts[*position] = count;
        }
    }
    counts
}
