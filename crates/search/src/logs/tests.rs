use std::fmt::Write;

use super::*;

fn fold(text: &str) -> Digest {
    let mut folder = Folder::default();
    text.lines().for_each(|line| folder.push(line));
    folder.finish()
}

fn patterns(text: &str) -> Vec<(String, usize)> {
    fold(text).patterns.into_iter().map(|pattern| (pattern.text, pattern.count)).collect()
}

/// The text of what ranks first.
fn best(text: &str) -> String {
    match fold(text).ranked()[0] {
        Finding::Pattern(pattern) => pattern.text.clone(),
        Finding::Block(block) => block.excerpt(400).iter().map(|line| format!("{}\n", line.text)).collect(),
    }
}

/// Letters that differ for each number.
fn name(number: usize) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'q')).collect()
}

#[test]
fn headers_of_common_loggers_are_left_out_of_patterns() {
    for (header, time) in [
        ("Mar  3 09:00:01 gate sshd[71]: ", "Mar  3 09:00:01"),
        ("2026-03-03 09:00:01,250 INFO [pool 1] com.shop.Cart: ", "2026-03-03 09:00:01"),
        ("2026-03-03T09:00:01.250Z  INFO shop::cart: ", "2026-03-03T09:00:01"),
        ("[Tue Mar 03 09:00:01 2026] [notice] ", "Mar 03 09:00:01"),
        ("09:00:01.250 [main] INFO  c.s.Cart - ", "09:00:01"),
        ("web-1  | 2026/03/03 09:00:01 ", "2026/03/03 09:00:01"),
    ] {
        let digest = fold(&format!("{header}Sold 3 pens\n{header}Sold 14 pens"));
        assert_eq!((digest.patterns[0].text.as_str(), digest.patterns.len()), ("Sold <*> pens", 1), "{header}");
        assert_eq!(digest.patterns[0].first.time(), Some(time));
    }
}

#[test]
fn names_become_values_and_keep_their_counts() {
    let mut log = String::new();
    for line in 0..40_000 {
        let user = if line % 4 == 0 { "root".to_owned() } else { name(line) };
        writeln!(
            log,
            "Mar  3 09:00:01 gate sshd[{line}]: Failed password for {user} from 10.0.0.{} port {line}",
            line % 5
        )
        .unwrap();
    }
    let digest = fold(&log);
    let [pattern] = &digest.patterns[..] else { panic!("{} patterns", digest.patterns.len()) };
    assert_eq!((pattern.text.as_str(), pattern.count), ("Failed password for <*> from <*> port <*>", 40_000));
    assert_eq!((pattern.first.number, pattern.last.number), (1, 40_000));
    assert_eq!(pattern.fields[0].values[0], Counted { value: "root".into(), count: 10_000, is_exact: true });
    assert_eq!((pattern.fields[1].distinct, digest.levels), (Some(5), None));
}

#[test]
fn failure_is_never_folded_in_with_success() {
    let outcomes = ["done", "queued", "started", "paused", "resumed", "failed"];
    let log: String = outcomes.iter().map(|outcome| format!("The nightly backup job {outcome}\n")).collect();
    assert_eq!(patterns(&log), [("The nightly backup job <*>".into(), 5), ("The nightly backup job failed".into(), 1)]);

    let request = |status| format!("10.0.0.1 - - [03/Mar/2026:09:00:01 +0000] \"GET /a HTTP/1.1\" {status} 17\n");
    let digest = fold(&[request(200), request(304), request(502)].concat());
    let found: Vec<_> = digest.patterns.iter().map(|pattern| (pattern.count, pattern.severity)).collect();
    assert_eq!(found, [(2, Severity::Plain), (1, Severity::Error)]);
    assert_eq!(digest.addresses[0].value, "10.0.0.1");
}

#[test]
fn severity_follows_levels_words_and_language() {
    for (line, severity) in [
        ("test parser::reports_error ... ok", Severity::Routine),
        ("  ✓ shows an error when it failed", Severity::Routine),
        ("Finished with 0 errors", Severity::Plain),
        ("Worker 0 failed", Severity::Error),
        (r#"{"time":"09:00:01","level":"warn","msg":"slow"}"#, Severity::Warning),
        ("2026-03-03 09:00:01 INFO the call failed", Severity::Plain),
        ("用户1024登录失败", Severity::Error),
        ("java.io.IOException: closed", Severity::Error),
    ] {
        assert_eq!(fold(line).patterns[0].severity, severity, "{line}");
    }
    assert_eq!(patterns("用户1024登录失败\n用户7登录失败"), [("用户<*>登录失败".into(), 2)]);
    assert_eq!(fold("WARN Refused fe80::1c:2 twice").addresses[0].value, "fe80::1c:2");
}

#[test]
fn a_stack_trace_keeps_its_cause_and_is_counted() {
    let frames = "\tat com.shop.Cart.add(Cart.java:12)\n".repeat(200);
    let trace = |second| {
        format!(
            "2026-03-03 09:00:0{second} ERROR Checkout broke\njava.lang.IllegalStateException\n{frames}Caused by: disk full\n{frames}"
        )
    };
    let log = format!("{}2026-03-03 09:00:02 INFO Idle\n{}", trace(1), trace(3));
    let digest = fold(&log);
    assert_eq!((digest.blocks.len(), digest.blocks[0].count, digest.blocks[0].end), (1, 2, 403));
    assert!(best(&log).contains("Caused by: disk full"));

    let python = "Traceback (most recent call last):\n  File \"a.py\", line 1\n    go()\nKeyError: 'qty'\nBye\n";
    assert!(best(python).ends_with("KeyError: 'qty'\n"));
}

#[test]
fn a_failed_test_is_found_under_the_times_that_a_ci_service_adds() {
    let output = "test a ... ok\n---- b stdout ----\n\nthread 'b' panicked at a.rs:1:2:\nno such price\n\nfailures:\n";
    let log: String = output.lines().map(|line| format!("2026-03-03T09:00:01.1234567Z {line}\n")).collect();
    let block = best(&log);
    assert!(block.contains("b stdout") && block.contains("no such price") && !block.contains("failures:"), "{block}");
}

fn levels(log: &str) -> Option<(usize, usize)> {
    fold(log).levels.map(|levels| (levels.failures, levels.warnings))
}

#[test]
fn a_lines_own_level_or_status_decides() {
    let long = "x".repeat(3_000);
    for (form, [fine, warning, failure]) in [
        (r#"{"level":"@","error":null,"msg":"level=error"}"#, ["info", "warn", "error"]),
        (r#"{"user":{"level":60}, "level": @, "msg":"done"}"#, ["30", "40", "50"]),
        (r#"{"level":"info","res":{"statusCode":@}}"#, ["200", "404", "500"]),
        (&format!(r#"{{"msg":"{long}","level":"@"}}"#), ["info", "warn", "error"]),
        (&format!(r#"{{"msg":"{long}","level":@}}"#), ["30", "40", "50"]),
        (r#"msg="a level=fatal" level=@ errors=0 err=<nil>"#, ["info", "warn", "error"]),
        ("- 1117838570 2005.06.03 R02-M1 RAS KERNEL @ parity error corrected", ["INFO", "WARNING", "FATAL"]),
        ("2026-03-03 09:00:01 @ sync failed=0 error count", ["INFO", "WARN", "ERROR"]),
        ("2026-03-03 09:00:01 10.0.0.1 GET /errors 443 @ 0 503", ["200", "404", "500"]),
    ] {
        let columns = "#Fields: date time s-ip cs-method cs-uri-stem s-port sc-status sc-substatus time-taken\n";
        let lines = [fine, failure, fine, warning, failure, fine, failure].map(|it| form.replace('@', it) + "\n");
        let log = [if form.contains("GET") { columns } else { "" }, &lines.concat()].concat();
        assert_eq!(levels(&log), Some((3, 1)), "{form:.80}");
    }
    assert_eq!(levels("Disk failed\nServed 3 pages\nerror: gone\n"), None);
    assert_eq!(fold("sync done errors=0 err=<nil>").patterns[0].severity, Severity::Plain);
}

#[test]
fn an_address_counts_behind_a_name_and_a_version_does_not() {
    let line = "2026-03-03 09:00:01 WARN No reply from db/10.0.0.1:9000 at http://10.0.0.2/a for Chrome/120.0.0.0\n";
    let found: Vec<_> = fold(&line.repeat(400)).addresses.into_iter().map(|it| (it.value, it.count)).collect();
    assert_eq!(found, [("10.0.0.1".to_owned(), 400), ("10.0.0.2".to_owned(), 400)]);
}

#[test]
fn fatal_lines_and_the_commonest_pattern_outlast_a_flood_of_errors() {
    let mut log = "2026-03-03 09:00:01 INFO Served 1 page\n".repeat(100);
    for line in 0..60_000 {
        writeln!(log, "2026-03-03 09:00:01 ERROR {0}a {0}b {0}c {0}d", name(line)).unwrap();
    }
    let digest = fold(&(log + &"2026-03-03 09:00:02 FATAL Out of memory\n".repeat(5)));
    let ranked: Vec<_> = digest.ranked().iter().take(10).map(|finding| &finding.first().unwrap().text).collect();
    assert!(ranked[0].ends_with("Out of memory") && ranked.iter().any(|text| text.contains("Served")), "{ranked:?}");
    assert!(digest.unfolded > 0);
    assert_eq!(digest.levels.unwrap().failures, 60_005);
}

#[test]
fn only_a_failed_run_has_an_ending_and_it_leads_up_to_the_exit() {
    let ending = |log: &str| {
        let mut folder = Folder::default();
        log.lines().for_each(|line| folder.push(line));
        folder.ending(log, 1).into_iter().take(8).map(|last| last.line.text).collect::<Vec<_>>()
    };
    let steps = |from: usize| (from..from + 200).map(|n| format!("{0}a {0}b {0}c\n", name(n))).collect::<String>();
    let run = format!("{}10%\rLine too long\nlint exited with 2.\n{}Job exited with 1.\n", steps(0), steps(200));
    assert!(["lint exited with 2.", "Line too long"].iter().all(|line| ending(&run).iter().any(|own| own == line)));
    assert!(ending(&steps(0)).is_empty());
    assert!(ending(&"2026-03-03 09:00:01 ERROR Backup exited with 1\n".repeat(9)).is_empty());
}

#[test]
fn a_phrase_counts_as_grep_does_and_reads_escapes() {
    let mut watch = Watch::new(&["E100", "03-01 14:0", "失败"].map(str::to_owned), "Between 14:00 and 15:00?");
    watch.scan("2026-03-01 14:05 E1001 登录失败\n2026-03-01 14:15 E1002 \\u5931\\u8D25\n", 1);
    assert_eq!(watch.finish().iter().map(|matches| matches.count).collect::<Vec<_>>(), [2, 1, 2]);
}

#[test]
fn an_address_in_the_question_is_no_part_of_a_longer_one() {
    let mut watch = Watch::new(&["DISK full".to_owned()], "What did 10.0.0.7 do?");
    watch.scan("disk full, disk full\n10.0.0.71\n\n10.0.0.72 10.0.0.7\n", 1);
    watch.scan("Disk full", 5);
    let lines = |matches: &Matches| matches.lines.iter().map(|line| line.number).collect::<Vec<_>>();
    let found: Vec<_> = watch.finish().iter().map(|matches| (matches.count, lines(matches))).collect();
    assert_eq!(found, [(2, vec![1, 5]), (1, vec![4])]);
}

#[test]
fn lines_that_never_repeat_are_counted_and_leave_room_for_an_error() {
    let mut folder = Folder::default();
    for line in 0..40_000 {
        folder.push(&format!("{0}a {0}b {0}c {0}d", name(line)));
    }
    folder.push("Disk failed");
    let digest = folder.finish();
    assert!(digest.unfolded > 0);
    assert_eq!(digest.patterns.iter().map(|pattern| pattern.count).sum::<usize>() + digest.unfolded, 40_001);
    assert_eq!(digest.patterns.last().unwrap().text, "Disk failed");
}

#[test]
fn a_count_that_may_be_short_says_so() {
    let mut tally = tally::Tally::default();
    [("kept", 5), ("dropped", 1)].iter().for_each(|(value, count)| tally.add(value, *count));
    tally.shrink(1);
    [("kept", 1), ("dropped", 9)].iter().for_each(|(value, count)| tally.add(value, *count));
    let found: Vec<_> = tally.commonest(2).iter().map(|counted| (counted.count, counted.is_exact)).collect();
    assert_eq!((found, tally.distinct()), (vec![(9, false), (6, true)], None));
}

#[test]
fn logs_are_told_from_prose_transcripts_and_tables() {
    for name in ["a/App.LOG", "app.log.2.gz", "app.log-20260303", "syslog.1"] {
        assert!(is_log_name(name), "{name}");
    }
    assert!(!is_log_name("changelog.md") && !may_be_log("main.rs") && may_be_log("out.txt"));
    assert!(is_log(&"2026-03-03 09:00:01 INFO Started\n".repeat(3)));
    assert!(is_log("src/a.ts(3,14): error TS2322: Type 'string' is not assignable to type 'number'.\n"));
    assert!(is_log(&("copied 3 files\n".repeat(40) + "copy failed\n")));
    let transcript: String =
        (0..40).map(|turn| format!("[00:01:{turn:02}] Ann: {0}a {0}b {0}c\n", name(turn))).collect();
    let manual = "If the tool stops, read what it printed before you try again.\n```\nerror: no such file\n```\n";
    for text in [&transcript, manual, &"7,pen,2026-03-03,failed\n".repeat(40)] {
        assert!(!is_log(text), "{text}");
    }
    assert!(
        is_history("commit 3d4c671a\nAuthor: Ann\n\n    error: none\n") && is_history("d3c4671 Fix a\n8d2978e Add b\n")
    );
    assert!(!is_history("1772528401 started\n") && !is_history("commit failed\n") && !is_history(""));
}

#[test]
fn a_failed_test_in_tap_comes_with_its_place_and_its_difference() {
    let passed: String =
        (1..30).map(|n| format!("# Subtest: t{n}\nok {n} - t{n}\n  ---\n  duration_ms: 1.{n}\n  ...\n")).collect();
    let failed = "not ok 30 - price\n  ---\n  duration_ms: 2.6\n  location: 'a.test.js:1:89'\n  error: |-\n    \
        Expected values to be equal:\n\n    +   p: 90\n    -   p: 81\n  ...\n1..30\n";
    let shown = best(&(passed + failed));
    assert!(
        ["not ok 30 - price", "a.test.js:1:89", "p: 90", "p: 81"].iter().all(|part| shown.contains(part)),
        "{shown}"
    );
}
