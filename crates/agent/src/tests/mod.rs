//! The copy, the guard and `apply` together, on real files. The tests play CodeBuddy's part.

mod applying;
mod copying;
mod guarding;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use delegate_backend_mock::Mock;
use delegate_core::store::{Origin, new_id};
use delegate_core::{Delegate, Settings, Store};
use serde_json::json;
use tempfile::TempDir;

use crate::folder::Folder;
use crate::guard::Guard;
use crate::scratch::ScratchFolder;
use crate::{Access, AgentResult, PatchState, PatchSummary, Scratch, records};

/// A project with edit access, a folder outside it, and a store.
struct World {
    base: PathBuf,
    project: PathBuf,
    delegate: Delegate,
    _folder: TempDir,
}

fn token(filler: &str) -> String {
    format!("ghp_{}", filler.repeat(36))
}

impl World {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let base = dunce::canonicalize(folder.path()).unwrap();
        let project = base.join("project");
        fs::create_dir(&project).unwrap();
        fs::create_dir(base.join("outside")).unwrap();
        fs::write(base.join("outside/canary.txt"), "CANARY").unwrap();
        Self { delegate: delegate_with(&base, &[(&project, Access::Edit)]), base, project, _folder: folder }
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.project.join(name)).unwrap()
    }

    fn guard(&self, access: Access) -> Guard {
        self.guard_with(access, None)
    }

    fn guard_with(&self, access: Access, encoding: Option<&str>) -> Guard {
        let source = Folder::granted(&self.delegate, &self.project, access).unwrap();
        let folder = ScratchFolder::new(self.delegate.store()).unwrap();
        Guard::new(
            Scratch::fill(folder, source, self.delegate.loader(delegate_core::Kind::CodeDraft, encoding).unwrap(), 1)
                .unwrap(),
            access,
        )
    }

    /// Stores the patch of a task that writes these files, and returns its id.
    fn patch(&self, files: &[(&str, &str)]) -> String {
        let mut guard = self.guard(Access::Edit);
        files.iter().for_each(|(name, text)| write_in_copy(&mut guard, name, text).unwrap());
        self.store(&guard)
    }

    fn store(&self, guard: &Guard) -> String {
        let collected = guard.collect();
        assert_eq!(collected.withheld, []);
        let summary = PatchSummary { state: PatchState::Unapplied, files: collected.changes, diff: collected.diff };
        let mut result = AgentResult { cwd: self.project.clone(), patch: Some(summary), ..AgentResult::default() };
        result.outcome.id = Some(new_id("r").unwrap());
        let (store, patch) = (self.delegate.store(), Some(&collected.patch));
        store
            .with(&records::TABLES)
            .unwrap()
            .write(|transaction| records::end(transaction, &Origin::default(), &result, patch, None))
            .unwrap();
        result.id().to_owned()
    }
}

/// A handle on the world's store, with these roots and grants.
fn delegate_with(base: &Path, grants: &[(&Path, Access)]) -> Delegate {
    let settings =
        Settings { allowed_roots: grants.iter().map(|(root, _)| root.to_path_buf()).collect(), ..Settings::default() };
    let agent_grants = grants.iter().map(|(root, level)| (root.to_path_buf(), *level)).collect();
    let settings = settings.with_feature(&crate::AgentSettings { agent_grants, ..Default::default() });
    let store = Store::open(&base.join("state")).unwrap();
    Delegate::builder(Mock::default()).settings(settings).store(store).build().unwrap()
}

fn write_in_copy(guard: &mut Guard, name: &str, text: &str) -> Result<(), String> {
    guard.approve("Write", &json!({ "file_path": name, "content": text }))?;
    let path = guard.scratch.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
    Ok(())
}

/// Every entry under a folder, with each file's bytes.
fn snapshot(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.file_type().unwrap().is_dir() {
            all.extend(snapshot(&entry.path()).into_iter().map(|(below, bytes)| (format!("{name}/{below}"), bytes)));
            all.insert(format!("{name}/"), Vec::new());
        } else {
            all.insert(name, fs::read(entry.path()).unwrap_or_default());
        }
    }
    all
}
