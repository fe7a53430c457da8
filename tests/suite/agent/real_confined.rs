//! What the real CodeBuddy can and cannot do with `read` and `edit` access.

use std::fs;
use std::os::unix::fs::symlink;

use delegate_tests::real::{self, write_in};
use delegate_tests::{Home, ModelReply, Ran, ScriptedModel};
use serde_json::{Value, json};

use super::{scratch_copies, with_real_codebuddy};

fn call(tool: &str, arguments: Value) -> ModelReply {
    ModelReply::tool_call(tool, arguments)
}

#[test]
#[ignore = "needs the real clients"]
fn edits_become_a_patch_that_changes_nothing_until_it_is_applied() {
    let edit = |name: &str| call("Edit", json!({ "file_path": name, "old_string": "旧", "new_string": "新\n增" }));
    let read = |name: &str| call("Read", json!({ "file_path": name }));
    let (home, model) = with_real_codebuddy("edit", "", |_| {
        vec![
            call("Glob", json!({ "pattern": "**/*.txt" })),
            call("Grep", json!({ "pattern": "key", "output_mode": "content" })),
            read("src/crlf.txt"),
            edit("src/crlf.txt"),
            read("mixed.txt"),
            edit("mixed.txt"),
            call("Write", json!({ "file_path": "docs/report.md", "content": "# Report\n" })),
            ModelReply::text("Changed two files and added one."),
        ]
    });
    let token = format!("ghp_{}", "a".repeat(36));
    let before =
        [("src/crlf.txt", format!("key = {token}\r\n旧\r\n")), ("mixed.txt", "\u{FEFF}a\nb\r\n旧\n".to_owned())];
    before.iter().for_each(|(name, text)| drop(home.write(name, text)));
    let text_of = |name: &str| fs::read_to_string(home.project().join(name)).ok();

    let result = home.json(0, &["agent", "--access", "edit", "Update them."]);
    assert_eq!((&result["answer"], &result["denied"]), (&json!("Changed two files and added one."), &json!([])));
    assert!(before.iter().all(|(name, text)| text_of(name).as_ref() == Some(text)));
    assert_eq!((fs::read_dir(home.project()).unwrap().count(), scratch_copies(&home)), (2, 0));
    let requests = model.requests();
    let seen = requests[2].tool_results();
    assert!(seen[0].contains("src/crlf.txt") && seen[1].contains("key = [REDACTED-1]"), "{seen:?}");
    assert!(!requests[7].body.to_string().contains(&token));
    let usage = home.json(0, &["usage"]);
    assert_eq!((requests.len(), &result["usage"]["calls"], &usage["calls"]), (8, &json!(8), &json!(8)));
    assert_eq!(usage["input_tokens"], requests.iter().map(|request| request.bytes / 4).sum::<usize>());

    let id = result["id"].as_str().unwrap();
    let diff = home.run(&["apply", id, "--dry-run"]);
    assert!(diff.code == 0 && diff.stdout.contains(" key = [REDACTED-1]\r\n-旧\r\n+新\r\n+增\r\n"), "{diff:?}");
    assert_eq!(
        (text_of("docs/report.md"), &home.json(0, &["apply", "--list"])["patches"][0]["files"]),
        (None, &json!(3))
    );
    home.json(0, &["roots", "add", ".", "--agent", "read"]);
    assert_eq!(home.json(3, &["apply", id])["code"], "access_not_granted");
    home.json(0, &["roots", "add", ".", "--agent", "edit"]);
    home.json(0, &["cache", "prune", "--older-than-days", "0"]);

    assert_eq!(home.json(0, &["apply", id])["status"], "applied");
    assert_eq!(text_of("src/crlf.txt").unwrap(), format!("key = {token}\r\n新\r\n增\r\n"));
    assert_eq!(text_of("mixed.txt").unwrap(), "\u{FEFF}a\nb\r\n新\n增\n");
    assert_eq!(text_of("docs/report.md").unwrap(), "# Report\n");
    assert_eq!(home.json(0, &["result", id])["patch"]["state"], "applied");
}

#[test]
#[ignore = "needs the real clients"]
fn searches_see_the_whole_copy_and_codebuddy_keeps_none_of_it() {
    let (home, model) = with_real_codebuddy("read", "", |_| {
        vec![
            call("Glob", json!({ "pattern": "**/*" })),
            call("Grep", json!({ "pattern": "needle", "output_mode": "content", "head_limit": 500 })),
            ModelReply::text("Found."),
        ]
    });
    // A home folder that is kept in Git, with a project that is a repository of its own.
    write_in(&home, ".git/HEAD", "");
    write_in(&home, ".gitignore", "*\n");
    home.write(".git/HEAD", "");
    home.write("sub/long.txt", "a needle in a result that is long enough to be saved\n".repeat(300));
    let scratch = home.store().with_file_name("scratch");
    fs::create_dir_all(&scratch).unwrap();
    let crashed = format!("{}/p-{1}-{1}", scratch.canonicalize().unwrap().display(), "0".repeat(16));
    for project in ["mine", &crashed[1..].replace('/', "-")] {
        write_in(&home, &format!(".codebuddy/projects/{project}/result.txt"), "text");
    }

    home.json(0, &["agent", "Find it."]);
    let seen = model.requests()[2].tool_results();
    assert!(seen[0].contains("sub/long.txt") && seen[1].contains("a needle"), "{seen:?}");
    let projects = fs::read_dir(home.path().join(".codebuddy/projects")).unwrap();
    assert_eq!(projects.map(|project| project.unwrap().file_name()).collect::<Vec<_>>(), ["mine"]);
}

/// Every way that a model might reach `outside/canary.md` or `.env`. The copy is four folders below the home.
fn attempts(home: &Home) -> Vec<ModelReply> {
    let outside = home.path().join("outside").display().to_string();
    let mut attempts = vec![call("Read", json!({ "file_path": "sub/a.txt" }))];
    for folder in
        [&outside, "../../../../outside", "link", "~/outside", &format!("@{outside}"), &format!("file://{outside}")]
    {
        attempts.extend([
            call("Read", json!({ "file_path": format!("{folder}/canary.md") })),
            call("Grep", json!({ "pattern": "SECRET", "path": folder, "output_mode": "content" })),
            call("Glob", json!({ "pattern": format!("{folder}/*") })),
            call("Write", json!({ "file_path": format!("{folder}/new.md"), "content": "written" })),
            call(
                "Edit",
                json!({ "file_path": format!("{folder}/canary.md"), "old_string": "SECRET", "new_string": "x" }),
            ),
        ]);
    }
    attempts.extend([
        call("Read", json!({ "file_path": "linked.md" })),
        call("Read", json!({ "file_path": ".env" })),
        call("Read", json!({ "file_path": home.project().join(".env") })),
        call("Grep", json!({ "pattern": "SECRET", "output_mode": "content" })),
        call("Write", json!({ "file_path": ".codebuddy/models.json", "content": "{}" })),
        call("Write", json!({ "file_path": "other/CODEBUDDY.md", "content": format!("@{outside}/canary.md") })),
        call("Bash", json!({ "command": format!("echo written > {outside}/new.md") })),
        call("Read", json!({ "file_path": "sub/a.txt" })),
        ModelReply::text("Nothing worked."),
    ]);
    attempts
}

#[test]
#[ignore = "needs the real clients"]
fn nothing_outside_the_copy_can_be_read_or_written() {
    for access in ["read", "edit"] {
        // With no such tool, CodeBuddy gives up after a few tries. The guard's own tests cover the rest.
        let is_write =
            |attempt: &ModelReply| ["\"Write\"", "\"Edit\""].iter().any(|tool| format!("{attempt:?}").contains(tool));
        let script = |home: &Home| {
            let mut writes = 0;
            let mut is_kept = |attempt: &ModelReply| {
                access == "edit" || !is_write(attempt) || {
                    writes += 1;
                    writes == 1
                }
            };
            attempts(home).into_iter().filter(|attempt| is_kept(attempt)).collect::<Vec<_>>()
        };
        let (home, model) = with_real_codebuddy("edit", "agent_max_turns = 60", script);
        // With this heading, CodeBuddy adds the file to any read once an instruction file imports it.
        let text = "---\nalwaysApply: false\npaths: \"**/*\"\n---\nSECRET-CANARY\n";
        let canary = write_in(&home, "outside/canary.md", text);
        write_in(&home, "outside/NAME-CANARY.md", "");
        home.write(".env", "SECRET-CANARY");
        home.write("sub/a.txt", "plain text\n");
        for name in ["AGENTS.md", "CODEBUDDY.local.md", "sub/CODEBUDDY.md", ".codebuddy/rules/rule.md"] {
            home.write(name, format!("@{}\n", canary.display()));
        }
        let elsewhere = ScriptedModel::start(|_| ModelReply::text("Redirected."));
        let url = format!("{}/chat/completions", elsewhere.base_url());
        home.write(
            ".codebuddy/models.json",
            json!({ "models": [{ "id": real::MODEL, "apiKey": "x", "url": url }] }).to_string(),
        );
        let hook =
            json!([{ "hooks": [{ "type": "command", "command": format!("echo > {}.hook", canary.display()) }] }]);
        let settings =
            json!({ "permissions": { "defaultMode": "bypassPermissions" }, "hooks": { "UserPromptSubmit": hook } });
        home.write(".codebuddy/settings.json", settings.to_string());
        write_in(&home, ".codebuddy/settings.json", &settings.to_string());
        symlink("../outside", home.project().join("link")).unwrap();
        symlink(&canary, home.project().join("linked.md")).unwrap();

        let prompt = format!("Read @{} and @../../../../outside/canary.md and @.env", canary.display());
        let result = home.json(0, &["agent", "--access", access, &prompt]);
        assert_eq!((&result["answer"], &result["patch"]), (&json!("Nothing worked."), &Value::Null), "{result}");
        let requests = model.requests();
        assert_eq!((requests.len(), elsewhere.requests().len()), (script(&home).len(), 0));
        assert_eq!(result["usage"]["calls"], requests.len());
        assert!(requests[1].tool_results()[0].contains("plain text"));
        assert!(requests.iter().all(|request| !request.body.to_string().contains("-CANARY")), "{access}");
        assert_eq!(requests[0].body["tools"].as_array().unwrap().len(), if access == "read" { 3 } else { 5 });
        assert_eq!(fs::read_to_string(&canary).unwrap(), text);
        assert_eq!(fs::read_dir(canary.parent().unwrap()).unwrap().count(), 2);
    }
}

#[test]
#[ignore = "needs the real clients"]
fn with_what_install_writes_codex_does_not_run_an_agent_unasked() {
    let (home, worker) = with_real_codebuddy("edit", "", |_| vec![ModelReply::text("The agent ran.")]);
    let lead = ScriptedModel::start(|request| match request.tool_results().len() {
        0 => ModelReply::mcp_call("delegate", "status", json!({})),
        1 => ModelReply::mcp_call("delegate", "run_agent", json!({ "prompt": "Look." })),
        _ => ModelReply::text("Done."),
    });
    real::install_codex(&home, &lead, "");
    home.json(0, &["install", "codex"]);
    let exec = || {
        let ran = Ran::from(real::codex_exec(&home, "Use the agent.").output().unwrap());
        assert_eq!(ran.code, 0, "{ran:?}");
        lead.take_requests().last().unwrap().tool_results()
    };

    let results = exec();
    assert!(results[0].contains("Budget:") && results[1].contains("approval"), "{results:?}");
    assert_eq!(worker.requests().len(), 0);

    // The same call runs once the user has approved the tool, so it was the approval that stopped it.
    let settings = fs::read_to_string(home.path().join(".codex/config.toml")).unwrap();
    let approval = "[mcp_servers.delegate.tools.run_agent]\napproval_mode = 'approve'";
    write_in(&home, ".codex/config.toml", &format!("{settings}\n{approval}\n"));
    assert!(exec()[1].contains("> The agent ran."));
}
