//! Measures the checking of quotes and figures.
//!
//! - `evidence-quality markup FOLDER...` quotes sentences of Markdown, HTML and doc comments as they are rendered.
//! - `evidence-quality figures FILE...` checks answers that are made from XQuAD's marked spans.
//! - `evidence-quality formulas FILE...` checks answers that are made from TAT-QA's derivations.
//! - `evidence-quality speed` times few quotes and many.

mod figures;
mod formulas;
mod markup;
mod render;
mod speed;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.split_first() {
        Some((what, folders)) if what == "markup" => markup::measure(folders),
        Some((what, files)) if what == "figures" => files.iter().try_for_each(|file| figures::measure(file)),
        Some((what, files)) if what == "formulas" => files.iter().try_for_each(|file| formulas::measure(file)),
        Some((what, [])) if what == "speed" => speed::measure(),
        _ => {
            Err("usage: evidence-quality markup FOLDER... | figures XQUAD_FILE... | formulas TATQA_FILE... | speed"
                .into())
        }
    }
}

/// Whether to print each miss, as `SHOW_MISSES=1` asks.
fn shows_misses() -> bool {
    std::env::var_os("SHOW_MISSES").is_some()
}

fn share(part: usize, whole: usize) -> String {
    format!("{part} of {whole} ({:.1}%)", 100.0 * part as f64 / whole.max(1) as f64)
}
