use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

fn with_records<T>(name: &str, text: &str, use_them: impl FnOnce(Records) -> T) -> Result<T> {
    Records::of(name, text, &[read_text(name, text)?], None).map(use_them)
}

fn cells(text: &str) -> Vec<Vec<String>> {
    let owned = |row: &Row| row.values(text).into_iter().map(str::to_owned).collect();
    let cells =
        with_records("a.csv", text, |records| [records.header].into_iter().chain(records.data()).map(owned).collect());
    cells.unwrap_or_else(|error| panic!("{text:?}: {error:?}"))
}

#[test]
fn tables_as_people_save_them_give_the_same_rows() {
    let clean = cells("id,text,price\n1,\"Slow, but fine\",\"1,5\"\n2,很好,\"2,5\"\n");
    assert_eq!(clean[1], ["1", "Slow, but fine", "1,5"]);
    for text in [
        "id;text;price\r\n1;Slow, but fine;1,5\r\n2;很好;2,5\r\n",
        "id\ttext\tprice\n1\tSlow, but fine\t1,5\n2\t很好\t2,5",
        "id|text|price\n\n1|Slow, but fine|1,5\n||\n2|很好|2,5\n\n",
        "```csv\nid;text;price\n;;EUR\n1;Slow, but fine;1,5\n2;很好;2,5\nTotal;;4\n```\n",
        "sep=;\nid;text;price\n1;Slow, but fine;1,5\n2;很好;2,5\n",
        "Feedback, March\n\nid;text;price\n1;Slow, but fine;1,5\n2;很好;2,5\n",
        "Feedback;;\nExported;2026-03-03;\nid;text;price\n1;Slow, but fine;1,5\nid;text;price\n2;很好;2,5\n",
        "id;text;price;\n1;Slow, but fine;1,5;\n2;很好;2,5;\n",
    ] {
        assert_eq!(cells(text), clean, "{text}");
    }
    assert_eq!(
        cells("comment\nGood, fast\n\"Bad, slow\"\nFine, I guess\n"),
        [["comment"], ["Good, fast"], ["Bad, slow"], ["Fine, I guess"]]
    );
    assert_eq!(cells(",text\n0,a\n1,b\n")[0], ["", "text"]);
}

#[test]
fn rows_know_their_lines() {
    let lines = |records: Records| records.data().map(|row| (row.line, row.end_line)).collect::<Vec<_>>();
    assert_eq!(
        with_records("a.csv", "id,text\r\n\r\n1,\"two\r\nlines\"\r\n\r\n2,x\r\n", lines).unwrap(),
        [(3, 4), (6, 6)]
    );
}

#[test]
fn an_ambiguous_table_gets_its_cause() {
    for (name, text, cause) in [
        ("a.csv", "id,text\n1,\"open\n2,b\n3,c\n", "quotation mark in line 2"),
        ("a.csv", "id,text\n1,\"open\n2,a 5\" nail\n3,c\n", "quotation mark in line 2"),
        ("a.csv", "id,text\n1,a\n2,slow, but fine\n3,c\n4,d\n", "line 3 has 3 cells"),
        ("a.csv", "1,a\n2,b\n", "line 1 holds data"),
        ("a.csv", "a,b;c\nd,e;f\n", "',' or by ';'"),
        ("a.csv", "Feedback\n\ncomment\ngood\nbad\n", "header or a title"),
        ("a.csv", "id,text\n", "no row under"),
        ("a.jsonl", "{\"a\":1}\n{\"a\":\n", "line 2 is not JSON"),
    ] {
        let message = format!("{:?}", with_records(name, text, |_| ()).unwrap_err());
        assert!(message.contains(cause), "{text:?}: {message}");
    }
}

fn written(name: &str, text: &str, values: &[Option<&Value>], out: &str) -> String {
    let saved = with_records(name, text, |records| {
        let values = records.data().zip(values).filter_map(|(row, value)| Some((row.line, (*value)?.clone())));
        with_values(&records, values, "label", super::write::Target { name: out, is_own_file: false })
    });
    String::from_utf8(saved.unwrap().unwrap().bytes).unwrap()
}

#[test]
fn a_written_table_runs_no_formula_and_keeps_numbers_and_chinese() {
    let text = "text,label,sum\n=1+1,old,-5.5\n很好,,-2+3\n";
    assert_eq!(
        written("a.csv", text, &[Some(&json!("@SUM(A1)")), None], "b.csv"),
        "\u{FEFF}text,label,sum,label_2\r\n'=1+1,old,-5.5,'@SUM(A1)\r\n很好,,'-2+3,\r\n"
    );
    let record = "{\"id\": 123456789012345678901234, \"text\": \"a\"}\n";
    assert_eq!(
        written("a.jsonl", record, &[Some(&json!({"mood": "calm"}))], "b.jsonl"),
        "{\"id\": 123456789012345678901234, \"text\": \"a\",\"mood\":\"calm\"}\n"
    );
}

#[test]
fn the_users_values_are_written_exactly() {
    let bug = json!("bug");
    for (name, text, out, expected) in [
        (
            "a.csv",
            "id,note,note,\n7,a,b,c\n",
            "b.jsonl",
            r#"{"id":"7","note":"a","note_2":"b","column_4":"c","label":"bug"}"#,
        ),
        (
            "a.jsonl",
            r#"{"id": 12345678901234567890123, "at": 1.50}"#,
            "b.csv",
            "id,at,label\r\n12345678901234567890123,1.50,bug",
        ),
        ("a.tsv", "id\ttext\n7\t\"Great\" product\n", "b.csv", "id,text,label\r\n7,\"\"\"Great\"\" product\",bug"),
        (
            "a.csv",
            "Feedback\n\nid,text,by\n7, a ,@ines\n",
            "a.csv",
            "Feedback\r\n\r\nid,text,by,label\r\n7, a ,@ines,bug",
        ),
    ] {
        assert_eq!(written(name, text, &[Some(&bug)], out).trim_end(), expected);
    }
}

#[test]
fn a_merged_cell_comes_again_in_each_row_that_it_covers() {
    let mut grid = Grid::default();
    [("North", 1, 2), ("Oslo", 1, 1), ("wide", 2, 2)]
        .into_iter()
        .for_each(|(text, columns, rows)| grid.push(text, columns, rows));
    grid.end_row();
    grid.push("Bergen", 1, 1);
    assert_eq!(grid.end_row(), [("North", 0..1, true), ("Bergen", 1..2, false), ("wide", 2..4, true)]);
    assert_eq!(grid.end_row(), []);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(19), ..ProptestConfig::default() })]

    #[test]
    fn any_cells_are_read_back(rows in prop::collection::vec(["[a-c][a-c ,;|\"\n中]{0,8}[a-c]", "[a-c][a-c,;\t\"]{0,8}"], 1..12), separator in prop::sample::select(&b",;\t|"[..])) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["id", "text", "note"]).unwrap();
        rows.iter().for_each(|[text, note]| writer.write_record(["7", text, note]).unwrap());
        let read = cells(&String::from_utf8(writer.into_inner().unwrap()).unwrap());
        prop_assert_eq!(read[1..].iter().map(|row| [row[1].clone(), row[2].clone()]).collect::<Vec<_>>(), rows);
    }
}
