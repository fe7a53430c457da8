//! Gives each translated file the place under `--out` that its source has under the folder that was named.

use std::collections::HashMap;
use std::fs::{self, Permissions};
use std::path::{Path, PathBuf};

use delegate_core::sandbox::real_path;
use delegate_core::settings::expand_home;
use delegate_core::store::StoredResult;
use delegate_core::{Code, Delegate, Error, Outcome, Result};

use super::writer::NewFile;

/// The name for text that came from no file.
const TEXT_FILE: &str = "text.md";

/// Where the new text of each of a task's sources goes.
pub struct Layout<'a> {
    workspace: &'a Path,
    named: Vec<PathBuf>,
    out: &'a Path,
    /// The folder that `out` mirrors. `None` if `out` is the one file.
    base: Option<PathBuf>,
}

impl<'a> Layout<'a> {
    pub fn new(workspace: &'a Path, named: &[String], sources: &[&str], out: &'a Path, is_folder: bool) -> Self {
        let named: Vec<_> = named.iter().map(|path| workspace.join(expand_home(path.as_ref()))).collect();
        let is_tree = is_folder || named.iter().any(|path| path.is_dir() || is_glob(path, workspace));
        Self { workspace, base: is_tree.then(|| base(workspace, sources, &named)), named, out }
    }

    /// `source` is `None` for text that came from no file.
    pub fn place(&self, source: Option<&str>, is_converted: bool) -> PathBuf {
        let mut path = self.out.to_owned();
        if let Some(base) = &self.base {
            let listed = source.map(|source| listed_at(self.workspace, source));
            path.push(listed.as_ref().and_then(|path| path.strip_prefix(base).ok()).unwrap_or(Path::new(TEXT_FILE)));
        }
        if is_converted && path.extension() == Path::new(source.unwrap_or_default()).extension() {
            path.add_extension("md");
        }
        path
    }
}

pub fn files(
    delegate: &Delegate,
    stored: StoredResult,
    out: &Path,
    is_folder: bool,
    may_replace: bool,
) -> Result<(Vec<NewFile>, Outcome)> {
    let mut without_text = stored.clone();
    (without_text.outcome.answer, without_text.outcome.outputs) = Default::default();
    let origin = &without_text.origin;
    let (exported, mut outcome) = delegate.export(stored)?;
    let workspace = Path::new(&origin.workspace);
    let names: Vec<_> = origin.files.iter().map(|file| file.name.as_str()).collect();
    let layout = Layout::new(workspace, &origin.named, &names, out, is_folder || exported.len() > 1);

    let sources: HashMap<_, _> = origin.files.iter().map(|file| (file.name.as_str(), file)).collect();
    let sources_by_path: HashMap<_, _> = origin.files.iter().map(|file| (real_path(&file.path), file)).collect();
    let mut files = Vec::new();
    for mut file in exported {
        let source = sources.get(file.source.as_str());
        let path = layout.place(source.map(|source| source.name.as_str()), file.is_converted);
        let earlier = may_replace.then(|| regular_file(&path)).flatten();
        if file.has_failed && earlier.as_ref().is_some_and(|earlier| *earlier != file.bytes) {
            outcome.notes.push(format!("All of {} failed, so its earlier file was not replaced.", file.source));
            continue;
        }
        if let Some(earlier) = earlier.and_then(|bytes| String::from_utf8(bytes).ok())
            && earlier.contains("<a id=")
            && let Some(source) = source.and_then(|source| regular_file(&source.path))
        {
            file.keep_anchors(&String::from_utf8_lossy(&source), &earlier);
        }
        if let Some(replaced) = sources_by_path.get(&path) {
            let is_whole = layout.named.iter().all(|path| path.exists() || is_glob(path, workspace));
            if !is_whole || replaced.name != file.source || delegate.source(&without_text, &replaced.name)?.changed {
                return Err(would_lose_text(&replaced.name));
            }
        }
        let permissions = source.filter(|source| source.redacted > 0).and_then(|source| permissions(&source.path));
        files.push(NewFile { path, bytes: file.bytes, permissions });
    }
    Ok((files, outcome))
}

fn regular_file(path: &Path) -> Option<Vec<u8>> {
    fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file).and_then(|_| fs::read(path).ok())
}

/// A file with secrets is as private as its source.
pub(super) fn permissions(source: &Path) -> Option<Permissions> {
    fs::metadata(source).ok().filter(|_| cfg!(unix)).map(|metadata| metadata.permissions())
}

fn is_glob(path: &Path, workspace: &Path) -> bool {
    path.strip_prefix(workspace).unwrap_or(path).to_string_lossy().contains(['*', '?', '[', '{']) && !path.exists()
}

/// Where a source was found. If it is a link, that is the link's place.
fn listed_at(workspace: &Path, name: &str) -> PathBuf {
    let path = workspace.join(name);
    real_path(path.parent().unwrap_or(&path)).join(path.file_name().unwrap_or_default())
}

/// The deepest folder that holds all that was named, and every source.
fn base(workspace: &Path, sources: &[&str], named: &[PathBuf]) -> PathBuf {
    let sources = sources.iter().filter_map(|name| Some(listed_at(workspace, name).parent()?.to_owned()));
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
