//! A selector of your own. It decides what a worker reads first when a task is searched.
//!
//! Run it with `cargo run --example custom_selector`.

use delegate_backend_mock::Mock;
use delegate_core::{Delegate, Kind, Query, Selected, Selector, Sources, Task};

/// In a journal the last word counts, so this picks the lines that hold a phrase, the latest first.
struct LatestFirst;

impl Selector for LatestFirst {
    fn select(&self, query: &Query, sources: &Sources) -> Vec<Selected> {
        let per_source = sources.scan(|source, _name, text| {
            let (mut matches, mut start) = (Vec::new(), 0);
            for line in text.split_inclusive('\n') {
                if query.phrases.iter().any(|phrase| line.contains(phrase)) {
                    matches.push(Selected { source, range: start..start + line.len() });
                }
                start += line.len();
            }
            matches
        });
        per_source.into_iter().flatten().rev().collect()
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let journal = "Lunch was long.\nThe launch moves to 14 March.\nThe chairs arrived.\n";
    let task = Task::new(Kind::Extract, "When do we start?").text(journal).search("launch");
    let outcome = Delegate::builder(Mock::default()).selector(LatestFirst).build()?.run(&task).await?;
    println!("{:?}", outcome.coverage.searched);
    assert_eq!(outcome.evidence[0].quote, "The launch moves to 14 March.");
    Ok(())
}
