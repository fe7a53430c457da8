//! An answer that can be acted on unread: citations, marks, what quotes stand under, and context on request.

use delegate_backend_mock::Mock;
use delegate_core::{Code, Draft, Kind, Outcome, OutcomeStatus, QuoteState, report};
use serde_json::json;

use crate::home;
use crate::library::{Rig, filler, model, recorder};

fn quoting(answer: &str, quotes: &[&str]) -> Mock {
    let draft = quotes.iter().fold(Draft::answer(answer), |draft, quote| draft.cite("a.md", *quote));
    Mock::answering(move |_| Ok(draft.clone()))
}

async fn answered(source: &str, answer: &str, quotes: &[&str]) -> Outcome {
    let rig = Rig::new(quoting(answer, quotes));
    rig.write("a.md", source);
    rig.ask("a.md").await.unwrap()
}

#[tokio::test]
async fn citations_follow_their_quotes_and_unsupported_sentences_are_marked() {
    let source = "# Lease\n## 4 Rent\nThe rent is 400 euros.\nIt fell by forty cents at 08:39:59.\n";
    let answer =
        "Pets are fine [1]. Rent is ten euros [2][4]. It fell 40 cents [3]. There were 59 changes. See a.md:3.";
    let outcome = answered(source, answer, &["Pets are fine", "rent is 400", "fell by forty", "400 euros"]).await;
    let expected = "Pets are fine [unverified]. Rent is ten euros [1] [not in the quotes: ten]. It fell 40 cents [2]. \
                    There were 59 changes [not in the quotes: 59]. See a.md:3.";
    assert_eq!((&*outcome.answer, outcome.status), (expected, OutcomeStatus::Complete));
    assert_eq!(outcome.unsupported, ["ten", "59"]);
    let entries = "a.md:3 [1] (under Lease > 4 Rent) The rent is 400 euros.\n\
                   :4 [2] (under Lease > 4 Rent) It fell by forty cents at 08:39:59.\n";
    assert!(report::outcome(&outcome, 4_000, None).contains(entries));
}

#[tokio::test]
async fn every_quote_of_struck_text_says_so() {
    let source = "# Terms\n~~Refunds are allowed. Returns are free. Call us.~~\n";
    let outcome = answered(source, "Both are [1][2].", &["Refunds are allowed", "Returns are free"]).await;
    assert_eq!(outcome.evidence[1].under.as_deref(), Some("Terms > struck out"));
    assert!(report::outcome(&outcome, 4_000, None).contains("[2] (struck out; under Terms) Returns are free.\n"));
}

#[tokio::test]
async fn the_last_row_of_a_long_table_has_its_unit_and_years() {
    let rows = "| Other | 1 | 2 |\n".repeat(500);
    let source = format!(
        "(in thousands)\n\n| | Year | |\n|-|-|-|\n| | 2019 | 2018 |\n{rows}| Acme Inc. Result | $(546) | $800 |\n"
    );
    let answer = "It lost $546,000 in 2019 [1]. It made €800,000 in 2018 [1]. That is a profit of 546 [1].";
    let outcome = answered(&source, answer, &["Acme Inc"]).await;
    assert_eq!(outcome.evidence[0].under.as_deref(), Some("(in thousands) > | | Year | | > | | 2019 | 2018 |"));
    assert_eq!(outcome.unsupported, ["€800,000", "546"]);
}

#[tokio::test]
async fn a_quote_of_a_piped_diff_is_its_line_in_the_changed_file() {
    let diff =
        "--- a/src/a.py\n+++ b/src/a.py\n@@ -42 +42 @@ def load():\n-    wait(5)  # Slow. Not safe\n+    wait(9)\n";
    let draft = Draft::answer("It waited 5 at src/a.py:42 [1].").cite("text", "Not safe");
    let rig = Rig::new(Mock::answering(move |_| Ok(draft.clone())));
    let outcome = rig.delegate.run(&delegate_core::Task::new(Kind::Extract, "What changed?").text(diff)).await.unwrap();
    let entry = "text:4 [1] (removed; under src/a.py:42 > def load) -    wait(5)  # Slow. Not safe\n";
    assert!(report::outcome(&outcome, 4_000, None).contains(entry), "{outcome:?}");
    assert_eq!(outcome.unsupported, [""; 0]);
}

#[tokio::test]
async fn a_cues_number_supports_no_figure() {
    let source = "6\n00:00:01,000 --> 00:00:02,000\nWe ship\n\n7\n00:00:02,000 --> 00:00:03,000\nnine crates.\n";
    assert_eq!(answered(source, "They ship 7 crates [1].", &["We ship nine crates"]).await.unsupported, ["7"]);
}

#[tokio::test]
async fn a_dry_run_of_many_sources_keeps_to_its_totals() {
    let rig = Rig::new(quoting("", &[]));
    for (files, named) in [(10, 10), (11, 0)] {
        (0..files).for_each(|file| _ = rig.write(&format!("{file}.md"), format!("Text {file}.")));
        let run = rig.delegate.dry_run(&rig.task(Kind::Extract, ".")).await.unwrap();
        assert_eq!((run.files.len(), report::dry_run(&run, report::WHOLE).matches("Source: ").count()), (files, named));
    }
}

#[tokio::test]
async fn a_figure_must_be_in_the_quote_that_its_sentence_cites() {
    let (source, quotes) = ("The rent is 400 euros.\nThe flat has 17 windows.\n", ["rent is 400", "has 17 windows"]);
    let outcome = answered(source, "The rent is 17 euros [1]. It has 17 windows [2].", &quotes).await;
    assert_eq!(outcome.answer, "The rent is 17 euros [1] [only in another quote: 17]. It has 17 windows [2].");
    for right in [
        "It costs 400 euros [1] and has 17 windows [2].",
        "It costs 400 euros. [1] It has 17 windows. [2]",
        "[1] It costs 400 euros. [2] It has 17 windows.",
        "It has 17 windows. It costs 400 euros [1].",
        "租金为400欧元[1]。有17扇窗[2]。",
    ] {
        assert_eq!(answered(source, right, &quotes).await.answer, right);
    }
}

#[tokio::test]
async fn a_heading_and_a_tables_unit_support_figures() {
    let source = "## 1.45.0\n(in millions)\n\n| | 2018 | 2017 |\n|---|---|---|\n| Purchases | (1,577) | (1,373) |\n";
    let outcome = answered(source, "In 1.45.0, $1,577 million in 2018, on line 6.", &["Purchases (1,577)"]).await;
    assert_eq!(outcome.unsupported, [""; 0]);
}

#[tokio::test]
async fn a_merge_numbers_its_own_quotes_and_drops_caveats_about_parts() {
    let chat = model(|sources, rest| {
        let cite = |quote: &str| json!({ "source": "a.md", "quote": quote });
        if rest.contains("Combine the findings") {
            let evidence = [cite("invented"), cite("moved to May"), cite("is in March")];
            return json!({ "answer": "May [2], not March [3].", "evidence": evidence, "uncertainties": ["No year is given."] }).to_string();
        }
        let quote = ["is in March", "moved to May"].into_iter().find(|quote| sources[0].1.contains(quote));
        let evidence = Vec::from_iter(quote.map(cite));
        json!({ "answer": quote.map(|quote| format!("It {quote} [1].")), "evidence": evidence, "uncertainties": ["I saw little."] }).to_string()
    });
    let rig = Rig::with(chat, |settings| (settings.part_chars, settings.search_calls) = (4_000, 1));
    rig.write("a.md", format!("The launch is in March.\n{}It moved to May.\n", filler(0..120)));
    let outcome = rig.ask("a.md").await.unwrap();
    assert_eq!((&*outcome.answer, &*outcome.evidence[0].quote), ("May [1], not March [2].", "It moved to May."));
    assert_eq!(outcome.uncertainties, ["No year is given."]);
}

#[tokio::test]
async fn a_range_sends_only_its_lines_and_keeps_their_numbers() {
    let rig = Rig::with(quoting("Yes.", &["entry 161 records"]), |settings| settings.max_input_chars = 5_000);
    rig.write("a.md", format!("# Depot\n{}", filler(2..900)));
    let outcome = rig.ask("a.md:160-170").await.unwrap();
    assert_eq!((outcome.evidence[0].line, outcome.evidence[0].under.as_deref()), (161, Some("Depot")));
    let stored = rig.delegate.result(outcome.id.as_ref().unwrap()).unwrap();
    assert!(!rig.delegate.source(&stored, "a.md").unwrap().changed);
    for bad in ["a.md:901-910", "a.md:9-3", "a.md:0", "a.md:p.2", ".:1-2"] {
        assert_eq!(rig.ask(bad).await.unwrap_err().code, Code::InvalidArgument, "{bad}");
    }

    let (worker, seen) = recorder();
    let rig = Rig::new(worker);
    rig.write("a.md", "one\r\ntwo\r\nthree\r\nfour\r\nfive");
    rig.delegate.run(&rig.task(Kind::Extract, "a.md:4-99").file("a.md:2")).await.unwrap();
    assert_eq!(seen.lock().unwrap().pop().unwrap(), "two\nfour\nfive");
    if cfg!(unix) {
        rig.write("a.md:2", "its own text");
        rig.ask("a.md:2").await.unwrap();
        assert_eq!(seen.lock().unwrap().pop().unwrap(), "its own text");
    }
}

#[tokio::test]
async fn a_stored_quote_is_found_again_or_said_to_have_changed() {
    use QuoteState::{Changed, Moved, Same};
    for (before, quote, after, expected) in [
        ("Deposit: 500\n", "Deposit: 500", "Deposit: 5000\n", (Changed, 1, 0)),
        ("可以退款。", "可以退款", "不可以退款。", (Changed, 1, 0)),
        ("We ship on Friday.", "We ship", "New.\n\nAlso new. We ship\non Friday.", (Moved, 3, 10)),
        (
            "One.\nIt is paid.\nTwo.\nIt is paid.\n",
            "It is paid",
            "One.\nIt is due.\nTwo.\nIt is paid.\n",
            (Changed, 2, 0),
        ),
        (
            "One.\nIt is paid.\nTwo.\nIt is paid.\n",
            "It is paid",
            "A.\nB.\nOne.\nIt is paid.\nTwo.\nIt is paid.\n",
            (Moved, 4, 0),
        ),
        (
            "Not Approved. Später. Approved. End.",
            "Approved.",
            "Not Approved. Später. Approved. End.\nMore.",
            (Same, 1, 22),
        ),
    ] {
        let rig = Rig::new(quoting("Yes.", &[quote]));
        rig.write("a.md", before);
        let stored = rig.delegate.result(&rig.ask("a.md").await.unwrap().id.unwrap()).unwrap();
        rig.write("a.md", after);
        let now = rig.delegate.source(&stored, "a.md").unwrap().quotes.remove(0);
        assert_eq!((now.state, now.line, now.column), expected, "{after}");
    }
}

#[tokio::test]
async fn only_rewrapping_and_spaces_leave_a_quote_unchanged() {
    use QuoteState::{Changed, Same};
    for (name, quote, before, after, expected) in [
        ("a.py", "verify", "verify = True\n", "# verify = True\n", Changed),
        ("a.py", "limit", "limit = MAX\n", "limit = max\n", Changed),
        ("a.py", "a = 1\nb = 2", "a = 1\nb = 2\n", "a = 1\n# b = 2\n", Changed),
        ("a.md", "Refunds", "Refunds take a week.\n", "~~Refunds take a week.~~\n", Changed),
        ("a.md", "Refunds", "Hi. Refunds are due. Bye.\n", "~~Hi. Refunds are due. Bye.~~\n", Changed),
        ("a.md", "Pay at", "Pay at [us](https://a.example).\n", "Pay at [us](https://b.example).\n", Changed),
        ("a.md", "cap", "The cap is 5 MB.\n", "The cap is 5 Mb.\n", Changed),
        ("a.tsv", "ann", "ann\t500\t\n", "ann\t\t500\n", Changed),
        ("a.tsv", "500", "\t500\t\n", "\t\t500\n", Changed),
        ("a.py", "limit", "limit = MAX\n", "limit   = MAX\n", Same),
        ("a.rs", "We sail", "// We sail at\n// dawn today.\n", "// We sail\n// at dawn today.\n", Same),
        ("a.md", "We sail", "We sail at dawn.\n", "We  sail\nat dawn.\n", Same),
        ("a.md", "合同", "合同将于三月终止。\n", "合同将于\n三月终止。\n", Same),
    ] {
        let rig = Rig::new(Mock::answering(move |_| Ok(Draft::answer("Yes.").cite(name, quote))));
        rig.write(name, before);
        let mut stored = rig.delegate.result(&rig.ask(name).await.unwrap().id.unwrap()).unwrap();
        rig.write(name, after);
        assert_eq!(rig.delegate.source(&stored, name).unwrap().quotes[0].state, expected, "{after}");
        // As release 0.1.0 stored it.
        stored.origin.anchors.clear();
        assert_eq!(rig.delegate.source(&stored, name).unwrap().quotes[0].state, expected, "no anchor: {after}");
    }
}

#[tokio::test]
async fn a_quote_means_its_whole_sentence_first_and_then_the_other_occurrences() {
    let source = "Not Approved. It was read again. Approved.\n";
    assert_eq!(answered(source, "Yes.", &["Approved."]).await.evidence[0].quote, "Approved.");
    assert_eq!(answered(source, "Yes.", &["Approved.", "Approved."]).await.evidence[1].quote, "Not Approved.");
}

#[test]
fn the_text_round_a_quote_comes_on_request_and_kind_is_optional() {
    let home = home();
    home.script(
        "",
        json!([{ "reply": { "answer": "No [1].", "evidence": [{ "source": "a.txt", "quote": "have to do it" }] } }]),
    );
    home.write("a.txt", "Ann: Shall we add a battery?\nBo: Hm. I don't think we have to do it.\nAnn: Fine.\n");
    let mut client = home.mcp();
    let reply = client.call("delegate", json!({ "instruction": "Battery?", "risk": "low", "files": ["a.txt"] })).text;
    assert!(reply.contains("a.txt:2 [1] (under Bo) I don't think"), "{reply}");
    let id = reply.split(['(', ',']).nth(1).unwrap();
    let expected = "Quote 1 is at a.txt:2 (under Bo):\n1| Ann: Shall we add a battery?\n\
                    2* Bo: Hm. I don't think we have to do it.\n3| Ann: Fine.\n";
    assert_eq!(client.call("read_result", json!({ "artifact": id, "quote": 1 })).text, expected);
    assert_eq!(home.json(0, &["result", id, "--quote", "1"])["quote"]["state"], "same");
    assert_eq!(home.run(&["text", "a.txt:3"]).stdout, "Ann: Fine.\n");
    assert!(client.call("read_result", json!({ "artifact": id, "quote": 2 })).text.contains("has 1 quote"));
}

#[test]
fn a_rewritten_range_never_replaces_its_whole_file() {
    let home = home();
    let (text, arguments) =
        ("First.\n\nSecond.\n", ["run", "--kind", "rewrite", "Shorten", "a.md:3", "--out", "a.md", "--force"]);
    let path = home.script("", json!([])).write("a.md", text);
    assert_eq!(home.json(3, &arguments)["code"], "source_changed");
    assert_eq!(std::fs::read_to_string(path).unwrap(), text);
}
