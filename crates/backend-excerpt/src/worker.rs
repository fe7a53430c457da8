//! The worker: split into sentences, rank them, and keep what fits.

use delegate_core::{Assignment, Code, Draft, Kind, Profile, Settings, Usage, Worker, WorkerError, async_trait};

use crate::query::Query;
use crate::selection::Selection;
use crate::{overview, rank, score, sentences};

const BEST_MATCHES: &str = "These are excerpts, best match first. No model wrote an answer.";
const MORE_MATCHES: &str = "These are excerpts, best match first; more match than fit. No model wrote an answer.";
const OVERVIEW: &str = "These are excerpts from across the sources. No model wrote a summary.";

/// What a reply holds besides its evidence: the heading, the answer, a title and one note.
const FRAME_BYTES: usize = 300;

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
        Self { profile, room: reply_bytes.min(MAX_REPLY_BYTES).saturating_sub(FRAME_BYTES) }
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
    let sentences = sentences::of(passages);
    let query = Query::new(assignment.kind, &assignment.instruction);
    let scores = score::of(&query, passages, &sentences);
    let mut selection = Selection::new(passages, room);
    if !scores.is_empty() {
        let ranked = || rank::best_first(passages, &sentences, &scores);
        // A heading that only repeats the question leads to its section, and says nothing itself.
        let is_echo = |text: &str| text.starts_with('#') && query.covers(text);
        let mut telling = ranked().filter(|sentence| !is_echo(sentence.text(passages))).peekable();
        let all_fit = if telling.peek().is_some() { selection.fill(telling) } else { selection.fill(ranked()) };
        let answer = if all_fit { BEST_MATCHES } else { MORE_MATCHES };
        Draft { evidence: selection.best_first(), ..Draft::answer(answer) }
    } else if assignment.kind == Kind::Summarize && !sentences.is_empty() {
        selection.fill(overview::representatives(passages, &sentences, room));
        Draft { evidence: selection.in_source_order(), ..Draft::answer(OVERVIEW) }
    } else {
        Draft::default()
    }
}
