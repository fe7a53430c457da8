//! What is sent, and what becomes of a completion.

use delegate_core::chat::{SYSTEM_PROMPT, write_prompt};
use delegate_core::{Assignment, Code, Delegate, Kind, OutcomeStatus, Task, Usage, Worker};
use delegate_tests::ModelReply;
use serde_json::json;

use super::server::Server;
use super::{GOOD, SOURCE, ask, question};

#[tokio::test]
async fn the_shared_prompt_goes_out_over_one_connection() {
    let server = Server::new([ModelReply::counted(GOOD, json!({"prompt_tokens": 310, "completion_tokens": 25}))]);
    let worker = server.worker();
    worker.check().await.unwrap();
    assert!(server.requests().is_empty());
    for _ in 0..3 {
        let draft = ask(&worker).await.unwrap();
        assert_eq!((draft.answer.unwrap(), draft.model.unwrap()), ("14 March".into(), "small-0314".into()));
        assert_eq!(draft.usage, Usage { input_tokens: Some(310), output_tokens: Some(25), credits: None });
        // The connection goes back to its pool in a task of its own.
        tokio::task::yield_now().await;
    }
    let last = server.requests().pop().unwrap();
    assert_eq!(last.connection, 0);
    assert!(last.path == "/v1/chat/completions" && !last.headers.contains_key("authorization"));
    let messages =
        json!([{"role": "system", "content": SYSTEM_PROMPT}, {"role": "user", "content": write_prompt(&question())}]);
    assert_eq!(
        last.body,
        json!({
            "model": "small", "messages": messages, "stream": false,
            "temperature": 0, "response_format": {"type": "json_object"}, "max_tokens": 8192,
        })
    );
}

#[tokio::test]
async fn reasoning_is_never_taken_for_the_answer() {
    let guess = r#"{"answer": "May"}"#;
    for message in [
        json!({"content": GOOD, "reasoning_content": guess, "refusal": null}),
        json!({"content": format!("<think>try {guess}</think>Here:\n```json\n{GOOD}\n```")}),
        json!({"content": [{"type": "text", "text": GOOD}, {"type": "thinking", "text": guess}]}),
    ] {
        let draft = ask(&Server::new([ModelReply::choice(message, "stop")]).worker()).await.unwrap();
        assert_eq!(draft.answer.unwrap(), "14 March");
    }
}

#[tokio::test]
async fn reasoning_that_only_the_total_shows_is_counted() {
    let usage = json!({"prompt_tokens": 400, "completion_tokens": 60, "total_tokens": 3460});
    let draft = ask(&Server::new([ModelReply::counted(GOOD, usage)]).worker()).await.unwrap();
    assert_eq!(draft.usage.output_tokens, Some(3_060));
}

#[tokio::test]
async fn missing_usage_is_unknown_and_not_zero() {
    for usage in [json!(null), json!({}), json!({"prompt_tokens": 0, "completion_tokens": 0})] {
        let draft = ask(&Server::new([ModelReply::counted(GOOD, usage)]).worker()).await.unwrap();
        assert_eq!(draft.usage, Usage::default());
    }
}

#[tokio::test]
async fn an_incomplete_reply_says_why_and_is_not_cached() {
    for (reply, code) in [
        (ModelReply::choice(json!({"content": null, "reasoning": "Hm"}), "length"), Code::ReplyCut),
        (ModelReply::choice(json!({"content": GOOD}), "length"), Code::ReplyCut),
        (ModelReply::choice(json!({"content": GOOD}), "insufficient_system_resource"), Code::ReplyCut),
        (ModelReply::uncounted(&GOOD[..30]), Code::ReplyCut),
        (ModelReply::choice(json!({"content": GOOD}), "content_filter"), Code::ReplyFiltered),
        (ModelReply::choice(json!({"content": GOOD}), "content_filter: RECITATION"), Code::ReplyFiltered),
        (ModelReply::choice(json!({"content": null, "refusal": "Not 14 March."}), "stop"), Code::ReplyFiltered),
        (ModelReply::choice(json!({"content": "", "reasoning_content": GOOD}), "stop"), Code::EmptyReply),
        (ModelReply::status(200, json!({"choices": []})), Code::EmptyReply),
        (ModelReply::status(200, ""), Code::EmptyReply),
        (ModelReply::status(200, "<html>Sign in</html>"), Code::ServiceError),
        (ModelReply::endless(), Code::ReplyTooLarge),
    ] {
        let server = Server::new([reply, ModelReply::uncounted(GOOD)]);
        let delegate = Delegate::builder(server.worker()).build().unwrap();
        let task = Task::new(Kind::Extract, "When?").text(SOURCE);
        let error = delegate.run(&task).await.unwrap_err();
        assert_eq!((error.code, error.request_sent, server.requests().len()), (code, Some(true), 1));
        assert!(!error.to_string().contains("March"), "{error}");
        assert!(!delegate.run(&task).await.unwrap().cached);
    }
}

fn long_task(bytes: usize) -> Task {
    let filler = "The committee met again and went through the open points.\n";
    Task::new(Kind::Extract, "When?").text(format!("{SOURCE}\n{}", filler.repeat(bytes / filler.len())))
}

#[tokio::test]
async fn input_cut_in_silence_is_noticed() {
    let server = Server::new([ModelReply::counted(GOOD, json!({"prompt_tokens": 2048}))]);
    let assignment = Assignment::new(Kind::Extract, "When?", [("a.md", &*SOURCE.repeat(1_000))]);
    let error = server.worker().work(&assignment).await.unwrap_err();
    assert_eq!((error.code, error.is_unbilled), (Code::ContextTooSmall, false));
    assert!(error.message.contains("2048") && error.action.unwrap().contains("workers.openai.part_chars"));
}

#[tokio::test]
async fn cached_tokens_are_not_lost_input() {
    let usage = json!({"prompt_tokens": 600, "prompt_tokens_details": {"cached_tokens": 8000}});
    let delegate = Delegate::builder(Server::new([ModelReply::counted(GOOD, usage)]).worker()).build().unwrap();
    assert_eq!(delegate.run(&long_task(40_000)).await.unwrap().status, OutcomeStatus::Complete);
}
