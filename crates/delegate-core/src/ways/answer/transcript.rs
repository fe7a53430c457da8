//! All that a worker has been shown while it looks around. Every call stands alone, so each gets all of it again.

use super::compute::figures_of;
use super::show::NUMBER_BYTES;
use crate::{Assignment, Context, Passage, Round, Sight, Stage};

const NO_LONGER_SHOWN: &str = "Its text is no longer shown, to make room. Ask again if you need it.";
const TABLES: &str = "tables";
const SHOWN_ABOVE: &str = "You have that text above.";

/// What a reply spends on the answer, the quotes and the warnings beside the code that it shows.
const USUAL_TEXT_BYTES: usize = 2_500;

/// What a line of code takes, until some have been seen.
const USUAL_LINE_BYTES: usize = 35;

pub(in crate::ways) struct Transcript {
    map: Passage,
    /// Each round with no blocks yet, and the sights that make them.
    rounds: Vec<(Round, Vec<Sight>)>,
    /// The most characters that the sights may take together.
    pub room: usize,
}

impl Transcript {
    pub fn new(map: Passage, room: usize) -> Self {
        Self { map, rounds: Vec::new(), room }
    }

    /// Starts a round. The oldest text gives way to the new if there is no room for both, all but the `quoted`.
    pub fn add(&mut self, cx: &Context, mut round: Round, mut new: Vec<Sight>, quoted: &[Passage]) {
        round.show_lines = lines_that_fit(cx, self.sights().chain(&new));
        round.has_tables = new.iter().any(|sight| sight.title == TABLES);
        round.has_computed = new.iter().any(|sight| sight.computed.is_some());
        round.figures.extend(new.iter().flat_map(|sight| &sight.counts).map(|count| format!("{count}; ")));
        round.figures.extend(new.iter().flat_map(|sight| &sight.computed).map(figures_of));
        let again = self.rounds.len() * cx.instruction().chars().count();
        let mut chars = again + self.sights().chain(&new).map(Sight::chars).sum::<usize>();
        for old in self.rounds.iter_mut().flat_map(|(_, sights)| sights) {
            // Without the columns of its tables, the worker could write no query.
            if chars > self.room && old.title != TABLES && !old.note.ends_with(NO_LONGER_SHOWN) {
                chars -= old.chars();
                let summary = old.note.lines().next().unwrap_or_default();
                *old = Sight::new(&old.title, format!("{summary}\n{NO_LONGER_SHOWN}"), Vec::new());
                chars += old.chars();
            }
        }
        let mut in_view = Passage::joined(self.passages());
        let is_in = |view: &[Passage], passage: &Passage| view.iter().any(|seen| seen.holds(passage));
        for sight in &mut new {
            // The lines of a grep are worth seeing together, even if each stands somewhere above.
            if sight.counts.is_empty()
                && !sight.passages.is_empty()
                && sight.passages.iter().all(|own| is_in(&in_view, own))
            {
                *sight = Sight::new(&sight.title, format!("{}\n{SHOWN_ABOVE}", sight.note), Vec::new());
            }
            in_view.extend_from_slice(&sight.passages);
        }
        let lost: Vec<_> = quoted.iter().filter(|quote| !is_in(&in_view, quote)).cloned().collect();
        if !lost.is_empty() {
            new.insert(0, Sight::new("your quotes", "What you have quoted so far.", lost));
        }
        self.rounds.push((round, new));
    }

    /// The next call. Until there are passages, the map stands in for them, for a worker that reads no rounds.
    pub fn assignment(&self, cx: &Context) -> Assignment {
        let passages = Passage::joined(self.passages());
        let is_only_a_map = passages.is_empty() && !self.rounds.iter().any(|(round, _)| round.has_computed);
        let mut assignment = cx.assignment(if is_only_a_map { vec![self.map.clone()] } else { passages });
        assignment.stage = if is_only_a_map { Stage::Phrases } else { Stage::Searched };
        let mut map = Some(Sight::new("map of the sources", self.map.text(), Vec::new()));
        for (round, sights) in &self.rounds {
            let mut round = round.clone();
            round.blocks = map.take().iter().chain(sights).flat_map(Sight::blocks).collect();
            assignment.rounds.push(round);
        }
        assignment
    }

    /// The figures that we have counted or computed for the worker.
    pub fn figures(&self) -> String {
        self.rounds.iter().map(|(round, _)| &*round.figures).collect()
    }

    fn sights(&self) -> impl Iterator<Item = &Sight> {
        self.rounds.iter().flat_map(|(_, sights)| sights)
    }

    fn passages(&self) -> impl Iterator<Item = &Passage> {
        self.sights().flat_map(|sight| &sight.passages)
    }
}

/// How many lines like those of the sights the lead's reply has room for. A model cannot count characters.
fn lines_that_fit<'a>(cx: &Context, sights: impl Iterator<Item = &'a Sight>) -> usize {
    let (mut bytes, mut lines) = (USUAL_LINE_BYTES, 1);
    for passage in sights.flat_map(|sight| &sight.passages) {
        bytes += passage.text().len();
        lines += passage.text().lines().count();
    }
    let reply_bytes = cx.delegate().settings().reply_bytes;
    reply_bytes.saturating_sub(USUAL_TEXT_BYTES).max(reply_bytes / 2) / (bytes / lines + NUMBER_BYTES)
}
