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

#[rustfmt::skip]
const PRIVATE_FILES: &[&str] = &[
    ".npmrc", ".yarnrc", ".yarnrc.yml", ".pypirc", ".netrc", "_netrc", ".pgpass", "pgpass.conf", ".my.cnf",
    ".mylogin.cnf", ".htpasswd", "htpasswd", ".git-credentials", ".gitconfig", ".dockercfg", ".dockerconfigjson",
    ".s3cfg", ".boto", ".ossutilconfig", ".cos.conf", ".cos.yaml", ".passwd-s3fs", ".vault-token", ".vault_pass",
    ".vault_pass.txt", ".terraformrc", "terraform.rc", "rclone.conf", ".databrickscfg", ".flaskenv", ".authinfo",
    ".msmtprc", ".viminfo", ".rediscli_auth", "consolehost_history.txt", "fish_history", ".histfile", ".dbshell",
    ".mcp.json", ".claude.json", ".codebuddy.json", "opencode.json", "opencode.jsonc",
];

#[rustfmt::skip]
const KEY_EXTENSIONS: &[&str] = &[
    "pem", "key", "p8", "pk8", "p12", "pkcs12", "pfx", "jks", "jceks", "keystore", "keytab", "keychain", "ppk", "kdbx",
    "ovpn", "env", "secret", "secrets",
];

/// These mark a file wherever they stand between its dots: `prod.env.local`, `prod.auto.tfvars.json`.
const PRIVATE_PARTS: &[&str] = &["tfvars", "tfstate", "pkrvars", "kubeconfig"];
const SSH_KEYS: &[&str] = &["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "ssh_host_"];
const SECRET_STEMS: &[&str] = &["credentials", "secret", "secrets", "passwords", "service-account", "service_account"];
/// Consoles add an id to the name of a key that they export.
const EXPORTED_KEYS: &[&str] = &["client_secret", "serviceaccountkey", "firebase-adminsdk", "accesskey", "secretkey"];
const DATA_EXTENSIONS: &[&str] =
    &["", "json", "toml", "yaml", "yml", "ini", "xml", "csv", "properties", "conf", "cfg", "enc"];
const CODE_EXTENSIONS: &[&str] = &["js", "mjs", "cjs", "ts", "py", "rs", "go", "rb", "php", "java", "md", "html"];
const STAGES: &[&str] = &["local", "dev", "development", "test", "staging", "stage", "prod", "production"];
const BACKUP_SUFFIXES: &[&str] = &["~", ".bak", ".backup", ".old", ".orig", ".save", ".swp"];

/// Whether a path names credentials or private settings, in any letter case.
pub fn is_protected(path: &Path) -> bool {
    let names = names_of(path);
    // A source folder may well be called `credentials`.
    in_private_folder(&names) || (names.last().is_some_and(|name| is_private_file(name)) && !path.is_dir())
}

pub(super) fn is_private_folder(path: &Path) -> bool {
    in_private_folder(&names_of(path))
}

pub(super) fn may_hide_its_files(folder: &Path) -> bool {
    let names = names_of(folder);
    let starts_pair = |name: &String| PRIVATE_PAIRS.iter().any(|(first, _)| first == name);
    in_private_folder(&names) || names.last().is_some_and(starts_pair)
}

pub(super) fn is_private_file_name(name: &str) -> bool {
    is_private_file(name.to_lowercase().trim_end_matches(['.', ' ']))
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
    let is_data = DATA_EXTENSIONS.contains(&extension) || STAGES.contains(&extension);
    let parts = || stem.split('.');
    PRIVATE_FILES.contains(&name)
        || KEY_EXTENSIONS.contains(&extension)
        || PRIVATE_PARTS.contains(&extension)
        || name.starts_with(".dev.vars")
        || (name.starts_with('.') && name.ends_with("history"))
        || (extension.is_empty() && SSH_KEYS.iter().any(|key| stem.starts_with(key)))
        || (is_data && parts().any(|part| SECRET_STEMS.contains(&part) || PRIVATE_PARTS.contains(&part)))
        || (is_data && (stem.starts_with("kubeconfig") || stem.ends_with("kubeconfig")))
        || (is_data
            && !extension.is_empty()
            && ["secrets", "credentials"].iter().any(|word| stem.split(['-', '_']).any(|part| part == *word)))
        || (parts().skip(1).any(|part| part == "env") && !CODE_EXTENSIONS.contains(&extension))
        || (stem == "env" && STAGES.contains(&extension))
        || (matches!(extension, "json" | "csv") && EXPORTED_KEYS.iter().any(|key| stem.contains(key)))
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
            "terraform.tfvars",
            "prod.auto.tfvars.json",
            "terraform.tfstate.backup",
            "prod.env.local",
            "secrets.prod.yaml",
            "app-secrets.yml",
            "prod.kubeconfig",
            "kubeconfig-prod.yaml",
            ".psql_history",
            ".node_repl_history",
            "client_secret_12.apps.googleusercontent.com.json",
            "ann_accessKeys.csv",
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
            "vite.env.d.ts",
            "kubeconfig.go",
            "order_history.csv",
            "variables.tf",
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
