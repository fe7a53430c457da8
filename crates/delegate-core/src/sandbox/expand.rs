//! Turns files, folders and globs into a list of allowed files.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use globset::{GlobBuilder, GlobMatcher};

use super::generated::is_generated;
use super::ignores::Excluded;
use super::open::not_a_file;
use super::walk::{Met, Walk};
use super::{AllowedPath, Sandbox, unreadable};
use crate::display::{counted, source_name};
use crate::settings::expand_home;
use crate::{Code, Error, Result, SkipReason, Skipped, Stop};

/// One allowed file.
#[derive(Clone, Debug)]
pub struct ListedFile {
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
    pub files: Vec<ListedFile>,
    /// What was found and cannot be used.
    pub skipped: Vec<Skipped>,
    /// What ignore files left out.
    pub ignored: Ignored,
}

/// The files and folders that ignore files left out. What is inside such a folder is not counted.
#[derive(Clone, Debug, Default)]
pub struct Ignored {
    /// How many there were.
    pub count: usize,
    examples: Vec<String>,
}

impl Ignored {
    fn add(&mut self, name: String) {
        self.count += 1;
        if self.examples.len() < 2 {
            self.examples.push(source_name(&name).to_string());
        }
    }

    /// A sentence that says what was left out and how to include it, if anything was.
    pub fn note(&self) -> Option<String> {
        let (count, examples) = (counted(self.count, "path"), self.examples.join(", "));
        let more = if self.count > self.examples.len() { ", …" } else { "" };
        (self.count > 0).then(|| format!("Ignore files left out {count} ({examples}{more}). Name one to include it."))
    }
}

impl Sandbox {
    /// Lists the files that `patterns` name, without those that the globs `exclude` match. Folders and globs
    /// honour ignore files and leave out hidden and generated ones. A named path that cannot be used is an
    /// error, and so is passing `max_files`.
    pub fn list(
        &self,
        workspace: &Path,
        patterns: &[String],
        exclude: &[String],
        max_files: usize,
        stop: &Stop,
    ) -> Result<Listing> {
        let mut lister = self.lister(workspace, exclude, max_files, stop)?;
        lister.positions = Some(HashMap::new());
        patterns.iter().try_for_each(|pattern| lister.add(pattern))?;
        let Lister { mut listing, .. } = lister;
        // A generated file may also have been named.
        if listing.skipped.iter().any(|skipped| skipped.reason == SkipReason::Generated) {
            let listed: HashSet<_> = listing.files.iter().map(|file| &file.name).collect();
            listing.skipped.retain(|skipped| !listed.contains(&skipped.source));
        }
        Ok(listing)
    }

    /// Lists one folder for a copy of it: with generated files, and each file under every name that leads to it.
    pub fn list_every_name(&self, folder: &AllowedPath, max_files: usize) -> Result<Listing> {
        let stop = Stop::default();
        let mut lister = self.lister(folder.as_path(), &[], max_files, &stop)?;
        lister.walk(folder, "", None, usize::MAX)?;
        Ok(lister.listing)
    }

    fn lister<'a>(
        &'a self,
        workspace: &'a Path,
        exclude: &[String],
        max_files: usize,
        stop: &'a Stop,
    ) -> Result<Lister<'a>> {
        Ok(Lister {
            sandbox: self,
            workspace,
            real_workspace: self.real_workspace(workspace),
            excluded: Rc::new(Excluded::new(workspace, exclude)?),
            max_files,
            stop,
            listing: Listing::default(),
            positions: None,
        })
    }
}

type Positions = HashMap<AllowedPath, usize>;

struct Lister<'a> {
    sandbox: &'a Sandbox,
    workspace: &'a Path,
    real_workspace: Option<PathBuf>,
    excluded: Rc<Excluded>,
    max_files: usize,
    stop: &'a Stop,
    listing: Listing,
    /// Where each file is in the listing, if it is to be there only once.
    positions: Option<Positions>,
}

impl Lister<'_> {
    fn add(&mut self, pattern: &str) -> Result<()> {
        self.stop.check()?;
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
        if self.excluded.covers(&name, metadata.is_dir()) {
            return Ok(());
        }
        if metadata.is_file() {
            return self.push(ListedFile { name, path: allowed, bytes: metadata.len(), is_named: true });
        }
        if !metadata.is_dir() {
            return Err(not_a_file(pattern));
        }
        if self.walk(&allowed, &name, None, usize::MAX)? == 0 {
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
        let depth = if glob.contains("**") { usize::MAX } else { glob.split('/').count() };
        let name = self.name_of(base, &folder);
        if !self.excluded.covers(&name, true)
            && self.walk(&folder, &name, Some(&matcher.compile_matcher()), depth)? == 0
        {
            let usual = "Check the pattern. It leaves out hidden and ignored files; name those one by one.";
            let action = self.listing.ignored.note().unwrap_or_else(|| usual.to_owned());
            return Err(Error::refused(Code::NotFound, format!("{pattern} matches no file."), action));
        }
        Ok(())
    }

    /// Adds, skips or excludes each entry under `folder` that `glob` matches, and returns how many there were.
    fn walk(&mut self, folder: &AllowedPath, name: &str, glob: Option<&GlobMatcher>, depth: usize) -> Result<usize> {
        let (sandbox, excluded) = (self.sandbox, self.excluded.clone());
        let (mut opener, mut generated, mut entries) = (sandbox.opener(), Vec::new(), 0);
        Walk { sandbox, stop: self.stop, excluded: &excluded, name, glob, depth }.run(folder, |met| {
            entries += usize::from(!matches!(met, Met::Ignored(_)));
            match met {
                Met::File(file) if self.positions.is_some() && is_generated(&file, &mut opener) => generated.push(file),
                Met::File(file) => self.push(file)?,
                Met::Skipped(skipped) => self.listing.skipped.push(skipped),
                Met::Ignored(name) => self.listing.ignored.add(name),
                Met::Excluded => {}
            }
            Ok(())
        })?;
        // A glob such as `**/Cargo.lock` asks for just these.
        let are_meant = glob.is_some() && generated.len() == entries;
        for file in generated {
            if are_meant { self.push(file)? } else { self.skip(file.name, SkipReason::Generated) }
        }
        Ok(entries)
    }

    fn push(&mut self, found: ListedFile) -> Result<()> {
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
