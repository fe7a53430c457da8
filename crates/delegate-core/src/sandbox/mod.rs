//! The path sandbox: the only way from a path to text that a worker may see.
//!
//! A path is resolved to its real form and checked, and then opened one name at a time from its
//! root's handle with links turned off. So a link that is swapped in after the check makes the open
//! fail, where it would otherwise lead outside the root or to a protected file within it.
//!
//! It does not protect against hard links or mounts inside a root.

mod expand;
mod generated;
mod ignores;
mod open;
mod protected;
mod walk;
mod windows;

use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

pub use expand::{Ignored, ListedFile, Listing};
pub use open::Opener;
pub use protected::is_protected;
use windows::Spelling;
pub use windows::is_windows_device;

use crate::settings::expand_home;
use crate::{Code, Error, Hint, Paths, Result, Settings};

/// The authority to read under some folders.
#[derive(Clone, Debug)]
pub struct Sandbox {
    /// Real paths, shortest first.
    roots: Vec<PathBuf>,
    /// The roots as they were given, which may name a network share in another way than its real path does.
    given_roots: Vec<PathBuf>,
    /// Our own settings and state, as real paths in lower case.
    own_files: Vec<PathBuf>,
}

/// A real path that the sandbox has checked. Only the sandbox makes these.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AllowedPath(PathBuf);

impl AllowedPath {
    /// The path, with no link in it.
    pub fn as_path(&self) -> &Path {
        &self.0
    }
}

impl Sandbox {
    /// A sandbox over `roots`, which keeps `own_files` out of reach. A root that does not exist allows nothing.
    pub(crate) fn new<'a>(roots: &[PathBuf], own_files: impl Iterator<Item = &'a Path>) -> Self {
        let given_roots: Vec<_> = roots.iter().map(|root| expand_home(root)).collect();
        let mut roots: Vec<_> = given_roots.iter().filter_map(|root| fs::canonicalize(root).ok()).collect();
        roots.sort_by_key(|root| root.as_os_str().len());
        let own_files = own_files.map(|path| lower_case(&nearest_real(path).0)).collect();
        Self { roots, given_roots, own_files }
    }

    /// The sandbox that a [`Delegate`](crate::Delegate) with these settings would have, without opening its store.
    pub fn from_settings(settings: &Settings, paths: &Paths) -> Self {
        Self::new(&settings.allowed_roots, [&*paths.config, &paths.state_dir].into_iter())
    }

    /// Checks a path, which is absolute or relative to `workspace`, and must exist.
    pub fn resolve(&self, workspace: &Path, path: &Path) -> Result<AllowedPath> {
        let (allowed, missing) = self.check(workspace, path)?;
        missing.map_or(Ok(allowed), |error| Err(unreadable(path, &error)))
    }

    /// Checks that a path is allowed, or would be if it existed.
    pub fn permits(&self, workspace: &Path, path: &Path) -> Result<AllowedPath> {
        self.check(workspace, path).map(|(allowed, _)| allowed)
    }

    /// Whether a path exists is told only once it is known to be allowed.
    fn check(&self, workspace: &Path, path: &Path) -> Result<(AllowedPath, Option<io::Error>)> {
        let given = workspace.join(expand_home(path));
        self.check_spelling(&given)?;
        if is_protected(&given) {
            return Err(protected(path));
        }
        let (real, missing) = nearest_real(&given);
        if self.hides(&real) {
            return Err(protected(path));
        }
        if self.root_of(&real).is_none() {
            let folder = folder_to_allow(&self.real_workspace(workspace).unwrap_or_default(), &real);
            return Err(not_allowed(path, folder, missing.is_none()));
        }
        Ok((AllowedPath(real), missing))
    }

    /// On Windows, refuses what must not even be looked up: a device, a stream, a share outside the
    /// roots, and a link that leads to one.
    pub fn check_spelling(&self, path: &Path) -> Result<()> {
        if !cfg!(windows) {
            return Ok(());
        }
        windows::check_each_link(path, |path| self.check_one_spelling(path))
    }

    fn check_one_spelling(&self, path: &Path) -> Result<()> {
        let spelling = |path: &Path| Spelling::of(&path.to_string_lossy());
        let mut roots = self.roots.iter().chain(&self.given_roots);
        match spelling(path) {
            Spelling::NotAFile => Err(open::not_a_file(&path.to_string_lossy())),
            remote @ Spelling::Remote(_) if !roots.any(|root| remote.is_under(&spelling(root))) => {
                Err(not_allowed(path, Some("DIR".into()), false))
            }
            _ => Ok(()),
        }
    }

    fn real_workspace(&self, workspace: &Path) -> Option<PathBuf> {
        self.check_spelling(workspace).ok().and_then(|()| fs::canonicalize(workspace).ok())
    }

    fn root_of(&self, real: &Path) -> Option<&Path> {
        self.roots.iter().map(PathBuf::as_path).find(|root| real.starts_with(root))
    }

    /// Whether nothing but its own name can hide a file in this folder, which is quicker to check.
    fn hides_only_by_name(&self, folder: &Path) -> bool {
        let lower = lower_case(folder);
        let is_near_own = |own: &PathBuf| lower.starts_with(own) || own.parent() == Some(&lower);
        !protected::may_hide_its_files(folder) && !self.own_files.iter().any(is_near_own)
    }

    fn hides(&self, real: &Path) -> bool {
        let lower = lower_case(real);
        is_protected(real) || self.own_files.iter().any(|own| lower.starts_with(own))
    }
}

fn not_allowed(path: &Path, folder: Option<PathBuf>, is_worth_asking: bool) -> Error {
    let refused = |action| {
        Error::refused(Code::PathNotAllowed, format!("{} is outside the allowed roots.", path.display()), action)
    };
    let Some(folder) = folder else {
        return refused("Do the work yourself, or ask the user to move it into an allowed folder.".to_owned());
    };
    refused(format!("Do the work yourself, or ask the user to allow {}.", folder.display()))
        .hint(Hint::AllowFolder { folder, is_worth_asking })
}

/// The folder that a user would add as a root to allow `real`: the workspace if that holds it, else its own.
pub fn folder_to_allow(workspace: &Path, real: &Path) -> Option<PathBuf> {
    let workspace = fs::canonicalize(workspace).ok().filter(|workspace| real.starts_with(workspace));
    let own_folder = real.ancestors().find(|folder| folder.is_dir());
    workspace.as_deref().into_iter().chain(own_folder).find_map(|folder| check_root(folder).ok())
}

/// The real path of a folder that may be a root. The home folder and anything above it may not.
pub fn check_root(folder: &Path) -> Result<PathBuf> {
    let shown = folder.display();
    let real = fs::canonicalize(expand_home(folder)).ok().filter(|real| real.is_dir()).ok_or_else(|| {
        Error::refused(Code::NotFound, format!("{shown} is not a folder."), "Name a folder that exists.")
    })?;
    let home = env::home_dir().map(|home| nearest_real(&home).0);
    if real.parent().is_none() || home.is_some_and(|home| home.starts_with(&real)) {
        let message = format!("{shown} is the home folder, a folder above it or a whole drive.");
        return Err(Error::refused(Code::RootTooBroad, message, "Name the project's own folder."));
    }
    if protected::is_private_folder(&real) {
        return Err(protected(folder));
    }
    Ok(dunce::simplified(&real).to_owned())
}

/// An absolute path with its links followed, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    dunce::simplified(&nearest_real(path).0).to_owned()
}

/// The real form of a path or, with the reason, what it would be if the path existed.
fn nearest_real(path: &Path) -> (PathBuf, Option<io::Error>) {
    let error = match fs::canonicalize(path) {
        Ok(real) => return (real, None),
        Err(error) => error,
    };
    let existing = path.ancestors().skip(1).find_map(|folder| Some((fs::canonicalize(folder).ok()?, folder)));
    let Some((mut real, folder)) = existing else { return (path.to_owned(), Some(error)) };
    for name in path.components().skip(folder.components().count()) {
        if name == Component::ParentDir {
            real.pop();
        } else {
            real.push(name);
        }
    }
    (real, Some(error))
}

fn lower_case(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}

fn protected(path: &Path) -> Error {
    let message = format!("{} holds credentials or private settings, which are never sent.", path.display());
    Error::refused(Code::ProtectedPath, message, "Leave it out, or do the work yourself.")
}

pub(crate) fn unreadable(path: &Path, error: &io::Error) -> Error {
    if error.kind() == io::ErrorKind::NotFound {
        let action = "Check the path. A relative one starts at the workspace.";
        return Error::refused(Code::NotFound, format!("{} does not exist.", path.display()), action);
    }
    let message = format!("{} could not be read: {error}.", path.display());
    Error::refused(Code::Unreadable, message, "Check its permissions, or leave it out.")
        .caused_by(io::Error::from(error.kind()))
}
