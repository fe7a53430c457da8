//! Settings that belong to other crates: how those read them, and how a program checks them all.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Settings, WorkerSettings, suggestion, unusable};
use crate::{Result, mask};

/// The settings of a backend or of an optional feature, as a struct in its own crate.
///
/// Give the struct `#[serde(default)]` and skip no field: its keys are those of its default.
pub trait Section: Default + Serialize + DeserializeOwned {
    /// Says what is wrong with the first value that cannot be used, starting with its key.
    fn validate(&self) -> Result<(), String> {
        Ok(())
    }
}

pub(super) type Table = Map<String, Value>;

pub(super) fn table_of(settings: &impl Serialize) -> Table {
    match serde_json::to_value(settings) {
        Ok(Value::Object(table)) => table,
        _ => Table::new(),
    }
}

/// A problem starts with the key that it is about.
pub(super) fn read<T: Section>(table: &Table) -> Result<T, String> {
    let section: T = serde_path_to_error::deserialize(table).map_err(|error| mask(error.to_string()).text)?;
    section.validate().map(|()| section)
}

impl Settings {
    /// The settings of an optional feature.
    pub fn feature<T: Section>(&self) -> Result<T> {
        read(&self.features).map_err(|problem| unusable(&problem))
    }

    /// These settings, with those of an optional feature replaced.
    #[must_use]
    pub fn with_feature(mut self, section: &impl Section) -> Self {
        self.features.extend(table_of(section));
        self
    }
}

/// A [`Section`] without its type, so that a list can hold several.
#[derive(Clone, Copy, Debug)]
pub struct Keys {
    defaults: fn() -> Table,
    check: fn(&Table) -> Result<(), String>,
}

impl Keys {
    /// The keys of a section.
    pub const fn of<T: Section>() -> Self {
        Self { defaults: || table_of(&T::default()), check: |table| read::<T>(table).map(drop) }
    }

    /// Each key with its default.
    pub fn defaults(&self) -> Map<String, Value> {
        (self.defaults)()
    }
}

/// A type of worker.
#[derive(Clone, Copy, Debug)]
pub struct Backend {
    /// What `type` says in a worker's table.
    pub name: &'static str,
    /// Whether that is also the name of a worker that needs no table.
    pub is_built_in: bool,
    /// What it takes beside the keys that all workers share. With `None` it has no model and no limits either.
    pub keys: Option<Keys>,
}

impl Backend {
    /// A built-in worker whose settings are `T`.
    pub const fn new<T: Section>(name: &'static str) -> Self {
        Self { name, is_built_in: true, keys: Some(Keys::of::<T>()) }
    }

    fn takes(&self) -> Vec<String> {
        let shared = self.keys.iter().flat_map(|_| ["model", "part_chars", "concurrency"]);
        let own = self.keys.iter().flat_map(|keys| keys.defaults()).map(|(key, _)| key);
        ["type", "escalate_to"].into_iter().chain(shared).map(str::to_owned).chain(own).collect()
    }
}

/// Everything that a program's settings may name. See [`SettingsFile::knowing`](super::SettingsFile::knowing).
#[derive(Clone, Copy, Debug)]
pub struct Known {
    /// The types of worker.
    pub backends: &'static [Backend],
    /// The keys of the optional features.
    pub features: &'static [Keys],
    /// What `toolsets` may hold.
    pub toolsets: &'static [&'static str],
}

impl Known {
    /// The names of the workers that these settings can choose from.
    pub fn worker_names<'a>(&self, settings: &'a Settings) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        let built_in =
            self.backends.iter().filter(|backend| backend.is_built_in).map(|backend| -> &str { backend.name });
        built_in.chain(settings.workers.keys().map(String::as_str))
    }

    pub(super) fn check(&self, settings: &Settings) -> Result<(), String> {
        if !settings.features.is_empty() {
            let mut keys = table_of(&Settings::default());
            keys.extend(self.features.iter().flat_map(Keys::defaults));
            if let Some(key) = settings.features.keys().find(|key| !keys.contains_key(*key)) {
                return Err(unknown("key", key, keys.keys().map(String::as_str)));
            }
            self.features.iter().try_for_each(|feature| (feature.check)(&settings.features))?;
        }
        if let Some(name) = settings.toolsets.iter().find(|name| !self.toolsets.contains(&name.as_str())) {
            return Err(unknown("toolset", name, self.toolsets.iter().copied()));
        }
        let mut next_workers = settings.workers.values().filter_map(|worker| worker.escalate_to.as_deref());
        if let Some(next) = next_workers.find(|next| !self.worker_names(settings).any(|name| name == *next)) {
            return Err(format!("escalate_to names an {}", unknown("worker", next, self.worker_names(settings))));
        }
        settings.workers.iter().try_for_each(|(name, worker)| self.check_worker(name, worker))
    }

    fn check_worker(&self, name: &str, worker: &WorkerSettings) -> Result<(), String> {
        let named = |name: &str| self.backends.iter().find(|backend| backend.name == name);
        let built_in = named(name).filter(|backend| backend.is_built_in);
        let Some(backend) = worker.backend.as_deref().map_or(built_in, named) else {
            let types: Vec<_> = self.backends.iter().map(|backend| format!("{:?}", backend.name)).collect();
            return Err(format!("workers.{name} needs a type: one of {}", types.join(", ")));
        };
        // A `type` wins over a built-in name, so that adding a backend breaks nobody's settings. But a
        // name that stands for having no model must never come to send text.
        if name == "auto" || built_in.is_some_and(|built_in| built_in.keys.is_none() && built_in.name != backend.name) {
            return Err(format!("`{name}` is a built-in worker name; give this worker another"));
        }
        let (table, takes) = (table_of(worker), backend.takes());
        match table.keys().find(|key| !takes.contains(key)) {
            Some(key) if self.backends.iter().any(|other| other.takes().contains(key)) => {
                Err(format!("workers.{name}.{key} does not apply to this type of worker"))
            }
            Some(key) => Err(unknown("key", key, takes.iter().map(String::as_str))),
            None => backend
                .keys
                .map_or(Ok(()), |keys| (keys.check)(&table))
                .map_err(|problem| format!("workers.{name}.{problem}")),
        }
    }
}

/// A program that does not know every feature can still tell a slip in one of the core's own keys.
pub(super) fn check_for_slips(settings: &Settings) -> Result<(), String> {
    let own = table_of(&Settings::default());
    let is_slip = |key: &&String| own.keys().any(|own| strsim::jaro_winkler(&key.to_lowercase(), own) > 0.9);
    settings
        .features
        .keys()
        .find(is_slip)
        .map_or(Ok(()), |key| Err(unknown("key", key, own.keys().map(String::as_str))))
}

fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    format!("unknown {what} `{name}`{}", suggestion(name, known))
}
