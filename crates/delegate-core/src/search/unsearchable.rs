//! Decides whether a file that could not be read might hold the answer, and so makes a searched result partial.
//!
//! A repository has fixtures in other encodings and archives of data. They must not cast doubt on every answer.

use std::collections::HashMap;

use delegate_search::{Query, Tally, Text, rank};
use delegate_text::FileType;
use encoding_rs::WINDOWS_1252;

use super::looks::grep::Grep;
use super::{Aim, Search};
use crate::pipeline::job::Job;
use crate::sandbox::ListedFile;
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
        let cited = quoted
            .chain(outcome.items.iter().map(|item| &item.source))
            .chain(outcome.shown.iter().map(|span| &span.source));
        let (code, others): (Vec<_>, Vec<_>) = cited.partition(|source| FileType::of(source).is_code());
        let is_about_code = code.len() > others.len();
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

    /// The pages that would have had more matches, had their tags and scripts been read. It blocks.
    pub fn pages_with_hidden_matches(&self, job: &Job) -> Vec<String> {
        let (loader, mut opener) = (&self.corpus.loader, self.corpus.loader.sandbox.opener());
        let scope = |grep: &Grep| self.shelf.as_ref().and_then(|shelf| shelf.within(grep.within.as_deref()).ok());
        let greps: Vec<_> = self.greps.iter().map(|grep| (&grep.pattern, scope(grep).unwrap_or_default())).collect();
        let is_page = |file: &&ListedFile| loader.drops_markup(&file.name);
        let pages: HashMap<_, _> =
            self.corpus.files.iter().chain(&job.files).filter(is_page).map(|file| (&*file.name, file)).collect();
        let mut names = Vec::new();
        for number in 0..self.corpus.len() {
            let Some(page) = pages.get(self.corpus.name(number)) else { continue };
            let in_scope = greps.iter().filter(|(_, scope)| scope.binary_search(&number).is_ok());
            let patterns: Vec<_> = in_scope.map(|(pattern, _)| *pattern).chain(&self.each_pattern).collect();
            if patterns.is_empty() && self.counted.is_empty() {
                continue;
            }
            let count = |text: &str| {
                let lines: usize = patterns.iter().map(|pattern| pattern.lines_of(text, |_| true).count()).sum();
                lines + self.counted.iter().map(|phrase| phrase.find_in(text).len()).sum::<usize>()
            };
            let bytes = loader.plain_bytes(&mut opener, page, MAX_BYTES).unwrap_or_default();
            let markup = String::from_utf8_lossy(&bytes).into_owned();
            if count(&markup) > 0 {
                let shown = self.corpus.load(&mut opener, number).map_or(0, |shown| count(shown.text()));
                names.extend((count(&crate::mask(markup).text) > shown).then(|| page.name.clone()));
            }
        }
        names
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
