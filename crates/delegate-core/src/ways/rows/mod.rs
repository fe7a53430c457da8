//! A label, or a schema's fields, for each row of a table.
//!
//! The worker returns only row numbers and values. Equal rows are asked about once, each value is
//! cached under its row's text, and a row that got no valid value is asked about again.

mod batch;
mod collect;
mod loaded;
mod state;

use std::sync::Arc;

use async_trait::async_trait;

use self::batch::{Batch, NUMBER_CHARS};
use self::loaded::Loaded;
use self::state::ROWS;
pub(super) use self::state::Rows;
use crate::pipeline::calls::Calls;
use crate::pipeline::job::Job;
use crate::pipeline::record::Record;
use crate::pipeline::rules::{Answered, Checked, Keep, Retry, Rules};
use crate::pipeline::way::Way;
use crate::ways::value::ValueRule;
use crate::{Assignment, Check, Code, Draft, Error, Passage, Problem, Result};

/// With these limits a reply stays within about 4,000 tokens.
const ROWS_IN_A_CALL: usize = 125;
const FIELDS_IN_A_CALL: usize = 400;

/// How often the rows that are still missing after repair are gathered and asked about again.
const FURTHER_ROUNDS: usize = 4;

/// One pass over the rows that have no value yet.
#[derive(Clone, Copy)]
struct Round {
    /// Where its answers start among all.
    start: usize,
    /// How many rows it asks about. The first round has not counted them.
    rows: Option<usize>,
    rows_in_a_call: usize,
}

impl Rows {
    /// The calls for the rows that have no value yet, and how many rows that is.
    fn calls_for_rest(&self, job: &Job, answers: &[Answered], most_rows: usize) -> (Vec<Assignment>, usize) {
        let given = self.given(answers);
        let (mut calls, mut rows) = (Vec::new(), 0);
        for table in &self.tables {
            let rest = table.batch(|number, row| {
                row.cached.is_none() && !given.values.contains_key(&(table.source.name(), number))
            });
            rows += rest.rows.len();
            calls.extend(rest.split(most_rows, job.part_chars()).iter().map(|batch| batch.assignment(&job.blank)));
        }
        (calls, rows)
    }

    /// The round after `last` with its calls, if one is needed and could do better.
    fn next_round(&self, job: &Job, answers: &[Answered], last: Round) -> Option<(Round, Vec<Assignment>)> {
        let count = || answers.iter().map(|answered| answered.assignment.numbered_rows().count()).sum();
        let (asked, mut most_rows) = (last.rows.unwrap_or_else(count), last.rows_in_a_call);
        let errors = || answers[last.start..].iter().filter_map(|answered| Some(answered.result.as_ref().err()?.code));
        // A request that failed for any other reason may have been billed, and would fail again.
        let is_about_size =
            |code| matches!(code, Code::ReplyCut | Code::ReplyTooLarge | Code::MalformedReply | Code::EmptyReply);
        let was_cut = errors().any(|code| matches!(code, Code::ReplyCut | Code::ReplyTooLarge));
        let missing = self.calls_for_rest(job, answers, most_rows).1;
        if missing == 0 || !errors().all(is_about_size) || (missing == asked && (!was_cut || most_rows < 10)) {
            return None;
        }
        if was_cut || missing * 2 > asked {
            most_rows = most_rows.min(missing).div_ceil(3);
        }
        let round = Round { start: answers.len(), rows: Some(missing), rows_in_a_call: most_rows };
        Some((round, self.calls_for_rest(job, answers, most_rows).0))
    }

    /// A failed call whose rows were all answered later has lost nothing.
    fn without_made_up_for(&self, mut answers: Vec<Answered>) -> Vec<Answered> {
        if answers.iter().all(|answered| answered.result.is_ok()) {
            return answers;
        }
        let given = self.given(&answers);
        let is_made_up_for = |answered: &Answered| {
            let batch = Batch::of(&answered.assignment);
            answered.result.is_err()
                && batch.rows.iter().all(|(number, _)| given.values.contains_key(&(batch.name, *number)))
        };
        let mut dropped = answers.iter().map(is_made_up_for).collect::<Vec<_>>().into_iter();
        answers.retain(|_| dropped.next() != Some(true));
        answers
    }

    fn look_up(&self, job: &Job, table: &mut Loaded) -> Result<()> {
        let batch = table.batch(|_, _| true);
        let ids: Vec<String> = batch.rows.iter().map(|(_, text)| batch.cache_id(&job.blank, text)).collect();
        let values = job.cached_pieces(ids.iter().map(String::as_str))?;
        let hits = batch.rows.iter().zip(values).filter_map(|(&row, value)| Some((row, self.rule.accept(&value?)?)));
        let hits: Vec<_> = hits.collect();

        // The program's own checks see cached values too.
        let checks = &job.delegate.plugins().checks;
        if !checks.is_empty() && !hits.is_empty() {
            let asked = Batch { rows: hits.iter().map(|(row, _)| *row).collect(), ..batch }.assignment(&job.blank);
            let rows = hits.iter().map(|((number, _), value)| (number.to_string(), value.clone())).collect();
            let draft = Draft { rows, ..Draft::default() };
            if checks.iter().any(|check| !check.check(&asked, &draft).is_empty()) {
                return Ok(());
            }
        }
        let hits: Vec<_> = hits.into_iter().map(|((number, _), value)| (number, value)).collect();
        hits.into_iter().for_each(|(number, value)| table.rows[number - 1].cached = Some(value));
        Ok(())
    }
}

fn rows_in_a_call(task: &Assignment) -> usize {
    let fields =
        task.schema.as_ref().and_then(|schema| schema.get("properties")?.as_object()).map_or(1, |fields| fields.len());
    (FIELDS_IN_A_CALL / fields.max(1)).clamp(1, ROWS_IN_A_CALL)
}

#[async_trait]
impl Way for Rows {
    fn select(&mut self, job: &mut Job) -> Result<Vec<Passage>> {
        let ranges = &job.loader.ranges;
        if job.files.iter().any(|file| ranges.has(&file.path) && ranges.sheet(&file.path).is_none()) {
            let action =
                "Name the whole table or one sheet, as in book.xlsx:Sheet1, or save those rows as a file of their own.";
            return Err(Error::refused(Code::InvalidArgument, "`rows` takes no range of a file.", action));
        }
        job.read_all()?;
        for source in job.sources.iter().filter(|source| !source.text().trim().is_empty()) {
            job.stop.check()?;
            let table = Loaded::of(job, source.clone())?;
            if let Some(row) = table.rows.iter().find(|row| row.text.chars().count() + NUMBER_CHARS > job.part_chars())
            {
                let message = format!(
                    "The row at {} is too long for one call (part_chars).",
                    crate::place(source.name(), row.line, row.line)
                );
                return Err(Error::refused(
                    Code::InputTooLarge,
                    message,
                    "Shorten it, or leave out its longest column.",
                ));
            }
            self.tables.push(table);
        }
        Ok(self.tables.iter().map(|table| table.batch(|_, _| true).passage()).collect())
    }

    fn split(&mut self, job: &Job, _passages: Vec<Passage>) -> Result<Vec<Assignment>> {
        self.rule.follow(&job.blank)?;
        let mut tables = std::mem::take(&mut self.tables);
        tables.iter_mut().try_for_each(|table| self.look_up(job, table))?;
        self.tables = tables;
        Ok(self.calls_for_rest(job, &[], rows_in_a_call(&job.blank)).0)
    }

    async fn ask_more(self: Arc<Self>, calls: &Calls, mut answers: Vec<Answered>) -> Result<Vec<Answered>> {
        let mut round = Round { start: 0, rows: None, rows_in_a_call: rows_in_a_call(&calls.job().blank) };
        for _ in 0..FURTHER_ROUNDS {
            let way = self.clone();
            let next;
            (next, answers) = calls.compute(move |job| (way.next_round(job, &answers, round), answers)).await?;
            let Some((further, assignments)) = next else { break };
            round = further;
            answers.extend(calls.ask(assignments).await);
        }
        calls.compute(move |_| self.without_made_up_for(answers)).await
    }

    async fn combine(self: Arc<Self>, calls: &Calls, answers: Vec<Answered>, mut record: Record) -> Result<Record> {
        let collected = move |_: &Job| {
            self.collect(&answers, &mut record);
            record
        };
        calls.compute(collected).await
    }
}

impl Rules for Rows {
    fn checks(&self) -> Vec<&dyn Check> {
        vec![self]
    }

    fn retry(&self, part: &Assignment, failed: &Checked, _retry: Retry) -> Assignment {
        if has_other_problems(failed) { part.clone() } else { self.missing(part, &failed.draft).assignment(part) }
    }

    fn mend(&self, part: &Assignment, failed: &mut Checked, asked: &Assignment, reply: Draft) {
        let earlier = self.accepted(&Batch::of(part), &failed.draft);
        let rows = earlier.chain(self.accepted(&Batch::of(asked), &reply));
        failed.draft = Draft { rows: rows.map(|(number, value)| (number.to_string(), value)).collect(), ..reply };
    }

    fn halve(&self, part: &Assignment) -> Option<[Assignment; 2]> {
        let batch = Batch::of(part);
        let halves = batch.split(batch.rows.len().div_ceil(2), usize::MAX);
        halves.iter().map(|half| half.assignment(part)).collect::<Vec<_>>().try_into().ok()
    }

    fn keep(&self, part: &Assignment, checked: &Checked) -> Keep {
        if has_other_problems(checked) {
            return Keep::Nothing;
        }
        let batch = Batch::of(part);
        let text_of = |number| batch.rows.iter().find(|row| row.0 == number).map_or("", |row| row.1);
        let values = self.accepted(&batch, &checked.draft);
        Keep::Pieces(values.map(|(number, value)| (batch.cache_id(part, text_of(number)), value)).collect())
    }
}

/// Whether one of the program's own checks failed. It cannot say which rows are at fault.
fn has_other_problems(checked: &Checked) -> bool {
    checked.problems.iter().any(|problem| problem.check != ROWS)
}

impl Check for Rows {
    fn name(&self) -> &str {
        ROWS
    }

    fn check(&self, assignment: &Assignment, draft: &Draft) -> Vec<Problem> {
        let missing = self.missing(assignment, draft);
        if missing.rows.is_empty() {
            return Vec::new();
        }
        let invalid = missing.values_in(draft).into_values().next();
        let why = match (&self.rule, invalid) {
            (ValueRule::Schema(schema), Some(value)) => {
                format!("A value broke the schema: {}.", schema.check(value).err().unwrap_or_default())
            }
            (ValueRule::Labels(_), Some(_)) => "A value was not one of the labels.".to_owned(),
            (_, None) => "Give a value for every row, under the row's own number.".to_owned(),
        };
        vec![Problem::new(format!("It had no valid value for the rows that stand above. {why}"))]
    }
}
