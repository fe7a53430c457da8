//! One task's search: what is looked for, what was found, and the assignments that send it.

use std::collections::BTreeMap;
use std::sync::Mutex;

use delegate_search::{LinePattern, MAX_PHRASES};
use delegate_text::FileType;

use super::Aim;
use super::by_words::ByWords;
use super::looks::Shelf;
use super::looks::grep::Grep;
use super::matches::{self, Phrase};
use super::queue::{Queue, Wanted, in_reading_order};
use super::windows::{self, Room};
use crate::display::{counted, prefix};
use crate::load::{Census, Corpus, Loader};
use crate::pipeline::job::Job;
use crate::sandbox::ListedFile;
use crate::store::lock;
use crate::{Assignment, Kind, Looked, Passage, Query, Result, Selected, Selector, Sources, Stage, Stop, mask};

/// A worker that only picks excerpts costs nothing, so it is given this many parts' worth at once.
const EXCERPT_PARTS: usize = 4;

/// The name of the passage that lists the sources.
pub(super) const MAP_NAME: &str = "list of sources";

/// A worker that can look gets this share of a call for ranked code. It does better to ask for whole definitions.
const CODE_SHARE: usize = 3;

/// The most phrases that are taken from one reply, and the most bytes of each.
const MAX_WORKER_PHRASES: usize = 6;
const MAX_WORKER_PHRASE_BYTES: usize = 200;

pub(crate) struct Search {
    pub(super) aim: Aim,
    pub(super) corpus: Corpus,
    /// The files of which the corpus holds only ranges.
    ranged: Vec<ListedFile>,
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
    /// Whether the first call has all the sources.
    pub(super) is_sent_whole: bool,
    /// Whether the queue was filled for the phrases as they are now.
    is_up_to_date: bool,
    may_ask_for_phrases: bool,
    /// Whether the passage that ranks best is code.
    is_about_code: bool,
    pub(super) queue: Queue,
    /// Made for the first look.
    pub(super) shelf: Option<Shelf>,
    pub(super) greps: Vec<Grep>,
    pub(super) looks: Vec<Looked>,
    /// Set if every match of this pattern is sent, and nothing else matters.
    pub(super) each_pattern: Option<LinePattern>,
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
        Ok(Self { ranged, ..Self::of(job, aim, Corpus { loader, files, held }) })
    }

    /// A search of sources that have been read already.
    pub(super) fn among(job: &Job, aim: Aim, held: Vec<Passage>) -> Self {
        let loader = Loader { max_chars: usize::MAX, ..job.loader.clone() };
        Self::of(job, aim, Corpus { loader, files: Vec::new(), held })
    }

    fn of(job: &Job, aim: Aim, corpus: Corpus) -> Self {
        let settings = job.delegate.settings();
        Self {
            aim,
            ranged: Vec::new(),
            census: Census::default(),
            phrases: job.blank.search.iter().filter(|phrase| !phrase.is_empty()).cloned().collect(),
            counted: Vec::new(),
            sent: Vec::new(),
            read: Vec::new(),
            has_cut: false,
            is_sent_whole: false,
            is_up_to_date: false,
            may_ask_for_phrases: settings.search_calls > 1 && !job.delegate.profile().excerpts_only,
            queue: Queue::new(settings.max_input_chars, settings.max_files),
            is_about_code: false,
            shelf: None,
            greps: Vec::new(),
            looks: Vec::new(),
            each_pattern: None,
            corpus,
        }
    }

    /// Finds out how much text there is, and which files have none, without ranking anything.
    pub(super) fn take_census(&mut self, job: &Job) -> Result<()> {
        let sources = Sources::new(&self.corpus, &job.stop, &|_, _| ());
        sources.scan_if_unscanned();
        self.census = sources.finish()?;
        self.check_has_text(job)
    }

    fn check_has_text(&self, job: &Job) -> Result<()> {
        let has_none = self.census.chars == 0 && !self.census.skipped.is_empty();
        if has_none { Err(job.no_sources(&self.census.skipped)) } else { Ok(()) }
    }

    /// The best unsent passages for a worker that can look, in at most `room` characters.
    pub(super) fn best_for_looker(&mut self, job: &Job, room: usize) -> Result<Vec<Passage>> {
        self.select_if_stale(job, room)?;
        let first_room = if self.is_about_code && self.sent.is_empty() { room / CODE_SHARE } else { room };
        let mut pieces = self.queue.take(&self.corpus, first_room, &job.stop)?;
        if first_room < room && self.queue.has_waiting_matches() {
            pieces.extend(self.queue.take(&self.corpus, room - first_room, &job.stop)?);
        }
        let passages = in_reading_order(Passage::joined(&pieces));
        job.delegate.screen_sources(&job.task, &passages)?;
        self.sent.extend_from_slice(&passages);
        Ok(passages)
    }

    pub(super) fn next(&mut self, job: &Job) -> Result<Option<Assignment>> {
        if self.phrases.is_empty() && self.may_ask_for_phrases {
            return self.ask_for_phrases(job).map(Some);
        }
        let is_excerpt = job.delegate.profile().excerpts_only;
        let room = job.part_chars() * if is_excerpt { EXCERPT_PARTS } else { 1 };
        let passages = Passage::joined(&self.take(job, room)?);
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
        let passages = vec![Passage::composed(MAP_NAME, self.eyes(job).map(job.part_chars() / 8, true))];
        job.delegate.screen_sources(&job.task, &passages)?;
        Ok(Assignment { kind: Kind::Extract, passages, stage: Stage::Phrases, ..job.blank.clone() })
    }

    /// The files that it took over from its job.
    pub fn files(&self) -> impl Iterator<Item = &ListedFile> {
        self.corpus.files.iter().chain(&self.ranged)
    }

    /// Whether more passages were selected than were sent.
    pub(super) fn has_more(&self) -> bool {
        self.has_cut || self.queue.waiting_sources().next().is_some()
    }

    /// What a dry run says of the search.
    pub fn forecast(&self, job: &Job) -> String {
        let sources = counted(self.corpus.len(), "source");
        let calls = counted(job.delegate.settings().search_calls, "call");
        if self.is_sent_whole {
            return format!("The worker may ask for queries or comparisons, in at most {calls}; this shows the first.");
        }
        format!(
            "{sources} would be searched. Only the best passages and what the worker asks to see are sent, \
             in at most {calls}; this shows the first."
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
        self.select_if_stale(job, room)?;
        self.queue.take(&self.corpus, room, &job.stop)
    }

    fn select_if_stale(&mut self, job: &Job, room: usize) -> Result<()> {
        if std::mem::replace(&mut self.is_up_to_date, true) {
            return Ok(());
        }
        let max_chars = room.max(job.part_chars() * job.delegate.settings().search_calls);
        let query = Query { question: job.question_to_rank_by(), phrases: self.phrases.clone(), max_chars };
        let own_selector = job.delegate.plugins().selector.as_deref();
        let mut selected = self.select_and_count(own_selector.unwrap_or(&ByWords), &query, &job.stop)?;
        self.check_has_text(job)?;
        let best = selected.first().filter(|best| best.source < self.corpus.len());
        self.is_about_code = best.is_some_and(|best| FileType::of(self.corpus.name(best.source)).is_code());
        // What the caller gave directly or as a range for a draft is its specification, whatever words it uses.
        let given: usize = self.corpus.held.iter().map(|held| held.text().chars().count()).sum();
        if self.aim == Aim::Draft && given <= room / 2 {
            let numbers = self.corpus.files.len()..self.corpus.len();
            selected.splice(..0, numbers.map(|source| Selected { source, range: 0..usize::MAX }));
        }
        // What a program's own selector leaves out stays out, and new text needs its sources in whole passages.
        self.queue.refill(match own_selector {
            None if !matches!(self.aim, Aim::NewText | Aim::Draft) => {
                let rooms = self.rooms_for_matches(job, room);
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

    /// How much of what is sent may go to exact matches, if `room` is taken at a time.
    fn rooms_for_matches(&self, job: &Job, room: usize) -> Vec<Room> {
        let chars_left = self.queue.chars_left;
        if self.aim == Aim::List {
            // A list needs every match before anything else. Its parts may end when they are only half full.
            let room = room.min(chars_left);
            return [room / 2, room].map(|windows| Room { windows, with_passages: 0 }).to_vec();
        }
        // The other half of a question's calls is for looks, for reading on, and for the merge.
        let has_rounds = self.aim == Aim::Answer && !job.delegate.profile().excerpts_only;
        let max_calls = if has_rounds { (job.delegate.settings().search_calls / 2).max(1) } else { 1 };
        let for_code = (has_rounds && self.is_about_code).then_some(room / CODE_SHARE);
        let sizes =
            for_code.into_iter().chain((1..=max_calls).map(|calls| calls * room)).map(|size| size.min(chars_left));
        // The best passages always get a quarter, and a little is kept back for what does not pack well.
        sizes.map(|size| Room { windows: size * 3 / 4, with_passages: size * 15 / 16 }).collect()
    }
}
