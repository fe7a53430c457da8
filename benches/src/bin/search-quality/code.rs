//! Semble's queries: which files the excerpt worker shows first, with default settings.

use std::path::Path;

use delegate_backend_excerpt::Excerpt;
use delegate_core::{Delegate, Evidence, Kind, Task};
use serde::Deserialize;

use crate::{Result, files_of, half_of};

#[derive(Deserialize)]
struct Case {
    query: String,
    relevant: Vec<String>,
    secondary: Vec<String>,
}

pub async fn measure(queries: &Path, corpora: &Path, is_tuning: bool) -> Result<()> {
    let mut folders = std::fs::read_dir(corpora)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    folders.sort();
    let mut all = Vec::new();
    for folder in folders {
        let name = folder.file_name().unwrap_or_default();
        let delegate = Delegate::builder(Excerpt::default()).allow(&folder).build()?;
        let mut scores = Vec::new();
        for case in half_of::<Case>(&queries.join(name).with_extension("jsonl"), is_tuning)? {
            let outcome = delegate.run(&Task::new(Kind::Extract, case.query).workspace(&folder).file(".")).await?;
            scores.push(ndcg_at_10(&outcome.evidence, &[case.relevant, case.secondary].concat()));
        }
        show(&name.to_string_lossy(), &scores);
        all.extend(scores);
    }
    show("All", &all);
    Ok(())
}

fn ndcg_at_10(evidence: &[Evidence], wanted: &[String]) -> f64 {
    let files = files_of(evidence);
    let gain = |position: usize| 1.0 / (position as f64 + 2.0).log2();
    let hits = files.iter().take(10).enumerate().filter(|(_, file)| wanted.contains(file));
    hits.map(|(position, _)| gain(position)).sum::<f64>() / (0..wanted.len().min(10)).map(gain).sum::<f64>()
}

fn show(name: &str, scores: &[f64]) {
    println!("{name}: {} queries, NDCG@10 {:.3}", scores.len(), scores.iter().sum::<f64>() / scores.len() as f64);
}
