//! A label, a schema's fields or a short answer for each row of a table, or for each line that matches a pattern.
//!
//! The worker returns only row numbers and values. Equal rows are asked about once, each value is
//! cached under its row's text, and a row that got no valid value is asked about again.

mod batch;
mod collect;
mod loaded;
mod matches;

use std::sync::Arc;

use async_trait::async_trait;

use self::batch::RowBatch;
use self::collect::{Given, collect};
use self::loaded::Loaded;
use crate::ways::totals;
use crate::ways::value::ValueRule;
use crate::{Answered, Assignment, Code, Context, Draft, Error, Outcome, Result, Task, Way, split};

/// With these limits a reply stays within about 4,000 tokens.
const ROWS_IN_A_CALL: usize = 125;
const FIELDS_IN_A_CALL: usize = 400;

/// How often the rows that are still missing after repair are gathered and asked about again.
const FURTHER_ROUNDS: usize = 4;

pub(super) struct Rows;

#[async_trait]
impl Way for Rows {
    fn takes(&self, task: &Task) -> bool {
        task.rows || task.each_match.is_some()
    }

    fn may_search(&self, task: &Task) -> bool {
        task.each_match.is_some()
    }

    async fn run(&self, cx: &mut Context) -> Result<Outcome> {
        let mut tables = match cx.task().each_match.clone() {
            Some(pattern) => Vec::from_iter(matches::read(cx, &pattern)?),
            None => read_tables(cx)?,
        };
        if cx.delegate().has_policies() {
            cx.screen(&Vec::from_iter(
                tables.iter().flat_map(|table| table.passages(&Vec::from_iter(table.distinct()))),
            ))?;
        }
        let rule = Arc::new(ValueRule::of(cx)?);
        let task = cx.assignment(Vec::new());
        tables.iter_mut().try_for_each(|table| take_cached(cx, &task, &rule, table))?;
        let tables: Vec<_> = tables.into_iter().map(Arc::new).collect();

        let (mut answers, mut given) = (Vec::new(), Given::default());
        let mut most_rows = rows_in_a_call(&task);
        for _ in 0..=FURTHER_ROUNDS {
            let (mut batches, asked) = (Vec::new(), given.count_missing(&tables));
            for table in &tables {
                let calls = table.pack(given.missing(table), most_rows, cx.part_chars());
                batches.extend(calls.into_iter().map(|numbers| RowBatch::new(table, numbers, &rule, &task)));
            }
            let mut round = cx.ask_all(batches).await?;
            given.take_in(&mut round);
            let smaller = rows_for_next_round(&round, most_rows, asked, given.count_missing(&tables));
            answers.extend(round);
            let Some(smaller) = smaller else { break };
            most_rows = smaller;
        }
        // A failed call whose rows were all answered later has lost nothing.
        answers.retain(|answered| answered.result.is_ok() || !given.has_all(&answered.exchange));

        let mut outcome = cx.outcome(&answers)?;
        let asked = serde_json::json!([task.instruction, task.labels, task.schema]).to_string();
        collect(&tables, &answers, &given, &asked, &mut outcome, cx.origin_mut());
        let total = tables.iter().map(|table| table.rows.len()).sum();
        match cx.task().each_match {
            Some(_) => totals::of_each(&rule, total, "matching line", &mut outcome),
            None => totals::of_rows(&rule, total, &mut outcome),
        }
        Ok(outcome)
    }
}

fn read_tables(cx: &mut Context) -> Result<Vec<Loaded>> {
    if cx.files().iter().any(|file| cx.loader().has_range(file) && cx.loader().sheet_of(file).is_none()) {
        let action =
            "Name the whole table or one sheet, as in book.xlsx:Sheet1, or save those rows as a file of their own.";
        return Err(Error::refused(Code::InvalidArgument, "`rows` takes no range of a file.", action));
    }
    let mut tables = Vec::new();
    for source in split::with_text(&cx.read()?) {
        cx.stop().check()?;
        tables.push(Loaded::of(cx, source.clone())?);
    }
    Ok(tables)
}

fn take_cached(cx: &Context, task: &Assignment, rule: &ValueRule, table: &mut Loaded) -> Result<()> {
    let ids: Vec<String> = table.distinct().map(|number| table.cache_id(task, number)).collect();
    let values = cx.cached_pieces(ids.iter().map(String::as_str))?;
    let hits = table.distinct().zip(values).filter_map(|(number, value)| Some((number, rule.accept(&value?)?)));
    let hits: Vec<_> = hits.collect();

    // The program's own checks see cached values too.
    let checks = cx.delegate().checks();
    if !checks.is_empty() && !hits.is_empty() {
        let asked = cx.assignment(table.passages(&Vec::from_iter(hits.iter().map(|(number, _)| *number))));
        let rows = hits.iter().map(|(number, value)| (number.to_string(), value.clone())).collect();
        let draft = Draft { rows, ..Draft::default() };
        if checks.iter().any(|check| !check.check(&asked, &draft).is_empty()) {
            return Ok(());
        }
    }
    hits.into_iter().for_each(|(number, value)| table.rows[number - 1].cached = Some(value));
    Ok(())
}

fn rows_in_a_call(task: &Assignment) -> usize {
    let fields =
        task.schema.as_ref().and_then(|schema| schema.get("properties")?.as_object()).map_or(1, |fields| fields.len());
    (FIELDS_IN_A_CALL / fields.max(1)).clamp(1, ROWS_IN_A_CALL)
}

/// How many rows each call of the next round gets, if one is needed and could do better than this one.
fn rows_for_next_round(round: &[Answered<RowBatch>], most_rows: usize, asked: usize, missing: usize) -> Option<usize> {
    let errors = || round.iter().filter_map(|answered| Some(answered.result.as_ref().err()?.code));
    // A request that failed for any other reason may have been billed, and would fail again.
    let is_about_size =
        |code| matches!(code, Code::ReplyCut | Code::ReplyTooLarge | Code::MalformedReply | Code::EmptyReply);
    let was_cut = errors().any(|code| matches!(code, Code::ReplyCut | Code::ReplyTooLarge));
    if missing == 0 || !errors().all(is_about_size) || (missing == asked && (!was_cut || most_rows < 10)) {
        return None;
    }
    Some(if was_cut || missing * 2 > asked { most_rows.min(missing).div_ceil(3) } else { most_rows })
}
