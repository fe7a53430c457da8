//! Verifies one draft.

use std::collections::HashMap;

use serde_json::Value;

use super::items::{ItemRule, fields_of};
use crate::evidence::{Located, Locator};
use crate::{Assignment, Citation, Draft, Passage, RejectReason, Rejected};

/// A draft after its quotes have been looked up.
#[derive(Clone, Debug, Default)]
pub(super) struct Finding {
    /// `None` where the part held nothing relevant.
    pub answer: Option<String>,
    pub evidence: Vec<Located>,
    pub items: Vec<(Value, Located)>,
    pub rejected: Vec<Rejected>,
    pub uncertainties: Vec<String>,
}

impl Finding {
    /// The finding or, if the draft makes claims and has no verified quote, the quotes that it tried.
    pub fn of(assignment: &Assignment, rule: Option<&ItemRule>, draft: &Draft) -> Result<Self, Vec<Rejected>> {
        let answer = draft.answer.clone().filter(|answer| !answer.trim().is_empty());
        let mut finding = Self { answer, uncertainties: draft.uncertainties.clone(), ..Self::default() };
        if !assignment.kind.is_reading() {
            return Ok(finding);
        }
        let is_supported = match rule {
            Some(rule) => finding.take_items(assignment, rule, draft),
            None => finding.take_evidence(assignment, draft),
        };
        if is_supported { Ok(finding) } else { Err(finding.rejected) }
    }

    fn take_evidence(&mut self, assignment: &Assignment, draft: &Draft) -> bool {
        (self.evidence, self.rejected) = Locator::new(&assignment.passages).locate_all(&draft.evidence);
        if !assignment.findings.is_empty() {
            // A merge replaces the answers that it was given, so it must have one of its own.
            return self.answer.is_some() && self.is_relevant();
        }
        let abstains = self.answer.is_none() && self.rejected.iter().all(|quote| quote.reason == RejectReason::Empty);
        abstains || self.is_relevant()
    }

    fn take_items(&mut self, assignment: &Assignment, rule: &ItemRule, draft: &Draft) -> bool {
        let mut locator = Locator::new(&assignment.passages);
        let mut times_given = HashMap::<_, usize>::new();
        draft.items.iter().for_each(|item| *times_given.entry((&item.value, &item.quote)).or_default() += 1);
        for item in &draft.items {
            // Two items may quote the same words. Each belongs where its own value stands, and equal ones take turns.
            let is_placed_by_value = assignment.schema.is_some() && times_given[&(&item.value, &item.quote)] == 1;
            let fields = if is_placed_by_value { fields_of(&item.value) } else { Vec::new() };
            let mismatches = |sentence: &str| {
                let sentence = if fields.is_empty() { String::new() } else { sentence.to_lowercase() };
                fields.iter().filter(|field| !sentence.contains(*field)).count()
            };
            let value = rule.accept(&item.value).ok_or(RejectReason::InvalidValue);
            match value
                .and_then(|value| Ok((value, locator.locate(&Citation::new(&item.source, &item.quote), mismatches)?)))
            {
                Ok(found) => self.items.push(found),
                Err(reason) => self.rejected.push(Rejected::new(&item.source, &item.quote, reason)),
            }
        }
        // An answer or evidence without items means that the worker found something and ignored the form.
        !self.items.is_empty() || (draft.items.is_empty() && draft.evidence.is_empty() && self.answer.is_none())
    }

    /// Whether asking again could add nothing. A source without a label is worth another try.
    pub fn is_final(&self, assignment: &Assignment) -> bool {
        let is_labelled = |passage: &Passage| self.items.iter().any(|(_, quote)| quote.words.name() == passage.name());
        assignment.labels.is_empty() || assignment.passages.iter().all(is_labelled)
    }

    pub fn is_relevant(&self) -> bool {
        !self.evidence.is_empty()
    }
}
