//! Servers that keep only the end of a long prompt, and servers that merely look as if they did.

use delegate_backend_openai::OpenAi;
use delegate_core::chat::{SYSTEM_PROMPT, write_prompt};
use delegate_core::{Assignment, Code, Kind, Worker};
use delegate_tests::{ModelReply, ScriptedModel};
use serde_json::{Value, json};
use tiktoken_rs::o200k_base_singleton;

use super::GOOD;

const LANGUAGES: [fn(usize) -> String; 2] = [
    |n| format!("Order {n} was placed by the harbour office, which asked for delivery before the end of the month."),
    |n| format!("第{n}号订单由港口办公室提交，要求在本月底之前完成交付并安排专人验收。"),
];

fn tokens(prompt: &str) -> u64 {
    [SYSTEM_PROMPT, prompt].iter().map(|text| o200k_base_singleton().encode_ordinary(text).len() as u64).sum()
}

/// The shortest list of orders that takes this many tokens.
fn orders(line: fn(usize) -> String, at_least: u64) -> String {
    let mut text = String::new();
    let mut counted = 0;
    for line in (0..).map(line) {
        counted += o200k_base_singleton().encode_ordinary(&line).len() as u64;
        text += &(line + "\n");
        if counted >= at_least {
            break;
        }
    }
    text
}

fn question(text: &str) -> Assignment {
    Assignment::new(Kind::Extract, "When?", [("a.md", text)])
}

/// A server whose `usage` is made from the true count.
fn counting(usage: impl Fn(u64, usize) -> Value + Send + Sync + 'static) -> (OpenAi, ScriptedModel) {
    let model = ScriptedModel::start(move |request| {
        ModelReply::counted(GOOD, usage(tokens(&request.prompt()), request.number))
    });
    (OpenAi::at(model.base_url(), "small"), model)
}

#[tokio::test]
async fn a_prompt_that_is_just_over_the_window_is_noticed() {
    for line in LANGUAGES {
        for window in [1_024, 2_048, 2_500, 3_000, 4_092, 4_095, 4_096, 5_000, 6_144, 8_192, 10_000] {
            let (worker, model) = counting(move |all, _| json!({"prompt_tokens": all.min(window)}));
            let too_long = question(&orders(line, window - 250));
            for _ in 0..2 {
                let error = worker.work(&too_long).await.unwrap_err();
                assert!(error.code == Code::ContextTooSmall && error.message.contains(&window.to_string()), "{error}");
            }
            assert_eq!(model.requests().len(), 3, "the window of {window} is tested once");
            worker.work(&question(&orders(line, window / 3))).await.unwrap();
        }
    }
}

#[tokio::test]
async fn a_cached_start_does_not_hide_the_cut() {
    let (worker, _model) = counting(
        |all, number| json!({"prompt_tokens": all.min(4_096), "prompt_tokens_details": {"cached_tokens": 24 * number}}),
    );
    assert_eq!(worker.work(&question(&orders(LANGUAGES[0], 4_000))).await.unwrap_err().code, Code::ContextTooSmall);
}

#[tokio::test]
async fn an_honest_count_that_is_a_windows_size_passes_the_test() {
    for line in LANGUAGES {
        let assignment = question(&orders(line, 3_600));
        // The chat template makes up the difference.
        let template = 4_096 - tokens(&write_prompt(&assignment));
        let (worker, model) = counting(move |all, _| json!({"prompt_tokens": all + template, "completion_tokens": 9}));
        let usage = worker.work(&assignment).await.unwrap().usage;
        let [_, test] = &model.requests()[..] else { panic!("not two requests") };
        assert_eq!((usage.output_tokens, &test.body["max_tokens"]), (Some(18), &json!(16)));
    }
}

#[tokio::test]
async fn honest_counts_raise_no_alarm_however_cached_tokens_are_reported() {
    let ways: [fn(u64, usize) -> Value; 5] = [
        |all, _| json!({"prompt_tokens": all}),
        |all, _| json!({"prompt_tokens": all, "prompt_tokens_details": {"cached_tokens": all / 128 * 128}}),
        |all, _| json!({"prompt_tokens": all - all * 2 / 5, "prompt_tokens_details": {"cached_tokens": all * 2 / 5}}),
        |all, _| json!({"prompt_tokens": 512, "prompt_tokens_details": {"cached_tokens": all - 512}}),
        |all, _| json!({"prompt_tokens": 9, "cache_read_input_tokens": all / 2, "cache_creation_input_tokens": all - all / 2 - 9}),
    ];
    for (line, usage) in LANGUAGES.into_iter().flat_map(|line| ways.map(|usage| (line, usage))) {
        let (worker, model) = counting(usage);
        for size in (800..3_000).step_by(150) {
            worker.work(&question(&orders(line, size))).await.unwrap();
        }
        assert!(model.requests().len() <= 15 + 3, "{} requests", model.requests().len());
    }
}

#[test]
fn every_item_is_found_on_a_server_that_keeps_the_last_4096_tokens() {
    for line in LANGUAGES {
        let model = ScriptedModel::start(move |request| {
            let (prompt, tokeniser) = (request.prompt(), o200k_base_singleton());
            let all = tokeniser.encode_ordinary(&prompt);
            let kept = &all[all.len().saturating_sub(4_096)..];
            let seen = (0..3).find_map(|torn| tokeniser.decode(&kept[torn..]).ok()).unwrap();
            let items = (0..400).filter(|&n| seen.contains(&line(n)));
            let items: Vec<_> = items.map(|n| json!({"value": n, "source": "a.md", "quote": line(n)})).collect();
            ModelReply::text(json!({"answer": null, "items": items})).usage(kept.len() as u64, 100)
        });
        let (home, text) = (crate::home(), orders(line, 4_300));
        home.configure("openai", &format!("[workers.openai]\nbase_url = '{}'\nmodel = 'm'", model.base_url()));
        home.write("a.md", &text);
        home.write("schema.json", r#"{"type": "integer"}"#);
        let outcome = home.json(0, &["run", "--schema", "schema.json", "List the orders", "a.md"]);
        assert_eq!(outcome["items"].as_array().unwrap().len(), text.lines().count());
    }
}
