//! Text that has passed the sandbox and been masked.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::Streamed;
use crate::evidence::Forms;
use crate::outline::Outline;
use crate::{Document, Gap, Kind, Passage, Place, mask, mask_source, masks_in};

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
    forms: Forms,
    outline: OnceLock<Outline>,
    /// If only a range of a file was asked for: all of the file, and the byte at which the range starts.
    whole: Option<(Arc<Self>, usize)>,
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
        Self::of_masked(name, path, document, redacted)
    }

    fn of_masked(name: String, path: Option<PathBuf>, document: Document, redacted: usize) -> Self {
        let (block_lines, forms, outline) = Default::default();
        Self { name, path, document, redacted, stands_for: None, block_lines, forms, outline, whole: None }
    }

    /// A source of just some lines, which keep their numbers and their places.
    pub(super) fn part_of(whole: &Arc<Self>, lines: RangeInclusive<usize>) -> Self {
        let start_of = |line| whole.line_start(line).unwrap_or(whole.text().len());
        let start = start_of(*lines.start());
        let mut document = Document::new(&whole.text()[start..start_of(lines.end() + 1)]);
        document.gaps = whole.gaps().iter().filter(|gap| lines.contains(&gap.line)).cloned().collect();
        let redacted = masks_in(&document.text).count();
        let part = Self::of_masked(whole.name.clone(), whole.path.clone(), document, redacted);
        Self { whole: Some((whole.clone(), start)), ..part }
    }

    /// All of the file, even if only a range was asked for.
    pub(crate) fn whole(&self) -> &Self {
        self.whole.as_ref().map_or(self, |(whole, _)| whole)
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
        let places = &self.whole().document.places;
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

    pub(crate) fn forms(&self) -> &Forms {
        &self.forms
    }

    pub(crate) fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.name, &self.document))
    }

    /// The line that holds a byte, counting from 1 in the whole file.
    pub(crate) fn line_at(&self, offset: usize) -> usize {
        if let Some((whole, start)) = &self.whole {
            return whole.line_at(start + offset);
        }
        let block = offset / LINE_BLOCK;
        self.block_lines()[block] + line_ends(&self.text().as_bytes()[block * LINE_BLOCK..offset])
    }

    /// The byte at which a line of this text starts, if it has so many.
    pub(crate) fn line_start(&self, line: usize) -> Option<usize> {
        let Some(block) = self.block_lines().partition_point(|first| *first < line).checked_sub(1) else {
            return Some(0);
        };
        let mut ends = memchr::memchr_iter(b'\n', self.text().as_bytes().get(block * LINE_BLOCK..)?);
        Some(block * LINE_BLOCK + ends.nth(line - self.block_lines()[block] - 1)? + 1)
    }

    /// The line in which each block starts.
    fn block_lines(&self) -> &[usize] {
        self.block_lines.get_or_init(|| {
            let later = self.text().as_bytes().chunks(LINE_BLOCK).scan(1, |line, block| {
                *line += line_ends(block);
                Some(*line)
            });
            std::iter::once(1).chain(later).collect()
        })
    }
}

fn line_ends(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

impl Passage {
    /// The same text as a stretch of its whole file, even if only a range of that was asked for.
    pub(crate) fn in_whole(&self) -> Self {
        match &self.source.whole {
            Some((whole, start)) => {
                Self { source: whole.clone(), range: start + self.range.start..start + self.range.end }
            }
            None => self.clone(),
        }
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
