//! A real Ctrl-C or `kill -9` while 400 files are saved.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::home;

const FILES: usize = 400;

fn page(folder: &Path, number: usize) -> String {
    fs::read_to_string(folder.join(format!("{number:03}.md"))).expect("no file is ever missing")
}

fn hidden_files(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count().saturating_sub(FILES)
}

#[test]
fn all_files_are_saved_or_none_whenever_the_command_is_stopped() {
    let home = home();
    (0..FILES).for_each(|number| drop(home.write(&format!("docs/{number:03}.md"), "New text.\n")));
    let made = home.json(0, &["run", "--kind", "translate", "Into French", "docs"]);
    let save = ["result", made["id"].as_str().unwrap(), "--out", "zh", "--force"];
    let zh = home.project().join("zh");

    // While the new texts are written, while they are put in place, and while the old ones are deleted.
    let staged = [1, 300, 700].map(|count| (count, None));
    let swapped = [0, 130, 260, 399].map(|number| (0, Some(number)));
    for signal in [Signal::KILL, Signal::INT] {
        for (hidden, new_page) in staged.into_iter().chain(swapped) {
            (0..FILES).for_each(|number| drop(home.write(&format!("zh/{number:03}.md"), "Old text.\n")));
            let mut child = home.command(&save).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            while child.try_wait().unwrap().is_none() {
                if new_page.map_or_else(|| hidden_files(&zh) >= hidden, |number| page(&zh, number) == "New text.\n") {
                    kill_process(Pid::from_child(&child), signal).unwrap();
                    child.wait().unwrap();
                }
            }
            let texts = || (0..FILES).map(|number| page(&zh, number)).collect::<BTreeSet<_>>();
            assert!(texts().iter().all(|text| text == "Old text.\n" || text == "New text.\n"));
            if signal == Signal::KILL {
                home.json(0, &["usage"]);
            }
            assert_eq!((texts().len(), hidden_files(&zh)), (1, 0), "{signal:?} {hidden} {new_page:?}");
        }
    }
}
