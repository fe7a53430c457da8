//! No credential is sent, stored or shown, and text that only speaks of them is left alone.

use std::fs;
use std::path::{Path, PathBuf};

use delegate_core::{KnownSecrets, Secrets, mask};
use delegate_tests::credentials::{Planted, forms, later_forms, ordinary_texts};
use delegate_tests::{ModelReply, ScriptedModel};
use fastrand::Rng;

#[test]
fn every_form_of_credential_is_masked_and_comes_back() {
    let (mut rng, mut shown) = (Rng::with_seed(13), Vec::new());
    assert_eq!(forms().len(), 150);
    for form in forms().into_iter().chain(later_forms()) {
        let planted = Planted::new(form, &mut rng);
        for text in [planted.text.clone(), format!("前文\r\n{}\r\n后文", planted.text.replace('\n', "\r\n"))] {
            let masked = mask(text.clone());
            shown.extend(planted.shows_in(&masked.text).then(|| masked.text.clone()));
            assert_eq!(
                (masked.text.split('\n').count(), masked.restore(&masked.text)),
                (text.split('\n').count(), text)
            );
        }
    }
    assert!(shown.is_empty(), "{shown:#?}");
}

#[test]
fn the_name_and_the_syntax_stay() {
    for (form, expected) in [
        ("POSTGRES_PASSWORD: ‹a12› # ask Ann", "POSTGRES_PASSWORD: [REDACTED-1] # ask Ann"),
        ("{'PASSWORD': '‹p12›', 'PORT': 5432}", "{'PASSWORD': '[REDACTED-1]', 'PORT': 5432}"),
        ("Uid=sa;Password=‹a12›;Encrypt=true", "Uid=sa;Password=[REDACTED-1];Encrypt=true"),
        ("/a?password=‹a12›&v=2", "/a?password=[REDACTED-1]&v=2"),
        ("Authorization: Basic ‹b24›", "Authorization: Basic [REDACTED-1]"),
        ("密码：‹a12›，请保管", "密码：[REDACTED-1]，请保管"),
    ] {
        assert_eq!(mask(Planted::new(form, &mut Rng::with_seed(13)).text).text, expected);
    }
}

#[test]
fn names_references_placeholders_and_prose_are_left_alone() {
    let masked = ordinary_texts().into_iter().map(mask).filter(|masked| masked.count() > 0);
    let changed: Vec<String> = masked.map(|masked| masked.text).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

/// The source files under `path`, without tests and the masking rules, which are full of samples.
fn ordinary_code(path: &Path) -> Vec<PathBuf> {
    let name = path.file_name().unwrap().to_string_lossy();
    if name.contains("test") || ["mask", "node_modules"].contains(&&*name) {
        return Vec::new();
    }
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| ordinary_code(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter((name.ends_with(".rs") || name.ends_with(".js")).then(|| path.to_owned())),
    }
}

#[test]
fn ordinary_code_gets_at_most_ten_masks_a_megabyte() {
    let (mut sources, mut known) = (Vec::new(), KnownSecrets::default());
    for path in ordinary_code(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates")) {
        let (name, text) = (path.display().to_string(), fs::read_to_string(path).unwrap());
        let secrets = Secrets::find(&name, &text);
        known.learn(&name, &text, &secrets);
        sources.push((name, text, secrets));
    }
    // As in one task, where a false secret is masked again in every other file.
    let (mut bytes, mut masked_in) = (0, Vec::new());
    for (name, text, secrets) in sources {
        bytes += text.len();
        masked_in.extend(vec![name.clone(); secrets.and_recurring(&name, &text, &known).len()]);
    }
    assert!(bytes > 1_000_000, "{bytes}");
    assert!(masked_in.len() * 1_000_000 <= 10 * bytes, "{bytes} bytes: {masked_in:#?}");
}

/// A generated value under a generated name, in one of many syntaxes.
fn generated_credential(rng: &mut Rng) -> Planted {
    let owner = rng.choice(["db", "smtp", "my app", "prod redis", "wx"]).unwrap();
    let kind = rng.choice(["password", "passwd", "secret", "api key", "access token", "client secret"]).unwrap();
    let words = format!("{owner} {kind}");
    let name = match rng.u8(..4) {
        0 => words.replace(' ', "_").to_uppercase(),
        1 => words.split(' ').map(|word| word[..1].to_uppercase() + &word[1..]).collect(),
        2 => words.replace(' ', "-"),
        _ => words.replacen(' ', ".", 1).replace(' ', "_"),
    };
    #[rustfmt::skip]
    let syntax = rng.choice([
        "N=V", "N: V", "N = \"V\"", "  N: 'V' # kept", "{\"N\":\"V\",\"a\":1}", "'N' => 'V',", "<N>V</N>", "run --N V -v",
        "export N=\"V\"", "https://h/p?a=1&N=V&b=2", "Host=h;N=V;Port=1", "<add key=\"N\" value=\"V\"/>", "N：V。",
        "- name: N⏎  value: V", "env['N'] = 'V'", "set(\"N\", \"V\")", "\"{\\\"N\\\": \\\"V\\\"}\"", "␛[1mN␛[0m=V",
    ]).unwrap();
    let value = format!("‹{}{}›", rng.choice(["a", "h", "l", "u"]).unwrap(), rng.usize(16..48));
    Planted::new(&syntax.replace('V', &value).replacen("N", &name, 2), rng)
}

pub fn all_bytes_in(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| all_bytes_in(&entry.unwrap().path())).collect(),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned(),
    }
}

#[test]
fn generated_credentials_are_neither_sent_nor_stored_nor_shown() {
    let mut rng = Rng::with_seed(13);
    let planted: Vec<_> = (0..300).map(|_| generated_credential(&mut rng)).collect();
    let text =
        |range: std::ops::Range<usize>| planted[range].iter().map(|one| format!("{}\n", one.text)).collect::<String>();
    let (home, model) = (crate::home(), ScriptedModel::start(|request| ModelReply::obliging(&request.prompt())));
    home.configure("m", &format!("[workers.m]\ntype = 'openai'\nmodel = 'm'\nbase_url = '{}'", model.base_url()));
    home.write("a.txt", text(0..145));
    home.write("b.txt", text(145..290).replace('\n', "\r\n"));

    let mut seen = String::new();
    for kind in ["extract", "rewrite"] {
        let result = home.run(&["--json", "run", "--kind", kind, &format!("Check:\n{}", text(290..300)), "."]);
        assert_eq!(result.json()["redacted"], 300, "{result:?}");
        seen +=
            &(home.run(&["result", result.json()["id"].as_str().unwrap()]).stdout + &result.stdout + &result.stderr);
    }
    seen.extend(model.requests().iter().map(|request| request.body.to_string()));
    seen += &all_bytes_in(home.store().parent().unwrap());
    for one in planted {
        assert!(!seen.contains(&one.secrets[0][..12]), "{}", one.text);
    }
}

#[test]
fn two_files_never_share_a_mask_and_get_their_own_secrets_back() {
    let home = crate::home();
    let files = [("a.txt", "password: tiger1234\n"), ("b.txt", "password: dragon567\n")];
    files.iter().for_each(|(name, text)| drop(home.write(name, text)));
    let outcome = home.json(0, &["run", "--kind", "rewrite", "Tidy", "."]);
    assert_ne!(outcome["outputs"][0]["text"], outcome["outputs"][1]["text"]);
    for (name, text) in files {
        assert_eq!(home.run(&["result", outcome["id"].as_str().unwrap(), "--source", name, "--unmask"]).stdout, text);
    }
}
