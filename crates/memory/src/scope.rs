//! Which project a folder belongs to.

use std::path::{Path, PathBuf};
use std::{fs, io};

use delegate_core::files::{read_text, write_atomically};
use delegate_core::settings::{expand_home, named_scope};
use delegate_core::{Code, Error, Result};
use serde::Serialize;

use crate::entry::digest;
use crate::git::{Repository, if_present, normalised};

/// Inside the git directory, where no clone or checkout can put a file.
const BINDING: &str = "delegate-scope";

const MAX_NAME_BYTES: usize = 500;

/// The name under which a project's memory is kept. Two scopes share nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Scope {
    name: String,
    source: ScopeSource,
}

/// Where a scope's name came from, in the order in which they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ScopeSource {
    /// `DELEGATE_SCOPE`, or [`Scope::named`].
    Named,
    /// [`Scope::bind`].
    Binding,
    /// The `origin` remote.
    Origin,
    /// A hash of the repository's path or, outside one, the folder's.
    Path,
}

impl Scope {
    /// The scope that this process uses in `folder`.
    pub fn of(folder: &Path) -> Result<Self> {
        let folder = real_folder(folder)?;
        named_scope().map_or_else(|| Self::of_project(&folder), |name| Self::named(&name))
    }

    /// The scope with this name.
    pub fn named(name: &str) -> Result<Self> {
        let name = name.trim();
        if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
            let message = format!("A scope's name must be one line of 1 to {MAX_NAME_BYTES} bytes.");
            let action = format!("Correct the name, in DELEGATE_SCOPE or .git/{BINDING} if it came from there.");
            return Err(Error::refused(Code::InvalidArgument, message, action));
        }
        Ok(Self { name: name.to_owned(), source: ScopeSource::Named })
    }

    /// Gives the repository around `folder` and all its worktrees this scope. `None` takes the binding away.
    pub fn bind(folder: &Path, scope: Option<&Self>) -> Result<()> {
        let repository = Repository::around(&real_folder(folder)?).ok_or_else(|| {
            let message = format!("{} is not in a git repository.", folder.display());
            Error::refused(Code::NotFound, message, "Set DELEGATE_SCOPE instead.")
        })?;
        let file = repository.git_dir.join(BINDING);
        let changed = match scope {
            Some(scope) => write_atomically(&file, format!("{}\n", scope.name).as_bytes()),
            None if file.exists() => fs::remove_file(&file),
            None => Ok(()),
        };
        changed.map_err(|error| unusable(&file, &error))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where its name came from.
    pub fn source(&self) -> ScopeSource {
        self.source
    }

    /// The scope of a real path, whatever the environment says.
    pub(crate) fn of_project(folder: &Path) -> Result<Self> {
        let Some(repository) = Repository::around(folder) else { return Ok(Self::of_path(folder)) };
        let file = repository.git_dir.join(BINDING);
        let bound = if_present(&file).and_then(|bytes| read_text(&*bytes.unwrap_or_default()));
        let bound = bound.map_err(|error| unusable(&file, &error))?;
        if !bound.trim().is_empty() {
            return Ok(Self { source: ScopeSource::Binding, ..Self::named(&bound)? });
        }
        let origin = repository.origin().map_err(|error| unusable(&repository.git_dir.join("config"), &error))?;
        Ok(origin.and_then(|url| Self::of_origin(&url, &repository)).unwrap_or_else(|| Self::of_path(&repository.root)))
    }

    fn of_origin(url: &str, repository: &Repository) -> Option<Self> {
        let name = normalised(url).or_else(|| {
            let local = dunce::canonicalize(repository.root.join(url.trim_start_matches("file://"))).ok()?;
            Some(Self::of_path(local.parent().filter(|_| local.ends_with(".git")).unwrap_or(&local)).name)
        })?;
        Some(Self { name, source: ScopeSource::Origin })
    }

    fn of_path(folder: &Path) -> Self {
        // The debug form keeps apart names that are not Unicode.
        let path = folder.to_str().map_or_else(|| format!("{folder:?}"), str::to_owned);
        Self { name: format!("path-{:016x}", u128::from_be_bytes(digest([&*path])) >> 64), source: ScopeSource::Path }
    }
}

pub(crate) fn real_folder(folder: &Path) -> Result<PathBuf> {
    dunce::canonicalize(expand_home(folder)).ok().filter(|real| real.is_dir()).ok_or_else(|| {
        Error::refused(Code::NotFound, format!("{} is not a folder.", folder.display()), "Name the project's folder.")
    })
}

fn unusable(file: &Path, error: &io::Error) -> Error {
    Error::failed(Code::Io, format!("{} cannot be used: {error}.", file.display()), "Mend that file, and try again.")
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Disk(tempfile::TempDir);

    impl Disk {
        fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
            write_atomically(&self.0.path().join(name), contents.as_ref()).unwrap();
        }

        fn scope(&self, folder: &str) -> Scope {
            Scope::of_project(&real_folder(&self.0.path().join(folder)).unwrap()).unwrap()
        }
    }

    #[test]
    fn a_binding_beats_the_origin_which_beats_the_path_in_every_worktree() {
        let disk = Disk(tempfile::tempdir().unwrap());
        disk.write("shop/src/main.rs", "");
        disk.write("shop/.git/worktrees/fix/commondir", "../..\n");
        disk.write("fix/.git", "gitdir: ../shop/.git/worktrees/fix\r\n");
        let shared = || {
            assert_eq!([disk.scope("shop/src"), disk.scope("fix")], [disk.scope("shop"), disk.scope("shop")]);
            disk.scope("shop")
        };
        assert_eq!(shared().source, ScopeSource::Path);
        disk.write("shop/.git/config", b"[user]\nname = \xD5\xC5\n[remote \"origin\"]\nurl = https://u:pw@a.example/b");
        assert_eq!(shared().name, "a.example/b");
        Scope::bind(&disk.0.path().join("fix"), Some(&Scope::named("商店").unwrap())).unwrap();
        assert_eq!(shared(), Scope { name: "商店".into(), source: ScopeSource::Binding });
        disk.write("shop/.git/delegate-scope", b"\xFF\xFEa\0\r\0\n\0");
        assert_eq!(shared().name, "a");
        Scope::bind(&disk.0.path().join("shop"), None).unwrap();
        assert_eq!(shared().source, ScopeSource::Origin);
    }

    #[test]
    fn a_local_origin_is_the_folder_that_it_leads_to() {
        let disk = Disk(tempfile::tempdir().unwrap());
        for parent in ["a", "b"] {
            disk.write(&format!("{parent}/upstream/.git/config"), "");
            disk.write(&format!("{parent}/clone/.git/config"), "[remote \"origin\"]\nurl = ../upstream");
        }
        assert_eq!(disk.scope("a/clone").name, disk.scope("a/upstream").name);
        assert_ne!(disk.scope("a/clone").name, disk.scope("b/clone").name);
    }
}
