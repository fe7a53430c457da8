//! What comes first in a whole repository, where guides, changelogs and tests share the words of the code.
#![cfg(test)]

use delegate_search::excerpts::{self, Order};
use delegate_search::{Query, Tally, Text, rank};

const TITLE: &str = "The upload hangs when the server closes the connection early";
const BODY: &str = "I expected an error. I ran the example and added a test, following the steps in the guide.
It happens on Linux with the latest version, installed from the package index, whenever a large file is sent.";

const UPLOAD: &str = "def upload(connection, file):
    # The server may close the connection at any time.
    while file.has_more():
        connection.send(file.read())
";

const GUIDE: &str = "# Guide

Install the latest version from the package index, on Linux or elsewhere.
An upload needs a server.
";

fn repository() -> Vec<(String, String)> {
    let release = |minor| format!("## 1.{minor}.0\n\n- An upload no longer hangs when a connection is slow.\n\n");
    let mut files = vec![
        ("CHANGES.md".to_owned(), (1..5).map(release).collect()),
        ("docs/guide.md".to_owned(), GUIDE.to_owned()),
        ("docs/upload.svg".to_owned(), "<svg><title>Upload to a server</title></svg>".to_owned()),
        ("tests/transfer.py".to_owned(), UPLOAD.repeat(3)),
        ("src/transfer.py".to_owned(), UPLOAD.to_owned()),
    ];
    files.extend((0..8).map(|number| (format!("src/part{number}.py"), "def other():\n    pass\n".to_owned())));
    files
}

/// The files of the excerpts, each once. As in a task, the excerpts are taken from ranked passages.
fn shown(question: &str, phrases: &[&str], files: &[(String, String)]) -> Vec<String> {
    let query = Query::new(question, phrases);
    let tallies: Vec<_> = files.iter().map(|(name, text)| Tally::new(&query, Text::new(name, text))).collect();
    let ranked = rank(&query, &tallies, 50).into_iter();
    let passages: Vec<_> =
        ranked.map(|best| Text::new(&files[best.source].0, &files[best.source].1[best.range])).collect();
    let mut names = Vec::new();
    for excerpt in excerpts::best(&query, &passages, Order::BestFirst, 4_000) {
        let name = passages[excerpt.source].name.to_owned();
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

#[test]
fn the_code_of_a_bug_report_comes_first() {
    assert_eq!(shown(&format!("{TITLE}\n\n{BODY}"), &[], &repository())[0], "src/transfer.py");
}

#[test]
fn a_sentence_as_a_phrase_keeps_the_code_first() {
    assert_eq!(shown(&format!("{TITLE}\n\n{BODY}"), &[TITLE], &repository())[0], "src/transfer.py");
    assert_eq!(shown(TITLE, &[TITLE], &repository()), shown(TITLE, &[], &repository()));
}

#[test]
fn a_question_about_the_documents_finds_them() {
    assert_eq!(shown("How do I install it on Linux?", &[], &repository())[0], "docs/guide.md");
    assert_eq!(shown("What changed in 1.3.0?", &[], &repository())[0], "CHANGES.md");
}

#[test]
fn a_long_question_that_asks_for_the_docs_finds_them() {
    let mut files = repository();
    files.extend((0..4).map(|number| (format!("docs/part{number}.md"), "# Other\n".to_owned())));
    let question = "which server an upload needs, and whether a large file may be sent over a slow connection, \
        through a company's proxy, or after the laptop wakes from sleep with an expired certificate";
    let place_of_the_guide = |opening: &str| {
        let names = shown(&format!("{opening} {question}"), &[], &files);
        names.iter().position(|name| name == "docs/guide.md").unwrap_or(names.len())
    };
    assert!(place_of_the_guide("Find in the docs") < place_of_the_guide("Find"));
}

#[test]
fn a_report_shows_more_than_its_best_file_where_all_is_read() {
    let sources = [
        Text::new("upload.py", UPLOAD),
        Text::new("pool.py", "def reuse(idle):\n    return idle.connection\n"),
        Text::new("other.py", "def other():\n    pass\n"),
    ];
    let query = Query::new(&format!("{TITLE}\n\n{BODY}"), &[""; 0]);
    let shown = excerpts::best(&query, &sources, Order::Any, 4_000);
    assert_eq!(shown.iter().map(|excerpt| excerpt.source).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn a_stack_frame_picks_among_files_that_look_alike() {
    let files = ["a/http/send.py", "b/ftp/send.py"].map(|name| (name.to_owned(), UPLOAD.to_owned()));
    for frame in ["/usr/lib/ftp/send.py:3", r"C:\lib\ftp\send.py:3"] {
        assert_eq!(shown(&format!("An http upload hangs\nat {frame}"), &[], &files)[0], "b/ftp/send.py");
    }
}

#[test]
fn a_long_trace_leaves_room_for_the_title() {
    let trace: String = (0..300).map(|number| format!("at frame_{number}\n")).collect();
    assert_eq!(shown(&format!("Find the cause of this:\n{TITLE}\n{trace}"), &[], &repository())[0], "src/transfer.py");
}

#[test]
fn translations_of_a_guide_do_not_crowd_out_the_code() {
    let mut files = repository();
    let guide = "# Server\n\nThe server closes a connection.\n";
    files.extend(
        ["de", "es", "fr", "ja", "ko", "zh"].map(|language| (format!("{language}/server.md"), guide.to_owned())),
    );
    assert!(shown("server connection", &[], &files)[..5].contains(&"src/transfer.py".to_owned()));
}
