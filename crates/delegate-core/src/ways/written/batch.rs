//! One call of a translation or a rewrite: its numbered segments, and what its reply has for each.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::checks::{self, SegmentProblem};
use super::plan::Plan;
use crate::chat::segments;
use crate::{Assignment, Code, Draft, Exchange, Judged, Keep, Passage, Problem, Retry, Verdict};

pub(super) struct SegmentBatch {
    plan: Arc<Plan>,
    /// The number that the worker sees for each segment, and its unit in the plan.
    segments: Vec<(usize, usize)>,
    assignment: Assignment,
}

/// What a draft has for one segment.
#[derive(Clone, Copy)]
pub(super) struct Rendering<'a> {
    pub number: usize,
    pub unit: usize,
    pub source: &'a str,
    pub written: Option<&'a str>,
    /// What the worker put after it, to say that a difference is meant.
    pub mark: &'static str,
}

impl SegmentBatch {
    /// `task` has the instruction.
    pub fn new(plan: &Arc<Plan>, units: &[usize], task: &Assignment) -> Self {
        let mut assignment = plan.assignment(task, units);
        assignment.terms = plan.terms.used_in(assignment.passages[0].text());
        Self { plan: plan.clone(), segments: (1..).zip(units.iter().copied()).collect(), assignment }
    }

    /// Some of its segments, under their old numbers.
    fn narrowed(&self, segments: Vec<(usize, usize)>) -> Self {
        let mut text = String::new();
        segments.iter().for_each(|(number, unit)| segments::push(&mut text, *number, self.plan.text(*unit), ""));
        let mut assignment = self.assignment.clone();
        assignment.terms = self.plan.terms.used_in(&text);
        assignment.passages = vec![Passage::composed(self.assignment.passages[0].name(), text)];
        let starts: Vec<_> = segments.iter().map(|(number, _)| format!("{number}: ")).collect();
        assignment.context.retain(|note| starts.iter().any(|start| note.starts_with(start)));
        Self { plan: self.plan.clone(), segments, assignment }
    }

    pub fn renderings<'a>(&'a self, draft: &'a Draft) -> impl Iterator<Item = Rendering<'a>> {
        let reply = segments::read_reply(draft.answer.as_deref().unwrap_or_default(), &numbers(&self.segments));
        self.segments.iter().map(move |&(number, unit)| {
            let segment = reply.get(&number);
            let written = segment.map(|segment| segment.text).filter(|text| !text.is_empty());
            let mark = segment.map_or("", |segment| segment.mark);
            Rendering { number, unit, source: self.plan.text(unit), written, mark }
        })
    }

    /// A check of the program's own cannot say which segments are at fault, so then all have failed.
    fn failed_segments(&self, judged: &Judged<Vec<SegmentProblem>>) -> Vec<(usize, usize)> {
        let failed: BTreeSet<_> = judged.reply.iter().map(|problem| problem.number).collect();
        self.segments
            .iter()
            .copied()
            .filter(|(number, _)| judged.failed_added_check || failed.contains(number))
            .collect()
    }
}

fn numbers(segments: &[(usize, usize)]) -> Vec<usize> {
    segments.iter().map(|(number, _)| *number).collect()
}

impl Exchange for SegmentBatch {
    type Reply = Vec<SegmentProblem>;

    fn assignment(&self) -> &Assignment {
        &self.assignment
    }

    fn judge(&self, draft: &Draft) -> Verdict<Self::Reply> {
        let found = checks::problems(&self.plan, &Vec::from_iter(self.renderings(draft)));
        let told = |SegmentProblem { number, test, fault }: &SegmentProblem| {
            Problem::new(format!("Segment {number}: {fault}.")).found_by(test.name())
        };
        let problems: Vec<_> = found.iter().map(told).collect();
        Verdict::new(found, problems)
    }

    fn ask_again(&self, failed: &Judged<Self::Reply>, _retry: Retry) -> Assignment {
        self.narrowed(self.failed_segments(failed)).assignment
    }

    fn join(&self, failed: &mut Judged<Self::Reply>, _asked: &Assignment, mut reply: Draft) {
        let asked = numbers(&self.failed_segments(failed));
        let (old, new) = (failed.draft.answer.take().unwrap_or_default(), reply.answer.take().unwrap_or_default());
        let mut joined = segments::read_reply(&old, &numbers(&self.segments));
        joined.extend(segments::read_reply(&new, &asked).into_iter().filter(|(number, _)| asked.contains(number)));
        let mut text = String::new();
        joined.iter().for_each(|(number, segment)| segments::push(&mut text, *number, segment.text, segment.mark));
        reply.uncertainties.append(&mut failed.draft.uncertainties);
        failed.draft = Draft { answer: Some(text), ..reply };
    }

    fn halves(&self, cause: Code) -> Option<[Self; 2]> {
        let (first, second) = self.segments.split_at(self.segments.len() / 2);
        (cause == Code::ContextTooSmall && !first.is_empty())
            .then(|| [first, second].map(|half| self.narrowed(half.to_vec())))
    }

    fn to_cache(&self, judged: &Judged<Self::Reply>) -> Keep {
        let failed = numbers(&self.failed_segments(judged));
        let passed = self.renderings(&judged.draft).filter(|segment| !failed.contains(&segment.number));
        Keep::Pieces(passed.filter_map(|segment| Some((self.plan.id(segment.unit), segment.written?.into()))).collect())
    }
}
