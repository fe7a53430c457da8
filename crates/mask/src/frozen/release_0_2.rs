//! What release 0.2.0 stored is unmasked by masking its files again, so that edition must never find anything else.

use fastrand::Rng;
use xxhash_rust::xxh3::xxh3_64;

use self::credentials::{Planted, forms, later_forms, ordinary_texts, stated_forms};
use crate::find::{Edition, find_secrets};

#[path = "../../../../tests/src/credentials/mod.rs"]
#[expect(dead_code, reason = "other tests use the rest")]
mod credentials;

/// If you add a form, take the new digest before you change any rule.
#[test]
fn the_rules_of_release_0_2_find_what_it_found() {
    let mut rng = Rng::with_seed(1);
    let forms = [forms(), later_forms(), stated_forms()].concat();
    let mut texts = ordinary_texts();
    for _ in 0..10 {
        texts.extend(forms.iter().map(|form| Planted::new(form, &mut rng).text));
    }
    texts.push(texts.join("\n"));
    let found: Vec<_> = texts.iter().map(|text| find_secrets(text, Edition::Release0_2)).collect();
    assert_eq!(xxh3_64(format!("{found:?}").as_bytes()), 16_912_313_666_386_239_971);
}
