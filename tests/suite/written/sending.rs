//! What is sent: little, once, and with what the worker needs to know.

use delegate_backend_mock::Mock;
use delegate_core::Code;
use delegate_core::OutcomeStatus;

use super::{capitals, translate, writer};
use crate::library::{Rig, filler};

#[tokio::test]
async fn after_an_edit_only_that_paragraph_is_sent_with_its_heading() {
    let (mock, calls) = writer(|text, _| capitals(text));
    let rig = Rig::new(mock);
    let text = format!("# Depot log\n\n{}", filler(0..300).replace('\n', "\n\n"));
    rig.write("a.md", &text);
    translate(&rig, "a.md").await;
    assert!(translate(&rig, "a.md").await.cached);

    calls.lock().unwrap().clear();
    let edited = text.replace("entry 7 records", "entry 7 says");
    rig.write("a.md", &edited);
    assert_eq!(translate(&rig, "a.md").await.answer, capitals(&edited));
    let [(sent, told)] = &calls.lock().unwrap()[..] else { panic!("not one call") };
    assert!(sent.len() < 100 && told.contains("under Depot log"), "{sent} {told}");
}

#[tokio::test]
async fn small_files_share_calls() {
    let rig = Rig::with(writer(|text, _| capitals(text)).0, |settings| settings.max_files = 400);
    for file in 0..400 {
        rig.write(&format!("docs/{file:03}.md"), filler(file * 6..file * 6 + 6));
    }
    let outcome = translate(&rig, "docs").await;
    assert!(outcome.usage.calls <= 30, "{}", outcome.usage.calls);
    assert_eq!(outcome.outputs[399].text, capitals(&filler(2_394..2_400)));
}

#[tokio::test]
async fn a_paragraph_that_is_longer_than_a_call_goes_in_stretches() {
    let (mock, calls) = writer(|text, _| capitals(text));
    let rig = Rig::with(mock, |settings| settings.part_chars = 300);
    let text = filler(0..30).replace("depot", "`DEPOT`").replace('\n', "\r\n");
    rig.write("a.md", &text);
    let outcome = translate(&rig, "a.md").await;
    assert_eq!((outcome.status, outcome.answer), (OutcomeStatus::Complete, capitals(&text)));
    assert!(calls.lock().unwrap().iter().all(|(sent, _)| sent.len() <= 310));
}

#[tokio::test]
async fn a_call_that_is_too_large_for_the_model_is_halved() {
    let rig = Rig::new(Mock::answering(|assignment| match assignment.passages[0].text() {
        text if text.len() > 2_000 => Err(delegate_core::WorkerError::new(Code::ContextTooSmall, "Too long.")),
        text => Ok(delegate_core::Draft::answer(capitals(text))),
    }));
    let text = filler(0..60).replace('\n', "\n\n");
    rig.write("a.md", &text);
    assert_eq!(translate(&rig, "a.md").await.answer, capitals(&text));
}

#[tokio::test]
async fn every_part_is_told_how_a_recurring_term_was_translated() {
    let (mock, calls) = writer(|text, _| capitals(text));
    let rig = Rig::new(mock);
    rig.write("a.md", filler(0..250).replace("depot", "Harbour Depot").replace('\n', "\n\n"));
    translate(&rig, "a.md").await;
    let calls = calls.lock().unwrap();
    assert!(calls[0].0 == "<1>Harbour Depot</1>" && calls.len() > 3, "{calls:?}");
    assert!(calls[1..].iter().all(|(_, told)| told.contains(r#"{"Harbour Depot":"HARBOUR DEPOT"}"#)));
}

#[tokio::test]
async fn a_link_from_another_file_still_finds_its_heading() {
    let rig = Rig::new(writer(|text, _| text.replace("Limits", "限制").replace("See", "见")).0);
    rig.write("docs/a.md", "See [Limits](b.md#limits).\n");
    rig.write("docs/b.md", "## Limits\n");
    let outputs = translate(&rig, "docs").await.outputs;
    assert_eq!([&*outputs[0].text, &outputs[1].text], ["见 [限制](b.md#limits).\n", "## 限制<a id=\"limits\"></a>\n"]);
}

#[tokio::test]
async fn a_secret_that_is_written_with_escapes_is_not_sent() {
    let (mock, calls) = writer(|text, _| capitals(text));
    let rig = Rig::new(mock);
    rig.write("a.json", format!(r#"["Use \u0067hp_{} here", "Hello"]"#, "a1".repeat(18)));
    translate(&rig, "a.json").await;
    assert!(!calls.lock().unwrap()[0].0.contains("a1a1"));
}

#[tokio::test]
async fn a_range_that_starts_in_fenced_code_keeps_the_code() {
    let rig = Rig::new(writer(|text, _| capitals(text)).0);
    rig.write("a.md", "Before.\n\n```sh\nmake all\nmake test\n```\n\nAfter the build.\n");
    assert_eq!(
        translate(&rig, "a.md:5-8").await.answer.trim_end(),
        "```sh\nmake all\nmake test\n```\n\nAFTER THE BUILD."
    );
}
