//! Measures how well a search finds code, files of repositories and pages of reports. `docs/search.md` defines the figures.

mod code;
mod reports;
mod repositories;

use std::path::Path;
use std::process::ExitCode;

use delegate_core::Evidence;
use serde::de::DeserializeOwned;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "Usage: search-quality code QUERIES CORPORA [--tuning]
       search-quality reports QUESTIONS PDFS STATE [--tuning]
       search-quality repositories CASES TREES
QUERIES holds a NAME.jsonl for each folder CORPORA/NAME. QUESTIONS is FinanceBench's questions.jsonl.
STATE is any folder, in which the PDFs' text is kept between runs.
Each line of CASES has a repo, a commit, a question and its gold_files. Its files are in TREES/OWNER+NAME@COMMIT,
with the commit cut to 8 characters. All cases are measured. Of the other sets, the held-out half is, unless --tuning is given.";

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let is_tuning = arguments.pop_if(|last| last == "--tuning").is_some();
    let paths: Vec<_> = arguments.iter().map(Path::new).collect();
    let result = match paths[..] {
        [set, queries, corpora] if set == "code" => code::measure(queries, corpora, is_tuning).await,
        [set, questions, pdfs, state] if set == "reports" => reports::measure(questions, pdfs, state, is_tuning).await,
        [set, cases, trees] if set == "repositories" => repositories::measure(cases, trees).await,
        _ => Err(USAGE.into()),
    };
    result.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Every second line of a JSON Lines file. The tuning half starts with the first.
fn half_of<T: DeserializeOwned>(path: &Path, is_tuning: bool) -> Result<Vec<T>> {
    Ok(all_of(path)?.into_iter().skip(usize::from(!is_tuning)).step_by(2).collect())
}

fn all_of<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(text.lines().map(serde_json::from_str).collect::<serde_json::Result<_>>()?)
}

/// The files of `evidence`, each once, in the order of their first quotes.
fn files_of(evidence: &[Evidence]) -> Vec<&String> {
    let mut files = Vec::new();
    for quote in evidence {
        if !files.contains(&&quote.source) {
            files.push(&quote.source);
        }
    }
    files
}
