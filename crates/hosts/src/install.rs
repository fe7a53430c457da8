//! Works out what connecting or disconnecting hosts would change.

use std::path::{Path, PathBuf};
use std::{fs, mem};

use delegate_core::sandbox::real_path;
use delegate_core::{Code, Error, Result};
use serde::Serialize;
use serde_json::{Value, json};

use crate::changes::{Changes, unusable};
use crate::document::{Document, Problem};
use crate::entry::is_shared_server;
use crate::hosts::Shape;
use crate::receipt::Receipt;
use crate::{FileChange, HOOKS, HOSTS, Host, Launch, Machine, Setup};

const SKILL: &str = include_str!("../plugin/skills/delegate/SKILL.md");

/// What happens to one host.
#[derive(Debug, Serialize)]
pub struct HostReport {
    /// Its name on the command line.
    pub host: &'static str,
    /// Its full name.
    pub title: &'static str,
    /// The file that lists its servers.
    pub file: PathBuf,
    /// Whether any of its files changes.
    pub changed: bool,
    /// What the person should know or must still do.
    pub notes: Vec<String>,
}

/// The edits of one `install` or `uninstall`, not yet made.
pub struct Plan<'a> {
    /// What happens to each host.
    pub hosts: Vec<HostReport>,
    machine: &'a Machine,
    changes: Changes,
    receipt: Receipt,
    /// Counts the edits that changed something.
    edits: usize,
}

/// Plans to register the server with these hosts, and to give them the skill and any hooks.
pub fn install<'a>(machine: &'a Machine, hosts: &[&'static Host], setup: &Setup) -> Result<Plan<'a>> {
    let ours = [&setup.program, &setup.paths.config, &setup.paths.state_dir];
    if let Some(path) = ours.into_iter().find(|path| path.to_str().is_none()) {
        let message = format!("{} is not Unicode, so a host's settings cannot hold it.", path.display());
        return Err(Error::refused(Code::InvalidArgument, message, "Move or rename it."));
    }
    let mut plan = Plan::new(machine)?;
    plan.each(hosts, |plan, host| {
        let shared = plan.shared_server(host);
        if shared.is_none() {
            plan.add_server(host, setup)?;
        }
        let notes = [shared, host.trust, plan.add_hooks(host, setup)?].into_iter().flatten().map(str::to_owned);
        Ok(notes.chain(plan.set_skill(host, Some(SKILL))?).chain(host.unattended_advice()).collect())
    })?;
    plan.record_worker(setup)?;
    Ok(plan)
}

/// Plans to take back what [`install`] gave these hosts.
pub fn uninstall<'a>(machine: &'a Machine, hosts: &[&'static Host]) -> Result<Plan<'a>> {
    let mut plan = Plan::new(machine)?;
    plan.each(hosts, |plan, host| {
        plan.remove_server(host)?;
        let mut notes = Vec::from_iter(plan.shared_server(host).map(str::to_owned));
        if let Some(file) = host.hook_file(machine) {
            plan.edit_and_disown(&file, |document| HOOKS.iter().rev().try_for_each(|hook| hook.remove(document)))?;
            if !plan.hooks_in(&file).is_empty() {
                notes.push(format!("A command of your own in {} still runs `delegate hook`.", file.display()));
            }
        }
        notes.extend(plan.set_skill(host, None)?);
        Ok(notes)
    })?;
    if !HOSTS.iter().any(|host| plan.is_registered(host)) {
        plan.forget_worker()?;
    }
    Ok(plan)
}

impl<'a> Plan<'a> {
    pub(crate) fn new(machine: &'a Machine) -> Result<Self> {
        let mut changes = Changes::default();
        let receipt = Receipt::parse(changes.text(&Receipt::path(machine))?.as_deref());
        Ok(Self { hosts: Vec::new(), machine, changes, receipt, edits: 0 })
    }

    /// The files that would change.
    pub fn changes(&self) -> Vec<FileChange> {
        self.changes.diffs()
    }

    /// Makes every change, or none. The journal of the write is kept in `state_dir`.
    pub fn apply(mut self, state_dir: &Path) -> Result<Vec<HostReport>> {
        if self.edits == 0 {
            return Ok(self.hosts);
        }
        let path = Receipt::path(self.machine);
        // The receipt lists the new folders, and its own may be one of them.
        *self.changes.text(&path)? = self.receipt.text();
        self.receipt.folders.retain(|folder| folder.exists());
        self.receipt.folders.extend(self.changes.new_folders());
        *self.changes.text(&path)? = self.receipt.text();
        self.changes.commit(state_dir)?;
        // Inner folders go first. One that still holds something is not removed.
        for folder in self.receipt.folders.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
        Ok(self.hosts)
    }

    fn each(&mut self, hosts: &[&'static Host], step: impl Fn(&mut Self, &Host) -> Result<Vec<String>>) -> Result<()> {
        for host in hosts {
            let before = self.edits;
            let notes = step(self, host)?;
            let (file, changed) = (host.server_file(self.machine), self.edits > before);
            self.hosts.push(HostReport { host: host.name, title: host.title, file, changed, notes });
        }
        Ok(())
    }

    /// A file as it will be. One that does not exist is empty.
    pub(crate) fn read(&mut self, path: &Path) -> Result<Document> {
        let text = self.changes.text(&real_path(path))?;
        Document::parse(path, text.as_deref().unwrap_or_default()).map_err(|problem| unusable(path, &problem))
    }

    fn edit<T>(&mut self, path: &Path, edit: impl FnOnce(&mut Document) -> Result<T, Problem>) -> Result<T> {
        let mut document = self.read(path)?;
        let real = real_path(path);
        let text = self.changes.text(&real)?;
        let made = self.receipt.files.entry(real).or_default();
        document.containers = mem::take(&mut made.containers);
        let result = edit(&mut document).map_err(|problem| unusable(path, &problem))?;
        let edited = document.text();
        made.containers = document.containers;
        if edited != text.as_deref().unwrap_or_default() {
            self.edits += 1;
            let is_new = made.is_new || text.is_none();
            *text = Some(edited).filter(|edited| !(is_new && edited.is_empty()));
            made.is_new = is_new && text.is_some();
        }
        Ok(result)
    }

    /// Edits a file and drops it from the receipt. Whatever remains in it is the user's, even if we made the file.
    fn edit_and_disown(&mut self, path: &Path, edit: impl FnOnce(&mut Document) -> Result<(), Problem>) -> Result<()> {
        self.edit(path, edit)?;
        self.receipt.files.remove(&real_path(path));
        Ok(())
    }

    fn add_server(&mut self, host: &Host, setup: &Setup) -> Result<()> {
        let file = host.server_file(self.machine);
        let made = self.receipt.files.entry(real_path(&file)).or_default();
        let may_be_our_required = matches!(host.shape, Shape::Codex) && !mem::replace(&mut made.is_optional, true);
        self.edit(&file, |document| {
            // Release 0.1.0 set this, and Codex then would not start once our binary was deleted.
            let required = format!("{}/required", host.entry);
            if may_be_our_required && document.get(&required) == Some(&json!(true)) {
                document.remove(&required)?;
            }
            let existing = document.get(host.entry);
            if existing.is_some_and(|entry| Launch::of(entry).is_none()) {
                return Err("it has a server called `delegate` that is another program; rename that one".to_owned());
            }
            document.merge(host.entry, &setup.entry(host.shape, existing.unwrap_or(&Value::Null)))
        })
    }

    fn remove_server(&mut self, host: &Host) -> Result<()> {
        host.server_files(self.machine).iter().try_for_each(|file| {
            self.edit_and_disown(file, |document| match document.get(host.entry).and_then(Launch::of) {
                Some(_) => document.remove(host.entry),
                None => Ok(()),
            })
        })
    }

    /// Gives a note if the user has pointed the entry at a shared server.
    fn shared_server(&mut self, host: &Host) -> Option<&'static str> {
        let document = self.read(&host.server_file(self.machine)).ok()?;
        is_shared_server(document.get(host.entry)?).then_some("Its HTTP entry is your own, so it was left as it is.")
    }

    fn is_registered(&mut self, host: &Host) -> bool {
        let document = self.read(&host.server_file(self.machine));
        document.is_ok_and(|document| document.get(host.entry).and_then(Launch::of).is_some())
    }

    /// Gives the note that goes with the hooks.
    fn add_hooks(&mut self, host: &Host, setup: &Setup) -> Result<Option<&'static str>> {
        let Some((support, file)) = host.hooks.as_ref().zip(host.hook_file(self.machine)) else {
            return Ok(setup.hooks.then_some("It gets no hooks: delegate does not speak this host's hook format."));
        };
        if !setup.hooks && self.hooks_in(&file).is_empty() {
            return Ok(None);
        }
        let before = self.edits;
        self.edit(&file, |document| {
            HOOKS.iter().try_for_each(|hook| match hook.applies(setup) {
                true if setup.hooks || hook.find(document).is_some() => hook.add(document, setup, support),
                true => Ok(()),
                false => hook.remove(document),
            })
        })?;
        Ok((setup.hooks || self.edits > before).then_some(support.trust))
    }

    /// The names of our hooks in a file. One that cannot be read runs none.
    pub(crate) fn hooks_in(&mut self, file: &Path) -> Vec<&'static str> {
        let Ok(document) = self.read(file) else { return Vec::new() };
        HOOKS.iter().filter(|hook| hook.find(&document).is_some()).map(|hook| hook.name).collect()
    }

    /// Gives a note if the file there is not one that we wrote, which is left as it is.
    fn set_skill(&mut self, host: &Host, wanted: Option<&str>) -> Result<Option<String>> {
        let digest = |text: &str| blake3::hash(text.as_bytes()).to_string();
        let path = host.skill_file(self.machine);
        let real = real_path(&path);
        let text = self.changes.text(&real)?;
        let made = self.receipt.files.entry(real).or_default();
        let written = if wanted.is_some() { made.digest.clone() } else { made.digest.take() };
        if text.as_deref() == wanted {
            return Ok(None);
        }
        let is_ours = |text: &str| text == SKILL || written == Some(digest(text));
        if path.is_symlink() || !text.as_deref().is_none_or(is_ours) {
            return Ok(Some(format!("{} is your own or was edited, so it was left as it is.", path.display())));
        }
        self.edits += 1;
        (*text, made.digest) = (wanted.map(str::to_owned), wanted.map(digest));
        Ok(None)
    }

    /// Sets the worker's paths in our own settings, except where the user has set them.
    fn record_worker(&mut self, setup: &Setup) -> Result<()> {
        let file = real_path(&setup.paths.config);
        for (key, path) in &setup.worker_paths {
            let (pointer, value) = (format!("/{}", key.join("/")), json!(path.to_string_lossy()));
            let recorded = self.receipt.files.get(&file).and_then(|made| made.values.get(&pointer)).cloned();
            let is_written = self.edit(&file, |document| match document.get(&pointer) {
                Some(set) if Some(set) != recorded.as_ref() => Ok(false),
                _ => document.merge(&pointer, &value).map(|()| true),
            })?;
            if is_written {
                self.receipt.files.entry(file.clone()).or_default().values.insert(pointer, value);
            }
        }
        Ok(())
    }

    fn forget_worker(&mut self) -> Result<()> {
        let files = self.receipt.files.iter_mut().filter(|(_, made)| !made.values.is_empty());
        let recorded: Vec<_> = files.map(|(file, made)| (file.clone(), mem::take(&mut made.values))).collect();
        for (file, values) in recorded {
            self.edit_and_disown(&file, |document| {
                values.iter().rev().try_for_each(|(pointer, value)| match document.get(pointer) {
                    Some(set) if set == value => document.remove(pointer),
                    _ => Ok(()),
                })
            })?;
        }
        Ok(())
    }
}
