//! Installs the `fake-codebuddy` program in a [`Home`], and reads the records that it keeps there.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{Home, wait_until};

/// A stand-in for CodeBuddy that needs no Node.js. Its source says how a task steers it.
#[derive(Clone)]
pub struct FakeCodeBuddy {
    /// Where it is installed.
    pub path: PathBuf,
    records: PathBuf,
}

/// One process of the fake.
#[derive(Debug)]
pub struct FakeProcess {
    /// Its process id.
    pub id: u32,
    /// Its `arguments`, `environment` and `folder`, and the `files` in that folder.
    pub start: Value,
    /// The prompts that it has been given.
    pub prompts: Vec<String>,
    /// Whether it still runs.
    pub is_alive: bool,
}

impl FakeCodeBuddy {
    /// Puts `program` on the home's `PATH` under this name: `codebuddy`, or `node` to stand in for that.
    pub fn install(home: &Home, program: impl AsRef<Path>, name: &str) -> Self {
        let path = home.path().join("bin").join(name).with_extension(std::env::consts::EXE_EXTENSION);
        #[cfg(unix)]
        std::os::unix::fs::symlink(program, &path).unwrap();
        #[cfg(windows)]
        fs::copy(program, &path).unwrap();
        let records = home.path().join("fake");
        fs::create_dir_all(&records).unwrap();
        Self { path, records }
    }

    /// Every process so far, with those that the fake itself started.
    pub fn processes(&self) -> Vec<FakeProcess> {
        let read = |record: PathBuf| {
            let id = record.file_name()?.to_str()?.strip_suffix(".json")?.parse().ok()?;
            let lock = File::open(record.with_extension("lock")).unwrap();
            let prompts = fs::read_to_string(record.with_extension("prompts")).unwrap_or_default();
            Some(FakeProcess {
                id,
                start: serde_json::from_slice(&fs::read(&record).unwrap()).unwrap(),
                prompts: prompts.lines().filter_map(|line| serde_json::from_str(line).ok()).collect(),
                is_alive: matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)),
            })
        };
        fs::read_dir(&self.records).unwrap().filter_map(|entry| read(entry.unwrap().path())).collect()
    }

    /// The ids of the living processes that have a task.
    pub fn busy(&self) -> Vec<u32> {
        self.living(|process| !process.prompts.is_empty())
    }

    /// The ids of the living processes that have no task.
    pub fn idle(&self) -> Vec<u32> {
        self.living(|process| process.prompts.is_empty())
    }

    fn living(&self, is_wanted: impl Fn(&FakeProcess) -> bool) -> Vec<u32> {
        self.processes().iter().filter(|process| process.is_alive && is_wanted(process)).map(|it| it.id).collect()
    }

    /// Waits until every process has ended and its folder is gone.
    #[track_caller]
    pub fn wait_until_gone(&self) {
        // Windows may still hold the folder of a killed process. A later run removes it.
        let is_tidy = |folder: &Value| cfg!(windows) || !Path::new(folder.as_str().unwrap()).exists();
        wait_until("no worker process or folder is left", || {
            self.processes().iter().all(|process| !process.is_alive && is_tidy(&process.start["folder"]))
        });
    }
}
