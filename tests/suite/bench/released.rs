//! The experiment in `fixtures/0.1.0`, which that release's binary froze and ran.

use std::fs;
use std::path::Path;

use delegate_tests::real::files_under;

use super::{assert_tables_agree, message, read};
use crate::home;

#[test]
fn it_opens_whole_and_its_one_pair_is_now_too_few() {
    let home = home();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/0.1.0/experiment");
    for file in files_under(&fixture) {
        home.write(&format!("e/{}", file.strip_prefix(&fixture).unwrap().display()), fs::read(&file).unwrap());
    }
    let report = ["bench", "report", "e", "--skip-version-check"];
    let verdict = home.json(0, &report);
    assert_eq!((&verdict["decision"], &verdict["median_saving"]), (&"inconclusive".into(), &0.5.into()));
    assert_eq!(verdict["issues"][0], "Pairs of runs: 1, and the rule needs at least 12.");
    assert_tables_agree(&home);

    home.write("e/plan.toml", format!("rule.min_pairs = 6\n{}", read(&home, "plan.toml")));
    assert!(message(&home.json(3, &report)).contains("plan.toml was edited"));
}
