//! Sees through links and package managers' shims to what should be started.
//!
//! A batch file is never run: `cmd.exe` would read our arguments as commands and end them at a line break.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::Cli;

/// Shims are shorter than this, and a script shows what it is in its first line.
const HEAD_BYTES: u64 = 8_192;

/// How shims write their own folder.
const OWN_FOLDER: [&str; 3] = ["%dp0%", "%~dp0", "$basedir"];

/// A file that can be started.
#[derive(Debug)]
pub enum Program {
    /// It needs Node.js.
    Script(PathBuf),
    /// It runs as it is.
    Native(PathBuf),
}

impl Program {
    /// What `path` leads to.
    pub fn at(cli: &Cli, path: &Path) -> Option<Self> {
        let target = dunce::canonicalize(path).ok()?;
        let folder = target.parent()?;
        let head = head_of(&target)?;
        let interpreter = head.lines().next().and_then(|line| line.strip_prefix("#!"));
        let is_any = |known: &[&str]| {
            target.extension().is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
        };
        if interpreter.is_some_and(|line| line.contains("node")) || is_any(&["js", "cjs", "mjs"]) {
            return Some(Self::Script(target));
        }
        if is_any(&["cmd", "bat", "ps1"]) {
            let where_npm_puts_it = || existing(&folder.join("node_modules").join(cli.package).join(cli.entry));
            return entry_named_by(cli, &head, folder).or_else(where_npm_puts_it).map(Self::of_entry);
        }
        match interpreter.and_then(|_| entry_named_by(cli, &head, folder)) {
            Some(entry) => Some(Self::of_entry(entry)),
            // Not the link's target: version managers go by the name that they are called by.
            None => is_executable(&target).then(|| Self::Native(path.to_owned())),
        }
    }

    fn of_entry(entry: PathBuf) -> Self {
        if entry.extension().is_some_and(|extension| extension == "exe") {
            Self::Native(entry)
        } else {
            Self::Script(entry)
        }
    }
}

fn head_of(file: &Path) -> Option<String> {
    let mut head = Vec::new();
    // Opening a named pipe would block.
    file.is_file().then(|| File::open(file))?.ok()?.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    Some(String::from_utf8_lossy(&head).into_owned())
}

/// The package's entry in a line such as `"%_prog%" "%dp0%\node_modules\...\bin\codebuddy" %*`.
fn entry_named_by(cli: &Cli, shim: &str, folder: &Path) -> Option<PathBuf> {
    shim.split('"').find_map(|word| {
        let relative = OWN_FOLDER.iter().find_map(|own| word.strip_prefix(own))?.replace('\\', "/");
        existing(&folder.join(relative.trim_start_matches('/'))).filter(|entry| entry.ends_with(cli.entry))
    })
}

fn existing(file: &Path) -> Option<PathBuf> {
    dunce::canonicalize(file).ok().filter(|file| file.is_file())
}

#[cfg(unix)]
fn is_executable(file: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    file.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o111 != 0)
}

#[cfg(windows)]
fn is_executable(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exe"))
}
