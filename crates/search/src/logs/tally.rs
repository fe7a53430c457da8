//! Counts the values of one field.

use std::cmp::Reverse;
use std::collections::HashSet;

use hashbrown::HashTable;

use super::hash_of;

/// Longer values are counted by their start.
const LONGEST_VALUE: usize = 200;

/// A value, and how many lines have it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counted {
    /// The value, as the lines write it.
    pub value: String,
    /// How many lines have it.
    pub count: usize,
    /// False if the field had too many values to keep, and this one may have been dropped for a
    /// while. The true count may then be higher.
    pub is_exact: bool,
}

#[derive(Clone, Default)]
pub(super) struct Tally {
    /// Every value, end to end, in the order in which they came.
    text: String,
    /// Many fields only ever have one value, so the first needs no table and no hash.
    first: Option<Entry>,
    others: HashTable<Entry>,
    has_dropped: bool,
}

#[derive(Clone, Copy)]
struct Entry {
    hash: u64,
    count: usize,
    start: u32,
    length: u16,
    is_exact: bool,
}

impl Entry {
    fn has(&self, value: &str, text: &str) -> bool {
        usize::from(self.length) == value.len() && text.as_bytes()[self.start as usize..].starts_with(value.as_bytes())
    }

    fn value(self, text: &str) -> &str {
        &text[self.start as usize..][..usize::from(self.length)]
    }
}

impl Tally {
    #[inline]
    pub fn add(&mut self, value: &str, count: usize) {
        self.add_counted(&value[..value.floor_char_boundary(LONGEST_VALUE)], count, true);
    }

    #[inline]
    fn add_counted(&mut self, value: &str, count: usize, is_exact: bool) {
        let (start, length) = (self.text.len() as u32, value.len() as u16);
        let mut new = Entry { count: 0, hash: 0, start, length, is_exact: !self.has_dropped };
        let text = &self.text;
        let entry = match &mut self.first {
            Some(first) if !first.has(value, text) => {
                new.hash = hash_of(value.as_bytes());
                // A field that keeps bringing new values would otherwise grow many times while it is small.
                if self.others.len() == self.others.capacity() && self.others.len() < 500 {
                    self.others.reserve(3 * self.others.len(), |entry| entry.hash);
                }
                let is_same = |entry: &Entry| entry.hash == new.hash && entry.has(value, text);
                self.others.entry(new.hash, is_same, |entry| entry.hash).or_insert(new).into_mut()
            }
            first => first.get_or_insert(new),
        };
        if entry.count == 0 {
            self.text.push_str(value);
        }
        entry.count += count;
        entry.is_exact &= is_exact;
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.first.iter().chain(&self.others)
    }

    pub fn absorb(&mut self, other: &Self) {
        if other.has_dropped {
            let known_there: HashSet<&str> = other.entries().map(|entry| entry.value(&other.text)).collect();
            for entry in self.first.iter_mut().chain(&mut self.others) {
                entry.is_exact &= known_there.contains(entry.value(&self.text));
            }
        }
        for entry in other.entries() {
            self.add_counted(entry.value(&other.text), entry.count, entry.is_exact);
        }
        self.has_dropped |= other.has_dropped;
    }

    /// Drops all but the `keep` commonest values.
    pub fn shrink(&mut self, keep: usize) {
        if self.len() <= keep {
            return;
        }
        let mut kept = Self::default();
        for entry in self.commonest_entries(keep) {
            kept.add_counted(entry.value(&self.text), entry.count, entry.is_exact);
        }
        *self = Self { has_dropped: true, ..kept };
    }

    pub fn commonest(&self, most: usize) -> Vec<Counted> {
        let counted = |entry: Entry| Counted {
            value: entry.value(&self.text).to_owned(),
            count: entry.count,
            is_exact: entry.is_exact,
        };
        self.commonest_entries(most).into_iter().map(counted).collect()
    }

    fn commonest_entries(&self, most: usize) -> Vec<Entry> {
        let mut entries = Vec::with_capacity(self.len());
        entries.extend(self.entries());
        let order = |entry: &Entry| (Reverse(entry.count), entry.start);
        if entries.len() > most {
            entries.select_nth_unstable_by_key(most, order);
            entries.truncate(most);
        }
        entries.sort_unstable_by_key(order);
        entries
    }

    /// How many different values there were, if none was dropped.
    pub fn distinct(&self) -> Option<usize> {
        (!self.has_dropped).then_some(self.len())
    }

    /// Whether all of `lines` lines had one value.
    pub fn is_constant(&self, lines: usize) -> bool {
        self.first.is_some_and(|first| first.count == lines)
    }

    pub fn len(&self) -> usize {
        self.others.len() + usize::from(self.first.is_some())
    }

    pub fn bytes(&self) -> usize {
        self.text.capacity() + self.others.allocation_size()
    }
}
