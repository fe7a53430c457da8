//! Remembers where lines have their values. Most lines differ from an earlier one only in their
//! digits, and are then counted without being cut into tokens again.

use std::collections::HashMap;
use std::ops::Range;

use super::header::Header;
use super::outline::Outline;
use super::shape::Slot;
use super::{Hasher, Severity, chain};

/// With more slots than this remembered, everything is forgotten and learned again.
const MOST_SLOTS: usize = 100_000;

/// Its positions count in an [`Outline`].
struct Stencil {
    shape: usize,
    header: Header,
    slots: Range<usize>,
}

#[derive(Default)]
pub(super) struct Stencils {
    known: HashMap<u64, Stencil, Hasher>,
    slots: Vec<Slot>,
    /// The current line's outline, and its hash.
    outline: Outline,
    key: u64,
}

impl Stencils {
    /// The shape and header of `line`, if one like it is remembered. `slots` are then its values.
    /// `late_level` is a level that stands in the part of a long line that was cut off.
    pub fn find(&mut self, line: &str, late_level: Option<Severity>, slots: &mut Vec<Slot>) -> Option<(usize, Header)> {
        let with_level = |key, level: Option<Severity>| chain(key, level.map_or(0, |level| level as u64 + 1));
        self.key = self.outline.trace(line);
        if late_level.is_some() {
            self.key = with_level(self.key, late_level);
        }
        let mut stencil = self.known.get(&self.key)?;
        let to_line = |position| self.outline.to_line(position);
        let mut header = stencil.header.moved(to_line);
        // Digits may be a level or a status, and then an outline has a stencil for each severity.
        if header.stated.has_numbers() && late_level.is_none() {
            header.level = header.stated.severity(line);
            if header.level != stencil.header.level {
                self.key = with_level(!self.key, header.level);
                stencil = self.known.get(&self.key)?;
            }
        }
        slots.clear();
        slots.extend(self.slots[stencil.slots.clone()].iter().map(|slot| slot.moved(to_line)));
        Some((stencil.shape, header))
    }

    /// Remembers the line that was last looked for.
    pub fn remember(&mut self, shape: usize, header: &Header, slots: &[Slot]) {
        if self.slots.len() + self.known.len() > MOST_SLOTS {
            self.forget();
        }
        let to_outline = |position| self.outline.to_outline(position);
        let start = self.slots.len();
        self.slots.extend(slots.iter().map(|slot| slot.moved(to_outline)));
        self.known
            .insert(self.key, Stencil { shape, header: header.moved(to_outline), slots: start..self.slots.len() });
    }

    pub fn forget(&mut self) {
        self.known.clear();
        self.slots.clear();
    }
}
