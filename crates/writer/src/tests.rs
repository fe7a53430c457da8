use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::journal::Journal;
use crate::{Change, Problem, Writer, read, recover};

struct World {
    project: PathBuf,
    state: PathBuf,
    _folder: tempfile::TempDir,
}

type Tree = BTreeMap<String, String>;

fn tree(files: &[(&str, &str)]) -> Tree {
    files.iter().map(|(name, text)| ((*name).to_owned(), (*text).to_owned())).collect()
}

fn before() -> Tree {
    tree(&[("a", "old"), ("gone", "old"), ("z", "old")])
}

fn after() -> Tree {
    tree(&[("a", "new"), ("b", "new"), ("deep", "folder"), ("sub", "folder"), ("z", "new")])
}

/// Every name at any depth, hidden ones too.
fn snapshot(folder: &Path) -> Tree {
    let mut found = Tree::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let text = fs::read_to_string(entry.path()).unwrap_or_else(|_| {
            found.extend(snapshot(&entry.path()));
            "folder".to_owned()
        });
        found.insert(entry.file_name().into_string().unwrap(), text);
    }
    found
}

impl World {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [project, state] = ["project", "state"].map(|name| folder.path().canonicalize().unwrap().join(name));
        fs::create_dir(&project).unwrap();
        before().iter().for_each(|(name, text)| fs::write(project.join(name), text).unwrap());
        Self { project, state, _folder: folder }
    }

    fn writer(&self) -> Writer {
        Writer::open(Some(&self.state)).unwrap()
    }

    fn change(&self, name: &str, before: Option<&str>, after: Option<&str>) -> Change {
        let path = name.split('/').fold(self.project.clone(), |path, name| path.join(name));
        Change::new(path, before.map(str::as_bytes), after.map(Vec::from))
    }

    fn changes(&self) -> [Change; 4] {
        let (old, new) = (Some("old"), Some("new"));
        [("a", old, new), ("sub/deep/b", None, new), ("gone", old, None), ("z", old, new)]
            .map(|(name, before, after)| self.change(name, before, after))
    }

    /// A writer that has got so far. Dropping it leaves what its death would.
    fn stopped(&self, staged: usize, swapped: usize) -> Writer {
        let (writer, changes) = (self.writer(), self.changes());
        let journal = Journal::of(&changes).unwrap();
        writer.record(&journal).unwrap();
        journal.stage(&changes[..staged]).unwrap();
        (0..swapped).for_each(|index| journal.swap(index).unwrap());
        writer
    }

    #[track_caller]
    fn assert_is(&self, expected: &Tree) {
        assert_eq!(snapshot(&self.project), *expected);
        assert_eq!(snapshot(&self.state).keys().collect::<Vec<_>>(), ["lock", "writes"]);
    }
}

#[test]
fn files_are_created_replaced_and_deleted_and_that_can_be_undone() {
    let world = World::new();
    world.writer().write(&world.changes()).unwrap().undo().unwrap();
    world.assert_is(&before());
    world.writer().write(&world.changes()).unwrap();
    world.assert_is(&after());
}

#[test]
fn a_death_at_any_step_leaves_no_file_missing_and_is_undone() {
    for (staged, swapped) in (0..4).map(|staged| (staged, 0)).chain((0..=4).map(|swapped| (4, swapped))) {
        let world = World::new();
        drop(world.stopped(staged, swapped));
        assert!(world.project.join("a").is_file() && world.project.join("z").is_file());
        assert_eq!(recover(&world.state).len(), 1);
        world.assert_is(&before());
    }
}

#[test]
fn a_death_after_the_last_file_is_finished_by_the_next_writer() {
    let world = World::new();
    std::mem::forget(world.writer().write(&world.changes()).unwrap());
    assert!(snapshot(&world.project).len() > after().len());
    world.writer();
    world.assert_is(&after());
}

#[test]
fn a_living_writer_is_left_alone() {
    let world = World::new();
    let _writer = world.stopped(4, 2);
    let halfway = snapshot(&world.project);
    assert!(recover(&world.state).is_empty());
    assert_eq!(snapshot(&world.project), halfway);
}

#[test]
fn recovery_keeps_what_was_changed_since_and_the_text_before_it() {
    let world = World::new();
    drop(world.stopped(4, 3));
    ["a", "sub/deep/b", "gone", "z"].iter().for_each(|name| fs::write(world.project.join(name), "mine").unwrap());
    let told = recover(&world.state).concat();
    let (kept, rest): (Tree, Tree) = snapshot(&world.project).into_iter().partition(|(name, _)| name.ends_with(".old"));
    assert_eq!(rest.values().filter(|text| *text == "mine").count(), 4);
    assert_eq!((kept.len(), rest.len()), (2, 6));
    assert!(kept.iter().all(|(name, text)| !name.starts_with('.') && text == "old" && told.contains(name)), "{told}");
}

#[test]
fn a_file_that_is_not_as_expected_takes_back_the_others() {
    for (name, expected) in [("z", Some("other")), ("z", None), ("absent", Some("old")), ("sub/deep/b", None)] {
        let world = World::new();
        let mut changes = world.changes();
        changes[3] = world.change(name, expected, Some("new"));
        assert!(matches!(world.writer().write(&changes).unwrap_err().problem, Problem::Changed));
        world.assert_is(&before());
    }
}

#[test]
fn a_forged_or_cut_journal_changes_no_file() {
    let world = World::new();
    // It claims to have made `new`, and to have replaced `z`.
    let forged = Journal::of(&[world.change("new", None, Some("old")), world.change("z", Some("old"), Some("old"))]);
    let file = world.writer().record(&forged.unwrap()).unwrap();
    fs::write(world.project.join("new"), "old").unwrap();
    fs::write(file.with_file_name("cut.undo"), "{\"tag\":").unwrap();
    let untouched = snapshot(&world.project);
    recover(&world.state);
    world.assert_is(&untouched);
}

#[test]
fn a_read_only_file_is_refused() {
    let world = World::new();
    let mut permissions = fs::metadata(world.project.join("z")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(world.project.join("z"), permissions).unwrap();
    assert!(matches!(read(&world.project.join("z")).unwrap_err().problem, Problem::ReadOnly));
    assert!(matches!(world.writer().write(&world.changes()).unwrap_err().problem, Problem::ReadOnly));
    world.assert_is(&before());
}

#[cfg(unix)]
#[test]
fn a_link_that_appears_after_the_checks_is_not_followed() {
    let world = World::new();
    fs::create_dir_all(world.project.join("sub/deep")).unwrap();
    let changes = world.changes();
    let journal = Journal::of(&changes).unwrap();
    fs::rename(world.project.join("sub"), &world.state).unwrap();
    std::os::unix::fs::symlink(&world.state, world.project.join("sub")).unwrap();
    assert!(journal.stage(&changes).is_err());
    assert_eq!(snapshot(&world.state), tree(&[("deep", "folder")]));
    assert!(matches!(Journal::of(&changes).unwrap_err().problem, Problem::Link));
}
