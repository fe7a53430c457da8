use proptest::prelude::*;

use super::*;

#[test]
fn marks_that_mean_something_stay() {
    for text in
        ["2*3*4 and x**2 or y**3", "snake_case_name", "a * b * c", "~5 to ~7", "a[0] and &[u8]", "Vec<T> or a || b"]
    {
        assert_eq!(as_read(text, Dialect::Prose), text);
    }
    assert_eq!(as_read("x = *a* [b] | __c__;", Dialect::Code), "x = *a* [b] | __c__;");
    assert_eq!(as_read("`*a*` and `<b>`", Dialect::Prose), "*a* and <b>");
    assert_eq!(as_read("it is [allowed](but not here)", Dialect::Prose), "it is allowed(but not here)");
    assert_eq!(as_read("10<sup>2</sup> ~~5~~7 <del>1</del><ins>2</ins>", Dialect::Prose), "10 2 5 7 1 2");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 2_000, ..ProptestConfig::default() })]

    #[test]
    fn every_character_leads_back_to_the_original(
        text in r#"([-*_~`\[\]()<>|\\&;#!{}@:^/" \na1é中\x1b]|\\u00e9|\\u\{|&amp;|<b>|<!--|-->|///|```|http:|"""|''|`_|msgid "|00:01.000 --> ){0,40}"#,
        dialect in prop::sample::select(vec![Dialect::Prose, Dialect::Code, Dialect::Tags]),
    ) {
        if let Some(plain) = Plain::new(&text, dialect) {
            for (at, c) in plain.text.char_indices() {
                let original = plain.original_of(&(at..at + c.len_utf8()));
                prop_assert!(text.get(original.clone()).is_some_and(|marks| !marks.is_empty()));
                prop_assert_eq!(plain.range_of(&original), at..at + c.len_utf8());
            }
        }
    }
}
