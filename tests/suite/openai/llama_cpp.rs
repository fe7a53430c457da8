//! Responses recorded from llama.cpp, serving SmolLM2-360M-Instruct with a context of 4,096 tokens.

use delegate_core::{Assignment, Code, Delegate, Error, Kind, Outcome, Result, Task, Worker};
use delegate_tests::ModelReply;

use super::SOURCE;
use super::server::Server;

macro_rules! recorded {
    ($status:literal, $name:literal) => {
        ModelReply::status($status, include_str!(concat!("llama_cpp/", $name, ".json")))
    };
}

async fn run(replies: impl Into<Vec<ModelReply>>, kind: Kind, source: &str) -> Result<Outcome> {
    Delegate::builder(Server::new(replies).worker()).build()?.run(&Task::new(kind, "Do it").text(source)).await
}

#[tokio::test]
async fn a_good_reply_gives_evidence_usage_and_the_servers_model() {
    let log = "10:01 INFO started\n10:02 ERROR disk full on db-2\n";
    let outcome = run([recorded!(200, "answer")], Kind::Extract, log).await.unwrap();
    assert_eq!(outcome.evidence[0].quote, "10:02 ERROR disk full on db-2");
    assert_eq!((outcome.model.as_deref(), outcome.usage.total.input_tokens), (Some("model.gguf"), Some(376)));
}

#[tokio::test]
async fn the_prompts_example_is_no_evidence() {
    let replies = [recorded!(200, "example_quoted"), recorded!(200, "example_answered")];
    assert_eq!(run(replies, Kind::Extract, SOURCE).await.unwrap_err().code, Code::NoVerifiedEvidence);
}

#[tokio::test]
async fn talk_about_the_prompt_is_no_answer() {
    assert_eq!(run([recorded!(200, "prose")], Kind::Extract, SOURCE).await.unwrap_err().code, Code::MalformedReply);
}

#[tokio::test]
async fn the_prompt_does_not_end_up_in_written_text() {
    let error = run([recorded!(200, "prompt_repeated")], Kind::Rewrite, SOURCE).await.unwrap_err();
    assert_eq!(error.code, Code::MalformedReply);
}

#[tokio::test]
async fn a_small_context_leads_to_a_part_size() {
    let long: String = (0..700).map(|n| format!("Item {n}: the committee reviewed the open points again.\n")).collect();
    let worker = Server::new([recorded!(400, "context_too_small")]).worker();
    let error =
        Error::from(worker.work(&Assignment::new(Kind::Extract, "Do it", [("a.md", &*long)])).await.unwrap_err());
    assert!(error.code == Code::ContextTooSmall && error.message.contains("4096 tokens"), "{error}");
    // The server counted 10,726 tokens, so about 14,000 characters would leave no room for a reply.
    let advised: usize = error.action.split(' ').find_map(|word| word.parse().ok()).unwrap();
    assert!((6_000..11_000).contains(&advised), "{error}");
}
