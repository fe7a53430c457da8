//! A source is replaced only by a result that was made from all of it, as it is now, with its secrets.

use std::fs::{self, File};
use std::process::Stdio;

use delegate_tests::{Home, Ran};
use serde_json::json;

use super::{capitals, home_with_endpoint};
use crate::home;

const PROSE: &str = "The zebra is striped.\n\nThe lion sleeps.\n";
const CODE: &str = "import db\npassword = \"tiger1234x\"\ndb.connect(password)\n";

fn run<'a>(kind: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    [&["--json", "run", "--kind", kind, "Into capitals"], more].concat()
}

fn onto<'a>(mut arguments: Vec<&'a str>, out: &'a str) -> Vec<&'a str> {
    arguments.extend(["--out", out, "--force"]);
    arguments
}

fn read(home: &Home, name: &str) -> String {
    fs::read_to_string(home.project().join(name)).unwrap()
}

fn redirected(home: &Home, arguments: &[&str], name: &str) -> Ran {
    home.command(arguments).stdin(File::open(home.project().join(name)).unwrap()).output().unwrap().into()
}

fn save(home: &Home, made: &Ran, out: &str) -> Ran {
    home.run(&onto(vec!["--json", "result", made.json()["id"].as_str().unwrap()], out))
}

#[track_caller]
fn assert_refused(ran: &Ran, why: &str) {
    assert!(ran.code == 3 && ran.json()["message"].as_str().unwrap().contains(why), "{ran:?}");
}

#[test]
fn a_result_from_part_of_a_source_is_refused_before_any_call_and_when_it_is_saved_later() {
    let large: String = (0..6_000).map(|number| format!("zebra_{number} = capitals({number})\n")).collect();
    for (kind, sources, out, why) in [
        ("translate", &["docs/a.md", "--search", "zebra"][..], "docs/a.md", "searched"),
        ("rewrite", &["docs/*.md", "--search", "zebra"], "docs", "searched"),
        ("translate", &["docs/a.md:3"], "./docs/../docs/a.md", "range"),
        ("code_draft", &["docs/a.md:1", "docs/b.md"], "docs/a.md", "range"),
        ("code_draft", &["src/large.py"], "src/large.py", "searched"),
        ("code_draft", &["src", "--search", "zebra"], "src/other.py", "searched"),
        ("code_draft", &["a.docx"], "a.docx", "taken from it"),
        ("extract", &["docs"], "docs/b.md", "an answer"),
        ("extract", &["docs", "--search", "zebra"], "docs/b.md", "an answer"),
        ("summarize", &["docs/a.md:1"], "docs/a.md", "an answer"),
        #[cfg(unix)]
        ("translate", &["docs/a.md:3"], "twin.md", "range"),
    ] {
        let (home, endpoint) = home_with_endpoint(capitals);
        fs::hard_link(home.write("docs/a.md", PROSE), home.project().join("twin.md")).unwrap();
        home.write("docs/b.md", "Nothing more.\n");
        home.write("src/large.py", &large);
        home.write("src/other.py", "unrelated = 1\n");
        home.write("a.docx", include_bytes!("../../../examples/documents/pilot-agreement.docx"));
        let target = home.project().join(if out == "docs" { "docs/a.md" } else { out });
        let before = fs::read(&target).unwrap();

        assert_refused(&home.run(&onto(run(kind, sources), out)), why);
        assert_eq!(endpoint.requests().len(), 0, "{kind} {sources:?}");
        let made = home.configure("mock", "").run(&run(kind, sources));
        assert_refused(&save(&home, &made, out), why);
        assert_eq!(fs::read(&target).unwrap(), before);
    }
}

#[test]
fn a_source_is_not_replaced_by_the_text_of_another_but_an_excluded_file_is_no_source() {
    let home = home();
    home.write("docs/a.md", PROSE);
    home.write("docs/b.md", "Nothing more.\n");
    let made = home.run(&run("translate", &["docs"])).json();
    let narrowed = vec!["--json", "result", made["id"].as_str().unwrap(), "--source", "docs/a.md"];
    assert_refused(&home.run(&onto(narrowed, "docs/b.md")), "not made from it");
    let excluding = run("extract", &["docs", "--search", "zebra", "--exclude", "b.md"]);
    assert_eq!(home.run(&onto(excluding, "docs/b.md")).code, 0);
}

#[test]
fn searched_passages_are_saved_under_their_sources_name_with_their_secrets() {
    let home = home();
    let text = format!("The zebra uses ghp_{} daily.\n", "a1".repeat(18));
    home.write("docs/a.md", &text);
    let ran = home.run(&run("translate", &["docs", "--search", "zebra", "--out", "zh"]));
    assert_eq!((ran.code, read(&home, "zh/a.md")), (0, text));
}

#[test]
fn a_table_replaces_itself_only_whole_and_as_a_table() {
    let (home, table) = (home(), "id,text\n7,an idea\n8,a bug\n");
    home.write("a.csv", table);
    let rows = |source| run("classify", &[source, "--labels", "bug,idea", "--rows"]);
    assert_refused(&home.run(&onto(rows("a.csv:1-2"), "a.csv")), "range");
    let id = home.run(&rows("a.csv")).json()["id"].as_str().unwrap().to_owned();
    assert_eq!(home.run(&onto(vec!["result", &id, "--format", "csv"], "a.csv")).code, 3);
    assert_eq!(read(&home, "a.csv"), table);
    assert_eq!(home.run(&onto(rows("a.csv"), "a.csv")).code, 0);
    assert_eq!(read(&home, "a.csv").lines().collect::<Vec<_>>(), ["id,text,label", "7,an idea,idea", "8,a bug,bug"]);
}

#[test]
fn a_partial_result_replaces_no_source() {
    let home = home();
    home.script("part_chars = 100", json!([{"when": "Second", "fault": "reply_cut"}]));
    home.write("a.md", ["First", "Second"].map(|word| format!("{word} {}\n\n", "and so on ".repeat(7))).concat());
    let made = home.run(&run("translate", &["a.md"]));
    assert_refused(&save(&home, &made, "a.md"), "not read");
    assert_eq!(save(&home, &made, "b.md").code, 4);

    let (home, _endpoint) = home_with_endpoint(|_| "I am sorry, but I cannot help with that.".to_owned());
    home.write("a.py", "x = 1\n");
    assert_refused(&home.run(&onto(run("code_draft", &["a.py"]), "a.py")), "failed its checks");
    assert_eq!(read(&home, "a.py"), "x = 1\n");
}

#[test]
fn piped_text_is_the_source_and_keeps_its_secret_and_its_form() {
    for kind in ["translate", "rewrite", "code_draft"] {
        let (home, endpoint) = home_with_endpoint(capitals);
        let token = format!("ghp_{}", "a1".repeat(18));
        home.write("a.md", format!("\u{FEFF}Use {token} here.\r\n\r\nThat is all.\r\n"));
        let ran = redirected(&home, &onto(run(kind, &[]), "a.md"), "a.md");
        assert_eq!(read(&home, "a.md"), format!("\u{FEFF}USE {token} HERE.\r\n\r\nTHAT IS ALL.\r\n"), "{ran:?}");
        assert!(!endpoint.requests()[0].prompt().contains(&token));
    }
}

#[test]
fn a_file_that_is_piped_in_is_a_source() {
    let (home, endpoint) = home_with_endpoint(capitals);
    home.write("a.md", PROSE);
    home.write("b.md", "Nothing more.\n");
    for (task, why) in [(run("translate", &["--search", "zebra"]), "searched"), (run("extract", &[]), "an answer")] {
        assert_refused(&redirected(&home, &onto(task.clone(), "a.md"), "a.md"), why);
        assert_refused(&home.run_with_input(&onto(task, "a.md"), PROSE.as_bytes()), why);
    }
    assert_refused(&redirected(&home, &onto(run("translate", &["b.md"]), "a.md"), "a.md"), "not made from it");
    assert_eq!(endpoint.requests().len(), 0);
    let made = redirected(&home, &run("translate", &["--search", "zebra"]), "a.md");
    assert_refused(&save(&home, &made, "a.md"), "searched");
    assert_eq!(read(&home, "a.md"), PROSE);
}

#[test]
fn a_task_with_nothing_to_translate_is_refused() {
    let (home, endpoint) = home_with_endpoint(capitals);
    for (kind, input) in [("translate", ""), ("rewrite", ""), ("translate", " \n")] {
        assert_eq!(home.run_with_input(&run(kind, &[]), input.as_bytes()).json()["code"], "no_sources");
    }
    let task = json!({"instruction": "Into French", "kind": "translate", "risk": "low"});
    assert!(home.mcp().call("delegate", task).text.contains("no_sources"));
    assert_eq!(endpoint.requests().len(), 0);

    home.write("a.md", PROSE);
    assert_refused(&home.run(&onto(run("translate", &["a.md", "--search", "giraffe"]), "b.md")), "nothing to save");
}

#[test]
fn a_draft_needs_no_input_even_if_that_is_never_closed() {
    let home = home();
    assert_eq!(home.run(&run("code_draft", &[])).code, 0);
    let mut command = home.command(&run("code_draft", &[]));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _open = child.stdin.take();
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert!(ran.code == 0 && ran.stderr.contains("--text -"), "{ran:?}");
}

#[test]
fn a_draft_that_repeats_a_mask_gets_its_secret_back() {
    let (home, endpoint) = home_with_endpoint(|code| format!("{code}db.close()\n"));
    home.write("a.py", CODE);
    for out in ["b.py", "a.py"] {
        let ran = home.run(&onto(run("code_draft", &["a.py"]), out));
        assert!(ran.code == 0 && ran.stdout.contains("was restored"), "{ran:?}");
        assert_eq!(read(&home, out), format!("{CODE}db.close()\n"));
    }
    assert!(!endpoint.requests()[0].prompt().contains("tiger1234x"));
}

#[test]
fn a_draft_that_alters_or_drops_a_mask_replaces_no_secret() {
    let altered: [fn(&str) -> String; 3] = [
        |_| CODE.replace("tiger1234x", "[REDACTED]"),
        |code| code.replace("[REDACTED-", "[REDACTED-9"),
        |code| code.to_lowercase(),
    ];
    let dropped: fn(&str) -> String = |_| CODE.replace("tiger1234x", "***");
    for (write, outs) in
        altered.map(|write| (write, &["a.py", "b.py"][..])).into_iter().chain([(dropped, &["a.py"][..])])
    {
        let (home, _endpoint) = home_with_endpoint(write);
        for out in outs {
            home.write(out, CODE);
            assert_refused(&home.run(&onto(run("code_draft", &["a.py"]), out)), "mask");
            assert_eq!(read(&home, out), CODE);
        }
    }
}

#[test]
fn masked_text_that_is_piped_back_replaces_no_secret() {
    let (home, _endpoint) = home_with_endpoint(str::to_owned);
    home.write("a.py", CODE);
    let masked = home.run(&["text", "a.py"]).stdout;
    assert_refused(&home.run_with_input(&onto(run("code_draft", &[]), "a.py"), masked.as_bytes()), "mask");
    assert_eq!(read(&home, "a.py"), CODE);
}

#[test]
fn a_draft_takes_the_line_ends_of_the_source_that_it_replaces() {
    let (home, _endpoint) = home_with_endpoint(|_| "x = 1\ny = 2".to_owned());
    home.write("a.py", "x = 1\r\n");
    assert_eq!(home.run(&onto(run("code_draft", &["a.py"]), "a.py")).code, 0);
    assert_eq!(read(&home, "a.py"), "x = 1\r\ny = 2\r\n");
}

#[test]
fn a_draft_replaces_no_source_that_has_changed() {
    let home = home();
    home.write("a.py", "x = 1\n");
    let made = home.run(&run("code_draft", &["a.py"]));
    home.write("a.py", "x = 1\ny = 2\n");
    assert_refused(&save(&home, &made, "a.py"), "has changed");
}

#[test]
fn a_read_only_file_is_refused_before_any_call() {
    let (home, endpoint) = home_with_endpoint(capitals);
    home.write("docs/a.md", PROSE);
    let path = home.write("zh/a.md", "Mine.");
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    for (kind, out) in [("translate", "zh"), ("code_draft", "zh/a.md"), ("extract", "zh/a.md")] {
        assert_refused(&home.run(&onto(run(kind, &["docs"]), out)), "read-only");
    }
    assert_eq!((endpoint.requests().len(), &*read(&home, "zh/a.md")), (0, "Mine."));
}

/// Only root can set up files of two owners.
#[cfg(unix)]
#[test]
fn another_owners_file_keeps_its_owner_or_is_refused() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    let home = home();
    home.write("a.md", PROSE);
    let theirs = home.write("b.md", "Theirs.");
    if chown(&theirs, Some(4321), Some(4322)).is_err() {
        return;
    }
    let owner = || fs::metadata(&theirs).map(|file| (file.uid(), file.gid())).unwrap();
    let made = home.run(&onto(run("translate", &["a.md"]), "b.md"));
    assert_eq!((made.code, owner(), &*read(&home, "b.md")), (0, (4321, 4322), PROSE));

    let binary = home.path().join("bin/delegate");
    fs::hard_link(home.binary(), &binary).or_else(|_| fs::copy(home.binary(), &binary).map(drop)).unwrap();
    let own = [home.project(), home.path().join(".delegate"), home.path().join("tmp")];
    assert!(Command::new("chown").args(["-R", "4000:4000"]).args(own).status().unwrap().success());
    fs::set_permissions(home.path().parent().unwrap(), fs::Permissions::from_mode(0o755)).unwrap();
    chown(&theirs, Some(4321), Some(4322)).unwrap();
    let as_user =
        |arguments: &[&str]| Ran::from(home.program(&binary).args(arguments).uid(4000).gid(4000).output().unwrap());
    assert_refused(&as_user(&onto(run("translate", &["a.md"]), "b.md")), "another user");
    assert_eq!(owner(), (4321, 4322));

    // In a host's sandbox, the journal cannot go to the state folder.
    fs::set_permissions(home.store().with_file_name("writes/lock"), fs::Permissions::from_mode(0o400)).unwrap();
    let saved = as_user(&["result", made.json()["id"].as_str().unwrap(), "--out", "c.md"]);
    assert_eq!((saved.code, &*read(&home, "c.md")), (0, PROSE));
}

#[test]
fn a_draft_that_is_no_version_of_its_source_does_not_replace_it() {
    let source: String = (0..200).map(|number| format!("def step_{number}(): pass\n")).collect();
    type Writes = fn(&str) -> String;
    let drafts: [(Writes, _); 9] = [
        (|text| text.trim_end().trim_end_matches("ss").into(), "new version"),
        (|text| format!("Sure:\n~~~\n{text}\n~~~\nDone"), "new version"),
        (|text| text[..text.len() * 85 / 100].into(), "new version"),
        (|text| format!("--- a.py\n+++ a.py\n@@ -1,200 +1,200 @@\n{text}"), "new version"),
        (|text| format!("{}\n# the rest is unchanged", &text[..300]), "new version"),
        (|_| "Please provide the full file.".into(), "new version"),
        (|_| (0..300).map(|number| format!("other_{number} = 1\n")).collect(), "new version"),
        (|text| format!("Here:\n```py\n{text}\n```\nand\n```py\nx = 1\n```"), "new version"),
        (|text| format!("```py\n{}", &text[..text.len() - 50]), "middle of its code block"),
    ];
    for (draft, why) in drafts {
        let (home, _endpoint) = home_with_endpoint(draft);
        home.write("a.py", &source);
        let ran = home.run(&onto(run("code_draft", &["a.py"]), "a.py"));
        assert!(ran.code != 0 && ran.stdout.contains(why) && read(&home, "a.py") == source, "{ran:?}");
    }
    let (home, _endpoint) = home_with_endpoint(|text| text.replace("def step_7(): pass\n", ""));
    home.write("a.py", &source);
    let ran = home.run(&onto(run("code_draft", &["a.py"]), "a.py"));
    assert!(ran.code == 0 && ran.stdout.contains("had 200 lines, and now has 199"), "{ran:?}");
}

#[test]
fn a_reply_that_is_no_code_replaces_neither_a_short_source_nor_any_valid_code() {
    let (home, _endpoint) = home_with_endpoint(|_| "Please provide the code to which I should add type hints.".into());
    for (name, source, sources, why) in [
        ("a.py", "def add(a, b):\n    return a + b\n", &["a.py"][..], "new version"),
        ("a.rb", "def sum(one, two)\n  one + two\nend\n", &["a.rb"], "new version"),
        ("b.py", "def add(a, b):\n    return a + b\n", &["a.py"], "valid code"),
    ] {
        home.write(name, source);
        assert_refused(&home.run(&onto(run("code_draft", sources), name)), why);
        assert_eq!(read(&home, name), source);
    }
    let (home, _endpoint) = home_with_endpoint(|_| "def add(a, b):\n    return a + b\n".into());
    home.write("a.py", "# To be written.\n");
    assert_eq!(home.run(&onto(run("code_draft", &["a.py"]), "a.py")).code, 0);
}

#[test]
fn chatter_or_a_broken_tail_replaces_no_file_that_had_none() {
    type Writes = fn(&str) -> String;
    let drafts: [(Writes, _); 7] = [
        (|text| format!("Sure! Here's the file.\n{text}\nThat's all."), false),
        (|text| format!("{text}\n\n**Changes:**\n- the port"), false),
        (|text| format!("{text}\nname \"unfinish"), false),
        (|text| format!("Here is the updated file:\n\n{text}"), false),
        (|text| format!("{text}\nLet me know if you need anything else!"), false),
        (|text| format!("{text}\nfoo(bar, {{\n"), false),
        (|text| text.replace("8080", "8081").replace("Note", "Note :-("), true),
    ];
    for (draft, is_saved) in drafts {
        let (home, _endpoint) = home_with_endpoint(draft);
        for (name, source) in [
            ("a.json", "{\"port\": 8080, \"password\": 48291057}\n"),
            ("b.json", "// Note\n{\"port\": 8080}\n"),
            ("a.toml", "[app]\nport = 8080\n"),
            ("a.yaml", "Main server:\n  port: 8080 # Note\nAbout: It serves pages.\n"),
            ("a.sh", "case $1 in\n  up) serve 8080 'Note' ;;\nesac\n"),
            ("a.sql", "-- Note\nSELECT id FROM hosts WHERE port IN (8080);\n"),
            ("a.css", "/* Note */\n#main { width: 8080px; }\n"),
            ("a.rb", "def port\n  8080 # Note\nend\n"),
        ] {
            home.write(name, source);
            let ran = home.run(&onto(run("code_draft", &[name]), name));
            assert_eq!((ran.code == 0, read(&home, name) != source), (is_saved, is_saved), "{name} {ran:?}");
        }
    }
}

#[test]
fn an_added_ending_is_saved_only_if_it_is_whole_code() {
    type Writes = fn(&str) -> String;
    let (sh, rb, sql) = ("serve 8080\n", "serve 8080\n", "SELECT 8080;\n");
    let drafts: [(Writes, _, _, _); 13] = [
        (|text| format!("{text}\nif true; then\n  stop"), "a.sh", sh, false),
        (|text| format!("{text}\nNote: I set port=8080."), "a.sh", sh, false),
        (|text| format!("{text}\ncat <<EOF\n  It's up"), "a.sh", sh, false),
        (|text| format!("{text}\nif true; then cat <<EOF\nIt's up (at last.\nEOF\nfi"), "a.sh", sh, true),
        (|text| format!("{text}\nname=\"$(tr -d '\"' <\"$1\")\""), "a.sh", sh, true),
        (|text| format!("{text}\ndef stop\n  halt"), "a.rb", rb, false),
        (|text| format!("{text}\nUp = up?\ndef stop = halt\nall.each do |x|\n  x if x\nend"), "a.rb", rb, true),
        (|text| format!("{text}\nSELECT id,\n  name FROM"), "a.sql", sql, false),
        (|text| format!("{text}\n/*\nIt's new.\n*/\nSelect id from hosts\nWhere up;"), "a.sql", sql, true),
        (|text| format!("{text}\n.wide, .tal"), "a.css", "a { top: 0 }\n", false),
        (|text| format!("{text}\nNote: I kept the port."), "a.yaml", "port: 8080\n", false),
        (|text| format!("{text}\nAbout: It serves pages."), "a.yaml", "Port: 8080\n", true),
        (|text| format!("{text}\nabout: |\n  It's up (at last."), "a.yaml", "port: 8080\n", true),
    ];
    for (draft, name, source, is_saved) in drafts {
        let (home, _endpoint) = home_with_endpoint(draft);
        home.write(name, source);
        let ran = home.run(&onto(run("code_draft", &[name]), name));
        assert_eq!((ran.code == 0, read(&home, name) != source), (is_saved, is_saved), "{} {ran:?}", draft(source));
    }
}

#[test]
fn a_draft_with_comments_in_place_of_code_replaces_nothing() {
    type Writes = fn(&str) -> String;
    let drafts: [(Writes, _, _); 6] = [
        (|_| "import collections, sys\n# ... rest unchanged ...".into(), "a.py", "import sys\nx = 1\n"),
        (|_| "# Nothing here needs a change.\npass".into(), "a.py", "total = one + two\n"),
        (|_| "# ... rest of the code unchanged ...".into(), "a.py", "def add(a, b):\n    return a + b\n"),
        (|_| "\"\"\"The rest is as before.\"\"\"\n...".into(), "a.py", "x = 1\n"),
        (|_| "// ... rest of the code unchanged ...".into(), "a.js", "const add = (a, b) => a + b;\n"),
        (|text| format!("/* {text} */"), "a.js", "const add = (a, b) => a + b;\n"),
    ];
    for (draft, name, source) in drafts {
        let (home, _endpoint) = home_with_endpoint(draft);
        home.write(name, source);
        assert_refused(&home.run(&onto(run("code_draft", &[name]), name)), "new version");
    }
}

#[test]
fn a_mask_under_another_word_is_not_saved() {
    let (home, _endpoint) = home_with_endpoint(|text| text.replace("REDACTED", "MASKED"));
    home.write("a.py", CODE);
    assert_refused(&home.run(&onto(run("code_draft", &["a.py"]), "b.py")), "altered a mask");
}

#[test]
fn a_rewrite_that_drops_a_paragraph_fails_its_checks() {
    const LAST: &str = "\n\nKeep a copy of your settings somewhere safe before upgrading.";
    let (home, _endpoint) = home_with_endpoint(|text| text.replace("Teh", "The").replace(LAST, ""));
    let source = format!("# Guide\n\nTeh installer asks three questions, and then restarts the machine.{LAST}\n");
    home.write("a.md", &source);
    let ran = home.run(&onto(run("rewrite", &["a.md"]), "a.md"));
    assert!(ran.code == 4 && ran.stdout.contains("paragraphs") && read(&home, "a.md") == source, "{ran:?}");
}
