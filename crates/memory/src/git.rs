//! Reads the little that a scope needs from a repository. Starting git would take longer than the
//! whole prompt hook may, and many hosts have no git on their `PATH`.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// Hosts on which `Owner/Repo` and `owner/repo` are the same repository.
const CASELESS_HOSTS: &[&str] = &["github.com", "gitlab.com", "gitee.com", "bitbucket.org"];

const DEFAULT_PORTS: &[&str] = &["", "22", "80", "443", "9418"];

pub(crate) struct Repository {
    /// The top of the main checkout, which its linked worktrees share.
    pub root: PathBuf,
    /// The git directory that all worktrees share.
    pub git_dir: PathBuf,
}

impl Repository {
    /// The nearest repository at or above a real path.
    pub fn around(folder: &Path) -> Option<Self> {
        // A repository of dotfiles in the home folder must not join all the projects below it.
        let home = env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
        let is_too_broad = |top: &Path| top != folder && home.as_ref().is_some_and(|home| home.starts_with(top));
        folder.ancestors().take_while(|top| !is_too_broad(top)).find_map(Self::at)
    }

    fn at(top: &Path) -> Option<Self> {
        let dot_git = top.join(".git");
        let own = if dot_git.is_dir() { dot_git } else { follow(&dot_git, "gitdir:")? };
        Some(match follow(&own.join("commondir"), "") {
            Some(git_dir) => {
                let root = git_dir.parent().filter(|_| git_dir.ends_with(".git")).unwrap_or(&git_dir).to_owned();
                Self { root, git_dir }
            }
            None => Self { root: top.to_owned(), git_dir: own },
        })
    }

    /// The URL of the remote called `origin`, as it is written.
    pub fn origin(&self) -> io::Result<Option<String>> {
        let config = if_present(&self.git_dir.join("config"))?.unwrap_or_default();
        // Git keeps bytes: a user's name in this file may be in any encoding.
        Ok(origin_in(&String::from_utf8_lossy(&config)))
    }
}

/// The bytes of a regular file, if there is one.
pub(crate) fn if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    path.is_file().then(|| fs::read(path)).transpose()
}

/// The folder that a one-line file points at.
fn follow(file: &Path, label: &str) -> Option<PathBuf> {
    let text = String::from_utf8(if_present(file).ok()??).ok()?;
    dunce::canonicalize(file.parent()?.join(text.strip_prefix(label)?.trim())).ok()
}

fn origin_in(config: &str) -> Option<String> {
    let mut is_in_origin = false;
    config.trim_start_matches('\u{FEFF}').lines().find_map(|line| {
        let mut line = line.trim();
        if let Some((header, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            let (section, name) = header.split_once([' ', '\t', '.']).unwrap_or_default();
            is_in_origin = section.eq_ignore_ascii_case("remote") && name.trim().trim_matches('"') == "origin";
            line = rest;
        }
        let (key, value) = line.split_once('=')?;
        (is_in_origin && key.trim().eq_ignore_ascii_case("url")).then(|| unquoted(value)).filter(|url| !url.is_empty())
    })
}

fn unquoted(value: &str) -> String {
    let (mut plain, mut is_quoted, mut chars) = (String::new(), false, value.chars());
    while let Some(c) = chars.next() {
        match c {
            '"' => is_quoted = !is_quoted,
            '\\' => plain.extend(chars.next()),
            '#' | ';' if !is_quoted => break,
            c => plain.push(c),
        }
    }
    plain.trim().to_owned()
}

/// `host/path`, the same for every way of reaching a remote, and without credentials. `None` for a
/// local path, and for a URL in which the credentials cannot be told from the rest.
pub(crate) fn normalised(url: &str) -> Option<String> {
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?,
        // `git@host:path`, but not `C:\path` or `./a:b`.
        None => url.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains(['/', '\\']))?,
    };
    let address = authority.rsplit('@').next()?.to_lowercase();
    let (host, port) = address.rsplit_once(':').filter(|_| !address.ends_with(']')).unwrap_or((&address, ""));
    let path = path.split(['?', '#']).next()?.trim_matches('/');
    if host.is_empty() || path.contains('@') || !port.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let path = if CASELESS_HOSTS.contains(&host) { path.to_lowercase() } else { path.to_owned() };
    let address = if DEFAULT_PORTS.contains(&port) { host } else { &address };
    Some(format!("{address}/{}", path.strip_suffix(".git").unwrap_or(&path)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_remote_is_one_name() {
        for url in [
            "https://github.com/acme/shop",
            "https://user:pa@ss@GitHub.com:443/Acme/Shop.git/",
            "http://github.com/acme/shop.git?token=1#main",
            "ssh://git@github.com:22/acme/shop.git",
            "git@github.com:acme/shop.git",
            "github.com:/acme/shop",
        ] {
            assert_eq!(normalised(url).as_deref(), Some("github.com/acme/shop"), "{url}");
        }
        assert_eq!(normalised("ssh://git@git.example:2222/A/b.git").unwrap(), "git.example:2222/A/b");
        assert_eq!(normalised("https://[::1]/a").unwrap(), "[::1]/a");
    }

    #[test]
    fn local_paths_and_unclear_credentials_give_no_name() {
        for url in ["../shop", "/srv/shop", r"C:\shop", "file:///srv/shop", "https://me:1/2@host/a", "me:pw@host:a"] {
            assert_eq!(normalised(url), None, "{url}");
        }
    }

    #[test]
    fn the_origin_is_found_however_the_file_was_saved() {
        for config in [
            "[remote \"fork\"]\n\turl = no\n[remote \"origin\"]\n\tpushurl = no\n\turl = a:b\n\turl = no\n",
            "\u{FEFF}[Remote \"origin\"]\r\n# url = no\r\n\r\nURL=\"a:b\" ; ours\r\n",
            "[remote.origin] url = a:b",
        ] {
            assert_eq!(origin_in(config).as_deref(), Some("a:b"), "{config}");
        }
        assert_eq!(origin_in("[remote \"origin\"]\n[submodule \"origin\"]\nurl = no"), None);
    }
}
