//! Decides whether a file that could not be read might hold the answer, and so makes a searched result partial.
//!
//! A repository has fixtures in other encodings and archives of data. They must not cast doubt on every answer.

use std::collections::HashMap;

use delegate_search::{Query, Tally, Text, rank};
use delegate_text::FileType;
use encoding_rs::WINDOWS_1252;

use super::{Aim, Search};
use crate::pipeline::job::Job;
use crate::{Outcome, Passage, SkipReason, Skipped};

/// A larger file is not read for this, and counts as missed.
const MAX_BYTES: u64 = 4 << 20;

/// Text in a Western encoding has fewer bytes beyond ASCII than one in this many.
const WESTERN_RATIO: usize = 10;

/// A file competes with what was read if it has a passage among this many best.
const BEST_PASSAGES: usize = 10;

impl Search {
    /// Whether any file that the result lists as skipped might have changed it. It blocks.
    pub fn may_have_missed_text(&self, job: &Job, outcome: &Outcome) -> bool {
        let mut lost = outcome.skipped.iter().filter(|skipped| skipped.reason.loses_text()).peekable();
        if lost.peek().is_none() || (self.aim != Aim::Answer && self.each_pattern.is_none()) {
            return lost.peek().is_some();
        }
        let quoted = outcome.evidence.iter().map(|quote| &quote.source);
        let mut cited = quoted
            .chain(outcome.items.iter().map(|item| &item.source))
            .chain(outcome.shown.iter().map(|span| &span.source));
        let is_about_code = cited.any(|source| FileType::of(source).is_code());
        let phrases: Vec<_> = self.counted.iter().map(|phrase| phrase.words.clone()).collect();
        let patterns = self.greps.iter().map(|grep| &grep.written).chain(&job.task.each_match).chain(&phrases);
        let has_foreign_pattern = patterns.into_iter().any(|pattern| WINDOWS_1252.encode(pattern).2);
        let is_western_question = !has_foreign_pattern && !WINDOWS_1252.encode(&job.blank.instruction).2;

        let mut legible = Vec::new();
        for skipped in lost {
            let bytes = self.undecodable_bytes(job, skipped);
            let is_western = |bytes: &Vec<u8>| {
                let foreign = bytes.iter().filter(|byte| !byte.is_ascii() || **byte == 0).count();
                is_western_question && foreign * WESTERN_RATIO < bytes.len()
            };
            let is_code = FileType::of(&skipped.source).is_code();
            // Whatever its comments are in, code names things in ASCII.
            let is_legible = bytes.as_ref().is_some_and(is_western) || (is_about_code && is_code && bytes.is_some());
            if (!is_legible && (is_code || !is_about_code)) || (has_foreign_pattern && bytes.is_some()) {
                return true;
            }
            let text = WINDOWS_1252.decode_without_bom_handling(&bytes.unwrap_or_default()).0.into_owned();
            if self.has_a_match(&text) {
                return true;
            }
            legible.extend((is_code || !is_about_code).then_some((&*skipped.source, text)));
        }
        self.each_pattern.is_none() && self.competes(&Query::new(&job.blank.instruction, &phrases), &legible)
    }

    /// Whether a `grep` would have counted more lines, had the tags and scripts of pages been read. It blocks.
    pub fn has_matches_in_markup(&self, job: &Job) -> bool {
        let Some(shelf) = &self.shelf else { return false };
        let (loader, mut opener) = (&self.corpus.loader, self.corpus.loader.sandbox.opener());
        let pages: HashMap<_, _> = (self.corpus.files.iter().chain(&job.files))
            .filter(|file| loader.drops_markup(&file.name))
            .map(|file| (&*file.name, file))
            .collect();
        for grep in &self.greps {
            for number in shelf.within(grep.within.as_deref()).unwrap_or_default() {
                let Some(page) = pages.get(self.corpus.name(number)) else { continue };
                let bytes = loader.plain_bytes(&mut opener, page, MAX_BYTES).unwrap_or_default();
                let count = |text: &str| grep.pattern.lines_of(text, |_| true).count();
                let (markup, counted) =
                    (String::from_utf8_lossy(&bytes), grep.counts.get(&number).map_or(0, |own| *own));
                if count(&markup) > counted && count(&crate::mask(markup.into_owned()).text) > counted {
                    return true;
                }
            }
        }
        false
    }

    fn undecodable_bytes(&self, job: &Job, skipped: &Skipped) -> Option<Vec<u8>> {
        let file = self.corpus.files.iter().chain(&job.files).find(|file| file.name == skipped.source)?;
        let loader = Some(&self.corpus.loader).filter(|_| skipped.reason == SkipReason::Undecodable)?;
        loader.plain_bytes(&mut loader.sandbox.opener(), file, MAX_BYTES).ok()
    }

    /// A worker's patterns are tried on masked text, as they are everywhere.
    fn has_a_match(&self, text: &str) -> bool {
        let text = crate::mask(text.to_owned()).text;
        let mut patterns = self.greps.iter().map(|grep| &grep.pattern).chain(&self.each_pattern);
        self.counted.iter().any(|phrase| !phrase.find_in(&text).is_empty())
            || patterns.any(|pattern| pattern.lines_of(&text, |_| true).next().is_some())
    }

    /// Whether one of the files would have ranked among the best of what was sent.
    fn competes(&self, query: &Query, files: &[(&str, String)]) -> bool {
        let sent = Passage::joined(&self.sent);
        let texts = files.iter().map(|(name, text)| Text::new(name, text));
        let texts = texts.chain(sent.iter().map(|passage| Text::new(passage.name(), passage.text())));
        let tallies: Vec<_> = texts.map(|text| Tally::new(query, text)).collect();
        rank(query, &tallies, BEST_PASSAGES).iter().any(|passage| passage.source < files.len())
    }
}
