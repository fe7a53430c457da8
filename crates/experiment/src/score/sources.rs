//! Finds quotes in a pack, by the same matching that `delegate` applies to a worker.

use std::ops::Range;

use delegate_core::{Assignment, Citation, Kind, Passage, RejectReason, verify};

use crate::task::Pack;

pub(crate) struct Sources<'a> {
    pack: &'a Pack,
    passages: Vec<Passage>,
}

/// Whole sentences of one file.
pub(crate) struct Place {
    file: usize,
    bytes: Range<usize>,
}

impl Place {
    pub fn overlaps(&self, other: &Self) -> bool {
        self.file == other.file && self.bytes.start < other.bytes.end && other.bytes.start < self.bytes.end
    }
}

impl<'a> Sources<'a> {
    pub fn new(pack: &'a Pack) -> Self {
        let files = pack.files.iter().map(|(name, text)| (name.as_str(), text.as_str()));
        Self { pack, passages: Assignment::new(Kind::Extract, "", files).passages }
    }

    /// Where a quote first stands in the named file, or else in the one file that has it.
    pub fn find(&self, source: &str, quote: &str) -> Option<Place> {
        let evidence = verify(&self.passages, &[Citation::new(source, quote)]).0.pop()?;
        let file = self.passages.iter().position(|passage| passage.name() == evidence.source)?;
        let text = self.passages[file].text();
        let line_start: usize = text.split_inclusive('\n').take(evidence.line - 1).map(str::len).sum();
        let start = line_start + text[line_start..].find(&evidence.quote)?;
        Some(Place { file, bytes: start..start + evidence.quote.len() })
    }

    /// Whether no file has these words.
    pub fn is_invented(&self, quote: &str) -> bool {
        let rejected = verify(&self.passages, &[Citation::new("", quote)]).1;
        // The passages have their secrets masked, which a lead that reads for itself does not see.
        rejected.iter().any(|rejected| rejected.reason == RejectReason::NotInSource)
            && !self.pack.files.iter().any(|(_, text)| text.contains(quote.trim()))
    }
}
