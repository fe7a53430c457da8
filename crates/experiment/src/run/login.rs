//! Lends the user's Codex login, and nothing else of theirs, to a fresh Codex home.

use std::path::{Path, PathBuf};
use std::{env, fs};

use delegate_core::{Result, files};
use serde_json::{Map, Value, json};

use crate::disk;

const CREDENTIALS: &str = "auth.json";

/// The settings that say where a login is valid. Without them a key would go to the wrong service.
const SERVICE_KEYS: [&str; 6] = [
    "model_provider",
    "model_providers",
    "openai_base_url",
    "chatgpt_base_url",
    "forced_login_method",
    "forced_chatgpt_workspace_id",
];

pub(super) struct Login {
    home: PathBuf,
    config: Map<String, Value>,
}

/// Codex may renew its tokens, which can void the old ones. Dropping this hands new ones back.
pub(super) struct Lent {
    original: PathBuf,
    lent: PathBuf,
    before: Option<Vec<u8>>,
}

/// The model that the user's own Codex asks, if they have chosen one.
pub(crate) fn users_codex_model() -> Option<String> {
    Some(Login::of_user().ok()?.config.get("model")?.as_str()?.to_owned())
}

impl Login {
    pub fn of_user() -> Result<Self> {
        let named = env::var_os("CODEX_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let home = named.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".codex"));
        let home = std::path::absolute(&home).unwrap_or(home);
        let config = home.join("config.toml");
        Ok(Self { config: if config.exists() { disk::read_toml(&config)? } else { Map::new() }, home })
    }

    pub fn service_settings(&self) -> Map<String, Value> {
        self.config.clone().into_iter().filter(|(key, _)| SERVICE_KEYS.contains(&key.as_str())).collect()
    }

    /// The provider's name and a digest of its address, which may hold a secret.
    pub fn service(&self) -> String {
        let config = json!(self.service_settings());
        let name = config["model_provider"].as_str().unwrap_or("openai");
        match config["model_providers"][name]["base_url"].as_str().or(config["openai_base_url"].as_str()) {
            Some(address) => format!("{name} {}", &disk::digest(address)[..8]),
            None => name.to_owned(),
        }
    }

    pub fn lend(&self, fresh_home: &Path) -> Result<Lent> {
        let (original, lent) = (self.home.join(CREDENTIALS), fresh_home.join(CREDENTIALS));
        let before = fs::read(&original).ok();
        if before.is_some() {
            #[cfg(unix)]
            let shared = std::os::unix::fs::symlink(&original, &lent);
            #[cfg(not(unix))]
            let shared = fs::hard_link(&original, &lent).or_else(|_| fs::copy(&original, &lent).map(drop));
            shared.map_err(|error| disk::unwritable(&lent, error))?;
        }
        Ok(Lent { original, lent, before })
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        // Through a link the original is up to date already. If the user has logged in anew, theirs wins.
        if let (Some(before), Ok(now)) = (&self.before, fs::read(&self.lent))
            && now != *before
            && serde_json::from_slice::<Value>(&now).is_ok()
            && fs::read(&self.original).is_ok_and(|original| original == *before)
        {
            let _ = files::write_atomically(&self.original, &now);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renewed_tokens_reach_the_user_however_codex_writes_them() {
        for replaces_the_file in [false, true] {
            let [home, fresh] = [(); 2].map(|()| tempfile::tempdir().unwrap());
            fs::write(home.path().join(CREDENTIALS), "1").unwrap();
            let lent = Login { home: home.path().to_owned(), config: Map::new() }.lend(fresh.path()).unwrap();
            if replaces_the_file {
                fs::remove_file(&lent.lent).unwrap();
            }
            fs::write(&lent.lent, "2").unwrap();
            drop(lent);
            assert_eq!(fs::read_to_string(home.path().join(CREDENTIALS)).unwrap(), "2");
        }
    }
}
