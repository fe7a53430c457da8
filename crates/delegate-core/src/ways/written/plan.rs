//! Finds each source's segments, and packs those that are not cached into calls.

use std::collections::HashMap;
use std::ops::Range;

use delegate_formats::{Format, Freedom, ParseError, Segment, Skeleton, placeholders};
use delegate_text::cut;
use rayon::prelude::*;
use serde_json::Value;

use super::phrases::Asked;
use super::terms::{Glossary, Terms};
use crate::chat::segments::{self, TAG_CHARS};
use crate::display::shortened;
use crate::{Assignment, Context, Kind, Passage, Result, Span, mask};

/// The most text in one call, by [`cost`], so that the reply fits in the 4,096 tokens that small models allow.
const CALL_COST: usize = 8_000;

/// Small models lose count beyond this.
const CALL_SEGMENTS: usize = 100;

/// Only a string shorter than this needs its key to be understood.
const SHORT_STRING_BYTES: usize = 60;

/// The cache is asked about this many units at a time, which bounds the memory for their ids.
const LOOKUP_UNITS: usize = 1_024;

/// Changes when the checks do, so that what passed the old ones is asked for again.
const CHECKS_VERSION: u32 = 2;

#[derive(Default)]
pub(super) struct Plan {
    pub kind: Kind,
    pub asked: Asked,
    pub files: Vec<File>,
    pub units: Vec<Unit>,
    pub terms: Terms,
    /// What every id in the cache starts with.
    task_id: String,
    /// The units of each call.
    pub calls: Vec<Vec<usize>>,
}

pub(super) struct File {
    pub passage: Passage,
    pub format: Format,
    pub skeleton: Result<Skeleton, ParseError>,
    pub pieces: Vec<Piece>,
}

/// A segment, or a stretch of one that is too long for a call.
pub(super) struct Piece {
    pub segment: usize,
    /// In the segment's text.
    pub range: Range<usize>,
    /// `None` if it must not be sent.
    pub unit: Option<usize>,
}

/// A text to be written once, however many pieces have it.
pub(super) struct Unit {
    /// The first of those pieces.
    file: usize,
    piece: usize,
    pub cached: Option<String>,
}

impl Plan {
    pub fn new(cx: &Context, passages: Vec<Passage>) -> Result<Self> {
        let (kind, instruction) = (cx.task().kind, cx.instruction());
        let own_checks: Vec<_> = cx.delegate().checks().iter().map(|check| check.name()).collect();
        let task_id =
            blake3::hash(format!("{CHECKS_VERSION} {kind} {own_checks:?} {instruction}").as_bytes()).to_string();
        let read = |passage| cx.stop().check().map(|()| File::read(cx, passage));
        let files = passages.into_par_iter().map(read).collect::<Result<_>>()?;
        let mut plan = Self { kind, asked: Asked::in_instruction(instruction), files, task_id, ..Self::default() };
        plan.find_units();
        plan.look_up(cx)?;

        plan.calls = plan.pack(cx.part_chars());
        if kind == Kind::Translate && !plan.calls.is_empty() {
            plan.terms = Terms::find((0..plan.units.len()).map(|unit| plan.text(unit)));
            plan.terms.look_up(cx, &plan.task_id)?;
        }
        Ok(plan)
    }

    /// The call for the terms that are not cached. One call's segments agree without it.
    pub fn glossary(&self, cx: &Context) -> Option<Glossary> {
        self.terms.glossary(cx).filter(|_| self.calls.len() > 1)
    }

    /// Equal texts are one unit, so they come out alike and are paid for once.
    fn find_units(&mut self) {
        let mut known = HashMap::new();
        for (index, File { passage, format, skeleton, pieces }) in self.files.iter_mut().enumerate() {
            let Ok(skeleton) = skeleton else { continue };
            for (position, piece) in pieces.iter_mut().enumerate().filter(|(_, piece)| piece.unit.is_some()) {
                let segment = &skeleton.segments()[piece.segment];
                let text = &segment.text(passage.text())[piece.range.clone()];
                let key = (xxhash_rust::xxh3::xxh3_128(text.as_bytes()), *format as u8, segment.sense());
                let unit = *known.entry(key).or_insert(self.units.len());
                if unit == self.units.len() {
                    self.units.push(Unit { file: index, piece: position, cached: None });
                }
                piece.unit = Some(unit);
            }
        }
    }

    fn look_up(&mut self, cx: &Context) -> Result<()> {
        for first in (0..self.units.len()).step_by(LOOKUP_UNITS) {
            cx.stop().check()?;
            let ids: Vec<_> = (first..self.units.len()).take(LOOKUP_UNITS).map(|unit| self.id(unit)).collect();
            for (unit, value) in self.units[first..].iter_mut().zip(cx.cached_pieces(ids.iter().map(String::as_str))?) {
                if let Some(Value::String(text)) = value {
                    unit.cached = Some(text);
                }
            }
        }
        Ok(())
    }

    fn pack(&self, part_chars: usize) -> Vec<Vec<usize>> {
        let mut calls: Vec<Vec<usize>> = Vec::new();
        let mut filled = 0;
        for unit in (0..self.units.len()).filter(|unit| self.units[*unit].cached.is_none()) {
            let cost = cost(self.text(unit)) + TAG_CHARS;
            filled += cost;
            match calls.last_mut() {
                Some(call) if filled <= CALL_COST.min(part_chars) && call.len() < CALL_SEGMENTS => call.push(unit),
                _ => {
                    calls.push(vec![unit]);
                    filled = cost;
                }
            }
        }
        calls
    }

    pub fn assignment(&self, blank: &Assignment, units: &[usize]) -> Assignment {
        let mut text = String::with_capacity(units.iter().map(|unit| self.text(*unit).len() + TAG_CHARS).sum());
        let (mut context, mut names, mut last) = (Vec::new(), Vec::new(), None);
        for (&unit, number) in units.iter().zip(1..) {
            segments::push(&mut text, number, self.text(unit), "");
            let (file, piece) = self.piece(unit);
            let Unit { file: index, piece: position, .. } = self.units[unit];
            let mut notes = Vec::new();
            if last.is_none_or(|(last, _)| last != index) {
                names.push(file.passage.name());
                notes.extend((number > 1).then(|| format!("starts {}", file.passage.name())));
            }
            if last.replace((index, position + 1)) != Some((index, position)) {
                notes.extend(
                    file.heading_above(piece.segment).map(|heading| format!("under {}", shortened(heading, 80))),
                );
            }
            let segment = &file.segments()[piece.segment];
            let key = segment.key().filter(|_| piece.range.len() < SHORT_STRING_BYTES);
            notes.extend(
                key.into_iter().chain(segment.sense()).map(|note| mask(shortened(note, 120).into_owned()).text),
            );
            context.extend((!notes.is_empty()).then(|| format!("{number}: {}", notes.join(", "))));
        }
        let name = if names.len() > 1 { format!("{} and {} more", names[0], names.len() - 1) } else { names.concat() };
        let mut assignment = blank.with_passages(vec![Passage::composed(&name, text)]);
        assignment.context = context;
        assignment
    }

    pub fn piece(&self, unit: usize) -> (&File, &Piece) {
        let Unit { file, piece, .. } = self.units[unit];
        (&self.files[file], &self.files[file].pieces[piece])
    }

    pub fn text(&self, unit: usize) -> &str {
        let (file, piece) = self.piece(unit);
        &file.text_of(piece.segment)[piece.range.clone()]
    }

    /// All that a unit's new text depends on.
    pub fn id(&self, unit: usize) -> String {
        let (file, piece) = self.piece(unit);
        format!("{} {:?} {:?} {}", self.task_id, file.format, file.segments()[piece.segment].sense(), self.text(unit))
    }
}

/// Characters, with a Chinese one counted twice, as it takes about twice the tokens.
fn cost(text: &str) -> usize {
    text.len().midpoint(text.chars().count())
}

impl File {
    fn read(cx: &Context, passage: Passage) -> Self {
        let freedom = if cx.task().kind == Kind::Rewrite { Freedom::Prose } else { Freedom::Words };
        let (name, text) = (passage.name(), passage.text());
        let format = match passage.path() {
            None if text.starts_with(['{', '[']) && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() => {
                Format::Json
            }
            None => Format::Markdown,
            // In extracted text, an indented line is not code.
            Some(_) if cx.loader().is_document(name) && (text.starts_with("    ") || text.contains("\n    ")) => {
                Format::Plain
            }
            Some(_) if cx.loader().is_document(name) => Format::Markdown,
            Some(_) => super::reading::format(cx, name, text),
        };
        let skeleton = Skeleton::parse(text, format, freedom);
        let mut pieces = Vec::new();
        for (index, segment) in skeleton.iter().flat_map(Skeleton::segments).enumerate() {
            let unit = (!hides_a_secret(segment, text)).then_some(0);
            let ranges = stretches(segment.text(text), cx.part_chars());
            pieces.extend(ranges.into_iter().map(|range| Piece { segment: index, range, unit }));
        }
        Self { passage, format, skeleton, pieces }
    }

    pub fn segments(&self) -> &[Segment] {
        self.skeleton.as_ref().map_or(&[], Skeleton::segments)
    }

    pub fn text_of(&self, segment: usize) -> &str {
        self.segments()[segment].text(self.passage.text())
    }

    fn heading_above(&self, segment: usize) -> Option<&str> {
        let nearby = segment.saturating_sub(50)..segment;
        let heading = nearby.rev().find(|index| self.segments()[*index].is_heading())?;
        self.text_of(heading).lines().next()
    }

    /// The lines of the source that a piece stands on.
    pub fn span(&self, piece: &Piece) -> Span {
        let whole = self.segments()[piece.segment].range();
        let is_verbatim = std::ptr::eq(self.text_of(piece.segment), &self.passage.text()[whole.clone()]);
        let within = if is_verbatim { whole.start + piece.range.start..whole.start + piece.range.end } else { whole };
        let start = self.passage.range().start;
        self.passage.with_range(start + within.start..start + within.end).span()
    }
}

/// Whether undoing a segment's escapes shows a secret that masking could not see.
fn hides_a_secret(segment: &Segment, source: &str) -> bool {
    let (spelled, text) = (&source[segment.range()], segment.text(source));
    let is_decoded =
        !std::ptr::eq(spelled, text) && spelled.matches(['\\', '&']).count() > text.matches(['\\', '&']).count();
    is_decoded && mask(super::measure::words(text).into_owned()).count() > 0
}

/// A segment's text in stretches that fit a call, cut outside placeholders and without white space at their ends.
fn stretches(text: &str, part_chars: usize) -> Vec<Range<usize>> {
    let room = CALL_COST.min(part_chars).saturating_sub(TAG_CHARS).max(1);
    if text.len() <= room || cost(text) <= room {
        return std::iter::once(0..text.len()).collect();
    }
    let mut kept = placeholders(text).peekable();
    let (mut stretches, mut start) = (Vec::new(), 0);
    for Range { mut end, .. } in cut::ranges(text, 0..text.len(), room * text.chars().count() / cost(text), 0) {
        while let Some(placeholder) = kept.next_if(|placeholder| placeholder.range.start < end) {
            end = end.max(placeholder.range.end);
        }
        let stretch = &text[start..end.max(start)];
        let first = start + stretch.len() - stretch.trim_start().len();
        stretches.extend((!stretch.trim().is_empty()).then(|| first..first + stretch.trim().len()));
        start += stretch.len();
    }
    stretches
}
