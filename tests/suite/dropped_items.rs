//! An item or a label that cannot be used is repaired, or makes the result partial.

use delegate_backend_mock::{Mock, Step};
use delegate_core::{Assignment, Code, Delegate, Draft, DraftItem, Kind, Outcome, OutcomeStatus, Result, report};
use serde_json::{Value, json};

use crate::library::{Rig, filler};

fn good(number: usize) -> Value {
    json!({ "value": number, "source": "a.md", "quote": format!("Crate {number} came") })
}

fn paraphrased(number: usize) -> Value {
    json!({ "value": number, "source": "a.md", "quote": format!("box {number} has arrived") })
}

fn invalid(number: usize) -> Value {
    json!({ "value": "a crate", "source": "a.md", "quote": format!("Crate {number} came") })
}

/// Five good items, and then five that are made by `other`.
fn half(other: fn(usize) -> Value) -> Vec<Value> {
    (0..5).map(good).chain((5..10).map(other)).collect()
}

fn rig(replies: &[Vec<Value>]) -> Rig {
    let steps = replies.iter().map(|items| Step::reply(json!({ "items": items })));
    let rig = Rig::new(steps.fold(Mock::default(), Mock::then));
    rig.write("a.md", (0..10).map(|number| format!("Crate {number} came.\n\n")).collect::<String>());
    rig
}

async fn list(rig: &Rig) -> Result<Outcome> {
    rig.delegate.run(&rig.task(Kind::Extract, "a.md").schema(json!({ "type": "integer" }))).await
}

fn values(outcome: &Outcome) -> Vec<u64> {
    outcome.items.iter().filter_map(|item| item.value.as_u64()).collect()
}

#[tokio::test]
async fn a_repair_may_give_all_the_items_or_only_the_mended_ones() {
    for fault in [paraphrased, invalid] {
        for first_in_repair in [0, 3, 5] {
            let rig = rig(&[half(fault), (first_in_repair..10).map(good).collect()]);
            let outcome = list(&rig).await.unwrap();
            assert_eq!((values(&outcome), outcome.status), (Vec::from_iter(0..10), OutcomeStatus::Complete));
            let again = list(&rig).await.unwrap();
            assert!(again.cached && again.items == outcome.items && rig.mock.calls() == 2);
        }
    }
}

#[tokio::test]
async fn items_that_a_repair_repeats_or_leaves_out_make_the_result_partial_and_are_asked_for_again() {
    for fault in [paraphrased, invalid] {
        let goods = |end| (0..end).map(good).collect();
        for (repair, kept) in [(half(fault), 5), (goods(5), 5), (Vec::new(), 5), (goods(8), 8)] {
            let rig = rig(&[half(fault), repair, goods(10)]);
            let outcome = list(&rig).await.unwrap();
            assert_eq!((values(&outcome), outcome.status), (Vec::from_iter(0..kept), OutcomeStatus::Partial));
            let reply = report::outcome(&outcome, 4_000, None);
            assert!(reply.contains(&format!("{} of 10 items had to be dropped", 10 - kept)), "{reply}");
            assert!(!reply.contains("has arrived") && outcome.rejected.len() == 5, "{outcome:?}");
            let again = list(&rig).await.unwrap();
            assert_eq!((again.cached, again.items.len()), (false, 10));
        }
    }
}

#[tokio::test]
async fn withdrawing_every_item_is_not_finding_nothing() {
    let rig = rig(&[(0..10).map(paraphrased).collect(), Vec::new()]);
    assert_eq!(list(&rig).await.unwrap_err().code, Code::NoVerifiedEvidence);
}

#[tokio::test]
async fn a_dropped_label_is_repaired_and_a_spare_one_is_not() {
    let label = |value: &str, source: &str, quote: &str| json!({ "value": value, "source": source, "quote": quote });
    let (first, second) = (label("bug", "a.md", "Crate 1 came"), label("idea", "b.md", "Paint it blue"));
    for (replies, calls) in [
        (vec![vec![first.clone(), label("idea", "b.md", "make it azure")], vec![second.clone()]], 2),
        (vec![vec![first.clone(), label("wish", "b.md", "Paint it blue")], vec![second.clone()]], 2),
        (vec![vec![first.clone(), second.clone(), label("idea", "b.md", "make it azure")]], 1),
    ] {
        let rig = rig(&replies);
        rig.write("b.md", "Paint it blue.");
        let outcome = rig.delegate.run(&rig.task(Kind::Classify, ".").labels(["bug", "idea"])).await.unwrap();
        assert_eq!((outcome.items.len(), outcome.status, outcome.usage.calls), (2, OutcomeStatus::Complete, calls));
    }
}

#[tokio::test]
async fn an_uncertainty_is_kept_whatever_its_words() {
    const FACT: &str = "The power failed in March.";
    const DOUBT: &str = "The power was cut off on either 3 or 4 March";
    let mock = Mock::answering(|assignment: &Assignment| {
        if !assignment.passages.iter().any(|passage| passage.text().contains(FACT)) {
            return Ok(Draft::default());
        }
        let item = DraftItem { value: "March".into(), source: "a.md".to_owned(), quote: FACT.to_owned() };
        let draft = match assignment.schema {
            Some(_) => Draft { items: vec![item], ..Draft::default() },
            None => Draft::answer("In March.").cite("a.md", FACT),
        };
        Ok(Draft { uncertainties: vec![DOUBT.to_owned()], ..draft })
    });
    let rig = Rig::with(mock, |settings| settings.part_chars = 2_000);
    rig.write("a.md", format!("{FACT}\n{}", filler(0..100)));
    let question = rig.task(Kind::Extract, "a.md");
    for task in [question.clone(), question.schema(json!({ "type": "string" }))] {
        let outcome = rig.delegate.run(&task).await.unwrap();
        assert!(outcome.coverage.parts > 1);
        assert_eq!(outcome.uncertainties, [DOUBT]);
    }
}

#[tokio::test]
async fn the_next_worker_settles_what_was_dropped_and_loses_no_verified_item() {
    let reply = |items: Vec<Value>| Step::reply(json!({ "items": items }));
    let cheap = Mock::default().then(reply(half(paraphrased))).then(reply(half(paraphrased)));
    let strong = Mock::default().then(reply((2..8).map(good).collect()));
    let mut rig = rig(&[]);
    rig.delegate = Delegate::builder(cheap).escalate_to(strong).allow(rig.home.project()).build().unwrap();
    let outcome = list(&rig).await.unwrap();
    assert_eq!((values(&outcome), outcome.status), (Vec::from_iter(0..8), OutcomeStatus::Complete));
}

#[tokio::test]
async fn a_reply_with_two_lists_is_asked_for_again() {
    let (first, second) = (json!((0..5).map(good).collect::<Vec<_>>()), json!((5..10).map(good).collect::<Vec<_>>()));
    for between in [r#"} {"items"#, r#", "items"#, r#", "more_items"#] {
        let two = Step::reply(format!(r#"{{"items": {first}{between}": {second}}}"#));
        let rig = Rig::new(Mock::default().then(two).then(Step::reply(json!({ "items": half(good) }))));
        rig.write("a.md", (0..10).map(|number| format!("Crate {number} came.\n\n")).collect::<String>());
        assert_eq!(values(&list(&rig).await.unwrap()), Vec::from_iter(0..10));
    }
}

#[tokio::test]
async fn the_lead_sees_what_a_worker_says_beside_an_empty_list() {
    let rig = Rig::new(Mock::default().then(Step::reply(json!({ "answer": "Too many to list.", "items": [] }))));
    rig.write("a.md", "Crate 1 came.");
    assert!(report::outcome(&list(&rig).await.unwrap(), 4_000, None).contains("said: Too many to list."));
}
