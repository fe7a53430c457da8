//! A table's cells reach the worker, and the disk again, in their columns and with their values.

use delegate_tests::tables::{FORMATS, rows_of, separated, xlsx};
use delegate_tests::{Home, ModelReply, ScriptedModel};
use fastrand::Rng;
use serde_json::{Value, json};

/// Labels the rows of `file`, and gives the result and the cells of the saved table.
fn labelled(home: &Home, file: &str, out: &str) -> (Value, Vec<Vec<String>>) {
    let outcome = home.json(0, &["run", "Sort", "--labels", "one", "--rows", "--force", "--out", out, file]);
    let saved = std::fs::read(home.project().join(out)).unwrap();
    let separator = if out.ends_with("tsv") { b'\t' } else { b',' };
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(&saved[..]);
    (outcome, reader.records().map(|row| row.unwrap().iter().map(str::to_owned).collect()).collect())
}

#[test]
fn generated_tables_come_back_with_every_cell_exactly() {
    #[rustfmt::skip]
    const CELLS: &[&str] = &[
        "", "", "Rome", " padded ", "two\nlines", "a\ttab", "\"Great\" product", "5\" nail", "a, b; c", "[Comment removed]",
        "+44 20 7946 0958", "-$5", "@ines", "12345678901234567890123", "007", "1.50", "很好，谢谢", "[Hidden row]", "it's",
    ];
    let (home, mut rng) = (crate::home(), Rng::with_seed(24));
    for _ in 0..12 {
        let mut rows = if rng.bool() { rows_of("Feedback in March\n\n") } else { Vec::new() };
        let header = rows.len();
        rows.extend(rows_of("id|note|note|city\nfirst|a|b|c"));
        for number in 0..rng.usize(3..12) {
            rows.extend((rng.u8(..5) == 0).then(|| vec![String::new()]));
            let mut row: Vec<String> = (0..3).map(|_| (*rng.choice(CELLS).unwrap()).to_owned()).collect();
            row.push(format!("city {number}"));
            rows.push(row);
        }
        let mut expected = rows.clone();
        for (position, row) in expected.iter_mut().enumerate().filter(|(_, row)| row.len() > 1) {
            row.push(if position == header { "label" } else { "one" }.to_owned());
        }
        expected.retain(|row| !row.concat().is_empty());
        let files = [
            ("a.csv", separated(&rows, ',').into()),
            ("a.tsv", separated(&rows, '\t').into()),
            ("a.xlsx", xlsx(&[("S", &rows)])),
        ];
        for (name, bytes) in files {
            home.write(name, bytes);
            for out in ["out.csv", "out.tsv", name].into_iter().filter(|out| !out.ends_with("xlsx")) {
                assert_eq!(labelled(&home, name, out).1, expected, "{name} as {out}");
            }
        }
    }
}

#[test]
fn a_sheet_keeps_its_columns_its_rows_and_its_true_numbers() {
    let home = crate::home();
    let rows = rows_of("id|sum|city|kind\n#1|#1234.5678|Oslo|bug\n\n||Rome|idea\n[Comment removed]|#2|Bern|bug");
    home.write("a.xlsx", xlsx(&[("S", &rows)]));
    assert!(home.run(&["text", "a.xlsx"]).stdout.contains("1,235"));
    let (outcome, saved) = labelled(&home, "a.xlsx", "b.csv");
    assert_eq!(outcome["coverage"]["rows"], json!({ "rows": 3, "answered": 3 }));
    let expected =
        "id|sum|city|kind|label\n1|1234.5678|Oslo|bug|one\n||Rome|idea|one\n[Comment removed]|2|Bern|bug|one";
    assert_eq!(saved, rows_of(expected));
}

#[test]
fn the_reply_counts_the_cells_that_were_guarded() {
    let home = crate::home();
    home.write("a.csv", "id,text\n1,=1+1\n2,@ines\n3,@SUM(A1)\n");
    let reply = home.run(&["run", "Sort", "--labels", "one", "--rows", "--out", "b.csv", "a.csv"]).stdout;
    assert!(reply.contains("A leading ' was added to 2 cells"), "{reply}");
}

#[test]
fn each_row_that_a_merged_cell_covers_has_its_value() {
    let (home, rows) = (crate::home(), rows_of("Region|City\nNorth|Oslo\n^|Bergen\nSouth|Rome"));
    for (name, write) in FORMATS.iter().filter(|(name, _)| ["a.xlsx", "a.docx", "a.pptx", "a.html"].contains(name)) {
        home.write(name, write(&rows));
        let text = home.run(&["text", name]).stdout;
        assert!(text.contains("North\tOslo\nNorth\tBergen\nSouth\tRome\n"), "{name}: {text}");
    }
    assert_eq!(labelled(&home, "a.xlsx", "b.csv").1[2], ["North", "Bergen", "one"]);
}

#[test]
fn a_hidden_sheet_is_named_as_unread() {
    let home = crate::home();
    home.configure("excerpt", "");
    home.write("a.xlsx", xlsx(&[("Plan", &rows_of("Item|Cost\nRope|12")), ("_Pay", &rows_of("Ann|bonus"))]));
    for search in [&[][..], &["--search", "bonus"]] {
        let outcome = home.run(&[&["--json", "run", "Who gets a bonus?", "a.xlsx"], search].concat()).json();
        let unread = &outcome["unread"][0];
        assert_eq!(
            (&outcome["status"], &unread["reason"], &unread["place"]),
            (&json!("partial"), &json!("hidden_sheet"), &json!("_Pay"))
        );
    }
    assert_eq!(home.json(0, &["run", "What does rope cost?", "a.xlsx:Plan"])["unread"], json!([]));
    let refused = home.json(3, &["run", "Who is paid?", "a.xlsx:_Pay!"]);
    assert!(refused["message"].as_str().unwrap().contains("is hidden"), "{refused}");
}

fn answering(reply: fn(&str) -> Option<Value>) -> (Home, ScriptedModel) {
    let model = ScriptedModel::start(move |request| match reply(&request.prompt()) {
        Some(rows) => ModelReply::text(json!({ "rows": rows }).to_string()),
        None => ModelReply::text(""),
    });
    let home = crate::home();
    home.configure("m", &format!("[workers.m]\ntype = 'openai'\nmodel = 'm'\nbase_url = '{}'", model.base_url()));
    (home, model)
}

fn saved(home: &Home, name: &str) -> Vec<u8> {
    std::fs::read(home.project().join(name)).unwrap()
}

#[test]
fn rows_that_the_worker_numbered_from_zero_are_all_asked_again() {
    let (home, _model) = answering(|prompt| match prompt.contains("discarded") {
        false => Some(json!({ "0": "b", "1": "a" })),
        true => Some(json!({ "1": "b", "2": "a" })),
    });
    home.write("a.csv", "id,note\n1,x\n2,y\n");
    home.json(0, &["run", "Sort", "--labels", "a,b", "--rows", "--out", "o.csv", "a.csv"]);
    assert_eq!(saved(&home, "o.csv"), b"id,note,label\r\n1,x,b\r\n2,y,a\r\n");
}

#[test]
fn a_masked_cell_that_the_worker_copies_is_saved_with_its_secret() {
    let (home, _model) = answering(|prompt| {
        let mask = delegate_core::masks_in(prompt).next()?;
        Some(json!({ "1": prompt[mask] }))
    });
    home.write("a.csv", "id,password\n1,Xk9Lm2pQr7z\n");
    home.write("s.json", r#"{"type": "string"}"#);
    home.json(0, &["run", "Copy", "--schema", "s.json", "--rows", "--out", "o.csv", "a.csv"]);
    assert_eq!(saved(&home, "o.csv"), b"id,password,value\r\n1,Xk9Lm2pQr7z,Xk9Lm2pQr7z\r\n");
}

#[test]
fn a_failed_call_or_a_bad_name_leaves_the_earlier_table_alone() {
    let (home, model) = answering(|prompt| prompt.contains("[1] ").then(|| json!({ "1": "a" })));
    home.write("a.csv", "id,note\n1,x\n2,y\n".to_owned() + &(3..200).map(|id| format!("{id},z\n")).collect::<String>());
    home.write("o.csv", "earlier");
    let onto = |out| home.run(&["run", "Sort", "--labels", "a", "--rows", "--force", "--out", out, "a.csv"]);
    assert!(onto("o.xlsx").code == 3 && model.requests().is_empty());
    assert!(onto("o.csv").code == 4 && saved(&home, "o.csv") == b"earlier");
}

#[test]
fn a_table_that_is_saved_onto_itself_keeps_its_form() {
    let home = crate::home();
    home.write("a.txt", b"id\tnote\n1\tcaf\xE9\n");
    let arguments = ["run", "Sort", "--labels", "one", "--rows", "--encoding", "latin1", "--force", "--out", "a.txt"];
    home.json(0, &[&arguments[..], &["a.txt"]].concat());
    assert_eq!(saved(&home, "a.txt"), b"id\tnote\tlabel\n1\tcaf\xE9\tone\n");
}

#[test]
fn a_table_whose_header_or_rows_are_in_doubt_is_refused() {
    let home = crate::home();
    for (name, text, why) in [
        ("a.csv", "Name,Comment,,\nAnn,good,x,y\nBob,bad,z,w\n", "line 1 or line 2"),
        ("a.csv", "Southborough,MA,9686\nNorthbridge,MA,14061\n", "line 1 holds data"),
        ("a.tsv", "id\tnote\n1\t\"Great\n2\tok\n3\tdisk 5\"\n4\tx\n", "lines 2 to 4"),
        ("a.md", "Our suppliers\nAnn\nBob\n", "page of text"),
    ] {
        home.write(name, text);
        let refused = home.json(3, &["run", "Sort", "--labels", "one", "--rows", name]);
        assert!(refused["message"].as_str().unwrap().contains(why), "{refused}");
    }
    home.write("a.csv", "Account,Ann Lee,\nid,text,n\n1,crash,2\n");
    assert_eq!(labelled(&home, "a.csv", "o.csv").1[1..], rows_of("id|text|n|label\n1|crash|2|one"));
    home.write("a.csv", "# exported 2024, by Bob\nid,note\n1,x\n");
    assert_eq!(labelled(&home, "a.csv", "o.csv").1[1..], rows_of("id|note|label\n1|x|one"));
}
