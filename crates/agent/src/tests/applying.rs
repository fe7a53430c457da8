use delegate_core::Code;

use super::*;
use crate::{apply, discard, patch_of, unapplied};

#[test]
fn a_patch_changes_nothing_until_it_is_applied_and_only_once() {
    let world = World::new();
    world.write("a.txt", "one\ntwo\n");
    let before = snapshot(&world.project);
    let id = world.patch(&[("a.txt", "one\n2\n"), ("new/deep/b.txt", "b\n")]);
    assert_eq!(snapshot(&world.project), before);
    let diff = "--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n--- /dev/null\n+++ b/new/deep/b.txt\n@@ -0,0 +1,1 @@\n+b\n";
    assert_eq!(patch_of(&world.delegate, &id).unwrap().1.diff, diff);

    apply(&world.delegate, &id).unwrap();
    assert_eq!(snapshot(&world.project).keys().collect::<Vec<_>>(), ["a.txt", "new/", "new/deep/", "new/deep/b.txt"]);
    assert_eq!((world.read("a.txt"), world.read("new/deep/b.txt")), ("one\n2\n".into(), "b\n".into()));
    assert!(apply(&world.delegate, &id).unwrap_err().message.ends_with("was applied already."));
}

#[test]
fn encodings_marks_and_line_ends_are_kept() {
    type Save = fn(&str) -> Vec<u8>;
    let forms: [(&str, Save); 6] = [
        ("crlf", |text| text.replace('\n', "\r\n").into()),
        ("mixed", |text| text.replacen('\n', "\r\n", 1).into()),
        ("marked", |text| format!("\u{FEFF}{text}").into()),
        ("utf16le", |text| {
            format!("\u{FEFF}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
        }),
        ("utf16be", |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("gbk", |text| encoding_rs::GBK.encode(text).0.into()),
    ];
    let world = World::new();
    forms.iter().for_each(|(name, save)| drop(world.write(name, save("名称\n旧\n完\n"))));
    let mut guard = world.guard_with(Access::Edit, Some("gbk"));
    write_in_copy(&mut guard, "gbk", "😀").unwrap();
    assert_eq!(guard.collect().withheld[0].reason, "The new text has characters that GBK lacks.");
    forms.iter().for_each(|(name, _)| write_in_copy(&mut guard, name, "\u{FEFF}名称\n新\n增\n完\n").unwrap());

    apply(&world.delegate, &world.store(&guard)).unwrap();
    for (name, save) in forms {
        assert_eq!(fs::read(world.project.join(name)).unwrap(), save("名称\n新\n增\n完\n"), "{name}");
    }
}

#[test]
#[cfg(unix)]
fn permissions_are_kept_and_a_hard_link_is_not_written_through() {
    use std::os::unix::fs::PermissionsExt;
    let world = World::new();
    let mode_of = |name: &str| fs::metadata(world.project.join(name)).unwrap().permissions().mode() & 0o7777;
    for (name, mode) in [("run.sh", 0o751), ("private", 0o600), ("frozen", 0o444)] {
        fs::set_permissions(world.write(name, "old\n"), fs::Permissions::from_mode(mode)).unwrap();
    }
    world.write("usual", "");
    fs::hard_link(world.project.join("run.sh"), world.base.join("outside/twin")).unwrap();
    assert!(write_in_copy(&mut world.guard(Access::Edit), "frozen", "new\n").is_err());

    apply(&world.delegate, &world.patch(&[("run.sh", "new\n"), ("private", "new\n"), ("added", "new\n")])).unwrap();
    assert_eq!(["run.sh", "private", "added"].map(mode_of), [0o751, 0o600, mode_of("usual")]);
    assert_eq!(world.read("../outside/twin"), "old\n");
}

#[test]
fn secrets_come_back_and_are_never_stored() {
    let world = World::new();
    let key = format!("-----BEGIN {0} KEY-----\r\n{1}\r\n-----END {0} KEY-----", "PRIVATE", "MIIEow".repeat(9));
    world.write("a.txt", token("a"));
    world.write("b.txt", format!("b = {}\r\n{key}\r\nend\r\n", token("b")));
    let id = world.patch(&[("b.txt", "[REDACTED-3]\nrenamed = [REDACTED-2]\nend\n")]);
    for stored in snapshot(&world.base.join("state")).values().map(|bytes| String::from_utf8_lossy(bytes)) {
        assert!(!stored.contains(&token("b")) && !stored.contains("MIIEow"));
    }
    apply(&world.delegate, &id).unwrap();
    assert_eq!(world.read("b.txt"), format!("{key}\r\nrenamed = {}\r\nend\r\n", token("b")));
}

#[test]
fn whatever_has_changed_since_refuses_the_whole_patch() {
    type Change = fn(&mut World);
    let mut changes: Vec<(Code, Change)> = vec![
        (Code::SourceChanged, |world| drop(world.write("sub/z.txt", "OLD\n"))),
        (Code::SourceChanged, |world| drop(world.write("sub/z.txt", "old\r\n"))),
        (Code::SourceChanged, |world| fs::remove_file(world.project.join("sub/z.txt")).unwrap()),
        (Code::SourceChanged, |world| drop(world.write("sub/new.txt", "mine"))),
        (crate::codes::ACCESS_NOT_GRANTED, |world| {
            world.delegate = delegate_with(&world.base, &[(&world.project, Access::Read)])
        }),
        (Code::PathNotAllowed, |world| world.delegate = delegate_with(&world.base, &[])),
    ];
    if cfg!(unix) {
        changes.push((Code::PathNotAllowed, |world| move_behind_link(world, "sub", "../outside/moved")));
        changes.push((Code::PathNotAllowed, |world| move_behind_link(world, "sub", "other")));
        changes.push((Code::ProtectedPath, |world| move_behind_link(world, "sub", ".git")));
        changes.push((Code::PathNotAllowed, |world| move_behind_link(world, "a.txt", "b.txt")));
    }
    for (index, (code, change)) in changes.into_iter().enumerate() {
        let mut world = World::new();
        world.write("a.txt", "old\n");
        world.write("sub/z.txt", "old\n");
        let id = world.patch(&[("a.txt", "new\n"), ("sub/new.txt", "new\n"), ("sub/z.txt", "new\n")]);
        change(&mut world);
        let state = |world: &World| (snapshot(&world.project), snapshot(&world.base.join("outside")));
        let before = state(&world);
        assert_eq!(apply(&world.delegate, &id).unwrap_err().code, code, "change {index}");
        assert_eq!(state(&world), before, "change {index}");
    }
}

fn move_behind_link(world: &World, name: &str, target: &str) {
    fs::rename(world.project.join(name), world.project.join(target)).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(target, world.project.join(name)).unwrap();
}

#[test]
fn a_stored_patch_is_not_trusted() {
    for name in ["../outside/new.txt", "/new.txt", "a/../../new.txt", ".git/config", ".env", "./x", "a//b"] {
        let world = World::new();
        let id = world.patch(&[("new.txt", "x")]);
        let rename = "UPDATE agent_tasks SET patch = json_set(patch, '$.files[0].name', ?)";
        world.delegate.store().write(|transaction| Ok(transaction.execute(rename, [name])?)).unwrap();
        let code = apply(&world.delegate, &id).unwrap_err().code;
        assert!(matches!(code, Code::PathNotAllowed | Code::ProtectedPath), "{name}: {code}");
        assert!(snapshot(&world.project).is_empty());
    }
}

fn three_files() -> (World, String) {
    let world = World::new();
    world.write("a.txt", "old\n");
    world.write("z.txt", "old\n");
    let id = world.patch(&[("a.txt", "new\n"), ("new/b.txt", "new\n"), ("z.txt", "new\n")]);
    (world, id)
}

#[test]
fn a_failure_of_the_last_step_undoes_every_file() {
    let (world, id) = three_files();
    let before = snapshot(&world.project);
    let fail = "CREATE TRIGGER fail BEFORE UPDATE OF patch ON agent_tasks BEGIN SELECT RAISE(ABORT, 'full'); END";
    world.delegate.store().write(|transaction| Ok(transaction.execute_batch(fail)?)).unwrap();
    assert_eq!(apply(&world.delegate, &id).unwrap_err().code, Code::StoreUnavailable);
    assert_eq!(snapshot(&world.project), before);
}

#[test]
fn only_a_settled_patch_expires() {
    let world = World::new();
    let ids = ["a", "b", "c"].map(|name| world.patch(&[(name, "x")]));
    let store = world.delegate.store();
    store.write(|transaction| Ok(transaction.execute("UPDATE results SET created = 0", [])?)).unwrap();
    assert_eq!(store.prune(0).unwrap().results, 0);
    assert_eq!(apply(&world.delegate, &ids[0]).unwrap().1.state, PatchState::Applied);
    discard(&world.delegate, &ids[1]).unwrap();
    assert_eq!(store.prune(0).unwrap().results, 2);
    assert_eq!(unapplied(&world.delegate).unwrap().iter().map(|patch| &patch.id).collect::<Vec<_>>(), [&ids[2]]);
    assert!(records::record(store, &ids[0]).unwrap().is_none());
}
