//! One answer with its evidence. The worker looks around in the sources, or each part is asked on its own and the
//! worker merges what they found.

mod beside;
mod claim;
mod compute;
mod exchange;
mod finding;
mod looking;
mod merge;
mod repair;
mod show;
mod support;
mod transcript;

use async_trait::async_trait;
use delegate_text::FileType;
use delegate_text::changes::Words;

pub(super) use self::exchange::Asking;
use self::finding::Finding;
pub(super) use self::transcript::Transcript;
use crate::Located;
use crate::citations;
use crate::ways::quoting::nothing_found;
use crate::ways::rounds;
use crate::{Aim, Anchor, Answered, Context, Coverage, Item, Kind, Outcome, Passage, Result, Shown, Task, Way, split};

pub(super) struct Question;

#[async_trait]
impl Way for Question {
    fn takes(&self, task: &Task) -> bool {
        task.is_question()
    }

    fn may_search(&self, task: &Task) -> bool {
        task.kind == Kind::Extract
    }

    async fn run(&self, cx: &mut Context) -> Result<Outcome> {
        // A summary or a classification needs all of its sources, unless it says what to search for.
        if !self.may_search(cx.task()) {
            let passages = cx.read_or_search(Aim::Overview, |cx, passages| Ok(parts(cx, passages).len()))?;
            return read(cx, &passages).await;
        }
        match cx.read_within(usize::MAX)? {
            Some(passages) if may_look(cx) && !fits_one_call(cx, &passages) => looking::choose(cx, &passages).await,
            Some(passages) if may_look(cx) && needs_computing(&passages) => looking::beside_all(cx, &passages).await,
            Some(passages) => read(cx, &passages).await,
            None => search(cx).await,
        }
    }
}

pub(super) fn may_look(cx: &Context) -> bool {
    !cx.delegate().profile().excerpts_only && cx.delegate().settings().search_calls > 1
}

fn fits_one_call(cx: &Context, passages: &[Passage]) -> bool {
    let bytes = passages.iter().map(|passage| passage.name().len() + passage.text().len() + split::MARKER_CHARS);
    bytes.sum::<usize>() <= cx.part_chars() || parts(cx, passages).len() <= 1
}

/// Whether there are rows to add up, or two versions of a text to compare. A model does neither reliably.
fn needs_computing(passages: &[Passage]) -> bool {
    let are_versions = |old: &Passage, new: &Passage| {
        let (shorter, longer) = (old.text().len().min(new.text().len()), old.text().len().max(new.text().len()));
        shorter * 5 > longer && Words::of(old.name(), old.text()).is_a_version_of(&Words::of(old.name(), new.text()))
    };
    passages.iter().any(|passage| FileType::of(passage.name()).is_table())
        || matches!(passages, [old, new] if are_versions(old, new))
}

/// Answers from all of these passages.
pub(super) async fn read(cx: &mut Context, passages: &[Passage]) -> Result<Outcome> {
    cx.expect_merge();
    let answers = cx.ask_all(parts(cx, passages)).await?;
    let outcome = cx.outcome(&answers)?;
    combine(cx, answers, outcome, "").await
}

/// Answers from the passages that a search finds.
pub(super) async fn search(cx: &mut Context) -> Result<Outcome> {
    if may_look(cx) {
        return looking::search(cx).await;
    }
    let (answers, outcome) = rounds::search(cx, Aim::Answer, Asking).await?;
    combine(cx, answers, outcome, "").await
}

pub(super) fn parts(cx: &Context, passages: &[Passage]) -> Vec<Asking> {
    if cx.delegate().profile().excerpts_only && !passages.is_empty() {
        return vec![Asking(cx.assignment(split::with_text(passages).cloned().collect()))];
    }
    cx.split(passages, usize::MAX).into_iter().map(Asking).collect()
}

/// Makes one answer of what the parts found. It may give the figures in `counted` without a quote.
pub(super) async fn combine(
    cx: &mut Context,
    answers: Vec<Answered<Asking>>,
    mut outcome: Outcome,
    counted: &str,
) -> Result<Outcome> {
    let (mut findings, mut seen) = (Vec::new(), Vec::new());
    let has_looked = answers.iter().any(|answered| !answered.exchange.0.rounds.is_empty());
    for (answered, part) in answers.into_iter().zip(&mut cx.origin_mut().parts) {
        let Ok(finding) = answered.result.map(|judged| judged.reply) else { continue };
        seen.extend(answered.exchange.0.passages);
        part.quotes = finding.evidence.len();
        outcome.rejected.extend_from_slice(&finding.rejected);
        findings.extend(finding.is_relevant().then_some(finding));
    }
    // The latest spans come first, since the worker knew most by then.
    let spans: Vec<_> = findings.iter().rev().flat_map(|finding| finding.show.iter().cloned()).collect();
    show::add_named(&spans, &seen, &mut outcome);
    if findings.iter().any(|finding| !finding.evidence.is_empty()) && findings.len() > 1 {
        cx.report_merging(outcome.coverage.parts);
        let merged = merge::in_rounds(cx, findings.clone(), &mut outcome).await?;
        outcome.uncited = uncited(findings, &merged);
        findings = merged;
    }
    settle_uncertainties(&findings, &mut outcome);
    if let ([only], true) = (&findings[..], cx.delegate().profile().excerpts_only && cx.task().kind == Kind::Extract) {
        let settings = cx.delegate().settings();
        let definitions = show::best_definitions(&only.evidence, settings.reply_bytes - settings.text_bytes());
        cx.screen(&definitions)?;
        outcome.shown = definitions.iter().map(Shown::of).collect();
    }
    // Only a worker that looks around is shown the numbers of lines.
    write_answer(cx, findings, counted, if has_looked { &seen } else { &[] }, &mut outcome);
    Ok(outcome)
}

/// What parts found and the merged answer does not cite.
fn uncited(findings: Vec<Finding>, merged: &[Finding]) -> Vec<Item> {
    let cited: Vec<_> = merged.iter().flat_map(|finding| &finding.evidence).collect();
    let is_cited = |own: &Located| cited.iter().any(|quote| quote.sentence.overlaps(&own.sentence));
    let left_out = findings.into_iter().filter(|finding| !finding.evidence.iter().any(is_cited));
    left_out
        .filter_map(|finding| Some(finding.evidence.first()?.to_item(finding.answer_without_citations().into())))
        .collect()
}

/// Once every part is read and there is an answer, only the doubts of that answer remain. The merging worker was
/// shown those of each finding, and a part that found nothing can speak only of its own narrow view.
fn settle_uncertainties(findings: &[Finding], outcome: &mut Outcome) {
    let Coverage { parts, read, searched, .. } = outcome.coverage;
    if parts > 1 && read == parts && searched.is_none() && !findings.is_empty() {
        outcome.uncertainties.retain(|open| findings.iter().any(|finding| finding.uncertainties.contains(open)));
    }
}

fn write_answer(cx: &mut Context, findings: Vec<Finding>, counted: &str, seen: &[Passage], outcome: &mut Outcome) {
    if findings.is_empty() {
        outcome.answer = nothing_found(outcome);
        return;
    }
    if findings.len() > 1 {
        outcome.notes.push(
            "The parts' answers were not combined. They stand in order, and a later one may reverse an earlier."
                .to_owned(),
        );
    }
    let mut quotes: Vec<_> = findings.iter().flat_map(|finding| finding.evidence.iter().cloned()).collect();
    let mut positions = Located::keep_distinct(&mut quotes).into_iter();
    let mut answers = Vec::new();
    for finding in &findings {
        let numbers: Vec<_> =
            positions.by_ref().take(finding.evidence.len()).map(|position| Some(position + 1)).collect();
        answers.extend(finding.answer.iter().map(|answer| citations::renumbered(answer, &finding.quotes(), &numbers)));
    }
    outcome.answer =
        if answers.is_empty() { "The worker gave only these quotes.".to_owned() } else { answers.join("\n\n") };
    outcome.evidence = Located::to_evidence(&quotes);
    outcome.computed.extend(findings.iter().flat_map(|finding| finding.sums.computed.iter().cloned()));
    if quotes.is_empty() && outcome.computed.is_empty() {
        outcome.notes.push("The worker gave no quote, so judge its answer by what is shown.".to_owned());
    }
    cx.origin_mut().anchors =
        Anchor::of_all(&Vec::from_iter(&quotes), |position| outcome.evidence[position].occurrences == 1);
    let worked_out: String = findings.iter().map(|finding| &*finding.sums.figures).collect();
    support::mark_figures([counted, &worked_out], &quotes, seen, outcome);
}
