//! Measures how well a search finds code and pages of reports. `docs/search.md` defines the figures.

mod code;
mod reports;

use std::path::Path;
use std::process::ExitCode;

use serde::de::DeserializeOwned;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "Usage: search-quality code QUERIES CORPORA [--tuning]
       search-quality reports QUESTIONS PDFS STATE [--tuning]
QUERIES holds a NAME.jsonl for each folder CORPORA/NAME. QUESTIONS is FinanceBench's questions.jsonl.
STATE is any folder, in which the PDFs' text is kept between runs.
Without --tuning, the held-out half is measured.";

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let is_tuning = arguments.pop_if(|last| last == "--tuning").is_some();
    let paths: Vec<_> = arguments.iter().map(Path::new).collect();
    let result = match paths[..] {
        [set, queries, corpora] if set == "code" => code::measure(queries, corpora, is_tuning).await,
        [set, questions, pdfs, state] if set == "reports" => reports::measure(questions, pdfs, state, is_tuning).await,
        _ => Err(USAGE.into()),
    };
    result.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Every second line of a JSON Lines file. The tuning half starts with the first.
fn half_of<T: DeserializeOwned>(path: &Path, is_tuning: bool) -> Result<Vec<T>> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let lines = text.lines().skip(usize::from(!is_tuning)).step_by(2);
    Ok(lines.map(serde_json::from_str).collect::<serde_json::Result<_>>()?)
}
