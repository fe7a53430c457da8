//! Freezing, resuming, failing and blind scoring, with a shell script as the lead.

use std::fs;
use std::process::{Command, Stdio};

use delegate_tests::{Home, wait_until};
use serde_json::json;

use super::{assert_tables_agree, message, read, report};
use crate::home;

const TASK: &str = "pack = 'notes'\ntype = '<b>own</b>'\n[[questions]]\nask = 'Where?'\n\
                    facts = [{ accept = ['Lyon'], reject = ['GOLD-ONLY'], support = ['We meet in Lyon.'] }]";

/// Notes each call and all that it can see, does `conduct`, and answers rightly with 1,000 tokens in A and 500 in B.
fn lead(conduct: &str) -> String {
    let answer = json!({"answers": [{"id": "q1", "answer": "Lyon", "evidence": [{"quote": "meet in Lyon"}]}]});
    format!(
        "PATH=/usr/bin:/bin\n\
         {{ cat; env; find . \"$BENCH_HOME\" -type f -exec cat {{}} +; }} >> \"$HOME/seen-$BENCH_ARM\"\n\
         echo $BENCH_ARM >> \"$HOME/calls\"\n\
         [ $BENCH_ARM = A ] && tokens=990 || tokens=490\n\
         {conduct}\n\
         echo '{{\"answer\": {answer}, \"output_tokens\": 10, \"input_tokens\": '$tokens'}}'\n"
    )
}

/// A frozen experiment of two tasks on one pack. `plan` is TOML for the top of its plan.
fn experiment(plan: &str, conduct: &str) -> Home {
    let home = home();
    home.json(0, &["bench", "init", "e", "--empty"]);
    home.write("e/plan.toml", format!("{plan}\n[lead]\ntype = 'command'\ncommand = ['/bin/sh', 'lead.sh']"));
    home.write("e/lead.sh", lead(conduct));
    home.write("e/packs/notes/a.md", "Hello. We meet in Lyon.\n");
    home.write("e/tasks/one.toml", TASK);
    home.write("e/tasks/two.toml", TASK.replace("Where?", "In which city?"));
    home.json(0, &["bench", "freeze", "e"]);
    home
}

fn noted(home: &Home, name: &str) -> String {
    fs::read_to_string(home.path().join(name)).unwrap_or_default()
}

#[test]
fn each_run_is_paid_once_in_a_balanced_order_and_sees_no_gold() {
    let home = experiment("delegation = 'offered'\nrule.min_median_saving = 0.6", "");
    assert_eq!(home.json(0, &["bench", "run", "e", "--dry-run"])["paid_runs"], 4);
    let first = home.run(&["bench", "run", "e", "--max-runs", "1"]);
    assert!(first.code == 4 && first.stderr.starts_with("This makes 1 paid run "), "{first:?}");
    assert_eq!(home.json(4, &["bench", "report", "e"])["pairs"], 2);

    // A crash in the middle of a write.
    home.write("e/records.jsonl", read(&home, "records.jsonl") + r#"{"event":"sta"#);
    for _ in 0..2 {
        let mut run = home.command(&["bench", "run", "e"]);
        assert!(run.env("DELEGATE_STATE_DIR", home.path().join("state")).output().unwrap().status.success());
    }
    assert!(["A\nB\nB\nA\n", "B\nA\nA\nB\n"].contains(&&*noted(&home, "calls")));
    let (seen_by_a, seen_by_b) = (noted(&home, "seen-A"), noted(&home, "seen-B"));
    assert!(seen_by_a.contains("We meet in Lyon") && !seen_by_a.to_lowercase().contains("delegate"), "{seen_by_a}");
    assert!(
        seen_by_b.contains("mcpServers") && seen_by_b.contains("cache_hours = 0") && !seen_by_b.contains("`delegate`")
    );
    assert!(!(seen_by_a + &seen_by_b).contains("GOLD-ONLY"));
    assert_eq!(fs::read_dir(home.path().join("tmp")).unwrap().count(), 0);

    let report = report(&home);
    assert_eq!((&report["decision"], &report["median_saving"]), (&"pilot_no_go".into(), &0.5.into()));
    let missed = "Median saving: 50%, and the rule needs at least 60%.";
    assert_eq!(report["issues"][0], missed);
    for page in [read(&home, "report/report.html"), read(&home, "report/report.md")] {
        let verdict = page.find(&format!("does not support delegating. {missed}")).unwrap();
        assert!(page.find("In arm A it worked alone").unwrap() < verdict && verdict < page.find("B − A").unwrap());
    }
    assert!(read(&home, "report/report.html").contains("&lt;b&gt;own"));
    assert_tables_agree(&home);
}

#[test]
fn two_good_pairs_are_no_verdict_and_no_plan_or_table_can_make_them_one() {
    let home = experiment("", "");
    assert!(read(&home, "freeze.json").contains(r#""rule.min_pairs": "12""#));
    for step in [&["bench", "freeze", "e"][..], &["bench", "run", "e", "--dry-run"]] {
        assert!(home.run(step).stdout.contains("cannot give pilot_go: that takes 12 tasks"));
    }
    let plan = read(&home, "plan.toml");
    home.write("e/plan.toml", format!("rule.min_pairs = 2\n{plan}"));
    assert!(message(&home.json(1, &["bench", "freeze", "e"])).contains("min_pairs must be at least 6"));
    home.write("e/plan.toml", plan);

    let verdict = home.json(0, &["bench", "run", "e"]);
    assert_eq!((&verdict["decision"], &verdict["median_saving"]), (&"inconclusive".into(), &0.5.into()));
    let issues = [
        "Pairs of runs: 2, and the rule needs at least 12.",
        "Different packs of documents: 1, and the rule needs at least 6.",
        "Arm B did not delegate in 2 of 2 runs, so delegating was not tested.",
    ];
    assert_eq!(verdict["issues"], json!(issues));
    assert_tables_agree(&home);

    let runs = read(&home, "report/RUNS.csv");
    let (header, rows) = runs.split_once('\n').unwrap();
    let rows: String = rows.lines().map(|row| format!("{row}\"{{\"\"min_pairs\"\":2}}\"\n")).collect();
    home.write("low.csv", format!("{header}\n{rows}"));
    assert!(message(&home.json(1, &["bench", "analyze", "low.csv", "e/report/CONTROLS.csv"])).contains("not a rule"));
}

#[test]
fn a_copied_task_is_refused_and_a_copied_pack_counts_once() {
    let home = experiment("rule.min_pairs = 6", "");
    for copy in 3..=8 {
        home.write(&format!("e/packs/{copy}/{copy}.md"), read(&home, "packs/notes/a.md"));
        let task = TASK.replace("notes", &copy.to_string()).replace("Where?", &format!("Where, on day {copy}?"));
        home.write(&format!("e/tasks/{copy}.toml"), task);
    }
    assert!(home.run(&["bench", "freeze", "e"]).stdout.contains("takes 6 different packs, and it has 1"));
    for copy in [TASK.to_owned(), TASK.replace("notes", "3").replace("Where?", "where")] {
        home.write("e/tasks/two.toml", copy);
        assert!(message(&home.json(1, &["bench", "freeze", "e"])).contains("same documents as the task one"));
    }
}

#[test]
fn any_change_after_the_freeze_is_refused_by_name() {
    let home = experiment("", "");
    home.json(4, &["bench", "run", "e", "--max-runs", "1"]);
    for (file, from, to, named) in [
        ("plan.toml", "[lead]", "rule.quality_margin = 50\n[lead]", "rule.quality_margin was 5.0 and is 50.0"),
        ("delegate.toml", "mock", "excerpt", "delegate.toml was edited"),
        ("packs/notes/a.md", "Hello", "Hi", "packs/notes/a.md was edited"),
        ("tasks/two.toml", "GOLD-ONLY", "x", "tasks/two.toml was edited"),
        ("lead.sh", "490", "1", "lead's script was"),
        ("freeze.json", "\"A\"", "\"B\"", "freeze.json was edited"),
        ("records.jsonl", "\"output_tokens\":10", "\"output_tokens\":1", "records.jsonl was edited"),
    ] {
        let before = read(&home, file);
        home.write(&format!("e/{file}"), before.replace(from, to));
        for step in ["run", "report"] {
            let refusal = home.json(3, &["bench", step, "e"]);
            assert!(message(&refusal).contains(named), "{refusal}");
        }
        home.write(&format!("e/{file}"), before);
    }
    home.write("e/lead.sh", "");
    home.json(4, &["bench", "report", "e", "--skip-version-check"]);
    fs::remove_file(home.project().join("e/tasks/one.toml")).unwrap();
    assert!(message(&home.json(3, &["bench", "freeze", "e"])).contains("tasks/one.toml was removed"));
    assert_eq!(noted(&home, "calls").lines().count(), 1);
}

#[test]
fn gold_that_cannot_be_met_or_could_leak_is_refused_before_any_run() {
    let home = experiment("", "");
    home.write("e/tasks/two.toml", TASK.replace("in Lyon.", "in Lima."));
    assert!(message(&home.json(1, &["bench", "freeze", "e"])).contains("question 1 has the support"));
    home.write("e/tasks/two.toml", TASK.replace("'notes'", "'../tasks'"));
    assert!(message(&home.json(1, &["bench", "freeze", "e"])).contains("no folder"));
    std::os::unix::fs::symlink("../../tasks/one.toml", home.project().join("e/packs/notes/b.md")).unwrap();
    assert!(message(&home.json(1, &["bench", "freeze", "e"])).contains("a link"));
}

#[test]
fn a_run_that_passes_its_time_limit_scores_nothing_and_stays_in() {
    let home = experiment("time_limit_seconds = 1", "sleep 600");
    assert!(message(&home.json(1, &["bench", "run", "e"])).contains("3 runs in a row failed"));
    assert_eq!(home.json(0, &["bench", "run", "e"])["decision"], "pilot_no_go");
    let runs = report(&home)["runs"].as_array().unwrap().clone();
    assert!(runs.iter().all(|run| run["problem"] == "it reached the time limit" && run["quality_score"] == 0.0));
    assert_eq!(runs.len(), 4);
    assert_tables_agree(&home);
}

#[test]
fn ctrl_c_finishes_the_run_in_progress_and_a_kill_never_repeats_it() {
    let home = experiment("", "while [ -e \"$HOME/hold\" ]; do sleep 0.05; done");
    let (hold, log) = (home.path().join("hold"), home.path().join("log"));
    let start_and_hold = |calls| {
        fs::write(&hold, "").unwrap();
        let mut run = home.command(&["bench", "run", "e"]);
        let run = run.stdout(Stdio::null()).stderr(fs::File::create(&log).unwrap()).spawn().unwrap();
        wait_until("the lead is called", || noted(&home, "calls").lines().count() == calls);
        run
    };

    let mut run = start_and_hold(1);
    assert!(message(&home.json(3, &["bench", "run", "e"])).contains("Another process"));
    Command::new("/bin/sh").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap();
    wait_until("the signal is seen", || noted(&home, "log").contains("Stopping after this run"));
    fs::remove_file(&hold).unwrap();
    assert_eq!(run.wait().unwrap().code(), Some(4));

    let mut run = start_and_hold(2);
    run.kill().and_then(|()| run.wait()).unwrap();
    fs::remove_file(&hold).unwrap();
    assert!(home.json(0, &["bench", "run", "e"])["issues"].as_array().unwrap().len() > 1);
    assert_eq!(noted(&home, "calls").lines().count(), 4);
    assert_eq!(read(&home, "report/RUNS.csv").matches(",failed,").count(), 1);
}

#[test]
fn blind_scores_decide_when_the_plan_says_so() {
    let delegates = r#"[ $BENCH_ARM = A ] || "$BENCH_DELEGATE" run Where a.md >&2"#;
    let home = experiment("scoring = 'blind'\nrule.min_pairs = 6", delegates);
    for task in ["two", "3", "4", "5", "6"] {
        home.write(&format!("e/packs/{task}/a.md"), format!("Hello, {task}. We meet in Lyon.\n"));
        home.write(&format!("e/tasks/{task}.toml"), TASK.replace("notes", task));
    }
    home.json(0, &["bench", "freeze", "e"]);
    assert_eq!(home.json(0, &["bench", "run", "e"])["decision"], "inconclusive");
    assert_eq!(home.json(0, &["bench", "blind", "e"])["answers"], 12);
    let sheet = read(&home, "blind.csv");
    let ids: Vec<_> = sheet.lines().filter(|line| line.starts_with("ans-")).map(|line| &line[..14]).collect();
    let mut rows: Vec<_> = sheet.split("ans-").skip(1).map(|row| &row[10..]).collect();
    rows.sort_unstable();
    rows.dedup();
    assert_eq!((ids.len(), rows.len()), (12, 6), "equal answers must look the same in every arm: {sheet}");

    home.write("e/blind.csv", format!("Answer ID;Quality score\r\n{};87,5\r\n", ids.join(";87,5\r\n")));
    assert_eq!(home.json(0, &["bench", "blind", "e"])["scored"], 12);
    assert_eq!(home.json(0, &["bench", "report", "e"])["decision"], "pilot_go");
    assert_eq!(report(&home)["runs"][0]["quality_score"], 87.5);
    assert_tables_agree(&home);

    home.write("other.csv", "answer_id,quality_score\nans-0,50\n");
    assert!(message(&home.json(1, &["bench", "blind", "e", "--scores", "other.csv"])).contains("row 2"));
}
