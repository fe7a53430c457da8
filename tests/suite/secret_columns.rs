//! A column of secrets is masked to its last row, in every format and every kind of task.

use delegate_core::{mask, mask_source};
use delegate_tests::tables::{FORMATS, rows_of};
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

/// A table with titles, empty cells and rows, names of groups and cells of two lines, and the secrets in it.
fn untidy_table(rng: &mut Rng) -> (Vec<Vec<String>>, Vec<String>) {
    let (position, mut secrets) = (rng.usize(..4), Vec::new());
    let with_secret = |mut cells: Vec<String>, secret: String| {
        cells.insert(position, secret);
        cells
    };
    let mut rows = if rng.bool() { rows_of("Staff accounts\n\n") } else { Vec::new() };
    rows.push(with_secret(rows_of("Name|Desk|Remark").remove(0), rng.choice(HEADINGS).unwrap().to_owned()));
    for number in 0..rng.usize(15..40) {
        match rng.u8(..12) {
            0 if number > 0 => rows.push(vec![String::new()]),
            1 => rows.push(vec!["Second floor".to_owned()]),
            _ => {}
        }
        let core = word(rng);
        let secret = match rng.u8(..8) {
            0 => String::new(),
            1 => format!("{core}\"x,7"),
            2 => format!("my {core} horse"),
            3 => format!("{core}{}!", rng.u16(..)),
            _ => core.clone(),
        };
        secrets.extend((!secret.is_empty()).then_some(core));
        let desk = if rng.bool() { String::new() } else { format!("D{number}") };
        let remark = rng.choice(["", "", "left in May", "two\nlines", "slow, but fine"]).unwrap();
        rows.push(with_secret(vec![format!("Person{number}"), desk, remark.to_owned()], secret));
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
        for (name, write) in FORMATS {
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

#[test]
fn a_secret_column_is_found_under_other_headers_and_beside_labels() {
    for (name, text) in [
        ("a.csv", "姓名,初始密码\n张三,tigerlily\n"),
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
