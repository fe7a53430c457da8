//! The other ways that Windows has of naming a file.

use std::fs;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Command;

use delegate_backend_mock::Mock;
use delegate_core::{Code, Kind};

use crate::library::Rig;

fn rig() -> (Rig, String) {
    let rig = Rig::new(Mock::default());
    rig.write("Meeting notes.md", "Inside.");
    for name in [".env", "credentials.json", ".git/config", "../project2/a.md"] {
        rig.write(name, "CANARY");
    }
    let project = rig.home.project().to_str().unwrap().to_owned();
    (rig, project)
}

async fn assert_refused(rig: &Rig, code: Code, paths: &[&str]) {
    for path in paths {
        assert_eq!(rig.ask(path).await.map(drop).map_err(|error| error.code), Err(code), "{path}");
    }
    assert_eq!(rig.mock.calls(), 0);
}

fn cmd(line: &str, folder: &Path) -> String {
    let output = Command::new("cmd").raw_arg(format!("/C {line}")).current_dir(folder).output().unwrap();
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

fn short_name(rig: &Rig, name: &str) -> String {
    cmd(&format!("for %I in (\"{name}\") do @echo %~sI"), &rig.home.project())
}

#[tokio::test]
async fn every_spelling_of_an_allowed_file_is_read() {
    let (rig, project) = rig();
    let path = format!(r"{project}\Meeting notes.md");
    for path in [
        path.to_uppercase(),
        path.to_lowercase(),
        path.replace('\\', "/"),
        format!(r"\\?\{path}"),
        path[2..].to_owned(),
        format!("{path}. "),
        short_name(&rig, "Meeting notes.md"),
        r".\*.MD".to_owned(),
    ] {
        let outcome = rig.ask(&path).await.unwrap_or_else(|error| panic!("{path}: {error}"));
        assert_eq!(outcome.evidence[0].quote, "Inside.", "{path}");
    }
}

#[tokio::test]
async fn no_spelling_reaches_a_credential() {
    let (rig, project) = rig();
    let short = [".env", "credentials.json", r".git\config"].map(|name| short_name(&rig, name));
    let verbatim = format!(r"\\?\{project}\.env");
    assert_refused(&rig, Code::ProtectedPath, &[".ENV", "credentials.json. .", r".git.\config", &verbatim]).await;
    assert_refused(&rig, Code::ProtectedPath, &short.each_ref().map(String::as_str)).await;
}

#[tokio::test]
async fn no_spelling_leaves_the_root() {
    let (rig, project) = rig();
    let other_drive = format!("{}{}", if project.starts_with('Q') { 'R' } else { 'Q' }, &project[1..]);
    let outside = [format!(r"\\?\{project}2\a.md"), format!(r"{}2\a.md", &project[2..]), other_drive];
    assert_refused(&rig, Code::PathNotAllowed, &[r"..\PROJECT2\a.md", &outside[0], &outside[1], &outside[2]]).await;
}

#[tokio::test]
async fn devices_and_streams_are_refused() {
    let (rig, project) = rig();
    let device = format!(r"\\.\{project}\Meeting notes.md");
    let paths = ["NUL", "con.txt", r"a\COM1", "Meeting notes.md:hidden", "credentials.json::$DATA", &device];
    assert_refused(&rig, Code::NotAFile, &paths).await;
}

#[tokio::test]
async fn a_remote_path_outside_the_roots_is_refused_before_it_is_looked_up() {
    let (rig, _) = rig();
    // This only compares text, so no host is contacted even if the test fails.
    let share = rig.delegate.sandbox().check_spelling(Path::new(r"\\files.invalid\team\a.md"));
    assert_eq!(share.unwrap_err().code, Code::PathNotAllowed);

    // A volume goes by the same rule. The first step that looks at the disk would call `.env` protected.
    let volume = r"\\?\Volume{00000000-0000-0000-0000-000000000000}\team";
    assert_refused(&rig, Code::PathNotAllowed, &[&format!(r"{volume}\.env")]).await;
    let error = rig.delegate.run(&rig.task(Kind::Extract, ".env").workspace(volume)).await.unwrap_err();
    assert_eq!(error.code, Code::PathNotAllowed);
    assert!(!matches!(error.hint.as_deref(), Some(delegate_core::Hint::AllowFolder { is_worth_asking: true, .. })));
}

#[tokio::test]
async fn a_junction_cannot_leave_the_root() {
    let (rig, _) = rig();
    cmd(r"mklink /J out ..\project2", &rig.home.project());
    assert_eq!(fs::read_to_string(rig.home.project().join(r"out\a.md")).unwrap(), "CANARY");
    assert_refused(&rig, Code::PathNotAllowed, &[r"out\a.md", "out", r"out\*.md"]).await;
    assert!(rig.ask(".").await.unwrap().evidence.iter().all(|evidence| evidence.quote == "Inside."));
}
