//! Puts into a result what a search left out: the exact matches that nobody read, and the files that were not sent.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::Aim;
use super::looks::grep::matching_lines;
use super::queue::first_unsent;
use super::state::Search;
use crate::evidence::Locator;
use crate::pipeline::job::Job;
use crate::{Answered, Draft, Exchange, Matches, Outcome, OutcomeStatus, Passage, Problem, Unread};

/// The most files that one list names.
const MAX_NAMED: usize = 200;

/// The most matches of one pattern whose lines are listed.
const MAX_LISTED: usize = 60;

/// The text that was read by a model or, where excerpts were picked, is there for the lead to read.
pub(super) fn passages_read<E: Exchange>(search: &Search, job: &Job, answers: &[Answered<E>]) -> Vec<Passage> {
    // Segments are sent as text of our own making. Those that failed are known only by the result's `unread`.
    if search.aim == Aim::NewText {
        return search.sent.clone();
    }
    let mut read = Vec::new();
    for Answered { exchange, result } in answers {
        let assignment = exchange.assignment();
        match result {
            Ok(judged) if are_excerpts(job, &judged.draft) => {
                let (quotes, _) = Locator::new(&assignment.passages).locate_all(&judged.draft.evidence);
                read.extend(quotes.into_iter().map(|quote| quote.sentence));
            }
            Ok(_) => read.extend_from_slice(&assignment.passages),
            Err(_) => {}
        }
    }
    read
}

/// Whether the draft is from a worker that only picks excerpts, be it the first or one that was escalated to.
fn are_excerpts(job: &Job, draft: &Draft) -> bool {
    let mut profiles = job.delegate.crew().iter().map(|member| member.worker.profile());
    job.delegate.profile().excerpts_only
        || profiles.any(|profile| profile.excerpts_only && draft.model.as_ref() == Some(&profile.name))
}

/// Adds the matches and the unsent files, and makes a list partial if it may lack items. It blocks.
pub(super) fn add(search: &Search, outcome: &mut Outcome) {
    let failed = if search.aim == Aim::NewText { &outcome.unread[..] } else { &[] };
    let of_phrases = search.counted.iter().map(|phrase| {
        let counts = phrase.matches.iter().map(|(number, ranges)| (*number, ranges.len())).collect();
        let matches = count_read(search, counts, failed, |_, whole| phrase.find_in(whole.text()));
        Matches { pattern: phrase.words.clone(), at_least: phrase.is_too_common(), ..matches }
    });
    let of_greps = search.greps.iter().map(|grep| {
        let find = |number: usize, whole: &Passage| {
            let lines = grep.counts.contains_key(&number).then(|| matching_lines(&grep.pattern, whole));
            lines.into_iter().flatten().map(|found| found.at..found.at + 1).collect()
        };
        let (pattern, within) = (grep.written.clone(), grep.within.clone());
        let matches = count_read(search, grep.counts.clone(), failed, find);
        Matches { pattern, grep: true, within, at_least: grep.is_short, ..matches }
    });
    outcome.coverage.matches = of_phrases.chain(of_greps).collect();

    let sent = search.sent.iter().map(Passage::name);
    let accounted_for: HashSet<_> = sent.chain(search.census.skipped.iter().map(|file| &*file.source)).collect();
    let best_first = search.queue.waiting_sources().chain(0..search.corpus.len());
    let names = best_first.filter(|&number| number < search.corpus.len()).map(|number| search.corpus.name(number));
    (outcome.coverage.unsent, outcome.coverage.more_unsent) = named(names.filter(|name| !accounted_for.contains(name)));

    if search.aim == Aim::List {
        let matches = &outcome.coverage.matches;
        if matches.iter().any(|matches| matches.read < matches.found || matches.at_least) {
            outcome.status = OutcomeStatus::Partial;
        } else if matches.iter().all(|matches| matches.found == 0) && search.has_more() {
            let message = "No phrase has an exact match, and more passages have their words than could be read.";
            outcome.problems.push(Problem { check: "coverage".to_owned(), ..Problem::new(message) });
        }
    }
}

/// `unread` starts as the count for each source, and `find` gives the matches of one.
fn count_read(
    search: &Search,
    mut unread: BTreeMap<usize, usize>,
    failed: &[Unread],
    find: impl Fn(usize, &Passage) -> Vec<Range<usize>>,
) -> Matches {
    let lines = lines_of_few(search, &unread, &find);
    let mut read_count = 0;
    // A file that was sent is counted again as it was then, since it may have changed after the scan.
    for (number, whole) in search.queue.loaded_sources() {
        let of_source = search.read.iter().filter(|passage| Arc::ptr_eq(&passage.source, &whole.source));
        let ranges: Vec<_> = of_source.map(|passage| passage.range.clone()).collect();
        let has_failed = |found: &Range<usize>| {
            let mut gaps = failed.iter().filter(|gap| gap.source == whole.name());
            gaps.any(|gap| (gap.line..=gap.end_line).contains(&whole.source.line_at(found.start)))
        };
        let mut unread_here = 0;
        for found in find(number, whole) {
            // An empty match may stand at the very end.
            let found = found.start.min(whole.range.end.saturating_sub(1))..found.end.min(whole.range.end);
            if first_unsent(found.clone(), &ranges).is_none() && !has_failed(&found) {
                read_count += 1;
            } else {
                unread_here += 1;
            }
        }
        unread.insert(number, unread_here);
    }
    unread.retain(|_, count| *count > 0);
    let (unread_in, more_files) = named(unread.keys().map(|&number| search.corpus.name(number)));
    let found = read_count + unread.values().sum::<usize>();
    Matches { found, read: read_count, lines, unread_in, more_files, ..Matches::default() }
}

/// Where the matches stand, unless there are too many to list. `counts` has their number in each source.
fn lines_of_few(
    search: &Search,
    counts: &BTreeMap<usize, usize>,
    find: impl Fn(usize, &Passage) -> Vec<Range<usize>>,
) -> BTreeMap<String, Vec<usize>> {
    let (mut lines, mut opener) = (BTreeMap::<_, Vec<_>>::new(), search.corpus.loader.sandbox.opener());
    if counts.values().sum::<usize>() > MAX_LISTED {
        return lines;
    }
    for &number in counts.keys() {
        let sent = search.queue.loaded_sources().find(|(own, _)| *own == number).map(|(_, whole)| whole.clone());
        let Some(whole) = sent.or_else(|| search.corpus.load(&mut opener, number).ok()) else { return BTreeMap::new() };
        let own = lines.entry(whole.name().to_owned()).or_default();
        own.extend(find(number, &whole).into_iter().map(|found| whole.with_range(found).lines().0));
        own.dedup();
    }
    lines.retain(|_, own| !own.is_empty());
    lines
}

/// The first of the names, each once, and how many others there are.
fn named<'a>(names: impl Iterator<Item = &'a str>) -> (Vec<String>, usize) {
    let mut seen = HashSet::new();
    let mut distinct = names.filter(|name| seen.insert(*name));
    (distinct.by_ref().take(MAX_NAMED).map(str::to_owned).collect(), distinct.count())
}
