//! The sentences of several sources.

use std::ops::Range;

use crate::Text;
use delegate_text::sentences::{Start, split};

#[derive(Clone, Debug)]
pub(super) struct Sentence {
    /// The position of its source.
    pub source: usize,
    pub range: Range<usize>,
    pub start: Start,
}

impl Sentence {
    pub fn text<'a>(&self, sources: &[Text<'a>]) -> &'a str {
        &sources[self.source].text[self.range.clone()]
    }
}

/// The sentences of the sources that `is_wanted`, in order.
pub(super) fn of(sources: &[Text], is_wanted: impl Fn(&Text) -> bool) -> Vec<Sentence> {
    let mut sentences = Vec::new();
    for (position, source) in sources.iter().enumerate().filter(|(_, source)| is_wanted(source)) {
        let found = split(source.text, source.is_line_based());
        sentences.extend(found.map(|found| Sentence { source: position, range: found.range, start: found.start }));
    }
    sentences
}
