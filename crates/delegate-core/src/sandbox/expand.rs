//! Turns files, folders and globs into a list of allowed files. It reads none of them.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use ignore::WalkBuilder;

use super::open::not_a_file;
use super::{AllowedPath, Sandbox, unreadable};
use crate::settings::expand_home;
use crate::{Code, Error, Result, SkipReason, Skipped};

/// One allowed file.
#[derive(Clone, Debug)]
pub struct Found {
    /// Its path with `/` between names, relative to the workspace if it lies there.
    pub name: String,
    /// Its checked path.
    pub path: AllowedPath,
    /// Its size when it was listed.
    pub bytes: u64,
    /// Whether the caller named it, as opposed to a folder or glob that holds it.
    pub is_named: bool,
}

/// What some files, folders and globs come to.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// Each file once, in the order given and then by name.
    pub files: Vec<Found>,
    /// What was found and cannot be used.
    pub skipped: Vec<Skipped>,
}

impl Sandbox {
    /// Lists the files that `patterns` name. Folders and globs honour ignore files and leave out
    /// hidden ones. A named path that cannot be used is an error, and so is passing `max_files`.
    pub fn list(&self, workspace: &Path, patterns: &[String], max_files: usize) -> Result<Listing> {
        let mut lister = self.lister(workspace, max_files, Some(HashMap::new()));
        patterns.iter().try_for_each(|pattern| lister.add(pattern))?;
        Ok(lister.listing)
    }

    /// Lists one folder as [`list`](Self::list) would, but gives a file that links lead to under each of its names.
    pub fn list_every_name(&self, folder: &AllowedPath, max_files: usize) -> Result<Listing> {
        let mut lister = self.lister(folder.as_path(), max_files, None);
        lister.walk(folder, "", None, None)?;
        Ok(lister.listing)
    }

    fn lister<'a>(&'a self, workspace: &'a Path, max_files: usize, positions: Option<Positions>) -> Lister<'a> {
        let real_workspace = self.real_workspace(workspace);
        Lister { sandbox: self, workspace, real_workspace, max_files, listing: Listing::default(), positions }
    }
}

type Positions = HashMap<AllowedPath, usize>;

struct Lister<'a> {
    sandbox: &'a Sandbox,
    workspace: &'a Path,
    real_workspace: Option<PathBuf>,
    max_files: usize,
    listing: Listing,
    /// Where each file is in the listing, if it is to be there only once.
    positions: Option<Positions>,
}

impl Lister<'_> {
    fn add(&mut self, pattern: &str) -> Result<()> {
        if pattern.trim().is_empty() {
            return Err(Error::refused(
                Code::InvalidArgument,
                "A path is empty.",
                "Leave it out, or write `.` for the workspace.",
            ));
        }
        let path = Path::new(pattern);
        // A file may really be called `[id].tsx`, so the literal reading comes first.
        let allowed = match (self.sandbox.resolve(self.workspace, path), self.split_glob(path)) {
            (Ok(allowed), _) => allowed,
            (Err(_), Some((base, glob))) => return self.add_glob(pattern, &base, &glob),
            (Err(error), None) => return Err(error),
        };
        let name = self.name_of(path, &allowed);
        let metadata = fs::metadata(allowed.as_path()).map_err(|error| unreadable(path, &error))?;
        if metadata.is_file() {
            return self.push(Found { name, path: allowed, bytes: metadata.len(), is_named: true });
        }
        if !metadata.is_dir() {
            return Err(not_a_file(pattern));
        }
        if self.walk(&allowed, &name, None, None)? == 0 {
            self.skip(pattern.to_owned(), SkipReason::NoFiles);
        }
        Ok(())
    }

    fn add_glob(&mut self, pattern: &str, base: &Path, glob: &str) -> Result<()> {
        let folder = self.sandbox.resolve(self.workspace, base)?;
        let matcher = GlobBuilder::new(glob).literal_separator(true).case_insensitive(cfg!(windows)).build();
        let matcher = matcher.map_err(|error| {
            let message = format!("{pattern} is neither a file nor a valid glob: {}.", error.kind());
            Error::refused(Code::InvalidArgument, message, "Correct the pattern.")
        })?;
        let depth = (!glob.contains("**")).then(|| glob.split('/').count());
        if self.walk(&folder, &self.name_of(base, &folder), Some(&matcher.compile_matcher()), depth)? == 0 {
            let action = "Check the pattern. It leaves out hidden and ignored files; name those one by one.";
            return Err(Error::refused(Code::NotFound, format!("{pattern} matches no file."), action));
        }
        Ok(())
    }

    /// Adds or skips each entry under `folder` that `glob` matches, and returns how many there were.
    fn walk(
        &mut self,
        folder: &AllowedPath,
        name: &str,
        glob: Option<&GlobMatcher>,
        depth: Option<usize>,
    ) -> Result<usize> {
        let folder = folder.as_path();
        // Inside a repository, ignore files above it do not apply. Outside one, they all do.
        let in_repository = folder.ancestors().any(|above| above.join(".git").exists());
        let mut walk = WalkBuilder::new(folder);
        walk.require_git(in_repository).git_global(false).max_depth(depth).sort_by_file_name(Ord::cmp);
        // An ignore file's `!` line would otherwise bring hidden files back.
        walk.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let name_below = |path: &Path| slashed(&Path::new(name).join(path.strip_prefix(folder).unwrap_or(path)));
        let mut entries = 0;
        for entry in walk.build() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) if error.io_error().is_none() => continue,
                Err(error) => {
                    entries += 1;
                    self.skip(name_below(path_of(&error).unwrap_or(folder)), SkipReason::Unreadable);
                    continue;
                }
            };
            let relative = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            if entry.file_type().is_some_and(|kind| kind.is_dir()) || glob.is_some_and(|glob| !glob.is_match(relative))
            {
                continue;
            }
            entries += 1;
            let name = name_below(entry.path());
            match self.check_entry(entry) {
                Ok((path, bytes)) => self.push(Found { name, path, bytes, is_named: false })?,
                Err(reason) => self.skip(name, reason),
            }
        }
        Ok(entries)
    }

    fn check_entry(&self, entry: ignore::DirEntry) -> Result<(AllowedPath, u64), SkipReason> {
        let path = if entry.path_is_symlink() {
            self.sandbox.resolve(self.workspace, entry.path()).map_err(|error| match error.code {
                Code::NotFound => SkipReason::NotAFile,
                code => SkipReason::from(code),
            })?
        } else if self.sandbox.hides(entry.path()) {
            return Err(SkipReason::Secret);
        } else {
            AllowedPath(entry.into_path())
        };
        match fs::metadata(path.as_path()) {
            Ok(metadata) if metadata.is_file() => Ok((path, metadata.len())),
            Ok(metadata) if metadata.is_dir() => Err(SkipReason::LinkedFolder),
            Ok(_) => Err(SkipReason::NotAFile),
            Err(_) => Err(SkipReason::Unreadable),
        }
    }

    fn push(&mut self, found: Found) -> Result<()> {
        let files = &mut self.listing.files;
        if let Some(&position) = self.positions.as_ref().and_then(|positions| positions.get(&found.path)) {
            files[position].is_named |= found.is_named;
        } else if files.len() < self.max_files {
            if let Some(positions) = &mut self.positions {
                positions.insert(found.path.clone(), files.len());
            }
            files.push(found);
        } else {
            let message = format!("The sources are more than {} files (max_files).", self.max_files);
            return Err(Error::refused(
                Code::InputTooLarge,
                message,
                "Name a subfolder, or a glob such as docs/**/*.md.",
            ));
        }
        Ok(())
    }

    fn skip(&mut self, source: String, reason: SkipReason) {
        self.listing.skipped.push(Skipped { source, reason });
    }

    fn name_of(&self, given: &Path, allowed: &AllowedPath) -> String {
        let given = self.workspace.join(expand_home(given));
        let is_direct = !given.components().any(|name| name == Component::ParentDir);
        let relative = given.strip_prefix(self.workspace).ok().filter(|_| is_direct);
        let relative = relative.or_else(|| allowed.as_path().strip_prefix(self.real_workspace.as_ref()?).ok());
        slashed(relative.unwrap_or_else(|| dunce::simplified(if is_direct { &given } else { allowed.as_path() })))
    }

    /// A path with a wildcard, as the folder before the first one and the glob from there on.
    fn split_glob(&self, path: &Path) -> Option<(PathBuf, String)> {
        let mut base = PathBuf::new();
        for name in path.components() {
            let is_wild =
                matches!(name, Component::Normal(name) if name.to_string_lossy().contains(['*', '?', '[', '{']));
            if is_wild && self.sandbox.resolve(self.workspace, &base.join(name)).is_err() {
                return Some((base.clone(), slashed(path.strip_prefix(&base).ok()?)));
            }
            base.push(name);
        }
        None
    }
}

fn slashed(path: &Path) -> String {
    let path: PathBuf = path.components().filter(|name| *name != Component::CurDir).collect();
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn path_of(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => path_of(err),
        _ => None,
    }
}
