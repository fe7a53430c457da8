//! Finds what CodeBuddy keeps of a task in its own folder.
//!
//! It saves each tool result over 8 KB under `projects` in its settings folder, and no switch stops that.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use delegate_backend_codebuddy::SETTINGS_VARIABLES;

const SETTINGS_FOLDERS: [&str; 3] = [".codebuddy", ".workbuddy", ".workbuddy-ai"];

/// Deletes CodeBuddy's folders for those copies in `parent` whose name `is_over`.
pub(super) fn remove(parent: &Path, is_over: impl Fn(&str) -> bool) {
    for project in projects() {
        if copy_behind(&project.file_name().to_string_lossy(), parent).is_some_and(&is_over) {
            let _ = fs::remove_dir_all(project.path());
        }
    }
}

/// Deletes what CodeBuddy kept of one session in a real project, beside the user's own sessions.
pub(super) fn remove_session(id: &OsStr) {
    for project in projects() {
        if fs::remove_dir_all(project.path().join(id)).is_ok() {
            // This fails unless the session was the project's only one.
            let _ = fs::remove_dir(project.path());
        }
    }
}

fn projects() -> impl Iterator<Item = fs::DirEntry> {
    let chosen = SETTINGS_VARIABLES.into_iter().filter_map(env::var_os).map(PathBuf::from);
    let usual = env::home_dir().into_iter().flat_map(|home| SETTINGS_FOLDERS.map(|name| home.join(name)));
    chosen.chain(usual).flat_map(|folder| fs::read_dir(folder.join("projects"))).flatten().flatten()
}

/// CodeBuddy names a project after its path, with dashes between the names. A copy's own name starts with `p-`.
fn copy_behind<'a>(project: &'a str, parent: &Path) -> Option<&'a str> {
    let letters = |text: &str| text.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let (above, name) = project.split_at(project.rfind("-p-")? + 1);
    (letters(above) == letters(&parent.to_string_lossy())).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_project_in_our_own_folder_is_a_copy() {
        let parent = Path::new(r"C:\Users\张三\.delegate\state\scratch");
        assert_eq!(copy_behind("c-Users-张三-.delegate-state-scratch-p-1-2", parent), Some("p-1-2"));
        for project in ["c-Users-张三-work-p-1-2", "c-Users-张三-.delegate-state-scratch", ""] {
            assert_eq!(copy_behind(project, parent), None, "{project}");
        }
    }
}
