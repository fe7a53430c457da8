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
fn a_unit_has_many_names() {
    for same in [
        &["30 days", "a 30-day term", "30天", "三十天", "thirty (30) days", "**30** days", "30 business days", "30"][..],
        &["€5", "5 euros", "EUR 5", "5 €", "5欧元", "EUR5"],
        &["$5m", "US$5 million", "5M dollars", "500万美元", "USD 5,000,000"],
        &["¥8", "8元", "RMB 8", "人民币8元"],
        &["512 MB", "512MiB", "512 megabytes", "512M"],
        &["5 pounds", "£5"],
        &["5 pounds", "5 lbs", "5磅"],
    ] {
        for (claim, support) in same.iter().flat_map(|claim| same.iter().map(move |support| (claim, support))) {
            assert_eq!(missing(claim, support), [""; 0], "{claim} from {support}");
        }
    }
}

#[test]
fn a_number_in_another_unit_is_no_support() {
    for (claim, support) in [
        ("30 months", "30 days"),
        ("30-month", "thirty (30) days"),
        ("30个月", "30天"),
        ("三年", "3 months"),
        ("5 g", "5mg"),
        ("5 g", "5-10 mg"),
        ("5克", "5毫克"),
        ("2 GB", "2 MB"),
        ("$5", "5 €"),
        ("$5M", "€5 million"),
        ("5万美元", "5万元"),
        ("CAD 5", "US$5"),
    ] {
        assert_eq!(missing(claim, support), [claim], "{support}");
    }
}

#[test]
fn brackets_in_a_row_are_a_loss_or_an_outflow() {
    let supports = |name: &str, row: &str, claim: &str| {
        let (mut known, source) = (Figures::default(), format!("(in millions)\n{row}"));
        known.add_quote(name, &source, source.len() - row.len()..source.len());
        known.missing(claim).is_empty()
    };
    let mixed = [
        ("a.pdf", "Result\t$1,200\t$(546)\tAudited"),
        ("a.md", "| Result | **(546)** | 1,200 |"),
        ("a.csv", "Result,\"1,200\",(546)"),
        ("a.txt", "Result    1,200    (546)"),
    ];
    let outflows = [("a.txt", "Purchases (546)"), ("a.pdf", "Purchases\t12\t(546)\t(300)\t82%")];
    for (name, row) in mixed.iter().chain(&outflows) {
        for right in ["-546", "(546)", "a loss of 546", "The loss for the whole year was $546 million", "a 546 loss"] {
            assert!(supports(name, row, right), "{right} from {row}");
        }
        for wrong in ["a profit of 546", "No loss. The profit for the year was 546 million", "盈利546"] {
            assert!(!supports(name, row, wrong), "{wrong} from {row}");
        }
        assert_eq!(supports(name, row, "It spent 546."), row.starts_with("Purchases"), "{row}");
    }
    assert!(supports("a.md", "The profit (546) was a record.", "a profit of 546"));
    assert!(supports("a.md", "| Women | 120 (54.6) | 100 |", "54.6%"));
}

#[test]
fn names_and_places_are_no_figures() {
    let names = "utf-8, SHA-256, x86_64, ISO-8859-1, H.264, base64, conftest.py:21, src/a.rs:10:15 and b.go:3-9";
    assert_eq!(missing(names, "Nothing."), [""; 0]);
    assert_eq!(missing("GPT-5 or gpt4", "GPT-4"), ["GPT-5"]);
    assert_eq!(missing("mid-2019, Q3, RMB500, v2, example.com:8080", ""), ["2019", "3", "500", "2", "8080"]);
    assert_eq!(missing("line 21, 256 bits", "conftest.py:21: SHA-256"), [""; 0]);
    assert_eq!(missing("mid-12th century, sub-10ms", ""), ["12", "10"]);
    assert!(!Claims::of("GPT-5").is_empty());
}

#[test]
fn a_row_is_in_the_nearest_unit() {
    let (mut known, source) = (Figures::default(), "(in millions)\nSales\t7\n\nEUR thousand\nRent\t€12");
    known.add_quote("a.txt", source, source.find("Rent").unwrap()..source.len());
    let missing = known.missing("€12,000, not €12 million or $12,000");
    assert_eq!(Vec::from_iter(missing.iter().map(|figure| &*figure.written)), ["12 million", "$12,000"]);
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
