//! Where installers put programs and Node.js.
//!
//! Every platform's layout is tried on all of them. A miss costs one `stat`, and tests can cover each anywhere.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::{env, fs};

const EXTENSIONS: [&str; 3] = [".exe", ".cmd", ""];

const BINS_IN_HOME: [&str; 8] = [
    ".local/bin",
    ".npm-global/bin",
    ".bun/bin",
    ".volta/bin",
    ".yarn/bin",
    ".local/share/pnpm",
    "Library/pnpm",
    "AppData/Local/pnpm",
];

/// The folders to look in.
#[derive(Debug, Default)]
pub struct Places {
    /// The user's home folder.
    pub home: Option<PathBuf>,
    /// Folders of commands, best first.
    pub bins: Vec<PathBuf>,
    /// Folders of desktop apps.
    pub app_folders: Vec<PathBuf>,
}

impl Places {
    /// `PATH`, and then the usual install folders. `own_bins` are the program's own, under `%LOCALAPPDATA%`.
    pub fn from_environment(own_bins: &[&str]) -> Self {
        let variable = |name: &str| env::var_os(name).map(PathBuf::from);
        let mut places = Self { home: env::home_dir(), ..Self::default() };
        places.bins.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
        // A PATH without the system's own folder was confined on purpose, as in a test.
        let is_system_wide = places.bins.iter().any(|folder| folder == Path::new("/usr/bin"));

        // A host that was started from the desktop lacks what the shell's profile adds to PATH.
        places.bins.extend(variable("APPDATA").map(|data| data.join("npm")));
        if let Some(data) = variable("LOCALAPPDATA") {
            places.bins.extend(own_bins.iter().map(|folder| data.join(folder)));
            places.app_folders.push(data.join("Programs"));
        }
        if let Some(home) = &places.home {
            places.bins.extend(BINS_IN_HOME.map(|folder| home.join(folder)));
            places.bins.extend(newest_first(&home.join(".nvm/versions/node")).iter().map(|node| node.join("bin")));
            places.app_folders.push(home.join("Applications"));
        }
        if let Some(programs) = variable("ProgramFiles") {
            places.bins.push(programs.join("nodejs"));
            places.app_folders.push(programs);
            places.app_folders.extend([r"D:\", r"D:\Program Files", r"E:\", r"E:\Program Files"].map(PathBuf::from));
        }
        if is_system_wide {
            places.bins.extend(["/opt/homebrew/bin", "/usr/local/bin"].map(PathBuf::from));
            places.app_folders.push("/Applications".into());
        }
        // A relative folder would let a project supply the program.
        places.bins.retain(|folder| folder.is_absolute());
        places.app_folders.retain(|folder| folder.is_absolute());
        places
    }

    /// Where a command with one of these names may be, best first.
    pub fn commands<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = PathBuf> + 'a {
        self.bins.iter().flat_map(move |folder| names.iter().flat_map(move |name| spellings(folder.join(name))))
    }

    /// What a setting may mean: a name on `PATH`, or a path.
    pub fn named(&self, given: &Path) -> Box<dyn Iterator<Item = PathBuf> + '_> {
        let given = given.to_owned();
        if given.is_relative() && given.components().count() == 1 {
            return Box::new(self.bins.iter().flat_map(move |folder| spellings(folder.join(&given))));
        }
        Box::new(std::path::absolute(given).into_iter().flat_map(spellings))
    }

    /// The first Node.js.
    pub fn node(&self) -> Option<PathBuf> {
        self.bins.iter().find_map(|folder| node_in(folder))
    }
}

/// The Node.js in this folder.
pub fn node_in(folder: &Path) -> Option<PathBuf> {
    ["node.exe", "node"].iter().map(|name| folder.join(name)).find(|node| node.is_file())
}

fn spellings(command: PathBuf) -> [PathBuf; 3] {
    EXTENSIONS.map(|extension| {
        let mut spelling = command.clone().into_os_string();
        spelling.push(extension);
        spelling.into()
    })
}

/// The entries of a folder, by the version numbers in their names.
pub fn newest_first(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.sort_by_cached_key(|entry| {
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        Reverse(name.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok()).collect::<Vec<u32>>())
    });
    entries
}
