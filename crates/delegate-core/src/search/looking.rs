//! What a way of working needs to let a worker look for itself, or to go through every match or every file.

use std::collections::HashSet;

use super::looks::grep::{matching_lines, shown_part};
use super::looks::{Shelf, Sight};
use super::queue::{in_reading_order, sources_of};
use super::state::MAP_NAME;
use super::{Aim, Search};
use crate::aliases::shown_name;
use crate::display::counted;
use crate::{Code, Context, Error, Passage, Result};

/// Tables are described unasked if one in this many sources is one, each in at least this many characters.
const SOURCES_FOR_A_TABLE: usize = 10;
const CHARS_FOR_A_TABLE: usize = 1_500;

impl Context {
    /// Makes the sources ready for [`look`](Self::look). `read` are all of them, if they have been read.
    pub fn start_looking(&mut self, read: Option<&[Passage]>) -> Result<()> {
        let search = match read {
            Some(read) => {
                let mut search = Search::among(&self.job, Aim::Answer, read.to_vec());
                search.take_census(&self.job)?;
                search
            }
            None => Search::new(&mut self.job, Aim::Answer)?,
        };
        self.search = Some(search);
        Ok(())
    }

    /// Forgets the looks, because the sources that were read are sent whole after all.
    pub fn stop_looking(&mut self) {
        self.search = None;
    }

    /// The folders and the files, in about `room` characters. `has_samples` adds a few of their words.
    pub fn map(&mut self, room: usize, has_samples: bool) -> Result<Passage> {
        let text = self.search.as_mut().map(|search| search.eyes(&self.job).map(room, has_samples));
        let map = Passage::composed(MAP_NAME, text.unwrap_or_default().trim_end().to_owned());
        self.screen(std::slice::from_ref(&map))?;
        Ok(map)
    }

    /// The passages that rank best and have not been sent, in at most `room` characters.
    pub fn best_passages(&mut self, room: usize) -> Result<Vec<Passage>> {
        let Some(search) = &mut self.search else { return Ok(Vec::new()) };
        let passages = search.best_for_looker(&self.job, room)?;
        if self.job.sources.is_empty() {
            self.job.sources = sources_of(&passages);
        }
        Ok(passages)
    }

    /// The names of the files whose passages rank next and have not been sent, best first.
    pub fn next_best_files(&self, most: usize) -> Vec<String> {
        let Some(search) = &self.search else { return Vec::new() };
        let mut known: HashSet<_> = search.queue.loaded_sources().map(|(number, _)| number).collect();
        let next =
            search.queue.waiting_sources().filter(|number| *number < search.corpus.len() && known.insert(*number));
        next.take(most).map(|number| shown_name(search.corpus.name(number), &search.corpus.loader.known)).collect()
    }

    /// Carries out a draft's [`look`](crate::Draft::look) side by side, in about `room` characters together.
    /// One that is refused gives a sight that says why.
    pub fn look(&mut self, asked: &[serde_json::Value], room: usize) -> Result<Vec<Sight>> {
        let sights = self.search.as_mut().map_or(Ok(Vec::new()), |search| search.look(&self.job, asked, room));
        self.count_tables_as_sources();
        sights
    }

    /// The columns and the first rows of the tables, in about `room` characters. A few among many other sources are
    /// left for the worker to ask about.
    pub fn tables(&mut self, room: usize) -> Result<Option<Sight>> {
        let Some(search) = &mut self.search else { return Ok(None) };
        let (sources, eyes) = (search.corpus.len(), search.eyes(&self.job));
        let files = eyes.table_stems();
        if files.len() * SOURCES_FOR_A_TABLE < sources {
            return Ok(None);
        }
        let room = room.max(CHARS_FOR_A_TABLE);
        let count = files.len().min(room / CHARS_FOR_A_TABLE).max(1);
        let describe =
            |(number, stem): &(usize, String)| (*number, eyes.describe_tables(*number, stem.clone(), room / count));
        let texts: Vec<_> = files.iter().take(count).map(describe).collect();
        let described =
            Vec::from_iter(texts.into_iter().map(|(number, text)| Passage::composed(search.corpus.name(number), text)));
        self.screen(&described)?;
        self.count_tables_as_sources();
        let mut note: String = described.iter().map(Passage::text).collect();
        note.extend((count < files.len()).then_some("Outline another file to see its tables."));
        Ok(Some(Sight::new("tables", note.trim_end(), Vec::new())))
    }

    /// A result that rests on a table must not outlive its root, or hide what could not be read of it.
    fn count_tables_as_sources(&mut self) {
        for table in self.search.iter().flat_map(|search| &search.shelf).flat_map(Shelf::loaded_tables) {
            if self.job.sources.iter().all(|source| source.name() != table.name()) {
                self.job.sources.push(table.source);
            }
        }
    }

    /// Counts all the sources that were read as sent, for a worker that gets them whole and may still look.
    pub fn send_whole(&mut self) {
        let Some(search) = &mut self.search else { return };
        search.sent.clone_from(&search.corpus.held);
        for (number, source) in search.corpus.held.iter().enumerate() {
            search.queue.take_found(number, source);
        }
        search.is_sent_whole = true;
    }

    /// Every line of the masked sources that matches, in order. Of a long line it gives the part round the match.
    /// It refuses if there are more than `most`.
    pub fn matching_lines(&mut self, pattern: &str, most: usize) -> Result<Vec<Passage>> {
        let mut search = Search::new(&mut self.job, Aim::List)?;
        search.take_census(&self.job)?;
        let eyes = search.eyes(&self.job);
        let grep = eyes.grep(pattern, None, None).map_err(|why| Error::refused(Code::InvalidArgument, why, ""))?;
        self.stop().check()?;
        let total: usize = grep.counts.values().sum();
        if total > most {
            let (lines, files) = (counted(total, "line"), counted(grep.counts.len(), "file"));
            let message = format!("{lines} in {files} match, and one task has room for {most} (max_input_chars).");
            return Err(Error::refused(Code::InputTooLarge, message, "Narrow the pattern, or name fewer files."));
        }
        let lines_in = |whole: Passage| {
            Some(Vec::from_iter(matching_lines(&grep.pattern, &whole).map(|found| shown_part(&whole, &found))))
        };
        let by_source = eyes.found_in(&Vec::from_iter(grep.counts.keys().copied()), lines_in);
        self.stop().check()?;
        if grep.is_short || by_source.len() < grep.counts.len() {
            return Err(Error::refused(
                Code::SourceChanged,
                "A file went away while it was read.",
                "Run the task again.",
            ));
        }
        self.job.sources = by_source.iter().filter_map(|(_, lines)| Some(lines.first()?.source.clone())).collect();
        let lines: Vec<_> = by_source.into_iter().flat_map(|(_, lines)| lines).collect();
        search.sent.clone_from(&lines);
        search.each_pattern = Some(grep.pattern);
        self.search = Some(search);
        Ok(lines)
    }

    /// Every source whole, however large they are together. What is sent of them must still be [screened](Self::screen).
    pub fn read_each(&mut self) -> Result<Vec<Passage>> {
        self.job.loader.max_chars = self.delegate().settings().max_search_chars;
        self.job.read_all()
    }

    /// The passages of some sources that rank best for the task and for further `phrases`, in at most `room`
    /// characters. Those in `sent` are passed over.
    pub fn best_of(
        &self,
        sources: &[Passage],
        phrases: &[String],
        sent: &[Passage],
        room: usize,
    ) -> Result<Vec<Passage>> {
        let mut search = Search::among(&self.job, Aim::Overview, sources.to_vec());
        search.add_phrases(phrases);
        for (number, source) in sources.iter().enumerate() {
            for passage in sent.iter().filter(|passage| source.holds(passage)) {
                search.queue.take_found(number, passage);
            }
        }
        Ok(in_reading_order(Passage::joined(&search.take(&self.job, room)?)))
    }
}
