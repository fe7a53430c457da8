//! What workers get wrong is repaired, or named with the source's text left in place.

use delegate_backend_mock::{Mock, Step};
use delegate_core::{Code, Delegate, Draft, Kind, OutcomeStatus, Task};
use proptest::prelude::*;

use super::{capitals, run, translate, writer};
use crate::library::{Rig, block_on, seeded};
use crate::parts::awkward_text;

const SENTENCE: &str = "The depot shipped 4750 crates in spring, as {1}the guide{/1} says. Each one was weighed twice \
                        before it left. Nobody has reported any damage so far.";

fn page() -> String {
    let sentence = SENTENCE.replace("{1}", "[").replace("{/1}", "](mcp.md)");
    format!("# Report\n\n{sentence}\n\n```sh\nship --all\n```\n\n| Name |\n|---|\n| The last row |\n")
}

fn page_in_capitals() -> String {
    capitals(&page()).replace("MCP.MD", "mcp.md").replace("SH\nSHIP --ALL", "sh\nship --all")
}

type Fault = fn(String) -> String;

/// The name of a check, and what a worker does to the right text of [`SENTENCE`] to fail it.
const FAULTS: [(&str, Fault); 9] = [
    ("segments", |_| String::new()),
    ("numbers", |text| text.replace("4750", "475")),
    ("placeholders", |text| text.replace("{1}", "").replace("{/1}", "")),
    ("placeholders", |text| text + " {{数量}}"),
    ("echo", |_| SENTENCE.to_owned()),
    ("loop", |text| text + &" AND THAT IS ALL THERE IS.".repeat(80)),
    ("apology", |_| "抱歉，我无法处理该内容。".to_owned()),
    ("chatter", |text| format!("Sure! Here is the translation: {text}")),
    ("length", |text| text[..text.find(". ").unwrap()].to_owned()),
];

fn with_fault(text: &str, fault: Fault) -> String {
    capitals(text).replace(&capitals(SENTENCE), &fault(capitals(SENTENCE)))
}

#[tokio::test]
async fn a_fault_gets_a_repair_for_its_segment_alone() {
    for (check, fault) in FAULTS {
        let (mock, calls) =
            writer(move |text, is_repair| if is_repair { capitals(text) } else { with_fault(text, fault) });
        let rig = Rig::new(mock);
        rig.write("a.md", page());
        let outcome = translate(&rig, "a.md").await;
        assert_eq!((outcome.status, outcome.answer), (OutcomeStatus::Complete, page_in_capitals()), "{check}");
        let (repair, told) = calls.lock().unwrap()[1].clone();
        assert!(repair == format!("<2>{SENTENCE}</2>") && told.contains("Segment 2: "), "{repair} {told}");
    }
}

#[tokio::test]
async fn a_fault_that_stays_is_named_and_never_cached() {
    for (check, fault) in FAULTS {
        let (mock, calls) = writer(move |text, _| with_fault(text, fault));
        let rig = Rig::new(mock);
        rig.write("a.md", page());
        let outcome = translate(&rig, "a.md").await;
        let found: Vec<_> = outcome.problems.iter().map(|it| (&*it.check, &*it.span.source, it.span.line)).collect();
        assert_eq!((outcome.status, found), (OutcomeStatus::Partial, vec![(check, "a.md", 3)]));
        assert_eq!(outcome.answer.lines().nth(2), page().lines().nth(2));
        assert!(outcome.answer.starts_with("# REPORT"));

        translate(&rig, "a.md").await;
        assert_eq!(calls.lock().unwrap()[2].0, format!("<1>{SENTENCE}</1>"));
    }
}

#[tokio::test]
async fn the_next_worker_gets_only_what_the_first_could_not_do() {
    let (first, _) = writer(|text, _| with_fault(text, FAULTS[1].1));
    let (second, calls) = writer(|text, _| capitals(text));
    let home = crate::home();
    home.write("a.md", page());
    let delegate = Delegate::builder(first).escalate_to(second).allow(home.project()).build().unwrap();
    let task = Task::new(Kind::Translate, "Into capitals").workspace(home.project()).file("a.md");
    assert_eq!(delegate.run(&task).await.unwrap().answer, page_in_capitals());
    assert_eq!(calls.lock().unwrap()[0].0, format!("<2>{SENTENCE}</2>"));
}

#[tokio::test]
async fn a_preface_a_fence_and_an_afterword_are_removed() {
    let rig =
        Rig::new(writer(|text, _| format!("Sure! Here it is:\n\n```markdown\n{}\n```\n\nEnjoy!", capitals(text))).0);
    rig.write("a.md", page());
    let outcome = translate(&rig, "a.md").await;
    assert_eq!((outcome.answer, outcome.usage.calls), (page_in_capitals(), 1));
}

#[tokio::test]
async fn sections_that_a_reply_leaves_out_are_asked_for_or_named() {
    let sections: String = (0..12).map(|at| format!("## Part {at}\n\nThe crew met on day {at}.\n\n")).collect();
    let rig = Rig::new(writer(|text, _| capitals(&text.split("\n\n").take(6).collect::<Vec<_>>().join("\n\n"))).0);
    rig.write("a.md", &sections);
    let outcome = translate(&rig, "a.md").await;
    let (done, left) = sections.split_at(sections.find("## Part 6").unwrap());
    assert_eq!((outcome.answer, outcome.problems.len()), (capitals(done) + left, 12));
}

#[tokio::test]
async fn merged_cues_cannot_move_a_timing() {
    let cues = "1\n00:00:01,000 --> 00:00:02,000\nWhere were you\n\n2\n00:00:03,000 --> 00:00:04,000\nlast night?\n\n\
                3\n00:00:05,000 --> 00:00:06,000\nAt home.\n";
    let merge = |text: &str| text.replace("</1>\n\n<2>", " ").replace("</2>", "</1>");
    let rig =
        Rig::new(writer(move |text, is_repair| capitals(&if is_repair { text.to_owned() } else { merge(text) })).0);
    rig.write("a.srt", cues);
    assert_eq!(translate(&rig, "a.srt").await.answer, capitals(cues));
}

#[tokio::test]
async fn a_large_json_file_keeps_its_keys_and_its_variables() {
    let entries = (0..300).map(|at| (format!("key_{at}"), format!("You have {{{{count}}}} notes in box {at}").into()));
    let source = format!("{:#}", serde_json::Value::Object(entries.collect()));
    let rig = Rig::new(writer(|text, _| capitals(text).replace("COUNT", "数量") + "\n}").0);
    rig.write("en.json", &source);
    let outcome = translate(&rig, "en.json").await;
    assert!(outcome.coverage.parts > 1);
    assert_eq!(outcome.answer, source.replace("You have", "YOU HAVE").replace("notes in box", "NOTES IN BOX"));
}

#[tokio::test]
async fn a_change_that_the_instruction_asks_for_is_used_and_listed() {
    let convert = |text: &str| capitals(text).replace("30 MILES", "48 KM");
    let insist = move |text: &str, is_repair| convert(text) + if is_repair { "<intended/>" } else { "" };
    for (instruction, calls) in [("Into capitals, and convert miles to km", 1), ("As our Paris office would put it", 2)]
    {
        let rig = Rig::new(writer(insist).0);
        rig.write("a.txt", "We walked 30 miles.\n");
        let outcome = run(&rig, Kind::Translate, instruction, "a.txt").await;
        assert_eq!((&*outcome.answer, outcome.usage.calls), ("WE WALKED 48 KM.\n", calls));
        assert_eq!(outcome.problems[0].message, "30 is missing; the worker's text is used");
    }
}

/// A worker that answers a repair by saying that all of its text is as it should be.
fn insisting(write: fn(&str) -> String) -> Mock {
    let insist = |text: String| text.replace(">\n\n", "><intended/>\n\n") + "<intended/>";
    writer(move |text, is_repair| if is_repair { insist(write(text)) } else { write(text) }).0
}

#[tokio::test]
async fn an_echo_does_not_pass_on_the_workers_word() {
    let rig = Rig::new(insisting(str::to_owned));
    rig.write("a.md", "The depot opens at dawn.\n");
    rig.write("en.json", r#"["Save", "Cancel", "Open", "Close", "Print"]"#);
    for (path, problems) in [("a.md", 1), ("en.json", 5), ("a.md", 1)] {
        let outcome = translate(&rig, path).await;
        assert_eq!((outcome.status, outcome.problems.len(), outcome.cached), (OutcomeStatus::Partial, problems, false));
    }
}

#[tokio::test]
async fn a_name_and_a_sentence_in_the_new_language_may_stay() {
    let rig = Rig::new(insisting(|text| text.replace("The depot opens at dawn.", "仓库在黎明时开门。")));
    rig.write("a.md", "The depot opens at dawn.\n\n每一箱货物出库之前都要称重两次。\n");
    rig.write("b.md", "# Docker\n");
    for path in ["a.md", "b.md"] {
        assert_eq!(translate(&rig, path).await.status, OutcomeStatus::Complete, "{path}");
    }
}

#[tokio::test]
async fn a_short_last_sentence_that_is_dropped_is_noticed() {
    let rig = Rig::new(writer(|text, _| capitals(&text.replace(" Call us first.", ""))).0);
    rig.write("a.md", SENTENCE.replace("{1}", "").replace("{/1}", "") + " Call us first.");
    assert_eq!(translate(&rig, "a.md").await.problems[0].message, "its last sentence seems to be missing");
}

#[tokio::test]
async fn a_bare_address_and_a_linked_message_cannot_change() {
    let rig = Rig::new(writer(|text, _| capitals(text)).0);
    rig.write("docs/a.md", "See www.example.org/a_b. Awww. Yes.");
    rig.write("docs/en.json", r#"{"a": "Press @:common.save now."}"#);
    let outputs = translate(&rig, "docs").await.outputs;
    assert_eq!(outputs[0].text, "SEE www.example.org/a_b. AWWW. YES.");
    assert_eq!(outputs[1].text, r#"{"a": "PRESS @:common.save NOW."}"#);
}

#[tokio::test]
async fn a_draft_that_apologises_or_loops_is_named_and_never_cached() {
    for (reply, checks) in [
        ("I'm sorry, but I can't help with that.".to_owned(), vec!["apology"]),
        ("total = compute(total)\nprint(total)\n".repeat(40), vec!["loop"]),
        ("raise Refusal(\"Sorry, I cannot help with that request\")".to_owned(), vec![]),
        ("    0, 0, 0, 0,\n".repeat(40), vec![]),
    ] {
        let rig = Rig::new(Mock::answering(move |_| Ok(Draft::answer(reply.clone()))));
        let task = Task::new(Kind::CodeDraft, "Write it");
        rig.delegate.run(&task).await.unwrap();
        let again = rig.delegate.run(&task).await.unwrap();
        assert_eq!(again.problems.iter().map(|problem| &*problem.check).collect::<Vec<_>>(), checks);
        assert_eq!(again.cached, checks.is_empty());
    }
}

#[tokio::test]
async fn a_rewrite_is_free_but_for_code_links_and_figures() {
    let rewritten = async |reply: &'static str| {
        let rig = Rig::new(writer(move |_, _| reply.to_owned()).0);
        rig.write("a.md", page());
        run(&rig, Kind::Rewrite, "Make it plain", "a.md").await
    };
    let outcome = rewritten("<1>- 4750 crates went out ({1}guide{/1}).\n- None broke.\n\n{2}</1>").await;
    assert_eq!(outcome.answer, "- 4750 crates went out ([guide](mcp.md)).\n- None broke.\n\n```sh\nship --all\n```\n");
    assert_eq!(outcome.status, OutcomeStatus::Complete);
    for (reply, check) in [
        ("<1>4750 crates went out ({1}guide{/1}).</1>", "placeholders"),
        ("<1>Many crates went out ({1}guide{/1}).\n\n{2}</1>", "numbers"),
        ("I'm sorry, but I can't help with that.", "apology"),
    ] {
        let outcome = rewritten(reply).await;
        assert_eq!((outcome.answer, &*outcome.problems[0].check), (page(), check));
    }
}

#[tokio::test]
async fn a_failed_call_leaves_its_lines_as_they_were_and_names_them() {
    let mock = Mock::default().then(Step::fault(Code::ReplyCut).when("Second"));
    let rig = Rig::with(mock, |settings| settings.part_chars = 100);
    let text =
        ["First", "Second", "Third"].map(|word| format!("{word} {}\n\n", "and so on ".repeat(7).trim())).concat();
    rig.write("a.md", &text);
    let outcome = translate(&rig, "a.md").await;
    let unread: Vec<_> = outcome.unread.iter().map(|gap| (&*gap.source, gap.line, gap.reason)).collect();
    assert_eq!(
        (outcome.status, &outcome.answer, unread),
        (OutcomeStatus::Partial, &text, vec![("a.md", 3, Code::ReplyCut)])
    );
}

#[tokio::test]
async fn a_file_that_does_not_parse_is_copied_and_named() {
    let rig = Rig::new(writer(|text, _| capitals(text)).0);
    rig.write("docs/a.json", "{\n\"title\": }");
    rig.write("docs/b.md", "Hello.");
    let outcome = translate(&rig, "docs").await;
    assert_eq!([&*outcome.outputs[0].text, &outcome.outputs[1].text], ["{\n\"title\": }", "HELLO."]);
    assert_eq!((&*outcome.problems[0].check, outcome.problems[0].span.line), ("syntax", 2));
}

#[tokio::test]
async fn a_short_segment_passes_only_with_its_translation() {
    let (fails, ships) = ("If the build fails, read the log.", "Ship the release on Friday.");
    for (source, reply, check) in [
        (fails, "I'm sorry, but I can't help with that request.", Some("apology")),
        (fails, "抱歉，无法翻译这段内容。", Some("apology")),
        (ships, "...", Some("chatter")),
        (ships, "[翻译内容]", Some("chatter")),
        (ships, "Ship the new release on Friday.", Some("echo")),
        ("Ship it. Then tell all the users about it.", "发布。Then tell all the users about it.", Some("echo")),
        ("Sorry, I can't help with that.", "抱歉，我无法提供帮助。", None),
        ("该接口无法处理此请求。", "The API cannot handle this request.", None),
        ("Choose the target language: French or German.", "选择翻译的目标语言：法语或德语。", None),
    ] {
        let rig = Rig::new(writer(move |_, _| format!("<1>{reply}</1>")).0);
        rig.write("a.md", source);
        let problems = translate(&rig, "a.md").await.problems;
        assert_eq!(problems.first().map(|problem| &*problem.check), check, "{reply}");
    }
}

#[tokio::test]
async fn one_text_for_unlike_segments_is_no_translation() {
    let rig = Rig::new(writer(|_, _| ["Dit kan helaas niet worden gedaan."; 3].join("\n\n")).0);
    rig.write("a.json", r#"["Open the door now", "The build has failed", "Save your work first"]"#);
    rig.write("b.json", r#"["Cannot save the file", "Could not save the file", "Unable to save the file"]"#);
    assert_eq!(translate(&rig, "a.json").await.problems.len(), 3);
    assert_eq!(translate(&rig, "b.json").await.problems, []);
}

#[tokio::test]
async fn a_catalogue_in_the_asked_language_has_only_its_gaps_filled() {
    let catalogue = |[done, fuzzy, empty]: [&str; 3]| {
        format!(
            "msgid \"\"\nmsgstr \"Language: fr\\n\"\n\nmsgid \"Locked\"\nmsgstr \"{done}\"\n\n\
             #, fuzzy\nmsgid \"Delete\"\nmsgstr \"{fuzzy}\"\n\nmsgid \"Save\"\nmsgstr \"{empty}\"\n"
        )
    };
    let rig = Rig::new(writer(|text, _| capitals(text)).0);
    rig.write("fr.po", catalogue(["Fermé", "Garder", ""]));
    for (instruction, done) in [("Into French", "Fermé"), ("From French into German", "FERMÉ")] {
        assert_eq!(run(&rig, Kind::Translate, instruction, "fr.po").await.answer, catalogue([done, "DELETE", "SAVE"]));
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_model_that_echoes_gives_back_the_source(text in awkward_text(), part_chars in 100..1_500usize, rewrites: bool) {
        let rig = Rig::with(writer(|text, _| text.to_owned()).0, |settings| {
            (settings.part_chars, settings.daily_call_limit) = (part_chars, 10_000);
        });
        rig.write("a.md", &text);
        let kind = if rewrites { Kind::Rewrite } else { Kind::Translate };
        prop_assert_eq!(block_on(run(&rig, kind, "Into French", "a.md")).answer, text);
    }

    #[test]
    fn a_model_that_mangles_even_our_tags_cannot_break_a_file(junk in "[ -~\n]{1,4}", every in 3..60usize) {
        let mangle = move |(at, c): (usize, char)| if at % every == 2 { junk.clone() } else { capitals(&c.to_string()) };
        let rig = Rig::new(writer(move |text, _| text.chars().enumerate().map(&mangle).collect()).0);
        rig.write("docs/a.json", r#"{"one": "Save <b>{{name}}</b> now", "two": ["Close it", 2]}"#);
        rig.write("docs/b.md", page());
        let outputs = block_on(translate(&rig, "docs")).outputs;
        let json: serde_json::Value = serde_json::from_str(&outputs[0].text).unwrap();
        prop_assert!(json["one"].as_str().unwrap().contains("<b>{{name}}</b>") && json["two"][1] == 2);
        prop_assert_eq!(outputs[1].text.lines().count(), page().lines().count());
        prop_assert!(outputs[1].text.contains("](mcp.md)") && outputs[1].text.contains("```sh\nship --all\n```\n\n| "));
    }
}
