//! Puts what logs hold in order, worst first.

use std::cmp::Reverse;

use super::{Block, Digest, Line, Pattern, Severity};

/// Of each severity, this many of the commonest patterns come first, and then the rarest.
const COMMONEST_FIRST: usize = 5;
/// However much trouble there is, what the log mostly says follows this many findings.
const BEFORE_THE_USUAL: usize = 6;
const USUAL_PATTERNS: usize = 2;

/// A pattern or a block.
#[derive(Clone, Copy, Debug)]
pub enum Finding<'a> {
    /// Lines that repeat, or one that stands alone.
    Pattern(&'a Pattern),
    /// Lines that belong together.
    Block(&'a Block),
}

impl<'a> Finding<'a> {
    /// Its first line.
    pub fn first(self) -> Option<&'a Line> {
        match self {
            Self::Pattern(pattern) => Some(&pattern.first),
            Self::Block(block) => block.first(),
        }
    }

    /// The pattern, if it is one.
    pub fn pattern(self) -> Option<&'a Pattern> {
        match self {
            Self::Pattern(pattern) => Some(pattern),
            Self::Block(_) => None,
        }
    }

    /// How bad it is.
    pub fn severity(self) -> Severity {
        match self {
            // A panic in a test must not go ahead of that test.
            Self::Pattern(pattern) if pattern.is_inside_blocks => pattern.severity.min(Severity::Error),
            Self::Pattern(pattern) => pattern.severity,
            Self::Block(block) => block.severity,
        }
    }
}

impl Digest {
    /// All that it holds, the more severe first, with the commonest patterns of all near the start.
    ///
    /// Within one severity, blocks and the commonest patterns take turns, and the other patterns follow, rarest first.
    pub fn ranked(&self) -> Vec<Finding<'_>> {
        let is_worth_showing = |pattern: &&Pattern| !pattern.is_inside_blocks || pattern.severity >= Severity::Error;
        let mut patterns: Vec<_> = self.patterns.iter().filter(is_worth_showing).collect();
        patterns.sort_by_key(|pattern| Reverse(pattern.count));

        let mut placed = Vec::new();
        let mut seen = [0_usize; 5];
        for block in &self.blocks {
            let turn = &mut seen[block.severity as usize];
            *turn += 1;
            placed.push(((turn.saturating_sub(2).min(COMMONEST_FIRST), 0), Finding::Block(block)));
        }
        let mut seen = [0_usize; 5];
        for &pattern in &patterns {
            let turn = &mut seen[pattern.severity as usize];
            *turn += 1;
            let is_common = *turn <= COMMONEST_FIRST && pattern.count > 1;
            let place = if is_common { (*turn, 1) } else { (COMMONEST_FIRST + 1, pattern.count) };
            placed.push((place, Finding::Pattern(pattern)));
        }
        placed.sort_by_key(|&(place, finding)| (Reverse(finding.severity()), place));

        let mut ranked: Vec<_> = placed.into_iter().map(|(_, finding)| finding).collect();
        for &usual in patterns.iter().take(USUAL_PATTERNS).filter(|pattern| pattern.count > 1).rev() {
            let at =
                ranked.iter().position(|finding| finding.first().is_some_and(|own| std::ptr::eq(own, &usual.first)));
            if let Some(at) = at.filter(|&at| at > BEFORE_THE_USUAL) {
                ranked[BEFORE_THE_USUAL..=at].rotate_right(1);
            }
        }
        ranked
    }
}
