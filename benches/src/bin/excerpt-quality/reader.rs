//! Asks through the whole pipeline, and finds what the lead would be shown.

use std::ops::Range;

use delegate_backend_excerpt::Excerpt;
use delegate_core::display::with_margin;
use delegate_core::{Delegate, Evidence, Kind, Task, report};
use tempfile::TempDir;

use crate::Result;

const NAME: &str = "source.txt";
const REPLY_BYTES: usize = 4_000;

/// One text in a file, and the excerpt worker over it.
pub struct Reader {
    delegate: Delegate,
    folder: TempDir,
    text: String,
}

/// The byte ranges of the text that a rendered reply shows.
pub struct Shown(Vec<Range<usize>>);

impl Reader {
    pub fn new(text: String) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join(NAME), &text)?;
        Ok(Self { delegate: Delegate::builder(Excerpt::new(REPLY_BYTES)).allow(folder.path()).build()?, folder, text })
    }

    pub async fn ask(&self, question: &str) -> Result<Shown> {
        let task = Task::new(Kind::Extract, question).workspace(self.folder.path()).file(NAME);
        let outcome = self.delegate.run(&task).await?;
        let reply = report::outcome(&outcome, REPLY_BYTES, None);
        let is_shown = |evidence: &&Evidence| reply.contains(with_margin("  ", &evidence.quote).trim_start());
        let ranges = outcome.evidence.iter().filter(is_shown).map(|evidence| self.range_of(evidence));
        let mut ranges = ranges.collect::<Option<Vec<_>>>().ok_or("A quote is not at its stated line.")?;
        ranges.sort_by_key(|range| range.start);
        // Text that two excerpts share counts once.
        ranges.dedup_by(|next, last| {
            let overlaps = next.start <= last.end;
            last.end = if overlaps { last.end.max(next.end) } else { last.end };
            overlaps
        });
        Ok(Shown(ranges))
    }

    fn range_of(&self, evidence: &Evidence) -> Option<Range<usize>> {
        let line_start: usize = self.text.split_inclusive('\n').take(evidence.line - 1).map(str::len).sum();
        let start = line_start + self.text[line_start..].find(&evidence.quote)?;
        Some(start..start + evidence.quote.len())
    }
}

impl Shown {
    pub fn bytes(&self) -> usize {
        self.0.iter().map(Range::len).sum()
    }

    pub fn bytes_within(&self, gold: &Range<usize>) -> usize {
        self.0.iter().map(|shown| shown.end.min(gold.end).saturating_sub(shown.start.max(gold.start))).sum()
    }

    pub fn holds(&self, gold: &Range<usize>) -> bool {
        self.bytes_within(gold) == gold.len()
    }
}
