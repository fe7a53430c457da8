//! Rules about the names of files in a copy, which are relative and have `/` between their parts.

use std::path::{Component, Path};

use delegate_core::display::one_line;

/// CodeBuddy and other agents load `STEM.md`, `STEM.mdc` and `STEM.local.md` without being asked to.
const INSTRUCTION_STEMS: &[&str] = &["agents", "codebuddy", "workbuddy", "claude", "gemini"];

/// Whether each part of `name` is an ordinary file name, and none can disturb the header of a diff.
pub(crate) fn stays_inside(name: &str) -> bool {
    let is_ordinary = |part: &str| Path::new(part).components().eq([Component::Normal(part.as_ref())]);
    name.split('/').all(is_ordinary) && one_line(name) == name && !name.contains('\t')
}

/// Whether an agent would take the file as its instructions or its list of servers.
pub(crate) fn steers_agents(name: &str) -> bool {
    is_server_list(name) || is_instructions(name)
}

/// Whether the file must stay out of a copy. CodeBuddy reads each `@path` in instructions without asking.
pub(crate) fn would_steer_this_agent(name: &str, text: &str) -> bool {
    is_server_list(name) || (is_instructions(name) && text.contains('@'))
}

fn is_server_list(name: &str) -> bool {
    last_part(name) == "mcp.json"
}

fn is_instructions(name: &str) -> bool {
    let file = last_part(name);
    let (stem, extensions) = file.split_once('.').unwrap_or_default();
    INSTRUCTION_STEMS.contains(&stem) && matches!(extensions.rsplit('.').next(), Some("md" | "mdc"))
}

fn last_part(name: &str) -> String {
    // Going through upper case also folds letters such as `ſ`, as some file systems do.
    name.rsplit('/').next().unwrap_or(name).to_uppercase().to_lowercase()
}

/// Why no new file may have this name. The rules are the same on every platform.
pub(crate) fn fault_in_new(name: &str) -> Option<&'static str> {
    if name.split('/').any(|part| part.starts_with('.')) {
        Some("is hidden, and tools run what they find in hidden files")
    } else if name.split('/').any(is_special_on_windows) {
        Some("is not a name that every platform can hold")
    } else {
        None
    }
}

/// Whether Windows would take this part for a device, a stream or another file.
pub(crate) fn is_special_on_windows(part: &str) -> bool {
    delegate_core::sandbox::is_windows_device(part)
        || part.ends_with(['.', ' '])
        || part.contains(['<', '>', ':', '"', '\\', '|', '?', '*'])
}
