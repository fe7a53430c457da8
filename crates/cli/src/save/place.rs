//! Where a result may be written.

use std::path::{Component, Path, PathBuf};

use delegate_core::sandbox::{is_protected, real_path};
use delegate_core::settings::expand_home;
use delegate_core::{Code, Error, Paths, Result};
use delegate_writer::Problem;

use super::gate::not_written;

/// The real form of the path that the user typed, which must not lead through a link.
pub fn resolve(typed: &Path, paths: &Paths) -> Result<PathBuf> {
    let typed = expand_home(typed);
    let refuse = |path: &Path, problem| not_written(delegate_writer::Error { path: path.to_owned(), problem });
    let current = std::env::current_dir().map_err(|error| refuse(&typed, Problem::Io(error)))?;
    let home = std::env::home_dir().unwrap_or_default();
    let mut path = real_path(&current);
    for name in typed.components() {
        // Windows would take these for a stream of another file, or for a device.
        if cfg!(windows) && matches!(name, Component::Normal(name) if name.to_string_lossy().contains(':')) {
            return Err(refuse(&typed, Problem::NotAFile));
        }
        path.push(name);
        // The system's own links, such as /tmp on macOS, lead nowhere unexpected.
        let is_the_systems =
            (path.parent().and_then(Path::parent).is_none() || home.starts_with(&path)) && path.is_dir();
        if path.is_symlink() && !is_the_systems {
            return Err(refuse(&path, Problem::Link));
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
