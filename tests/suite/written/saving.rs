//! `--out`, and the replies that lead to it.

use std::fs;

use delegate_tests::Home;
use serde_json::json;

use super::{capitals, home_with_endpoint};
use crate::home;
use crate::library::filler;

fn translate<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&["run", "--kind", "translate", "Into capitals"], more].concat()
}

fn read(home: &Home, name: &str) -> String {
    fs::read_to_string(home.project().join(name)).unwrap()
}

fn secret() -> String {
    format!("ghp_{}", "a1".repeat(18))
}

#[test]
fn a_folder_is_mirrored_with_its_secrets_marks_and_line_ends() {
    let (home, endpoint) = home_with_endpoint(capitals);
    home.write("docs/guide/a.md", format!("\u{FEFF}Use {} here.\r\n", secret()));
    home.write("docs/guide/deep/b.json", r#"{"save": "Save it"}"#);
    let ran = home.run(&translate(&["docs", "--out", "zh"]));
    assert!(ran.code == 0 && ran.stdout.starts_with("Wrote 2 files") && ran.stdout.len() < 500, "{ran:?}");
    assert_eq!(read(&home, "zh/guide/a.md"), format!("\u{FEFF}USE {} HERE.\r\n", secret()));
    assert_eq!(read(&home, "zh/guide/deep/b.json"), r#"{"save": "SAVE IT"}"#);
    assert!(!endpoint.requests()[0].prompt().contains("a1a1"));
}

#[test]
fn one_file_in_the_way_stops_them_all_unless_forced() {
    let (home, endpoint) = home_with_endpoint(capitals);
    home.write("docs/a.md", "First.");
    home.write("docs/b.md", "Second.");
    home.write("zh/b.md", "Mine.");
    let refused = home.json(3, &translate(&["docs", "--out", "zh"]));
    assert!(refused["code"] == "conflict" && endpoint.requests().is_empty(), "{refused}");
    assert_eq!((fs::read_dir(home.project().join("zh")).unwrap().count(), &*read(&home, "zh/b.md")), (1, "Mine."));

    let saved = home.json(0, &translate(&["docs", "--out", "zh", "--force"]));
    assert_eq!((saved["written"].as_array().unwrap().len(), &*read(&home, "zh/b.md")), (2, "SECOND."));
    assert_eq!(fs::read_dir(home.project().join("zh")).unwrap().count(), 2);
}

#[test]
fn a_translation_inside_its_source_folder_is_not_translated_again() {
    let home = home();
    home.write("docs/a.md", "First.");
    for _ in 0..2 {
        let saved = home.json(0, &translate(&["docs", "--out", "docs/zh", "--force"]));
        assert_eq!((saved["written"].as_array().unwrap().len(), &*read(&home, "docs/zh/a.md")), (1, "First."));
    }
    home.write("docs/it/network.md", "No translation.");
    home.json(0, &translate(&["docs", "--out", "docs/ja"]));
    assert!(!home.project().join("docs/ja/zh").exists() && home.project().join("docs/ja/it/network.md").exists());
}

#[test]
fn a_word_file_comes_back_as_markdown_and_the_result_says_so() {
    let (home, _endpoint) = home_with_endpoint(capitals);
    home.write("docs/a.docx", include_bytes!("../../../examples/documents/pilot-agreement.docx"));
    let ran = home.run(&translate(&["docs", "--out", "zh"]));
    assert!(ran.code == 0 && ran.stdout.contains("docs/a.docx is given back as Markdown"), "{ran:?}");
    assert!(read(&home, "zh/a.docx.md").contains("PILOT"));
    let ran = home.run(&translate(&["docs/a.docx", "--out", "b.docx"]));
    assert!(ran.stdout.contains("to b.docx.md\n") && read(&home, "b.docx.md").contains("PILOT"), "{ran:?}");
}

#[test]
fn a_refused_destination_costs_no_call() {
    let (home, endpoint) = home_with_endpoint(capitals);
    home.write("a.md", "First.");
    let config = home.config();
    for out in [".git/hooks/pre-commit", ".env", config.to_str().unwrap()] {
        assert_eq!(home.json(3, &translate(&["a.md", "--out", out, "--force"]))["code"], "protected_path");
    }
    assert_eq!(home.json(3, &translate(&["a.md", "--out", "a.md"]))["code"], "conflict");
    assert_eq!(endpoint.requests().len(), 0);
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    let home = home();
    home.write("docs/sub/a.md", "First.");
    let other = home.write("other/a.md", "Mine.");
    fs::create_dir(home.project().join("zh")).unwrap();
    for (target, link) in
        [(other.parent().unwrap(), "zh/sub"), (other.parent().unwrap(), "folder"), (&*other, "file.md")]
    {
        std::os::unix::fs::symlink(target, home.project().join(link)).unwrap();
    }
    for (source, out) in [("docs", "zh"), ("docs", "folder/new"), ("docs/sub/a.md", "file.md")] {
        assert_eq!(home.json(3, &translate(&[source, "--out", out, "--force"]))["code"], "path_not_allowed");
    }
    assert_eq!((fs::read_dir(other.parent().unwrap()).unwrap().count(), &*read(&home, "other/a.md")), (1, "Mine."));
}

#[test]
fn a_source_can_be_replaced_without_losing_its_secrets_or_a_later_edit() {
    let (home, _endpoint) = home_with_endpoint(capitals);
    home.write("a.md", format!("Use {} here.\n", secret()));
    home.write("b.md", "First.\n");
    let [a, b] = ["a.md", "b.md"].map(|name| home.json(0, &translate(&[name]))["id"].as_str().unwrap().to_owned());
    assert!(home.run(&["result", &a]).stderr.contains("--out"));
    assert_eq!(home.run(&["result", &a, "--out", "a.md", "--force"]).code, 0);
    assert_eq!(read(&home, "a.md"), format!("USE {} HERE.\n", secret()));

    home.write("b.md", "First.\n\nAdded since.\n");
    assert_eq!(home.json(3, &["result", &b, "--out", "b.md", "--force"])["code"], "source_changed");
}

#[test]
fn a_run_with_a_failed_call_writes_nothing() {
    let home = home();
    home.script("part_chars = 100", json!([{"when": "Second", "fault": "reply_cut"}]));
    home.write("a.md", ["First", "Second"].map(|word| format!("{word} {}\n\n", "and so on ".repeat(7))).concat());
    let ran = home.run(&translate(&["a.md", "--out", "b.md"]));
    assert!(
        ran.code == 4 && ran.stderr.starts_with("Nothing was written") && !home.project().join("b.md").exists(),
        "{ran:?}"
    );
}

#[test]
fn each_source_can_be_printed_or_saved_alone() {
    let home = home();
    let text = format!("Token\t\u{1b}[1m {}\r\n", secret());
    home.write("docs/a.md", "First.\n");
    home.write("docs/b.md", &text);
    let outcome = home.json(0, &translate(&["docs"]));
    let result = |more: &[&str]| home.run(&[&["result", outcome["id"].as_str().unwrap()], more].concat());

    assert!(result(&[]).stdout.starts_with("==> docs/a.md <==\nFirst.\n\n==> docs/b.md <==\n"));
    let masked = result(&["--source", "docs/b.md"]);
    assert!(masked.stdout.starts_with("Token\t\u{1b}[1m [REDACTED-") && masked.stdout.ends_with("]\r\n"), "{masked:?}");
    assert_eq!(result(&["--source", "./docs/b.md", "--unmask"]).stdout, text);
    assert_eq!(result(&["--source", "c.md"]).code, 3);
    assert_eq!((result(&["--source", "docs/a.md", "--out", "c.md"]).code, &*read(&home, "c.md")), (0, "First.\n"));

    home.write("docs/b.md", format!("New line.\n{text}"));
    assert!(result(&["--unmask"]).stderr.starts_with("refused (source_changed)"));
}

#[test]
fn an_answer_is_saved_in_the_format_that_the_name_asks_for() {
    let home = home();
    home.write("a.md", "We agreed to move the launch.\n");
    for (out, start) in [("r.txt", "Draft to judge"), ("r.json", "{\n"), ("r.jsonl", "{\"source\"")] {
        assert_eq!(home.run(&["run", "When?", "a.md", "--out", out]).code, 0);
        assert!(read(&home, out).starts_with(start), "{}", read(&home, out));
    }
}

#[test]
fn the_mcp_reply_is_a_summary_with_the_command() {
    let (home, _endpoint) = home_with_endpoint(capitals);
    home.write("a.md", filler(0..400).replace('\n', "\n\n"));
    let task = json!({"instruction": "Into capitals", "kind": "translate", "risk": "low", "files": ["a.md"]});
    let reply = home.mcp().call("delegate", task).text;
    for part in ["Checks passed", "1 file, 3", "> ROUTINE ENTRY 0", "--out PATH"] {
        assert!(reply.contains(part) && reply.len() < 1_200, "{reply}");
    }
}

#[test]
fn a_result_of_the_first_release_is_not_called_checked() {
    let home = home();
    home.write("a.md", "Hello there.\n");
    let outcome = home.json(0, &["run", "--kind", "translate", "Into French", "a.md"]);
    let store = rusqlite::Connection::open(home.store()).unwrap();
    store.execute("UPDATE results SET origin = json_remove(origin, '$.named')", []).unwrap();
    let told = home.run(&["result", outcome["id"].as_str().unwrap(), "--out", "b.md"]).stdout;
    assert!(told.contains("checked only its length") && !told.contains("Checks passed"), "{told}");
}

#[test]
fn force_replaces_no_translation_with_its_source_and_no_source_with_an_answer() {
    let (home, _endpoint) = home_with_endpoint(|_| "<1>I am sorry, I cannot translate this.</1>".to_owned());
    home.write("a.md", "The fee is due.\r\n");
    home.write("b.md", "费用已到期。\n");
    let ran = home.run(&translate(&["a.md", "--out", "b.md", "--force"]));
    assert!(ran.code == 4 && ran.stdout.contains("was not replaced"), "{ran:?}");
    assert_eq!(home.json(3, &["run", "When?", "b.md", "--out", "b.md", "--force"])["code"], "conflict");
    assert_eq!(read(&home, "b.md"), "费用已到期。\n");
}

#[test]
fn a_file_declares_the_encoding_that_it_is_saved_in() {
    let (home, _endpoint) = home_with_endpoint(|text| text.replace("Open", "打开"));
    let catalogue =
        "msgid \"\"\nmsgstr \"Content-Type: text/plain; charset=ISO-8859-1\\n\"\n\nmsgid \"Open\"\nmsgstr \"\"\n";
    home.write("docs/a.html", "<meta charset=\"windows-1252\"><p>Open</p>");
    home.write("docs/a.po", catalogue);
    home.json(0, &translate(&["docs", "--out", "zh"]));
    assert_eq!(read(&home, "zh/a.html"), "<meta charset=\"UTF-8\"><p>打开</p>");
    assert!(read(&home, "zh/a.po").contains("charset=UTF-8\\n"));
}

#[test]
fn a_page_that_is_updated_alone_keeps_the_anchors_that_others_link_to() {
    let (home, _endpoint) = home_with_endpoint(|text| text.replace("Set up", "安装").replace("New", "新"));
    home.write("docs/a.md", "[Set up](b.md#set-up)\n");
    home.write("docs/b.md", "## Set up\n");
    home.json(0, &translate(&["docs", "--out", "zh"]));
    home.write("docs/b.md", "## New\n\n## Set up\n");
    home.json(0, &translate(&["docs/b.md", "--out", "zh/b.md", "--force"]));
    assert_eq!(read(&home, "zh/b.md"), "## 新\n\n## 安装<a id=\"set-up\"></a>\n");
}

#[test]
fn code_in_a_folder_is_copied_and_code_that_is_named_is_not_called_checked() {
    let (home, _endpoint) = home_with_endpoint(capitals);
    home.write("docs/a.md", "First.");
    home.write("docs/b.py", "import this\n");
    let told = home.run(&translate(&["docs", "--out", "zh"])).stdout;
    assert!(told.contains("as code or data: docs/b.py") && read(&home, "zh/b.py") == "import this\n", "{told}");
    let told = home.run(&translate(&["docs/b.py", "--out", "b.py"])).stdout;
    assert!(told.contains("no check of structure") && !told.contains("passed: structure"), "{told}");
    assert_eq!(read(&home, "b.py"), "IMPORT THIS\n");
}
