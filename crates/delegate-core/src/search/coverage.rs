//! Puts into a result what a search covered, and what it cannot prove.

use std::collections::HashSet;
use std::sync::Arc;

use super::queue::sources_of;
use super::state::Search;
use super::{Aim, left_out};
use crate::display::counted;
use crate::pipeline::job::Job;
use crate::{Answered, Exchange, Gap, Outcome, Passage, Searched, Span, Unread, report};

impl Search {
    /// Adds what was searched, skipped and sent, before the way writes its answer. It blocks.
    pub fn add_coverage<E: Exchange>(&mut self, job: &Job, answers: &[Answered<E>], outcome: &mut Outcome) {
        add(self, job, answers, outcome);
        self.read = left_out::passages_read(self, job, answers);
    }

    /// Adds what nobody read, once the way has written its answer. It blocks.
    pub fn add_what_was_left_out(&self, job: &Job, outcome: &mut Outcome) {
        outcome.looks.clone_from(&self.looks);
        if self.each_pattern.is_none() {
            left_out::add(self, outcome);
            explain_nothing_found(job, self.aim, outcome);
        }
    }
}

fn add<E: Exchange>(search: &Search, job: &Job, answers: &[Answered<E>], outcome: &mut Outcome) {
    let Search { corpus, census, .. } = search;
    let read = answers.iter().filter(|answered| answered.result.is_ok());
    let sent = Passage::joined(read.flat_map(|answered| &answered.exchange.assignment().passages));
    let sent_chars = sent.iter().map(|passage| passage.text().chars().count()).sum();
    // A text to be rewritten is sent with tags of ours.
    let sent_chars = census.chars.min(sent_chars);
    outcome.coverage.searched = Some(Searched { files: census.files, chars: census.chars, sent_chars });
    outcome.skipped.extend_from_slice(&census.skipped);

    // The result has counted only the sources of the first calls.
    let counted: HashSet<_> = job.sources.iter().map(|source| source.name()).collect();
    let is_uncounted = |name: &str| !counted.contains(name);
    let sent = sources_of(answers.iter().flat_map(|answered| &answered.exchange.assignment().passages));
    outcome.redacted +=
        sent.iter().filter(|source| is_uncounted(source.name())).map(|source| source.redacted()).sum::<usize>();
    let mut opener = corpus.loader.sandbox.opener();
    let with_gaps = census.with_gaps.iter().filter_map(|&number| corpus.load(&mut opener, number).ok());
    // One file may have several ranges, so these are not told apart by name.
    let ranges = corpus.held.iter().filter(|held| !job.sources.iter().any(|source| Arc::ptr_eq(source, &held.source)));
    for document in with_gaps.filter(|document| is_uncounted(document.name())).chain(ranges.cloned()) {
        for Gap { line, place, reason } in document.source.gaps().iter().cloned() {
            outcome
                .unread
                .push(Unread::new(Span { source: document.name().to_owned(), line, end_line: line, place }, reason));
        }
    }

    if search.aim == Aim::NewText {
        outcome.notes.push("This text has only the passages that matched, not the whole of any file.".to_owned());
    }
    let last_draft = answers.last().and_then(|answered| answered.result.as_ref().ok()).map(|judged| &judged.draft);
    let wants_more = |draft: &crate::Draft| !draft.search.is_empty() || !draft.look.is_empty();
    if last_draft.is_some_and(|draft| wants_more(draft) && !draft.evidence.is_empty()) {
        outcome.notes.push("The worker wanted more to read, so the answer may be incomplete.".to_owned());
    }
    let phrases = search.counted.iter().map(|phrase| &phrase.words);
    let own: Vec<_> = phrases.filter(|phrase| !job.blank.search.contains(phrase)).take(4).collect();
    if !own.is_empty() {
        outcome.notes.push(format!("The worker searched for {own:?}."));
    }
}

/// Replaces the answer of a search that found nothing.
fn explain_nothing_found(job: &Job, aim: Aim, outcome: &mut Outcome) {
    let has_found = !outcome.evidence.is_empty()
        || !outcome.items.is_empty()
        || !outcome.shown.is_empty()
        || !outcome.computed.is_empty();
    let is_text = aim == Aim::Draft || (aim == Aim::NewText && !job.sources.is_empty());
    let Some(searched) = outcome.coverage.searched.filter(|_| !has_found && !is_text && outcome.cause.is_none()) else {
        return;
    };
    let finding = match searched.sent_chars {
        _ if !outcome.looks.is_empty() => "Nothing relevant was found where the worker looked.",
        0 => "Nothing relevant was found: no passage has the words that were searched for.",
        _ => "Nothing relevant was found in the passages that best match the words that were searched for.",
    };
    let max_input_chars = job.delegate.settings().max_input_chars;
    let cost = match searched.chars.div_ceil(max_input_chars) {
        0 | 1 => String::new(),
        tasks => format!(", over {tasks} tasks (max_input_chars)"),
    };
    outcome.answer = format!(
        "{finding}{} That is no proof that the sources lack it. Try `search` with other words, in the sources' language. \
         Reading everything would take a model at least {}{cost}.",
        report::unseen_places(outcome),
        counted(searched.chars.div_ceil(job.part_chars()), "call")
    );
}
