//! One task's search: what is looked for, what was found, and the assignments that send it.

use std::collections::BTreeMap;
use std::sync::Mutex;

use delegate_search::MAX_PHRASES;

use super::by_words::ByWords;
use super::matches::{self, Phrase};
use super::queue::{Queue, Wanted, in_reading_order, joined};
use super::windows::{self, Room};
use super::{Aim, view};
use crate::display::{counted, prefix};
use crate::load::{Census, Corpus, Loader};
use crate::pipeline::job::Job;
use crate::store::lock;
use crate::{Assignment, Kind, Passage, Query, Result, Selected, Selector, Sources, Stage, Stop, mask};

/// A worker that only picks excerpts costs nothing, so it is given this many parts' worth at once.
const EXCERPT_PARTS: usize = 4;

/// The most phrases that are taken from one reply, and the most bytes of each.
const MAX_WORKER_PHRASES: usize = 6;
const MAX_WORKER_PHRASE_BYTES: usize = 200;

pub(crate) struct Search {
    pub(super) aim: Aim,
    pub(super) corpus: Corpus,
    pub(super) census: Census,
    /// The newest first.
    phrases: Vec<String>,
    /// The phrases that have been searched for, the oldest first.
    pub(super) counted: Vec<Phrase>,
    /// The passages that were handed on to be sent.
    pub(super) sent: Vec<Passage>,
    /// The passages that were read, once the answers are in.
    pub(super) read: Vec<Passage>,
    /// Whether selected passages were taken, and then found no room in a call.
    pub(super) has_cut: bool,
    /// Whether the queue was filled for the phrases as they are now.
    is_up_to_date: bool,
    may_ask_for_phrases: bool,
    pub(super) queue: Queue,
}

impl Search {
    /// Takes over the job's files. It blocks.
    pub(super) fn new(job: &mut Job, aim: Aim) -> Result<Self> {
        job.start_search();
        let mut loader = Loader { max_chars: job.delegate.settings().max_search_chars, ..job.loader.clone() };
        // A file that is never sent may name a secret that stands bare in one that is.
        loader.learn_secrets(&job.files, &job.stop)?;
        job.loader.known = loader.known.clone();
        job.mask_own_texts();
        let settings = job.delegate.settings();
        let (ranged, files): (Vec<_>, Vec<_>) =
            std::mem::take(&mut job.files).into_iter().partition(|file| loader.ranges.has(&file.path));
        let mut held = job.given.clone();
        for file in &ranged {
            held.extend(loader.load_wanted(&mut loader.sandbox.opener(), file)?);
        }
        if files.is_empty() && held.is_empty() {
            return Err(job.no_sources(&[]));
        }
        let held = held.into_iter().map(Passage::whole).collect();
        Ok(Self {
            aim,
            census: Census::default(),
            phrases: job.blank.search.iter().filter(|phrase| !phrase.is_empty()).cloned().collect(),
            counted: Vec::new(),
            sent: Vec::new(),
            read: Vec::new(),
            has_cut: false,
            is_up_to_date: false,
            may_ask_for_phrases: settings.search_calls > 1 && !job.delegate.profile().excerpts_only,
            queue: Queue::new(settings.max_input_chars, settings.max_files),
            corpus: Corpus { loader, files, held },
        })
    }

    pub(super) fn next(&mut self, job: &Job) -> Result<Option<Assignment>> {
        if self.phrases.is_empty() && self.may_ask_for_phrases {
            return self.ask_for_phrases(job).map(Some);
        }
        let is_excerpt = job.delegate.profile().excerpts_only;
        let room = job.part_chars() * if is_excerpt { EXCERPT_PARTS } else { 1 };
        let passages = joined(&self.take(job, room)?);
        if passages.is_empty() && self.may_ask_for_phrases {
            return self.ask_for_phrases(job).map(Some);
        }
        self.may_ask_for_phrases = false;
        if passages.is_empty() && self.aim != Aim::Draft {
            return Ok(None);
        }
        job.delegate.screen_sources(&job.task, &passages)?;
        self.sent.extend_from_slice(&passages);
        let passages = if is_excerpt { passages } else { in_reading_order(passages) };
        Ok(Some(Assignment { passages, stage: Stage::Searched, search: self.phrases.clone(), ..job.blank.clone() }))
    }

    fn ask_for_phrases(&mut self, job: &Job) -> Result<Assignment> {
        self.may_ask_for_phrases = false;
        let passages = vec![view::of(&self.corpus, job.part_chars())];
        job.delegate.screen_sources(&job.task, &passages)?;
        Ok(Assignment { kind: Kind::Extract, passages, stage: Stage::Phrases, ..job.blank.clone() })
    }

    /// Whether more passages were selected than were sent.
    pub(super) fn has_more(&self) -> bool {
        self.has_cut || self.queue.waiting_sources().next().is_some()
    }

    /// What a dry run says of the search.
    pub fn forecast(&self, job: &Job) -> String {
        let sources = counted(self.corpus.len(), "source");
        let calls = counted(job.delegate.settings().search_calls, "call");
        format!(
            "{sources} would be searched. Only the best passages are sent, in at most {calls}; this shows the first."
        )
    }

    /// Puts a worker's phrases before the others.
    pub(super) fn add_phrases(&mut self, phrases: &[String]) {
        for phrase in phrases.iter().take(MAX_WORKER_PHRASES).rev() {
            let phrase = mask(prefix(phrase.trim(), MAX_WORKER_PHRASE_BYTES).to_owned()).text;
            if !phrase.is_empty() && !self.phrases.contains(&phrase) {
                self.phrases.insert(0, phrase);
                self.is_up_to_date = false;
            }
        }
        self.phrases.truncate(MAX_PHRASES);
    }

    pub(super) fn take(&mut self, job: &Job, room: usize) -> Result<Vec<Passage>> {
        let stop = &job.stop;
        if !std::mem::replace(&mut self.is_up_to_date, true) {
            self.select(job, room, stop)?;
        }
        self.queue.take(&self.corpus, room, stop)
    }

    fn select(&mut self, job: &Job, room: usize, stop: &Stop) -> Result<()> {
        let max_chars = room.max(job.part_chars() * job.delegate.settings().search_calls);
        let query = Query { question: job.blank.instruction.clone(), phrases: self.phrases.clone(), max_chars };
        let own_selector = job.delegate.plugins().selector.as_deref();
        let mut selected = self.select_and_count(own_selector.unwrap_or(&ByWords), &query, stop)?;
        if self.census.chars == 0 && !self.census.skipped.is_empty() {
            return Err(job.no_sources(&self.census.skipped));
        }
        // What the caller gave directly or as a range for a draft is its specification, whatever words it uses.
        let given: usize = self.corpus.held.iter().map(|held| held.text().chars().count()).sum();
        if self.aim == Aim::Draft && given <= room / 2 {
            let numbers = self.corpus.files.len()..self.corpus.len();
            selected.splice(..0, numbers.map(|source| Selected { source, range: 0..usize::MAX }));
        }
        // What a program's own selector leaves out stays out, and new text needs its sources in whole passages.
        self.queue.refill(match own_selector {
            None if !matches!(self.aim, Aim::NewText | Aim::Draft) => {
                let rooms = rooms_for_matches(job, self.aim, room, self.queue.chars_left);
                windows::arrange(selected, &self.counted, &rooms, &self.queue, &self.corpus)
            }
            _ => selected.into_iter().map(Wanted::from).collect(),
        });
        Ok(())
    }

    /// One scan serves both the selector and the count of the phrases that are new.
    fn select_and_count(&mut self, selector: &dyn Selector, query: &Query, stop: &Stop) -> Result<Vec<Selected>> {
        let mut new: Vec<Phrase> = Vec::new();
        for words in &self.phrases {
            if !self.counted.iter().chain(&new).any(|known| known.words == *words) {
                new.extend(Phrase::new(words));
            }
        }
        let exact: Vec<_> = new.iter().map(|phrase| phrase.exact.clone()).collect();
        let candidates = Mutex::new(BTreeMap::new());
        let note_candidate = |number: usize, text: &str| {
            let held = matches::held_by(text, &exact);
            if !held.is_empty() {
                lock(&candidates).insert(number, held);
            }
        };
        let sources = Sources::new(&self.corpus, stop, &note_candidate);
        let selected = selector.select(query, &sources);
        sources.scan_if_unscanned();
        let candidates = std::mem::take(&mut *lock(&candidates));
        matches::count(&mut new, candidates, &sources);
        self.census = sources.finish()?;
        self.counted.extend(new);
        Ok(selected)
    }
}

/// How much of what is sent may go to exact matches, if `room` is taken at a time and `chars_left` in all.
fn rooms_for_matches(job: &Job, aim: Aim, room: usize, chars_left: usize) -> Vec<Room> {
    if aim == Aim::List {
        // A list needs every match before anything else. Its parts may end when they are only half full.
        let room = room.min(chars_left);
        return [room / 2, room].map(|windows| Room { windows, with_passages: 0 }).to_vec();
    }
    // The other half of a question's calls is for phrases, for reading on, and for the merge.
    let has_rounds = aim == Aim::Answer && !job.delegate.profile().excerpts_only;
    let max_calls = if has_rounds { (job.delegate.settings().search_calls / 2).max(1) } else { 1 };
    let sizes = (1..=max_calls).map(|calls| chars_left.min(calls * room));
    // The best passages always get a quarter, and a little is kept back for what does not pack well.
    sizes.map(|size| Room { windows: size * 3 / 4, with_passages: size * 15 / 16 }).collect()
}
