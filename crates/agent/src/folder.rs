//! The user's folder, and what a task may do in it. The guard and `apply` both ask here.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use delegate_core::display::{shell_word, source_name};
use delegate_core::sandbox::{AllowedPath, Sandbox};
use delegate_core::{Code, Delegate, Error, Hint, Result};

use crate::{Access, AgentSettings, names};

/// A folder in an allowed root, for which some access has been granted.
#[derive(Debug)]
pub(crate) struct Folder {
    pub sandbox: Sandbox,
    pub path: AllowedPath,
    roots: Vec<PathBuf>,
    settings: AgentSettings,
}

impl Folder {
    /// Checks `folder` against the roots and grants as they are now.
    pub fn granted(delegate: &Delegate, folder: &Path, access: Access) -> Result<Self> {
        let sandbox = delegate.sandbox();
        let path = sandbox.resolve(Path::new(""), folder).map_err(|mut error| {
            // A root alone would not be enough.
            if let Some(Hint::AllowFolder { folder, .. }) = error.hint.take().as_deref() {
                error.action = ask_for_grant(delegate, folder, access);
            }
            error
        })?;
        let shown = dunce::simplified(path.as_path());
        if !shown.is_dir() {
            let message = format!("{} is not a folder.", folder.display());
            return Err(Error::refused(Code::InvalidArgument, message, "Name a folder as `cwd`."));
        }
        let (roots, settings) =
            (delegate.settings().allowed_roots.clone(), delegate.settings().feature::<AgentSettings>()?);
        let (root, message) = match settings.grant_at(&roots, path.as_path()) {
            Some((_, level)) if level >= access => {
                return Ok(Self { sandbox, path, roots, settings });
            }
            Some((root, level)) => {
                (root, format!("{} grants {level} access, and this needs {access}.", root.display()))
            }
            None => (shown, format!("Agent tasks have no grant in {}.", shown.display())),
        };
        Err(Error::refused(crate::codes::ACCESS_NOT_GRANTED, message, ask_for_grant(delegate, root, access)))
    }

    /// The path as people and other programs write it.
    pub fn plain_path(&self) -> &Path {
        dunce::simplified(self.path.as_path())
    }

    /// Where the file with this name in the copy belongs.
    pub fn place_of(&self, name: &str) -> PathBuf {
        name.split('/').fold(self.path.as_path().to_owned(), |path, part| path.join(part))
    }

    /// Refuses unless a patch may replace the file `name` or, if it `is_new`, create it.
    pub fn check_destination(&self, name: &str, is_new: bool) -> Result<()> {
        let refuse = |code, problem: &str| {
            Err(Error::refused(code, format!("{} {problem}.", source_name(name)), "Run the task again."))
        };
        if !names::stays_inside(name) {
            return refuse(Code::PathNotAllowed, "is not a plain path inside the folder");
        }
        let place = self.place_of(name);
        let real = match self.sandbox.permits(Path::new(""), &place) {
            Err(error) if error.code == Code::ProtectedPath => {
                return refuse(Code::ProtectedPath, "is a name for credentials or private settings");
            }
            checked => checked.ok(),
        };
        if names::steers_agents(name) {
            return refuse(Code::ProtectedPath, "gives instructions or settings to agents");
        }
        let mut on_the_way = place.ancestors().take(name.split('/').count());
        if real.is_none_or(|real| real.as_path() != place) || on_the_way.any(Path::is_symlink) {
            return refuse(Code::PathNotAllowed, "is reached through a link, or under another spelling");
        }
        if self.settings.grant_at(&self.roots, &place).is_none_or(|(_, level)| level < Access::Edit) {
            return refuse(crate::codes::ACCESS_NOT_GRANTED, "lies in a root that grants only read access");
        }
        match (fs::symlink_metadata(&place), is_new) {
            (Ok(_), true) => refuse(Code::SourceChanged, "exists already, and was not in the task's copy"),
            (Ok(found), false) if !found.is_file() => refuse(Code::SourceChanged, "is no longer a file"),
            (Ok(found), false) if found.permissions().readonly() => refuse(Code::PathNotAllowed, "is read-only"),
            (Ok(_), false) => Ok(()),
            // Windows calls this "not found", as if the name were free.
            (Err(_), true) if place.ancestors().any(Path::is_file) => refuse(Code::Unreadable, "lies under a file"),
            (Err(error), _) if error.kind() != ErrorKind::NotFound => {
                refuse(Code::Unreadable, &format!("cannot be used: {error}"))
            }
            (Err(_), false) => refuse(Code::SourceChanged, "no longer exists"),
            (Err(_), true) => names::fault_in_new(name).map_or(Ok(()), |fault| refuse(Code::PathNotAllowed, fault)),
        }
    }
}

fn ask_for_grant(delegate: &Delegate, root: &Path, access: Access) -> String {
    let arguments = format!("roots add {} --agent {access}", shell_word(root));
    match delegate.paths() {
        Some(paths) => format!("Do the work yourself, or ask the user to run: {}", paths.settings_command(&arguments)),
        None => format!("Do the work yourself, or ask the user to grant {access} access to {}.", root.display()),
    }
}
