//! The `diff` look: we find every difference between two sources, and the worker says which matter.

use std::ops::Range;

use delegate_text::FileType;
use delegate_text::changes::Words;
use serde_json::{Value, json};

use super::read::Spans;
use super::sight::cost;
use super::{Eyes, Seen};
use crate::display::{counted, shortened};
use crate::{Computed, Passage, Span, masks_in};

/// The most differences that a result keeps, and the most of each side's words.
const MAX_ROWS: usize = 300;
const WORDS_BYTES: usize = 300;

/// The most that the worker sees of one side of a difference, with its sentence.
const SIDE_BYTES: usize = 4_000;

pub(super) struct Comparison {
    /// The number of the old source, and of the new.
    pub sources: [usize; 2],
    names: [String; 2],
    /// The old and the new words of each difference.
    changes: Vec<[Passage; 2]>,
    /// Both sources with their cells, if they are workbooks.
    cells: Vec<Passage>,
    has_masks: bool,
}

impl Eyes<'_> {
    pub(super) fn compare(&self, names: [String; 2]) -> Result<Comparison, String> {
        let one = |name: &str| match &self.read(name)?[..] {
            [only] => Ok(only.clone()),
            _ => Err(format!("The task has several ranges of {name:?}. Name one.")),
        };
        let ((old_number, old), (new_number, new)) = (one(&names[0])?, one(&names[1])?);
        let is_workbook = |number: &usize| FileType::of(self.shelf.name(*number)) == FileType::Workbook;
        let mut cells = Vec::new();
        for number in Some([old_number, new_number]).filter(|both| both.iter().all(is_workbook)).into_iter().flatten() {
            cells.push(self.shelf.load_cells(self.corpus, number).map_err(|error| self.refusal(number, &error))?);
        }
        let changes = words_of(old.name(), &old, cells.first()).changes_to(&words_of(old.name(), &new, cells.get(1)));
        let has_masks = [&old, &new].iter().any(|side| masks_in(side.text()).next().is_some());
        let part = |whole: &Passage, bytes: Range<usize>| {
            whole.with_range(whole.range.start + bytes.start..whole.range.start + bytes.end)
        };
        let changes = changes.into_iter().map(|change| [part(&old, change.old), part(&new, change.new)]).collect();
        Ok(Comparison { sources: [old_number, new_number], names, changes, cells, has_masks })
    }

    /// The differences that fit, each as a line of the note and as its sentences in both sources.
    pub(super) fn show_comparison(&self, comparison: &Comparison, mut room: usize) -> Seen {
        let Comparison { sources, names, changes, cells, has_masks } = comparison;
        let columns = ["old line", "new line", "old words", "new words"].map(str::to_owned).to_vec();
        let rows = Some(changes.iter().take(MAX_ROWS).map(|change| row(change, cells)).collect());
        let more_rows = changes.len().saturating_sub(MAX_ROWS);
        let mut computed = Computed { diff: Some(names.clone()), columns, rows, more_rows, ..Computed::default() };
        computed.notes.extend(has_masks.then(|| "Masked secrets were not compared.".to_owned()));

        let (mut lines, mut sides) = (computed.lines(), [Spans::new(), Spans::new()]);
        let (mut table, mut taken) = (lines.next().unwrap_or_default(), 0);
        for (change, line) in changes.iter().zip(lines) {
            let sentences = change.each_ref().map(with_sentence);
            let Some(left) = room.checked_sub(line.len() + sentences.iter().map(cost).sum::<usize>()) else { break };
            (room, taken) = (left, taken + 1);
            table += &format!("\n{line}");
            for ((side, number), sentence) in sides.iter_mut().zip(sources).zip(sentences) {
                side.extend((!sentence.text().is_empty()).then_some((*number, sentence)));
            }
        }
        let mut note = counted(changes.len(), "difference") + ", with wrapping and markup ignored.";
        if taken < changes.len() {
            note += &format!(" Only the first {taken} fit. Compare ranges, as in a.md:400-900, for the others.");
            computed.notes.push(format!("The worker saw only the first {taken} here."));
        }
        let joined = |(side, number): (&Spans, &usize)| {
            Vec::from_iter(Passage::joined(side.iter().map(|(_, own)| own)).into_iter().map(|own| (*number, own)))
        };
        let passages = sides.iter().zip(sources).flat_map(joined).collect();
        let note = if taken == 0 { note } else { format!("{note}\n{table}") };
        Seen { counts: vec![changes.len()], computed: Some(computed), ..Seen::new(note, passages) }
    }
}

/// A mask has another number in each file, and a cell may display less than its value.
fn words_of<'a>(name: &str, source: &'a Passage, cells: Option<&'a Passage>) -> Words<'a> {
    let (mut words, bytes) = (Words::of(name, source.text()), source.in_whole().range);
    for (shown, value) in true_values(cells).filter(|(shown, _)| bytes.contains(&shown.start)) {
        words.read_as(shown.start - bytes.start..shown.end - bytes.start, value);
    }
    masks_in(source.text()).for_each(|mask| words.read_as(mask, "REDACTED"));
    words
}

fn true_values(cells: Option<&Passage>) -> impl Iterator<Item = (&Range<usize>, &str)> {
    let rows = cells.into_iter().flat_map(|own| &own.document().tables).flat_map(|table| &table.rows);
    rows.flat_map(|row| &row.cells).filter_map(|cell| Some((&cell.shown, cell.value.as_deref()?)))
}

fn row(change: &[Passage; 2], cells: &[Passage]) -> Vec<Value> {
    let line = |side: &Passage| match side.span() {
        Span { line, place: Some(place), .. } => json!(format!("{line} ({place})")),
        Span { line, .. } => json!(line),
    };
    let words = |(position, side): (usize, &Passage)| {
        let bytes = side.in_whole().range;
        let is_its_cell =
            |shown: &Range<usize>| shown.start <= bytes.start && bytes.end <= shown.end && !bytes.is_empty();
        let value = true_values(cells.get(position)).find(|(shown, _)| is_its_cell(shown));
        let text = value.map_or(side.text(), |(_, value)| value).replace('\t', " ⇥ ");
        json!(shortened(&Vec::from_iter(text.split_whitespace().take(WORDS_BYTES)).join(" "), WORDS_BYTES))
    };
    change.iter().map(line).chain(change.iter().enumerate().map(words)).collect()
}

/// One side of a difference in its whole sentences. Where nothing stands, it is the sentence that ends there or goes on.
fn with_sentence(side: &Passage) -> Passage {
    let start = side.range.start.saturating_sub(usize::from(side.range.is_empty()));
    let sentences = side.with_range(start..side.range.end.min(start + SIDE_BYTES)).sentences();
    sentences.with_range(
        sentences.range.start.max(start.saturating_sub(SIDE_BYTES / 2))..sentences.range.end.min(start + SIDE_BYTES),
    )
}
