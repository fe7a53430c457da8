//! The variables that a CodeBuddy process gets: a few of ours, and switches that keep it quiet.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use delegate_process::inherited;

use crate::{CLI, CodeBuddySettings, Installation};

/// The variables that move CodeBuddy's settings folder.
pub const SETTINGS_VARIABLES: [&str; 2] = ["CODEBUDDY_CONFIG_DIR", "WORKBUDDY_CONFIG_DIR"];

/// Each is set to 1.
const SWITCHES: &[&str] = &[
    // Nothing but the model request leaves the machine.
    "DISABLE_TELEMETRY",
    "DISABLE_GALILEO",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_AUTOUPDATER",
    "CODEBUDDY_SKIP_BUILTIN_MARKETPLACE",
    "CODEBUDDY_DISABLE_PLUGIN_INSTALLS",
    "CODEBUDDY_DISABLE_REMOTE_CONTROL",
    "CODEBUDDY_GIT_REPO_SCAN_DISABLED",
    "CODEBUDDY_CODE_DISABLE_SESSION_SUMMARY",
    // Nothing is added to the prompt.
    "CODEBUDDY_DISABLE_AUTO_MEMORY",
    "CODEBUDDY_DISABLE_PARENT_MEMORY",
    "CODEBUDDY_DISABLE_SYSTEM_REMINDER_MD",
    "CODEBUDDY_DISABLE_GIT_PROMPT_CONTEXT",
    "CODEBUDDY_DISABLE_SYSTEM_INFO_GIT",
    // Nothing of the task is left on disk.
    "CODEBUDDY_DISABLE_TRACE_COLLECTOR",
    "CODEBUDDY_DISABLE_FILE_LOGS",
    "CODEBUDDY_CODE_DISABLE_FILE_CHECKPOINTING",
    // Nothing runs beside the task or after it.
    "CODEBUDDY_DISABLE_HOT_RELOAD",
    "CODEBUDDY_DISABLE_SHELL_SNAPSHOT",
    "CODEBUDDY_DISABLE_CRON",
    "CODEBUDDY_DISABLE_IDE",
    "CODEBUDDY_CODE_DISABLE_BACKGROUND_TASKS",
    // The small bundle needs half the memory, and the desktop app may ship no other.
    "CODEBUDDY_FORCE_LITE_WB_BUNDLE",
];

/// The whole environment of one process. A later entry wins, so `pass_env` cannot undo a protection.
pub(crate) fn environment(
    settings: &CodeBuddySettings,
    installation: &Installation,
) -> Result<Vec<(OsString, OsString)>, getrandom::Error> {
    let mut variables = inherited(CLI.variables_needed(&settings.pass_env));
    let mut set = |name: &str, value: &dyn AsRef<OsStr>| variables.push((name.into(), value.as_ref().into()));
    for switch in SWITCHES {
        set(switch, &"1");
    }
    set("CODEBUDDY_MAX_RETRIES", &"0");
    // Every process opens a port on loopback. Nobody is told this password.
    set("CODEBUDDY_GATEWAY_AUTH", &"password");
    set("CODEBUDDY_GATEWAY_PASSWORD", &format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?));
    if installation.runs_on_the_app() {
        set("ELECTRON_RUN_AS_NODE", &"1");
    }
    if let Some(folder) = config_folder_of_app(installation) {
        set("WORKBUDDY_CONFIG_DIR", &folder);
    }
    Ok(variables)
}

/// The desktop app's copy uses the app's settings folder, unless the user has chosen one.
fn config_folder_of_app(installation: &Installation) -> Option<PathBuf> {
    let is_international = installation.app.as_ref()?.file_stem()?.to_string_lossy().ends_with("AI");
    let folder = env::home_dir()?.join(if is_international { ".workbuddy-ai" } else { ".workbuddy" });
    (SETTINGS_VARIABLES.iter().all(|name| env::var_os(name).is_none()) && folder.is_dir()).then_some(folder)
}
