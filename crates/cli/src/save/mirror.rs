//! Gives each translated file the place under `--out` that its source has under the folder that was named.

use std::collections::HashMap;
use std::fs::{self, Permissions};
use std::path::{Path, PathBuf};

use delegate_core::sandbox::real_path;
use delegate_core::settings::expand_home;
use delegate_core::store::{OriginFile, StoredResult};
use delegate_core::{Content, Delegate, Outcome, Result};
use delegate_writer::Change;

use super::gate::Gate;

/// The name for text that came from no file.
const TEXT_FILE: &str = "text.md";

/// Where the new text of each of a task's sources goes.
pub struct Layout<'a> {
    workspace: &'a Path,
    out: &'a Path,
    /// The folder that `out` mirrors. `None` if `out` is the one file.
    base: Option<PathBuf>,
}

impl<'a> Layout<'a> {
    pub fn new(workspace: &'a Path, named: &[String], sources: &[&str], out: &'a Path, is_folder: bool) -> Self {
        let named: Vec<_> = named.iter().map(|path| workspace.join(expand_home(path.as_ref()))).collect();
        let is_tree = is_folder || named.iter().any(|path| path.is_dir() || is_glob(path, workspace));
        Self { workspace, base: is_tree.then(|| base(workspace, sources, &named)), out }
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

/// The changes that save a translation or a rewrite, and the rest of that result. `text` is the task's own.
pub fn changes(
    delegate: &Delegate,
    gate: &Gate,
    stored: StoredResult,
    text: Option<&str>,
    out: &Path,
    is_folder: bool,
) -> Result<(Vec<Change>, Outcome)> {
    let origin = stored.origin.clone();
    let (exported, mut outcome) = delegate.export_with(stored, text)?;
    let names: Vec<_> = origin.files.iter().map(|file| file.name.as_str()).collect();
    let layout = Layout::new(Path::new(&origin.workspace), &origin.named, &names, out, is_folder || exported.len() > 1);

    let sources: HashMap<_, _> = origin.files.iter().map(|file| (file.name.as_str(), file)).collect();
    let mut changes = Vec::new();
    for mut file in exported {
        let source = sources.get(file.source.as_str()).copied();
        let name = source.map(|source| source.name.as_str());
        let permit = gate.permit(layout.place(name, file.is_converted), Content::TextOf(name))?;
        if file.has_failed && permit.earlier().is_some_and(|earlier| earlier != file.bytes) {
            outcome.notes.push(format!("All of {} failed, so its earlier file was not replaced.", file.source));
            continue;
        }
        if let Some(earlier) = permit.earlier().and_then(|bytes| str::from_utf8(bytes).ok())
            && earlier.contains("<a id=")
            && let Some(source) = source.and_then(|source| regular_file(&source.path))
        {
            file.keep_anchors(&String::from_utf8_lossy(&source), earlier);
        }
        let bytes = if source.is_some() { file.bytes } else { permit.encode(file.bytes) };
        changes.push(permit.write(bytes, permissions(source))?);
    }
    Ok((changes, outcome))
}

fn regular_file(path: &Path) -> Option<Vec<u8>> {
    fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file).and_then(|_| fs::read(path).ok())
}

/// A file with secrets is as private as the source that they came from.
pub(super) fn permissions<'a>(sources: impl IntoIterator<Item = &'a OriginFile>) -> Option<Permissions> {
    let with_secrets = sources.into_iter().find(|source| cfg!(unix) && source.redacted > 0)?;
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut permissions = fs::metadata(&with_secrets.path).ok()?.permissions();
    // Its owner must be able to replace it, even if the source is read-only.
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        permissions.set_mode(permissions.mode() & 0o777 | 0o200);
    }
    Some(permissions)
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
