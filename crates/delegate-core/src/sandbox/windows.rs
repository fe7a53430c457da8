//! Windows paths that must be turned down by their spelling, because merely looking one up does harm:
//! a network path logs the user in to whoever owns that host, and a device may block.
//!
//! Letter case, short names, trailing dots and junctions need no rule here. They are gone from the real
//! path, which is checked next. This is plain text handling, so its tests run on every system.

use std::fs;
use std::path::{Path, PathBuf};

use super::open::not_a_file;
use crate::Result;

/// Windows itself follows no more links than this.
const MAX_LINKS: usize = 63;

/// Gives `check` the path, and then what it becomes with each link on its way, before that link is followed.
pub(super) fn check_each_link(path: &Path, check: impl Fn(&Path) -> Result<()>) -> Result<()> {
    let mut current = path.to_owned();
    for _ in 0..=MAX_LINKS {
        check(&current)?;
        match past_first_link(&current) {
            Some(next) => current = next,
            None => return Ok(()),
        }
    }
    Err(not_a_file(&path.to_string_lossy()))
}

/// Looking up a name follows every link before it, so the names are looked up from the left.
fn past_first_link(path: &Path) -> Option<PathBuf> {
    let mut names = path.components();
    let mut known = PathBuf::new();
    while let Some(name) = names.next() {
        known.push(name);
        let Ok(target) = fs::read_link(&known) else { continue };
        // A local drive may be mounted in a folder.
        if !target.to_string_lossy().starts_with(r"\\?\Volume{") {
            let mut next = known.parent()?.join(target);
            next.extend(names);
            return Some(next);
        }
    }
    None
}

/// What a path's spelling says of it.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    /// On a drive.
    Local,
    /// On a share, or wherever else two backslashes lead. Its names in lower case, the host's first.
    Remote(Vec<String>),
    /// A device such as `NUL`, or an alternate data stream.
    NotAFile,
}

impl Spelling {
    pub(super) fn of(path: &str) -> Self {
        // Only with these very slashes does Windows take the rest as it is written.
        let verbatim = path.strip_prefix(r"\\?\").or_else(|| path.strip_prefix(r"\??\"));
        let rest = verbatim.unwrap_or(path).replace('/', r"\").to_lowercase();
        let on_drive = matches!(rest.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
        let names = if on_drive { &rest[2..] } else { &rest }.split('\\').filter(|name| !name.is_empty());
        if names.clone().any(|name| name.contains(':') || (verbatim.is_none() && is_windows_device(name))) {
            Self::NotAFile
        } else if verbatim.is_some() && !on_drive {
            Self::Remote(without_dots(names.skip(usize::from(rest.starts_with(r"unc\")))))
        } else if rest.starts_with(r"\\") {
            Self::Remote(without_dots(names))
        } else {
            Self::Local
        }
    }

    /// Whether this is a remote path at or under the remote `root`.
    pub(super) fn is_under(&self, root: &Self) -> bool {
        matches!((self, root), (Self::Remote(names), Self::Remote(root)) if root.len() > 1 && names.starts_with(root))
    }
}

fn without_dots<'a>(mut names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut kept: Vec<_> = names.by_ref().take(2).map(str::to_owned).collect();
    for name in names {
        match name {
            "." => {}
            // The host and the share cannot be left.
            ".." => kept.truncate((kept.len() - 1).max(2)),
            name => kept.push(name.to_owned()),
        }
    }
    kept
}

/// Whether Windows takes a file name for a device's, which it does in any folder and with any extension.
pub fn is_windows_device(name: &str) -> bool {
    let stem = &*name.split('.').next().unwrap_or(name).trim_end_matches(' ').to_lowercase();
    let port = stem.strip_prefix("com").or_else(|| stem.strip_prefix("lpt"));
    ["con", "prn", "aux", "nul", "conin$", "conout$"].contains(&stem)
        || port.is_some_and(|number| number.chars().count() == 1 && "123456789¹²³".contains(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn each_link_is_checked_before_it_is_followed() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        for (link, target) in [("docs", "hop"), ("hop", "share/team"), ("loop", "loop"), ("near", "plain")] {
            std::os::unix::fs::symlink(target, at(link)).unwrap();
        }
        let refuse_share = |path: &Path| if path.starts_with(at("share")) { Err(not_a_file("share")) } else { Ok(()) };
        assert!(check_each_link(&at("docs/a.md"), refuse_share).unwrap_err().message.starts_with("share"));
        assert!(check_each_link(&at("loop/a.md"), refuse_share).is_err());
        assert!(check_each_link(&at("near/a.md"), refuse_share).is_ok());
    }

    #[test]
    fn ordinary_paths_are_local() {
        for path in [r"C:\a\b.md", "c:/a/../b.md", r"\\?\C:\a\aux.rs", r"a\console.md", r"\a\com10", "D:a.md", ""] {
            assert_eq!(Spelling::of(path), Spelling::Local, "{path}");
        }
    }

    #[test]
    fn devices_and_streams_are_not_files() {
        for path in [
            r"C:\a\NUL",
            r"C:\a\con .txt",
            r"C:\a\Com¹.log",
            "CONIN$",
            r"C:\a\b.md:hidden",
            r"\\?\C:\a\.env::$DATA",
            r"C:\a\.git::$INDEX_ALLOCATION\config",
            r"\\.\C:\a\b.md",
            "//?/C:/../UNC/other/share",
        ] {
            assert_eq!(Spelling::of(path), Spelling::NotAFile, "{path}");
        }
    }

    #[test]
    fn a_remote_path_is_under_a_root_only_by_its_own_names() {
        let root = Spelling::of(r"\\?\UNC\Files\Team\Docs");
        for path in [r"\\files\team\docs", "//FILES/Team/Docs/./a/../b.md", r"\\?\unc\files\team\docs\a.md"] {
            assert!(Spelling::of(path).is_under(&root), "{path}");
        }
        for path in [
            r"\\other\team\docs\a.md",
            r"\\files\team\docs2",
            r"\\files\team\docs\..\a.md",
            r"\\other\x\..\..\files\team\docs",
            r"\\files@80\team\docs",
            r"/\other\share",
            r"\\other",
            r"\??\UNC\other\share",
            r"\\.\UNC\other\share",
            r"\\.\pipe\a",
            r"\\?\GLOBALROOT\Device\Mup\other\share",
        ] {
            let spelling = Spelling::of(path);
            assert!(matches!(spelling, Spelling::Remote(_)) && !spelling.is_under(&root), "{path}");
        }
    }
}
