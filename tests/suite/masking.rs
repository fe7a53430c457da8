//! No credential is sent, stored or shown, and text that only speaks of them is left alone.

use delegate_core::mask;
use delegate_tests::credentials::{Planted, forms, ordinary_texts};
use fastrand::Rng;

#[test]
fn every_form_of_credential_is_masked_and_comes_back() {
    let mut rng = Rng::with_seed(13);
    assert_eq!(forms().len(), 150);
    for form in forms() {
        let planted = Planted::new(form, &mut rng);
        for text in [planted.text.clone(), format!("前文\r\n{}\r\n后文", planted.text.replace('\n', "\r\n"))] {
            let masked = mask(text.clone());
            assert!(!planted.shows_in(&masked.text), "{}", masked.text);
            assert_eq!((masked.text.lines().count(), masked.restore(&masked.text)), (text.lines().count(), text));
        }
    }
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
    for text in ordinary_texts() {
        assert_eq!(mask(text.clone()).text, text);
    }
}
