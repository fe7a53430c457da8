use proptest::prelude::*;

use super::*;

fn missing(claim: &str, support: &str) -> Vec<String> {
    Figures::of([support]).missing(claim).into_iter().map(|figure| figure.written).collect()
}

#[test]
fn another_spelling_supports_a_figure() {
    let unsupported: Vec<_> = [
        ("40 days", "forty days"),
        ("two hundred and five", "205"),
        ("twenty-one", "21"),
        ("1. $1200.5 on 1 March\n2. ４００ days", "1,200.50 due 2024-03-01, 400天"),
        ("三百二十元, 8万元, 十分好", "320元，八万"),
        ("两万三", "23,000"),
        ("1亿2000万", "120 million"),
        ("一亿二千万", "120,000,000"),
        ("三点五万", "35k"),
        ("百分之五十", "50%"),
        ("£30m", "30 million pounds"),
        ("5 million", "5 to 10 million"),
        ("fell by 12%", "-12%"),
        ("-1,577", "(1,577)"),
        ("零下5度", "−5 °C"),
        ("20", "10-20"),
        ("from 10.0.0.7", "Failed password from 10.0.0.7:8080."),
        ("March 5", "3–5 March"),
        ("March 3, 2024", "In 2024 we met on 3 March."),
        ("2024年3月1日", "01/Mar/2024:08:39:59"),
        ("at 8:39", "2024-03-01T08:39:59Z"),
        ("下午三点半", "15:30"),
        ("3 pm", "15:00"),
        ("the 1990s", "20世纪90年代"),
        ("version 1.45", "## 1.45.0"),
        ("commit 127eb20", "127eb20a9f3c"),
        ("100 and 250", "7,apples,100,250"),
        ("1,234.5", "1.234,5"),
        ("1234567", "1 234 567"),
        ("١٢٣", "123"),
        ("One of the first, a third party, may march.", ""),
        ("In the first place, wait a second. 一波三折", ""),
        ("the first quarter", "Q1"),
        ("5% and 7 euros", "from 5 to 6 percent, or €7"),
        ("5%", "5 euros, or 百分之五"),
        ("$5M for 30m", "5 million dollars for 30 minutes"),
        ("3.1 euros", "Basic 3.10"),
        ("1.2.3 RC1", "v1.2.3-rc.1"),
        ("Ann@a.example.", "<ann@a.example>"),
        ("1.0.2", "serde@1.0.2"),
    ]
    .into_iter()
    .filter(|(claim, support)| !missing(claim, support).is_empty())
    .collect();
    assert_eq!(unsupported, []);
}

#[test]
fn a_figure_is_compared_as_a_whole() {
    for (claim, support, expected) in [
        ("10 years", "Kept for 400 days.", "10"),
        ("保存十年", "保存400天", "十"),
        ("12%", "-12%", "12"),
        ("-12%", "12%", "-12"),
        ("ten euros", "400 euros", "ten"),
        ("one year", "two years", "one"),
        ("59 failures", "08:39:59", "59"),
        ("3 failures", "2024-03-03", "3"),
        ("8亿元", "8万元", "8亿"),
        ("5 billion", "5 million", "5 billion"),
        ("200", "1,200", "200"),
        ("from 10.0.0.8", "10.0.0.7 and 8", "10.0.0.8"),
        ("1.45.1", "1.45.0 has 1 fix", "1.45.1"),
        ("version 1.1", "version 1.10", "1.1"),
        ("on 3 April 2024", "3 March 2024, 9 April 2024", "3 April 2024"),
        ("3 am", "3 pm", "3 am"),
        ("5M users", "5k users", "5M"),
        ("$5", "$5M", "$5"),
        ("5%", "5 euros", "5%"),
        ("5 days", "百分之五", "5 days"),
        ("Python 3.1", "Python 3.10", "3.1"),
        ("v1.2.3", "v1.2.3-rc1", "1.2.3"),
        ("2.0-beta.2", "2.0-beta.1", "2.0-beta.2"),
        ("全场打七折", "全场打八折", "七"),
        ("It ranked second", "It ranked third", "second"),
        ("它排名第一", "它排名第三", "一"),
        ("Mail bob@a.example.", "Mail ann@a.example, Bob.", "bob@a.example"),
        ("in March", "in April", "March"),
        ("1790123456789012346", "1790123456789012345", "1790123456789012346"),
    ] {
        assert_eq!(missing(claim, support), [expected], "{claim}");
    }
}

#[test]
fn a_table_states_its_unit_once() {
    let mut known = Figures::default();
    known.add_in_units_of("Purchases (1,577)", "Cash flows (Millions)");
    assert_eq!(known.missing("$1,577 million, or $1.577 billion"), []);
    assert_eq!(known.missing("$1,577 billion").len(), 1);
}

#[test]
fn a_translation_keeps_figures_in_its_own_spelling() {
    let differ = |one: &str, other: &str| {
        Figures::of([one]).missing_across_languages(other).len()
            + Figures::of([other]).missing_across_languages(one).len()
    };
    for (source, translation) in [
        ("1,234 and 0.125 and 1,234.5", "1.234 und 0,125 und 1.234,5"),
        ("12,500.75 by March 3, 2024", "12 500,75 avant le 3 mars 2024"),
        ("2024-03-05", "5 มีนาคม 2024"),
        ("1.5 million on May 2", "5月2日 150万"),
        ("5 million", "5 ล้าน"),
        ("3 days, or forty", "drei Tage oder vierzig"),
        ("at 3:30 pm", "à 15h30"),
    ] {
        assert_eq!(differ(source, translation), 0, "{translation}");
    }
    for (source, translation) in [("4750", "475"), ("5 million", "5万"), ("-3", "3"), ("May 2", "6月2日")] {
        assert_eq!(differ(source, translation), 2, "{translation}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_supports_itself(text in "([0-9]{1,5}|[-.,:/ ()%e年月日点分万亿十百两三〇]|March |one |hundred |million |pm|k|-rc|@a.b|\\$|.){0,60}") {
        prop_assert_eq!(Figures::of([&*text]).missing(&text), []);
    }
}
