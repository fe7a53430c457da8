//! Decides whether a file that could not be read might hold the answer, and so makes a searched result partial.
//!
//! A repository has fixtures in other encodings and archives of data. They must not cast doubt on every answer.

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
        let cited =
            outcome.evidence.iter().map(|quote| &quote.source).chain(outcome.shown.iter().map(|span| &span.source));
        let mut cited = cited.peekable();
        let is_about_code = cited.peek().is_some() && cited.all(|source| FileType::of(source).is_code());
        let phrases: Vec<_> = self.counted.iter().map(|phrase| phrase.words.clone()).collect();
        let words = [std::slice::from_ref(&job.blank.instruction), &phrases[..], job.task.each_match.as_slice()]
            .concat()
            .concat();
        let is_western_question = !WINDOWS_1252.encode(&words).2;

        let mut legible = Vec::new();
        for skipped in lost {
            let bytes = self.undecodable_bytes(job, skipped);
            let is_western = |bytes: &Vec<u8>| {
                let foreign = bytes.iter().filter(|byte| !byte.is_ascii() || **byte == 0).count();
                is_western_question && foreign * WESTERN_RATIO < bytes.len()
            };
            let is_code = FileType::of(&skipped.source).is_code();
            // Whatever its comments are in, code names things in ASCII.
            if !bytes.as_ref().is_some_and(is_western) && (!is_about_code || (is_code && bytes.is_none())) {
                return true;
            }
            let text = WINDOWS_1252.decode_without_bom_handling(&bytes.unwrap_or_default()).0.into_owned();
            legible.push((&*skipped.source, text));
        }
        legible.iter().any(|(_, text)| self.has_a_match(text))
            || (self.each_pattern.is_none() && self.competes(&Query::new(&job.blank.instruction, &phrases), &legible))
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
