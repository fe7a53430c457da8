//! Loads a library and checks its table.
//!
//! No library is ever unloaded, even one that is refused. Its threads, thread-local destructors and
//! signal handlers may outlive every call, and we cannot see them.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::Read;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use delegate_core::display::one_line;
use delegate_core::{Code, WorkerError};
use libloading::Library;

use super::failed;
use crate::abi::{ABI_VERSION, Close, ENTRY_NAME, Entry, Method, Open, Table};

/// The functions of a table that has our version and lacks none that is required.
#[derive(Clone, Copy)]
pub(crate) struct Functions {
    pub(super) open: Open,
    pub(super) check: Option<Method>,
    pub(super) work: Method,
    pub(super) close: Option<Close>,
}

/// The system keeps serving the build that it loaded first, even after its file is replaced.
static FIRST_BUILDS: Mutex<BTreeMap<PathBuf, String>> = Mutex::new(BTreeMap::new());

/// The library's functions, and a text that differs between its builds.
pub(super) fn load(name: &str, path: Option<&Path>) -> Result<(Functions, String), WorkerError> {
    let set_path = format!(
        "Set workers.{name}.path in the settings to the full path of the plugin's .{} file.",
        std::env::consts::DLL_EXTENSION
    );
    let unusable = |code, message: String| WorkerError::new(code, one_line(&message)).action(&set_path).sent(false);
    let path = path.ok_or_else(|| unusable(Code::InvalidSettings, format!("The {name} worker has no path.")))?;
    let shown = path.display();
    if !path.is_absolute() {
        return Err(unusable(Code::InvalidSettings, format!("The plugin's path, {shown}, is not absolute.")));
    }
    let build = build_of(path)
        .map_err(|error| unusable(Code::WorkerNotFound, format!("There is no plugin at {shown}: {error}.")))?;

    // SAFETY: loading runs the library's initialisers. The user vouches for them by naming the file.
    let library = ManuallyDrop::new(unsafe { open(path) }.map_err(|error| {
        let cause = error.source().unwrap_or(&error);
        unusable(Code::WorkerNotFound, format!("{shown} is not a library that this system can load: {cause}."))
    })?);
    // SAFETY: the header fixes this symbol's signature for every version.
    let entry = unsafe { library.get::<Entry>(ENTRY_NAME) }.map_err(|_| {
        let message = format!("{shown} is not a plugin: it exports no `{}`.", ENTRY_NAME.to_string_lossy());
        unusable(Code::WorkerNotFound, message)
    })?;
    // SAFETY: the entry takes nothing and returns null or a table, whose code is never unloaded.
    let functions = unsafe { Functions::of(entry()) }.map_err(|fault| {
        failed(one_line(&format!("The plugin {shown} {fault}.")))
            .action(format!("Use a build of it for plugin interface {ABI_VERSION}, and restart any running server."))
            .sent(false)
    })?;
    let mut first_builds = FIRST_BUILDS.lock().unwrap_or_else(PoisonError::into_inner);
    Ok((functions, first_builds.entry(path.to_owned()).or_insert(build).clone()))
}

fn build_of(path: &Path) -> io::Result<String> {
    let metadata = fs::metadata(path)?;
    // Loading a named pipe would block.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    if elf_length(path).is_some_and(|length| length > metadata.len()) {
        return Err(io::Error::other("the file is cut short"));
    }
    Ok(format!("{path:?} {} {:?}", metadata.len(), metadata.modified().ok()))
}

/// How long a 64-bit ELF file says it is. Linux maps a shorter one without looking, and the process dies.
fn elf_length(path: &Path) -> Option<u64> {
    let mut header = [0; 64];
    fs::File::open(path).ok()?.read_exact(&mut header).ok()?;
    let number =
        |at: usize, bytes: usize| header[at..at + bytes].iter().rev().fold(0, |high, &low| high << 8 | u64::from(low));
    // The section table comes last: its offset, the size of an entry, and their count.
    header.starts_with(b"\x7fELF\x02\x01").then(|| number(0x28, 8).saturating_add(number(0x3A, 2) * number(0x3C, 2)))
}

/// Binds every symbol now, so that a missing one is an error here and not a crash in a call.
///
/// # Safety
/// The library's initialisers must be sound.
#[cfg(unix)]
unsafe fn open(path: &Path) -> Result<Library, libloading::Error> {
    use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
    // SAFETY: the caller's promise.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }.map(Into::into)
}

/// Looks for the library's own dependencies beside it and in the system, never in the current folder.
///
/// # Safety
/// The library's initialisers must be sound.
#[cfg(windows)]
unsafe fn open(path: &Path) -> Result<Library, libloading::Error> {
    use libloading::os::windows::{LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR, Library};
    // These flags need backslashes.
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let flags = LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
    // SAFETY: the caller's promise.
    unsafe { Library::load_with_flags(path, flags) }.map(Into::into)
}

impl Functions {
    /// The table's functions, or what is wrong with the plugin, as the rest of a sentence.
    ///
    /// # Safety
    /// `table` is null or points to the table of some version, and its code is never unloaded.
    pub(crate) unsafe fn of(table: *const Table) -> Result<Self, String> {
        if table.is_null() {
            return Err("gave no table of functions".to_owned());
        }
        // SAFETY: every version's table starts with this number. The rest is read only if it is ours.
        let version = unsafe { table.cast::<u32>().read() };
        if version != ABI_VERSION {
            return Err(format!("was built for plugin interface {version}, and this program has {ABI_VERSION}"));
        }
        // SAFETY: a table of our version has our layout.
        match unsafe { table.read() } {
            Table { open: Some(open), work: Some(work), check, close, .. } => Ok(Self { open, check, work, close }),
            _ => Err("lacks its `open` or its `work` function".to_owned()),
        }
    }
}
