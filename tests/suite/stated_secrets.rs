//! Passwords as people state them, and secrets in what a caller writes or names, never reach the worker.

use delegate_core::chat::write_prompt;
use delegate_core::{Assignment, Kind, Masker, Schema, mask};
use delegate_tests::credentials::{Planted, stated_forms};
use delegate_tests::{Home, ModelReply, ScriptedModel};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::masking::all_bytes_in;

const BODY: &str = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ";

fn token(last: char) -> String {
    format!("ghp_{BODY}{last}")
}

#[test]
fn a_stated_value_is_masked_whole_and_comes_back() {
    let mut rng = Rng::with_seed(24);
    for form in stated_forms() {
        let planted = Planted::new(form, &mut rng);
        for text in [planted.text.clone(), format!("Notes\r\n{}\r\nThat is all.", planted.text.replace('\n', "\r\n"))] {
            let masked = mask(text.clone());
            assert!(!planted.shows_in(&masked.text), "{}", masked.text);
            assert_eq!(masked.count(), 1, "{}", masked.text);
            assert_eq!(masked.text.split('\n').count(), text.split('\n').count());
            assert_eq!(masked.restore(&masked.text), text);
            assert_eq!(mask(masked.text.clone()).text, masked.text);
        }
    }
}

#[test]
fn what_stands_round_a_stated_value_stays() {
    for (text, expected) in [
        ("password: Xk9\"Lm2pQr7z", "password: [REDACTED-1]"),
        ("password: correct horse battery staple # ask Ann", "password: [REDACTED-1] # ask Ann"),
        ("Password – Mastodon2024 (until May)", "Password – [REDACTED-1] (until May)"),
        ("Password:\n\nSample2024!\n\nKeep it.", "Password:\n\n[REDACTED-1]\n\nKeep it."),
        ("Password – tigerlily.", "Password – [REDACTED-1]."),
        ("Password for the router – tigerlily", "Password for the router – [REDACTED-1]"),
        ("Password for the router – Tiger:lily24", "Password for the router – [REDACTED-1]"),
        ("Password -> tigerlily", "Password -> [REDACTED-1]"),
        ("Password – required.", "Password – required."),
        ("Password – ask Ann.", "Password – ask Ann."),
        ("password->length", "password->length"),
        ("提取码：abcd", "提取码：[REDACTED-1]"),
        ("链接: https://pan.example/s/1 提取码: abcd", "链接: https://pan.example/s/1 提取码: [REDACTED-1]"),
        ("Password\nprotected", "Password\nprotected"),
        ("密码：芝麻开门，请保管", "密码：[REDACTED-1]，请保管"),
    ] {
        assert_eq!(mask(text.to_owned()).text, expected);
    }
    for next in ["Then", "PORT=8080", "user2: ann", "2024-03-01 10:00", "a1.txt", "It is", "GitHub", "iPhone"] {
        assert_eq!(mask(format!("{}\n{next}", token('6'))).text, format!("[REDACTED-1]\n{next}"));
    }
    assert_eq!(mask(format!("{}\n{}", token('6'), token('7'))).text, "[REDACTED-1]\n[REDACTED-2]");
}

#[test]
fn a_token_of_a_known_shape_is_masked_wherever_a_line_cuts_it() {
    for token in [format!("AKIA{}", "J7QW3ERT5YUI2PAS"), token('6'), format!("ghp_{}", "k3x9qz".repeat(6))] {
        for (cut, gap) in (4..token.len()).flat_map(|cut| [(cut, " "), (cut, "\n")]) {
            let text = format!("Use the token {}{gap}{} to log in.", &token[..cut], &token[cut..]);
            let masked = mask(text.clone());
            assert_eq!(masked.text.replace('\n', ""), "Use the token [REDACTED-1] to log in.", "{text}");
            assert_eq!(masked.restore(&masked.text), text);
        }
    }
    for text in ["ASIA PACIFIC SALES", "test_login 9fceb02d0ae598e95dc970b74767f19372d61af8", "A ghp_ prefix"] {
        assert_eq!(mask(text.to_owned()).text, text);
    }
}

#[test]
fn a_wrapped_secret_is_masked_across_the_marks_of_its_break() {
    let (id, key) = (format!("AKIA{}", "J7QW3ERT5YUI2PAS"), "wJa7rXUtnF3MI/K7MDzNG/bPxRfiCYq8Lm2Zt9Vd".to_owned());
    for (name, secret) in [("Use", token('6')), ("Use", id), ("aws_secret_access_key =", key)] {
        for (margin, end) in [
            ("", "\n"),
            ("> > ", "\n"),
            ("  # ", "\n"),
            ("// ", "\n"),
            (" * ", "\n"),
            ("", "\\\n"),
            ("", " \\\n"),
            ("", "=\r\n"),
        ] {
            for (first, second) in [4, 10, secret.len() - 7].map(|cut| secret.split_at(cut)) {
                let text = format!("{margin}{name} {first}{end}{margin}{second} today.");
                let masked = mask(text.clone());
                assert_eq!(masked.text.replace(['\r', '\n'], ""), format!("{margin}{name} [REDACTED-1] today."));
                assert_eq!(masked.restore(&masked.text), text);
            }
        }
    }
    assert_eq!(
        mask("api_key = wJa7\nrXUtnF3MI/K7MDzNG/bPxRfi\nCYq8Lm2Zt9Vd".to_owned()).text,
        "api_key = [REDACTED-1]\n\n"
    );
    assert_eq!(mask("api_key = wat\nrXUtnF3MI/K7MDzNG/bPxRfi".to_owned()).text, "api_key = [REDACTED-1]\n");
    let hash = "9fceb02d0ae598e95dc970b74767f19372d61af8";
    for text in [format!("- {}\n- {hash}", token('6')), format!("api_key = None\n{hash}")] {
        assert!(mask(text).text.ends_with(hash));
    }
}

#[test]
fn a_masked_schema_hides_every_secret_and_accepts_its_own_masks() {
    let (key, listed) = (token('1'), token('2'));
    let schema = json!({
        "type": "object",
        "description": format!("Call it with {}.", token('3')),
        "examples": [{"password": 12345678}],
        "properties": {
            &key: {"type": "string", "pattern": format!("^{}$", token('4'))},
            "which": {"type": "string", "minLength": 30, "enum": [listed]},
            "password": {"type": "integer", "const": 87654321, "default": 11223344},
            "db_password": {"enum": ["weak", "strong", "Mastodon2024"], "maxLength": 1024},
        },
        "required": [key, "which", "password"],
    });
    let masked = Masker::default().schema(&schema);
    for secret in [BODY, "12345678", "87654321", "11223344", "Mastodon"] {
        assert!(!masked.to_string().contains(secret), "{masked}");
    }
    let properties = &masked["properties"];
    let item = json!({
        masked["required"][0].as_str().unwrap(): "any",
        "which": properties["which"]["enum"][0],
        "password": properties["password"]["const"],
        "db_password": "strong",
    });
    assert!(properties.get(masked["required"][0].as_str().unwrap()).is_some());
    assert_eq!(Schema::new(&masked).unwrap().check(&item), Ok(()));

    let plain =
        json!({"properties": {"password": {"type": "string", "minLength": 1024, "description": "The password"}}});
    assert_eq!(Masker::default().schema(&plain), plain);
}

/// A home whose model gives the first source an item, with the last mask that it is offered as its value.
fn home_with_model() -> (Home, ScriptedModel) {
    let model = ScriptedModel::start(|request| {
        let prompt = request.prompt();
        let (sources, rest) = delegate_core::chat::marked_texts(&prompt);
        let rest = rest.split("Instruction: ").next().unwrap();
        let value = delegate_core::masks_in(rest).last().map_or("open", |mask| &rest[mask]);
        let items: Vec<Value> = sources
            .iter()
            .map(|source| json!({"value": value, "source": source.name, "quote": "The gate is open"}))
            .collect();
        ModelReply::text(json!({"answer": "Done.", "items": items}).to_string())
    });
    let home = crate::home();
    home.configure("m", &format!("[workers.m]\ntype = 'openai'\nmodel = 'm'\nbase_url = '{}'", model.base_url()));
    (home, model)
}

fn sent(model: &ScriptedModel) -> String {
    model.requests().iter().map(|request| request.body.to_string()).collect()
}

#[test]
fn a_secret_in_a_label_or_a_schema_is_neither_sent_nor_stored_nor_shown() {
    let (home, model) = home_with_model();
    home.write("a.txt", "The gate is open.\n");
    let schema = json!({"type": "string", "x-login": {"password": 12345678}, "enum": [token('1')]});
    home.write("schema.json", schema.to_string());
    let labels = format!("shut,{}", token('2'));

    let labelled = home.json(0, &["run", "--labels", &labels, "Sort", "a.txt"]);
    assert_eq!((&labelled["items"][0]["value"], &labelled["redacted"]), (&json!("[REDACTED-1]"), &json!(1)));
    let listed = home.run(&["--json", "run", "--schema", "schema.json", "List", "a.txt"]).json();
    assert_eq!((&listed["items"][0]["value"], &listed["redacted"]), (&json!("[REDACTED-2]"), &json!(2)));

    let seen = format!("{labelled}{listed}{}{}", sent(&model), all_bytes_in(home.store().parent().unwrap()));
    assert!(!seen.contains(BODY) && !seen.contains("12345678"));
}

#[test]
fn a_secret_in_a_file_name_is_not_sent_and_the_lead_gets_the_real_name() {
    let (home, model) = home_with_model();
    let names = ['1', '2'].map(|last| format!("{}.txt", token(last)));
    names.iter().for_each(|name| drop(home.write(name, "The gate is open.\n")));
    let outcome = home.json(0, &["run", "--labels", "open,shut", "Sort", "."]);
    assert_eq!([&outcome["items"][0]["source"], &outcome["items"][1]["source"]], [&names[0], &names[1]]);
    home.run(&["run", "--kind", "translate", "Into German", "."]);
    assert!(model.requests().len() > 1 && !sent(&model).contains(BODY));
}

#[test]
fn the_worker_hears_that_masks_cannot_be_compared_only_if_there_are_any() {
    let is_told = |instruction: &str, text: &str| {
        let assignment = Assignment::new(Kind::Extract, instruction, [("a.yml", text), ("b.yml", text)]);
        write_prompt(&assignment).contains("Masks cannot be compared")
    };
    assert!(is_told("Are they the same?", "password: tiger1234"));
    assert!(is_told(&format!("Is it {}?", token('1')), "user: ann"));
    assert!(!is_told("Are they the same?", "user: ann"));
}

#[test]
fn the_lead_is_told_of_text_that_a_pdf_does_not_show_also_when_its_text_was_kept() {
    let content = "BT /F 10 Tf 50 760 Td (The gate is open.) Tj 0 -60 Td (Code 4471) Tj ET 40 690 200 24 re f";
    let (home, model) = home_with_model();
    home.write(
        "a.pdf",
        format!(
            "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n\
             3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R\
             /Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n\
             4 0 obj<</Length {}>>stream\n{content}\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n",
            content.len()
        ),
    );
    for _ in 0..2 {
        let outcome = home.json(0, &["run", "--labels", "open,shut", "Sort", "a.pdf"]);
        assert_eq!(outcome["notes"][0], "Text that does not show on the page was left out: 8 characters in a.pdf.");
    }
    assert!(!sent(&model).contains("Code 4471"));
}

#[test]
fn a_secret_that_a_source_names_is_masked_in_the_instruction_too() {
    let (home, model) = home_with_model();
    home.write("a.txt", "The gate is open.\npassword: Mastodon2024\n");
    let outcome = home.json(0, &["run", "--labels", "open,shut", "Sort, as Mastodon2024 would", "a.txt"]);
    assert_eq!(outcome["redacted"], 2);
    assert!(!(sent(&model) + &all_bytes_in(home.store().parent().unwrap())).contains("Mastodon"));
}
