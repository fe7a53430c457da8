//! Translating, rewriting and drafting code.

use delegate_backend_mock::{Mock, Step};
use delegate_core::{Code, Kind, OutcomeStatus};
use proptest::prelude::*;

use crate::home;
use crate::library::{Rig, block_on, filler, model, seeded};
use crate::parts::awkward_text;

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn a_model_that_echoes_makes_translate_return_the_source(text in awkward_text(), part_chars in 100..1_500usize) {
        let rig = Rig::with(model(|sources, _| sources[0].1.to_owned()), |settings| settings.part_chars = part_chars);
        rig.write("a.md", &text);
        prop_assert_eq!(block_on(rig.delegate.run(&rig.task(Kind::Translate, "a.md"))).unwrap().answer, text);
    }
}

#[tokio::test]
async fn parts_are_small_and_code_blocks_stay_whole() {
    let rig = Rig::with(
        model(|sources, _| {
            let text = sources[0].1;
            assert!(text.matches("```").count() % 2 == 0 && (text.len() <= 8_000 || text.starts_with("```")), "{text}");
            text.replace("\r\n", "\n").replace("Routine", "Usual")
        }),
        |settings| settings.part_chars = 10_000,
    );
    let block = |lines| format!("```\n{}```\n", "let x = 1;\n\n".repeat(lines));
    let text = [filler(0..45), block(100), filler(45..200), block(700), filler(200..210), block(1_000)]
        .concat()
        .replace('\n', "\r\n");
    rig.write("a.md", &text);
    let outcome = rig.delegate.run(&rig.task(Kind::Rewrite, "a.md")).await.unwrap();
    assert_eq!((outcome.status, outcome.answer), (OutcomeStatus::Complete, text.replace("Routine", "Usual")));
    assert!(outcome.notes[0].contains("copied as it is"));
}

#[tokio::test]
async fn a_missing_part_leaves_a_marked_gap() {
    let rig = Rig::with(Mock::default().then(Step::fault(Code::ReplyCut).when("Second")), |settings| {
        settings.part_chars = 100
    });
    let paragraph = |word: &str| format!("{word} {}\n\n", "and so on ".repeat(7).trim());
    rig.write("a.md", ["First", "Second", "Third"].map(paragraph).concat());
    let outcome = rig.delegate.run(&rig.task(Kind::Translate, "a.md")).await.unwrap();
    let gap = "[delegate: lines 3-3 of the source are missing here]\n\n";
    assert_eq!(
        (outcome.status, outcome.answer),
        (OutcomeStatus::Partial, paragraph("First") + gap + &paragraph("Third"))
    );
}

#[tokio::test]
async fn an_apology_is_not_a_translation() {
    let rig = Rig::new(Mock::default().then(Step::reply("抱歉，我无法处理该内容。")));
    rig.write("a.md", filler(0..40));
    assert_eq!(rig.delegate.run(&rig.task(Kind::Translate, "a.md")).await.unwrap_err().code, Code::ReplyCut);
}

#[tokio::test]
async fn code_draft_needs_its_sources_in_one_part() {
    let rig = Rig::with(Mock::default(), |settings| settings.part_chars = 1_000);
    rig.write("a.rs", filler(0..20));
    let error = rig.delegate.run(&rig.task(Kind::CodeDraft, "a.rs")).await.unwrap_err();
    assert!(error.code == Code::InputTooLarge && error.message.contains("one part"), "{error}");
}

#[test]
fn each_source_can_be_saved_and_unmasked() {
    let home = home();
    let secret = format!("Token\t\u{1b}[1m ghp_{}\r\n", "a1".repeat(18));
    home.write("docs/a.md", "First.\n");
    let path = home.write("docs/b.md", &secret);
    let outcome = home.json(0, &["run", "--kind", "translate", "Into French", "docs"]);
    let result = |more: &[&str]| home.run(&[&["result", outcome["id"].as_str().unwrap()], more].concat());

    assert!(result(&[]).stdout.starts_with("==> docs/a.md <==\nFirst.\n\n==> docs/b.md <==\n"));
    let masked = result(&["--source", "docs/b.md"]);
    assert!(masked.stdout.starts_with("Token\t\u{1b}[1m [REDACTED-") && masked.stdout.ends_with("]\r\n"), "{masked:?}");
    assert!(masked.stderr.contains("--unmask"));
    assert_eq!(result(&["--source", "./docs/b.md", "--unmask"]).stdout, secret);
    assert_eq!(result(&["--source", "c.md"]).code, 3);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), secret);

    home.write("docs/b.md", format!("New line.\n{secret}"));
    assert!(result(&["--unmask"]).stderr.starts_with("refused (source_changed)"));
}
