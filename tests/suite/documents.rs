//! PDF, Office files and HTML, through the command and the server.

use std::fs;
use std::path::{Path, PathBuf};

use delegate_tests::Home;
use serde_json::{Value, json};

use crate::home;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn trap(name: &str) -> Vec<u8> {
    fs::read(repository().join("crates/documents/tests/traps").join(name)).unwrap()
}

/// A home whose worker finds excerpts, with these trap documents in its project.
fn home_with(names: &[&str]) -> Home {
    let home = home();
    home.configure("excerpt", "");
    names.iter().for_each(|name| drop(home.write(name, trap(name))));
    home
}

/// A PDF of one page, whose content has passed through `filters`.
fn pdf(filters: &str, content: &[u8]) -> Vec<u8> {
    let head = format!(
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n\
         3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R>>endobj\n\
         4 0 obj<</Filter[{filters}]/Length {}>>stream\n",
        content.len()
    );
    [head.as_bytes(), content, b"\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n"].concat()
}

fn kept(home: &Home) -> Vec<PathBuf> {
    let entries = fs::read_dir(home.store().with_file_name("cache").join("documents"));
    entries.into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

fn pairs(list: &Value, first: &str, second: &str) -> Vec<String> {
    let pair = |entry: &Value| format!("{} {}", entry[first].as_str().unwrap(), entry[second].as_str().unwrap());
    list.as_array().unwrap().iter().map(pair).collect()
}

#[test]
fn evidence_names_a_place_that_a_person_can_open() {
    let home = home_with(&["running-header.pdf", "budget.xlsx", "deck.pptx", "contract.docx"]);
    for (question, place) in [
        ("reserve fund trustees", "running-header.pdf p.2-3"),
        ("Postcode", "budget.xlsx Budget!A17:C17"),
        ("launch slips", "deck.pptx slide 1"),
        ("fee seventy euros", "contract.docx Payment"),
    ] {
        let outcome = home.json(4, &["run", question, "."]);
        assert!(pairs(&outcome["evidence"], "source", "place").contains(&place.to_owned()), "{outcome:#}");
    }
    let reply = home.mcp().call("delegate", json!({ "instruction": "launch slips", "files": ["."], "risk": "low" }));
    assert!(reply.text.contains("(slide 1"), "{reply:?}");
}

#[test]
fn the_example_folder_answers_from_its_pdf_and_its_word_file() {
    let (home, folder) = (home_with(&[]), dunce::canonicalize(repository().join("examples/documents")).unwrap());
    let folder = folder.to_str().unwrap();
    let evidence = home.json(0, &["run", "--allow", folder, "When is the launch?", folder])["evidence"].take();
    let places: Vec<_> = evidence.as_array().unwrap().iter().filter_map(|quote| quote["place"].as_str()).collect();
    assert!(places.contains(&"p.2") && places.contains(&"1. Term"), "{evidence:#}");
}

#[test]
fn what_cannot_be_read_is_named_and_costs_only_itself() {
    let home = home_with(&["scanned-page.pdf", "user-password.pdf", "truncated.docx", "~$ntract.docx"]);
    // Each of these filters makes 128 bytes of two. The rest is the end mark that each needs.
    home.write(
        "flood.pdf",
        pdf(&"/RunLengthDecode".repeat(6), &[0x81, 0x81, 8, 6, 4, 2, 0, 128, 128, 128, 128, 128, 128]),
    );
    let outcome = home.json(4, &["run", "dredging at Aberdeen", "."]);
    assert!(pairs(&outcome["evidence"], "source", "place").contains(&"scanned-page.pdf p.1".to_owned()));
    assert_eq!(pairs(&outcome["unread"], "place", "reason"), ["p.2 no_text_layer"]);
    let skipped =
        ["~$ntract.docx generated", "flood.pdf too_large", "truncated.docx damaged", "user-password.pdf encrypted"];
    assert_eq!(pairs(&outcome["skipped"], "source", "reason"), skipped);
    assert!(home.run(&["text", "user-password.pdf"]).stderr.contains("needs a password"));
}

#[test]
fn a_range_of_pages_is_partial_only_if_it_holds_the_scan() {
    let home = home_with(&["scanned-page.pdf"]);
    let printed = |range: &str| home.run(&["text", &format!("scanned-page.pdf:{range}")]);
    assert_eq!(["p.1", "p.2", "p.2-3", "p.3"].map(|range| printed(range).code), [0, 4, 4, 0]);
    assert!(printed("p.3").stdout.contains("Ticket revenue"));
}

#[test]
fn a_file_that_is_all_scan_is_no_empty_success() {
    let home = home_with(&[]);
    home.write("scan.pdf", pdf("", b"600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI"));
    for kind in ["extract", "summarize", "translate"] {
        let outcome = home.configure("mock", "").json(4, &["run", "--kind", kind, "What is the fee?", "scan.pdf"]);
        assert_eq!(pairs(&outcome["unread"], "place", "reason"), ["p.1 no_text_layer"], "{kind}");
    }
    let printed = home.run(&["text", "scan.pdf"]);
    assert!(printed.code == 4 && printed.stderr.contains("p.1"), "{printed:?}");
}

#[test]
fn a_key_that_is_split_across_runs_is_masked_and_never_kept() {
    let home = home_with(&[]);
    let half = "aB3dE6".repeat(3);
    home.write(
        "key.pdf",
        pdf("", format!("BT /F 10 Tf 50 700 Td (Use gh) Tj (p_{half}) Tj ({half} here.) Tj ET").as_bytes()),
    );
    for _ in 0..2 {
        let text = home.run(&["text", "key.pdf"]).stdout;
        assert!(text.starts_with("Use [REDACTED-") && !text.contains("aB3d"), "{text}");
    }
    assert!(!crate::masking::all_bytes_in(&kept(&home)[0]).contains("aB3d"));
    assert_eq!(home.json(0, &["run", "Use here", "key.pdf"])["redacted"], 1);
}

#[test]
fn text_is_extracted_once_and_goes_with_prune_or_its_root() {
    let home = home_with(&["contract.docx"]);
    let text = || home.run(&["text", "contract.docx"]).stdout;
    assert!(text().contains("seventy"));
    let entry = kept(&home).remove(0);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&entry.metadata().unwrap()) & 0o077, 0);
    // The text follows its length. It is encrypted, but a bit that is flipped there is flipped in the text too.
    let (mut bytes, word) = (fs::read(&entry).unwrap(), 8 + text().find("seventy").unwrap());
    bytes[word..word + "seventy".len()].iter_mut().for_each(|byte| *byte ^= b'a' ^ b'A');
    fs::write(&entry, bytes).unwrap();
    assert!(text().contains("SEVENTY"));
    home.write("contract.docx", trap("clauses.docx"));
    assert!(text().contains("sixty days"));

    let project = home.project();
    for command in [&["cache", "prune", "--older-than-days", "0"][..], &["roots", "remove", project.to_str().unwrap()]]
    {
        text();
        assert!(!kept(&home).is_empty());
        home.json(0, command);
        assert!(kept(&home).is_empty(), "{command:?}");
    }
}

#[test]
fn limits_count_extracted_characters() {
    let home = home_with(&["deck.pptx", "running-header.pdf"]);
    home.configure("mock", "max_input_chars = 2000\npart_chars = 1000");
    let outcome = home.json(4, &["run", "--kind", "summarize", "Sum it up", "deck.pptx"]);
    assert_eq!(pairs(&outcome["unread"], "place", "reason"), ["slide 5 hidden_slide"]);
    let refused = home.json(3, &["run", "--kind", "rewrite", "Shorten it", "running-header.pdf"]);
    assert!(refused.to_string().contains("input_too_large"), "{refused}");
}

#[test]
fn markup_is_read_when_it_is_asked_for_or_written_back() {
    let home = home_with(&[]);
    let page = "<html><body><p>Please <a href=\"/login\">sign in</a> first.</p></body></html>\n";
    home.write("a.html", page);
    assert_eq!(home.run(&["text", "a.html"]).stdout, "Please sign in first.\n");
    assert_eq!(home.run(&["text", "--raw", "a.html"]).stdout, page);
    let outcome = home.json(0, &["run", "--raw", "href login", "a.html"]);
    assert!(outcome["evidence"][0]["quote"].as_str().unwrap().contains("href=\"/login\""), "{outcome}");
    let translated = home.configure("mock", "").run(&["run", "--kind", "translate", "Into English", "a.html"]);
    assert!(translated.stdout.contains("<a href=\"/login\">"), "{translated:?}");

    home.write("gbk.html", encoding_rs::GBK.encode("<p>全额退款。</p>").0);
    assert_eq!(home.run(&["text", "--encoding", "gbk", "gbk.html"]).stdout, "全额退款。\n");
}

#[test]
fn a_recalled_answer_is_checked_against_the_document() {
    let home = home_with(&["contract.docx"]);
    home.json(0, &["run", "fee seventy euros", "contract.docx"]);
    assert!(home.run(&["recall", "fee euros"]).stdout.contains("seventy euros"));
    home.write("contract.docx", trap("clauses.docx"));
    assert!(!home.run(&["recall", "fee euros"]).stdout.contains("seventy euros per berth"));
}

#[test]
fn the_read_guard_points_from_a_document_to_delegate() {
    let home = home_with(&["clauses-lo.pdf"]);
    let file = home.project().join("clauses-lo.pdf");
    let event =
        json!({ "tool_name": "Read", "session_id": "s", "cwd": home.project(), "tool_input": { "file_path": file } });
    let hook = || home.run_with_input(&["hook", "pre-tool-use"], event.to_string().as_bytes()).stdout;
    assert!(hook().contains("delegate text"));
    assert_eq!(hook(), "");
}

#[test]
fn the_server_reports_each_document_that_it_extracts() {
    let home = home_with(&["contract.docx", "budget.xlsx"]);
    let mut client = home.mcp();
    let arguments = json!({ "instruction": "fee", "files": ["."], "risk": "low" });
    client
        .request("tools/call", json!({ "name": "delegate", "arguments": arguments, "_meta": { "progressToken": 1 } }));
    assert!(
        client.inbox.iter().any(|message| message.to_string().contains("of 2 documents read")),
        "{:?}",
        client.inbox
    );
}

#[test]
fn a_board_task_reads_a_document() {
    let home = home_with(&["deck.pptx"]);
    home.json(0, &["board", "add", "Find it", "--instruction", "launch slips", "--file", "deck.pptx:slide 1-4"]);
    home.json(0, &["board", "run"]);
    let task = home.json(0, &["board", "show", "t-1"]);
    assert_eq!(home.json(0, &["result", task["result"].as_str().unwrap()])["evidence"][0]["place"], "slide 1");
}

#[test]
fn a_search_is_partial_for_a_scan_in_a_range_of_which_nothing_is_sent() {
    let home = home_with(&["scanned-page.pdf"]);
    home.write("a.txt", "The zebra is striped.\n");
    let outcome = home.json(4, &["run", "Which?", "a.txt", "scanned-page.pdf:p.2-3", "--search", "zebra"]);
    assert_eq!(pairs(&outcome["unread"], "place", "reason"), ["p.2 no_text_layer"]);
    let outcome = home.json(4, &["run", "Which?", "a.txt", "scanned-page.pdf:p.2-3", "--search", "ticket"]);
    assert_eq!(pairs(&outcome["unread"], "place", "reason"), ["p.2 no_text_layer"]);
    home.json(0, &["run", "Which?", "a.txt", "scanned-page.pdf:p.3", "--search", "zebra"]);
    let translate = ["run", "--kind", "translate", "Into French", ".", "--search", "zebra"];
    let outcome = home.configure("mock", "").json(4, &translate);
    assert_eq!(pairs(&outcome["unread"], "place", "reason"), ["p.2 no_text_layer"]);
}

#[test]
fn text_goes_with_a_root_that_is_removed_by_hand() {
    let home = home_with(&["contract.docx"]);
    let other = repository().join("examples/documents");
    let other = other.to_str().unwrap();
    home.json(0, &["run", "--allow", other, "fee", "contract.docx"]);
    home.json(0, &["status"]);
    assert_eq!(kept(&home).len(), 1, "a folder that was allowed for one run is no root");

    let settings = fs::read_to_string(home.config()).unwrap();
    let without: Vec<_> = settings.lines().filter(|line| !line.starts_with("allowed_roots")).collect();
    fs::write(home.config(), without.join("\n")).unwrap();
    home.json(0, &["status"]);
    assert!(kept(&home).is_empty());
}

#[test]
fn tracked_deletions_leave_the_clause_numbers_that_word_shows() {
    let text = home_with(&["tracked-clauses.docx"]).run(&["text", "tracked-clauses.docx"]).stdout;
    let clauses: Vec<_> = text.lines().filter(|line| line.starts_with("1.")).collect();
    assert_eq!(clauses, ["1.1 First.", "1.2 Second.", "1.4 Fourth, and its end.", "1.5 Fifth."]);
}

#[test]
fn a_large_or_deep_page_reads_like_a_small_one() {
    let home = home_with(&[]);
    let rest = "<script>let unseen</script><table><tr><td>Rope<td>12<tr><td>Paint<td>7</table>";
    home.write("old.html", "<font>".repeat(600) + rest);
    home.write("large.html", format!("<!--{}-->{rest}", " ".repeat(300_000)));
    for name in ["old.html", "large.html"] {
        assert_eq!(home.run(&["text", name]).stdout.trim(), "Rope\t12\nPaint\t7", "{name}");
    }
    home.write("deep.html", "<div>".repeat(600) + "<script>let unseen</script>Seen.");
    assert_eq!(home.run(&["text", "deep.html"]).stdout.trim(), "Seen.");
}

#[test]
fn finding_nothing_in_a_page_points_to_its_markup() {
    let home = home_with(&[]);
    home.write("a.html", "<p>Sign in.</p><script>function validate() {}</script>");
    assert!(home.run(&["run", "Where is validate?", "a.html"]).stdout.contains("`raw`"));
    assert!(!home.run(&["run", "Where do I sign?", "a.html"]).stdout.contains("`raw`"));
}
