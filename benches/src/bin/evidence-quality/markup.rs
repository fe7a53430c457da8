//! Real sentences, quoted as an independent renderer shows them, must verify at their line.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use delegate_benches::inputs::seeded;
use delegate_core::{Assignment, Citation, Kind, verify};
use serde_json::json;

use crate::render::{self, Rendered};
use crate::{Result, share, shows_misses};

/// So that no single file decides the figure.
const MOST_FROM_A_FILE: usize = 40;

type Renderer = fn(&str) -> Rendered;

const SAMPLES: [(&str, Renderer, usize); 3] =
    [("html", render::html, 400), ("md", render::markdown, 800), ("rs", render::doc_comments, 800)];

/// `SEED` draws another sample. `CASES=FILE` saves it as JSON lines, to try another version on.
pub fn measure(folders: &[String]) -> Result<()> {
    let mut files = Vec::new();
    for folder in folders {
        list(Path::new(folder), &mut files)?;
    }
    files.sort();
    let mut below = seeded(std::env::var("SEED").map_or(Ok(1), |seed| seed.parse())?);
    let (mut cases, mut seen, mut all_right) = (String::new(), HashSet::new(), 0);
    for (extension, render, wanted) in SAMPLES {
        let mut files: Vec<_> =
            files.iter().filter(|file| file.extension().is_some_and(|own| own == extension)).collect();
        let each = wanted.div_ceil(files.len().max(1) / 4 + 1).clamp(4, MOST_FROM_A_FILE);
        let (mut drawn, mut right, mut marked_up) = (0, 0, 0);
        while drawn < wanted && !files.is_empty() {
            let file = files.swap_remove(below(files.len()));
            let Some(source) = std::fs::read_to_string(file).ok().filter(|source| source.len() < 300_000) else {
                continue;
            };
            let name = format!("a.{extension}");
            let passages = Assignment::new(Kind::Extract, "What?", [(&*name, &*source)]).passages;
            let rendered = render(passages[0].text());
            let mut sentences = sentences(&rendered);
            for _ in 0..each.min(sentences.len()).min(wanted - drawn) {
                let (line, sentence) = sentences.swap_remove(below(sentences.len()));
                let sentence = sentence.split_whitespace().collect::<Vec<_>>().join(" ");
                if !seen.insert(sentence.clone()) {
                    continue;
                }
                let (evidence, _) = verify(&passages, &[Citation::new(&name, &sentence)]);
                let is_right =
                    evidence.first().is_some_and(|evidence| (evidence.line..=evidence.end_line).contains(&line));
                if !is_right && shows_misses() {
                    println!(
                        "{}:{line} {:?} {sentence}",
                        file.display(),
                        evidence.first().map(|evidence| evidence.line)
                    );
                }
                cases += &format!("{}\n", json!({ "file": file, "line": line, "quote": sentence }));
                marked_up += usize::from(!source.split_whitespace().collect::<Vec<_>>().join(" ").contains(&sentence));
                (drawn, right) = (drawn + 1, right + usize::from(is_right));
            }
        }
        println!(".{extension}: {} verify at their line; {marked_up} differ from their source", share(right, drawn));
        all_right += right;
    }
    println!("all: {}", share(all_right, seen.len()));
    Ok(std::env::var_os("CASES").map_or(Ok(()), |path| std::fs::write(path, cases))?)
}

/// The sentences of five words or more that stand once, since only those have one right line.
fn sentences(rendered: &Rendered) -> Vec<(usize, &str)> {
    let squeezed = |text: &str| text.to_lowercase().split_whitespace().collect::<String>();
    let all = squeezed(&rendered.text);
    let mut sentences = Vec::new();
    for sentence in rendered.text.lines().flat_map(|block| block.split_inclusive(". ")).map(str::trim).take(2_000) {
        if sentence.split_whitespace().count() >= 5 && all.matches(&squeezed(sentence)).nth(1).is_none() {
            sentences.push((rendered.lines[sentence.as_ptr().addr() - rendered.text.as_ptr().addr()], sentence));
        }
    }
    sentences
}

fn list(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() { list(&entry.path(), files)? } else { files.push(entry.path()) }
    }
    Ok(())
}
