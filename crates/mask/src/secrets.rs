//! Where the secrets of one text stand: found by the rules, recurring from elsewhere, or as a stored result has them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::find::{Edition, find_in_document, find_secrets, merged};
use super::{KnownSecrets, Masked, by_context, counting_from, for_source, frozen, replace};
use delegate_text::table::Table;

/// Where the secrets of one text stand. It holds none of them, so it may be stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<(usize, usize)>", into = "Vec<(usize, usize)>")]
pub struct Secrets(Vec<Range<usize>>);

impl Secrets {
    /// The secrets that `text` itself gives away. `name` is that of its source.
    pub fn find(name: &str, text: &str) -> Self {
        Self::find_with_tables(name, text, &[])
    }

    /// The same for a document whose reader gave its tables.
    pub fn find_with_tables(name: &str, text: &str, tables: &[Table]) -> Self {
        let (named, mut own) = (Self::find_named(name, text, tables), KnownSecrets::default());
        own.learn(name, text, &named);
        named.and_recurring(name, text, &own)
    }

    /// Those that a name, a shape or a column gives away, and not yet the places where they recur.
    pub fn find_named(name: &str, text: &str, tables: &[Table]) -> Self {
        Self(find_in_document(name, text, tables))
    }

    /// These, and each place in the same `text` where a known secret stands.
    #[must_use]
    pub fn and_recurring(mut self, name: &str, text: &str, known: &KnownSecrets) -> Self {
        self.0.extend(known.places_in(name, text));
        Self(merged(self.0))
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().cloned()
    }

    /// Masks them in the text in which they were found, as [`mask_from`](super::mask_from) does.
    pub fn mask_from(&self, text: String, first: usize) -> Masked {
        replace(text, &self.0, counting_from(first))
    }

    /// Masks them in the text in which they were found, as [`mask_source`](super::mask_source) does.
    pub fn mask_source(&self, name: &str, text: String) -> Masked {
        replace(text, &self.0, for_source(name))
    }

    /// A stored patch's file, masked as it was then. `None` if `is_same` holds of no way to do that.
    pub fn mask_from_again(&self, text: &str, first: usize, is_same: impl Fn(&Masked) -> bool) -> Option<Masked> {
        let as_then = self.as_stored_or_found_then(text);
        as_then.map(|(secrets, _)| secrets.mask_from(text.to_owned(), first)).find(is_same)
    }

    /// The same for a stored result's source, with where its secrets stand.
    pub fn mask_source_again(&self, name: &str, text: &str, is_same: impl Fn(&Masked) -> bool) -> Option<Masked> {
        let masked = |(secrets, is_0_1): (Self, bool)| match is_0_1 {
            true => replace(text.to_owned(), &secrets.0, by_context(0, 10_000_000)),
            false => secrets.mask_source(name, text.to_owned()),
        };
        self.as_stored_or_found_then(text).map(masked).find(is_same)
    }

    /// Releases 0.2.0 and 0.1.0 did not store where secrets stood, so their rules must find them again.
    /// Each comes with whether it is that of 0.1.0.
    fn as_stored_or_found_then(&self, text: &str) -> impl Iterator<Item = (Self, bool)> {
        let fits = self.ranges().all(|range| text.get(range).is_some());
        let releases = if self.is_empty() { &[false, true][..] } else { &[] };
        let found_then = releases.iter().map(|&is_0_1| {
            (
                Self(if is_0_1 {
                    frozen::release_0_1::find_secrets(text)
                } else {
                    find_secrets(text, Edition::Release0_2)
                }),
                is_0_1,
            )
        });
        fits.then(|| (self.clone(), false)).into_iter().chain(found_then)
    }
}

impl From<Vec<(usize, usize)>> for Secrets {
    fn from(pairs: Vec<(usize, usize)>) -> Self {
        Self(merged(pairs.into_iter().map(|(start, end)| start..end).filter(|range| !range.is_empty()).collect()))
    }
}

impl From<Secrets> for Vec<(usize, usize)> {
    fn from(secrets: Secrets) -> Self {
        secrets.ranges().map(|range| (range.start, range.end)).collect()
    }
}
