//! Measures how much of a failed build's cause is in the reply with no model, beside `tail -c 4000`.
//!
//! `log-causes TOOL`, where TOOL is the `tool` folder of LogChunks' repository, `lacinoire/master-thesis`. People marked
//! the lines of each log that say why the build failed. A log's score is the share of them that the reply holds.

use std::fs;
use std::path::Path;

use delegate_backend_excerpt::Excerpt;
use delegate_core::{Delegate, Kind, Task, report};
use delegate_text::colours::without_colours;

const REPLY_BYTES: usize = 4_000;

/// How many lines of one log were marked, and how many of them are in our reply and in the log's tail.
struct Score {
    marked: usize,
    held: [usize; 2],
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let tool = fs::canonicalize(std::env::args().nth(1).expect("usage: log-causes TOOL")).unwrap();
    let samples = tool.join("samples");
    let delegate = Delegate::builder(Excerpt::default()).allow(&samples).build().unwrap();
    let (mut tuned_on, mut held_out) = (Vec::new(), Vec::new());
    for (path, marked) in examples(&tool.join("example-sets/BuildFailureReason")) {
        let log = fs::read(samples.join(&path)).unwrap();
        let (folder, name) = path.rsplit_once('/').unwrap();
        let task = Task::new(Kind::Extract, "Why did it fail?").workspace(samples.join(folder)).file(name);
        let reply = match delegate.run(&task).await {
            Ok(outcome) => report::outcome(&outcome, REPLY_BYTES, None),
            Err(error) => {
                eprintln!("{path}: {error}");
                String::new()
            }
        };
        let tail = String::from_utf8_lossy(&log[log.len().saturating_sub(REPLY_BYTES)..]);
        let held = [&*reply, &tail].map(plain).map(|text| marked.iter().filter(|line| text.contains(*line)).count());
        let project = path.split('/').nth(1).unwrap().to_uppercase();
        let scores = if project.as_str() < "N" { &mut tuned_on } else { &mut held_out };
        scores.push(Score { marked: marked.len(), held });
    }
    println!("{:<18} {:>5} {:>15} {:>15}", "", "", "mean of logs", "of all lines");
    println!("{:<18} {:>5} {:>7} {:>7} {:>7} {:>7}", "projects", "logs", "ours", "tail", "ours", "tail");
    for (name, scores) in [("A to M, tuned on", tuned_on), ("N to Z, held out", held_out)] {
        let sum = |of: &dyn Fn(&Score) -> f64| scores.iter().map(of).sum::<f64>();
        let [a, b] = [0, 1].map(|at| sum(&|it| it.held[at] as f64 / it.marked as f64) / scores.len() as f64);
        let [c, d] = [0, 1].map(|at| sum(&|it| it.held[at] as f64) / sum(&|it| it.marked as f64));
        println!("{name:<18} {:>5} {a:>7.3} {b:>7.3} {c:>7.3} {d:>7.3}", scores.len());
    }
}

/// Each log's path, and those of its marked lines that have a letter or a digit.
fn examples(folder: &Path) -> Vec<(String, Vec<String>)> {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut examples = Vec::new();
    for file in entries(folder).flat_map(|language| entries(&language).collect::<Vec<_>>()) {
        let xml = String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned();
        for example in xml.split("<ExampleDataOfString>").skip(1) {
            let (Some(path), Some(cause)) = (element(example, "InputPath"), element(example, "Output")) else {
                continue;
            };
            let lines = cause.split(['\r', '\n']).map(plain).filter(|line| line.contains(char::is_alphanumeric));
            examples.push((path, lines.collect::<Vec<_>>()));
        }
    }
    examples.retain(|(_, marked)| !marked.is_empty());
    examples
}

/// The files hold raw colour codes, which an XML parser refuses.
fn element(xml: &str, name: &str) -> Option<String> {
    let text = xml.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0;
    let entities =
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#x1B;", "\x1B"), ("&#xD;", "\r"), ("&amp;", "&")];
    Some(entities.iter().fold(text.to_owned(), |text, (entity, plain)| text.replace(entity, plain)))
}

fn plain(text: &str) -> String {
    without_colours(text).split_whitespace().collect::<Vec<_>>().join(" ")
}
