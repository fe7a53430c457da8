//! Where CodeBuddy sends a task.
//!
//! Its settings file is switched off, because it can hold hooks. That file can also name a company's
//! own service, so those keys are carried over: without them the task would go to the public one.

use std::env;
use std::path::PathBuf;

use delegate_process::OwnSettings;
use serde_json::{Map, Value};

use crate::Installation;

/// The variables that move CodeBuddy's settings folder. The last wins.
pub const SETTINGS_VARIABLES: [&str; 2] = ["CODEBUDDY_CONFIG_DIR", "WORKBUDDY_CONFIG_DIR"];

/// The keys of the settings that choose the service.
const ADDRESS_KEYS: [&str; 3] = ["endpoint", "enterpriseEndpoint", "envRouteMode"];

/// What the environment and the user's settings choose.
pub(crate) struct Service {
    folder: Option<PathBuf>,
    pub settings: OwnSettings,
}

impl Service {
    pub fn current(installation: Option<&Installation>) -> Self {
        let chosen = SETTINGS_VARIABLES.iter().filter_map(env::var_os).rfind(|folder| !folder.is_empty());
        let folder = chosen.map(PathBuf::from).or_else(|| installation.and_then(config_folder_of_app));
        let folder = folder.or_else(|| Some(env::home_dir()?.join(".codebuddy")));
        let settings = folder.as_ref().map(|folder| OwnSettings::read(&folder.join("settings.json")));
        Self { folder, settings: settings.unwrap_or_default() }
    }

    /// The keys to hand on as `--settings`.
    pub fn address_keys(&self) -> Map<String, Value> {
        let with_value = |key: &&str| Some(((*key).to_owned(), self.settings.0[key].as_str()?.into()));
        ADDRESS_KEYS.iter().filter_map(with_value).collect()
    }

    /// The address that the user has set in place of Tencent's public service.
    pub fn address(&self) -> Option<String> {
        let in_settings = || ADDRESS_KEYS[..2].iter().find_map(|key| self.settings.0[key].as_str()).map(str::to_owned);
        self.settings.variable("CODEBUDDY_BASE_URL").or_else(in_settings)
    }

    pub fn edition(&self) -> Option<String> {
        self.settings.variable("CODEBUDDY_INTERNET_ENVIRONMENT")
    }

    /// The address of this model, if it is one of the user's own.
    pub fn address_of(&self, model: &str) -> Option<String> {
        let own = OwnSettings::read(&self.folder.as_ref()?.join("models.json")).0;
        let id = model.trim_start_matches("custom-local:");
        Some(own["models"].as_array()?.iter().find(|entry| entry["id"] == id)?["url"].as_str()?.to_owned())
    }
}

/// The desktop app's copy uses the app's settings folder, unless the user has chosen one.
pub(crate) fn config_folder_of_app(installation: &Installation) -> Option<PathBuf> {
    let is_international = installation.app.as_ref()?.file_stem()?.to_string_lossy().ends_with("AI");
    let folder = env::home_dir()?.join(if is_international { ".workbuddy-ai" } else { ".workbuddy" });
    (SETTINGS_VARIABLES.iter().all(|name| env::var_os(name).is_none()) && folder.is_dir()).then_some(folder)
}
