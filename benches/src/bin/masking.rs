//! Both sides of masking, and its speed: `masking FOLDER`, where the folder holds code with no real secret.
//!
//! It prints each mask made there, for a person to look at.

use std::fs;
use std::path::{Path, PathBuf};

use delegate_benches::{median, shown, time};
use delegate_core::{mask, masks_in};
use delegate_tests::credentials::{Planted, forms, later_forms, ordinary_texts, stated_forms};
use fastrand::Rng;

const VALUES_A_FORM: usize = 100;

fn main() {
    let folder = PathBuf::from(std::env::args_os().nth(1).expect("usage: masking FOLDER"));
    credentials("written before the rules", &forms());
    credentials("written later", &later_forms());
    credentials("as people state them", &stated_forms());
    let ordinary = ordinary_texts();
    let kept = ordinary.iter().filter(|text| mask((*text).clone()).count() == 0).count();
    println!("Ordinary texts left alone: {kept} of {}\n", ordinary.len());
    code(&folder);
    repeated_starts();
}

fn credentials(label: &str, forms: &[&str]) {
    let mut rng = Rng::with_seed(1);
    let (mut masked, mut always) = (0, 0);
    for form in forms {
        let planted = (0..VALUES_A_FORM).map(|_| Planted::new(form, &mut rng));
        let hidden = planted.filter(|planted| !planted.shows_in(&mask(planted.text.clone()).text)).count();
        masked += hidden;
        always += usize::from(hidden == VALUES_A_FORM);
    }
    let share = 100.0 * masked as f64 / (forms.len() * VALUES_A_FORM) as f64;
    println!("{} forms {label}: {share:.2}% of values masked, and every value of {always} forms", forms.len());
}

fn code(folder: &Path) {
    let files = texts_in(folder);
    let mut masks = 0;
    for (path, text) in &files {
        let masked = mask(text.clone());
        masks += masked.count();
        for range in masks_in(&masked.text) {
            let before = masked.text[..range.start].rsplit('\n').next().unwrap().trim_start();
            let secret = masked.restore(&masked.text[range]);
            println!("{}: {before}«{:.40}»", path.strip_prefix(folder).unwrap().display(), secret.replace('\n', " "));
        }
    }
    let megabytes = files.iter().map(|(_, text)| text.len()).sum::<usize>() as f64 / 1e6;
    let pass = median((0..9).map(|_| {
        let texts: Vec<_> = files.iter().map(|(_, text)| text.clone()).collect();
        time(|| texts.into_iter().map(mask).collect::<Vec<_>>())
    }));
    let speed = megabytes / pass.as_secs_f64();
    println!("{masks} masks in {megabytes:.1} MB: {:.1} a megabyte, at {speed:.0} MB/s\n", masks as f64 / megabytes);
}

fn repeated_starts() {
    println!("| Repeated | 400 KB | 4 MB |\n|---|---|---|");
    let token = format!("eyJ_npm_{}", "a".repeat(36));
    let key = format!("-----BEGIN {} KEY-----\n", "PRIVATE");
    for piece in [&token, &key, "sk-", "key=", "://a:", "user,pwd\n", "cookie=a; ", "kind: Secret\n", "mysql ", "密码"]
    {
        let [small, large] = [400_000, 4_000_000].map(|bytes| time(|| mask(piece.repeat(bytes / piece.len()))));
        println!("| `{:.16}` | {} | {} |", piece.trim(), shown(small), shown(large));
    }
}

fn texts_in(path: &Path) -> Vec<(PathBuf, String)> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| texts_in(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).map(|text| (path.to_owned(), text)).into_iter().collect(),
    }
}
