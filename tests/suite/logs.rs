//! Logs and command output: we count, with or without a model.

use std::io::Write;
use std::sync::{Arc, Mutex};

use delegate_backend_excerpt::Excerpt;
use delegate_backend_mock::Mock;
use delegate_core::{
    Code, Delegate, Kind, Outcome, OutcomeStatus, Passage, Policy, Refusal, Task, WorkerError, report,
};
use delegate_tests::{Home, ModelReply, ScriptedModel};
use serde_json::json;

use crate::home;
use crate::library::{Rig, filler, model, recorder};

const QUESTION: &str = "What went wrong, how often, and from where?";

/// Of each 100 lines, 19 are failed logins from one host and 7 from another.
fn logins(lines: usize) -> String {
    let line = |line: usize| {
        let message = match line % 100 {
            0..19 => format!("Failed password for root from 10.0.0.7 port {}", 40_000 + line),
            19..26 => format!("Failed password for {} from 10.0.0.71 port 22", ["admin", "guest", "pi"][line % 3]),
            _ => format!("Session {} opened", 70_000 + line),
        };
        format!("Mar  3 08:39:{:02} gate sshd[{}]: {message}\n", line % 60, 9_000 + line)
    };
    (0..lines).map(line).collect()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(text.as_bytes()).unwrap();
    packer.finish().unwrap()
}

fn unaided(home: &Home) -> Delegate {
    Delegate::builder(Excerpt::default()).allow(home.project()).build().unwrap()
}

fn question(home: &Home, path: &str) -> Task {
    Task::new(Kind::Extract, QUESTION).workspace(home.project()).file(path)
}

#[track_caller]
fn assert_evidence_is_from(text: &str, outcome: &Outcome) {
    let lines: Vec<&str> = text.lines().collect();
    assert!(!outcome.evidence.is_empty());
    for evidence in &outcome.evidence {
        assert!(lines[evidence.line - 1..evidence.end_line].join("\n").contains(&evidence.quote), "{evidence:?}");
    }
}

#[tokio::test]
async fn with_no_model_the_counts_are_the_answer_however_the_log_was_saved() {
    let (home, log) = (home(), logins(2_000));
    let utf16: Vec<u8> = format!("\u{FEFF}{log}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [
        ("a.log", log.clone().into_bytes()),
        ("windows.txt", log.replace('\n', "\r\n").into_bytes()),
        ("powershell.txt", utf16),
        ("a.log.2.gz", gzip(&log)),
    ];
    for (name, bytes) in saved {
        home.write(name, bytes);
        let delegate = unaided(&home);
        let outcome = delegate.run(&question(&home, name).search("FROM 10.0.0.71")).await.unwrap();
        let reply = report::outcome(&outcome, 4_000, None);
        for expected in ["520× Failed password for <*> from <*>", "10.0.0.7 ×380, 10.0.0.71 ×140", "140 lines with"]
        {
            assert!(reply.contains(expected), "{name}: {reply}");
        }
        assert!(!reply.contains("Cut to fit") && !reply.contains("under 10 KB"), "{reply}");
        let top = &outcome.patterns[0];
        assert_eq!((top.count, top.line, top.last_line, top.time.as_deref()), (520, 1, 1_926, Some("Mar  3 08:39:00")));
        assert_eq!((outcome.matches["FROM 10.0.0.71"], outcome.status), (140, OutcomeStatus::Complete));
        assert_evidence_is_from(&log, &outcome);
        let stored = delegate.result(outcome.id.as_ref().unwrap()).unwrap();
        assert!(!delegate.source(&stored, name).unwrap().changed, "{name}");
    }
}

#[tokio::test]
async fn rotated_logs_are_counted_as_one_and_a_cut_one_is_named() {
    let home = home();
    home.write("logs/a.log", logins(200));
    home.write("logs/a.log.1.gz", gzip(&logins(100)));
    let outcome = unaided(&home).run(&question(&home, "logs/*")).await.unwrap();
    let top = &outcome.patterns[0];
    assert_eq!((top.count, top.last_source.as_deref(), top.last_line), (78, Some("logs/a.log.1.gz"), 26));

    home.write("cut.log.gz", &gzip(&logins(2_000))[..5_000]);
    assert_eq!(unaided(&home).run(&question(&home, "cut.log.gz")).await.unwrap_err().code, Code::Damaged);
}

#[tokio::test]
async fn a_model_gets_our_counts_in_one_call_and_its_quotes_are_the_logs_own_lines() {
    for (lines, count) in [(300, 57), (5_000, 950)] {
        let rig = Rig::new(model(move |sources, _| {
            let (name, text) = sources.last().unwrap();
            assert!(text.contains(&format!("10.0.0.7 ×{count}")), "{text}");
            let answer = format!("10.0.0.7 failed {count} times. Another failed 4321 times.");
            json!({"answer": answer, "evidence": [{"source": name, "quote": "Failed password for <*> from <*>"}]})
                .to_string()
        }));
        let log = logins(lines);
        rig.write("a.log", &log);
        let outcome = rig.delegate.run(&question(&rig.home, "a.log")).await.unwrap();
        assert_eq!((outcome.usage.calls, &outcome.unsupported[..]), (1, &["4321".to_owned()][..]));
        assert_eq!((outcome.evidence[0].source.as_str(), outcome.evidence[0].line), ("a.log", 1));
        assert!(outcome.notes.iter().any(|note| note.starts_with("Counted: ") && note.contains(&format!("×{count}"))));
        assert_evidence_is_from(&log, &outcome);
        assert_eq!(outcome.coverage.searched.map(|searched| searched.chars), (lines > 300).then_some(log.len()));
    }
}

#[tokio::test]
async fn a_line_that_the_question_names_is_sent_and_a_schema_still_reads_every_line() {
    let (mock, seen) = recorder();
    let rig = Rig::new(mock);
    rig.write("a.log.gz", gzip(&logins(3_000)));
    let task =
        Task::new(Kind::Extract, "When was session 71550 opened?").workspace(rig.home.project()).file("a.log.gz");
    rig.delegate.run(&task).await.unwrap();
    assert!(seen.lock().unwrap().pop().unwrap().contains("sshd[10550]: Session 71550 opened"));

    rig.delegate.run(&task.schema(json!({"type": "string"}))).await.unwrap();
    let sent = seen.lock().unwrap().concat();
    assert!(logins(3_000).lines().step_by(37).all(|line| sent.contains(line)));
}

#[tokio::test]
async fn a_key_across_the_border_of_two_blocks_is_masked_and_a_policy_sees_what_is_sent() {
    struct Watcher(Arc<Mutex<String>>);
    impl Policy for Watcher {
        fn before_sending(&self, _: &Task, sources: &[Passage]) -> Result<(), Refusal> {
            *self.0.lock().unwrap() = sources.iter().map(Passage::text).collect();
            Ok(())
        }
    }
    let (home, (mock, seen), screened) = (home(), recorder(), Arc::new(Mutex::new(String::new())));
    let key = format!(
        "-----BEGIN RSA {0} KEY-----\n{1}-----END RSA {0} KEY-----\n",
        "PRIVATE",
        "MIIEowIBAAKCAQEAxq7Zr8Kd2LmP0vTn5YhB3sWc9JgF6uXa1RoE4iQz7NtVy2Hb\n".repeat(50)
    );
    let before = format!("{}\n", "idle ".repeat(100)).repeat(2_106);
    let log = format!("{before}{key}Disk failed\n");
    home.write("a.log", &log);
    let delegate = Delegate::builder(mock).allow(home.project()).policy(Watcher(screened.clone())).build().unwrap();
    let outcome = delegate.run(&question(&home, "a.log")).await.unwrap();

    let sent = seen.lock().unwrap().concat();
    assert_eq!(sent, *screened.lock().unwrap());
    assert!(!sent.contains("MIIE") && !serde_json::to_string(&outcome).unwrap().contains("MIIE"), "{sent}");
    assert_eq!((outcome.redacted, outcome.patterns[0].line), (1, log.lines().count()));
}

/// Each tool's real output, a passing line to bury it in, and what the reply must hold.
const RUNS: [(&str, &str, [&str; 3]); 4] = [
    (
        include_str!("output/cargo.txt"),
        "test tests::returns_error_N ... ok",
        ["member_discount_is_ten_percent", "left: 170", "NotFound"],
    ),
    (
        include_str!("output/pytest.txt"),
        "test_shop.py::test_fails_N PASSED [ 5%]",
        ["test_total_without_quantity", "KeyError: 'qty'", "assert 2 == 3"],
    ),
    (
        include_str!("output/jest.txt"),
        "    ✓ shows an error for cart N (1 ms)",
        ["ships abroad for ten", "Received: 12", "reading 'country'"],
    ),
    (
        include_str!("output/tsc.txt"),
        "/shop/node_modules/errors/N.d.ts",
        ["main.ts(3,14)", "'string' is not assignable to type 'number'", "TS2339"],
    ),
];

#[test]
fn a_failing_run_that_is_piped_in_gives_the_test_and_its_cause() {
    let home = home();
    home.configure("excerpt", "");
    for (output, noise, expected) in RUNS {
        let noise: String = (0..3_500).map(|number| noise.replace('N', &number.to_string()) + "\n").collect();
        let output = output.replace("NOISE\n", &noise);
        assert!(output.len() > 100_000);
        let ran = home.run_with_input(&["run", "Why did it fail?"], output.as_bytes());
        assert!(ran.code == 0 && ran.stdout.len() <= 4_000, "{ran:?}");
        assert!(expected.iter().all(|words| ran.stdout.contains(words)), "{}", ran.stdout);
    }
}

#[test]
fn piped_input_may_be_larger_than_any_limit_and_compressed() {
    let home = home();
    home.configure("excerpt", "max_input_chars = 10000");
    for input in [logins(2_000).into_bytes(), gzip(&logins(2_000))] {
        assert_eq!(home.run_with_input(&["--json", "run", QUESTION], &input).json()["patterns"][0]["count"], 520);
    }
}

#[test]
fn a_sandbox_with_no_network_gets_the_digest_and_the_reason() {
    let (home, endpoint) = (home(), ScriptedModel::start(|request| ModelReply::obliging(&request.prompt())));
    home.configure(
        "own",
        &format!("[workers.own]\ntype = 'openai'\nmodel = 'm'\nbase_url = '{}'", endpoint.base_url()),
    );
    let input = std::fs::File::open(home.write("out.txt", logins(200))).unwrap();
    let mut command = home.command(&["run", QUESTION]);
    let reply =
        String::from_utf8(command.env("CODEX_SANDBOX_NETWORK_DISABLED", "1").stdin(input).output().unwrap().stdout)
            .unwrap();
    assert!(reply.contains("52× Failed password") && reply.contains("sandbox with no network"), "{reply}");
    assert!(endpoint.requests().is_empty());
}

#[tokio::test]
async fn logs_beside_other_files_are_counted_and_those_files_are_read() {
    let advice = "What went wrong most often last year was a weak password.";
    for lines in [10, 1_500] {
        let (mock, seen) = recorder();
        let rig = Rig::new(mock);
        rig.write("case/a.log", logins(2_000));
        rig.write("case/notes.md", format!("{}\n{advice}\n", filler(0..lines)));
        let task = question(&rig.home, "case");
        let outcome = rig.delegate.run(&task).await.unwrap();
        let sent = seen.lock().unwrap().concat();
        assert!(sent.contains("520× Failed password") && sent.contains(advice), "{lines}");
        assert_eq!((outcome.usage.calls == 1, outcome.status), (lines == 10, OutcomeStatus::Complete));

        let outcome = unaided(&rig.home).run(&task).await.unwrap();
        assert!(outcome.answer.starts_with("2000 lines in") && outcome.answer.contains("520×"), "{}", outcome.answer);
        assert!(outcome.evidence.iter().any(|evidence| evidence.quote.contains(advice)), "{:?}", outcome.evidence);
    }
}

#[tokio::test]
async fn when_the_model_fails_the_digest_is_still_given() {
    let rig = Rig::new(Mock::answering(|_| Err(WorkerError::new(Code::LoginRequired, "Not logged in."))));
    let log = logins(5_000);
    rig.write("a.log", &log);
    let outcome = rig.delegate.run(&question(&rig.home, "a.log")).await.unwrap();
    let reply = report::outcome(&outcome, 4_000, None);
    assert!(reply.contains("1300× Failed password") && reply.contains("Not logged in"), "{reply}");
    assert_eq!(outcome.status, OutcomeStatus::Partial);
    assert_evidence_is_from(&log, &outcome);
}

#[tokio::test]
async fn each_distinct_failure_is_named_before_a_second_example_whatever_the_question() {
    let name = |number: usize| number.to_string().bytes().map(|digit| char::from(digit + 49)).collect::<String>();
    let mut run = "rootdir: /shop\n".to_owned() + &"test_a.py::test_group_by PASSED\n".repeat(50);
    for test in 0..256 {
        let cause = match test {
            120..124 => "TimeoutError: no reply",
            124..127 => "ValueError: odd price",
            _ => "KeyError: 'qty'",
        };
        let name = name(test);
        run += &format!("____ test_{name} ____\n\n>       buy_{name}()\nE       {cause}\n\n");
    }
    let home = home();
    for instruction in ["Group by cause", "What is the root cause?"] {
        let task = Task::new(Kind::Extract, instruction).text(run.clone() + "==== 256 failed, 50 passed ====\n");
        let reply = report::outcome(&unaided(&home).run(&task).await.unwrap(), 4_000, None);
        for (count, cause) in [("> 249× test_", "KeyError"), ("> 4× test_", "Timeout"), ("> 3× test_", "odd price")]
        {
            assert!(reply.lines().any(|line| line.starts_with(count) && line.contains(cause)), "{reply}");
        }
        assert!(["256 failed", "no total", "Not shown"].iter().all(|words| reply.contains(words)), "{reply}");
        assert!(!["rootdir", "test_group_by", "Cut to fit"].iter().any(|words| reply.contains(words)), "{reply}");
    }
}

#[tokio::test]
async fn stray_bytes_do_not_stop_the_counting_but_another_encoding_is_refused() {
    let (home, log) = (home(), logins(200).into_bytes());
    home.configure("excerpt", "");
    let damaged = [
        [&log[..3_000], b"\xFF", &log[3_000..]].concat(),
        [&log[..], &"坏".as_bytes()[..2]].concat(),
        [&[0; 100][..], &log].concat(),
        [&vec![0; 100_000], &log[..]].concat(),
    ];
    for bytes in damaged {
        assert_eq!(home.run_with_input(&["--json", "run", QUESTION], &bytes).json()["patterns"][0]["count"], 52);
        let rig = Rig::new(recorder().0);
        rig.write("a.log", bytes);
        let outcome = rig.delegate.run(&question(&rig.home, "a.log")).await.unwrap();
        assert_eq!((outcome.patterns[0].count, outcome.status), (52, OutcomeStatus::Complete));
    }
    home.write("gbk.log", b"09:00:01 \xB5\xC7\xC2\xBC 1 \xCA\xA7\xB0\xDC\n".repeat(30));
    assert_eq!(unaided(&home).run(&question(&home, "gbk.log")).await.unwrap_err().code, Code::Undecodable);
}

#[tokio::test]
async fn a_git_history_saved_as_a_log_is_read_as_text() {
    let home = home();
    let commit = |n: usize| {
        format!("commit {n:040x}\nAuthor: Ann\nDate:   Tue Mar 3 09:00:01 2026\n\n    Mend what went wrong\n\n")
    };
    home.write("git.log", (0..40).map(commit).collect::<String>());
    let outcome = unaided(&home).run(&question(&home, "git.log")).await.unwrap();
    assert!(outcome.patterns.is_empty() && !outcome.evidence.is_empty(), "{outcome:?}");
}

/// An error each 100 lines, and 3,000 lines an hour from 10:00 on.
fn hours(count: usize) -> String {
    let line = |line: usize| {
        let (hour, minute) = (10 + line / 3_000, line % 3_000 / 50);
        let message = if line % 100 == 7 { "ERROR Query timed out" } else { "INFO Served a page of the catalogue" };
        format!("2026-03-01 {hour}:{minute:02}:00 {message} on db{}\n", line % 3)
    };
    (0..count * 3_000).map(line).collect()
}

/// A worker that asks for `looks` once, and then gives `answer` with a quote of the last source.
fn looker(looks: serde_json::Value, answer: &'static str, quote: &'static str) -> Mock {
    model(move |sources, _| match sources.last().unwrap().0 {
        name if name.starts_with("(look") => {
            json!({"answer": answer, "evidence": [{"source": name, "quote": quote}]}).to_string()
        }
        _ => json!({"look": looks}).to_string(),
    })
}

#[tokio::test]
async fn a_worker_counts_a_time_window_with_a_look_and_the_reply_states_the_count() {
    let log = hours(8);
    assert!(log.len() > 1 << 20);
    let looks = json!([{"outline": "a.log"}, {"read": "a.log:1-2"}, {"grep": " 17:.* ERROR .* (db.)", "count_by": 1}]);
    for way in ["file", "piped", "text"] {
        // There are 240 errors in all, which is a count of the digest and no support for this claim.
        let rig = Rig::new(looker(looks.clone(), "There were 30 [1]. Or 240.", "30 matching lines"));
        rig.write("a.log", &log);
        let task = Task::new(Kind::Extract, "How many errors in the last hour?").workspace(rig.home.project());
        let task = match way {
            "file" => task.file("a.log"),
            "piped" => task.piped(std::io::Cursor::new(gzip(&log))),
            _ => task.text(log.clone()),
        };
        let outcome = rig.delegate.run(&task).await.unwrap();
        let reply = report::outcome(&outcome, 4_000, None);
        assert!(reply.contains("by group 1: 30 lines; db0 ×10, db1 ×10, db2 ×10."), "{way}: {reply}");
        assert_eq!((outcome.usage.calls, &outcome.unsupported[..]), (2, &["240".to_owned()][..]), "{reply}");
        assert_eq!(
            (outcome.evidence[0].line, outcome.looks.len(), outcome.status),
            (21_008, 3, OutcomeStatus::Complete)
        );
        assert_evidence_is_from(&log, &outcome);
    }
}

#[tokio::test]
async fn a_look_cannot_confirm_a_secret_that_a_later_block_gave_away() {
    let secret = ["Zq8vT3", "mKp9Lx2Rw7"].concat();
    let log = format!("2026-03-01 09:00:00 INFO Using {secret}\n{}password={secret}\n", hours(8));
    for is_piped in [false, true] {
        let rig = Rig::new(looker(json!([{"grep": "Zq8v|REDACTED"}]), "None [1].", "0 matching lines"));
        rig.write("a.log", &log);
        let task = Task::new(Kind::Extract, QUESTION).workspace(rig.home.project());
        let task = if is_piped { task.piped(std::io::Cursor::new(log.clone())) } else { task.file("a.log") };
        let outcome = rig.delegate.run(&task).await.unwrap();
        assert_eq!((outcome.looks[0].found.as_str(), outcome.answer.starts_with("None")), ("0 matching lines.", true));
    }
}

#[test]
fn a_status_after_a_colon_counts_and_the_failure_is_quoted_first() {
    let home = crate::home();
    let line = |number: usize| {
        let outcome = if number == 250 { "upstream gave up, status: 503" } else { "served status: 200" };
        format!("2026-03-01 10:00:00 INFO request {number} {outcome}\n")
    };
    home.configure("excerpt", "").write("app.log", String::from_iter((1..=300).map(line)));
    let result = home.json(0, &["run", "Why?", "app.log"]);
    assert!(
        result["answer"].as_str().unwrap().contains("1 failure") && result["evidence"][0]["line"] == 250,
        "{result}"
    );
}
