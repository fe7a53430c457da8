//! A value for each row of a table.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use delegate_backend_mock::Mock;
use delegate_core::{Code, Kind, OutcomeStatus, Task, report};
use serde_json::{Map, Value, json};

use crate::home;
use crate::library::{Rig, model};

/// Two of each five rows are bugs.
fn feedback(rows: usize) -> String {
    let row = |id: usize| format!("{id},{}\n", if id % 5 < 2 { "The export crashes" } else { "Please add dark mode" });
    format!("id,comment\n{}", (1..=rows).map(row).collect::<String>())
}

fn label(text: &str) -> &'static str {
    if text.contains("crashes") { "bug" } else { "idea" }
}

fn task(rig: &Rig) -> Task {
    rig.task(Kind::Classify, "a.csv").labels(["bug", "idea"]).rows()
}

fn totals(bugs: usize, ideas: usize) -> BTreeMap<String, usize> {
    BTreeMap::from([("bug".to_owned(), bugs), ("idea".to_owned(), ideas)])
}

/// A model that labels rows rightly and lets `spoil` change its reply, and the rows of each call.
fn labeller(spoil: impl Fn(&mut Vec<(usize, Value)>) + Send + Sync + 'static) -> (Mock, Arc<Mutex<Vec<usize>>>) {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let record = asked.clone();
    let mock = model(move |sources, _| {
        let rows = sources[0].1.lines().filter_map(|line| line.strip_prefix('[')?.split_once("] "));
        let mut rows: Vec<(usize, Value)> =
            rows.map(|(number, text)| (number.parse().unwrap(), label(text).into())).collect();
        record.lock().unwrap().push(rows.len());
        spoil(&mut rows);
        let rows: Vec<_> = rows.iter().map(|(number, value)| format!("\"{number}\":{value}")).collect();
        format!("{{\"rows\":{{{}}}}}", rows.join(","))
    });
    (mock, asked)
}

#[tokio::test]
async fn ten_thousand_rows_take_80_calls_and_a_fifth_of_the_words_that_items_need() {
    let written = Arc::new(AtomicUsize::new(0));
    let count = written.clone();
    let rig = Rig::new(
        labeller(move |rows| {
            let rows: Map<_, _> = rows.iter().map(|(number, value)| (number.to_string(), value.clone())).collect();
            count.fetch_add(json!({ "rows": rows }).to_string().len(), Ordering::Relaxed);
        })
        .0,
    );
    rig.write("a.csv", feedback(10_000));
    let outcome = rig.delegate.run(&task(&rig)).await.unwrap();
    assert_eq!(
        (outcome.usage.calls, &outcome.totals, outcome.status),
        (80, &totals(4_000, 6_000), OutcomeStatus::Complete)
    );
    let last = outcome.items.last().unwrap();
    assert_eq!((last.row, last.line, last.quote.as_str()), (Some(10_000), 10_001, "10000,The export crashes"));

    // The least that the same result takes as items: which row, its label, the source and a quote.
    let item = |item: &delegate_core::Item| json!({"value": {"id": item.row, "label": item.value}, "source": "a.csv", "quote": item.quote});
    let as_items = json!({ "items": outcome.items.iter().map(item).collect::<Vec<_>>() }).to_string().len();
    assert!(written.load(Ordering::Relaxed) * 5 <= as_items);

    let reply = report::outcome(&outcome, 4_000, None);
    assert!(
        reply.contains("10000 of 10000 rows") && reply.contains("idea 6000, bug 4000") && reply.len() < 1_000,
        "{reply}"
    );
}

#[tokio::test]
async fn a_worker_that_stops_early_is_asked_for_the_rest() {
    for most in [100, 30] {
        let rig = Rig::new(labeller(move |rows| rows.truncate(most)).0);
        rig.write("a.csv", feedback(300));
        let outcome = rig.delegate.run(&task(&rig)).await.unwrap();
        assert_eq!((outcome.totals, outcome.status), (totals(120, 180), OutcomeStatus::Complete), "{most}");
    }
}

#[tokio::test]
async fn with_rows_dropped_repeated_and_invented_each_is_answered_or_named() {
    let turn = AtomicUsize::new(0);
    let rig = Rig::new(
        labeller(move |rows| {
            let turn = turn.fetch_add(1, Ordering::Relaxed);
            rows.retain(|(number, _)| !(number + turn).is_multiple_of(7) && ![200, 201].contains(number));
            rows.iter_mut().filter(|(number, _)| *number == 17).for_each(|row| row.1 = "praise".into());
            rows.extend_from_within(..rows.len().min(3));
            rows.extend([(0, "bug".into()), (99_999, "bug".into())]);
        })
        .0,
    );
    rig.write("a.csv", feedback(1_000));
    let outcome = rig.delegate.run(&task(&rig)).await.unwrap();
    let named: Vec<_> = outcome.problems.iter().map(|problem| (problem.span.line, problem.message.as_str())).collect();
    assert_eq!(named, [(18, "Row 17 has no valid value."), (201, "Rows 200-201 have no valid value.")]);
    assert!(outcome.items.iter().all(|item| item.value == label(&item.quote)));
    assert_eq!((outcome.totals, outcome.status), (totals(398, 599), OutcomeStatus::Partial));
    assert_eq!(outcome.coverage.rows.map(|rows| (rows.rows, rows.answered)), Some((1_000, 997)));
}

#[tokio::test]
async fn values_under_the_workers_own_numbering_are_not_trusted() {
    let rig = Rig::new(labeller(|rows| rows.iter_mut().zip(1..).for_each(|(row, number)| row.0 = number)).0);
    rig.write("a.csv", "comment\nIt crashes\nIt crashes\nAdd a map\nIt still crashes\n");
    let outcome = rig.delegate.run(&task(&rig)).await.unwrap();
    assert_eq!((outcome.items.len(), outcome.status), (0, OutcomeStatus::Partial));
}

#[tokio::test]
async fn a_reply_that_is_cut_leads_to_smaller_calls() {
    let rig = Rig::new(model(|sources, _| {
        let rows = sources[0].1.lines().filter_map(|line| line.strip_prefix('[')?.split_once("] "));
        let reply = json!({ "rows": rows.map(|(number, text)| (number.to_owned(), label(text).into())).collect::<Map<_, _>>() });
        reply.to_string().chars().take(700).collect()
    }));
    rig.write("a.csv", feedback(200));
    let outcome = rig.delegate.run(&task(&rig)).await.unwrap();
    assert_eq!((outcome.totals, outcome.status), (totals(80, 120), OutcomeStatus::Complete));
}

#[tokio::test]
async fn equal_rows_are_asked_once_and_an_edit_sends_only_what_changed() {
    let (mock, asked) = labeller(|_| ());
    let rig = Rig::new(mock);
    let rows = "It crashes\nAdd a map\n".repeat(200);
    rig.write("a.csv", format!("comment\n{rows}"));
    assert_eq!(rig.delegate.run(&task(&rig)).await.unwrap().totals, totals(200, 200));
    assert!(rig.delegate.run(&task(&rig)).await.unwrap().cached);
    rig.write("a.csv", format!("comment\nAdd a clock\n{rows}"));
    assert_eq!(rig.delegate.run(&task(&rig)).await.unwrap().totals, totals(200, 201));
    assert_eq!(*asked.lock().unwrap(), [2, 1]);
}

#[tokio::test]
async fn the_table_comes_back_with_its_secrets_which_the_worker_never_saw() {
    let token = format!("ghp_{}", "x1Y".repeat(12));
    let hidden = token.clone();
    let rig = Rig::new(model(move |sources, _| {
        assert!(!sources[0].1.contains(&hidden));
        json!({"rows": {"1": {"kind": "bug", "urgent": true}, "2": {"kind": "=idea", "urgent": true}}}).to_string()
    }));
    rig.write("a.csv", format!("\u{FEFF}反馈;\r\nid;comment\r\n1;\"{token}\r\n崩溃\"\r\n\r\n2;地图\r\n"));
    let schema = json!({"type": "object", "properties": {"kind": {"type": "string"}, "urgent": {"type": "boolean"}}});
    let outcome = rig.delegate.run(&rig.task(Kind::Extract, "a.csv").schema(schema).rows()).await.unwrap();
    assert_eq!(outcome.totals, BTreeMap::from([("urgent=true".to_owned(), 2)]));
    assert!(!serde_json::to_string(&outcome).unwrap().contains(&token));

    let stored = rig.delegate.result(outcome.id.as_ref().unwrap()).unwrap();
    let table = String::from_utf8(rig.delegate.table(&stored, None, "b.csv").unwrap().bytes).unwrap();
    assert_eq!(
        table,
        format!(
            "\u{FEFF}反馈\r\nid;comment;kind;urgent\r\n1;\"{token}\r\n崩溃\";bug;true\r\n\r\n2;地图;'=idea;true\r\n"
        )
    );
    rig.write("a.csv", "id;comment\n2;地图\n");
    assert_eq!(rig.delegate.table(&stored, None, "b.csv").unwrap_err().code, Code::SourceChanged);
}

#[test]
fn the_command_and_the_tool_label_rows_and_say_when_rows_were_probably_meant() {
    let home = home();
    home.configure("mock", "");
    home.write("a.jsonl", "{\"text\": \"a bug\"}\n{\"text\": \"an idea\"}\n{\"text\": \"a bug again\"}\n");
    let arguments = ["run", "Sort these", "a.jsonl", "--labels", "bug,idea"];
    assert!(home.run(&arguments).stdout.contains("one for each row: set `rows`"));
    let outcome = home.json(0, &[&arguments[..], &["--rows"]].concat());
    assert_eq!(
        (&outcome["totals"], &outcome["coverage"]["rows"]),
        (&json!({"bug": 2, "idea": 1}), &json!({"rows": 3, "answered": 3}))
    );
    assert_eq!(home.json(3, &["run", "Sort these", "a.jsonl", "--rows"])["code"], "invalid_argument");

    let (path, mut client) = (home.write("a.csv", feedback(40)), home.mcp());
    let task =
        json!({"instruction": "Sort", "risk": "low", "files": [path], "labels": ["export", "dark"], "rows": true});
    let reply = client.call("delegate", task).text;
    assert!(reply.contains("dark 24, export 16") && !reply.contains("40,The"), "{reply}");
}

#[test]
fn out_writes_the_users_own_table_from_a_file_a_pipe_or_a_stored_result() {
    let (home, table) = (home(), "id,text\n7,an idea\n8,a bug\n");
    home.configure("mock", "");
    home.write("a.csv", table);
    let run = ["run", "Sort", "--labels", "bug,idea", "--rows", "--out"];
    let id = home.json(0, &[&run[..], &["b.csv", "a.csv"]].concat())["id"].as_str().unwrap().to_owned();
    let piped = home.run_with_input(&[&run[..], &["c.csv"]].concat(), table.as_bytes());
    assert!(piped.stdout.contains("bug 1, idea 1"), "{piped:?}");
    assert_eq!(home.run(&["result", &id, "--out", "d.csv"]).code, 0);
    for name in ["b.csv", "c.csv", "d.csv"] {
        let written = std::fs::read_to_string(home.project().join(name)).unwrap();
        assert_eq!(written, "id,text,label\r\n7,an idea,idea\r\n8,a bug,bug\r\n", "{name}");
    }
}

#[tokio::test]
async fn a_row_that_is_given_two_values_has_none() {
    let rig =
        Rig::new(labeller(|rows| rows.extend(rows.iter().any(|row| row.0 == 1).then(|| (1, Value::from("idea"))))).0);
    rig.write("a.csv", feedback(5));
    let outcome = rig.delegate.run(&task(&rig)).await.unwrap();
    assert_eq!((outcome.totals, outcome.problems[0].message.as_str()), (totals(1, 3), "Row 1 has no valid value."));
}

#[test]
fn one_sheet_of_a_workbook_is_named_after_a_colon() {
    let home = home();
    home.configure("mock", "");
    home.write("a.xlsx", include_bytes!("../../crates/documents/tests/traps/budget.xlsx"));
    let run = |file| ["run", "Sort", "--labels", "bug,idea", "--rows", "--force", "--out", "b.csv", file];
    assert!(home.json(3, &run("a.xlsx"))["action"].as_str().unwrap().contains("a.xlsx:Budget!"));
    assert!(home.json(3, &run("a.xlsx:Other"))["message"].as_str().unwrap().contains("has no Other"));
    for file in ["a.xlsx:budget", "a.xlsx:Budget!"] {
        assert_eq!(home.json(0, &run(file))["coverage"]["rows"]["rows"], 18);
        let written = std::fs::read_to_string(home.project().join("b.csv")).unwrap();
        assert!(written.contains("Item,Value,Remark,label") && !written.contains("华东"), "{written}");
    }
}
