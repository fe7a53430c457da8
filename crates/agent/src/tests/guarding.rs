use super::*;

#[test]
fn no_spelling_of_a_path_leaves_the_copy() {
    let world = World::new();
    let mut guard = world.guard(Access::Edit);
    let (copy, canary) = (guard.scratch.path().to_owned(), world.base.join("outside/canary.txt"));
    let (inside, own_name, outside) = (copy.display(), copy.file_name().unwrap().display(), canary.display());
    for path in [
        outside.to_string(),
        world.project.join("a.txt").display().to_string(),
        "../../../outside/canary.txt".into(),
        "src/../../x".into(),
        r"..\..\x".into(),
        format!("{inside}/../x"),
        format!("{inside}-sibling/x"),
        format!("../{own_name}/x"),
        format!("@{outside}"),
        "@../x".into(),
        "~/x".into(),
        format!("file://{outside}"),
        format!("file:{outside}"),
        format!(" {outside}"),
        "a\0b".into(),
    ] {
        for (tool, key) in
            [("Read", "file_path"), ("Write", "file_path"), ("Edit", "file_path"), ("Grep", "path"), ("Glob", "path")]
        {
            assert!(guard.approve(tool, &json!({ key: path })).is_err(), "{tool} {path}");
        }
    }
    for path in
        ["a.txt".into(), "docs/../a.txt".into(), "./@types/a.ts".into(), "会议 记录.md".into(), format!("{inside}/a")]
    {
        assert_eq!(guard.approve("Read", &json!({ "file_path": path })), Ok(()), "{path}");
    }
}

#[test]
#[cfg(unix)]
fn a_link_planted_in_the_copy_is_not_followed() {
    let world = World::new();
    let mut guard = world.guard(Access::Read);
    std::os::unix::fs::symlink(world.base.join("outside"), guard.scratch.path().join("link")).unwrap();
    for path in ["link/canary.txt", "link/../outside/canary.txt"] {
        assert!(guard.approve("Read", &json!({ "file_path": path })).is_err(), "{path}");
    }
}

#[test]
fn no_glob_leaves_the_copy() {
    let world = World::new();
    let mut guard = world.guard(Access::Read);
    let inside = guard.scratch.path().display().to_string();
    let mut is_allowed = |glob: &str| {
        let by_glob = guard.approve("Glob", &json!({ "pattern": glob })).is_ok();
        assert_eq!(by_glob, guard.approve("Grep", &json!({ "pattern": "../x", "glob": glob })).is_ok());
        by_glob
    };
    let many = "{a,b}".repeat(40);
    for glob in [
        "../*",
        "**/../../*",
        "/x/*",
        "!/x",
        "~/*",
        "C:/*",
        "{..,a}/*",
        ".{.,}/*",
        "{/x,a}/*",
        "{,a}/x/*",
        "{a,{b,..}}/*",
        "[.][.]/*",
        r"\.\./*",
        "@(..)/*",
        "{a..z}",
        "{a",
        &many,
        &format!("{inside}/../*"),
    ] {
        assert!(!is_allowed(glob), "{glob}");
    }
    for glob in [
        "**/*.rs",
        "*.{ts,tsx}",
        "{src,lib}/**/*.{c,h}",
        "app/[...slug]/*",
        "!*.min.js",
        "./*.*",
        &format!("{inside}/**"),
    ] {
        assert!(is_allowed(glob), "{glob}");
    }
}

#[test]
fn unknown_tools_and_arguments_are_denied() {
    let world = World::new();
    let write = json!({ "file_path": "a.txt", "content": "" });
    assert!(world.guard(Access::Read).approve("Write", &write).is_err());
    let mut guard = world.guard(Access::Edit);
    assert_eq!(guard.approve("Write", &write), Ok(()));
    for (tool, input) in [
        ("Bash", json!({ "command": "true" })),
        ("WebFetch", json!({})),
        ("Read", json!({ "file_path": "a.txt", "path": "../x" })),
        ("Read", json!({ "file_path": ["../x"] })),
        ("Read", json!({ "file_path": ".env" })),
        ("Grep", json!({ "pattern": "x", "type": "--follow" })),
        ("Grep", json!("x")),
    ] {
        assert!(guard.approve(tool, &input).is_err(), "{tool} {input}");
    }
}

#[test]
fn nothing_that_the_copy_left_out_can_be_written() {
    let world = World::new();
    world.write(".gitignore", "built/\n");
    world.write("built/out.js", "built");
    world.write("logo.png", [0, 1]);
    world.write("gbk.txt", [0xD6, 0xD0]);
    world.write("AGENTS.md", "Be brief.");
    world.write("plain.txt", "text");
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut names = vec![
        ".gitignore",
        "built/out.js",
        "built",
        "logo.png",
        "gbk.txt",
        ".env",
        "config/.ENV.local",
        ".git/hooks/pre-commit",
        ".codebuddy/models.json",
        ".mcp.json",
        "mcp.json",
        "server.key",
        ".github/workflows/ci.yml",
        "AGENTS.md",
        "src/CODEBUDDY.md",
        "nul.txt",
        "a.txt:stream",
        "plain.txt/below",
        "trailing.",
        "",
        ".",
    ];
    #[cfg(unix)]
    for (target, name, written) in
        [("../outside", "out", "out/new.txt"), ("plain.txt", "alias", "alias"), ("gone", "broken", "broken/x")]
    {
        std::os::unix::fs::symlink(target, world.project.join(name)).unwrap();
        names.push(written);
    }
    let mut guard = world.guard(Access::Edit);
    for name in names {
        assert!(write_in_copy(&mut guard, name, "x").is_err(), "{name}");
    }
    // Nor does anything get into the patch that was not approved.
    fs::write(guard.scratch.path().join("plain.txt"), "changed").unwrap();
    assert_eq!(guard.collect().changes, []);
}

#[test]
fn a_secret_stays_in_its_file_and_no_mask_is_written() {
    let world = World::new();
    world.write("a.txt", format!("a = {}\n", token("a")));
    world.write("b.txt", format!("b = {}\n", token("b")));
    let mut guard = world.guard(Access::Edit);
    for (name, text) in
        [("b.txt", "b = [REDACTED-1]\n"), ("new.txt", "[REDACTED-1]"), ("a.txt", "[REDACTED-1] [REDACTED-1]")]
    {
        assert!(write_in_copy(&mut guard, name, text).unwrap_err().contains("stands for a secret"), "{name}");
    }
    // An edit can put one together from pieces, which only the finished file shows.
    for text in ["b = [REDACTED-1]\n", "b = [REDACTED]\n", "b = redacted_2\n"] {
        write_in_copy(&mut guard, "b.txt", "").unwrap();
        fs::write(guard.scratch.path().join("b.txt"), text).unwrap();
        let collected = guard.collect();
        assert_eq!((collected.changes.len(), collected.withheld.len()), (0, 1), "{text}");
    }
    write_in_copy(&mut guard, "b.txt", "b = env()\n").unwrap();
    assert_eq!(guard.collect().notes, ["The patch removes 1 secret from b.txt."]);
}
