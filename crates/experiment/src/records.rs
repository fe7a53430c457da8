//! `records.jsonl`: what happened, a line each, only ever added to.
//!
//! Each line ends in a hash of itself and of all before it, back to the freeze. So a line that is
//! edited, or removed from before another, is noticed.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::PathBuf;

use delegate_core::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::tables::{Arm, ControlRow, Status, Tokens};
use crate::{Experiment, Frozen, disk};

const FILE: &str = "records.jsonl";
const HASH_KEY: &str = r#","hash":""#;

/// A task and an arm.
pub(crate) type RunId = (String, Arm);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Record {
    Control(ControlRow),
    /// Written before the lead gets its prompt, so that a run is never paid for twice.
    Started {
        run: RunId,
        at: String,
    },
    Finished {
        run: RunId,
        result: Box<RunResult>,
    },
    BlindScores {
        at: String,
        scores: Vec<(RunId, BlindScore)>,
    },
}

/// What one run gave and used.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RunResult {
    pub status: Status,
    /// Why it failed.
    pub problem: Option<String>,
    pub answer: String,
    pub seconds: Option<f64>,
    pub lead: Tokens,
    pub lead_models: Vec<String>,
    pub subagent: Tokens,
    pub worker: WorkerUse,
    /// Whether the lead says that it is a script.
    pub scripted: bool,
}

/// What arm B's own ledger shows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WorkerUse {
    pub delegated: Option<bool>,
    pub cache_hit: Option<bool>,
    pub calls: Option<u64>,
    pub tokens: Tokens,
    pub credits: Option<f64>,
    pub models: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct BlindScore {
    pub quality: f64,
    pub critical_error: bool,
}

/// The records so far. While it lives, no other process can add to them.
pub(crate) struct Records {
    pub controls: Vec<ControlRow>,
    /// Every run that was started. One that never finished has failed.
    pub runs: HashMap<RunId, RunResult>,
    pub blind_scores: HashMap<RunId, BlindScore>,
    path: PathBuf,
    last_hash: String,
    ends_mid_line: bool,
    _lock: File,
}

impl Experiment {
    pub(crate) fn has_records(&self) -> bool {
        fs::metadata(self.path(FILE)).is_ok_and(|metadata| metadata.len() > 0)
    }
}

impl Records {
    pub fn open(frozen: &Frozen) -> Result<Self> {
        let (_lock, path) = (lock(&frozen.experiment)?, frozen.experiment.path(FILE));
        let bytes =
            if path.exists() { fs::read(&path).map_err(|error| disk::unreadable(&path, error))? } else { vec![] };
        let mut records = Self {
            controls: Vec::new(),
            runs: HashMap::new(),
            blind_scores: HashMap::new(),
            path,
            last_hash: frozen.digest().to_owned(),
            ends_mid_line: bytes.last().is_some_and(|&byte| byte != b'\n'),
            _lock,
        };
        for (line, number) in String::from_utf8_lossy(&bytes).lines().zip(1..) {
            // A crash can leave half a line, to which nothing later is chained.
            let Some((body, hash)) = line.strip_suffix("\"}").and_then(|line| line.rsplit_once(HASH_KEY)) else {
                continue;
            };
            let record = serde_json::from_str(line).ok().filter(|_| hash == records.hash_of(body));
            let record = record.ok_or_else(|| {
                let message = format!("{FILE} was edited at or before line {number}, or belongs to another freeze.");
                Error::refused(Code::SourceChanged, message, "Restore it. Records are never changed, only added.")
            })?;
            records.take(record, hash.to_owned());
        }
        Ok(records)
    }

    /// Returns once the record is on disk.
    pub fn append(&mut self, record: Record) -> Result<()> {
        let mut body = json!(record).to_string();
        body.pop();
        let hash = self.hash_of(&body);
        let line = format!("{}{body}{HASH_KEY}{hash}\"}}\n", if self.ends_mid_line { "\n" } else { "" });
        let file = File::options().append(true).create(true).open(&self.path);
        file.and_then(|mut file| file.write_all(line.as_bytes()).and_then(|()| file.sync_data()))
            .map_err(|error| disk::unwritable(&self.path, error).sent(None))?;
        self.ends_mid_line = false;
        self.take(record, hash);
        Ok(())
    }

    fn hash_of(&self, body: &str) -> String {
        disk::digest([&self.last_hash, body].concat())
    }

    fn take(&mut self, record: Record, hash: String) {
        self.last_hash = hash;
        match record {
            Record::Control(control) => self.controls.push(control),
            Record::Started { run, .. } => {
                let problem = Some("it was interrupted, and a run is never repeated".to_owned());
                self.runs.insert(run, RunResult { problem, ..RunResult::default() });
            }
            Record::Finished { run, result } => drop(self.runs.insert(run, *result)),
            Record::BlindScores { scores, .. } => self.blind_scores.extend(scores),
        }
    }
}

/// A file of its own, because on Windows a locked file cannot be read by others.
fn lock(experiment: &Experiment) -> Result<File> {
    let path = experiment.path(".lock");
    let file = File::options().append(true).read(true).create(true).open(&path);
    let file = file.map_err(|error| disk::unwritable(&path, error))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            Err(Error::refused(Code::Conflict, "Another process is running this experiment.", "Wait for it to end."))
        }
        Err(TryLockError::Error(error)) => Err(disk::unwritable(&path, error)),
    }
}
