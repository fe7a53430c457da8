//! Our own time and peak memory on large generated inputs, through the library, the command and MCP.
//!
//! The mock answers at once, so all of the time is ours. Arguments keep only the rows that hold them all.

use std::fs;

use delegate_benches::inputs::Shape;
use delegate_benches::interfaces::{self, Job, NO_LIMITS, TITLES};
use serde_json::json;

const INSTRUCTION: &str = "Who postponed the warehouse audit? 一丁";

fn main() {
    let wanted = interfaces::arguments();
    println!("| Input | Size | Worker, kind | {TITLES} |\n|---|---|---|---|---|---|---|");
    for bytes in [2_000_000, 20_000_000] {
        for shape in Shape::ALL {
            let mut folder = None;
            for (worker, kind) in [("mock", "extract"), ("excerpt", "extract"), ("mock", "translate")] {
                let row = format!("| {shape:?} | {} MB | {worker}, {kind} |", bytes / 1_000_000);
                if wanted.iter().all(|word| row.contains(word)) {
                    let folder = folder.get_or_insert_with(|| folder_of(shape, bytes));
                    let task = json!({ "instruction": INSTRUCTION, "kind": kind, "files": ["."] });
                    println!("{row} {} |", Job::new(worker, NO_LIMITS, folder.path(), task).measure());
                }
            }
        }
    }
}

fn folder_of(shape: Shape, bytes: usize) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in shape.files(bytes) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}
