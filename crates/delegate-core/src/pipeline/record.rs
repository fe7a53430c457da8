//! What every result says about its input: coverage, gaps, problems and notes.

use std::collections::{BTreeSet, HashSet};

use super::given::GivenText;
use super::job::Job;
use crate::display::{counted, source_name};
use crate::load::{Loader, Streamed};
use crate::sandbox::ListedFile;
use crate::search::Search;
use crate::store::{Origin, OriginFile, OriginPart};
use crate::{
    Answered, Code, Context, Coverage, Error, ErrorStatus, Exchange, Kind, Outcome, OutcomeStatus, Passage, Problem,
    Result, Shown, SkipReason, Span, Unread,
};

/// Below about this many bytes, a lead spends more on a tool call than on reading.
const BREAK_EVEN_BYTES: usize = 10_000;

const UNDECODABLE_NOTE: &str = "To read the undecodable files, name them in a task with their `encoding`, such as gbk.";

impl Context {
    /// A result with no answer yet: what was read, skipped and masked, and the drafts' warnings.
    ///
    /// `answers` are those that read the sources. If all of them failed, so does this.
    pub fn outcome<E: Exchange>(&mut self, answers: &[Answered<E>]) -> Result<Outcome> {
        let outcome = self.outcome_even_if_failed(answers);
        // A task that spent its last calls, or has pieces from the cache, still has something to show.
        let has_nothing = outcome.coverage.read == 0 && !self.calls.has_cached_pieces();
        match outcome.cause {
            Some(cause) if has_nothing && cause.code != Code::BudgetExhausted => Err(cause),
            _ => Ok(outcome),
        }
    }

    /// The same, for a way that has something to show without any answer. A failure becomes the result's `cause`.
    pub fn outcome_even_if_failed<E: Exchange>(&mut self, answers: &[Answered<E>]) -> Outcome {
        let job = &self.job;
        let errors: Vec<_> = answers.iter().filter_map(|answered| answered.result.as_ref().err()).collect();
        let read = answers.len() - errors.len();
        let cause = cause_of(&errors, read);
        let parts: Vec<_> = answers.iter().map(part_of).collect();
        let mut outcome = Outcome {
            kind: job.blank.kind,
            skipped: job.skipped.clone(),
            ignored: job.ignored.count,
            unread: unread(job, &parts),
            redacted: job.redacted(),
            coverage: Coverage { parts: answers.len(), read, ..Coverage::default() },
            cause,
            notes: notes(job),
            ..Outcome::default()
        };
        answers.iter().for_each(|answered| answered.add_warnings(&mut outcome));
        self.origin =
            origin_of(job, answers.iter().flat_map(|answered| &answered.exchange.assignment().passages), parts);
        if let Some(search) = &mut self.search {
            search.add_coverage(job, answers, &mut outcome);
        }
        outcome
    }

    /// Finishes the result that a way gave, and says what it was made from.
    pub(super) fn conclude(self, outcome: &mut Outcome) -> Origin {
        let Self { job, search, origin, .. } = self;
        if let Some(search) = &search {
            search.add_what_was_left_out(&job, outcome);
        }
        let has_lost_a_file = match &search {
            Some(search) => search.may_have_missed_text(&job, outcome),
            None => outcome.skipped.iter().any(|skipped| skipped.reason.loses_text()),
        };
        if !outcome.shown.is_empty() {
            let files = job.files.iter().chain(search.iter().flat_map(Search::files));
            outcome.problems.extend(changed_since_shown(&job, files, &origin, &outcome.shown));
        }
        let pages =
            search.iter().filter(|_| job.drops_markup).flat_map(|search| search.pages_with_hidden_matches(&job));
        let pages: Vec<_> = pages.collect();
        add_hidden_matches(&pages, outcome);
        let Outcome { kind, evidence, items, notes, cause, unread, problems, status, .. } = outcome;
        // Complete means that nothing was missed and every check passed.
        if cause.is_some() || has_lost_a_file || !unread.is_empty() || !problems.is_empty() {
            *status = OutcomeStatus::Partial;
        }
        if *status == OutcomeStatus::Complete {
            notes.retain(|note| note != UNDECODABLE_NOTE);
        }
        let has_nothing = *kind == Kind::Extract && evidence.is_empty() && items.is_empty();
        if job.drops_markup && has_nothing && pages.is_empty() {
            notes.push("Pages were read as they show. To read their tags and scripts too, set `raw`.".to_owned());
        }
        // Even a way that made its result unaided must not let it outlive a root.
        if origin == Origin::default() { origin_of(&job, [].iter(), Vec::new()) } else { origin }
    }
}

/// A count of matches is true only of what pages show. A task for every match has then missed some.
fn add_hidden_matches(pages: &[String], outcome: &mut Outcome) {
    const ADVICE: &str = "To read them too, set `raw`.";
    if outcome.coverage.each.is_some() {
        for page in pages {
            let span = Span { source: page.clone(), line: 1, end_line: 1, place: None };
            let problem = Problem::new(format!("Its tags or scripts have further matches. {ADVICE}"));
            outcome.problems.push(problem.found_by("coverage").on(span));
        }
    } else if let Some(first) = pages.first() {
        let (all, first) = (counted(pages.len(), "page"), source_name(first));
        outcome.notes.push(format!("Further matches are in the tags or scripts of {all}, such as {first}. {ADVICE}"));
    }
}

/// A lead edits by the numbers of shown lines, so it must hear if their file has changed while the worker thought.
fn changed_since_shown<'a>(
    job: &Job,
    files: impl Iterator<Item = &'a ListedFile>,
    origin: &Origin,
    shown: &[Shown],
) -> Vec<Problem> {
    let mut loader = Loader { max_chars: usize::MAX, ..job.loader.clone() };
    loader.seen = None;
    let (mut problems, mut opener) = (Vec::new(), loader.sandbox.opener());
    for file in files.filter(|file| !loader.is_document(&file.name) || loader.drops_markup(&file.name)) {
        let Some(span) = shown.iter().find(|span| span.source == file.name) else { continue };
        let Some(then) = origin.files.iter().rfind(|then| then.name == file.name) else { continue };
        if !loader.load(&mut opener, file).is_ok_and(|now| OriginFile::digest(now.text()) == then.digest) {
            let span = Span { source: file.name.clone(), line: span.line, end_line: span.end_line, place: None };
            let message = "The file changed while the task ran, so what is shown of it may be out of date.";
            problems.push(Problem::new(message).found_by("shown").on(span));
        }
    }
    problems
}

fn part_of<E: Exchange>(Answered { exchange, result }: &Answered<E>) -> OriginPart {
    OriginPart {
        spans: exchange.assignment().passages.iter().map(Passage::span).collect(),
        quotes: 0,
        unread: result.as_ref().err().map(|error| error.code),
    }
}

/// The failure that the user most needs to hear of.
fn cause_of(errors: &[&Error], read: usize) -> Option<Error> {
    let errors = || errors.iter().copied();
    let mut cause = errors().min_by_key(|error| !error.code.halts_work())?.clone();
    cause.status = ErrorStatus::Failed;
    cause.request_sent = if read > 0 || errors().any(|error| error.request_sent == Some(true)) {
        Some(true)
    } else {
        errors().all(|error| error.request_sent == Some(false)).then_some(false)
    };
    Some(cause)
}

fn unread(job: &Job, parts: &[OriginPart]) -> Vec<Unread> {
    let mut unread: Vec<Unread> = Vec::new();
    for source in &job.sources {
        for gap in source.gaps() {
            let (line, place) = (gap.line, gap.place.clone());
            unread
                .push(Unread::new(Span { source: source.name().to_owned(), line, end_line: line, place }, gap.reason));
        }
    }
    for part in parts {
        let Some(reason) = part.unread else { continue };
        part.spans.iter().for_each(|span| Unread::add_to(&mut unread, span.clone(), reason));
    }
    unread
}

pub(super) fn notes(job: &Job) -> Vec<String> {
    let mut notes = Vec::from_iter(job.ignored.note());
    let plain = job.loader.plain();
    for source in job.sources.iter().filter(|source| source.path().is_some() && plain.is_ambiguous(source.text())) {
        let (name, encoding) = (source_name(source.name()), plain.encoding());
        notes.push(format!("{name} is ambiguous: it was read as UTF-8, and is valid {encoding} too."));
    }
    notes.extend(hidden_text(job));
    if let [only] = &job.sources[..]
        && !job.blank.labels.is_empty()
        && !job.blank.rows
        && delegate_text::FileType::of(only.name()).is_table()
    {
        notes.push("The table gets one label as a whole. You probably meant one for each row: set `rows`.".to_owned());
    }
    let bytes: usize =
        job.sources.iter().map(|source| source.stands_for().map_or(source.text().len(), |whole| whole.chars)).sum();
    if job.blank.kind.is_reading() && !job.earlier.ids.is_empty() {
        notes.push("A source named `draft` and an id is an earlier result: it holds a worker's words.".to_owned());
    } else if job.blank.kind.is_reading() && !job.is_searched && bytes < BREAK_EVEN_BYTES {
        notes.push("These sources are under 10 KB: reading them directly costs less than delegating.".to_owned());
    }
    if job.skipped.iter().any(|skipped| skipped.reason == SkipReason::Undecodable) {
        notes.push(UNDECODABLE_NOTE.to_owned());
    }
    notes
}

/// What the files hold but do not show. Nobody would miss it on the page, so the result stays complete.
fn hidden_text(job: &Job) -> Option<String> {
    let hidden = job.sources.iter().map(|source| (source.whole().document().hidden_chars, source.name()));
    let files: BTreeSet<_> = hidden.filter(|(chars, _)| *chars > 0).collect();
    let (most, total) = (source_name(files.last()?.1), files.iter().map(|(chars, _)| chars).sum::<usize>());
    let others =
        if files.len() > 1 { format!(" and {}", counted(files.len() - 1, "other file")) } else { String::new() };
    Some(format!(
        "Text that does not show on the page was left out: {} in {most}{others}.",
        counted(total, "character")
    ))
}

fn origin_of<'a>(job: &'a Job, sent: impl Iterator<Item = &'a Passage>, parts: Vec<OriginPart>) -> Origin {
    let sent = sent.map(|passage| &passage.source);
    let mut names = HashSet::new();
    let files = job.sources.iter().chain(sent).filter(|source| names.insert(source.name())).filter_map(|source| {
        Some(OriginFile {
            name: source.name().to_owned(),
            // JSON cannot hold a path that is not Unicode. The lossy form still lies under the same root.
            path: source.path()?.to_string_lossy().into_owned().into(),
            digest: source.stands_for().map_or_else(|| OriginFile::digest(source.whole().text()), Streamed::digest),
            redacted: source.whole().redacted(),
            secrets: source.whole().secrets().clone(),
        })
    });
    let given = GivenText::of_job(job);
    Origin {
        instruction: job.blank.instruction.clone(),
        workspace: job.workspace.to_string_lossy().into_owned(),
        named: job.task.files.clone(),
        exclude: job.task.exclude.clone(),
        text_digest: given.digest,
        text_secrets: given.secrets,
        encoding: job.task.encoding.clone(),
        raw: job.task.raw,
        files: job.earlier.after(files.collect()),
        builds_on: job.earlier.ids.clone(),
        after: job.task.after.clone(),
        parts,
        anchors: Vec::new(),
    }
}
