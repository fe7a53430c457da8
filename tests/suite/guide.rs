//! Runs the commands of the guide, and compares what they print with the page.
#![cfg(unix)]

use std::fs;
use std::path::Path;

/// A line that stands for the rest of the output.
const MORE: &str = "…";

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(&entry.path(), &target);
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

/// The lines of some output, without the result's id, which differs from run to run.
fn without_ids(text: &str) -> Vec<String> {
    let without_id = |line: &str| match line.split_once("(r-") {
        Some((before, after)) => format!("{before}({}", after.trim_start_matches(|c: char| c.is_ascii_hexdigit())),
        None => line.to_owned(),
    };
    text.lines().map(|line| without_id(line.trim_end())).collect()
}

#[test]
fn each_command_prints_what_the_guide_shows() {
    let (home, checkout) = (crate::home(), Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    // A new user has no settings.
    fs::remove_file(home.config()).unwrap();
    copy(&checkout.join("examples"), &home.project().join("examples"));
    fs::create_dir_all(home.path().join("bin")).unwrap();
    std::os::unix::fs::symlink(home.binary(), home.path().join("bin/delegate")).unwrap();

    let guide = fs::read_to_string(checkout.join("docs/guide.md")).unwrap();
    let blocks: Vec<_> = guide.split("```console\n$ ").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert_eq!(blocks.len(), 6);
    for block in blocks {
        let (command, shown) = block.split_once('\n').unwrap();
        let ran = home.program("/bin/sh").args(["-c", &format!("{command} 2>&1")]).output().unwrap();
        let printed = String::from_utf8(ran.stdout).unwrap();
        assert!(ran.status.success(), "{command}\n{printed}");
        let mut printed = without_ids(&printed.replace(home.project().to_str().unwrap(), "/home/you/delegate"));
        let shown = without_ids(shown);
        if shown.last().unwrap() == MORE && printed.len() >= shown.len() {
            printed.splice(shown.len() - 1.., [MORE.to_owned()]);
        }
        assert_eq!(printed, shown, "{command}");
    }
}
