//! Verifies one draft.

use serde_json::Value;

use super::items::ItemRule;
use crate::evidence::{Located, Locator};
use crate::{Assignment, Draft, RejectReason, Rejected};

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
        // A merge is given findings, so it may not find nothing.
        let abstains = self.answer.is_none() && assignment.findings.is_empty();
        abstains || !self.evidence.is_empty()
    }

    fn take_items(&mut self, assignment: &Assignment, rule: &ItemRule, draft: &Draft) -> bool {
        let mut locator = Locator::new(&assignment.passages);
        for item in &draft.items {
            let value = rule.accept(&item.value).ok_or(RejectReason::InvalidValue);
            match value.and_then(|value| Ok((value, locator.locate(&item.source, &item.quote)?))) {
                Ok(found) => self.items.push(found),
                Err(reason) => self.rejected.push(Rejected::new(&item.source, &item.quote, reason)),
            }
        }
        // Evidence without items means that the worker found something and ignored the form.
        !self.items.is_empty() || (draft.items.is_empty() && draft.evidence.is_empty())
    }

    pub fn is_relevant(&self) -> bool {
        !self.evidence.is_empty()
    }
}
