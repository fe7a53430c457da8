//! A question that is too large for one call. The worker looks around, or has everything read.

use delegate_text::FileType;
use serde_json::{Value, json};

use super::transcript::Transcript;
use super::{Asking, combine, parts};
use crate::display::one_line;
use crate::ways::rounds::is_only_a_bad_reply;
use crate::{
    Answered, Computed, Context, Draft, Error, ErrorStatus, Look, Outcome, Passage, Result, Round, Sight, Stage,
};

/// The share of a call that the map takes: alone, and beside passages.
const LONE_MAP_SHARE: usize = 8;
const MAP_SHARE: usize = 16;
const TABLES_SHARE: usize = 2;

/// For each this many characters of a call, one further file that ranks well is named.
const CHARS_FOR_A_NEXT_FILE: usize = 4_000;

/// Sources that could be read whole. The worker first sees only a map of them.
pub(super) async fn choose(cx: &mut Context, all: &[Passage]) -> Result<Outcome> {
    cx.start_looking(Some(all))?;
    let parts = parts(cx, all);
    let map = cx.map(cx.part_chars() / LONE_MAP_SHARE, true)?;
    let mut looking = Looking::new(cx, map, Some(parts.len()));
    let tables = cx.tables(cx.part_chars() / TABLES_SHARE)?;
    let first = looking.next_call(cx, Vec::from_iter(tables));
    cx.expect_merge();
    cx.expect_after_a_choice(Asking(first.0.clone()), parts).await?;
    if looking.run(cx, first).await? == End::ReadAll {
        cx.stop_looking();
        return super::read(cx, all).await;
    }
    looking.finish(cx).await
}

/// Sources that are searched. The worker first sees a map and the passages that rank best.
pub(super) async fn search(cx: &mut Context) -> Result<Outcome> {
    let has_only_tables = cx.given().is_empty() && cx.files().iter().all(|file| FileType::of(&file.name).is_table());
    cx.start_looking(None)?;
    // Some rows of a table say little of all of it.
    let best = cx.best_passages(cx.part_chars() / if has_only_tables { LONE_MAP_SHARE } else { 1 })?;
    let map = cx.map(cx.part_chars() / if best.is_empty() { LONE_MAP_SHARE } else { MAP_SHARE }, best.is_empty())?;
    let mut looking = Looking::new(cx, map, None);
    let (mut best, next) = (ranked(best), cx.next_best_files(cx.part_chars() / CHARS_FOR_A_NEXT_FILE));
    if !next.is_empty() {
        best.note += &format!("\nThese files rank next: {}", one_line(&next.join(", ")));
    }
    let tables = cx.tables(cx.part_chars() / TABLES_SHARE)?;
    let first = looking.next_call(cx, tables.into_iter().chain([best]).collect());
    looking.run(cx, first).await?;
    looking.finish(cx).await
}

/// Sources that fit one call, and that we should still query or compare for the worker.
pub(super) async fn beside_all(cx: &mut Context, all: &[Passage]) -> Result<Outcome> {
    cx.start_looking(Some(all))?;
    cx.send_whole();
    let map = cx.map(cx.part_chars() / MAP_SHARE, false)?;
    let mut looking = Looking::new(cx, map, None);
    let (tables, all) =
        (cx.tables(cx.part_chars() / LONE_MAP_SHARE)?, Sight::new("the sources", "All of them.", all.to_vec()));
    let first = looking.next_call(cx, tables.into_iter().chain([all]).collect());
    looking.run(cx, first).await?;
    if looking.calls_made == 1 {
        cx.stop_looking();
    }
    looking.finish(cx).await
}

fn ranked(passages: Vec<Passage>) -> Sight {
    let note = match passages.is_empty() {
        true => "No further passage has the words of the instruction.",
        false => "The passages that best match the words of the instruction. Many are beside the point.",
    };
    Sight::new("our search", note, passages)
}

#[derive(PartialEq, Eq)]
enum End {
    Answered,
    ReadAll,
}

struct Looking {
    transcript: Transcript,
    /// The calls that read passages, without those that a later one has taken the place of.
    answers: Vec<Answered<Asking>>,
    calls_made: usize,
    calls_to_read_all: Option<usize>,
    /// What its queries and comparisons gave.
    computed: Vec<Computed>,
    /// Why the looking ended early, if something had been found by then.
    cut_short: Option<Error>,
}

impl Looking {
    fn new(cx: &Context, map: Passage, calls_to_read_all: Option<usize>) -> Self {
        let transcript = Transcript::new(map, cx.part_chars());
        Self {
            transcript,
            answers: Vec::new(),
            calls_made: 0,
            calls_to_read_all,
            computed: Vec::new(),
            cut_short: None,
        }
    }

    async fn run(&mut self, cx: &mut Context, mut call: Asking) -> Result<End> {
        loop {
            let (is_first, is_only_a_map) = (self.calls_made == 0, call.0.stage == Stage::Phrases);
            let latest = cx.ask(call).await?;
            self.calls_made += 1;
            let failure = latest
                .iter()
                .find_map(|answered| answered.result.as_ref().err().filter(|error| !is_only_a_bad_reply(error)));
            let has_failed = failure.is_some();
            if let Some(failure) = failure.filter(|_| is_only_a_map && self.answers.is_empty()) {
                return Err(failure.clone());
            }
            let wanted = Wanted::of(&latest);
            let asks_for_all = wanted.looks.iter().any(|look| Look::parse(look) == Ok(Look::All));
            if self.calls_to_read_all.is_some() && (asks_for_all || (is_first && !wanted.has_valid_look())) {
                return Ok(End::ReadAll);
            }
            // The call had to be halved, so the model has less room than we gave it.
            self.transcript.room /= latest.len().max(1);
            if !is_only_a_map {
                self.take_in(latest);
            }
            if has_failed || self.calls_left(cx) == 0 {
                return Ok(self.end(is_only_a_map));
            }
            let sights = match self.fetch(cx, wanted) {
                Ok(sights) if sights.is_empty() => return Ok(self.end(is_only_a_map)),
                Ok(sights) => sights,
                Err(error) if self.quotes().is_empty() => return Err(error.sent(Some(cx.has_sent()))),
                Err(mut error) => {
                    error.status = ErrorStatus::Failed;
                    self.cut_short = Some(error.sent(Some(cx.has_sent())));
                    return Ok(End::Answered);
                }
            };
            call = self.next_call(cx, sights);
        }
    }

    /// A worker whose looks never came to any text has not read what could be read.
    fn end(&self, is_only_a_map: bool) -> End {
        if is_only_a_map && self.answers.is_empty() && self.calls_to_read_all.is_some() {
            End::ReadAll
        } else {
            End::Answered
        }
    }

    /// What the next call adds. Nothing, if the worker is done.
    fn fetch(&mut self, cx: &mut Context, wanted: Wanted) -> Result<Vec<Sight>> {
        let quoted: usize = self.quotes().iter().map(|quote| quote.text().chars().count()).sum();
        let room = self.transcript.room.saturating_sub(quoted).max(self.transcript.room / 2);
        let mut sights = Vec::new();
        if !wanted.looks.is_empty() {
            let searches = wanted.phrases.iter().map(|phrase| json!({ "search": phrase }));
            sights = cx.look(&Vec::from_iter(wanted.looks.into_iter().chain(searches)), room)?;
            for computed in sights.iter().flat_map(|sight| &sight.computed) {
                self.computed.retain(|earlier| earlier != computed);
                self.computed.push(computed.clone());
            }
        } else if !wanted.has_answer || !wanted.phrases.is_empty() || cx.has_unsent_matches() {
            cx.search_also_for(&wanted.phrases);
            sights.extend(Some(cx.best_passages(room)?).filter(|best| !best.is_empty()).map(ranked));
        }
        let found = self.findings().filter_map(|finding| finding.answer_without_citations());
        if let Some(found) =
            Some(Vec::from_iter(found).join("\n")).filter(|found| !found.is_empty() && !sights.is_empty())
        {
            sights.insert(
                0,
                Sight::new("your answer so far, which the next one must repeat if it holds", found, Vec::new()),
            );
        }
        Ok(sights)
    }

    fn next_call(&mut self, cx: &Context, sights: Vec<Sight>) -> Asking {
        let mut round = Round::default();
        (round.calls_left, round.calls_to_read_all) = (self.calls_left(cx).saturating_sub(1), self.calls_to_read_all);
        self.transcript.add(cx, round, sights, &self.quotes());
        Asking(self.transcript.assignment(cx))
    }

    /// Once something has been found, a call is kept back to merge it with what may be found later.
    fn calls_left(&self, cx: &Context) -> usize {
        let kept_back = usize::from(self.findings().next().is_some());
        cx.delegate().settings().search_calls.saturating_sub(self.calls_made + kept_back)
    }

    /// Adds the latest answers, and drops what they have taken the place of.
    fn take_in(&mut self, latest: Vec<Answered<Asking>>) {
        let in_view = Passage::joined(latest.iter().flat_map(|answered| &answered.exchange.0.passages));
        let found: Vec<_> = latest.iter().flat_map(|answered| &answered.result).map(|judged| &judged.reply).collect();
        let has_found = found.iter().any(|finding| finding.is_relevant());
        self.answers.retain_mut(|Answered { exchange, result }| {
            let was_seen_again = exchange.0.passages.iter().all(|own| in_view.iter().any(|seen| seen.holds(own)));
            let Ok(judged) = result else { return !was_seen_again };
            let is_cited_again = judged.reply.evidence.iter().all(|own| {
                found.iter().flat_map(|finding| &finding.evidence).any(|quote| quote.sentence.overlaps(&own.sentence))
            });
            if judged.reply.is_relevant() && !(has_found && (was_seen_again || is_cited_again)) {
                return true;
            }
            // It stays only to say what was read.
            (judged.reply, judged.draft, judged.problems, judged.discarded) = Default::default();
            !was_seen_again
        });
        self.answers.extend(latest);
    }

    fn findings(&self) -> impl Iterator<Item = &super::Finding> {
        let replies = self.answers.iter().flat_map(|answered| &answered.result).map(|judged| &judged.reply);
        replies.filter(|finding| finding.is_relevant())
    }

    fn quotes(&self) -> Vec<Passage> {
        self.findings().flat_map(|finding| &finding.evidence).map(|quote| quote.sentence.clone()).collect()
    }

    async fn finish(self, cx: &mut Context) -> Result<Outcome> {
        let mut outcome = cx.outcome(&self.answers)?;
        outcome.cause = outcome.cause.or(self.cut_short);
        outcome.computed = self.computed;
        combine(cx, self.answers, outcome, &self.transcript.figures()).await
    }
}

/// What the replies to one call ask for. There are several if it was halved.
struct Wanted {
    looks: Vec<Value>,
    phrases: Vec<String>,
    has_answer: bool,
}

impl Wanted {
    fn of(latest: &[Answered<Asking>]) -> Self {
        let judged = || latest.iter().flat_map(|answered| &answered.result);
        let drafts = || judged().map(|judged| -> &Draft { &judged.draft });
        Self {
            looks: drafts().flat_map(|draft| draft.look.iter().cloned()).collect(),
            phrases: drafts().flat_map(|draft| draft.search.iter().cloned()).collect(),
            has_answer: judged().any(|judged| judged.reply.is_relevant()),
        }
    }

    fn has_valid_look(&self) -> bool {
        self.looks.iter().any(|look| Look::parse(look).is_ok())
    }
}
