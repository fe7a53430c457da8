//! The lines that have the same words, and the values that they had between those words.

use std::ops::Range;

use super::digest::{Field, Line, Pattern};
use super::header::Header;
use super::severity::{self, Severity};
use super::tally::Tally;
use super::tokens::{Token, VALUE, address_in};

/// Of values that follow each other, this many are counted. A list of any length is one pattern.
const FIELDS_IN_A_RUN: usize = 6;
const VALUES_SHOWN: usize = 5;

pub(super) struct Shape {
    /// What the header's level adds to the shape's key.
    pub seed: u64,
    pub parts: Vec<Part>,
    pub severity: Severity,
    /// Whether the lines state that severity. Otherwise it is a guess from their words.
    pub is_stated: bool,
    pub count: usize,
    /// How many of the lines stood inside a block.
    pub in_blocks: usize,
    pub first: Line,
    last: Line,
    /// Where the message starts in the first line.
    message: usize,
    origins: Tally,
}

/// A word, or a run of values.
pub(super) struct Part {
    /// The word's hash, or [`VALUE`].
    pub word: u64,
    /// Where it stands in the first line.
    pub span: Range<usize>,
    /// Each value of a run, and where it stands in the first line, if that has it.
    fields: Vec<(Option<Range<usize>>, Tally)>,
}

/// Where a line has the value of one of its shape's fields.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    part: u8,
    field: u8,
    start: u32,
    end: u32,
    may_be_address: bool,
}

impl Slot {
    /// Replaces `slots` with those of a line that has these tokens.
    pub fn find_all(line: &str, tokens: &[Token], slots: &mut Vec<Self>) {
        slots.clear();
        let runs = tokens.chunk_by(|a, b| a.word == VALUE && b.word == VALUE).zip(0..);
        for (run, part) in runs.filter(|(run, _)| run[0].word == VALUE) {
            for (Token { span, .. }, field) in run.iter().take(FIELDS_IN_A_RUN).zip(0..) {
                let may_be_address = address_in(line, span.clone()).is_some();
                slots.push(Self { part, field, start: span.start as u32, end: span.end as u32, may_be_address });
            }
        }
    }

    /// The same slot with each position mapped by `to`.
    pub fn moved(self, to: impl Fn(usize) -> usize) -> Self {
        Self { start: to(self.start as usize) as u32, end: to(self.end as usize) as u32, ..self }
    }

    pub fn address(self, line: &str) -> Option<&str> {
        self.may_be_address.then(|| Some(&line[address_in(line, self.start as usize..self.end as usize)?]))?
    }

    #[inline]
    pub fn value(self, line: &str) -> &str {
        &line[self.start as usize..self.end as usize]
    }
}

impl Shape {
    /// A shape that has counted no line yet.
    pub fn new(seed: u64, number: usize, line: &str, header: &Header, tokens: &[Token]) -> Self {
        let mut parts = Vec::with_capacity(tokens.len());
        let mut words = Vec::with_capacity(tokens.len());
        for Token { span, word } in tokens.iter().cloned() {
            let mut fields = Vec::new();
            match word {
                VALUE => fields.push((Some(span.clone()), Tally::default())),
                // A field's name, as in `errors=0`, reports nothing.
                _ if line[span.end..].starts_with('=') || line[span.end..].starts_with("\":") => {}
                _ => words.push(&line[span.clone()]),
            }
            push_part(&mut parts, Part { word, span, fields });
        }
        let stated = header.level.or_else(|| severity::leading_level(&words));
        Self {
            seed,
            parts,
            severity: stated.unwrap_or_else(|| severity::of_words(&words)),
            is_stated: stated.is_some(),
            count: 0,
            in_blocks: 0,
            first: Line { number, text: line.to_owned() },
            last: Line::default(),
            message: header.message,
            origins: Tally::default(),
        }
    }

    pub fn count_line(&mut self, number: usize, line: &str, header: &Header, slots: &[Slot]) {
        self.count += 1;
        self.last.set(number, line);
        if let Some(origin) = header.origin.clone() {
            self.origins.add(&line[origin], 1);
        }
        for slot in slots {
            self.parts[usize::from(slot.part)].tally(slot.field.into()).add(slot.value(line), 1);
        }
    }

    pub fn text_of(&self, position: usize) -> &str {
        &self.first.text[self.parts[position].span.clone()]
    }

    /// Takes the word at `position` for a value that all lines so far had.
    pub fn make_value(&mut self, position: usize) {
        let mut tally = Tally::default();
        tally.add(self.text_of(position), self.count);
        let part = &mut self.parts[position];
        (part.word, part.fields) = (VALUE, vec![(Some(part.span.clone()), tally)]);
        for part in std::mem::take(&mut self.parts) {
            push_part(&mut self.parts, part);
        }
    }

    /// Takes in a shape with the same words, whose first line came later.
    pub fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.in_blocks += other.in_blocks;
        self.origins.absorb(&other.origins);
        for (part, other) in self.parts.iter_mut().zip(&other.parts) {
            for (position, (_, tally)) in other.fields.iter().enumerate() {
                part.tally(position).absorb(tally);
            }
        }
        if other.last.number > self.last.number {
            self.last = other.last;
        }
    }

    pub fn tallies(&mut self) -> impl Iterator<Item = &mut Tally> {
        let fields = self.parts.iter_mut().flat_map(|part| &mut part.fields);
        fields.map(|(_, tally)| tally).chain([&mut self.origins])
    }

    /// About how much memory it takes while its fields have few values.
    pub fn bytes(&self) -> usize {
        let fields: usize = self.parts.iter().map(|part| part.fields.len()).sum();
        400 + 3 * self.first.text.len() + self.parts.capacity() * size_of::<Part>() + fields * 300
    }

    pub fn into_pattern(self) -> Pattern {
        let (line, mut copied) = (&self.first.text, self.message);
        let (mut text, mut fields) = (String::with_capacity(line.len()), Vec::new());
        let field = |after: &str, tally: &Tally| Field {
            after: after.to_owned(),
            distinct: tally.distinct(),
            values: tally.commonest(VALUES_SHOWN),
        };
        if self.origins.len() > 1 {
            fields.push(field("", &self.origins));
        }
        for (position, part) in self.parts.iter().enumerate() {
            let after = position.checked_sub(1).map_or("", |before| self.text_of(before));
            for (span, tally) in part.fields.iter().filter(|(_, tally)| !tally.is_constant(self.count)) {
                fields.push(field(after, tally));
                if let Some(span) = span {
                    text.extend([&line[copied..span.start], "<*>"]);
                    copied = span.end;
                }
            }
        }
        text.push_str(&line[copied..]);
        Pattern {
            text: text.trim().to_owned(),
            count: self.count,
            severity: self.severity,
            is_inside_blocks: self.in_blocks == self.count,
            first: self.first,
            last: self.last,
            fields,
        }
    }
}

impl Part {
    fn tally(&mut self, position: usize) -> &mut Tally {
        if position >= self.fields.len() {
            self.fields.resize_with(position + 1, Default::default);
        }
        &mut self.fields[position].1
    }
}

/// Appends `part`, joining values to the run before them.
fn push_part(parts: &mut Vec<Part>, part: Part) {
    let Some(run) = parts.last_mut().filter(|last| last.word == VALUE && part.word == VALUE) else {
        return parts.push(part);
    };
    run.span.end = part.span.end;
    run.fields.extend(part.fields);
    if run.fields.len() > FIELDS_IN_A_RUN {
        run.fields.truncate(FIELDS_IN_A_RUN);
        if let Some((Some(span), _)) = run.fields.last_mut() {
            span.end = run.span.end;
        }
    }
}
