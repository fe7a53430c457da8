//! Sees to it that no item is lost in silence: one that cannot be used is repaired, or stays a problem.

use std::collections::{HashMap, HashSet};

use crate::Locator;
use crate::display::{counted, shortened};
use crate::ways::value::{QuotedValue, ValueRule, fields_of};
use crate::{Assignment, Citation, Draft, DraftItem, Problem, RejectReason, Rejected};

/// A draft's items, each with what came of it.
#[derive(Default)]
pub(super) struct Sorted {
    pub usable: Vec<(DraftItem, QuotedValue)>,
    unusable: Vec<(DraftItem, RejectReason)>,
}

impl Sorted {
    /// An item is usable if its value is valid and its quote is real.
    pub fn of(rule: &ValueRule, part: &Assignment, draft: &Draft) -> Self {
        let mut sorted = Self::default();
        let mut locator = Locator::new(&part.passages);
        let mut times_quoted = HashMap::<_, usize>::new();
        for item in &draft.items {
            *times_quoted.entry(&item.quote).or_default() += 1;
        }
        for item in &draft.items {
            let citation = Citation::new(&item.source, &item.quote);
            let mut locate = || match rule {
                ValueRule::Schema(_) => {
                    locator.locate_item(&citation, &fields_of(&item.value), times_quoted[&item.quote])
                }
                _ => locator.locate(&citation),
            };
            let value = rule.accept(&item.value).ok_or(RejectReason::InvalidValue);
            match value.and_then(|value| Ok((value, locate()?))) {
                Ok(found) => sorted.usable.push((item.clone(), found)),
                Err(reason) => sorted.unusable.push((item.clone(), reason)),
            }
        }
        sorted
    }

    pub fn rejected(&self) -> Vec<Rejected> {
        self.unusable.iter().map(|(item, reason)| Rejected::new(&item.source, &item.quote, *reason)).collect()
    }

    fn labelled(&self) -> HashSet<&str> {
        self.usable.iter().map(|(_, (_, quote))| quote.words.name()).collect()
    }

    pub fn labels_all(&self, part: &Assignment) -> bool {
        let labelled = self.labelled();
        part.passages.iter().all(|passage| labelled.contains(passage.name()))
    }

    /// The unusable items that leave a hole. A spare label, for a source that has one, leaves none.
    fn dropped(&self, part: &Assignment) -> Vec<&(DraftItem, RejectReason)> {
        if part.labels.is_empty() {
            return self.unusable.iter().collect();
        }
        if self.labels_all(part) {
            return Vec::new();
        }
        let labelled = self.labelled();
        self.unusable.iter().filter(|(item, _)| !labelled.contains(&*item.source)).collect()
    }

    /// What to tell the worker, and the lead if the repair fails too.
    pub fn problem(&self, rule: &ValueRule, part: &Assignment) -> Option<Problem> {
        let dropped = self.dropped(part);
        if dropped.is_empty() {
            return None;
        }
        let (invalid, misquoted): (Vec<&(DraftItem, _)>, Vec<_>) =
            dropped.iter().copied().partition(|(_, reason)| *reason == RejectReason::InvalidValue);
        let mut causes = Vec::new();
        if !misquoted.is_empty() {
            causes.push(format!("{} for a quote that was not copied exactly", misquoted.len()));
        }
        if let Some((first, _)) = invalid.first() {
            let broken = rule.fault_of(&first.value);
            causes.push(format!("{} for an invalid value: {}", invalid.len(), shortened(&broken, 200)));
        }
        let all = counted(self.usable.len() + dropped.len(), "item");
        Some(Problem::new(format!("{} of {all} had to be dropped: {}.", dropped.len(), causes.join(", and "))))
    }

    /// The usable items that `later` does not give again, with the same value or for the same words.
    pub fn missing_from(&self, later: &Sorted, part: &Assignment) -> Vec<DraftItem> {
        let is_labels = !part.labels.is_empty();
        let same_value = |(value, quote): &QuotedValue, (other_value, other): &QuotedValue| {
            quote.words.name() == other.words.name() && (is_labels || value == other_value)
        };
        let same_place = |(_, quote): &QuotedValue, (_, other): &QuotedValue| quote.sentence.overlaps(&other.sentence);
        let same_both = |one: &QuotedValue, other: &QuotedValue| same_place(one, other) && same_value(one, other);
        let mut missing: Vec<_> = self.usable.iter().collect();
        let mut unpaired: Vec<_> = later.usable.iter().map(|(_, found)| found).collect();
        for is_same in [&same_both as &dyn Fn(&QuotedValue, &QuotedValue) -> bool, &same_value, &same_place] {
            missing.retain(|(_, own)| {
                let twin = unpaired.iter().position(|other| is_same(own, other));
                twin.map(|position| unpaired.remove(position)).is_none()
            });
        }
        missing.into_iter().map(|(item, _)| item.clone()).collect()
    }

    /// The dropped items that `later` neither mends nor gives again. Leaving an item out is no repair of it.
    /// `missing` is how many of the usable ones it lacks.
    pub fn unmended_by(&self, later: &Sorted, missing: usize, part: &Assignment) -> Vec<DraftItem> {
        let given_again = self.usable.len() - missing;
        let replacements = later.usable.len() - given_again + later.dropped(part).len();
        let mut dropped: Vec<_> = self.dropped(part).into_iter().map(|(item, _)| item.clone()).collect();
        // Those that share a value or a quote with a later item are the likeliest to have been replaced.
        let later_items =
            || later.usable.iter().map(|(item, _)| item).chain(later.unusable.iter().map(|(item, _)| item));
        let values: HashSet<_> = later_items().map(|item| (&item.source, &item.value)).collect();
        let quotes: HashSet<_> = later_items().map(|item| &item.quote).collect();
        dropped
            .sort_by_cached_key(|item| values.contains(&(&item.source, &item.value)) || quotes.contains(&item.quote));
        dropped.truncate(dropped.len().saturating_sub(replacements));
        dropped
    }
}
