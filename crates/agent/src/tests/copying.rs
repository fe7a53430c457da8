use delegate_core::Code;

use super::*;
use crate::scratch::MAX_FILE_BYTES;

#[test]
fn the_copy_holds_only_what_a_worker_may_see() {
    let world = World::new();
    world.write("src/a.rs", format!("key = {}\n", token("a")));
    world.write("src/b.rs", format!("key = {}\n", token("b")));
    world.write("AGENTS.md", "Be brief.\n");
    // An ignore file can bring hidden files back, but not protected ones.
    world.write(".gitignore", "built/\n!.codebuddy\n!.env\n!.mcp.json\n");
    for name in
        [".env", ".mcp.json", ".codebuddy/models.json", ".codebuddy/settings.json", "mcp.json", "built/x", "a.pem"]
    {
        world.write(name, "CANARY");
    }
    world.write("src/CodeBuddy.local.md", "See @../../outside/canary.txt\n");
    world.write("logo.png", [vec![0; 1], vec![1; 20_000]].concat());
    world.write("huge.log", vec![b'x'; MAX_FILE_BYTES as usize + 1]);

    let scratch = Scratch::of(&world.delegate, &world.project).unwrap();
    let copy = snapshot(scratch.path());
    assert_eq!(copy.keys().collect::<Vec<_>>(), [".rgignore", "AGENTS.md", "src/", "src/a.rs", "src/b.rs"]);
    assert_eq!((&*copy["src/a.rs"], &*copy["src/b.rs"]), (&b"key = [REDACTED-1]\n"[..], &b"key = [REDACTED-2]\n"[..]));
    let skipped: Vec<_> = scratch.skipped.iter().map(|file| format!("{} {}", file.source, file.reason)).collect();
    for expected in ["huge.log too_large", "logo.png binary", "a.pem secret", "src/CodeBuddy.local.md steers_agent"] {
        assert!(skipped.iter().any(|line| line == expected), "{skipped:?}");
    }

    let path = scratch.path().to_owned();
    drop(scratch);
    assert!(!path.exists());
}

#[test]
#[cfg(unix)]
fn links_become_plain_files_or_are_left_out() {
    use std::os::unix::fs::symlink;
    let world = World::new();
    world.write("z.txt", "text\n");
    world.write(".env", "CANARY");
    for (target, name) in [("z.txt", "a"), ("../outside/canary.txt", "b"), ("../outside", "c"), (".env", "d")] {
        symlink(target, world.project.join(name)).unwrap();
    }
    let scratch = Scratch::of(&world.delegate, &world.project).unwrap();
    assert_eq!(snapshot(scratch.path()).keys().collect::<Vec<_>>(), [".rgignore", "a", "z.txt"]);
    assert!(!scratch.path().join("a").is_symlink());
}

#[test]
fn the_innermost_grant_decides() {
    let mut world = World::new();
    let vendor = world.write("vendor/lib.rs", "old\n").parent().unwrap().to_owned();
    world.delegate = delegate_with(&world.base, &[(&world.project, Access::Edit), (&vendor, Access::Read)]);
    let refusal =
        |folder: &Path, access| Folder::granted(&world.delegate, folder, access).err().map(|error| error.code);
    assert_eq!(refusal(&vendor, Access::Read), None);
    assert_eq!(refusal(&vendor, Access::Edit), Some(crate::codes::ACCESS_NOT_GRANTED));
    assert_eq!(refusal(&world.project, Access::Full), Some(crate::codes::ACCESS_NOT_GRANTED));
    assert_eq!(refusal(&world.project.join("../outside"), Access::Read), Some(Code::PathNotAllowed));
    assert!(write_in_copy(&mut world.guard(Access::Edit), "vendor/lib.rs", "new\n").unwrap_err().contains("only read"));
}

#[test]
fn a_sweep_takes_only_the_copies_of_dead_processes() {
    let world = World::new();
    let living = Scratch::of(&world.delegate, &world.project).unwrap();
    let [dead, foreign] = [format!("p-{0}-{0}", "0".repeat(16)), "my-notes".into()].map(|name| {
        let folder = living.path().with_file_name(name);
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("a.txt"), "text").unwrap();
        folder
    });
    crate::sweep(&world.base.join("state"));
    assert_eq!([living.path(), &dead, &foreign].map(Path::exists), [true, false, true]);
}
