//! A stretch of one source's masked text.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use delegate_text::{FileType, quotes, sentences};
use serde::{Deserialize, Serialize};

use crate::load::Source;
use crate::{Document, Figures, Kind, Span};

/// A stretch of one source, with its secrets masked.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "NamedText", into = "NamedText")]
pub struct Passage {
    pub(crate) source: Arc<Source>,
    pub(crate) range: Range<usize>,
}

impl Passage {
    pub(crate) fn whole(source: impl Into<Arc<Source>>) -> Self {
        let source = source.into();
        Self { range: 0..source.text().len(), source }
    }

    /// Text that a [`Way`](crate::Way) put together from other passages. It is not masked again.
    pub fn composed(name: &str, text: String) -> Self {
        Self::whole(Source::composed(name, text))
    }

    /// The name of the source, to cite it by.
    pub fn name(&self) -> &str {
        self.source.name()
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.source.text()[self.range.clone()]
    }

    /// The first and the last line of the source that the passage touches, counting from 1.
    pub fn lines(&self) -> (usize, usize) {
        let last = self.range.end.saturating_sub(1).max(self.range.start);
        (self.source.line_at(self.range.start), self.source.line_at(last))
    }

    /// Where the passage stands.
    pub fn span(&self) -> Span {
        let (line, end_line) = self.lines();
        self.span_of(line, end_line)
    }

    /// What the passage stands under, such as `Terms > 3.2 Notice`, a speaker or a table's header.
    /// In a diff, that is the changed file with its line, and the function.
    /// It ends in `struck out`, `commented out` or `removed` if the passage is.
    pub fn under(&self) -> Option<String> {
        let Self { source, range } = self.in_whole();
        source.outline().under(source.text(), &range)
    }

    /// The titles above the passage that it needs to be understood, in the source's own words, one a line.
    /// Empty if the passage starts its source.
    pub fn context(&self) -> String {
        self.titles_above().iter().flat_map(|title| [title.text(), "\n"]).collect()
    }

    /// Does the work that finding a quote and its titles needs, unless most of that would be for other passages.
    pub(crate) fn prepare_for_quotes(&self) {
        if 2 * self.range.len() >= self.source.whole().text().len() {
            quotes::View::of(self.source.haystack(), quotes::Form::Written);
            self.source.whole().outline();
        }
    }

    pub(crate) fn titles_above(&self) -> Vec<Self> {
        let whole = self.in_whole();
        if whole.range.start == 0 {
            return Vec::new();
        }
        let titles = whole.source.outline().titles_above(whole.source.text(), whole.range.start);
        titles.into_iter().map(|title| whole.with_range(title)).collect()
    }

    /// Whether the source is a log, code or a table, where a quote is widened to its line.
    pub fn is_line_based(&self) -> bool {
        FileType::of(self.name()).is_line_based()
    }

    /// What a quote of `range` in this passage's text would be widened to, within the passage.
    /// A range that is not within the text comes back as it is.
    pub fn widened(&self, range: Range<usize>) -> Range<usize> {
        if self.text().get(range.clone()).is_none() {
            return range;
        }
        sentences::widen(self.text(), range, self.is_line_based())
    }

    /// The whole sentences, or lines, of the source that hold this passage.
    pub(crate) fn sentences(&self) -> Self {
        let Self { source, range } = self.in_whole();
        let is_line_based = self.is_line_based() || source.outline().is_line_based_at(range.start);
        self.with_range(quotes::widen(self.source.text(), self.range.clone(), is_line_based))
    }

    /// Adds the figures of this passage, and of what it stands under.
    pub fn add_figures_to(&self, figures: &mut Figures) {
        let Self { source, range } = self.in_whole();
        figures.add_quote(source.name(), source.text(), range.clone());
        figures.add(&self.under().unwrap_or_default());

        // `under` cuts a wide header short, and a long table's unit stands far above its last rows.
        let head = source.outline().table_head(range.start);
        if !head.is_empty() {
            let head: String = head.into_iter().flat_map(|title| [&source.text()[title], "\t"]).collect();
            figures.add(&head);
            figures.add_quote(source.name(), &(head.clone() + self.text()), head.len()..head.len() + range.len());
        }
    }

    /// Its bytes in the text of its source.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Other bytes of the same source, kept within its text and to whole characters.
    #[must_use]
    pub fn with_range(&self, range: Range<usize>) -> Self {
        let (text, source) = (self.source.text(), self.source.clone());
        let end = text.ceil_char_boundary(range.end);
        Self { source, range: text.floor_char_boundary(range.start).min(end)..end }
    }

    /// The file that the source was read from, if it is one.
    pub fn path(&self) -> Option<&Path> {
        self.source.path()
    }

    /// All of its file, masked, with its places, gaps and cells.
    pub fn document(&self) -> &Document {
        self.source.whole().document()
    }

    /// Where these lines of its file stand.
    pub fn span_of(&self, line: usize, end_line: usize) -> Span {
        Span { source: self.name().to_owned(), line, end_line, place: self.source.place_of(line, end_line) }
    }

    /// The whole definitions of code that hold the passage's start, the innermost first.
    pub fn definitions(&self) -> Vec<Self> {
        let Self { source, range } = self.in_whole();
        if !FileType::of(self.name()).is_code() {
            return Vec::new();
        }
        let extents = source.outline().definitions_at(source.text(), range.start);
        extents.into_iter().map(|extent| self.all_of_source().within_file(extent)).collect()
    }

    /// All that the task has of the passage's source.
    #[must_use]
    pub fn all_of_source(&self) -> Self {
        Self::whole(self.source.clone())
    }

    /// The same text with no byte twice. Passages of one source that touch become one, in the place of the first.
    pub fn joined<'a>(passages: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        let mut numbered: Vec<(usize, Self)> = passages.into_iter().cloned().enumerate().collect();
        numbered.sort_by_key(|(_, passage)| (Arc::as_ptr(&passage.source), passage.range.start));
        numbered.dedup_by(|(position, next), (first, kept)| {
            let touches = Arc::ptr_eq(&kept.source, &next.source) && next.range.start <= kept.range.end;
            if touches {
                (*first, kept.range.end) = (*position.min(first), kept.range.end.max(next.range.end));
            }
            touches
        });
        numbered.sort_by_key(|(position, _)| *position);
        numbered.into_iter().map(|(_, passage)| passage).collect()
    }

    /// Whether this passage holds all of the other.
    pub fn holds(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
            && self.range.start <= other.range.start
            && other.range.end <= self.range.end
    }

    /// Whether both hold some of the same bytes of one source.
    pub fn overlaps(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
            && self.range.start < other.range.end
            && other.range.start < self.range.end
    }
}

impl fmt::Debug for Passage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{:?}]", self.name(), self.range)
    }
}

#[derive(Serialize, Deserialize)]
struct NamedText {
    name: String,
    text: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    context: String,
}

impl From<Passage> for NamedText {
    fn from(passage: Passage) -> Self {
        Self { name: passage.name().to_owned(), text: passage.text().to_owned(), context: passage.context() }
    }
}

impl From<NamedText> for Passage {
    fn from(named: NamedText) -> Self {
        // Any kind that writes keeps line ends as they are.
        let whole = Self::whole(Source::inline(&named.name, &(named.context.clone() + &named.text), Kind::Rewrite));
        let start = whole.source.line_start(named.context.lines().count() + 1).unwrap_or(0);
        whole.with_range(start..whole.range.end)
    }
}
