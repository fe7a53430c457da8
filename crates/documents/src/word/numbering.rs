//! Counts Word's automatic numbers. A file stores only which list and level a paragraph is in.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::numerals::Style;

pub(super) const LEVELS: usize = 9;

#[derive(Clone)]
pub(super) struct Level {
    pub start: u32,
    pub style: Style,
    /// Such as `%1.%2`, where `%1` is the number at the first level.
    pub pattern: String,
    /// Whether the higher levels show in digits here, as in "Section 2.01" under "Article II".
    pub is_legal: bool,
}

/// What a paragraph names. Lists with the same `series` count on from each other.
#[derive(Default)]
pub(super) struct List {
    pub series: u32,
    pub levels: BTreeMap<usize, Level>,
    /// The levels that start again, and at which number, when this list is first used.
    pub restarts: BTreeMap<usize, u32>,
}

pub(super) struct Label {
    pub text: String,
    /// From 0.
    pub level: u8,
    pub is_bullet: bool,
}

#[derive(Default)]
pub(super) struct Numbering {
    lists: HashMap<u32, List>,
    counts: HashMap<u32, [Option<u32>; LEVELS]>,
    restarted: HashSet<(u32, usize)>,
}

impl Numbering {
    pub fn new(lists: HashMap<u32, List>) -> Self {
        Self { lists, ..Self::default() }
    }

    /// Counts one more paragraph of a list, and gives what stands before it.
    pub fn next(&mut self, list_id: u32, depth: usize) -> Option<Label> {
        let list = self.lists.get(&list_id)?;
        let level = list.levels.get(&depth).filter(|_| depth < LEVELS)?;
        let start = |depth| list.restarts.get(&depth).copied().or(list.levels.get(&depth).map(|level| level.start));
        let counts = self.counts.entry(list.series).or_default();
        if list.restarts.contains_key(&depth) && self.restarted.insert((list_id, depth)) {
            counts[depth] = None;
        }
        counts[depth] = counts[depth].map(|count| count.saturating_add(1));
        // A level that was skipped counts as begun.
        for (higher, count) in counts.iter_mut().enumerate().take(depth + 1) {
            *count = count.or(start(higher));
        }
        counts[depth + 1..].fill(None);

        if level.style == Style::Bullet {
            return Some(Label { text: format!("{}-", "  ".repeat(depth)), level: depth as u8, is_bullet: true });
        }
        let mut text = level.pattern.clone();
        for (higher, shown) in list.levels.range(..=depth) {
            let style = if level.is_legal && shown.style != Style::TwoDigits { Style::Digits } else { shown.style };
            text = text.replace(&format!("%{}", higher + 1), &style.write(counts[*higher].unwrap_or(1)));
        }
        (!text.trim().is_empty()).then(|| Label { text: text.trim().to_owned(), level: depth as u8, is_bullet: false })
    }
}
