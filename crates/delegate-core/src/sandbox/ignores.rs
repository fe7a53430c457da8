//! The rules that leave files out of a folder: ignore files, as git and ripgrep read them, and a task's own globs.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use cap_fs_ext::OpenOptionsSyncExt;
use cap_std::fs::{File, OpenOptions};
use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::Sandbox;
use crate::{Code, Error, Result};

const MAX_IGNORE_FILE_BYTES: u64 = 1 << 20;

/// The rules in force in one folder. In each list the last that matches decides.
#[derive(Clone, Default)]
pub(super) struct Ignores {
    /// From `.ignore` files, which overrule git's.
    own: Vec<Rc<Gitignore>>,
    git: Vec<Rc<Gitignore>>,
}

impl Ignores {
    /// The rules that the user and the folders above `folder` lay down for it.
    pub fn above(sandbox: &Sandbox, folder: &Path) -> Result<Self> {
        let mut ignores = Self::default();
        let has = |folder: &Path, name: &str| fs::symlink_metadata(folder.join(name)).is_ok();
        // Inside a repository, git's ignore files above it do not apply. Outside one, they all do.
        let repository = folder.ancestors().find(|above| has(above, ".git"));
        if repository.is_none() {
            ignores.git.extend(global_rules(sandbox, folder)?);
        }
        let folders: Vec<_> = folder.ancestors().skip(1).collect();
        for above in folders.into_iter().rev() {
            let is_in_reach = repository.is_none_or(|root| above.starts_with(root));
            ignores.enter(sandbox, above, |name| (is_in_reach || name == ".ignore") && has(above, name))?;
        }
        Ok(ignores)
    }

    /// Adds the rules of a folder, which `has` entries of some names.
    pub fn enter(&mut self, sandbox: &Sandbox, folder: &Path, has: impl Fn(&str) -> bool) -> Result<()> {
        if has(".git") {
            self.git = Vec::from_iter(global_rules(sandbox, folder)?);
            self.git.extend(rules(sandbox, folder, &git_folder(sandbox, folder).join("info").join("exclude"))?);
        }
        for (name, list) in [(".gitignore", &mut self.git), (".ignore", &mut self.own)] {
            if has(name) {
                list.extend(rules(sandbox, folder, &folder.join(name))?);
            }
        }
        Ok(())
    }

    pub fn leaves_out(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.git.iter().chain(&self.own).rev().map(|rules| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

fn global_rules(sandbox: &Sandbox, root: &Path) -> Result<Option<Rc<Gitignore>>> {
    gitconfig_excludes_path().map_or(Ok(None), |file| rules(sandbox, root, &file))
}

/// In a linked worktree `.git` is a file, which leads to a folder that leads to the repository's own.
fn git_folder(sandbox: &Sandbox, root: &Path) -> PathBuf {
    let text_of = |file: PathBuf| read(sandbox, &file).ok().flatten();
    let linked = text_of(root.join(".git")).and_then(|text| Some(root.join(text.strip_prefix("gitdir:")?.trim())));
    let Some(linked) = linked else { return root.join(".git") };
    text_of(linked.join("commondir")).map_or_else(|| linked.clone(), |common| linked.join(common.trim()))
}

/// Rules that cannot be read refuse the task, since they may be what keeps a private file from being sent.
fn rules(sandbox: &Sandbox, root: &Path, file: &Path) -> Result<Option<Rc<Gitignore>>> {
    let unusable = |code, problem: String| {
        let message = format!("The ignore file {} cannot be used: {problem}.", dunce::simplified(file).display());
        Error::refused(code, message, "Mend or remove it, or name the files one by one.")
    };
    let text = read(sandbox, file).map_err(|error| match error.kind() {
        io::ErrorKind::FileTooLarge => unusable(Code::InputTooLarge, "it is over 1 MiB".to_owned()),
        _ => unusable(Code::Unreadable, error.to_string()),
    })?;
    let Some(text) = text else { return Ok(None) };
    let mut builder = GitignoreBuilder::new(root);
    for line in text.lines() {
        // Git too passes over a line that is not a valid glob.
        let _ = builder.add_line(None, line);
    }
    let rules = builder.build().map_err(|_| unusable(Code::InputTooLarge, "it has too many rules".to_owned()))?;
    Ok(Some(Rc::new(rules)))
}

/// `None` if there is no regular file: a pipe or a device holds no rules.
fn read(sandbox: &Sandbox, file: &Path) -> io::Result<Option<String>> {
    if sandbox.check_spelling(file).is_err() || !file.is_file() {
        return Ok(None);
    }
    let opened =
        File::open_ambient_with(file, OpenOptions::new().read(true).nonblock(true), cap_std::ambient_authority())?;
    let mut bytes = Vec::new();
    if opened.take(MAX_IGNORE_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_IGNORE_FILE_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}

/// A task's `exclude` globs, which are written like the lines of an ignore file in the workspace.
pub(super) struct Excluded(Gitignore);

impl Excluded {
    pub fn new(workspace: &Path, globs: &[String]) -> Result<Self> {
        let invalid = |error: ignore::Error| {
            Error::refused(Code::InvalidArgument, format!("`exclude` is not valid: {error}."), "Correct the glob.")
        };
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false).case_insensitive(cfg!(windows)).map_err(invalid)?;
        for glob in globs {
            let path = Path::new(glob.trim());
            let line = match path.strip_prefix(workspace).or_else(|_| path.strip_prefix(".")) {
                Ok(relative) => format!("/{}", relative.display()),
                Err(_) => glob.trim().to_owned(),
            };
            builder.add_line(None, &line.replace(std::path::MAIN_SEPARATOR, "/")).map_err(invalid)?;
        }
        builder.build().map(Self).map_err(invalid)
    }

    /// `name` has `/` between its parts.
    pub fn has(&self, name: &str, is_folder: bool) -> bool {
        !self.0.is_empty() && self.0.matched(name.trim_start_matches('/'), is_folder).is_ignore()
    }

    /// Also looks at the folders between the workspace and `name`, as a walk would have on its way there.
    pub fn covers(&self, name: &str, is_folder: bool) -> bool {
        let mut folders = name.match_indices('/').map(|(end, _)| &name[..end]);
        let is_covered = Path::new(name).is_relative() && folders.any(|folder| self.has(folder, true));
        is_covered || (!name.is_empty() && self.has(name, is_folder))
    }
}
