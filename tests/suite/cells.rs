//! A table's cells reach the worker, and the disk again, in their columns and with their values.

use delegate_tests::Home;
use delegate_tests::tables::{FORMATS, rows_of, separated, xlsx};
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
}
