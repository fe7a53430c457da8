//! The variables that a CodeBuddy process gets: a few of ours, and switches that keep it quiet.

use std::ffi::{OsStr, OsString};

use delegate_process::inherited;

use crate::service::{SETTINGS_VARIABLES, Service, config_folder_of_app};
use crate::{CLI, CodeBuddySettings, Installation};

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
    service: &Service,
) -> Result<Vec<(OsString, OsString)>, getrandom::Error> {
    let needed = CLI.variables_needed(&settings.pass_env);
    let mut variables = inherited(needed.clone());
    let mut set = |name: &str, value: &dyn AsRef<OsStr>| variables.push((name.into(), value.as_ref().into()));
    for name in needed.iter().filter(|name| !SETTINGS_VARIABLES.contains(&name.as_str())) {
        if let Some(value) = service.settings.variable(name) {
            set(name, &value);
        }
    }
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
