//! The names of credentials and private settings.

use std::path::{Component, Path};

/// Refused wherever they stand in a path.
const PRIVATE_NAMES: &[&str] = &[
    ".git",
    ".hg",
    ".svn",
    ".ssh",
    ".gnupg",
    ".aws",
    ".azure",
    ".kube",
    ".docker",
    ".aliyun",
    ".tccli",
    ".oci",
    ".password-store",
    ".secrets",
    ".terraform",
    ".delegate",
];

/// The agents' own folders. Some keep checkouts of the user's projects under `worktrees`.
const AGENT_FOLDERS: &[&str] =
    &[".codex", ".claude", ".cursor", ".gemini", ".opencode", ".codebuddy", ".workbuddy", ".workbuddy-ai"];

/// Refused where the second name directly follows the first.
const PRIVATE_PAIRS: &[(&str, &str)] = &[
    (".config", "gcloud"),
    (".config", "gh"),
    (".config", "opencode"),
    (".config", "rclone"),
    ("share", "opencode"),
    ("share", "keyrings"),
    ("library", "keychains"),
    (".m2", "settings.xml"),
    (".gradle", "gradle.properties"),
];

const PRIVATE_FILES: &[&str] = &[
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    ".pypirc",
    ".netrc",
    "_netrc",
    ".pgpass",
    ".my.cnf",
    ".htpasswd",
    ".git-credentials",
    ".gitconfig",
    ".dockercfg",
    ".s3cfg",
    ".boto",
    ".vault-token",
    ".dev.vars",
    "kubeconfig",
    ".bash_history",
    ".zsh_history",
    ".mcp.json",
    ".claude.json",
    ".codebuddy.json",
    "opencode.json",
    "opencode.jsonc",
];

const KEY_EXTENSIONS: &[&str] = &["pem", "key", "p8", "p12", "pfx", "jks", "keystore", "ppk", "kdbx", "env", "tfstate"];
const SSH_KEYS: &[&str] = &["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const SECRET_STEMS: &[&str] =
    &["credentials", ".credentials", "secret", "secrets", "service-account", "service_account"];
const DATA_EXTENSIONS: &[&str] = &["", "json", "toml", "yaml", "yml", "ini", "xml", "csv", "properties"];
const BACKUP_SUFFIXES: &[&str] = &["~", ".bak", ".backup", ".old", ".orig"];

/// Whether a path names credentials or private settings, in any letter case.
pub fn is_protected(path: &Path) -> bool {
    let names = names_of(path);
    // A source folder may well be called `credentials`.
    in_private_folder(&names) || (names.last().is_some_and(|name| is_private_file(name)) && !path.is_dir())
}

pub(super) fn is_private_folder(path: &Path) -> bool {
    in_private_folder(&names_of(path))
}

fn names_of(path: &Path) -> Vec<String> {
    let names = path.components().filter_map(|component| match component {
        Component::Normal(name) => Some(name.to_string_lossy().to_lowercase()),
        _ => None,
    });
    // Windows ignores dots and spaces at the end of a name.
    names.map(|name| name.trim_end_matches(['.', ' ']).to_owned()).collect()
}

fn in_private_folder(names: &[String]) -> bool {
    names.iter().enumerate().any(|(index, name)| {
        let next = names.get(index + 1).map_or("", String::as_str);
        name.starts_with(".env")
            || PRIVATE_NAMES.contains(&name.as_str())
            || (AGENT_FOLDERS.contains(&name.as_str()) && next != "worktrees")
            || PRIVATE_PAIRS.contains(&(name, next))
    })
}

fn is_private_file(name: &str) -> bool {
    let name = BACKUP_SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    let (stem, extension) = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""));
    PRIVATE_FILES.contains(&name)
        || KEY_EXTENSIONS.contains(&extension)
        || (extension.is_empty() && SSH_KEYS.iter().any(|key| stem.starts_with(key)))
        || (SECRET_STEMS.contains(&stem) && DATA_EXTENSIONS.contains(&extension))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_protected_in_any_letter_case() {
        for path in [
            ".env",
            "app/.ENV.local",
            ".envrc",
            "prod.env",
            ".SSH/config",
            "a/.git/config",
            ".aws/credentials",
            ".npmrc",
            "tls/Server.PEM",
            "tls/server.key.bak",
            "id_ed25519_work",
            ".codex/auth.json",
            ".Claude/settings.json",
            ".config/gh/hosts.yml",
            "deploy/secrets.yaml",
            ".delegate/config.toml",
            ".env. ",
            ".codex/worktrees/a/.env",
        ] {
            assert!(is_protected(Path::new(path)), "{path}");
        }
    }

    #[test]
    fn names_that_only_resemble_them_pass() {
        for path in [
            "secretary-notes.md",
            "environment.md",
            "src/env.rs",
            ".gitignore",
            ".github/ci.yml",
            "keys.md",
            "monkey",
            "id_rsa.pub",
            "id_rsa_howto.md",
            "src/credentials/mod.rs",
            "docs/secrets.md",
            "codex/notes.md",
            ".codex/worktrees/ab12/app/README.md",
        ] {
            assert!(!is_protected(Path::new(path)), "{path}");
        }
    }
}
