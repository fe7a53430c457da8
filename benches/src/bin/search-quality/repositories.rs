//! Bug reports and questions over whole repositories: how many marked files the excerpt worker shows first.

use std::path::Path;

use delegate_backend_excerpt::Excerpt;
use delegate_core::{Delegate, Kind, MAX_INSTRUCTION_CHARS, Task};
use serde::Deserialize;

use crate::{Result, all_of, files_of};

const FIRST_FILES: usize = 5;
const MAX_PHRASE_CHARS: usize = 500;

#[derive(Deserialize)]
struct Case {
    repo: String,
    commit: String,
    question: String,
    gold_files: Vec<String>,
}

pub async fn measure(cases: &Path, trees: &Path) -> Result<()> {
    let cases = all_of::<Case>(cases)?;
    for (has_search, label) in [(false, "No search"), (true, "The first line as search")] {
        let mut total = 0.0;
        for case in &cases {
            total += recall(case, trees, has_search).await?;
        }
        let mean = total / cases.len() as f64;
        println!("{label}: {} cases, recall in the first {FIRST_FILES} files {mean:.3}", cases.len());
    }
    Ok(())
}

async fn recall(case: &Case, trees: &Path, has_search: bool) -> Result<f64> {
    let tree = trees.join(format!("{}@{:.8}", case.repo.replace('/', "+"), case.commit));
    let delegate = Delegate::builder(Excerpt::default()).allow(&tree).build()?;
    let instruction: String = case.question.chars().take(MAX_INSTRUCTION_CHARS).collect();
    let mut task = Task::new(Kind::Extract, instruction).workspace(&tree).file(".");
    if has_search {
        task.search = vec![case.question.lines().next().unwrap_or_default().chars().take(MAX_PHRASE_CHARS).collect()];
    }
    let outcome = delegate.run(&task).await?;
    let files = files_of(&outcome.evidence);
    let found = files.iter().take(FIRST_FILES).filter(|file| case.gold_files.contains(file)).count();
    Ok(found as f64 / case.gold_files.len() as f64)
}
