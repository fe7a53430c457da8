//! Measures the excerpt worker on XQuAD and QMSum. `docs/search.md` defines the figures.

mod qmsum;
mod reader;
mod xquad;

use std::path::Path;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "Usage: excerpt-quality DATA [--tuning]
DATA holds xquad/xquad.en.json, xquad/xquad.zh.json and qmsum/val.jsonl.
Without --tuning, the held-out half is measured.";

/// Articles and meetings alternate between the halves, starting with the tuning half.
#[derive(Clone, Copy, Debug)]
enum Half {
    Tuning,
    HeldOut,
}

impl Half {
    fn holds(self, position: usize) -> bool {
        position % 2 == self as usize
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let result = match &arguments[..] {
        [data] if data != "--help" => measure(Path::new(data), Half::HeldOut).await,
        [data, flag] if flag == "--tuning" => measure(Path::new(data), Half::Tuning).await,
        _ => Err(USAGE.into()),
    };
    result.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

async fn measure(data: &Path, half: Half) -> Result<()> {
    for language in ["en", "zh"] {
        let scores = xquad::measure(&read(data, &format!("xquad/xquad.{language}.json"))?, half).await?;
        println!("XQuAD {language}, {half:?}: {scores}");
    }
    println!("QMSum, {half:?}: {}", qmsum::measure(&read(data, "qmsum/val.jsonl")?, half).await?);
    Ok(())
}

fn read(data: &Path, name: &str) -> Result<String> {
    let path = data.join(name);
    let text = std::fs::File::open(&path).and_then(delegate_core::files::read_text);
    Ok(text.map_err(|error| format!("{}: {error}\n{USAGE}", path.display()))?)
}

fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
