use delegate_core::chat::Reply;
use delegate_core::{Code, Usage, WorkerError};
use delegate_process::JsonLines;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::*;

fn read<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> Result<Option<Reply>, WorkerError> {
    let (mut reader, mut answer) = (JsonLines::new(&crate::CLI, 32 << 20), Answer::default());
    for piece in pieces {
        reader.feed(piece);
        while let Some(event) = reader.next_event()? {
            if let Some(reply) = answer.follow(Event::of(event))? {
                return Ok(Some(reply));
            }
        }
    }
    Ok(None)
}

fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}

fn text_of(events: &[Value]) -> Result<String, Code> {
    read([lines(events).as_bytes()]).map(|reply| reply.unwrap().text).map_err(|error| error.code)
}

fn init() -> Value {
    json!({"type": "system", "subtype": "init"})
}

fn said(text: &str, tokens: u64) -> Value {
    let content = json!([{"type": "text", "text": text}]);
    json!({"type": "assistant", "message": {"content": content, "model": "hy3", "usage": {"output_tokens": tokens}}})
}

fn result(text: &str, finish_reason: Option<&str>, tokens: u64, requests: usize) -> Value {
    let stages = vec![json!({"source": "model"}); requests];
    let turn = json!({"total": {"credits": 0.5, "creditStatus": "known"}, "stages": stages});
    json!({
        "type": "result", "subtype": "success", "is_error": false, "result": text,
        "usage": {"input_tokens": tokens, "output_tokens": tokens},
        "_meta": {"codebuddy.ai/finishReason": finish_reason, "codebuddy.ai/turnUsage": turn},
    })
}

#[test]
fn a_reply_is_the_same_in_pieces_of_any_size() {
    let events = lines(&[init(), said("三月😀", 3), result("三月😀", Some("stop"), 3, 1)]);
    let output = format!("Note: a warning\n\n\u{FEFF}{events}").replace('\n', "\r\n");
    let usage = Usage { input_tokens: Some(3), output_tokens: Some(3), credits: Some(0.5) };
    for size in [1, 2, 7, 4_096] {
        let reply = read(output.as_bytes().chunks(size)).unwrap();
        assert_eq!(reply, Some(Reply { text: "三月😀".into(), model: Some("hy3".into()), usage }));
    }
}

#[test]
fn a_success_that_is_not_one_fails() {
    let compacting = json!({"type": "system", "subtype": "status", "status": "compacting"});
    for (events, code) in [
        (vec![said("first half", 3), init()], Code::ReplyCut),
        (vec![said("first", 0), init(), said("second", 0), result("second", Some("stop"), 6, 2)], Code::ReplyCut),
        (vec![result("half", Some("length"), 3, 1)], Code::ReplyCut),
        (vec![said("half", 0), result("half", None, 0, 1)], Code::ReplyCut),
        (vec![said("Sorry.", 0), result("half", Some("content_filter"), 3, 1)], Code::ReplyFiltered),
        (vec![said("Connection interrupted. Retrying automatically...", 0)], Code::Network),
        (vec![said("Tool \"Read\" does not exist in the current tool set.", 0)], Code::MalformedReply),
        (vec![compacting], Code::ContextTooSmall),
    ] {
        assert_eq!(text_of(&[vec![init()], events].concat()), Err(code));
    }
}

#[test]
fn a_fallback_model_and_an_older_version_may_answer() {
    for notice in ["429 No credit", "额度已用尽"] {
        let fallback = [init(), said(notice, 0), init(), said("404 pages", 3), result("404 pages", None, 3, 1)];
        assert_eq!(text_of(&fallback).unwrap(), "404 pages");
    }
    let bare = json!({"type": "result", "subtype": "success", "result": "Hi"});
    assert_eq!(text_of(&[init(), said("Hi", 0), bare]).unwrap(), "Hi");
}

#[test]
fn each_error_has_a_code_and_none_of_the_servers_words() {
    let sent = Some(true);
    for (text, info, code, request_sent) in [
        ("Authentication required. Please use /login", json!(null), Code::LoginRequired, Some(false)),
        ("401 bad key", json!({"status": 401, "category": "custom_model_auth"}), Code::LoginRequired, sent),
        ("404 no such model", json!({"status": 404}), Code::ModelNotFound, sent),
        ("429 slow down", json!({"status": 429, "category": "quota"}), Code::RateLimited, sent),
        ("429 You exceeded your current quota", json!({"status": 429}), Code::QuotaExhausted, sent),
        ("429 x", json!({"status": 429, "code": "14018", "category": "quota"}), Code::QuotaExhausted, sent),
        ("503 busy", json!({"status": 503, "code": 0, "category": "network"}), Code::ServiceError, sent),
        ("502 ECONNREFUSED", json!({"status": 502, "code": 3002, "category": "network"}), Code::Network, None),
        ("aborted", json!({"code": "ECONNRESET", "category": "network"}), Code::Network, None),
        ("400 maximum context length is 10", json!({"status": 400}), Code::ContextTooSmall, sent),
        ("Stream timeout: no data received for 5ms", json!(null), Code::Timeout, None),
        ("No response received from model", json!(null), Code::EmptyReply, None),
        ("Tool Read not found in agent cli.", json!(null), Code::MalformedReply, sent),
        ("Something new", json!(null), Code::WorkerFailed, None),
    ] {
        let event =
            json!({"type": "result", "is_error": true, "errors": [format!("{text} CANARY")], "errors_info": [info]});
        let error = read([lines(&[event]).as_bytes()]).unwrap_err();
        assert_eq!((error.code, error.request_sent), (code, request_sent), "{text}");
        assert!(!format!("{error:?}").to_uppercase().contains("CANARY"));
    }
}

#[test]
fn an_event_with_too_many_values_is_refused() {
    let values = format!("{{\"a\":[{}0]}}\n", "0,".repeat(200_000));
    assert_eq!(read([values.as_bytes()]).unwrap_err().code, Code::ReplyTooLarge);
    let commas = "\",".repeat(200_000);
    assert_eq!(text_of(&[result(&commas, Some("stop"), 3, 1)]), Ok(commas));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damaged_output_reads_the_same_however_it_is_cut(
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 0..4),
        size in 1..200_usize,
    ) {
        let mut output = lines(&[init(), said("三月", 3), result("三月", Some("stop"), 3, 1)]).into_bytes();
        for (place, byte) in damage {
            *place.get_mut(&mut output) = byte;
        }
        prop_assert_eq!(read(output.chunks(size)), read([&output[..]]));
    }
}
