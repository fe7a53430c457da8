//! The copy of CodeBuddy inside the WorkBuddy desktop app.

use std::path::{Path, PathBuf};

use delegate_process::discovery::{Places, Program, newest_first, node_in};

const APP_NAMES: [&str; 3] = ["WorkBuddy", "WorkBuddy AI", "WorkBuddyAI"];
const UNPACKED: &str = "app.asar.unpacked";

/// Where the script of an installed app may be.
pub(super) fn scripts(places: &Places) -> impl Iterator<Item = PathBuf> {
    let apps = places.app_folders.iter().flat_map(|folder| APP_NAMES.iter().map(|name| folder.join(name)));
    apps.flat_map(|app| [app.with_extension("app"), app]).flat_map(scripts_of_app)
}

/// What `path` leads to. It may also be the app, by its folder or its program.
pub(super) fn program_at(path: &Path) -> Option<Program> {
    let target = dunce::canonicalize(path).ok()?;
    if !target.is_dir() && !is_app_program(&target) {
        return Program::at(&crate::CLI, path);
    }
    let app = if target.is_dir() { &target } else { target.parent()? };
    scripts_of_app(app.to_owned()).into_iter().find(|script| script.is_file()).map(Program::Script)
}

/// The copies of Node.js that the app has unpacked, newest first.
pub(super) fn unpacked_nodes(places: &Places) -> impl Iterator<Item = PathBuf> {
    let folders = places.home.iter().flat_map(|home| [".workbuddy", ".workbuddy-ai"].map(|name| home.join(name)));
    let versions = folders.flat_map(|folder| newest_first(&folder.join("binaries").join("node").join("versions")));
    versions.filter_map(|version| node_in(&version.join("bin")).or_else(|| node_in(&version)))
}

/// The Node.js that the app has unpacked or, failing that, the app's own program, which can act as one.
pub(super) fn node_of_app(places: &Places, app: &Path) -> Option<PathBuf> {
    let on_windows = || APP_NAMES.iter().map(|name| app.join(format!("{name}.exe"))).find(|file| file.is_file());
    let on_macos = || newest_first(&app.join("Contents").join("MacOS")).into_iter().find(|file| file.is_file());
    unpacked_nodes(places).next().or_else(on_windows).or_else(on_macos)
}

/// Where the CLI is in the desktop app that has this folder.
fn scripts_of_app(app: PathBuf) -> [PathBuf; 2] {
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
fn is_app_program(file: &Path) -> bool {
    file.file_stem().is_some_and(|stem| APP_NAMES.iter().any(|name| stem.eq_ignore_ascii_case(name)))
}
