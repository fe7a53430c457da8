//! Puts the segments that passed back into their files, and says where the others stand.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use delegate_formats::Skeleton;

use super::batch::SegmentBatch;
use super::checks::{self, Test};
use super::plan::{File, Piece, Plan};
use crate::chat::segments::INTENDED;
use crate::display::{counted, source_name};
use crate::{Answered, Code, Context, Draft, Kind, Outcome, Output, Problem, Span, Unread};

/// A text this short may be a name, which needs no remark if it stays as it is.
const NAME_BYTES: usize = 30;

/// What came of each unit.
struct Results<'a> {
    /// `None` where the source's text stays.
    texts: Vec<Option<Cow<'a, str>>>,
    /// Each check that failed, with the fault that it found.
    problems: HashMap<usize, Vec<(Test, String)>>,
    unread: HashMap<usize, Code>,
}

pub(super) fn assemble(cx: &mut Context, plan: &Plan, answers: Vec<Answered<SegmentBatch>>, outcome: &mut Outcome) {
    // So far these name lines of the text that was sent, not of the sources.
    outcome.problems.clear();
    let is_failure =
        |code| answers.iter().any(|answered| answered.result.as_ref().is_err_and(|error| error.code == code));
    outcome.unread.retain(|unread| !is_failure(unread.reason));

    let texts = plan.units.iter().map(|unit| unit.cached.as_deref().map(Cow::Borrowed)).collect();
    let mut results = Results { texts, problems: HashMap::new(), unread: HashMap::new() };
    for (answered, part) in answers.into_iter().zip(&mut cx.origin_mut().parts) {
        part.spans = results.add(plan, answered, outcome);
    }
    results.add_asked_for(plan);

    let skeletons = plan.files.iter().flat_map(|file| &file.skeleton);
    let linked: HashSet<_> = skeletons.flat_map(Skeleton::linked_fragments).cloned().collect();
    for file in &plan.files {
        let (name, text) = (file.passage.name(), results.fill(file, &linked, outcome));
        match outcome.outputs.last_mut() {
            // Several ranges of one file.
            Some(last) if last.source == name => last.text.push_str(&text),
            _ => outcome.outputs.push(Output { source: name.to_owned(), text }),
        }
    }
    add_notes(cx, plan, &results, outcome);
    drop(results);
    outcome.answer =
        if outcome.outputs.len() == 1 { outcome.outputs.remove(0).text } else { Output::join(&outcome.outputs) };
}

impl<'a> Results<'a> {
    /// Takes in one call's answer, and gives the lines that it was about.
    fn add(&mut self, plan: &'a Plan, answered: Answered<SegmentBatch>, outcome: &mut Outcome) -> Vec<Span> {
        let (failure, no_draft) = (answered.result.as_ref().err().map(|error| error.code), Draft::default());
        let (draft, faults, problems) = match &answered.result {
            Ok(judged) => (&judged.draft, &judged.reply[..], &judged.problems[..]),
            Err(_) => (&no_draft, &[][..], &[][..]),
        };
        let mut spans: Vec<Span> = Vec::new();
        for reply in answered.exchange.renderings(draft) {
            let (file, piece) = plan.piece(reply.unit);
            match (spans.last_mut(), file.span(piece)) {
                (Some(last), next) if last.source == next.source => extend(last, next),
                (_, next) => spans.push(next),
            }
            self.unread.extend(failure.map(|code| (reply.unit, code)));
            let own = faults.iter().filter(|problem| problem.number == reply.number);
            let own: Vec<_> = own.map(|problem| (problem.test, problem.fault.clone())).collect();
            let is_used =
                own.iter().all(|(test, _)| reply.mark == INTENDED && matches!(test, Test::Numbers | Test::Length));
            self.texts[reply.unit] = reply.written.filter(|_| is_used).map(|text| match text == reply.source {
                true => Cow::Borrowed(plan.text(reply.unit)),
                false => Cow::Owned(text.to_owned()),
            });
            if !own.is_empty() {
                self.problems.insert(reply.unit, own);
            }
        }
        // A check of the program's own speaks of the whole call.
        for problem in &problems[faults.len()..] {
            outcome.problems.extend(spans.first().map(|span| problem.clone().on(span.clone())));
        }
        spans
    }

    fn add_asked_for(&mut self, plan: &Plan) {
        for (unit, text) in self.texts.iter().enumerate() {
            for (test, message) in text.iter().flat_map(|text| checks::asked_for(plan, unit, text)) {
                self.problems.entry(unit).or_default().push((test, message));
            }
        }
    }

    fn text(&self, piece: &Piece) -> Option<&str> {
        self.texts[piece.unit?].as_deref()
    }

    fn fill(&self, file: &File, linked: &HashSet<String>, outcome: &mut Outcome) -> String {
        let source = file.passage.text();
        let skeleton = match &file.skeleton {
            Ok(skeleton) => skeleton,
            Err(error) => {
                let line = file.passage.lines().0 + error.line.saturating_sub(1);
                let span = Span { line, end_line: line, ..file.passage.span() };
                let message =
                    format!("the file is not valid {:?}, and was copied as it is: {}", file.format, error.message);
                outcome.problems.push(Problem::new(message).found_by("syntax").on(span));
                return source.to_owned();
            }
        };
        file.pieces.iter().for_each(|piece| self.report(file, piece, outcome));
        let by_segment = || file.pieces.chunk_by(|a, b| a.segment == b.segment);
        let texts: Vec<_> = by_segment().map(|pieces| self.joined(file, pieces)).collect();
        let filled = skeleton.fill(source, &texts, linked);
        for (segment, misfit) in filled.misfits {
            let span = file.span(&Piece { segment, range: 0..file.text_of(segment).len(), unit: None });
            let message = format!("{misfit}, so the source's text stays");
            outcome.problems.push(Problem::new(message).found_by(Test::Placeholders.name()).on(span));
        }
        filled.text
    }

    /// A segment's new text. A piece that has none keeps the source's.
    fn joined(&self, file: &File, pieces: &[Piece]) -> Option<Cow<'_, str>> {
        if let [whole] = pieces {
            return self.text(whole).map(Cow::Borrowed);
        }
        let source = file.text_of(pieces[0].segment);
        let (mut joined, mut copied) = (String::with_capacity(source.len()), 0);
        for (piece, text) in pieces.iter().filter_map(|piece| Some((piece, self.text(piece)?))) {
            joined.extend([&source[copied..piece.range.start], text]);
            copied = piece.range.end;
        }
        Some(Cow::Owned(joined + &source[copied..]))
    }

    fn report(&self, file: &File, piece: &Piece, outcome: &mut Outcome) {
        let Some(unit) = piece.unit else {
            let message = "it holds a secret written with escapes, so it was not sent";
            return outcome.problems.push(Problem::new(message).found_by("secrets").on(file.span(piece)));
        };
        if let Some(&reason) = self.unread.get(&unit) {
            Unread::add_to(&mut outcome.unread, file.span(piece), reason);
        }
        // Of a text that is not used, the gravest problem says enough.
        let (shown, stays) =
            if self.texts[unit].is_some() { (usize::MAX, "; the worker's text is used") } else { (1, "") };
        for (test, message) in self.problems.get(&unit).into_iter().flatten().take(shown) {
            outcome.problems.push(Problem::new(format!("{message}{stays}")).found_by(test.name()).on(file.span(piece)));
        }
    }
}

fn extend(span: &mut Span, next: Span) {
    span.end_line = span.end_line.max(next.end_line);
    span.place = span.place.take().zip(next.place).map(|(first, last)| first.through(&last));
}

fn add_notes(cx: &Context, plan: &Plan, results: &Results, outcome: &mut Outcome) {
    let is_unchanged = |(unit, text): &(usize, &Option<Cow<str>>)| {
        text.as_deref() == Some(plan.text(*unit)) && plan.text(*unit).len() > NAME_BYTES
    };
    let unchanged = results.texts.iter().enumerate().filter(is_unchanged).count();
    let is_any_changed =
        || results.texts.iter().enumerate().any(|(unit, text)| text.as_deref() != Some(plan.text(unit)));
    if unchanged > 0 && (plan.kind == Kind::Translate || !is_any_changed()) {
        outcome
            .notes
            .push(format!("The worker left {} unchanged, and said that this is right.", counted(unchanged, "segment")));
    }
    outcome.notes.extend(super::reading::notes(plan.files.iter().map(|file| (file.passage.name(), file.format))));
    let documents: Vec<_> = outcome.outputs.iter().filter(|output| cx.loader().is_document(&output.source)).collect();
    if let Some(first) = documents.first() {
        let others = if documents.len() > 1 {
            format!(" So are {} more documents.", documents.len() - 1)
        } else {
            String::new()
        };
        outcome
            .notes
            .push(format!("{} is given back as Markdown, without its layout.{others}", source_name(&first.source)));
    }
    if plan.units.is_empty() && outcome.problems.is_empty() {
        outcome
            .notes
            .push("The sources have no sentences outside their code and keys, so nothing was sent.".to_owned());
    }
}
