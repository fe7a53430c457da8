//! An experiment's folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use delegate_core::display::shell_word;
use delegate_core::settings::SettingsFile;
use delegate_core::{Code, Error, Result, Settings};

use crate::score::Sources;
use crate::task::{Pack, Task};
use crate::{Plan, Suite, disk, run};

pub(crate) const PLAN: &str = "plan.toml";
pub(crate) const SETTINGS: &str = "delegate.toml";
pub(crate) const PACKS: &str = "packs";
pub(crate) const TASKS: &str = "tasks";

/// A folder with a plan, the settings of arm B's `delegate`, packs and tasks.
#[derive(Clone, Debug)]
pub struct Experiment {
    folder: PathBuf,
}

/// Everything in the folder that decides a result, checked.
#[derive(Debug)]
pub(crate) struct Contents {
    pub plan: Plan,
    pub settings: Settings,
    pub packs: BTreeMap<String, Pack>,
    pub tasks: BTreeMap<String, Task>,
}

impl Contents {
    /// For each pack, the first that has the same texts. A copy under other names is no new pack.
    pub fn originals(&self) -> BTreeMap<&str, &str> {
        let (mut first_with, mut originals) = (BTreeMap::new(), BTreeMap::new());
        for (name, pack) in &self.packs {
            let texts: BTreeSet<_> = pack.files.iter().map(|(_, text)| text.trim()).collect();
            originals.insert(name.as_str(), *first_with.entry(texts).or_insert(name.as_str()));
        }
        originals
    }
}

impl Experiment {
    /// Writes a plan into a new or empty folder. Arm B gets the worker and the limits of `settings`.
    pub fn create(folder: &Path, seed: u32, settings: &Settings) -> Result<Self> {
        if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
            let message = format!("{} is not empty.", folder.display());
            return Err(Error::refused(Code::InvalidArgument, message, "Nothing was changed. Name a new folder."));
        }
        let mut chosen = vec![("seed", i64::from(seed).into())];
        chosen.extend(run::users_codex_model().map(|model| ("model", model.into())));
        disk::write(&folder.join(PLAN), Plan::template(&chosen))?;
        let mut settings = run::isolated(settings);
        let in_use = if settings.worker == "auto" { "codebuddy".to_owned() } else { settings.worker.clone() };
        settings.workers.retain(|name, _| *name == in_use);
        disk::write_toml(&folder.join(SETTINGS), &settings)?;
        Self::open(folder)
    }

    /// The experiment in a folder.
    pub fn open(folder: &Path) -> Result<Self> {
        match dunce::canonicalize(folder) {
            Ok(real) if [PLAN, crate::freeze::FILE].iter().any(|name| real.join(name).is_file()) => {
                Ok(Self { folder: real })
            }
            _ => Err(Error::refused(
                Code::NotFound,
                format!("{} holds no experiment.", folder.display()),
                format!("Start one with: delegate bench init {}", shell_word(folder)),
            )),
        }
    }

    /// Adds the generated packs and their tasks, and says how many there are.
    pub fn generate(&self, suite: &Suite) -> Result<usize> {
        let made = suite.generate(Plan::read(&self.path(PLAN))?.seed);
        self.add(&made).map(|()| made.len())
    }

    /// Adds packs with one task each, or nothing at all if a name is taken.
    pub(crate) fn add(&self, made: &[(Pack, Task)]) -> Result<()> {
        let paths = |task: &Task| [self.path(PACKS).join(&task.pack), self.task_file(&task.pack)];
        if let Some(taken) = made.iter().flat_map(|(_, task)| paths(task)).find(|path| path.exists()) {
            let message = format!("{} already exists.", taken.display());
            return Err(Error::refused(Code::InvalidArgument, message, "Nothing was added. Choose another --name."));
        }
        made.iter().try_for_each(|(pack, task)| {
            let [pack_folder, task_file] = paths(task);
            pack.write(&pack_folder)?;
            disk::write_toml(&task_file, task)
        })
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The command line for a step of this experiment, such as `run`.
    pub fn command(&self, step: &str) -> String {
        format!("delegate bench {step} {}", shell_word(&self.folder))
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    fn task_file(&self, id: &str) -> PathBuf {
        self.path(TASKS).join(format!("{id}.toml"))
    }

    /// Refuses a task that asks another's questions of the same documents.
    pub(crate) fn require_distinct_tasks(&self, contents: &Contents) -> Result<()> {
        let (originals, mut seen) = (contents.originals(), BTreeMap::new());
        let words = |ask: &str| ask.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        for (id, task) in &contents.tasks {
            let questions: BTreeSet<_> = task.questions.iter().map(|question| words(&question.ask)).collect();
            if let Some(first) = seen.insert((originals[task.pack.as_str()], questions), id) {
                let problem = format!("it asks the same questions of the same documents as the task {first}");
                return Err(disk::unusable(&self.task_file(id), problem, "Remove it: a copy is no further evidence."));
            }
        }
        Ok(())
    }

    pub(crate) fn read(&self) -> Result<Contents> {
        let plan = Plan::read(&self.path(PLAN))?;
        let settings = run::isolated(&SettingsFile::read(&self.path(SETTINGS))?.settings()?);
        let (mut packs, mut tasks) = (BTreeMap::new(), BTreeMap::<String, Task>::new());
        for (name, path) in disk::files_under(&self.path(TASKS))? {
            let id = name.strip_suffix(".toml").filter(|id| is_name(id));
            let id = id.ok_or_else(|| {
                disk::unusable(&path, "a task is a file NAME.toml directly in tasks", "Rename it or move it away.")
            })?;
            if tasks.keys().any(|known| known.to_lowercase() == id.to_lowercase()) {
                return Err(disk::unusable(&path, "another task differs from it only in letter case", "Rename it."));
            }
            let task: Task = disk::read_toml(&path)?;
            if is_name(&task.pack) && !packs.contains_key(&task.pack) {
                packs.insert(task.pack.clone(), Pack::read(&self.path(PACKS).join(&task.pack))?);
            }
            let pack = packs.get(&task.pack).filter(|pack: &&Pack| !pack.files.is_empty());
            let pack = pack.ok_or_else(|| format!("there is no folder {:?} with files in packs", task.pack));
            pack.and_then(|pack| task.validate(&Sources::new(pack)))
                .map_err(|problem| disk::unusable(&path, problem, "Correct the task."))?;
            tasks.insert(id.to_owned(), task);
        }
        if tasks.is_empty() {
            let action = format!("Write some in tasks, or import them with: {} FILE", self.command("import"));
            return Err(Error::refused(Code::NoSources, "The experiment has no task.", action));
        }
        Ok(Contents { plan, settings, packs, tasks })
    }
}

/// Whether this is one plain name on every platform, and so cannot lead out of its folder.
pub(crate) fn is_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && !name.ends_with(['.', ' '])
        && !name.contains(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c))
}
