//! Where installers put CodeBuddy and Node.js.
//!
//! Every platform's layout is tried on all of them. A miss costs one `stat`, and tests can cover each anywhere.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// `cbc` is left out: a common solver has that name too.
const NAMES: [&str; 2] = ["codebuddy", "codebuddy-code"];
const EXTENSIONS: [&str; 3] = [".exe", ".cmd", ""];
const APP_NAMES: [&str; 3] = ["WorkBuddy", "WorkBuddy AI", "WorkBuddyAI"];
const UNPACKED: &str = "app.asar.unpacked";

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

#[derive(Default)]
pub(super) struct Places {
    pub home: Option<PathBuf>,
    /// Folders of commands, best first.
    pub bins: Vec<PathBuf>,
    /// Folders of desktop apps.
    pub app_folders: Vec<PathBuf>,
}

impl Places {
    pub fn from_environment() -> Self {
        let variable = |name: &str| env::var_os(name).map(PathBuf::from);
        let mut places = Self { home: env::home_dir(), ..Self::default() };
        places.bins.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
        // A PATH without the system's own folder was confined on purpose, as in a test.
        let is_system_wide = places.bins.iter().any(|folder| folder == Path::new("/usr/bin"));

        // A host that was started from the desktop lacks what the shell's profile adds to PATH.
        places.bins.extend(variable("APPDATA").map(|data| data.join("npm")));
        if let Some(data) = variable("LOCALAPPDATA") {
            places.bins.push(data.join("codebuddy").join("bin"));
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

    /// Where CodeBuddy may be, best first. The desktop app's copy is last, because it is older.
    pub fn codebuddies(&self) -> Box<dyn Iterator<Item = PathBuf> + '_> {
        let commands = self.bins.iter().flat_map(|folder| NAMES.iter().flat_map(|name| spellings(folder.join(name))));
        let apps = self.app_folders.iter().flat_map(|folder| APP_NAMES.iter().map(|name| folder.join(name)));
        Box::new(commands.chain(apps.flat_map(|app| [app.with_extension("app"), app]).flat_map(scripts_of_app)))
    }

    /// What a setting may mean: a name on `PATH`, or a path.
    pub fn named(&self, given: &Path) -> Box<dyn Iterator<Item = PathBuf> + '_> {
        let given = given.to_owned();
        if given.is_relative() && given.components().count() == 1 {
            return Box::new(self.bins.iter().flat_map(move |folder| spellings(folder.join(&given))));
        }
        Box::new(std::path::absolute(given).into_iter().flat_map(spellings))
    }

    pub fn node(&self) -> Option<PathBuf> {
        self.bins.iter().find_map(|folder| node_in(folder)).or_else(|| self.nodes_of_workbuddy().next())
    }

    fn nodes_of_workbuddy(&self) -> impl Iterator<Item = PathBuf> {
        let folders = self.home.iter().flat_map(|home| [".workbuddy", ".workbuddy-ai"].map(|name| home.join(name)));
        let versions = folders.flat_map(|folder| newest_first(&folder.join("binaries").join("node").join("versions")));
        versions.filter_map(|version| node_in(&version.join("bin")).or_else(|| node_in(&version)))
    }

    /// The Node.js that the app has unpacked or, failing that, the app's own program, which can act as one.
    pub fn node_of_app(&self, app: &Path) -> Option<PathBuf> {
        let on_windows = || APP_NAMES.iter().map(|name| app.join(format!("{name}.exe"))).find(|file| file.is_file());
        let on_macos = || newest_first(&app.join("Contents").join("MacOS")).into_iter().find(|file| file.is_file());
        self.nodes_of_workbuddy().next().or_else(on_windows).or_else(on_macos)
    }
}

pub(super) fn node_in(folder: &Path) -> Option<PathBuf> {
    ["node.exe", "node"].iter().map(|name| folder.join(name)).find(|node| node.is_file())
}

/// Where the CLI is in the desktop app that has this folder.
pub(super) fn scripts_of_app(app: PathBuf) -> [PathBuf; 2] {
    [app.join("resources"), app.join("Contents").join("Resources")]
        .map(|resources| resources.join(UNPACKED).join("cli").join("bin").join("codebuddy"))
}

/// The folder of the desktop app that holds `script`.
pub(super) fn app_of(script: &Path) -> Option<PathBuf> {
    let above_resources = script.ancestors().find(|folder| folder.ends_with(UNPACKED))?.parent()?.parent()?;
    let app = if above_resources.ends_with("Contents") { above_resources.parent()? } else { above_resources };
    Some(app.to_owned())
}

/// Whether this file is the desktop app's own program.
pub(super) fn is_app_program(file: &Path) -> bool {
    file.file_stem().is_some_and(|stem| APP_NAMES.iter().any(|name| stem.eq_ignore_ascii_case(name)))
}

fn spellings(command: PathBuf) -> [PathBuf; 3] {
    EXTENSIONS.map(|extension| {
        let mut spelling = command.clone().into_os_string();
        spelling.push(extension);
        spelling.into()
    })
}

/// The entries of a folder, by the version numbers in their names.
fn newest_first(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.sort_by_cached_key(|entry| {
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        Reverse(name.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok()).collect::<Vec<u32>>())
    });
    entries
}
