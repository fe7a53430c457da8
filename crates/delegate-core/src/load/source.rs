//! Text that has passed the sandbox and been masked.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::Streamed;
use crate::evidence::Folded;
use crate::{Document, Gap, Kind, Place, mask, mask_source};

/// Line numbers are kept for blocks of this many bytes, and counted within one.
const LINE_BLOCK: usize = 4_096;

pub(crate) struct Source {
    name: String,
    /// The real path. Text that was given directly has none.
    path: Option<PathBuf>,
    /// Masked, its places included.
    document: Document,
    redacted: usize,
    /// Set if the text only sums up a source that was too large to keep.
    stands_for: Option<Box<Streamed>>,
    block_lines: OnceLock<Vec<usize>>,
    folded: OnceLock<Folded>,
}

impl Source {
    pub(crate) fn inline(name: &str, text: &str, kind: Kind) -> Self {
        Self::new(name.to_owned(), None, Document::new(text), kind)
    }

    /// Text that was put together from sources, whose secrets are masked already.
    pub(crate) fn composed(name: &str, text: String) -> Self {
        Self { document: Document::new(text), ..Self::inline(name, "", Kind::Rewrite) }
    }

    pub(super) fn new(name: String, path: Option<PathBuf>, mut document: Document, kind: Kind) -> Self {
        // An answer must not depend on line ends. Text that is written back keeps them.
        if kind.is_reading() && document.text.contains('\r') {
            document.text = with_line_feeds(&document.text);
        }
        // By its real path, a file has the same masks under every name, and when it is read again later.
        let masked = mask_source(&path.as_deref().map_or(name.as_str().into(), Path::to_string_lossy), document.text);
        let redacted = masked.count();
        document.text = masked.text;
        let in_gaps = document.gaps.iter_mut().flat_map(|gap| &mut gap.place);
        for place in document.places.iter_mut().map(|(_, place)| place).chain(in_gaps) {
            if let Place::Named(words) | Place::Cells { sheet: words, .. } = place {
                *words = mask(std::mem::take(words)).text;
            }
        }
        Self { name, path, document, redacted, stands_for: None, block_lines: OnceLock::new(), folded: OnceLock::new() }
    }

    pub(super) fn standing_for(self, whole: Streamed) -> Self {
        Self { redacted: whole.redacted, stands_for: Some(Box::new(whole)), ..self }
    }

    /// What was read, if the text only sums that up.
    pub(crate) fn stands_for(&self) -> Option<&Streamed> {
        self.stands_for.as_deref()
    }

    /// For a document that [`new`](Self::new) has masked, and that was kept.
    pub(super) fn masked_before(name: String, path: PathBuf, document: Document, redacted: usize) -> Self {
        Self { document, redacted, ..Self::new(name, Some(path), Document::default(), Kind::Extract) }
    }

    pub(super) fn into_document(self) -> Document {
        self.document
    }

    pub(crate) fn document(&self) -> &Document {
        &self.document
    }

    pub(crate) fn gaps(&self) -> &[Gap] {
        &self.document.gaps
    }

    /// Where a person finds these lines, if the source is a document.
    pub(crate) fn place_of(&self, line: usize, end_line: usize) -> Option<Place> {
        let places = &self.document.places;
        let at = |line| places[..places.partition_point(|(start, _)| *start <= line)].last().map(|(_, place)| place);
        Some(at(line)?.through(at(end_line)?))
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(crate) fn text(&self) -> &str {
        &self.document.text
    }

    pub(crate) fn redacted(&self) -> usize {
        self.redacted
    }

    pub(crate) fn folded(&self) -> &Folded {
        self.folded.get_or_init(|| Folded::new(self.text()))
    }

    /// The line that holds a byte, counting from 1.
    pub(crate) fn line_at(&self, offset: usize) -> usize {
        let bytes = self.text().as_bytes();
        let line_ends = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count();
        let block_lines = self.block_lines.get_or_init(|| {
            let later = bytes.chunks(LINE_BLOCK).scan(1, |line, block| {
                *line += line_ends(block);
                Some(*line)
            });
            std::iter::once(1).chain(later).collect()
        });
        let block = offset / LINE_BLOCK;
        block_lines[block] + line_ends(&bytes[block * LINE_BLOCK..offset])
    }
}

/// `text` with bare line feeds. A lone CR ends a line only where there is no line feed: in a log it redraws one.
pub(crate) fn with_line_feeds(text: &str) -> String {
    text.replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n")
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
