//! What is sent, and what becomes of a completion.

use delegate_core::chat::{SYSTEM_PROMPT, write_prompt};
use delegate_core::{Code, Delegate, Kind, OutcomeStatus, Settings, Task, Usage, Worker};
use serde_json::json;

use crate::server::{Reply, Server};
use crate::{GOOD, SOURCE, ask, question};

#[tokio::test]
async fn the_shared_prompt_goes_out_over_one_connection() {
    let server = Server::new([Reply::counted(GOOD, json!({"prompt_tokens": 310, "completion_tokens": 25}))]);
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
    assert!(last.head.starts_with("POST /v1/chat/completions ") && !last.head.contains("authorization"));
    let messages =
        json!([{"role": "system", "content": SYSTEM_PROMPT}, {"role": "user", "content": write_prompt(&question())}]);
    assert_eq!(last.body, json!({"model": "small", "messages": messages, "stream": false}));
}

#[tokio::test]
async fn reasoning_is_never_taken_for_the_answer() {
    let guess = r#"{"answer": "May"}"#;
    for message in [
        json!({"content": GOOD, "reasoning_content": guess, "refusal": null}),
        json!({"content": format!("<think>try {guess}</think>Here:\n```json\n{GOOD}\n```")}),
        json!({"content": [{"type": "text", "text": GOOD}, {"type": "thinking", "text": guess}]}),
    ] {
        let draft = ask(&Server::new([Reply::choice(message, "stop")]).worker()).await.unwrap();
        assert_eq!(draft.answer.unwrap(), "14 March");
    }
}

#[tokio::test]
async fn missing_usage_is_unknown_and_not_zero() {
    for usage in [json!(null), json!({}), json!({"prompt_tokens": 0, "completion_tokens": 0})] {
        let draft = ask(&Server::new([Reply::counted(GOOD, usage)]).worker()).await.unwrap();
        assert_eq!(draft.usage, Usage::default());
    }
}

#[tokio::test]
async fn an_incomplete_reply_says_why_and_is_not_cached() {
    for (reply, code) in [
        (Reply::choice(json!({"content": null, "reasoning": "Hm"}), "length"), Code::ReplyCut),
        (Reply::choice(json!({"content": GOOD}), "length"), Code::ReplyCut),
        (Reply::choice(json!({"content": GOOD}), "insufficient_system_resource"), Code::ReplyCut),
        (Reply::text(&GOOD[..30]), Code::ReplyCut),
        (Reply::choice(json!({"content": GOOD}), "content_filter"), Code::ReplyFiltered),
        (Reply::choice(json!({"content": null, "refusal": "Not 14 March."}), "stop"), Code::ReplyFiltered),
        (Reply::choice(json!({"content": "", "reasoning_content": GOOD}), "stop"), Code::EmptyReply),
        (Reply::status(200, json!({"choices": []})), Code::EmptyReply),
        (Reply::status(200, ""), Code::EmptyReply),
        (Reply::text("It is 14 March."), Code::MalformedReply),
        (Reply::status(200, "<html>Sign in</html>"), Code::MalformedReply),
        (Reply::Endless, Code::ReplyTooLarge),
    ] {
        let server = Server::new([reply, Reply::text(GOOD)]);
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
async fn input_cut_in_silence_counts_as_unread() {
    let server = Server::new([Reply::counted(GOOD, json!({})), Reply::counted(GOOD, json!({"prompt_tokens": 2048}))]);
    let settings = Settings { concurrency: 1, part_chars: 40_000, ..Settings::default() };
    let delegate = Delegate::builder(server.worker()).settings(settings).build().unwrap();
    let outcome = delegate.run(&long_task(75_000)).await.unwrap();
    assert_eq!((outcome.status, outcome.unread[0].reason), (OutcomeStatus::Partial, Code::ContextTooSmall));
    let cause = outcome.cause.unwrap();
    assert!(cause.message.contains("2048") && cause.action.contains("workers.openai.part_chars"), "{cause}");
}

#[tokio::test]
async fn cached_tokens_are_not_lost_input() {
    let usage = json!({"prompt_tokens": 600, "prompt_tokens_details": {"cached_tokens": 8000}});
    let delegate = Delegate::builder(Server::new([Reply::counted(GOOD, usage)]).worker()).build().unwrap();
    assert_eq!(delegate.run(&long_task(40_000)).await.unwrap().status, OutcomeStatus::Complete);
}
