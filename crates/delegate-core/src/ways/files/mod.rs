//! One value for each file: a short answer, a label, or a schema's fields. A long file is searched.

mod exchange;
mod fields;

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use self::exchange::{AboutFile, Stating, wants_more};
use crate::ways::totals;
use crate::ways::value::ValueRule;
use crate::{
    Answered, Code, Context, Error, Item, Outcome, Passage, Problem, Result, Searched, Stage, Task, Way, split,
};

/// The most calls for one long file.
const MAX_ROUNDS: usize = 3;

/// However many files there are, each gets at least this share of a call.
const LEAST_SHARE: usize = 8;

const CHECK: &str = "each_file";

pub(super) struct Files;

/// One file, and how far the worker has come with it.
struct File {
    /// All of it, or the ranges that the task names.
    sources: Vec<Passage>,
    chars: usize,
    sent: Vec<Passage>,
    /// The best of its answers.
    answer: Option<Answered<AboutFile>>,
}

#[async_trait]
impl Way for Files {
    fn takes(&self, task: &Task) -> bool {
        task.each_file
    }

    async fn run(&self, cx: &mut Context) -> Result<Outcome> {
        let sources = cx.read_each()?;
        let mut files: Vec<_> = sources.chunk_by(|one, next| one.name() == next.name()).map(File::of).collect();
        let (rule, room) = (Arc::new(ValueRule::of(cx)?), room_for_each(cx, &files)?);
        let mut waiting: Vec<_> = (0..files.len()).map(|number| (number, fields::phrases(cx))).collect();
        for _ in 0..MAX_ROUNDS.min(cx.delegate().settings().search_calls) {
            let mut calls = Vec::new();
            for (number, phrases) in std::mem::take(&mut waiting) {
                calls.extend(files[number].next_call(cx, &phrases, room)?.map(|part| AboutFile {
                    number,
                    part,
                    rule: rule.clone(),
                }));
            }
            for answered in cx.ask_all(calls).await? {
                let number = answered.exchange.number;
                waiting.extend(wants_more(&answered).map(|phrases| (number, phrases)));
                files[number].take_in(answered);
            }
            waiting.dedup_by_key(|(number, _)| *number);
        }
        collect(cx, &rule, files)
    }
}

/// The characters that each file may send in one call.
fn room_for_each(cx: &Context, files: &[File]) -> Result<usize> {
    let max_chars = cx.delegate().settings().max_input_chars;
    let fits = |room: &usize| files.iter().map(|file| file.chars.min(*room)).sum::<usize>() <= max_chars;
    (1..=LEAST_SHARE).map(|share| cx.part_chars() / share).find(fits).ok_or_else(|| {
        let message =
            format!("Even a little of each of {} files is over {max_chars} characters (max_input_chars).", files.len());
        Error::refused(Code::InputTooLarge, message, "Name fewer files.")
    })
}

impl File {
    fn of(sources: &[Passage]) -> Self {
        let chars = sources.iter().map(|source| source.text().chars().count()).sum();
        Self { sources: sources.to_vec(), chars, sent: Vec::new(), answer: None }
    }

    fn stating(&self) -> Option<&Stating> {
        self.answer.as_ref()?.result.as_ref().ok()?.reply.as_ref()
    }

    /// `None` if there is nothing more to send.
    fn next_call(&mut self, cx: &Context, phrases: &[String], room: usize) -> Result<Option<crate::Assignment>> {
        let is_long = self.chars > room;
        let mut new = if is_long { cx.best_of(&self.sources, phrases, &self.sent, room)? } else { Vec::new() };
        if new.is_empty() && self.sent.is_empty() {
            let parts = split::for_reading(&self.sources, if is_long { room } else { usize::MAX / 2 }, usize::MAX);
            new = parts.into_iter().next().unwrap_or_default();
        }
        if new.is_empty() {
            return Ok(None);
        }
        cx.screen(&new)?;
        self.sent.extend_from_slice(&new);
        let quotes = self.stating().into_iter().flat_map(|stating| &stating.quotes).map(|quote| &quote.sentence);
        let mut part = cx.assignment(Passage::joined(quotes.chain(&new)));
        part.findings.extend(self.stating().map(Stating::told));
        part.stage = if is_long { Stage::Searched } else { Stage::Reading };
        Ok(Some(part))
    }

    /// A later answer takes the place of an earlier, unless that had a value and this has none.
    fn take_in(&mut self, answered: Answered<AboutFile>) {
        let has_value = answered.result.as_ref().is_ok_and(|judged| judged.reply.is_some());
        if has_value || self.stating().is_none() {
            self.answer = Some(answered);
        }
    }

    fn sent_chars(&self) -> usize {
        Passage::joined(&self.sent).iter().map(|passage| passage.text().chars().count()).sum()
    }
}

fn collect(cx: &mut Context, rule: &ValueRule, mut files: Vec<File>) -> Result<Outcome> {
    let (mut items, mut problems, mut unsupported) = (Vec::new(), Vec::new(), Vec::new());
    let mut doubts = Vec::new();
    for file in &files {
        let (start, result) =
            (file.sources[0].with_range(0..0).span(), file.answer.as_ref().map(|answered| &answered.result));
        let is_searched = file.answer.as_ref().is_some_and(|answered| answered.exchange.part.stage == Stage::Searched);
        let is_searched = is_searched && file.sent_chars() < file.chars;
        let name = file.sources[0].name();
        let drafts = result.into_iter().flatten().map(|judged| &judged.draft);
        doubts.extend(drafts.flat_map(|draft| &draft.uncertainties).map(|doubt| format!("{name}: {doubt}")));
        if let (Some(stating), Some(answered), true) = (file.stating(), &file.answer, is_searched) {
            let missing = stating.missing_fields(&answered.exchange.part).join(", ");
            if !missing.is_empty() {
                let message =
                    format!("Not found in the passages that rank best: {missing}. The rest of the file was not read.");
                problems.push(Problem::new(message).found_by(CHECK).on(start.clone()));
            }
        }
        match (file.stating(), result) {
            (Some(stating), _) => items.push(fields::item(cx, rule, stating, &file.sent, &mut unsupported)),
            (None, Some(Err(_))) => {}
            (None, Some(Ok(judged))) if !judged.problems.is_empty() => {}
            (None, _) if is_searched => {
                let message =
                    "Nothing was found in the passages that rank best, and the rest of the file was not read.";
                problems.push(Problem::new(message).found_by(CHECK).on(start));
            }
            (None, _) => items.push(Item::new(start, Value::Null, String::new())),
        }
    }
    let (chars, sent_chars) = (files.iter().map(|file| file.chars).sum(), files.iter().map(File::sent_chars).sum());
    let answers: Vec<_> = files.iter_mut().filter_map(|file| file.answer.take()).collect();
    let mut outcome = cx.outcome(&answers)?;
    if answers.iter().any(|answered| answered.exchange.part.stage == Stage::Searched) {
        outcome.coverage.searched = Some(Searched { files: files.len(), chars, sent_chars });
    }
    (outcome.items, outcome.unsupported, outcome.uncertainties) = (items, unsupported, doubts);
    outcome.problems.extend(problems);
    totals::of_each(rule, files.len(), "file", &mut outcome);
    Ok(outcome)
}
