//! The `diff` look: we find every difference between two sources, and the worker says which matter.

use delegate_text::changes::Words;
use serde_json::{Value, json};

use super::read::Spans;
use super::sight::cost;
use super::{Eyes, Seen};
use crate::display::{counted, shortened};
use crate::{Computed, Passage};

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
}

impl Eyes<'_> {
    pub(super) fn compare(&self, names: [String; 2]) -> Result<Comparison, String> {
        let one = |name: &str| match &self.read(name)?[..] {
            [only] => Ok(only.clone()),
            _ => Err(format!("The task has several ranges of {name:?}. Name one.")),
        };
        let ((old_number, old), (new_number, new)) = (one(&names[0])?, one(&names[1])?);
        let changes = Words::of(old.name(), old.text()).changes_to(&Words::of(old.name(), new.text()));
        let part = |whole: &Passage, bytes: std::ops::Range<usize>| {
            whole.with_range(whole.range.start + bytes.start..whole.range.start + bytes.end)
        };
        let changes = changes.into_iter().map(|change| [part(&old, change.old), part(&new, change.new)]).collect();
        Ok(Comparison { sources: [old_number, new_number], names, changes })
    }

    /// The differences that fit, each as a line of the note and as its sentences in both sources.
    pub(super) fn show_comparison(&self, Comparison { sources, names, changes }: &Comparison, mut room: usize) -> Seen {
        let columns = ["old line", "new line", "old words", "new words"].map(str::to_owned).to_vec();
        let rows = Some(changes.iter().take(MAX_ROWS).map(row).collect());
        let more_rows = changes.len().saturating_sub(MAX_ROWS);
        let mut computed = Computed { diff: Some(names.clone()), columns, rows, more_rows, ..Computed::default() };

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

fn row([old, new]: &[Passage; 2]) -> Vec<Value> {
    let line = |side: &Passage| {
        side.span().place.map_or(json!(side.lines().0), |place| json!(format!("{} ({place})", side.lines().0)))
    };
    let words = |side: &Passage| {
        json!(shortened(&Vec::from_iter(side.text().split_whitespace().take(WORDS_BYTES)).join(" "), WORDS_BYTES))
    };
    vec![line(old), line(new), words(old), words(new)]
}

/// One side of a difference in its whole sentences. Where nothing stands, it is the sentence that ends there or goes on.
fn with_sentence(side: &Passage) -> Passage {
    let start = side.range.start.saturating_sub(usize::from(side.range.is_empty()));
    let sentences = side.with_range(start..side.range.end.min(start + SIDE_BYTES)).sentences();
    sentences.with_range(
        sentences.range.start.max(start.saturating_sub(SIDE_BYTES / 2))..sentences.range.end.min(start + SIDE_BYTES),
    )
}
