//! Gives each translated file the place under `--out` that its source has under the folder that was named.

use std::collections::HashMap;
use std::fs::{self, Permissions};
use std::path::{Path, PathBuf};

use delegate_core::sandbox::real_path;
use delegate_core::settings::expand_home;
use delegate_core::store::{Origin, StoredResult};
use delegate_core::{Code, Delegate, Error, Outcome, Result};

use super::writer::NewFile;

/// The name for text that came from no file.
const TEXT_FILE: &str = "text.md";

pub fn files(
    delegate: &Delegate,
    stored: StoredResult,
    out: &Path,
    is_folder: bool,
) -> Result<(Vec<NewFile>, Outcome)> {
    let mut without_text = stored.clone();
    (without_text.outcome.answer, without_text.outcome.outputs) = Default::default();
    let origin = &without_text.origin;
    let (exported, outcome) = delegate.export(stored)?;
    let workspace = Path::new(&origin.workspace);
    let named: Vec<_> = origin.named.iter().map(|path| workspace.join(expand_home(path.as_ref()))).collect();
    let is_tree = is_folder || exported.len() > 1 || named.iter().any(|path| path.is_dir() || is_glob(path, workspace));

    let sources: HashMap<_, _> = origin.files.iter().map(|file| (file.name.as_str(), file)).collect();
    let sources_by_path: HashMap<_, _> = origin.files.iter().map(|file| (real_path(&file.path), file)).collect();
    let base = base(origin, &named);
    let mut files = Vec::new();
    for file in exported {
        let source = sources.get(file.source.as_str());
        let listed = source.map(|source| listed_at(origin, &source.name));
        let within = listed.as_ref().and_then(|path| path.strip_prefix(&base).ok());
        let mut path = if is_tree { out.join(within.unwrap_or(Path::new(TEXT_FILE))) } else { out.to_owned() };
        if file.is_converted && (is_tree || path.extension() == Path::new(&file.source).extension()) {
            path.add_extension("md");
        }
        if let Some(replaced) = sources_by_path.get(&path) {
            let is_whole = named.iter().all(|path| path.exists() || is_glob(path, workspace));
            if !is_whole || replaced.name != file.source || delegate.source(&without_text, &replaced.name)?.changed {
                return Err(would_lose_text(&replaced.name));
            }
        }
        let permissions = source.filter(|source| source.redacted > 0).and_then(|source| permissions(&source.path));
        files.push(NewFile { path, bytes: file.bytes, permissions });
    }
    Ok((files, outcome))
}

/// A file with secrets is as private as its source.
pub(super) fn permissions(source: &Path) -> Option<Permissions> {
    fs::metadata(source).ok().filter(|_| cfg!(unix)).map(|metadata| metadata.permissions())
}

fn is_glob(path: &Path, workspace: &Path) -> bool {
    path.strip_prefix(workspace).unwrap_or(path).to_string_lossy().contains(['*', '?', '[', '{']) && !path.exists()
}

/// Where a source was found. If it is a link, that is the link's place.
fn listed_at(origin: &Origin, name: &str) -> PathBuf {
    let path = Path::new(&origin.workspace).join(name);
    real_path(path.parent().unwrap_or(&path)).join(path.file_name().unwrap_or_default())
}

/// The deepest folder that holds all that was named, and every source.
fn base(origin: &Origin, named: &[PathBuf]) -> PathBuf {
    let sources = origin.files.iter().filter_map(|file| Some(listed_at(origin, &file.name).parent()?.to_owned()));
    let named = named.iter().filter_map(|path| path.ancestors().find(|folder| folder.is_dir())).map(real_path);
    let shared = |mut base: PathBuf, folder: PathBuf| {
        while !folder.starts_with(&base) && base.pop() {}
        base
    };
    named.chain(sources).reduce(shared).unwrap_or_default()
}

fn would_lose_text(source: &str) -> Error {
    let message =
        format!("{source} has text that this result was not made from, which would be lost. Nothing was written.");
    Error::refused(Code::SourceChanged, message, "Run the task again on the whole file, or give --out another path.")
}
