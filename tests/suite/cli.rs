//! The commands, as a person or a program runs them.

use std::fs;

use delegate_core::display::shell_word;
use serde_json::json;

use crate::home;

#[test]
fn the_readmes_first_command_answers_with_excerpts() {
    let home = home();
    fs::remove_file(home.config()).unwrap();
    let repository = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
    let readme = fs::read_to_string(format!("{repository}/README.md")).unwrap();
    let command = readme.lines().find_map(|line| line.strip_prefix("cargo run")?.split_once(" -- ")).unwrap().1;
    let pieces = command.split('"').enumerate();
    let arguments: Vec<_> = pieces
        .flat_map(|(index, piece)| if index % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() })
        .collect();
    let ran = delegate_tests::Ran::from(home.command(&arguments).current_dir(repository).output().unwrap());
    assert!(ran.code == 0 && ran.stdout.contains("excerpt") && ran.stdout.contains("2026-02-09-review.md:"), "{ran:?}");
    assert!(ran.stdout.contains("16 March"), "{ran:?}");
}

#[test]
fn json_has_the_documented_shape() {
    let home = home();
    home.write("a.md", "\nThe launch is in May.\n");
    let mut outcome = home.json(0, &["run", "--model", "tiny", "When?", "a.md"]);
    assert_eq!(home.json(0, &["result", outcome["id"].as_str().unwrap()]), outcome);
    for (key, expected) in [
        ("status", json!("needs_main_agent_review")),
        (
            "evidence",
            json!([{ "source": "a.md", "line": 2, "end_line": 2, "occurrences": 1, "quote": "The launch is in May." }]),
        ),
        ("coverage", json!({ "parts": 1, "read": 1 })),
        ("usage", json!({ "calls": 1, "input_tokens": null, "output_tokens": null, "credits": null })),
        ("redacted", json!(0)),
        ("cached", json!(false)),
        ("worker", json!("mock")),
        ("model", json!("tiny")),
    ] {
        assert_eq!(outcome[key].take(), expected, "{key}");
    }
    for key in ["items", "rejected", "unsupported", "uncertainties", "skipped"] {
        assert_eq!(outcome[key], json!([]), "{key}");
    }
}

#[test]
fn each_ending_has_its_exit_code() {
    let home = home();
    home.script("", json!([{ "when": "fail", "fault": "network" }])).write("docs/a.md", "Text.");
    home.write("docs/gbk.md", b"\xba\xcf\xcd\xac");
    let failed = home.json(1, &["run", "Please fail", "docs/a.md"]);
    assert_eq!(
        (&failed["status"], &failed["code"], &failed["request_sent"]),
        (&json!("failed"), &json!("network"), &json!(true))
    );
    assert_eq!(home.json(2, &["run", "--kind", "sing", "x"])["code"], "invalid_argument");
    let refused = home.json(3, &["run", "--risk", "high", "x", "docs/a.md"]);
    assert_eq!((&refused["status"], &refused["request_sent"]), (&json!("refused"), &json!(false)));
    assert_eq!(
        home.json(4, &["run", "x", "docs"])["skipped"],
        json!([{ "source": "docs/gbk.md", "reason": "undecodable" }])
    );
    assert_eq!(home.json(3, &["run", "--worker", "mok", "x", "docs"])["code"], "worker_not_found");
}

#[test]
fn a_missing_root_gives_the_command_that_adds_it() {
    let home = home();
    let config = home.path().join("my settings.toml");
    let folder = dunce::canonicalize(home.write("../other one/a.md", "Text.").parent().unwrap()).unwrap();
    let (config_text, folder_text) = (config.to_str().unwrap(), folder.to_str().unwrap());
    let run = ["run", "--config", config_text, "--worker", "mock", "What?", "../other one/a.md"];
    let action = home.json(3, &run)["action"].take();
    let command = format!("delegate roots add {} --config {}", shell_word(&folder), shell_word(&config));
    assert_eq!(action, format!("To allow it, run: {command}"));

    home.json(0, &[&run[..], &["--allow", folder_text]].concat());
    home.json(3, &run);
    home.json(0, &["roots", "add", folder_text, "--config", config_text]);
    home.json(0, &run);
}

#[test]
fn a_job_that_needs_a_model_gives_the_command_that_chooses_one() {
    let home = home();
    home.write("a.csv", "id,text\n1,It broke\n");
    for job in [&["--kind", "translate"][..], &["--rows", "--labels", "bug,idea"]] {
        let refusal = home.json(3, &[&["run", "--worker", "excerpt", "Do it", "a.csv"], job].concat());
        assert!(refusal["action"].as_str().unwrap().ends_with("run: delegate config set worker codex"), "{refusal}");
    }
}

#[test]
fn the_home_folder_and_all_above_it_cannot_be_a_root() {
    let home = home();
    let before = fs::read(home.config()).unwrap();
    for folder in ["..", "../..", "~", "/"] {
        for command in [&["roots", "add"][..], &["run", "x", "a.md", "--allow"], &["config", "set", "allowed_roots"]] {
            assert_eq!(home.json(3, &[command, &[folder]].concat())["code"], "root_too_broad", "{command:?} {folder}");
        }
    }
    assert_eq!(fs::read(home.config()).unwrap(), before);
}

#[test]
fn our_own_state_is_never_a_source() {
    let home = home();
    fs::copy(home.config(), home.project().join("mine.toml")).unwrap();
    for path in ["mine.toml", "kept/delegate.sqlite3"] {
        let refusal = home.json(3, &["run", "--config", "mine.toml", "--state-dir", "kept", "What?", path]);
        assert_eq!(refusal["code"], "protected_path");
    }
}

#[test]
fn a_task_can_come_from_a_job_file_or_standard_input() {
    let home = home();
    home.write("sub/a.md", "Text.");
    home.write("job.json", format!("\u{FEFF}{}", json!({ "instruction": "x", "kind": "summarize", "risk": "low", "workspace": "sub", "files": ["a.md"], "dry_run": true })));
    let dry = home.json(0, &["run", "--job", "job.json"]);
    assert_eq!(
        (&dry["status"], &dry["files"][0]["source"], &dry["calls"]),
        (&json!("ready"), &json!("a.md"), &json!(1))
    );
    home.write("job.json", r#"{"instruction": "x", "risk": "low", "labels": ["text"], "files": ["sub/a.md"]}"#);
    assert_eq!(home.json(0, &["run", "--job", "job.json"])["kind"], "classify");
    home.write("job.json", r#"{"instruction": "x", "file": ["a.md"]}"#);
    assert!(home.run(&["run", "--job", "job.json"]).stderr.contains("did you mean `files`?"));

    let piped =
        home.run_with_input(&["run", "--json", "--text", "-", "--encoding", "gbk", "什么？"], b"\xba\xcf\xcd\xac");
    assert_eq!(piped.json()["evidence"][0]["quote"], "合同");
}

#[test]
fn only_a_live_check_spends() {
    let home = home();
    assert_eq!(home.json(0, &["self-test"])["checks"].as_array().unwrap().len(), 7);
    assert!(!home.store().exists());
    for command in [
        &["doctor"][..],
        &["plan", "x"],
        &["run", "--dry-run", "--text", "Text.", "x"],
        &["usage"],
        &["config", "show"],
    ] {
        home.json(0, command);
    }
    let status = home.json(0, &["status"]);
    assert_eq!((&status["config"], &status["roots"]), (&json!(home.config()), &json!([home.project()])));
    assert_eq!((&status["worker"], &status["budget"]["remaining"]), (&json!("mock"), &json!(200)));
    home.json(0, &["doctor", "--live"]);
    assert_eq!(home.json(0, &["usage", "--days", "1"])["calls"], 1);
    assert_eq!(home.json(0, &["cache", "prune", "--older-than-days", "0"])["results"], 1);
}

#[test]
fn settings_are_edited_in_place_and_a_bad_value_changes_nothing() {
    let home = home();
    fs::remove_file(home.config()).unwrap();
    home.json(0, &["config", "init"]);
    home.json(0, &["config", "set", "daily_call_limit", "5"]);
    let edited = fs::read_to_string(home.config()).unwrap();
    assert!(edited.contains("daily_call_limit = 5     # worker calls"), "{edited}");
    for (key, value) in
        [("concurrency", "0"), ("concurrency", "many"), ("daily_limit", "3"), ("workers.mine.model", "x")]
    {
        assert_eq!(home.json(3, &["config", "set", key, value])["code"], "invalid_settings");
    }
    assert_eq!(home.json(0, &["config", "init"])["created"], false);
    assert_eq!(fs::read_to_string(home.config()).unwrap(), edited);
}

#[test]
fn a_named_worker_has_its_own_model_and_part_size() {
    let home = home();
    home.configure("mock", "[workers.small]\ntype = 'mock'\nmodel = 'tiny'\npart_chars = 1000\n[workers.broken]\ntype = 'mock'\nscript = 'absent.json'");
    home.write("a.md", crate::library::filler(0..100));
    assert_eq!(home.json(0, &["run", "x", "a.md"])["coverage"]["parts"], 1);
    let small = home.json(0, &["run", "--worker", "small", "x", "a.md"]);
    assert!(
        small["worker"] == "small" && small["model"] == "tiny" && small["coverage"]["parts"].as_u64().unwrap() > 7,
        "{small}"
    );
    let workers = home.json(0, &["status"])["workers"].take();
    let is_ready = |name: &str| {
        workers.as_array().unwrap().iter().find(|worker| worker["worker"] == name).unwrap()["ready"].clone()
    };
    assert_eq!([is_ready("small"), is_ready("broken"), is_ready("excerpt")], [true, false, true]);
}

#[test]
fn a_range_beside_its_folder_or_a_glob_does_not_hide_the_rest_of_the_file() {
    let home = home();
    home.write("notes/a.md", "One.\nTwo.\nThree.\n");
    let size = |other: &str| {
        let reply = home.run(&["run", "--dry-run", "What?", "notes/a.md:1", other]).stdout;
        reply.lines().find(|line| line.starts_with("Source: notes/a.md")).unwrap().to_owned()
    };
    home.write("b.md", "Other.\n");
    assert_eq!(size("b.md"), "Source: notes/a.md (5 characters)");
    for whole in ["notes", "notes/*.md"] {
        assert_eq!(size(whole), "Source: notes/a.md (17 characters)", "{whole}");
    }
}
