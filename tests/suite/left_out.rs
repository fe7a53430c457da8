//! What a folder leaves out, and how the result says so.

use std::fs;

use delegate_backend_mock::Mock;
use delegate_core::{Code, Kind, OutcomeStatus, SkipReason, Task};
use serde_json::{Value, json};

use crate::library::Rig;

async fn sent(rig: &Rig, task: &Task) -> Vec<String> {
    rig.delegate.dry_run(task).await.unwrap().files.into_iter().map(|file| file.source).collect()
}

fn rig_with(names: &[&str]) -> Rig {
    let rig = Rig::new(Mock::default());
    names.iter().for_each(|name| drop(rig.write(name, "We decided.\n")));
    rig
}

#[test]
fn the_global_ignore_file_is_honoured_wherever_git_keeps_it() {
    for (file, gitconfig) in [(".config/git/ignore", ""), ("my-ignores", "[core]\n\texcludesFile = ~/my-ignores\n")] {
        let home = crate::home();
        fs::create_dir_all(home.path().join(".config/git")).unwrap();
        fs::write(home.path().join(file), "*.private.md\n").unwrap();
        fs::write(home.path().join(".gitconfig"), gitconfig).unwrap();
        ["a.md", "docs/b.private.md", ".git/HEAD"].iter().for_each(|name| drop(home.write(name, "We decided.\n")));
        let run = home.json(0, &["run", "--dry-run", "What?", "."]);
        let names: Vec<&Value> = run["files"].as_array().unwrap().iter().map(|file| &file["source"]).collect();
        assert_eq!(names, [&json!("a.md")]);
    }
}

#[tokio::test]
async fn ignored_files_are_counted_with_the_way_to_include_them() {
    let rig = rig_with(&["logs/a.log", "logs/b.log", "logs/keep.log", "logs/old/c.md", "only/d.log"]);
    // As PowerShell saves it.
    let rules = "\u{FEFF}*.log\r\n!keep.log\r\nold/\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    rig.write(".gitignore", rules.collect::<Vec<_>>());
    let outcome = rig.ask("logs").await.unwrap();
    assert_eq!((outcome.ignored, &*outcome.evidence[0].source), (3, "logs/keep.log"));
    assert_eq!(outcome.notes[0], "Ignore files left out 3 paths (logs/a.log, logs/b.log, …). Name one to include it.");
    assert_eq!(rig.ask("logs/a.log").await.unwrap().ignored, 0);
    for path in ["only", "only/*.log"] {
        let error = rig.ask(path).await.unwrap_err();
        assert!((error.message + &error.action).contains("1 path (only/d.log)"), "{path}");
    }
}

#[tokio::test]
async fn a_repository_has_its_own_rules_and_not_those_above_it() {
    let rig = rig_with(&["app/a.md", "app/b.txt", "app/c.csv", "d.md"]);
    rig.write(".gitignore", "*.md\n");
    rig.write("app/.git/info/exclude", "*.txt\n*.csv\n");
    rig.write("app/.ignore", "!*.csv\n");
    for path in [".", "app"] {
        assert_eq!(sent(&rig, &rig.task(Kind::Extract, path)).await, ["app/a.md", "app/c.csv"]);
    }
}

#[tokio::test]
async fn an_ignore_file_that_is_huge_is_refused_and_a_pipe_holds_no_rules() {
    let rig = rig_with(&["huge/a.md", "pipe/a.md"]);
    let size = if cfg!(unix) { 5 << 30 } else { 5 << 20 };
    fs::File::create(rig.home.project().join("huge/.gitignore")).unwrap().set_len(size).unwrap();
    let error = rig.ask("huge").await.unwrap_err();
    assert!(error.code == Code::InputTooLarge && error.message.contains(".gitignore"), "{error}");
    if cfg!(unix) {
        let pipe = rig.home.project().join("pipe/.gitignore");
        assert!(std::process::Command::new("mkfifo").arg(pipe).status().unwrap().success());
        assert_eq!(rig.ask("pipe").await.unwrap().evidence[0].source, "pipe/a.md");
    }
}

#[tokio::test]
async fn exclude_takes_names_folders_and_globs() {
    let rig = rig_with(&["src/a.rs", "src/a.test.rs", "src/old/b.rs", "tests/c.rs"]);
    let absolute = rig.home.project().join("tests").display().to_string();
    for (path, exclude, expected) in [
        (".", &["tests", "*.test.rs"][..], &["src/a.rs", "src/old/b.rs"][..]),
        (".", &["./src/"], &["tests/c.rs"]),
        (".", &[&absolute, "**/{old,new}/**"], &["src/a.rs", "src/a.test.rs"]),
        ("src", &["old/**", "src/a.rs"], &["src/a.test.rs"]),
        ("**/*.rs", &["src/**"], &["tests/c.rs"]),
    ] {
        let task = exclude.iter().fold(rig.task(Kind::Extract, path), |task, glob| task.exclude(*glob));
        assert_eq!(sent(&rig, &task).await, expected, "{exclude:?}");
    }
    let refusal = async |glob| rig.delegate.run(&rig.task(Kind::Extract, "src/a.rs").exclude(glob)).await.unwrap_err();
    assert_eq!((refusal("src").await.code, refusal("[a").await.code), (Code::NoSources, Code::InvalidArgument));
}

#[tokio::test]
async fn generated_files_are_listed_and_read_only_on_request() {
    let generated = ["Cargo.lock", "app.min.js", "bundle.js", "package-lock.json", "~$plan.docx"];
    let rig = rig_with(&generated);
    rig.write("bundle.js", "function a(b){return c(b);}".repeat(1_000));
    rig.write("logo.js", format!("// The logo.\nconst logo = \"{}\";\n", "iVBO".repeat(5_000)));
    let outcome = rig.ask(".").await.unwrap();
    assert!(outcome.skipped.iter().all(|skipped| skipped.reason == SkipReason::Generated));
    assert!(outcome.skipped.iter().map(|skipped| &skipped.source).eq(generated), "{:?}", outcome.skipped);
    assert_eq!(outcome.status, OutcomeStatus::Complete);
    for path in ["Cargo.lock", "**/*.lock"] {
        assert_eq!(sent(&rig, &rig.task(Kind::Extract, path)).await, ["Cargo.lock"]);
    }
}

#[tokio::test]
async fn an_unread_document_makes_a_result_partial_and_a_picture_does_not() {
    let rig = rig_with(&["a.md"]);
    ["logo.png", "app.o", "app.tar.gz"].iter().for_each(|name| drop(rig.write(name, [1, 0, 2])));
    assert_eq!(rig.ask(".").await.unwrap().status, OutcomeStatus::Complete);
    rig.write("Plan.PAGES", [1, 0, 2]);
    let outcome = rig.ask(".").await.unwrap();
    assert_eq!((outcome.status, outcome.skipped[0].reason), (OutcomeStatus::Partial, SkipReason::UnsupportedFormat));
}

#[tokio::test]
async fn encoding_is_for_the_files_that_are_not_utf8() {
    let rig = Rig::new(Mock::default());
    rig.write("new.md", "发布定在三月。");
    rig.write("old.md", encoding_rs::GBK.encode("预算已经批准。").0);
    rig.write("short.md", encoding_rs::GBK.encode("模式").0);
    let mut task = rig.task(Kind::Rewrite, ".");
    task.encoding = Some("gbk".to_owned());
    let outcome = rig.delegate.run(&task).await.unwrap();
    assert_eq!((&*outcome.outputs[0].text, &*outcome.outputs[1].text), ("发布定在三月。", "预算已经批准。"));
    let ambiguous: Vec<_> = outcome.notes.iter().filter(|note| note.contains("ambiguous")).collect();
    assert!(ambiguous.len() == 1 && ambiguous[0].starts_with("short.md"), "{ambiguous:?}");
}
