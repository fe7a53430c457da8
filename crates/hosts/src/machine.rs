//! The home folder and the variables that say where hosts keep their files.

use std::collections::HashMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use delegate_core::{Code, Error, Result};

/// One user's view of the computer.
#[derive(Debug)]
pub struct Machine {
    home: PathBuf,
    variables: HashMap<OsString, OsString>,
    search_path: Option<OsString>,
}

impl Machine {
    /// As this process sees it.
    pub fn current() -> Result<Self> {
        let home = env::home_dir().filter(|home| home.is_absolute()).ok_or_else(|| {
            Error::failed(Code::NotFound, "The home folder is unknown.", "Set HOME, or USERPROFILE on Windows.")
        })?;
        let variables = env::vars_os().filter(|(_, value)| !value.is_empty()).collect();
        Ok(Self { home, variables, search_path: env::var_os("PATH") })
    }

    /// With this home folder, no variables and no programs.
    pub fn with_home(home: impl Into<PathBuf>) -> Self {
        Self { home: home.into(), variables: HashMap::new(), search_path: None }
    }

    /// The first program of this name on `PATH`.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        which::which_in_global(name, self.search_path.as_ref()).ok()?.next()
    }

    pub(crate) fn home(&self) -> &Path {
        &self.home
    }

    /// The place that a host would use. See [`Host`](crate::Host) for the rules.
    pub(crate) fn choose(&self, places: &[&str], folder: &Path) -> PathBuf {
        let candidates = self.candidates(places, folder);
        candidates.iter().find(|path| path.exists()).or(candidates.first()).cloned().unwrap_or_default()
    }

    pub(crate) fn candidates(&self, places: &[&str], folder: &Path) -> Vec<PathBuf> {
        let (by_variable, fixed): (Vec<&str>, _) = places.iter().partition(|place| place.starts_with('$'));
        match by_variable.iter().find_map(|place| self.locate(place, folder)) {
            Some(path) => vec![path],
            None => fixed.iter().filter_map(|place| self.locate(place, folder)).collect(),
        }
    }

    fn locate(&self, place: &str, folder: &Path) -> Option<PathBuf> {
        let mut names = place.split('/');
        let first = names.next()?;
        let mut path = match first.strip_prefix('$') {
            Some(variable) => std::path::absolute(self.variables.get(&OsString::from(variable))?).ok()?,
            None if first == "~" => self.home.clone(),
            None => folder.join(first),
        };
        path.extend(names);
        Some(path)
    }
}
