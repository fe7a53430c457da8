//! A column of secrets is masked to its last row, in every format and every kind of task.

use delegate_core::{mask, mask_source};
use delegate_tests::tables::{
    FORMATS, SPLIT_FORMATS, docx_of_pages, docx_with_paragraph_between, pptx_of_slides, rows_of, separated,
};
use delegate_tests::{ModelReply, ScriptedModel};
use fastrand::Rng;

use crate::masking::all_bytes_in;

const HEADINGS: [&str; 8] =
    ["Password", "PASSWORD", "API key", "Secret access key", "Password (temp)", "PW", "Temp password", "client_secret"];

/// Words, which nothing but their column gives away.
fn word(rng: &mut Rng) -> String {
    (0..5)
        .flat_map(|_| [&b"bdklmnrst"[..], b"aeio"].map(|letters| char::from(letters[rng.usize(..letters.len())])))
        .collect()
}

fn capitalised(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

/// A table with titles, empty cells and rows, names of groups and cells of two lines, and the secrets in it.
fn untidy_table(rng: &mut Rng) -> (Vec<Vec<String>>, Vec<String>) {
    let (position, mut secrets) = (rng.usize(..4), Vec::new());
    let with_secret = |mut cells: Vec<String>, secret: String| {
        cells.insert(position, secret);
        cells
    };
    let mut rows = if rng.bool() { rows_of("Staff accounts\n\n") } else { Vec::new() };
    rows.push(with_secret(rows_of("Name|Desk|Remark").remove(0), rng.choice(HEADINGS).unwrap().to_owned()));
    for number in 0..rng.u8(15..40) {
        match rng.u8(..8) {
            0 if number > 0 => rows.push(vec![String::new()]),
            1 => rows.push(vec!["Second floor".to_owned()]),
            _ => {}
        }
        let core = match rng.u8(..5) {
            0 | 1 => capitalised(&word(rng)),
            2 => rng.u64(1_000_000_000..10_000_000_000).to_string(),
            _ => word(rng),
        };
        let secret = match rng.u8(..8) {
            0 => String::new(),
            1 => format!("{core}\"x,7"),
            2 => format!("my {core} horse"),
            3 => format!("{core}{}!", rng.u16(..)),
            _ => core.clone(),
        };
        secrets.extend((!secret.is_empty()).then_some(core));
        let desk =
            rng.choice([String::new(), "Reception".to_owned(), format!("D{number}"), format!("1{number}")]).unwrap();
        // With no digit in it, a row reads like a header.
        let name = if number == 14 { "Person14".to_owned() } else { capitalised(&word(rng)) };
        let remark = rng.choice(["", "", "left in May", "two\nlines", "slow, but fine"]).unwrap();
        rows.push(with_secret(vec![name, desk, remark.to_owned()], secret));
    }
    (rows, secrets)
}

#[test]
fn credentials_in_untidy_tables_are_neither_sent_nor_stored_nor_shown() {
    let mut rng = Rng::with_seed(24);
    for round in 0..6 {
        let (home, model) = (crate::home(), ScriptedModel::start(|request| ModelReply::obliging(&request.prompt())));
        let worker = format!("[workers.m]\ntype = 'openai'\nmodel = 'm'\nbase_url = '{}'", model.base_url());
        home.configure("m", &format!("daily_call_limit = 1000\n{worker}"));
        let mut planted = Vec::new();
        for (name, write) in FORMATS.iter().chain(SPLIT_FORMATS) {
            let (rows, secrets) = untidy_table(&mut rng);
            home.write(name, write(&rows));
            let text = home.run(&["text", name]).stdout;
            assert!(
                text.contains("Person14") && !secrets.iter().any(|secret| text.contains(secret)),
                "{round} {name}\n{text}"
            );
            planted.extend(secrets.into_iter().map(|secret| (name, secret)));
        }
        let mut seen = String::new();
        for task in [
            &["Who sits where?", "."][..],
            &["Who sits where?", ".", "--raw"],
            &["Who sits where?", ".", "--search", "Person1"],
            &["Who sits where?", ".", "--worker", "excerpt"],
            &["Into German", ".", "--kind", "translate"],
            &["Sort", "--rows", "--labels", "a,b", "a.csv", "b.CSV", "a.tsv", "a.xlsx"],
        ] {
            let ran = home.run(&[&["--json", "run"], task].concat());
            assert_ne!(ran.json()["status"], "refused", "{ran:?}");
            seen += &(ran.stdout + &ran.stderr);
        }
        seen.extend(model.requests().iter().map(|request| request.body.to_string()));
        seen += &all_bytes_in(home.store().parent().unwrap());
        for (name, secret) in planted {
            let around =
                |at: usize| &seen[seen.floor_char_boundary(at.saturating_sub(150))..seen.floor_char_boundary(at + 100)];
            assert_eq!(seen.find(&secret).map(around), None, "{round} {name} {secret}");
        }
    }
}

/// The test above has time for few tables, and some orders of rows are rare.
#[test]
fn no_order_of_untidy_rows_lets_a_credential_through() {
    let mut rng = Rng::with_seed(24);
    for _ in 0..300 {
        let (rows, secrets) = untidy_table(&mut rng);
        let text = mask_source("a.csv", separated(&rows, ',')).text;
        assert!(!secrets.iter().any(|secret| text.contains(secret)), "{text}");
    }
}

#[test]
fn a_row_that_reads_like_a_header_does_not_end_a_secret_column() {
    for (text, secrets) in [
        ("Name,Password\nAnn,tigerlily\nSecond floor,\nBob,Sunflower\nCy,123456\nDi,bluebell", 4),
        ("Name,Room,Password\nAnn,101,tigerlily\n\nBob,Reception,Sunflower\nCy,204,marigold", 3),
    ] {
        for name in ["a.csv", "a.txt"] {
            let masked = mask_source(name, text.to_owned());
            assert_eq!(masked.count(), secrets, "{}", masked.text);
        }
    }
}

#[test]
fn a_secret_column_goes_on_after_a_page_or_a_slide_but_not_into_another_table() {
    let tables =
        ["Name|Password\nAnn|tigerlily", "Bob|Sunflower\nCy|Bluebell", "di|marigold", "Item|Price\nRope|Twelve"];
    let [first, like_a_header, plain, other] = &tables.map(rows_of);
    let with_remarks = &rows_of("Name|Password|Remark\nAnn|tigerlily|New");
    let home = crate::home();
    for (name, bytes, secrets) in [
        ("pages.docx", docx_of_pages(&[first, like_a_header, plain]), 4),
        ("continued.docx", docx_with_paragraph_between(with_remarks, "(continued)", like_a_header), 3),
        ("footer.docx", docx_with_paragraph_between(first, "Acme confidential", like_a_header), 3),
        ("no-remarks.docx", docx_of_pages(&[with_remarks, like_a_header]), 3),
        ("untitled.pptx", pptx_of_slides(&[("", first), ("", like_a_header), ("", plain)]), 4),
        ("repeated.pptx", pptx_of_slides(&[("Staff", first), ("Staff (cont.)", like_a_header), ("Costs", other)]), 3),
        ("renamed.pptx", pptx_of_slides(&[("Staff", first), ("Guests", plain), ("Costs", other)]), 2),
    ] {
        home.write(name, bytes);
        let text = home.run(&["text", name]).stdout;
        assert_eq!(delegate_core::masks_in(&text).count(), secrets, "{name}\n{text}");
    }
}

#[test]
fn a_secret_column_goes_on_after_text_unless_the_next_table_shows_a_header() {
    let table = |rows: &str| {
        let row = |row: &str| format!("<tr><td>{}</td></tr>", row.replace('|', "</td><td>"));
        format!("<table>{}</table>", rows.lines().map(row).collect::<String>())
    };
    let home = crate::home();
    for (between, next, secrets) in [
        ("<p>(continued)</p>", "Bob|Sunflower\nCy|marigold", 3),
        ("<p>Acme confidential</p><p>Go through these quickly.</p>", "Bob|Sunflower", 2),
        ("<p>Acme confidential</p>", "Bob|Sunflower\nCy|4829", 3),
        ("<p>续表</p>", "Bob|Sunflower\ncy2|marigold", 3),
        ("<h2>Table 1, continued</h2>", "Bob|Sunflower\ncy2|marigold", 3),
        ("<p>[Speaker notes] Be brief.</p>", "Bob|Sunflower\ncy2|marigold", 3),
        ("<p>Discontinued</p>", "Item|Price\nRope|12", 1),
        ("<p>Costs</p>", "Item|Price\nRope|12", 1),
        ("<p>Hosts</p>", "Host|Owner\ndb1|Finance", 1),
        ("<p>Terms</p>", "Term|Meaning\nLead|The one who hands out the work", 1),
        ("<h2>Costs</h2>", "Item|Price\nRope|Twelve", 1),
    ] {
        let page = [&table("Name|Password\nAnn|tigerlily"), between, &table(next)].concat();
        home.write("a.html", &page);
        for text in [home.run(&["text", "a.html"]).stdout, mask(page).text] {
            assert_eq!(delegate_core::masks_in(&text).count(), secrets, "{text}");
        }
    }
}

#[test]
fn a_secret_column_is_found_under_other_headers_and_beside_labels() {
    for (name, text) in [
        ("a.csv", "姓名,初始密码\n张三,tigerlily\n"),
        ("a.csv", "Name,Password,notes\nAnn,Blue,\nBob,My tigerlily,\n"),
        ("a.csv", "Site,WiFi key\nOffice,tigerlily\n"),
        ("a.csv", "文件,提取码\n年报,tigerlily\n"),
        ("a.csv", "Password\ntigerlily\nsunflower\n"),
        ("a.csv", "No.,User,Password\n1,\"Ann,x\n2,Bob,tigerlily\n"),
        ("a.csv", "User,Password\nSmith, Ann,tigerlily\n"),
        ("a.csv", "Host,Port\ndb,5432\n\nUser,Password\nann,tigerlily\n"),
        ("a.csv", "Exported by,Ann\nUser,Password\nann,tigerlily\nbob,Summer2024\ncy,Winter2023\n"),
        ("a.csv", "Host,db\nPassword,tigerlily\nPort,5432\n"),
        ("a.md", "|User|PW|\n|-|-|\n|ann|`tigerlily`|\n"),
        ("a.log", "+------+-----------+\n| user | password  |\n+------+-----------+\n| ann  | tigerlily |\n"),
        ("a.txt", "│ User  │ API key   │\n├───────┼───────────┤\n│ ann   │ tigerlily │\n"),
        ("a.json", r#"{"user": {"0": "ann"}, "PW (new)": {"0": "tigerlily"}}"#),
        ("a.json", r#"{"columns": ["user", "API key"], "data": [["ann", "tigerlily"]]}"#),
        ("a.json", r#"{"values": [["user", "API key"], ["ann", "tigerlily"]]}"#),
        ("a.txt", "  user   password\n0  ann  tigerlily\n"),
        (
            "a.xml",
            "<row><entry>User</entry><entry><b>Password</b></entry></row><row><entry/><entry>tigerlily</entry></row>",
        ),
    ] {
        let masked = mask_source(name, text.to_owned());
        assert!(!masked.text.contains("tigerlily"), "{}", masked.text);
        assert_eq!(masked.restore(&masked.text), text);
    }
}

#[test]
fn a_table_that_only_speaks_of_secrets_is_left_alone() {
    for (name, text) in [
        ("a.csv", "id,topic,text\n1,Billing,Too dear\n2,Password,Cannot reset it\n3,Export,It crashes\n"),
        ("a.csv", "User,Password changed,Has password\nann,2024-01-02,Yes\nbob,never,No\n"),
        ("a.csv", "Test,Pass,Fail\nlogin,12,0\nexport,31,2\n"),
        ("a.csv", "Key,Summary\nPROJ-12,Export crashes\n"),
        (
            "a.md",
            "| Option | Meaning |\n|---|---|\n| password | What the account signs in with |\n| timeout | Seconds |\n",
        ),
        ("a.md", "User,Password\nann,\n\nThat is all, I think.\n"),
        ("a.go", "type Login struct {\n\tUser     string\n\tPassword string\n\tHost     string\n}\n"),
    ] {
        assert_eq!(mask_source(name, text.to_owned()).text, text);
    }
    let two_tables =
        "| User | Password |\n|---|---|\n| ann | tigerlily |\n\n| Item | Price |\n|---|---|\n| Rope | twelve |\n";
    assert_eq!(mask(two_tables.to_owned()).text, two_tables.replace("tigerlily", "[REDACTED-1]"));
}

#[test]
fn a_table_that_is_streamed_as_a_log_keeps_its_secret_column_in_every_block() {
    let mut rng = Rng::with_seed(1);
    let mut table = "Time,Level,User,Password\n".to_owned();
    for row in 0..40_000 {
        let level = if row < 39_990 { "INFO" } else { "ERROR" };
        table += &format!("2026-03-01 08:00:00,{level},user{row},zq{}\n", word(&mut rng));
    }
    let home = crate::home();
    home.write("a.log", table);
    let ran = home.run(&["run", "--worker", "excerpt", "What failed?", "a.log"]);
    assert!(ran.stdout.contains("40000 secrets") && !ran.stdout.contains("zq"), "{ran:?}");
}
