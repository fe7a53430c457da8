//! The worker: rank, keep what fits, and say what was not found.

use delegate_core::{
    Assignment, Code, Draft, Kind, Profile, Settings, Stage, Usage, Worker, WorkerError, async_trait, report,
};
use delegate_search::excerpts::{self, Order};
use delegate_search::{MissingWord, Query, Text, missing_words};

use crate::selection::Selection;

const BEST_MATCHES: &str = "These are excerpts, best match first. No model read them: only words were matched.";
const MORE_MATCHES: &str =
    "These are excerpts, best match first; more match than fit. No model read them: only words were matched.";
const OVERVIEW: &str = "These are excerpts from across the sources. No model wrote a summary.";

/// What a reply holds besides its evidence: the heading, the answer, a title and one note.
const FRAME_BYTES: usize = 300;

/// What a reply adds to say how much was searched, and what was left out.
const SEARCHED_BYTES: usize = 80 + report::LEFT_OUT_BYTES;

const MAX_NAMED_WORDS: usize = 5;

/// Past this, more excerpts are no easier to read than the sources.
const MAX_REPLY_BYTES: usize = 64_000;

/// Picks the passages that best match the instruction. It sends nothing and spends no budget.
#[derive(Clone, Debug)]
pub struct Excerpt {
    profile: Profile,
    room: usize,
}

impl Excerpt {
    /// A worker whose excerpts fit a rendered reply of `reply_bytes`.
    pub fn new(reply_bytes: usize) -> Self {
        let profile = Profile {
            identity: format!("version {}, {reply_bytes} bytes", env!("CARGO_PKG_VERSION")),
            kinds: vec![Kind::Summarize, Kind::Extract],
            spends_budget: false,
            excerpts_only: true,
            ..Profile::new("excerpt")
        };
        Self { profile, room: report::text_bytes(reply_bytes).min(MAX_REPLY_BYTES).saturating_sub(FRAME_BYTES) }
    }
}

impl Default for Excerpt {
    /// Fits the default `reply_bytes`.
    fn default() -> Self {
        Self::new(Settings::default().reply_bytes)
    }
}

#[async_trait]
impl Worker for Excerpt {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn work(&self, assignment: &Assignment) -> Result<Draft, WorkerError> {
        if !self.profile.kinds.contains(&assignment.kind) {
            let message = format!("The excerpt worker does not serve {}.", assignment.kind);
            return Err(WorkerError::new(Code::UnsupportedKind, message).sent(false));
        }
        let (assignment, room) = (assignment.clone(), self.room);
        let draft = tokio::task::spawn_blocking(move || draft(&assignment, room)).await;
        let draft = draft.map_err(|_| WorkerError::new(Code::WorkerFailed, "Ranking stopped.").sent(false))?;
        Ok(Draft { usage: Usage::ZERO, ..draft })
    }
}

fn draft(assignment: &Assignment, room: usize) -> Draft {
    let passages = &assignment.passages;
    let sources: Vec<_> = passages.iter().map(|passage| Text::new(passage.name(), passage.text())).collect();
    let query = Query::new(&assignment.instruction, &assignment.search);
    let is_searched = assignment.stage == Stage::Searched;
    let is_summary = assignment.kind == Kind::Summarize;
    let room = if is_searched || !assignment.search.is_empty() { room.saturating_sub(SEARCHED_BYTES) } else { room };
    let best = match is_summary && !query.names_a_subject() {
        true => Vec::new(),
        false => excerpts::best(&query, &sources, if is_searched { Order::BestFirst } else { Order::Any }, room),
    };
    if best.is_empty() && is_summary {
        let mut selection = Selection::new(passages, room);
        selection.fill(&excerpts::typical(&sources, room));
        let evidence = selection.in_source_order();
        return Draft { answer: (!evidence.is_empty()).then(|| OVERVIEW.to_owned()), evidence, ..Draft::default() };
    }
    let advice = advice(&missing_words(&query, &sources), best.is_empty());
    let mut selection = Selection::new(passages, room.saturating_sub(advice.as_ref().map_or(0, String::len)));
    let answer = if selection.fill(&best) { BEST_MATCHES } else { MORE_MATCHES };
    Draft {
        answer: (!best.is_empty()).then(|| answer.to_owned()),
        evidence: selection.best_first(),
        uncertainties: Vec::from_iter(advice),
        ..Draft::default()
    }
}

/// What to try next, if little was found.
fn advice(missing: &[MissingWord], found_nothing: bool) -> Option<String> {
    if missing.is_empty() && !found_nothing {
        return None;
    }
    let mut advice = "Only words were matched, so an answer in other words is missed.".to_owned();
    let named = missing.iter().take(MAX_NAMED_WORDS).map(|MissingWord { word, similar, .. }| match similar {
        Some(similar) => format!("{word} (try {similar})"),
        None => word.clone(),
    });
    if !missing.is_empty() {
        advice += &format!(" Not found: {}.", named.collect::<Vec<_>>().join(", "));
    }
    Some(advice + " Give `search` synonyms or names, in the sources' language.")
}
