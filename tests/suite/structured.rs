//! Items that fit a schema, and labels.

use delegate_backend_mock::{Mock, Step};
use delegate_core::{Code, Kind, OutcomeStatus, RejectReason, report};
use serde_json::{Value, json};

use crate::home;
use crate::library::{Rig, filler, model};

fn schema() -> Value {
    json!({ "type": "object", "properties": { "crate": { "type": "integer" } }, "required": ["crate"] })
}

#[tokio::test]
async fn five_hundred_facts_in_two_million_characters_come_back_once_each() {
    // A fact spans two paragraphs, so it can straddle a cut. The model reports only those that it sees whole.
    const ENDING: &str = " was opened.\n\nIt held salt.";
    let halves_seen = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(0));
    let halves = halves_seen.clone();
    let rig = Rig::new(model(move |sources, _| {
        let mut items = Vec::new();
        for (name, text) in sources {
            for rest in text.split("Crate ").skip(1) {
                let Some((number, _)) = rest.split_once(ENDING) else {
                    halves.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
                    continue;
                };
                let value = json!({ "crate": number.parse::<u64>().unwrap() });
                items.push(json!({ "value": value, "source": name, "quote": format!("Crate {number}{ENDING}") }));
            }
        }
        json!({ "answer": null, "items": items }).to_string()
    }));
    let (mut expected, mut chars) = (Vec::new(), 0);
    for file in 0..200 {
        let (facts, lines_between) = if file < 10 { (31, 65) } else { (1, 31) };
        let (name, mut text) = (format!("{file:03}.md"), String::new());
        for _ in 0..facts {
            text += &filler(expected.len() * 7..expected.len() * 7 + lines_between);
            expected.push((json!({ "crate": expected.len() }), name.clone(), text.lines().count() + 1));
            text += &format!("Crate {}{ENDING}\n", expected.len() - 1);
        }
        chars += text.len();
        rig.write(&name, text);
    }
    rig.write(
        "199.md",
        std::fs::read_to_string(rig.home.project().join("199.md")).unwrap() + &"x".repeat(2_000_000 - chars),
    );

    let outcome = rig.delegate.run(&rig.task(Kind::Extract, ".").schema(schema())).await.unwrap();
    let items: Vec<_> = outcome.items.iter().map(|item| (item.value.clone(), item.source.clone(), item.line)).collect();
    assert_eq!((items.len(), outcome.status), (500, OutcomeStatus::Complete));
    assert_eq!(items, expected);
    assert!(halves_seen.load(std::sync::atomic::Ordering::Relaxed) > 10, "no fact fell across a cut");
    assert_eq!(outcome.usage.calls as usize, outcome.coverage.parts);
    assert!(report::outcome(&outcome, 4_000, None).len() <= 4_000);
}

#[tokio::test]
async fn equal_items_on_different_lines_all_count() {
    let mock = model(|sources, _| {
        let item = json!({ "value": { "crate": 1 }, "source": sources[0].0, "quote": "crate lost" });
        json!({ "items": vec![item; sources[0].1.matches("crate lost").count()] }).to_string()
    });
    let rig = Rig::with(mock, |settings| settings.part_chars = 500);
    rig.write("a.log", (0..200).map(|second| format!("{second} crate lost\n")).collect::<String>());
    let outcome = rig.delegate.run(&rig.task(Kind::Extract, "a.log").schema(schema())).await.unwrap();
    assert!(outcome.items.iter().map(|item| item.line).eq(1..=200));
}

#[tokio::test]
async fn an_item_needs_a_valid_value_and_a_verified_quote() {
    let item = |value: Value, quote: &str| json!({ "value": { "crate": value }, "source": "a.md", "quote": quote });
    let items = [item(1.into(), "Crate 1"), item("two".into(), "Crate 2"), item(3.into(), "Crate 3")];
    let reply = Step::reply(json!({ "items": items }));
    let rig = Rig::new(Mock::default().then(reply.clone()).then(reply));
    rig.write("a.md", "Crate 1 came. Crate 2 came.");
    let outcome = rig.delegate.run(&rig.task(Kind::Extract, "a.md").schema(schema().to_string().into())).await.unwrap();
    assert_eq!(outcome.items.iter().map(|item| &*item.quote).collect::<Vec<_>>(), ["Crate 1 came."]);
    assert!(
        outcome
            .rejected
            .iter()
            .map(|rejected| rejected.reason)
            .eq([RejectReason::InvalidValue, RejectReason::NotInSource])
    );
}

#[tokio::test]
async fn an_item_stands_where_its_value_does_and_its_numbers_are_checked() {
    let item = |name: &str, sum: u32| json!({ "value": [name, sum], "source": "a.md", "quote": "approved the" });
    let ignores_the_form = Step::reply(json!({ "answer": [["Ann", 5]], "evidence": [] }));
    let rig = Rig::new(
        Mock::default().then(ignores_the_form).then(Step::reply(json!({ "items": [item("Ann", 5), item("Bob", 9)] }))),
    );
    rig.write("a.md", "Ann and Bob approved the 5 euros.\nCarl never approved the 5 euros.\n");
    let outcome = rig.delegate.run(&rig.task(Kind::Extract, "a.md").schema(json!({}))).await.unwrap();
    assert!(outcome.items.iter().map(|item| item.line).eq([1, 1]));
    assert_eq!((outcome.unsupported, outcome.usage.calls), (vec!["9".to_owned()], 2));
}

#[tokio::test]
async fn a_schema_reads_no_file_and_no_network() {
    let rig = Rig::new(Mock::default());
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let file = format!("file://{}", rig.write("valid.json", "{}").display());
    let url = format!("http://{}/schema.json", listener.local_addr().unwrap());
    for schema in [
        json!({ "$ref": file }),
        json!({ "$ref": url }),
        json!({ "$schema": url }),
        json!({ "type": 3 }),
        json!("{oops"),
    ] {
        let error = rig.delegate.run(&rig.task(Kind::Extract, "valid.json").schema(schema)).await.unwrap_err();
        assert_eq!(error.code, Code::InvalidArgument);
    }
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[tokio::test]
async fn every_source_gets_one_label_or_is_reported() {
    let rig = Rig::new(model(|sources, _| {
        assert!(sources.len() <= 40);
        let label = |text: &str| text.split(' ').next().unwrap().to_uppercase();
        json!({ "items": sources.iter().map(|(name, text)| json!({ "value": label(text), "source": name, "quote": text })).collect::<Vec<_>>() })
            .to_string()
    }));
    (0..100)
        .for_each(|file| drop(rig.write(&format!("{file:03}.md"), format!("{} report", ["bug", "idea"][file % 2]))));
    rig.write("odd.md", "poem about rain");
    let outcome = rig.delegate.run(&rig.task(Kind::Classify, ".").labels(["bug", " idea"])).await.unwrap();
    assert_eq!((&*outcome.answer, &outcome.items[1].value), ("100 sources labelled: bug 50, idea 50.", &json!("idea")));
    assert_eq!((outcome.status, outcome.unlabelled), (OutcomeStatus::Partial, vec!["odd.md".to_owned()]));
    assert_eq!(rig.delegate.run(&rig.task(Kind::Classify, ".").labels(["bug", "idea"])).await.unwrap().usage.calls, 2);
}

#[test]
fn items_export_as_rows_that_a_spreadsheet_will_not_run() {
    let home = home();
    let item = json!({ "value": { "名称": "=1+1", "line": -2 }, "source": "a.md", "quote": "salt" });
    home.script("", json!([{ "reply": { "items": [item] } }])).write("a.md", "\n- salt, \"coarse\"\n");
    home.write("schema.json", "\u{FEFF}{\r\n\"type\": \"object\"}");
    let outcome = home.json(0, &["run", "--schema", "schema.json", "List", "a.md"]);
    let export = |format| home.run(&["result", outcome["id"].as_str().unwrap(), "--format", format]);
    assert_eq!(export("jsonl").json(), outcome["items"][0]);
    assert_eq!(
        export("csv").stdout,
        "\u{FEFF}名称,value.line,source,line,quote\n'=1+1,-2,a.md,2,\"- salt, \"\"coarse\"\"\"\n"
    );
}
