//! FinanceBench: in which call a marked page is sent, to a scripted worker that never finds anything.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use delegate_backend_mock::Mock;
use delegate_core::{Delegate, Document, Draft, Kind, Passage, Paths, Place, Settings, Span, Stage, Task};
use delegate_documents::Documents;
use serde::Deserialize;

use crate::{Result, half_of};

/// A question's id and its phrases on each line, with tabs between.
const PHRASES: &str = include_str!("../../../data/financebench-phrases.tsv");

#[derive(Deserialize)]
struct Case {
    id: String,
    file: PathBuf,
    question: String,
    pages: Vec<u32>,
}

pub async fn measure(questions: &Path, pdfs: &Path, state: &Path, is_tuning: bool) -> Result<()> {
    let calls = Arc::new(Mutex::new(Vec::<Vec<Span>>::new()));
    let seen = calls.clone();
    let worker = Mock::answering(move |assignment| {
        if assignment.stage == Stage::Searched {
            seen.lock().unwrap().push(assignment.passages.iter().map(Passage::span).collect());
        }
        Ok(Draft::default())
    });
    let settings = Settings { daily_call_limit: 1 << 40, ..Settings::default() };
    let paths = Paths::resolve(Some(state.join("config.toml")), Some(state.join("state")))?;
    let delegate = Delegate::builder(worker).reader(Documents).settings(settings).paths(paths).allow(pdfs).build()?;
    let cases = half_of::<Case>(questions, is_tuning)?;
    for (is_whole_shelf, has_phrases) in [(false, true), (false, false), (true, true), (true, false)] {
        let mut first_calls = Vec::new();
        for case in &cases {
            let name = case.file.file_name().unwrap_or_default().to_string_lossy();
            let mut task =
                Task::new(Kind::Extract, &case.question).workspace(pdfs).file(if is_whole_shelf { "." } else { &name });
            task.no_cache = true;
            task.search =
                if has_phrases { phrases_of(&case.id)? } else { vec![case.question.chars().take(500).collect()] };
            delegate.run(&task).await?;
            let report = delegate.loader(Kind::Extract, None)?.text(&std::path::absolute(pdfs)?.join(&*name))?;
            let sent = std::mem::take(&mut *calls.lock().unwrap());
            let has_page = |spans: &Vec<Span>| case.pages.iter().any(|&page| holds_page(spans, &name, &report, page));
            first_calls.push(sent.iter().position(has_page));
        }
        let within = |count: usize| {
            first_calls.iter().flatten().filter(|&&call| call < count).count() as f64 / cases.len() as f64
        };
        println!(
            "{}, {}: {} questions, a marked page in the first reading call {:.3}, within four {:.3}, within five {:.3}",
            if is_whole_shelf { "All reports" } else { "The one report" },
            if has_phrases { "model-written phrases" } else { "the question alone" },
            cases.len(),
            within(1),
            within(4),
            within(5)
        );
    }
    Ok(())
}

fn phrases_of(id: &str) -> Result<Vec<String>> {
    let line = PHRASES.lines().find_map(|line| line.strip_prefix(id)?.strip_prefix('\t'));
    Ok(line.ok_or_else(|| format!("{id} has no phrases."))?.split('\t').map(str::to_owned).collect())
}

/// Whether one call holds at least half of the page's lines.
fn holds_page(spans: &[Span], name: &str, report: &Document, page: u32) -> bool {
    let Some(index) = report.places.iter().position(|(_, place)| *place == Place::Pages(page, page)) else {
        return false;
    };
    let end = report.places.get(index + 1).map_or_else(|| report.text.lines().count() + 1, |(line, _)| *line);
    let lines = report.places[index].0..end;
    let is_sent =
        |line: &usize| spans.iter().any(|span| span.source == name && (span.line..=span.end_line).contains(line));
    !lines.is_empty() && 2 * lines.clone().filter(is_sent).count() >= lines.len()
}
