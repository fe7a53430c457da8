//! Fixes everything that decides a result, and notices any later change.

use std::collections::{BTreeMap, BTreeSet};

use delegate_core::{Code, Error, Result};
use fastrand::Rng;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::analysis::MIN_PACKS;
use crate::experiment::{Contents, PACKS, PLAN, SETTINGS, TASKS};
use crate::{Arm, Experiment, Plan, Runner, disk};

pub(crate) const FILE: &str = "freeze.json";

/// The most changes that a refusal lists.
const NAMED_CHANGES: usize = 20;

/// A seal from before the rule had this key lacks it, and its experiment takes the default.
const MIN_PAIRS: &str = "rule.min_pairs";

/// Names, each with a digest, a value or a version.
pub(crate) type Named = BTreeMap<String, String>;

/// An experiment whose files are what they were when it was frozen.
#[derive(Debug)]
pub struct Frozen {
    pub(crate) experiment: Experiment,
    pub(crate) contents: Contents,
    pub(crate) seal: Seal,
}

/// The contents of `freeze.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Seal {
    /// The digest of `terms`. Publishing it preregisters the experiment.
    pub digest: String,
    pub frozen_at: String,
    pub terms: Terms,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub versions: Named,
    /// The plan with its defaults filled in, so the rule is fixed even where the file leaves it out.
    plan: Named,
    files: Named,
    pub order: Vec<(String, Arm)>,
}

impl Terms {
    fn digest(&self) -> String {
        disk::digest(json!(self).to_string())
    }
}

impl Experiment {
    /// Checks the plan, the gold and the programs, hashes them, and draws the order of the runs.
    /// It can be done again until the first record is made.
    pub async fn freeze(&self, runner: &Runner) -> Result<Frozen> {
        if self.has_records() {
            let frozen = self.frozen()?;
            return frozen.check_versions(runner).await.map(|()| frozen);
        }
        let (files, contents) = (self.digests()?, self.read()?);
        // Not part of reading, so that an experiment which was frozen with copies still opens.
        self.require_distinct_tasks(&contents)?;
        let versions = runner.versions(self, &contents).await?;
        let terms = Terms { versions, plan: values_of(&contents.plan), files, order: draw_order(&contents) };
        let seal = Seal { digest: terms.digest(), frozen_at: now(), terms };
        disk::write_json(&self.path(FILE), &seal)?;
        Ok(Frozen { experiment: self.clone(), contents, seal })
    }

    /// The experiment as it was frozen, or a refusal that names each file that has changed.
    pub fn frozen(&self) -> Result<Frozen> {
        let path = self.path(FILE);
        if !path.exists() {
            let action = if self.has_records() {
                self.advice_after_change()
            } else {
                format!("Run: {}", self.command("freeze"))
            };
            return Err(Error::refused(
                Code::NotFound,
                format!("The experiment is not frozen: it has no {FILE}."),
                action,
            ));
        }
        let seal = serde_json::from_str::<Seal>(&disk::read_text(&path)?).ok();
        let Some(seal) = seal.filter(|seal| seal.digest == seal.terms.digest()) else {
            return Err(self.changed(&[format!("{FILE} was edited")]));
        };
        let files = self.digests()?;
        let mut changes = differences(&seal.terms.files, &files, |name, before, now| match (before, now) {
            (None, _) => format!("{name} was added"),
            (_, None) => format!("{name} was removed"),
            _ => format!("{name} was edited"),
        });
        if let Ok(plan) = Plan::read(&self.path(PLAN)) {
            let mut values = values_of(&plan);
            values.retain(|key, _| key != MIN_PAIRS || seal.terms.plan.contains_key(key));
            changes.extend(differences(&seal.terms.plan, &values, from_and_to));
        }
        if !changes.is_empty() {
            return Err(self.changed(&changes));
        }
        Ok(Frozen { experiment: self.clone(), contents: self.read()?, seal })
    }

    fn digests(&self) -> Result<Named> {
        let mut files: Vec<_> = [PLAN, SETTINGS].map(|name| (name.to_owned(), self.path(name))).into();
        files.retain(|(_, path)| path.exists());
        for folder in [PACKS, TASKS] {
            let inside = disk::files_under(&self.path(folder))?;
            files.extend(inside.into_iter().map(|(name, path)| (format!("{folder}/{name}"), path)));
        }
        files.into_iter().map(|(name, path)| Ok((name, disk::digest_of_file(&path)?))).collect()
    }

    fn changed(&self, changes: &[String]) -> Error {
        let (named, more) = changes.split_at(changes.len().min(NAMED_CHANGES));
        let more = if more.is_empty() { String::new() } else { format!("; and {} more", more.len()) };
        let message = format!("The experiment has changed since it was frozen: {}{more}.", named.join("; "));
        Error::refused(Code::SourceChanged, message, self.advice_after_change())
    }

    fn advice_after_change(&self) -> String {
        if self.has_records() {
            format!("Undo the change, or start again with {PLAN}, {SETTINGS}, {PACKS} and {TASKS} in a new folder.")
        } else {
            format!("Nothing has run yet, so you may freeze it again: {}", self.command("freeze"))
        }
    }
}

impl Frozen {
    /// Refuses if `delegate`, the lead or the worker is no longer the one that was frozen.
    pub async fn check_versions(&self, runner: &Runner) -> Result<()> {
        let mut now = runner.versions(&self.experiment, &self.contents).await?;
        // An argument of the lead that names a file only now is something that it wrote.
        now.retain(|name, _| self.seal.terms.versions.contains_key(name));
        match &differences(&self.seal.terms.versions, &now, from_and_to)[..] {
            [] => Ok(()),
            changes => Err(self.experiment.changed(changes)),
        }
    }

    /// The plan.
    pub fn plan(&self) -> &Plan {
        &self.contents.plan
    }

    /// How many pairs of runs it makes: one for each task.
    pub fn pairs(&self) -> usize {
        self.contents.tasks.len()
    }

    /// A warning to show before anything is paid, if no outcome of the runs could be `pilot_go`. Otherwise it is empty.
    pub fn size_warning(&self) -> String {
        let (pairs, min_pairs) = (self.pairs(), self.plan().rule.min_pairs);
        let packs = self.contents.originals().into_values().collect::<BTreeSet<_>>().len();
        let shortfall = if pairs < min_pairs {
            format!("{min_pairs} tasks (rule.min_pairs), and it has {pairs}")
        } else if packs < MIN_PACKS {
            format!("{MIN_PACKS} different packs, and it has {packs}")
        } else {
            return String::new();
        };
        format!("This experiment cannot give pilot_go: that takes {shortfall}.\n")
    }

    /// The digest of everything that was frozen.
    pub fn digest(&self) -> &str {
        &self.seal.digest
    }

    /// The programs and models that were frozen.
    pub fn versions(&self) -> &BTreeMap<String, String> {
        &self.seal.terms.versions
    }

    /// Every run in its order, as a task and an arm.
    pub fn order(&self) -> &[(String, Arm)] {
        &self.seal.terms.order
    }
}

pub(crate) fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}

fn differences(before: &Named, now: &Named, say: fn(&str, Option<&String>, Option<&String>) -> String) -> Vec<String> {
    let names: BTreeSet<_> = before.keys().chain(now.keys()).collect();
    let changed = names.into_iter().filter(|name| before.get(*name) != now.get(*name));
    changed.map(|name| say(name, before.get(name), now.get(name))).collect()
}

fn from_and_to(name: &str, before: Option<&String>, now: Option<&String>) -> String {
    let [before, now] = [before, now].map(|value| value.map_or("absent", String::as_str));
    format!("{name} was {before} and is {now}")
}

/// The plan's values by their dotted keys.
fn values_of(plan: &Plan) -> Named {
    let (mut values, mut open) = (Named::new(), vec![(String::new(), json!(plan))]);
    while let Some((key, value)) = open.pop() {
        match value {
            Value::Null => {}
            Value::Object(table) => {
                open.extend(table.into_iter().map(|(name, value)| (format!("{key}.{name}"), value)))
            }
            value => drop(values.insert(key.trim_start_matches('.').to_owned(), value.to_string())),
        }
    }
    values
}

/// A task's arms run one after another. A goes first in half of the tasks, and in half of each type's.
fn draw_order(contents: &Contents) -> Vec<(String, Arm)> {
    let mut rng = Rng::with_seed(contents.plan.seed.into());
    let mut tasks: Vec<_> = contents.tasks.iter().collect();
    rng.shuffle(&mut tasks);
    tasks.sort_by_key(|(_, task)| &task.kind);
    let offset = usize::from(rng.bool());
    let blocks = tasks.into_iter().enumerate().map(|(position, (id, _))| {
        let mut block: Vec<_> = contents.plan.arms().iter().map(|&arm| (id.clone(), arm)).collect();
        block.swap(0, (position + offset) % 2);
        block
    });
    let mut blocks: Vec<_> = blocks.collect();
    rng.shuffle(&mut blocks);
    blocks.concat()
}
