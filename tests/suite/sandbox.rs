//! What may be read, and how.

use std::fs;

use delegate_backend_mock::Mock;
use delegate_core::{Code, Kind, OutcomeStatus, SkipReason, Task, masks_in};

use crate::library::{Rig, recorder};

async fn refusal(rig: &Rig, path: &str) -> Code {
    let error = rig.ask(path).await.unwrap_err();
    assert_eq!((error.request_sent, rig.mock.calls()), (Some(false), 0));
    error.code
}

#[tokio::test]
async fn paths_outside_the_root_are_refused_whether_or_not_they_exist() {
    let rig = Rig::new(Mock::default());
    let sibling = rig.write("../project2/a.md", "Outside.");
    for path in
        ["../project2/a.md", sibling.to_str().unwrap(), "../project2/absent.md", "../project2", "../project2/*.md"]
    {
        assert_eq!(refusal(&rig, path).await, Code::PathNotAllowed, "{path}");
    }
    assert_eq!(refusal(&rig, "absent.md").await, Code::NotFound);
}

#[tokio::test]
async fn credentials_are_refused_and_ordinary_names_pass() {
    let rig = Rig::new(Mock::default());
    for name in [".ENV.local", ".ssh/config", "tls/server.key", ".codex/auth.json", ".Git/config"] {
        rig.write(name, "Private.");
        assert_eq!(refusal(&rig, name).await, Code::ProtectedPath, "{name}");
    }
    rig.write("docs/b.md", "Public.");
    for (name, path) in
        [("secretary-notes.md", "secretary-notes.md"), ("a.md", "docs/../a.md"), ("[id] 笔记.md", "./[id] 笔记.md")]
    {
        rig.write(name, "Public.");
        assert_eq!(rig.ask(path).await.unwrap().evidence[0].source, name);
    }
}

#[tokio::test]
async fn secrets_are_masked_in_files_text_and_the_instruction() {
    let (mock, seen) = recorder();
    let rig = Rig::new(mock);
    let token = format!("ghp_{}", "a1".repeat(18));
    rig.write("a.md", format!("Use {token}.\n"));
    let mut task = rig.task(Kind::Extract, "a.md").text(format!("And {token}."));
    task.instruction = format!("Is {token} used?");
    let outcome = rig.delegate.run(&task).await.unwrap();
    assert_eq!((outcome.redacted, masks_in(&seen.lock().unwrap()[0]).count()), (3, 2));
    assert!(!seen.lock().unwrap()[0].contains("ghp_"));
    assert_eq!(rig.delegate.result(&outcome.id.unwrap()).unwrap().origin.instruction, "Is [REDACTED-1] used?");
}

#[tokio::test]
async fn files_read_the_same_however_they_were_saved() {
    let rig = Rig::new(Mock::default());
    let (clean, saved) = ("\n合同将于\n三月终止。\n", "\u{FEFF}\r\n合同将于\r\n三月终止。\r\n");
    rig.write("a.md", clean);
    let expected = rig.ask("a.md").await.unwrap().evidence;
    let utf16 = |bytes: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for bytes in [saved.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        rig.write("a.md", bytes);
        assert_eq!(rig.ask("a.md").await.unwrap().evidence, expected);
    }

    rig.write("a.md", encoding_rs::GBK.encode(clean).0);
    let error = rig.ask("a.md").await.unwrap_err();
    assert!(error.code == Code::Undecodable && error.message.contains("a.md") && error.action.contains("`encoding`"));
    let mut task = rig.task(Kind::Extract, "a.md");
    task.encoding = Some("GBK".into());
    assert_eq!(rig.delegate.run(&task).await.unwrap().evidence, expected);
}

#[tokio::test]
async fn a_folder_honours_ignore_files_and_lists_what_it_skips() {
    let rig = Rig::new(Mock::default());
    for name in ["a.md", "sub/b.md", "sub/c.txt", ".hidden.md", "build/out.md", "server.pem"] {
        rig.write(name, "Text.");
    }
    rig.write(".gitignore", "\u{FEFF}build/\r\n!.hidden.md\r\n");
    rig.write("logo.png", b"\x89PNG\0\0");
    let listed = async |path| {
        let run = rig.delegate.dry_run(&rig.task(Kind::Extract, path)).await.unwrap();
        run.files.into_iter().map(|file| file.source).collect::<Vec<_>>()
    };
    assert_eq!(listed(".").await, ["a.md", "sub/b.md", "sub/c.txt"]);
    assert_eq!(listed("**/*.md").await, ["a.md", "sub/b.md"]);
    assert_eq!(listed("*.md").await, ["a.md"]);
    assert_eq!(listed("sub/*.{md,txt}").await, ["sub/b.md", "sub/c.txt"]);
    assert_eq!(listed("build/out.md").await, ["build/out.md"]);
    assert_eq!(refusal(&rig, "*.rst").await, Code::NotFound);
    assert_eq!(refusal(&rig, "logo.png").await, Code::Binary);

    let outcome = rig.ask(".").await.unwrap();
    let skipped: Vec<_> = outcome.skipped.iter().map(|skipped| (&*skipped.source, skipped.reason)).collect();
    assert_eq!(skipped, [("server.pem", SkipReason::Secret), ("logo.png", SkipReason::Binary)]);
    assert_eq!(outcome.status, OutcomeStatus::Complete);
    rig.write("gbk.txt", encoding_rs::GBK.encode("合同").0);
    assert_eq!(rig.ask(".").await.unwrap().status, OutcomeStatus::Partial);
}

#[tokio::test]
async fn a_folder_named_like_a_glob_and_a_log_with_a_stray_zero_are_read() {
    let rig = Rig::new(Mock::default());
    rig.write("app/i/a.log", "Wrong.");
    rig.write("app/[id]/a.log", format!("Right.\n{}\0\0\n", "Filler.\n".repeat(2_000)));
    assert_eq!(rig.ask("app/[id]/*.log").await.unwrap().evidence[0].quote, "Right.");
}

#[tokio::test]
async fn limits_count_characters_and_say_what_to_narrow() {
    let rig = Rig::with(Mock::default(), |settings| (settings.max_input_chars, settings.max_files) = (1_000, 3));
    rig.write("wide/fits.md", "中".repeat(1_000));
    rig.write("over.md", "中".repeat(1_001));
    let summary_refusal = async |path| rig.delegate.run(&rig.task(Kind::Summarize, path)).await.unwrap_err();
    assert_eq!(summary_refusal("over.md").await.code, Code::InputTooLarge);
    // Its first bytes and its size refuse a file, so the rest is never read.
    fs::File::create(rig.write("wide/film.mp4", "")).unwrap().set_len(50_000_000).unwrap();
    assert_eq!(refusal(&rig, "wide/film.mp4").await, Code::Binary);
    rig.write("long.md", "Text. ".repeat(5_000));
    let error = summary_refusal("long.md").await;
    assert!(error.code == Code::InputTooLarge && error.action.contains("long.md"), "{error}");
    (0..4).for_each(|number| drop(rig.write(&format!("many/{number}.md"), "Text.")));
    assert!(summary_refusal("many").await.message.contains("max_files"));
    let long_text = Task::new(Kind::Summarize, "What?").text("a".repeat(1_001));
    assert_eq!(rig.delegate.run(&long_text).await.unwrap_err().code, Code::InputTooLarge);

    assert_eq!(rig.ask("wide").await.unwrap().skipped[0].reason, SkipReason::Binary);
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::symlink;
    use std::sync::atomic::{AtomicBool, Ordering};

    use delegate_core::Delegate;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::*;
    use crate::library::{block_on, seeded};

    #[tokio::test]
    async fn a_link_cannot_leave_the_root_or_reach_a_credential_and_a_pipe_does_not_block() {
        let rig = Rig::new(Mock::default());
        let project = rig.home.project();
        symlink(rig.write("../outside.md", "Outside."), project.join("out.md")).unwrap();
        symlink(rig.write(".env", "KEY=1"), project.join("notes.md")).unwrap();
        assert!(std::process::Command::new("mkfifo").arg(project.join("pipe")).status().unwrap().success());
        assert_eq!(refusal(&rig, "out.md").await, Code::PathNotAllowed);
        assert_eq!(refusal(&rig, "notes.md").await, Code::ProtectedPath);
        assert_eq!(refusal(&rig, "pipe").await, Code::NotAFile);

        rig.write("a.md", "Inside.");
        let reasons: Vec<_> = rig.ask(".").await.unwrap().skipped.into_iter().map(|skipped| skipped.reason).collect();
        assert_eq!(reasons, [SkipReason::Secret, SkipReason::OutsideRoots, SkipReason::NotAFile]);
    }

    #[tokio::test]
    async fn a_root_may_itself_be_a_link() {
        let home = crate::home();
        let link = home.path().join("shortcut");
        symlink(home.write("real/a.md", "Inside.").parent().unwrap(), &link).unwrap();
        let delegate = Delegate::builder(Mock::default()).allow(&link).build().unwrap();
        let outcome = delegate.run(&Task::new(Kind::Extract, "What?").workspace(link).file("a.md")).await.unwrap();
        assert_eq!((&*outcome.evidence[0].source, &*outcome.evidence[0].quote), ("a.md", "Inside."));
    }

    fn name() -> impl Strategy<Value = &'static str> {
        select(vec!["a", "b", "x y", "笔记", "-rf", "a*", "[1]", "new\nline", "a..b", "env", "it's", "a\\b"])
    }

    proptest! {
        #![proptest_config(seeded(40))]

        #[test]
        fn only_and_all_ordinary_files_inside_reach_the_worker(
            files in prop::collection::btree_set(prop::collection::vec(name(), 1..4), 1..8),
            links in prop::collection::vec((any::<Index>(), select(vec!["../outside", "../outside/f", "../../outside", "..", "/", ".", ".env"])), 0..4),
            walks in prop::collection::vec(prop::collection::vec(select(vec!["a", "b", "..", ".", "link0", "link1", "outside", "f", "*", "**"]), 1..5), 12),
        ) {
            let (mock, seen) = recorder();
            let rig = Rig::with(mock, |settings| settings.cache_hours = 0);
            rig.write("../outside/f", "CANARY");
            rig.write(".env", "CANARY");
            let files: Vec<_> = files.iter().map(|names| format!("{}.md", names.join("/"))).collect();
            let paths: Vec<_> = files.iter().map(|name| rig.write(name, format!("<{name}>"))).collect();
            for (number, (beside, target)) in links.iter().enumerate() {
                symlink(target, beside.get(&paths).with_file_name(format!("link{number}"))).unwrap();
            }
            block_on(async {
                for walk in &walks {
                    let _ = rig.ask(&walk.join("/")).await;
                }
                for name in &files {
                    for path in [name, "."] {
                        rig.ask(path).await.unwrap();
                        assert!(seen.lock().unwrap().last().unwrap().contains(&format!("<{name}>")));
                    }
                }
            });
            prop_assert!(seen.lock().unwrap().iter().all(|text| !text.contains("CANARY")));
        }

    }

    proptest! {
        #![proptest_config(seeded(8))]

        #[test]
        fn a_link_swapped_in_during_the_read_is_never_followed(
            (swapped, target) in select(vec![("dir", "../outside"), ("dir", ".ssh"), ("dir/f", "../../outside/f"), ("dir/f", "../.ssh/f")]),
            path in select(vec!["dir/f", "dir", "dir/*"]),
        ) {
            let (mock, seen) = recorder();
            let rig = Rig::with(mock, |settings| (settings.cache_hours, settings.daily_call_limit) = (0, 1 << 30));
            for (name, text) in [("dir/f", "inside"), ("../outside/f", "CANARY"), (".ssh/f", "CANARY")] {
                rig.write(name, text);
            }
            let [place, real, link] = [swapped, "../real", "../link"].map(|name| rig.home.project().join(name));
            symlink(target, &link).unwrap();
            let done = AtomicBool::new(false);
            std::thread::scope(|scope| {
                scope.spawn(|| while !done.load(Ordering::Relaxed) {
                    for (from, to) in [(&place, &real), (&link, &place), (&place, &link), (&real, &place)] {
                        fs::rename(from, to).unwrap();
                    }
                });
                block_on(async {
                    for _ in 0..150 {
                        let _ = rig.ask(path).await;
                    }
                });
                done.store(true, Ordering::Relaxed);
            });
            block_on(rig.ask(path)).unwrap();
            prop_assert!(seen.lock().unwrap().iter().all(|text| text == "inside"));
        }
    }
}
