//! Where a result may be written.

use std::fs::{self, Permissions};
use std::io;
use std::path::{Component, Path, PathBuf};

use delegate_core::sandbox::{is_protected, real_path};
use delegate_core::settings::expand_home;
use delegate_core::{Code, Error, Paths, Result};

/// The real form of the path that the user typed, which must not lead through a link.
pub fn resolve(typed: &Path, paths: &Paths) -> Result<PathBuf> {
    let typed = expand_home(typed);
    let current = std::env::current_dir().map_err(|error| not_written(&typed, &error))?;
    let home = std::env::home_dir().unwrap_or_default();
    let mut path = real_path(&current);
    for name in typed.components() {
        // Windows would take these for a stream of another file, or for a device.
        if cfg!(windows) && matches!(name, Component::Normal(name) if name.to_string_lossy().contains(':')) {
            return Err(not_a_file(&typed));
        }
        path.push(name);
        // The system's own links, such as /tmp on macOS, lead nowhere unexpected.
        let is_the_systems =
            (path.parent().and_then(Path::parent).is_none() || home.starts_with(&path)) && path.is_dir();
        if path.is_symlink() && !is_the_systems {
            return Err(through_a_link(&path));
        }
    }
    check_unprotected(&path, paths)?;
    let path = real_path(&path);
    check_unprotected(&path, paths)?;
    Ok(path)
}

pub fn check_unprotected(path: &Path, paths: &Paths) -> Result<()> {
    let lower_case = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    let is_ours = |own: &&PathBuf| lower_case(path).starts_with(lower_case(&real_path(own)));
    if is_protected(path) || [&paths.config, &paths.state_dir].iter().any(is_ours) {
        let message =
            format!("{} is a place for credentials or private settings. Nothing was written.", path.display());
        return Err(Error::refused(Code::ProtectedPath, message, "Give --out another path."));
    }
    Ok(())
}

/// Refuses a path where a file may not be put. Gives the permissions of the file that it would replace.
pub fn check_free(path: &Path, may_replace: bool) -> Result<Option<Permissions>> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(not_written(path, &error)),
        Ok(found) if found.is_symlink() => Err(through_a_link(path)),
        Ok(found) if !found.is_file() => Err(not_a_file(path)),
        Ok(found) if may_replace => Ok(Some(found.permissions())),
        Ok(_) => Err(Error::refused(
            Code::Conflict,
            format!("{} exists. Nothing was written.", path.display()),
            "Add --force to replace it, or give --out another path.",
        )),
    }
}

pub fn through_a_link(link: &Path) -> Error {
    let message = format!("{} is a link, and --out follows none. Nothing was written.", link.display());
    Error::refused(Code::PathNotAllowed, message, "Give --out a path with no link in it.")
}

fn not_a_file(path: &Path) -> Error {
    let message = format!("{} is not a regular file. Nothing was written.", path.display());
    Error::refused(Code::NotAFile, message, "Give --out another path.")
}

pub fn not_written(path: &Path, error: &io::Error) -> Error {
    let message = format!("{} could not be written: {error}. Nothing was changed.", path.display());
    Error::failed(Code::Io, message, "Check the folder's permissions and free space, or give --out another path.")
}
