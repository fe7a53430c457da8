//! Finds the starts of all rules in one pass.
//!
//! An automaton of several hundred texts takes milliseconds to build, which every command would pay. This
//! table of each start's first four bytes takes microseconds, and is quicker to consult as well.

use std::sync::LazyLock;

use super::rules::{HEADINGS, RULES, Rule};

const SLOT_BITS: u32 = 12;

pub(super) struct Start {
    pub text: &'static str,
    pub rule: Rule,
    slot: usize,
}

pub(super) struct Starts {
    /// Sorted by slot.
    starts: Vec<Start>,
    /// For each slot, the position of its first start, counting from 1. Most slots have none.
    first: Box<[u16]>,
    /// For each slot, a bit for each byte that can come fourth.
    fourth: Box<[u32]>,
}

pub(super) static STARTS: LazyLock<Starts> = LazyLock::new(|| {
    let mut starts = Vec::new();
    for &(texts, rule) in RULES {
        starts.extend(texts.split('|').map(|text| Start { text, rule, slot: slot_of(text.as_bytes()) }));
    }
    starts.extend(HEADINGS.iter().map(|&text| Start { text, rule: Rule::Heading, slot: slot_of(text.as_bytes()) }));
    starts.sort_by_key(|start| start.slot);
    let mut first = vec![0; 1 << SLOT_BITS].into_boxed_slice();
    let mut fourth = vec![0; 1 << SLOT_BITS].into_boxed_slice();
    for (position, start) in starts.iter().enumerate().rev() {
        fourth[start.slot] |= start.text.as_bytes().get(3).map_or(u32::MAX, |byte| 1 << (byte % 32));
        first[start.slot] = position as u16 + 1;
    }
    Starts { starts, first, fourth }
});

impl Starts {
    /// The next place from `from` on where a start may stand.
    pub fn next_place(&self, text: &[u8], from: usize) -> Option<usize> {
        let fourth = &self.fourth[..1 << SLOT_BITS];
        let may_start = |bytes: u32| fourth[hash(bytes)].wrapping_shr(bytes >> 24) & 1;
        // One load serves five places, and they need no branch between them.
        let mut rest = text.get(from..)?;
        while let Some(&block) = rest.first_chunk() {
            let block = u64::from_le_bytes(block);
            if (0..5).fold(0, |any, at| any | may_start((block >> (8 * at)) as u32)) != 0 {
                break;
            }
            rest = &rest[5..];
        }
        // A start at the very end has nothing after it to mask.
        let is_place = |four: &[u8]| may_start(u32::from_le_bytes([four[0], four[1], four[2], four[3]])) != 0;
        Some(text.len() - rest.len() + rest.windows(4).position(is_place)?)
    }

    /// The starts that `rest` begins with.
    pub fn at<'a>(&'a self, rest: &'a [u8]) -> impl Iterator<Item = &'a Start> {
        let slot = slot_of(rest);
        let candidates = self.starts[usize::from(self.first[slot]).saturating_sub(1)..].iter();
        candidates.take_while(move |start| start.slot == slot).filter(|start| match start.rule {
            Rule::Token(_) | Rule::BareKey => rest.starts_with(start.text.as_bytes()),
            _ => rest.get(..start.text.len()).is_some_and(|head| head.eq_ignore_ascii_case(start.text.as_bytes())),
        })
    }
}

fn slot_of(text: &[u8]) -> usize {
    hash(u32::from_le_bytes([text[0], text[1], text[2], 0]))
}

/// Of the low three bytes, whatever their letter case.
#[inline(always)]
fn hash(bytes: u32) -> usize {
    (((bytes | 0x0020_2020) << 8).wrapping_mul(0x9E37_79B1) >> (32 - SLOT_BITS)) as usize
}
