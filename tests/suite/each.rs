//! Tasks that are done for every match, or for every file.

use delegate_backend_mock::Mock;
use delegate_core::{Code, EachCoverage, Kind, OutcomeStatus, Task, report};
use serde_json::{Map, json};

use crate::library::{Rig, filler, model};

/// Gives each match the value that `judge` finds for its own line, if any.
fn judging(judge: fn(&str) -> Option<&'static str>) -> Mock {
    model(move |sources, _| {
        let lines = sources.iter().flat_map(|(_, text)| text.lines());
        let matches = lines.filter_map(|line| line.strip_prefix('[')?.split_once("] "));
        let rows: Map<_, _> =
            matches.filter_map(|(number, line)| Some((number.to_owned(), judge(line)?.into()))).collect();
        json!({ "rows": rows }).to_string()
    })
}

/// 36 call sites, of which the 30th ignores the error.
fn callers(rig: &Rig) -> Task {
    for number in 1..=36 {
        let call = if number == 30 { "_ = io.StartPager()" } else { "err := io.StartPager()" };
        rig.write(&format!("{number:02}.go"), format!("package cmd\n\nfunc run{number}() {{\n\t{call}\n}}\n"));
    }
    Task::new(Kind::Extract, "Is the error checked?")
        .workspace(rig.home.project())
        .file(".")
        .each_match(r"StartPager\(")
}

fn verdict(line: &str) -> Option<&'static str> {
    Some(if line.contains("_ =") { "ignored" } else { "checked" })
}

#[tokio::test]
async fn every_match_is_labelled_and_counted_and_the_rare_label_comes_first() {
    let rig = Rig::with(judging(verdict), |settings| settings.part_chars = 2_000);
    let mut task = callers(&rig).labels(["checked", "ignored"]);
    task.kind = Kind::Classify;
    let outcome = rig.delegate.run(&task).await.unwrap();
    assert_eq!(
        (outcome.status, outcome.coverage.each),
        (OutcomeStatus::Complete, Some(EachCoverage { total: 36, answered: 36 }))
    );
    let reply = report::outcome(&outcome, 12_000, None);
    let expected = "> 36 of 36 matching lines answered. Totals, counted by us: ignored 1, checked 35.\n\
        Items, each with its verified quote:\n30.go:4 [1] (under func run30) _ = io.StartPager()\n> \"ignored\"\n";
    assert!(outcome.usage.calls > 1 && reply.contains(expected), "{reply}");
}

#[tokio::test]
async fn a_question_gets_a_short_answer_for_each_match_and_one_that_is_passed_over_makes_it_partial() {
    let rig = Rig::new(judging(|line| verdict(line).filter(|verdict| *verdict == "checked")));
    let outcome = rig.delegate.run(&callers(&rig)).await.unwrap();
    assert_eq!(
        (outcome.status, outcome.coverage.each),
        (OutcomeStatus::Partial, Some(EachCoverage { total: 36, answered: 35 }))
    );
    assert_eq!((&outcome.items[0].value, outcome.items[0].line), (&json!("checked"), 4));
    assert!(report::outcome(&outcome, 12_000, None).contains("30.go:4"));
}

#[tokio::test]
async fn no_match_costs_no_call_and_a_bad_pattern_is_refused() {
    let rig = Rig::new(judging(verdict));
    let outcome = rig.delegate.run(&callers(&rig).each_match("StopPager")).await.unwrap();
    assert_eq!((outcome.status, outcome.coverage.each), (OutcomeStatus::Complete, Some(EachCoverage::default())));
    for task in [callers(&rig).each_match("StartPager("), callers(&rig).each_file()] {
        assert_eq!(rig.delegate.run(&task).await.unwrap_err().code, Code::InvalidArgument);
    }
    assert_eq!(rig.mock.calls(), 0);
}

#[tokio::test]
async fn a_match_comes_with_its_own_definition_and_its_whole_statement_and_an_invented_figure_is_marked() {
    let rig = Rig::new(model(|sources, _| {
        let text = &sources[0].1;
        assert!(text.contains("under def second") && !text.contains("under def first"), "{text}");
        assert!(text.contains("part_11,") && !text.contains("later()"), "{text}");
        json!({ "rows": { "1": "Warning 4242" } }).to_string()
    }));
    let arguments: String = (0..12).map(|number| format!("        part_{number},\n")).collect();
    rig.write(
        "a.py",
        format!("def first():\n{}\ndef second():\n    warn(\n{arguments}    )\n    later()\n", "    pass\n".repeat(6)),
    );
    let task = Task::new(Kind::Extract, "Which?").workspace(rig.home.project()).file(".").each_match("warn");
    assert_eq!(rig.delegate.run(&task).await.unwrap().unsupported, ["4242"]);
}

/// Reads the revenue of a report, if it sees it.
fn accountant() -> Mock {
    model(|sources, _| {
        let mut lines = sources.iter().flat_map(|(name, text)| text.lines().map(move |line| (name, line)));
        let Some((name, line)) = lines.find(|(_, line)| line.starts_with("Revenue")) else {
            return json!({ "items": [] }).to_string();
        };
        let revenue: u32 = line.split(' ').find_map(|word| word.parse().ok()).unwrap();
        let item = json!({ "value": { "revenue": revenue }, "source": name, "quote": line });
        json!({ "items": [item], "units": { "revenue": "million euros" } }).to_string()
    })
}

fn reports(rig: &Rig) -> Task {
    let schema = json!({ "type": "object", "properties": { "revenue": { "type": "number" } } });
    Task::new(Kind::Extract, "The figures?").workspace(rig.home.project()).file(".").schema(schema).each_file()
}

#[tokio::test]
async fn a_long_file_is_searched_and_a_unit_counts_only_if_it_stands_beside_its_figure() {
    let rig = Rig::new(accountant());
    rig.write("a.md", format!("{}\nRevenue was 412 million euros.\n\n{}", filler(0..2_000), filler(0..2_000)));
    rig.write("b.md", "Revenue, in thousands: 97\n");
    rig.write("c.md", "Nothing was sold.\n");
    let outcome = rig.delegate.run(&reports(&rig)).await.unwrap();
    let item = |name| outcome.items.iter().find(|item| item.source == name).unwrap();
    let (long, short) = (item("a.md"), item("b.md"));
    assert_eq!((long.line, long.fields["revenue"].unit.as_deref()), (2_002, Some("million euros")));
    assert_eq!((&short.fields["revenue"].unit, short.marks.len()), (&None, 1));
    assert_eq!((&item("c.md").value, outcome.usage.calls), (&json!(null), 3));
    assert_eq!(outcome.coverage.each, Some(EachCoverage { total: 3, answered: 3 }));
}

#[tokio::test]
async fn a_long_file_in_which_nothing_is_found_is_not_counted_as_answered() {
    let rig = Rig::new(accountant());
    rig.write("a.md", filler(0..4_000));
    rig.write("b.md", "Revenue was 97 million euros.\n");
    let outcome = rig.delegate.run(&reports(&rig)).await.unwrap();
    assert_eq!(
        (outcome.status, outcome.coverage.each),
        (OutcomeStatus::Partial, Some(EachCoverage { total: 2, answered: 1 }))
    );
}

#[test]
fn the_facts_of_each_file_are_saved_as_one_table() {
    let home = crate::home();
    let step = |name: &str, revenue: u32| {
        let item =
            json!({ "value": { "revenue": revenue }, "source": name, "quote": format!("was {revenue} million") });
        home.write(name, format!("# Report\nRevenue was {revenue} million euros.\n"));
        json!({ "when": format!("was {revenue}"), "reply": { "items": [item], "units": { "revenue": "million euros" } } })
    };
    home.script("", json!([step("a.md", 412), step("b.md", 97)]));
    home.write("schema.json", r#"{"type": "object", "properties": {"revenue": {"type": "number"}}}"#);
    let ran =
        home.run(&["run", "Revenue?", "a.md", "b.md", "--each-file", "--schema", "schema.json", "--out", "all.csv"]);
    assert!(ran.stdout.contains("2 of 2 files answered"), "{}{}", ran.stdout, ran.stderr);
    let table = std::fs::read_to_string(home.project().join("all.csv")).unwrap();
    let rows: Vec<_> = table.trim_start_matches('\u{FEFF}').lines().collect();
    assert!(rows[0].starts_with("revenue,revenue unit,revenue line,source"), "{table}");
    assert!(
        rows[1].starts_with("412,million euros,2,a.md") && rows[2].starts_with("97,million euros,2,b.md"),
        "{table}"
    );
}

#[tokio::test]
async fn a_field_that_is_not_found_in_a_long_file_makes_the_result_partial() {
    let rig = Rig::new(accountant());
    rig.write("a.md", format!("Revenue was 412 million euros.\n\n{}", filler(0..4_000)));
    let task = reports(&rig).schema(json!({ "type": "object", "properties": { "revenue": {}, "staff": {} } }));
    let outcome = rig.delegate.run(&task).await.unwrap();
    assert_eq!((outcome.status, &outcome.items[0].value), (OutcomeStatus::Partial, &json!({ "revenue": 412 })));
    assert!(outcome.problems[0].message.contains(": staff."), "{outcome:?}");
}

#[test]
fn each_field_keeps_its_own_quote_and_the_saved_table_keeps_every_doubt() {
    let home = crate::home();
    home.write("a.md", "Start it with 4 threads.\nIt runs on Windows.\nUse 4 workers.\n");
    home.write("b.md", "Something else.\n");
    let item = |value, quote| json!({ "value": value, "source": "a.md", "quote": quote });
    let items = [
        item(json!({ "threads": 8 }), "with 4 threads"),
        item(json!({ "windows": true }), "runs on Windows"),
        item(json!({ "workers": 4 }), "Use 4 workers"),
        item(json!({ "system": "Linux" }), "runs on Windows"),
    ];
    let steps = json!([
        { "when": "runs on Windows", "reply": { "items": items, "uncertainties": ["No version."] } },
        { "reply": { "items": [{ "value": "no object", "source": "b.md", "quote": "Something else" }] } },
    ]);
    home.script("", steps);
    home.write("schema.json", r#"{"type": "object", "properties": {"threads": {}, "windows": {}, "workers": {}}}"#);
    let task = ["run", "Facts?", "a.md", "b.md", "--each-file", "--schema", "schema.json"];
    let result = home.json(4, &task);
    let fields = &result["items"][0]["fields"];
    assert_eq!((&fields["windows"]["line"], &fields["workers"]["line"]), (&json!(2), &json!(3)));
    assert_eq!(result["uncertainties"], json!(["a.md: No version."]));
    home.run(&[&task[..], &["--out", "all.csv"]].concat());
    let table = std::fs::read_to_string(home.project().join("all.csv")).unwrap();
    assert!(
        table.contains("8 is not in its quotes; no quote has the value of system")
            && table.lines().last().unwrap().contains("b.md"),
        "{table}"
    );
}
