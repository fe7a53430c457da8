//! Each record comes back once, whole and at its own line, and a doubtful item is marked.

use delegate_core::{Kind, Outcome, report};
use serde_json::{Value, json};

use crate::library::{Rig, model};

/// Runs a model that gives the value and the quote of each item that it sees in a part's text.
async fn extracted(
    name: &str,
    text: &str,
    items: impl Fn(&str) -> Vec<(Value, String)> + Send + Sync + 'static,
) -> Outcome {
    let chat = model(move |sources, _| {
        let (name, text) = sources[0];
        let items =
            items(text).into_iter().map(|(value, quote)| json!({ "value": value, "source": name, "quote": quote }));
        json!({ "items": items.collect::<Vec<_>>() }).to_string()
    });
    let rig = Rig::with(chat, |settings| settings.part_chars = 12_000);
    rig.write(name, text);
    let schema = json!({ "type": "object", "properties": { "size": { "enum": ["small", "large"] } } });
    rig.delegate.run(&rig.task(Kind::Extract, name).schema(schema)).await.unwrap()
}

/// A model that gives an item for every record whose id it sees, with `null` for what is cut off.
fn ids_and_amounts(text: &str) -> Vec<(Value, String)> {
    let number = |text: &str| text.lines().next()?.parse::<u64>().ok();
    let item = |record: &str| {
        let (id, amount) = (number(record)?, record.split_once("amount: ").and_then(|(_, rest)| number(rest)));
        Some((json!({ "id": id, "amount": amount }), format!("id: {id}")))
    };
    text.split("id: ").skip(1).filter_map(item).collect()
}

#[tokio::test]
async fn three_thousand_records_come_back_whole() {
    // Nothing parts the records of the second file, so borders fall inside them.
    // Those of the third cannot even be told apart.
    for (name, bullet, indent) in [("a.yaml", "- ", "  "), ("a.txt", "", ""), ("b.txt", "", "and then, ")] {
        let record = |id| {
            format!(
                "{bullet}id: {id}\n{indent}buyer: shop\n{indent}state: open\n{indent}city: Ulm\n{indent}amount: {}\n",
                id * 3
            )
        };
        let outcome = extracted(name, &(1..=3_000).map(record).collect::<String>(), ids_and_amounts).await;
        let items: Vec<_> = outcome.items.iter().map(|item| (item.value.clone(), item.line)).collect();
        assert_eq!(items.len(), 3_000, "{name}");
        let wrong =
            items.iter().zip(1..).find(|(item, id)| **item != (json!({ "id": id, "amount": id * 3 }), id * 5 - 4));
        assert_eq!(wrong, None, "{name}");
        assert_eq!(outcome.items.iter().find(|item| !item.marks.is_empty() && name != "b.txt"), None, "{name}");
    }
}

#[tokio::test]
async fn words_that_many_records_share_lead_to_the_items_own_or_are_called_ambiguous() {
    let text: String = (1..=100).map(|id| format!("- id: {id}\n  state: overdue\n")).collect();
    let items = |_: &str| {
        [json!({ "id": 77 }), json!({ "id": 7 }), json!({ "size": "large" })]
            .map(|value| (value, "state: overdue".to_owned()))
            .to_vec()
    };
    let outcome = extracted("a.yaml", &text, items).await;
    let line_of =
        |id: u64| outcome.items.iter().find(|item| item.value["id"] == id).map(|item| (item.line, item.marks.len()));
    assert_eq!((line_of(7), line_of(77)), (Some((14, 0)), Some((154, 0))));
    let unplaced = outcome.items.iter().find(|item| item.value["size"] == "large").unwrap();
    assert!(unplaced.marks[0].starts_with("ambiguous line"));
}

#[tokio::test]
async fn a_value_that_its_record_lacks_marks_that_item_only() {
    let text = "The bakery ordered forty crates.\nThe **Old Mill** ordered 5 crates.\n";
    let items = |_: &str| {
        vec![
            (json!({ "buyer": "brewery", "crates": 40 }), "bakery ordered".to_owned()),
            (json!({ "buyer": "old mill", "crates": 5, "size": "small" }), "ordered 5".to_owned()),
        ]
    };
    let outcome = extracted("a.md", text, items).await;
    assert_eq!(outcome.items[0].marks, ["buyer \"brewery\" is not in its record"]);
    assert_eq!(outcome.items[1].marks, [""; 0]);
    assert!(report::outcome(&outcome, 4_000, None).contains("Items to check: [1]\n"));
}

/// The outcome of a model that gives these values with these quotes.
async fn given(name: &str, text: &str, items: Vec<(Value, &'static str)>) -> Outcome {
    extracted(name, text, move |_| items.iter().map(|(value, quote)| (value.clone(), (*quote).to_owned())).collect())
        .await
}

#[tokio::test]
async fn a_quantity_may_be_spelled_in_another_way_and_a_name_may_not() {
    let value = json!({
        "issuer": "brewery", "vendor": "3M Brewery", "price": "40 EUR", "due": "3 March 2026",
    });
    let outcome = given("a.md", "3M Company asks €40 by 2026-03-03.", vec![(value, "Company asks")]).await;
    let marked: Vec<_> = outcome.items[0].marks.iter().filter_map(|mark| mark.split(' ').next()).collect();
    assert_eq!(marked, ["issuer", "vendor"]);
}

#[tokio::test]
async fn values_from_the_next_record_are_marked_and_labels_are_noted() {
    let text = "The bakery took 4 bags.\nThe cafe took 5 bags.\nThe hotel took 6 bags.\nThe school took 7 bags.\n";
    let items = [("cafe", "took 4"), ("hotel", "took 5"), ("school", "took 6"), ("bakery", "took 7")];
    let items = items.map(|(buyer, quote)| (json!({ "buyer": buyer, "sector": "private" }), quote));
    let outcome = given("a.md", text, items.to_vec()).await;
    assert_eq!(outcome.items.len(), 4);
    assert!(outcome.items.iter().all(|item| item.marks.len() == 1 && item.marks[0].starts_with("buyer")));
    assert!(outcome.notes.iter().any(|note| note.starts_with("Most values of \"sector\"")));
}

#[tokio::test]
async fn each_object_of_a_line_is_its_own_record() {
    let text = r#"[{"buyer": {"name": "ann"}, "amount": 10}, {"buyer": {"name": "bob"}, "amount": 20}]"#;
    let items = vec![(json!({ "amount": 20 }), r#""name": "ann""#), (json!({ "amount": 20 }), r#"{"name": "bob"}"#)];
    let marks: Vec<_> = given("a.json", text, items).await.items.into_iter().map(|item| item.marks).collect();
    assert_eq!(marks, [vec!["20 is not in its record"], vec![]]);
}

#[tokio::test]
async fn every_part_of_a_table_has_its_header() {
    let rows: String = (1..=5_000).map(|id| format!("{id},a shop in town,{}\r\n", id * 7)).collect();
    let items = |text: &str| {
        assert!(text.contains("id,buyer,amount\n"));
        let row = text.lines().last().unwrap();
        vec![(json!({ "amount": row.rsplit(',').next().unwrap() }), row.to_owned())]
    };
    let outcome = extracted("a.csv", &format!("\u{FEFF}Orders,,\r\n\r\nid,buyer,amount\r\n{rows}"), items).await;
    assert!(outcome.coverage.parts > 10 && outcome.items.len() == outcome.coverage.parts);
    assert!(outcome.items.iter().all(|item| item.under.as_deref() == Some("id,buyer,amount") && item.marks.is_empty()));
}
