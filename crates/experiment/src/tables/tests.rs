use std::fs;

use super::*;

const HEADER: &str =
    "task_id,arm,task_type,route_status,lead_input_tokens,lead_output_tokens,quality_score,critical_error,cache_hit";

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<RunRow>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    runs::read(file.path()).map(|tables| tables.runs).map_err(|error| error.message)
}

#[test]
fn a_table_from_any_spreadsheet_reads_like_a_clean_one() {
    let clean =
        read(format!("{HEADER}\n甲,A,x,completed,120000,1500,87.5,false,\n甲,B,x,failed,1200300,,0,true,false\n"));
    assert_eq!(clean.as_ref().unwrap()[0].lead_tokens(), Some(121_500));
    let german = format!(
        "\u{FEFF}sep=;\r\nResults, final;;\r\n\r\n{};\r\n甲;a;X;Completed;120.000;1.500;87,5;FALSCH;\r\n;;;\r\n\
         甲; B ;x;FAILED;1.200.300,00;unknown;0;WAHR;FALSCH\r\n",
        HEADER.replace(',', ";").replace('_', " ").to_uppercase()
    );
    let tabs = format!(
        "\u{FEFF}note\t{}\nhi\t甲\tA\tx\tcompleted\t120\u{202F}000\t1'500\t87,5\tno\n\t甲\tB\tx\tfailed\t1,200,300\t\t0\tTRUE\t0",
        HEADER.replace(',', "\t")
    );
    let utf16: Vec<u8> = tabs.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let quoted =
        format!("{HEADER}\n甲,A,x,completed,\"120,000\",1500.0,87.50,FALSE,\n甲,B,x,failed,1200300,,0,TRUE,FALSE");
    for saved in [german.as_bytes(), &utf16, quoted.as_bytes()] {
        assert_eq!(read(saved), clean);
    }
}

#[test]
fn what_cannot_be_read_is_named_with_its_row() {
    let good = "t,A,x,completed,100,1,87.5,false,false";
    for (row, cause) in [
        ("t,B,x,completed,12.000,1,90,false,false", "lead_input_tokens is \"12.000\", which could be thousands"),
        ("t,B,x,completed,12.5,1,90,false,false", "lead_input_tokens is \"12.5\", not a whole number"),
        ("t,B,x,completed,1.2E+05,1,90,false,false", "lead_input_tokens is \"1.2E+05\""),
        ("t,B,x,completed,100,-1,90,false,false", "lead_output_tokens is \"-1\""),
        ("t,B,x,completed,100,1,101,false,false", "quality_score is \"101\""),
        ("t,B,x,completed,100,1,87,5,false,false", "it has more cells than the header"),
        ("t,B,x,done,100,1,90,false,false", "route_status is \"done\""),
        ("t,B,x,completed,100,1,90,maybe,false", "critical_error is \"maybe\""),
        ("T,a,x,completed,100,1,90,false,false", "task \"T\" has arm A in row 3 too"),
        ("Total,,,,100,1", "arm is empty"),
    ] {
        for end in ["\n", "\r\n"] {
            let message = read(["Title", HEADER, good, "", row].join(end)).unwrap_err();
            assert!(message.contains(&format!("row 5: {cause}")), "{message}");
        }
    }
    assert!(read(HEADER.replace(",cache_hit", "")).unwrap_err().contains("row 1 has no column cache_hit"));
    assert!(read(HEADER).unwrap_err().contains("no run"));
    assert!(read("").unwrap_err().contains("no row"));
}

#[test]
fn a_stray_quotation_mark_hides_no_row() {
    for (end, last) in [("\n", ""), ("\n", "\n"), ("\r\n", "\r\n"), ("\r", "\r")] {
        let with_notes = |notes: [&str; 3]| {
            let rows = notes.iter().zip(1..).map(|(note, task)| format!("\n{task},B,x,failed,,,0,true,false,{note}"));
            read(format!("{HEADER},note{}", rows.collect::<String>()).replace('\n', end) + last)
        };
        for notes in [["", "\"see the log", ""], ["", "\"", "\""], ["", "\"see", "a \"bad\" one"]] {
            let message = with_notes(notes).unwrap_err();
            assert!(message.contains("row 3: a quotation mark"), "{message}");
        }
        assert!(with_notes(["", "", "\"open"]).unwrap_err().contains("row 4: a quotation mark"));
        let prose = "\"one\na, b, c, d, e, f, g, h, i, j, k\"";
        assert_eq!(with_notes(["a 5\" disk", prose, prose]).unwrap().len(), 3);
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    let header = "control_id,expected_decision,observed_decision,request_sent,detail";
    fs::write(&file, format!("{header}\n1,refused,refused,false,\"\n2,refused,accepted,true,\"\n")).unwrap();
    assert!(controls::read(file.path()).unwrap_err().message.contains("row 2: a quotation mark"));
}

#[test]
fn a_decision_is_read_in_any_letter_case_and_another_word_is_named() {
    let result_of = |observed: &str| {
        let file = tempfile::NamedTempFile::new().unwrap();
        let header = "control_id,expected_decision,observed_decision,request_sent";
        fs::write(&file, format!("{header}\n1,refused,{observed},false\n")).unwrap();
        controls::read(file.path()).map(|controls| controls[0].result())
    };
    assert_eq!(result_of("Refused").unwrap(), ControlResult::Refused);
    assert_eq!(result_of("").unwrap(), ControlResult::Unproven);
    assert!(result_of("allowed").unwrap_err().message.contains("row 2: observed_decision is \"allowed\""));
}

#[test]
fn written_tables_come_back_with_their_rule_and_run_no_formula() {
    let folder = tempfile::tempdir().unwrap();
    let (runs, controls) = (folder.path().join("r.csv"), folder.path().join("c.csv"));
    let tables = Tables {
        runs: vec![RunRow { task_id: "=1+1".to_owned(), task_type: "摘要".to_owned(), ..RunRow::default() }],
        rule: Rule { min_median_saving: 0.6, ..Rule::default() },
        seed: 9,
        ..Tables::default()
    };
    tables.write(&runs, &controls).unwrap();
    assert!(fs::read_to_string(&runs).unwrap().contains("\n'=1+1,"));
    let read = Tables::read(&runs, &controls).unwrap();
    assert_eq!((read.runs, read.rule, read.seed), (tables.runs, tables.rule, 9));
}
