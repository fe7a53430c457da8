//! One task in arms A and B.

use std::collections::{BTreeMap, BTreeSet};

use crate::tables::{Arm, RunRow};

/// A run that is not in the table stands here as one with no status, so no pair is ever dropped.
#[derive(Clone, Debug)]
pub(crate) struct Pair {
    pub a: RunRow,
    pub b: RunRow,
}

impl Pair {
    /// In the order of their ids, so that the order of the rows changes no interval.
    pub fn all(runs: &[RunRow]) -> Vec<Self> {
        let mut pairs = BTreeMap::new();
        for run in runs.iter().filter(|run| run.arm != Arm::C) {
            let missing = |arm| RunRow {
                task_id: run.task_id.clone(),
                arm,
                task_type: run.task_type.clone(),
                pack_id: run.pack_id.clone(),
                source_chars: run.source_chars,
                ..RunRow::default()
            };
            let pair = pairs.entry(run.task_id.to_lowercase());
            let pair = pair.or_insert_with(|| Self { a: missing(Arm::A), b: missing(Arm::B) });
            *(if run.arm == Arm::A { &mut pair.a } else { &mut pair.b }) = run.clone();
        }
        pairs.into_values().collect()
    }

    /// How many different packs they are on.
    pub fn packs(pairs: &[Self]) -> usize {
        pairs.iter().map(Self::cluster).collect::<BTreeSet<_>>().len()
    }

    /// A − B in the lead's tokens. A B run that did not complete saves nothing at best.
    pub fn tokens_saved(&self) -> Option<f64> {
        let a = self.a.lead_tokens().filter(|_| self.a.is_completed())? as f64;
        if self.b.is_completed() {
            return Some(a - self.b.lead_tokens()? as f64);
        }
        let spent = self.b.lead.input_tokens.unwrap_or(0).saturating_add(self.b.lead.output_tokens.unwrap_or(0));
        Some((a - spent as f64).min(0.0))
    }

    /// (A − B) / A.
    pub fn saving(&self) -> Option<f64> {
        Some(self.tokens_saved()? / self.a.lead_tokens()? as f64)
    }

    /// B − A in points.
    pub fn quality_delta(&self) -> Option<f64> {
        self.a.route_status?;
        Some(self.b.quality()? - self.a.quality()?)
    }

    /// Tasks on one pack are not independent. A task with no pack stands alone.
    pub fn cluster(&self) -> String {
        self.a.pack_id.as_ref().or(self.b.pack_id.as_ref()).unwrap_or(&self.a.task_id).to_lowercase()
    }
}
