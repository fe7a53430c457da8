//! How a question is gone about: in one call, by looks, or by reading everything.

use delegate_core::chat::marked_texts;
use delegate_core::{Code, OutcomeStatus};
use serde_json::json;

use super::{Scene, answer, look};

#[tokio::test]
async fn what_fits_one_call_is_asked_at_once() {
    let scene = Scene::new([answer(json!([]))]);
    let mut task = scene.task();
    task.files = vec!["src".to_owned()];
    let outcome = scene.rig.delegate.run(&task).await.unwrap();
    assert_eq!((outcome.usage.calls, outcome.coverage.searched), (1, None));
    assert!(!scene.prompts()[0].contains("\"look\""));
}

#[tokio::test]
async fn what_could_be_read_whole_starts_with_a_small_map_and_may_end_after_one_look() {
    let scene = Scene::new([look(json!([{ "name": "load_all" }])), answer(json!([]))]);
    let outcome = scene.ask().await;
    assert_eq!((outcome.usage.calls, outcome.status, outcome.evidence[0].line), (2, OutcomeStatus::Complete, 11));
    let first = &scene.prompts()[0];
    assert!(first.len() < 5_000 && first.contains("def load_all") && first.contains("{\"all\": true}"), "{first}");
    assert!(marked_texts(first).0.iter().all(|marked| marked.role == "look"));
    assert!(scene.ask().await.cached);
}

#[tokio::test]
async fn asking_for_all_or_for_no_valid_look_has_everything_read() {
    let from_the_map = json!({ "answer": "It is load_all.", "evidence": ["def load_all"] });
    for first in [look(json!([{ "all": true }])), look(json!([{ "run": "ls" }])), look(json!([])), from_the_map] {
        let outcome = Scene::new([first]).ask().await;
        let coverage = outcome.coverage;
        assert!(coverage.parts > 1 && coverage.read == coverage.parts && coverage.searched.is_none());
        assert_eq!((outcome.usage.calls as usize, outcome.evidence.len()), (coverage.parts + 1, 0));
    }
}

#[tokio::test]
async fn what_is_searched_starts_with_the_map_and_the_best_passages() {
    let scene = Scene::new([answer(json!([]))]);
    let outcome = scene.rig.delegate.run(&scene.task().search("LIMIT")).await.unwrap();
    assert_eq!((outcome.usage.calls, outcome.evidence[0].line), (1, 11));
    assert!(scene.prompts()[0].contains("map of the sources") && !scene.prompts()[0].contains("{\"all\": true}"));
}

#[tokio::test]
async fn each_prompt_extends_the_last_and_has_what_the_worker_found_and_asked_for() {
    let mut so_far = answer(json!([]));
    so_far["look"] = json!([{ "grep": "argv" }]);
    let scene = Scene::new([look(json!([{ "name": "load_all" }])), so_far, answer(json!([]))]);
    let outcome = scene.ask().await;
    let prompts = scene.prompts();
    assert!(prompts.len() == 3 && prompts.windows(2).all(|pair| pair[1].starts_with(&pair[0])));
    assert!(["name load_all", "They are cut off", "grep \"argv\""].iter().all(|part| prompts[2].contains(part)));
    assert_eq!((outcome.evidence.len(), outcome.rejected.len()), (1, 0));
}

#[tokio::test]
async fn a_worker_that_only_looks_is_stopped_and_gives_no_answer_that_looks_whole() {
    let scene = Scene::with(vec![look(json!([{ "name": "save" }])); 9], |settings| settings.search_calls = 3);
    match scene.rig.delegate.run(&scene.task()).await {
        Ok(outcome) => assert_eq!(outcome.status, OutcomeStatus::Partial, "{outcome:?}"),
        Err(error) => assert_eq!(error.code, Code::MalformedReply),
    }
    let prompts = scene.prompts();
    assert!(prompts.len() <= 4 && prompts[2].contains("This is the last call"));
}

#[tokio::test]
async fn a_file_that_cannot_be_read_makes_the_answer_partial_only_if_it_could_hold_it() {
    for (name, bytes, status) in [
        ("tests/names.txt", &b"Ren\xe9 and Zo\xeb went to the market by the river.\n"[..], OutcomeStatus::Complete),
        ("tests/air.nc.gz", b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x00\x01", OutcomeStatus::Complete),
        ("src/old.py", b"# By Ren\xe9, who knows best.\nrows = rows[:LIMIT]\n", OutcomeStatus::Partial),
    ] {
        let scene = Scene::new([answer(json!([]))]);
        scene.rig.write(name, bytes);
        let outcome = scene.rig.delegate.run(&scene.task().search("LIMIT")).await.unwrap();
        assert_eq!((outcome.status, &*outcome.skipped[0].source), (status, name));
    }
}
