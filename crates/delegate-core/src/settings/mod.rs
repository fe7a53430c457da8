//! The user's settings, and where they and the state live.

mod file;
mod known;
mod paths;
mod workers;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Code, Error};
pub use file::SettingsFile;
pub use known::{Backend, Keys, Known, Section};
pub use paths::{Paths, expand_home, named_scope};
pub use workers::WorkerSettings;

/// Every setting. The default is what an empty settings file gives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The worker's name. With `auto`, the program chooses.
    pub worker: String,
    /// The folders whose files may be sent.
    pub allowed_roots: Vec<PathBuf>,
    /// Worker calls in one local calendar day.
    pub daily_call_limit: u64,
    /// Characters in one task.
    pub max_input_chars: usize,
    /// Characters that are searched in one task.
    pub max_search_chars: usize,
    /// Worker calls in one searched task, repairs aside.
    pub search_calls: usize,
    /// Files in one task.
    pub max_files: usize,
    /// Characters in one worker call.
    pub part_chars: usize,
    /// Worker calls at once.
    pub concurrency: usize,
    /// How long one worker call may take.
    pub timeout_seconds: u64,
    /// How long one MCP call may take.
    pub deadline_seconds: u64,
    /// The size of what the lead is shown. Only shown code and tables use all of it: see [`text_bytes`](Self::text_bytes).
    pub reply_bytes: usize,
    /// How long an answer is reused. 0 turns the cache off.
    pub cache_hours: u64,
    /// How long results are kept.
    pub retention_days: u64,
    /// Further groups of MCP tools.
    pub toolsets: Vec<String>,
    /// The settings of each worker, by name.
    pub workers: BTreeMap<String, WorkerSettings>,
    /// Every other key. An optional feature reads its own with [`feature`](Self::feature).
    #[serde(flatten)]
    pub features: serde_json::Map<String, serde_json::Value>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            worker: "auto".to_owned(),
            allowed_roots: Vec::new(),
            daily_call_limit: 200,
            max_input_chars: 2_000_000,
            max_search_chars: 2_000_000_000,
            search_calls: 5,
            max_files: 5_000,
            part_chars: 48_000,
            concurrency: 4,
            timeout_seconds: 120,
            deadline_seconds: 270,
            reply_bytes: 12_000,
            cache_hours: 24,
            retention_days: 30,
            toolsets: Vec::new(),
            workers: BTreeMap::new(),
            features: serde_json::Map::new(),
        }
    }
}

const PART_CHARS: RangeInclusive<u64> = 100..=500_000_000;
const CONCURRENCY: RangeInclusive<u64> = 1..=256;

impl Settings {
    /// How much of `reply_bytes` an answer, its quotes and its warnings may take.
    pub fn text_bytes(&self) -> usize {
        crate::report::text_bytes(self.reply_bytes)
    }

    /// The settings of one worker, which are empty if it has no table.
    pub fn worker_settings(&self, name: &str) -> WorkerSettings {
        self.workers.get(name).cloned().unwrap_or_default()
    }

    pub(crate) fn check(&self) -> crate::Result<()> {
        self.validate().map_err(|problem| unusable(&problem))
    }

    /// Says what is wrong with the first value that cannot be used.
    fn validate(&self) -> Result<(), String> {
        within("daily_call_limit", self.daily_call_limit, 0..=1 << 40)?;
        within("max_input_chars", self.max_input_chars as u64, 1..=500_000_000)?;
        within("max_search_chars", self.max_search_chars as u64, 1..=1 << 40)?;
        within("search_calls", self.search_calls as u64, 1..=1_000)?;
        within("max_files", self.max_files as u64, 1..=1_000_000)?;
        within("part_chars", self.part_chars as u64, PART_CHARS)?;
        within("concurrency", self.concurrency as u64, CONCURRENCY)?;
        within("timeout_seconds", self.timeout_seconds, 1..=86_400)?;
        within("deadline_seconds", self.deadline_seconds, 1..=86_400)?;
        within("reply_bytes", self.reply_bytes as u64, 400..=1_000_000)?;
        within("cache_hours", self.cache_hours, 0..=1_000_000)?;
        within("retention_days", self.retention_days, 1..=100_000)?;
        if let Some(root) = self.allowed_roots.iter().find(|root| !expand_home(root).is_absolute()) {
            return Err(format!("allowed_roots holds the relative path {root:?}; write it in full"));
        }
        self.workers.keys().try_for_each(|name| self.chain_from(name).map(drop))?;
        self.workers.iter().try_for_each(|(name, worker)| worker.validate(name))
    }

    /// The workers that one escalates to, in order.
    pub fn escalation_from(&self, name: &str) -> crate::Result<Vec<&str>> {
        self.chain_from(name).map_err(|problem| unusable(&problem))
    }

    fn chain_from(&self, name: &str) -> Result<Vec<&str>, String> {
        let mut chain = Vec::new();
        while let Some(next) =
            self.workers.get(*chain.last().unwrap_or(&name)).and_then(|own| own.escalate_to.as_deref())
        {
            if next == name || chain.contains(&next) {
                chain.push(next);
                return Err(format!("escalate_to goes in a circle: {name}, {}", chain.join(", ")));
            }
            chain.push(next);
        }
        Ok(chain)
    }
}

fn unusable(problem: &str) -> Error {
    Error::failed(Code::InvalidSettings, format!("The settings cannot be used: {problem}."), "Correct them.")
}

/// Says so if a number is out of its range.
pub fn within(key: &str, value: u64, range: RangeInclusive<u64>) -> Result<(), String> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(format!("{key} is {value}, but must be from {} to {}", range.start(), range.end()))
}

/// "; did you mean `x`?" for the known name nearest to `unknown`, or nothing if no name is known.
pub fn suggestion<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let likeness = |name: &str| strsim::jaro_winkler(&unknown.to_lowercase(), name);
    let nearest = known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}
