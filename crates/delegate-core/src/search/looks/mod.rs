//! Carries out a worker's looks, side by side and on masked text only.
//!
//! Each look is first done, and then cut to its share of the call. So a small result leaves room for a large one.

mod diff;
pub(super) mod grep;
mod map;
mod read;
mod request;
mod shelf;
mod sight;
mod sql;
mod tables;

use rayon::prelude::*;
use serde_json::Value;

use self::diff::Comparison;
use self::grep::Grep;
pub use self::grep::outside_masks;
use self::read::Spans;
pub use self::request::Look;
pub(super) use self::shelf::Shelf;
use self::shelf::Unloaded;
pub use self::sight::Sight;
use super::by_words::ByWords;
use super::queue::Queue;
use super::state::Search;
use crate::display::{counted, shortened, source_name};
use crate::load::Corpus;
use crate::pipeline::job::Job;
use crate::report::take_fitting;
use crate::{Computed, Error, Looked, Passage, Result, Selector, Stop};

/// What looks need of a search.
pub(super) struct Eyes<'a> {
    corpus: &'a Corpus,
    pub shelf: &'a Shelf,
    queue: &'a Queue,
    selector: &'a dyn Selector,
    stop: &'a Stop,
}

/// All that a look found.
enum Found {
    /// Why there is nothing.
    Nothing(String),
    Lines(Grep),
    Spans(Spans),
    Ranked(Spans),
    Folder(Vec<usize>),
    File(Spans),
    /// The numbers of the sources that hold tables, and their stems.
    Tables(Vec<(usize, String)>),
    /// A query's result, and the numbers of the sources that it read.
    Rows(Computed, Vec<usize>),
    Changes(Comparison),
}

/// As much of that as fits.
#[derive(Default)]
struct Seen {
    note: String,
    passages: Spans,
    counts: Vec<usize>,
    computed: Option<Computed>,
    is_empty: bool,
}

impl Seen {
    fn new(note: String, passages: Spans) -> Self {
        Self { note, passages, ..Self::default() }
    }

    fn nothing(why: &str) -> Self {
        Self { note: why.to_owned(), is_empty: true, ..Self::default() }
    }

    fn chars(&self) -> usize {
        self.note.chars().count() + self.passages.iter().map(|(_, passage)| sight::cost(passage)).sum::<usize>()
    }
}

impl Search {
    pub(super) fn eyes<'a>(&'a mut self, job: &'a Job) -> Eyes<'a> {
        let shelf = self.shelf.get_or_insert_with(|| Shelf::new(&self.corpus, &self.census.skipped));
        self.queue.loaded_sources().for_each(|(number, whole)| shelf.keep(number, whole));
        let selector = job.delegate.plugins().selector.as_deref().unwrap_or(&ByWords);
        Eyes { corpus: &self.corpus, shelf, queue: &self.queue, selector, stop: &job.stop }
    }

    /// A sight for each look, in about `room` characters together. It blocks.
    pub(super) fn look(&mut self, job: &Job, asked: &[Value], room: usize) -> Result<Vec<Sight>> {
        let (asked, further) = asked.split_at(asked.len().min(Look::MAX_AT_ONCE));
        let eyes = self.eyes(job);
        let found: Vec<_> = asked.par_iter().map(|look| eyes.find(look, room).unwrap_or_else(Found::Nothing)).collect();
        let seen = eyes.share(&found, room);
        job.stop.check()?;

        let mut sights = Vec::new();
        for ((look, found), seen) in asked.iter().zip(found).zip(seen) {
            let sources = found.sources_of_note();
            let sight = self.take_in(Look::title_of(look), found, seen);
            let names = sources.iter().map(|number| self.corpus.name(*number));
            let notes =
                [&*sight.title].into_iter().chain(names).map(|name| Passage::composed(name, sight.note.clone()));
            job.delegate.screen_sources(&job.task, &Vec::from_iter(notes.chain(sight.passages.iter().cloned())))?;
            let summary = shortened(sight.note.lines().next().unwrap_or_default(), 200).into_owned();
            let looked = Looked { look: sight.title.clone(), found: summary };
            job.options.report_look(&looked);
            self.looks.push(looked);
            sights.push(sight);
        }
        if !further.is_empty() {
            let why = format!("Only the first {} looks of a reply are carried out.", Look::MAX_AT_ONCE);
            sights
                .push(Sight { is_empty: true, ..Sight::new(counted(further.len(), "further look"), why, Vec::new()) });
        }
        Ok(sights)
    }

    /// Counts what a look found among what the task sends.
    fn take_in(&mut self, title: String, found: Found, seen: Seen) -> Sight {
        let Seen { mut note, mut passages, counts, computed, is_empty } = seen;
        let all = passages.len();
        passages.retain(|(number, passage)| self.queue.take_found(*number, passage));
        if passages.len() < all {
            note += "\nSome of it is left out, since the task may send no more text.";
        }
        let passages: Vec<_> = passages.into_iter().map(|(_, passage)| passage).collect();
        self.sent.extend_from_slice(&passages);
        let numbers_prose = matches!(found, Found::Lines(_) | Found::Spans(_) | Found::Changes(_));
        if let Found::Lines(grep) = found {
            self.greps.retain(|earlier| (&earlier.written, &earlier.within) != (&grep.written, &grep.within));
            self.greps.push(grep);
        }
        Sight { title, note, passages, counts, computed, is_empty, numbers_prose }
    }
}

impl Found {
    /// The sources whose text its note has. A policy must see that under their names.
    fn sources_of_note(&self) -> Vec<usize> {
        match self {
            Self::Tables(files) => files.iter().map(|(number, _)| *number).collect(),
            Self::Rows(_, sources) => sources.clone(),
            Self::Changes(comparison) => comparison.sources.to_vec(),
            _ => Vec::new(),
        }
    }

    /// The most of a call's `room` that one look of this sort may take.
    fn most_of(&self, room: usize) -> usize {
        match self {
            Self::Changes(_) | Self::Rows(..) | Self::Tables(_) => room,
            Self::Spans(_) => room / 3,
            Self::Lines(_) => room / 5,
            _ => room / 6,
        }
    }
}

impl Eyes<'_> {
    fn find(&self, asked: &Value, room: usize) -> Result<Found, String> {
        Ok(match Look::parse(asked)? {
            Look::Search { words, within } => Found::Ranked(self.ranked(&words, within.as_deref(), room / 6)?),
            Look::Grep { pattern, within, count_by } => Found::Lines(self.grep(&pattern, within, count_by)?),
            Look::Read(source) => Found::Spans(self.read(&source)?),
            Look::Name { name, within } => Found::Spans(self.named(&name, within.as_deref())?),
            Look::Outline(path) => {
                let (named, mut tables) = (self.shelf.named(&path), self.table_stems());
                tables.retain(|(number, _)| named.contains(number));
                match self.file(&path) {
                    Ok(_) if !tables.is_empty() => Found::Tables(tables),
                    Ok(file) => Found::File(file),
                    Err(_) => Found::Folder(self.shelf.within(Some(&path))?),
                }
            }
            Look::Sql(sql) => self.query(&sql).map(|(computed, sources)| Found::Rows(computed, sources))?,
            Look::Diff(names) => Found::Changes(self.compare(names)?),
            Look::All => {
                return Err("This task is searched, and cannot be read whole. Ask for what you need.".to_owned());
            }
        })
    }

    fn show(&self, found: &Found, room: usize) -> Seen {
        let note = |text: String| Seen::new(text.trim_end().to_owned(), Vec::new());
        match found {
            Found::Nothing(why) => Seen::nothing(why),
            Found::Lines(grep) => self.show_grep(grep, room),
            Found::Spans(spans) => self.show_spans(spans, room),
            Found::Ranked(spans) => self.show_ranked(spans, room),
            Found::Folder(numbers) => Seen {
                counts: vec![numbers.len()],
                ..note(format!("{}.\n{}", counted(numbers.len(), "file"), self.listing(numbers, room)))
            },
            Found::Tables(files) => note(
                files
                    .iter()
                    .map(|(number, stem)| self.describe_tables(*number, stem.clone(), room / files.len()))
                    .collect(),
            ),
            Found::Rows(computed, _) => Seen { computed: Some(computed.clone()), ..note(rows_within(computed, room)) },
            Found::Changes(comparison) => self.show_comparison(comparison, room),
            Found::File(ranges) => {
                note(ranges.iter().map(|(number, whole)| self.outline(*number, whole, room / ranges.len())).collect())
            }
        }
    }

    /// Cuts the largest results to one size, at which all of them fit in `room`.
    fn share(&self, found: &[Found], room: usize) -> Vec<Seen> {
        let mut seen: Vec<_> = found.par_iter().map(|found| self.show(found, found.most_of(room))).collect();
        let mut smallest_first: Vec<_> = (0..seen.len()).collect();
        smallest_first.sort_by_cached_key(|position| seen[*position].chars());
        let mut left = room;
        for (done, position) in smallest_first.into_iter().enumerate() {
            let share = left / (seen.len() - done);
            if seen[position].chars() > share {
                seen[position] = self.show(&found[position], share.min(found[position].most_of(room)));
            }
            left -= seen[position].chars().min(share);
        }
        seen
    }

    /// What the worker is told of an error about a source. That names the file, whose name may hold a secret.
    fn refusal(&self, number: usize, error: &Error) -> String {
        let (real, shown) = (self.corpus.name(number), self.shelf.name(number));
        let message = error.message.replace(&*source_name(real), shown).replace(real, shown);
        format!("{message} {}", error.action)
    }

    fn visit<T: Send>(
        &self,
        numbers: &[usize],
        visit: impl Fn(Passage) -> Option<T> + Sync,
    ) -> Vec<(usize, Result<T, Unloaded>)> {
        self.shelf.visit(self.corpus, numbers, self.stop, visit)
    }

    /// What `visit` finds in those of the sources that can be read.
    pub fn found_in<T: Send>(&self, numbers: &[usize], visit: impl Fn(Passage) -> Option<T> + Sync) -> Vec<(usize, T)> {
        self.visit(numbers, visit).into_iter().filter_map(|(number, found)| Some((number, found.ok()?))).collect()
    }
}

fn rows_within(computed: &Computed, room: usize) -> String {
    let count = computed.row_count();
    let heading = format!("{}. {}", counted(count, "row"), computed.notes.join(" "));
    let (table, lines) = take_fitting(computed.lines().map(|line| line + "\n"), room.saturating_sub(heading.len()));
    let cut =
        if lines <= count { format!("Only the first {} are shown.", lines.saturating_sub(1)) } else { String::new() };
    format!("{}\n{table}{cut}", heading.trim_end())
}
