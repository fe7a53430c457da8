//! What each segment of a reply must pass.

use delegate_formats::{Misfit, placeholders};

use super::batch::Rendering;
use super::plan::Plan;
use super::{echo, figures, measure, phrases};
use crate::Kind;
use crate::display::shortened;

/// The checks, gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Test {
    Segments,
    Apology,
    Echo,
    Loop,
    Chatter,
    Placeholders,
    Length,
    Numbers,
}

impl Test {
    const ALL: [Self; 8] = [
        Self::Segments,
        Self::Apology,
        Self::Echo,
        Self::Loop,
        Self::Chatter,
        Self::Placeholders,
        Self::Length,
        Self::Numbers,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Segments => "segments",
            Self::Apology => "apology",
            Self::Echo => "echo",
            Self::Loop => "loop",
            Self::Chatter => "chatter",
            Self::Placeholders => "placeholders",
            Self::Length => "length",
            Self::Numbers => "numbers",
        }
    }

    /// What is wrong, for each segment of one reply that fails.
    fn failures(self, plan: &Plan, replies: &[Rendering]) -> Vec<(usize, String)> {
        if self == Self::Echo {
            return echo::failures(plan.kind, plan.asked.same_language, replies);
        }
        let mut failures = Vec::new();
        for (position, reply) in replies.iter().enumerate() {
            let source = reply.source;
            let failure = match (self, reply.written) {
                (Self::Segments, None) => Some("it is missing from the reply".to_owned()),
                (_, None) | (Self::Segments | Self::Echo, _) => None,
                (_, Some(written)) if written == source => None,
                (Self::Apology, Some(written)) => phrases::apology(source, written),
                (Self::Loop, Some(written)) => measure::repetition(source, written),
                (Self::Chatter, Some(written)) => phrases::chatter(source, written, plan.kind),
                (Self::Placeholders, Some(written)) => {
                    misfit(plan, reply.unit, written).filter(|_| !is_allowed_loss(plan, reply))
                }
                (Self::Length, _) if plan.asked.other_length => None,
                (Self::Length, Some(written)) => {
                    let next_is_missing = replies.get(position + 1).is_some_and(|next| next.written.is_none());
                    measure::length(source, written, plan.kind, next_is_missing)
                }
                (Self::Numbers, Some(written)) => {
                    figures::difference(source, written).filter(|_| !plan.asked.changes_figures(source, written))
                }
            };
            failures.extend(failure.map(|message| (reply.number, message)));
        }
        if self == Self::Loop {
            failures.extend(echo::stock_replies(replies));
        }
        failures
    }
}

/// What is wrong with one segment of a reply.
pub(super) struct SegmentProblem {
    pub number: usize,
    pub test: Test,
    pub fault: String,
}

/// Every problem of one reply, the gravest first.
pub(super) fn problems(plan: &Plan, replies: &[Rendering]) -> Vec<SegmentProblem> {
    let of_test = |test: Test| {
        test.failures(plan, replies).into_iter().map(move |(number, fault)| SegmentProblem { number, test, fault })
    };
    Test::ALL.into_iter().flat_map(of_test).collect()
}

/// What differs because the instruction asked for it. That gets no repair, and is listed.
pub(super) fn asked_for(plan: &Plan, unit: usize, written: &str) -> Vec<(Test, String)> {
    let source = plan.text(unit);
    let mut differences = Vec::new();
    if plan.asked.changes_figures(source, written) {
        differences.extend(figures::difference(source, written).map(|message| (Test::Numbers, message)));
    }
    if plan.asked.other_length && plan.kind == Kind::Translate {
        differences.extend(measure::length(source, written, plan.kind, false).map(|message| (Test::Length, message)));
    }
    if plan.asked.fewer_placeholders {
        differences.extend(misfit(plan, unit, written).map(|message| (Test::Placeholders, message)));
    }
    differences
}

/// A rewrite that was told to remove links or code may do so.
fn is_allowed_loss(plan: &Plan, reply: &Rendering) -> bool {
    let (file, piece) = plan.piece(reply.unit);
    let is_loss = || matches!(fit(plan, reply.unit, reply.written.unwrap_or_default()), Err(Misfit::Missing(_)));
    plan.asked.fewer_placeholders && file.segments()[piece.segment].is_free() && is_loss()
}

fn misfit(plan: &Plan, unit: usize, written: &str) -> Option<String> {
    let (file, piece) = plan.piece(unit);
    let misfit = fit(plan, unit, written).err()?;
    let behind = match misfit {
        Misfit::Missing(number) | Misfit::Misplaced(number) => file.segments()[piece.segment].behind(number),
        _ => None,
    };
    Some(
        behind
            .map_or_else(|| misfit.to_string(), |text| format!("{misfit} (it stands for {:?})", shortened(&text, 60))),
    )
}

fn fit(plan: &Plan, unit: usize, written: &str) -> Result<(), Misfit> {
    let ((file, piece), source) = (plan.piece(unit), plan.text(unit));
    if let (Ok(skeleton), true) = (&file.skeleton, source.len() == file.text_of(piece.segment).len()) {
        return skeleton.fits(file.passage.text(), piece.segment, written);
    }
    // A stretch of a long segment can only be compared with what was sent.
    let sorted = |text| {
        let mut found: Vec<_> = placeholders(text).map(|found| (found.number, found.closes)).collect();
        found.sort_unstable();
        found
    };
    let (sent, got) = (sorted(source), sorted(written));
    match sent.iter().find(|placeholder| got.binary_search(placeholder).is_err()) {
        Some((number, _)) => Err(Misfit::Missing(*number)),
        None if sent.len() != got.len() => Err(Misfit::Structure),
        None => Ok(()),
    }
}
