//! Formulas that we work out, and differences that we find.

use delegate_core::{Kind, Outcome, OutcomeStatus, Task, report};
use serde_json::{Value, json};

use super::{Scene, look};
use crate::library::filler;

const INCOME: &str = "# Income\n\n(in millions)\n\n| | 2024 |\n|---|--:|\n| Revenue | 17,606 |\n| Profit | 6,098 |\n";

fn margin(answer: &str, formula: &str, value: &str) -> Value {
    let evidence = ["Revenue | 17,606", "Profit | 6,098"].map(|quote| json!({ "source": "income.md", "quote": quote }));
    json!({ "answer": answer, "evidence": evidence, "compute": [{ "formula": formula, "value": value }] })
}

async fn ask(scene: &Scene, question: &str, files: &[(&str, &str)]) -> Outcome {
    let mut task = Task::new(Kind::Extract, question).workspace(scene.rig.home.project());
    for (name, text) in files {
        scene.rig.write(name, text);
        task = task.file(*name);
    }
    scene.rig.delegate.run(&task).await.unwrap()
}

#[tokio::test]
async fn a_right_result_is_not_marked_in_any_rounding_or_scale() {
    for (answer, formula, value) in [
        ("The margin is 34.6%, or about 35% [1][2].", "6098 / 17606 * 100", "34.6"),
        ("The margin is 34.64% [1][2].", "6,098 / 17,606", "34.64%"),
        ("Costs were $11,508 million, or $11.5 billion [1][2].", "17606 - 6098", "$11,508 million"),
    ] {
        let outcome = ask(&Scene::new([margin(answer, formula, value)]), "Margin?", &[("income.md", INCOME)]).await;
        assert_eq!((&*outcome.answer, outcome.status, outcome.usage.calls), (answer, OutcomeStatus::Complete, 1));
        assert!(report::outcome(&outcome, 12_000, None).contains(&format!("Computed by us: {formula} = ")));
    }
}

#[tokio::test]
async fn a_wrong_result_gets_a_repair_with_the_right_one() {
    let formula = "6098 / 17606 * 100";
    let scene =
        Scene::new([margin("It is 36.4% [1][2].", formula, "36.4"), margin("It is 34.6% [1][2].", formula, "34.6")]);
    let outcome = ask(&scene, "Margin?", &[("income.md", INCOME)]).await;
    assert!(scene.prompts()[1].contains("gives 34.6359") && outcome.answer == "It is 34.6% [1][2].", "{outcome:?}");
}

#[tokio::test]
async fn an_operand_that_no_quote_has_makes_the_result_partial_and_marks_what_came_of_it() {
    let reply = margin("It is 39.7% [1][2].", "6998 / 17606 * 100", "39.7");
    let outcome = ask(&Scene::new([reply.clone(), reply]), "Margin?", &[("income.md", INCOME)]).await;
    assert_eq!((outcome.status, &outcome.unsupported[..]), (OutcomeStatus::Partial, &["39.7".to_owned()][..]));
    assert!(outcome.problems[0].message.contains("has 6998") && outcome.computed.is_empty());
}

#[tokio::test]
async fn the_question_supports_no_figure() {
    let reply =
        json!({ "answer": "Yes, 500 euros [1].", "evidence": [{ "source": "a.md", "quote": "The fee is 700" }] });
    let outcome = ask(&Scene::new([reply]), "Is the fee 500 euros?", &[("a.md", "The fee is 700 euros.\n")]).await;
    assert_eq!(outcome.unsupported, ["500"]);
}

#[tokio::test]
async fn two_versions_are_compared_by_us_whether_or_not_they_fit_one_call() {
    for lines in [20, 800] {
        let old = format!("{}\nNotice is 30 days.\n\n{}\nIt may be assigned.\n", filler(0..lines), filler(0..lines));
        let new = old.replace("30 days", "**45** days").replace("may be", "may not be").replace(". ", ".\n");
        let scene = Scene::new([
            look(json!([{ "diff": ["old.md", "new.md"] }])),
            json!({ "answer": "Notice is now 45 days." }),
        ]);
        let outcome = ask(&scene, "What changed?", &[("old.md", &old), ("new.md", &new)]).await;
        let words = Vec::from_iter(outcome.computed[0].rows.iter().flatten().map(|row| json!(row[2..])));
        assert_eq!((words, outcome.status), (vec![json!(["30", "45"]), json!(["", "not"])], OutcomeStatus::Complete));
        let reply = report::outcome(&outcome, 12_000, None);
        assert!(
            outcome.unsupported.is_empty() && reply.contains("Compared by us: 2 differences from old.md to new.md."),
            "{reply}"
        );
    }
}
