//! How long an agent task takes to prepare its scratch copy, and to delete it.
//!
//! With no argument it makes projects of two sizes. With one, it copies that folder.

use std::fs;
use std::path::Path;
use std::time::Instant;

use delegate_agent::{Access, AgentSettings, Scratch};
use delegate_backend_mock::Mock;
use delegate_benches::inputs::Shape;
use delegate_benches::{median, megabytes, shown, time};
use delegate_core::{Delegate, Settings, Store};

const ROUNDS: usize = 9;

fn main() {
    println!("| Project | Files copied | Prepare, median | Prepare, slowest | Delete, median |\n|---|---|---|---|---|");
    if let Some(folder) = std::env::args().nth(1) {
        return measure(&folder, &std::path::absolute(&folder).unwrap());
    }
    for files in [500, 5_000] {
        let project = tempfile::tempdir().unwrap();
        let bytes = fill(project.path(), files);
        measure(&megabytes(bytes), project.path());
    }
}

/// Files of 1 to 16 KB, ten to a folder. A third are Chinese, a third have CRLF, and one in a hundred has a token.
fn fill(project: &Path, files: usize) -> u64 {
    fs::write(project.join(".gitignore"), "target/\n*.tmp\n").unwrap();
    let write = |file: usize| {
        let shape = [Shape::Prose, Shape::Chinese, Shape::Log][file % 3];
        let mut text = shape.text(1_000 * (1 + file % 16), file as u64);
        if shape == Shape::Log {
            text = text.replace('\n', "\r\n");
        }
        if file.is_multiple_of(100) {
            text += &format!("\ntoken = ghp_{file:036}\n");
        }
        let folder = project.join(format!("src/{}/{}", file / 200, file / 10));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("{file}.txt")), &text).unwrap();
        text.len() as u64
    };
    (0..files).map(write).sum()
}

fn measure(name: &str, project: &Path) {
    let state = tempfile::tempdir().unwrap();
    let agent_grants = [(project.to_owned(), Access::Read)].into();
    let settings = Settings::default().with_feature(&AgentSettings { agent_grants, ..AgentSettings::default() });
    let store = Store::open(state.path()).unwrap();
    let delegate = Delegate::builder(Mock::default()).settings(settings).allow(project).store(store).build().unwrap();
    let mut files = 0;
    let round = |_| {
        let started = Instant::now();
        let scratch = Scratch::of(&delegate, project).unwrap();
        let prepared = started.elapsed();
        files = scratch.file_count();
        (prepared, time(|| drop(scratch)))
    };
    let (prepared, deleted): (Vec<_>, Vec<_>) = (0..ROUNDS).map(round).unzip();
    let slowest = *prepared.iter().max().unwrap();
    println!("| {name} | {files} | {} | {} | {} |", shown(median(prepared)), shown(slowest), shown(median(deleted)));
}
