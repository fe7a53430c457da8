//! A question that follows up an earlier result.

use delegate_tests::{Home, ModelReply, ScriptedModel};
use serde_json::json;

/// A home with one result, and that result's id.
fn after_a_question(model: &ScriptedModel) -> (Home, String) {
    let home = crate::home();
    home.configure("m", &format!("[workers.m]\ntype = 'openai'\nmodel = 'm'\nbase_url = '{}'", model.base_url()));
    home.write("notes/a.md", "The launch is in May.\n\nAnn owns it.\n");
    home.write("b.md", "The budget is small.\n");
    let id = home.json(0, &["run", "When is the launch?", "notes"])["id"].as_str().unwrap().to_owned();
    (home, id)
}

fn model() -> ScriptedModel {
    ScriptedModel::start(|request| ModelReply::obliging(&request.prompt()))
}

#[test]
fn the_worker_gets_the_earlier_question_answer_and_quotes_and_the_sources_as_they_are_now() {
    let model = model();
    let (home, id) = after_a_question(&model);
    home.write("notes/new.md", "Bob helps.\n");
    let reply = home.mcp().call("delegate", json!({ "instruction": "And who owns it?", "risk": "low", "after": id }));
    let prompt = model.requests()[1].prompt();
    for part in
        ["Question: When is the launch?\nAnswer: The launch is in May.", "notes/a.md:1 [1]", "Ann owns", "Bob helps"]
    {
        assert!(!reply.is_error && prompt.contains(part), "{reply:?} {prompt}");
    }

    home.json(0, &["run", "And the money?", "b.md", "--after", &id]);
    let prompt = model.requests()[2].prompt();
    assert!(prompt.contains("When is the launch?") && prompt.contains("budget") && !prompt.contains("Ann owns"));
}

#[test]
fn a_result_that_is_unknown_revoked_or_without_files_cannot_be_followed_up() {
    let model = model();
    let (home, id) = after_a_question(&model);
    let of_text = home.run_with_input(&["--json", "run", "Who?"], b"Ann did.").json()["id"].take();
    let code = |id: &str| home.run(&["--json", "run", "And?", "--after", id]).json()["code"].take();
    assert_eq!(
        (code("r-0123456789abcdef"), code(of_text.as_str().unwrap())),
        (json!("not_found"), json!("no_sources"))
    );
    home.json(0, &["roots", "remove", "."]);
    assert_eq!((code(&id), model.requests().len()), (json!("path_not_allowed"), 2));
}
