//! How well and how fast documents are read. `benches/document_peers.py` runs the other readers.
//!
//! - `documents quality REFERENCES FOLDER...` looks for each reference sentence and row in the folders' PDFs.
//! - `documents reports DELEGATE FOLDER` times two questions over a folder of PDFs, and pdftotext.
//! - `documents markitdown PYTHON FILE...` times both readers in their own process, by format. Run it in the workspace.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use delegate_core::{Assignment, Citation, Document, Kind, Place, Reader, verify};
use delegate_documents::Documents;
use delegate_tests::Home;
use serde::Deserialize;

/// Each with its page.
#[derive(Deserialize)]
struct References {
    sentences: Vec<(u32, String)>,
    rows: Vec<(u32, String)>,
}

fn main() {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    match (arguments.first().and_then(|command| command.to_str()), &arguments[arguments.len().min(1)..]) {
        (Some("quality"), [references, folders @ ..]) => folders.iter().for_each(|folder| quality(references, folder)),
        (Some("reports"), [delegate, folder]) => reports(delegate, &fs::canonicalize(folder).unwrap()),
        (Some("markitdown"), [python, files @ ..]) => markitdown(python, files),
        _ => eprintln!(
            "Usage: documents quality REFERENCES FOLDER... | reports DELEGATE FOLDER | markitdown PYTHON FILE..."
        ),
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| Documents.reads(&file.to_string_lossy()));
    files.sort();
    files
}

fn read(file: &Path) -> delegate_core::Result<Document> {
    Documents.read(&file.to_string_lossy(), fs::read(file).unwrap())
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The lines of each page.
fn pages(document: &Document) -> BTreeMap<u32, Vec<&str>> {
    let (mut pages, mut places, mut page) = (BTreeMap::<_, Vec<_>>::new(), document.places.iter().peekable(), 0);
    for (number, line) in (1..).zip(document.text.lines()) {
        if let Some((_, Place::Pages(next, _))) = places.next_if(|(start, _)| *start == number) {
            page = *next;
        }
        pages.entry(page).or_default().push(line);
    }
    pages
}

/// Tells whether a quote verifies in `text`, as a worker's would.
fn verifier(text: &str) -> impl Fn(&str) -> bool + use<> {
    let passages = Assignment::new(Kind::Extract, "?", [("a.pdf", text)]).passages;
    move |quote| !verify(&passages, &[Citation::new("a.pdf", quote)]).0.is_empty()
}

fn quality(references: &Path, folder: &Path) {
    // How many hold, of how many.
    let mut counts: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    let mut count = |what, holds: bool| {
        let (held, all) = counts.entry(what).or_default();
        (*held, *all) = (*held + usize::from(holds), *all + 1);
    };
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    for file in files_in(folder) {
        let document = read(&file).inspect_err(|error| println!("{}", error.message));
        count(
            "files with text or a reason",
            document.as_ref().map_or(true, |it| !it.text.is_empty() || !it.gaps.is_empty()),
        );
        let reference = references.join(format!("{}.json", file.file_stem().unwrap().display()));
        let Some(reference) = fs::read(reference).ok().filter(|_| file.extension().unwrap() == "pdf") else { continue };
        let (reference, document): (References, _) =
            (serde_json::from_slice(&reference).unwrap(), document.unwrap_or_default());
        let (pages, is_in_file) = (pages(&document), verifier(&document.text));
        let on_page: BTreeMap<_, _> = pages.iter().map(|(page, lines)| (page, verifier(&lines.join("\n")))).collect();
        for (page, sentence) in &reference.sentences {
            let is_on_page = on_page.get(page).is_some_and(|verifies| verifies(sentence));
            let is_verified = is_on_page || is_in_file(sentence);
            let is_chinese = sentence.contains(|c| ('\u{4E00}'..='\u{9FFF}').contains(&c));
            count(if is_chinese { "Chinese sentences verify" } else { "Latin sentences verify" }, is_verified);
            if is_verified {
                count("verified sentences are on the right page", is_on_page);
            }
        }
        for (page, row) in &reference.rows {
            let row = squeezed(row);
            count(
                "rows are on one line",
                pages.get(page).into_iter().flatten().any(|line| squeezed(line).contains(&row)),
            );
        }
    }
    println!("{}", folder.display());
    for (what, (held, all)) in counts {
        println!("  {:5.1}%  {held} of {all} {what}", 100.0 * held as f64 / all as f64);
    }
}

fn reports(binary: &Path, folder: &Path) {
    let (home, files, root) = (Home::new(binary), files_in(folder), folder.to_string_lossy());
    let ask = |question: &str| {
        let ran = home.run(&["run", "--worker", "excerpt", "--allow", &root, "--search", question, question, &root]);
        assert!(matches!(ran.code, 0 | 4), "{ran:?}");
    };
    let cold = seconds(|| ask("capital expenditure"));
    let warm = seconds(|| ask("dividends paid"));
    let poppler =
        |file| assert!(Command::new("pdftotext").arg(file).arg("-").stdout(Stdio::null()).status().unwrap().success());
    let pdftotext = seconds(|| files.iter().for_each(poppler));
    println!("{} files. pdftotext, one by one: {pdftotext:.1} s", files.len());
    println!("First question: {cold:.1} s, {:.2} of that", cold / pdftotext);
    println!("Second question, in all: {warm:.2} s");
}

fn markitdown(python: &Path, files: &[PathBuf]) {
    let output = Command::new(python).args(["benches/document_peers.py", "markitdown"]).args(files).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut by_format: BTreeMap<_, (f64, f64)> = BTreeMap::new();
    for (file, peer) in files.iter().zip(String::from_utf8(output.stdout).unwrap().lines()) {
        read(file).unwrap();
        let (ours, theirs) = by_format.entry(file.extension().unwrap()).or_default();
        (*ours, *theirs) = (*ours + seconds(|| drop(read(file))), *theirs + peer.parse::<f64>().unwrap());
    }
    for (format, (ours, theirs)) in by_format {
        println!(
            "{:6} {:8.1} ms, markitdown {:8.1} ms: {:.0} times",
            format.display(),
            1e3 * ours,
            1e3 * theirs,
            theirs / ours
        );
    }
}
