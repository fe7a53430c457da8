//! Text that has passed the sandbox and been masked.

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::{Streamed, Unmasked};
use crate::{Document, Gap, Kind, KnownSecrets, Passage, Place, Secrets, masks_in};
use delegate_text::outline::Outline;
use delegate_text::quotes::{Forms, Haystack};

/// Line numbers are kept for blocks of this many bytes, and counted within one.
const LINE_BLOCK: usize = 4_096;

pub(crate) struct Source {
    name: String,
    /// The real path. Text that was given directly has none.
    path: Option<PathBuf>,
    /// Masked, its places included.
    document: Document,
    /// Where its secrets stood before they were masked.
    secrets: Secrets,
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
        Unmasked::of_text(name, text, kind).mask(name.to_owned(), None, &KnownSecrets::default())
    }

    /// Text that was put together from sources, whose secrets are masked already.
    pub(crate) fn composed(name: &str, text: String) -> Self {
        Self::of_masked(name.to_owned(), None, Document::new(text), Secrets::default())
    }

    pub(super) fn of_masked(name: String, path: Option<PathBuf>, document: Document, secrets: Secrets) -> Self {
        let (block_lines, forms, outline) = Default::default();
        let redacted = secrets.len();
        Self { name, path, document, secrets, redacted, stands_for: None, block_lines, forms, outline, whole: None }
    }

    /// A source of just some lines, which keep their numbers and their places.
    pub(super) fn part_of(whole: &Arc<Self>, lines: RangeInclusive<usize>) -> Self {
        let start_of = |line| whole.line_start(line).unwrap_or(whole.text().len());
        let start = start_of(*lines.start());
        let mut document = Document::new(&whole.text()[start..start_of(lines.end() + 1)]);
        document.gaps = whole.gaps().iter().filter(|gap| lines.contains(&gap.line)).cloned().collect();
        let redacted = masks_in(&document.text).count();
        let part = Self::of_masked(whole.name.clone(), whole.path.clone(), document, Secrets::default());
        Self { redacted, whole: Some((whole.clone(), start)), ..part }
    }

    pub(super) fn is_range(&self) -> bool {
        self.whole.is_some()
    }

    /// A copy under another name.
    pub(crate) fn renamed(&self, name: &str) -> Self {
        Self {
            whole: self.whole.clone(),
            ..Self::of_masked(name.to_owned(), None, self.document.clone(), self.secrets.clone())
        }
    }

    /// All of the file, even if only a range was asked for.
    pub(crate) fn whole(&self) -> &Self {
        self.whole.as_ref().map_or(self, |(whole, _)| whole)
    }

    pub(super) fn standing_for(self, whole: Streamed) -> Self {
        Self { secrets: Secrets::default(), redacted: whole.redacted, stands_for: Some(Box::new(whole)), ..self }
    }

    /// What was read, if the text only sums that up.
    pub(crate) fn stands_for(&self) -> Option<&Streamed> {
        self.stands_for.as_deref()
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

    pub(crate) fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    pub(crate) fn haystack(&self) -> Haystack<'_> {
        Haystack { name: &self.name, text: self.text(), forms: &self.forms }
    }

    pub(crate) fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.name, self.text(), &self.document.outline))
    }

    /// The line that holds a byte, counting from 1 in the whole file.
    pub(crate) fn line_at(&self, offset: usize) -> usize {
        if let Some((whole, start)) = &self.whole {
            return whole.line_at(start + offset);
        }
        let block = offset / LINE_BLOCK;
        self.block_lines()[block] + line_ends(&self.text().as_bytes()[block * LINE_BLOCK..offset])
    }

    pub(crate) fn line_count(&self) -> usize {
        let ends = self.block_lines().last().map_or(0, |next| next - 1);
        ends + usize::from(!self.text().is_empty() && !self.text().ends_with('\n'))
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

    /// What the passage has of these bytes of its whole file. That may be nothing.
    pub(crate) fn within_file(&self, bytes: Range<usize>) -> Self {
        let offset = self.source.whole.as_ref().map_or(0, |(_, start)| *start);
        let own = |at: usize| at.saturating_sub(offset).clamp(self.range.start, self.range.end);
        self.with_range(own(bytes.start)..own(bytes.end))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
