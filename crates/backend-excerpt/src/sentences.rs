//! The sentences of an assignment's passages.

use std::ops::Range;

use delegate_core::Passage;
pub(crate) use delegate_search::sentences::Start;
use delegate_search::sentences::split;

#[derive(Clone, Debug)]
pub(crate) struct Sentence {
    /// The position of its passage in the assignment.
    pub passage: usize,
    pub range: Range<usize>,
    pub start: Start,
}

impl Sentence {
    pub fn text<'a>(&self, passages: &'a [Passage]) -> &'a str {
        &passages[self.passage].text()[self.range.clone()]
    }
}

/// The sentences of all passages, in order.
pub(crate) fn of(passages: &[Passage]) -> Vec<Sentence> {
    let mut sentences = Vec::new();
    for (position, passage) in passages.iter().enumerate() {
        let found = split(passage.text(), passage.is_line_based());
        sentences.extend(found.map(|found| Sentence { passage: position, range: found.range, start: found.start }));
    }
    sentences
}
