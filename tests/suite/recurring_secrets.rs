//! A value that was masked once is masked wherever it recurs in the task.

use delegate_core::{KnownSecrets, Secrets, mask_source};
use delegate_tests::tables::{docx, rows_of};
use delegate_tests::{Home, ModelReply, ScriptedModel};

use crate::library::filler;
use crate::masking::all_bytes_in;

const SECRET: &str = "Marmot-2024";

/// Runs a task, and gives all that was sent, shown or stored.
fn seen_after(files: &[(&str, Vec<u8>)], arguments: &[&str], input: &str) -> String {
    let (home, model) = (crate::home(), ScriptedModel::start(|request| ModelReply::obliging(&request.prompt())));
    home.configure("m", &format!("[workers.m]\ntype = 'openai'\nmodel = 'm'\nbase_url = '{}'", model.base_url()));
    files.iter().for_each(|(name, bytes)| drop(home.write(name, bytes)));
    let ran = home.run_with_input(&[&["--json", "run"], arguments].concat(), input.as_bytes());
    let around = home.run(&["result", ran.json()["id"].as_str().unwrap(), "--quote", "1"]).stdout;
    let sent: String = model.requests().iter().map(|request| request.body.to_string()).collect();
    [sent, ran.stdout, around, all_bytes_in(home.store().parent().unwrap())].concat()
}

#[test]
fn a_secret_that_one_source_names_is_masked_in_every_other() {
    let bare = format!("On the boat Ann typed {SECRET} twice.\n");
    let named = format!("password: {SECRET}\n");
    let files = [
        ("a.md", bare.clone().into()),
        ("b.docx", docx(&rows_of(&bare))),
        ("settings.yml", named.clone().into()),
        ("list.docx", docx(&rows_of(&format!("User|Password\nann|{SECRET}")))),
    ];
    for arguments in [
        &["What did Ann type?", "a.md", "b.docx", "settings.yml"][..],
        &["What did Ann type?", "a.md", "list.docx"],
        &["What did Ann type?", "a.md", "b.docx", "settings.yml", "--search", "boat"],
        &["What did Ann type?", "a.md", "settings.yml", "--worker", "excerpt"],
        &["Tidy it", "a.md", "settings.yml", "--kind", "rewrite"],
        &[&format!("What did Ann type? The {named}"), "a.md"],
        &[&format!("Did Ann type {SECRET} on the boat?"), "a.md", "settings.yml"],
        &["Sort them", "a.md", "settings.yml", "--labels", &format!("{SECRET},other")],
    ] {
        let seen = seen_after(&files, arguments, "");
        assert!(seen.contains("Ann typed [REDACTED-") && !seen.contains(SECRET), "{arguments:?}");
    }
}

#[test]
fn a_log_hides_a_value_also_before_the_line_that_names_it() {
    let log = format!("ERROR login refused for {SECRET}\n{}INFO set password={SECRET}\n", filler(0..16_000));
    for worker in ["m", "excerpt"] {
        let seen = seen_after(&[("a.log", log.clone().into())], &["What failed?", "a.log", "--worker", worker], "");
        assert!(seen.contains("login refused for") && !seen.contains(SECRET), "{worker}");
    }
}

#[test]
fn a_recurring_secret_comes_back_even_if_the_file_that_named_it_is_gone() {
    let (home, text): (Home, _) = (crate::home(), format!("Ann typed {SECRET} twice.\n"));
    home.write("a.md", &text);
    let outcome = home.json(0, &["run", "--kind", "rewrite", &format!("Tidy it. password: {SECRET}"), "a.md"]);
    assert!(!outcome.to_string().contains(SECRET));
    assert_eq!(home.run(&["result", outcome["id"].as_str().unwrap(), "--unmask"]).stdout, text);
}

#[test]
fn a_word_is_not_masked_inside_others_nor_as_a_name_in_code() {
    let masks = |name: &str, text: &str| mask_source(name, text.to_owned()).count();
    assert_eq!(masks("a.md", "password: sunshine\n\nTry sunshine, not sunshines.\n"), 2);
    assert_eq!(masks("a.py", "password = 'testing'\nimport testing\n"), 1);
    assert_eq!(masks("a.yml", "POSTGRES_PASSWORD: postgres\nimage: postgres\n"), 1);
}

#[test]
fn a_plain_word_recurs_in_code_as_a_value_and_never_as_a_keyword() {
    let (settings, mut known) = ("password: public\n", KnownSecrets::default());
    known.learn("a.yml", settings, &Secrets::find("a.yml", settings));
    let masks = |name: &str, text: &str| Secrets::default().and_recurring(name, text, &known).len();
    let code = "public class Shop {\n    public int size;\n    public void add(int a,\n        int b) {}\n}\n";
    for name in ["Shop.java", "Shop.java.vm", "Shop", "text"] {
        assert_eq!(masks(name, code), 0, "{name}");
        assert_eq!(masks(name, "public Shop shop = open(\"ann\", \"public\");"), 1, "{name}");
    }
    assert_eq!(masks("a.py", "public = get('/public-page')  # Ann typed public.\n"), 1);
    assert_eq!(masks("a.sh", "echo public | sudo -S ls\n./login ann public\nWORD=public\n"), 3);
    assert_eq!(masks("a.sh", "./login ann:public \\\n  public\n"), 2);
    assert_eq!(masks("a.sh", "public -v | public\nexport public=$public\nls public.d\n"), 0);
    assert_eq!(masks("notes", "public is what Ann typed.\nUid=ann;Word=public;\npublic\n"), 3);
}

#[test]
fn a_plain_password_that_a_script_names_is_followed_into_its_arguments() {
    let home = crate::home();
    home.write("a.sh", "DB_PASSWORD=tigerlily\n./login ann tigerlily\n");
    let text = home.run(&["text", "a.sh"]).stdout;
    assert_eq!(delegate_core::masks_in(&text).count(), 2, "{text}");
}
