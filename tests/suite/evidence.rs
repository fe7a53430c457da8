//! What counts as a quote.

use delegate_core::{Assignment, Citation, Evidence, Kind, RejectReason, verify};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::library::seeded;

fn check(sources: &[(&str, &str)], quotes: &[(&str, &str)]) -> (Vec<Evidence>, Vec<RejectReason>) {
    let assignment = Assignment::new(Kind::Extract, "When does it open?", sources.iter().copied());
    let citations: Vec<_> = quotes.iter().map(|&(source, quote)| Citation::new(source, quote)).collect();
    let (evidence, rejected) = verify(&assignment.passages, &citations);
    (evidence, rejected.into_iter().map(|rejected| rejected.reason).collect())
}

fn found(source: &str, quote: &str) -> Option<Evidence> {
    check(&[("a.md", source)], &[("a.md", quote)]).0.pop()
}

#[test]
fn typography_is_folded_and_the_sources_own_marks_come_back() {
    for (source, quote, expected) in [
        ("合同将于三月终止。", "三月", "合同将于三月终止。"),
        ("it’s “done”\r\nnow", "it's \"done\" now", "it’s “done”\nnow"),
        ("Cafe\u{301} — STRASSE", "café - straße", "Cafe\u{301} — STRASSE"),
        ("每箱，重量２０公斤。", "每箱, 重量 20 公斤", "每箱，重量２０公斤。"),
        ("合同将于\n三月终止。", "将于三月", "合同将于\n三月终止。"),
        ("Wait… it is done.", "wait... it is", "Wait… it is done."),
        ("First.\rOld line ends.\r", "old line", "Old line ends."),
        ("Привет\u{A0} мир", "привет мир", "Привет\u{A0} мир"),
    ] {
        assert_eq!(found(source, quote).map(|evidence| evidence.quote).as_deref(), Some(expected), "{quote}");
    }
}

#[test]
fn nothing_looser_counts() {
    for (source, quote) in [
        ("每箱，重量未知", "每箱，重量二十公斤"),
        ("Backups are not encrypted.", "Backups are ... encrypted"),
        ("Backups are not encrypted.", "Backups are encrypted"),
        ("Backups are unencrypted.", "encrypted"),
        ("Kept for 400 days.", "for 40"),
        ("保存400天", "00天"),
        ("Rooms 1, 200 and 3.", "1,200"),
        ("It is now here.", "nowhere"),
        ("Déjà vu", "Dé"),
        ("Other text.", "When does it open?"),
        ("Other text.", "From Friday it will open at ten"),
        ("A full stop.", " . "),
    ] {
        assert_eq!(found(source, quote), None, "{quote}");
    }
}

#[test]
fn words_quoted_twice_give_both_lines_and_say_that_they_repeat() {
    let log: String = (1..=100).map(|line| if [2, 90].contains(&line) { "retry failed\n" } else { "ok\n" }).collect();
    let (evidence, _) = check(&[("run.txt", &log)], &[("run.txt", "retry failed"); 3]);
    let places: Vec<_> =
        evidence.iter().map(|evidence| (evidence.line, evidence.end_line, evidence.occurrences)).collect();
    assert_eq!(places, [(2, 2, 2), (90, 90, 2)]);
}

#[test]
fn a_wrong_source_name_passes_only_where_one_source_holds_the_words() {
    let sources = [("a.md", "Shared words. Only here."), ("b.md", "Shared words."), ("c.md", "Other.")];
    let (evidence, rejected) =
        check(&sources, &[("c.md", "only here"), ("c.md", "shared words"), ("b.md", "shared words")]);
    assert_eq!(evidence.iter().map(|evidence| &*evidence.source).collect::<Vec<_>>(), ["a.md", "b.md"]);
    assert_eq!(rejected, [RejectReason::AmbiguousSource]);
}

#[test]
fn near_misses_in_repetitive_text_are_rejected() {
    let source = "ab ".repeat(350_000);
    let quotes: Vec<_> = (0..20).map(|extra| format!("{}a", "ab ".repeat(166 + extra))).collect();
    let quotes: Vec<_> = quotes.iter().map(|quote| ("a.md", quote.as_str())).collect();
    assert_eq!(check(&[("a.md", &source)], &quotes), (vec![], vec![RejectReason::NotInSource; 20]));
}

/// Words that each occur once, as a source writes them and as a model might, with the gap after each.
#[derive(Clone, Debug)]
struct Word {
    written: String,
    retyped: String,
    gap: &'static str,
}

fn words() -> impl Strategy<Value = Vec<Word>> {
    let spellings = select(vec![
        ("plan", "PLAN"),
        ("Not", "not"),
        ("it’s", "it's"),
        ("“so”", "\"so\""),
        ("x—y", "x-y"),
        ("Ünï", "u\u{308}ni\u{308}"),
        ("合同", "合同"),
        ("（甲）", "(甲)"),
        ("好，", "好,"),
        ("ＡＢ", "ab"),
        ("😀", "😀"),
        ("한", "\u{1112}\u{1161}\u{11AB}"),
    ]);
    let gaps = select(vec![" ", " ", " ", "  ", "\n", "\r\n", "\n\n", "\t", "\u{3000}"]);
    prop::collection::vec((spellings, select(vec!["", "", "", ".", "!", "。"]), gaps), 3..150).prop_map(|words| {
        let word = |(((written, retyped), end, gap), number)| Word {
            written: format!("{written}n{number}z{end}"),
            retyped: format!("{retyped}n{number}z{end}"),
            gap,
        };
        words.into_iter().zip(1_000..).map(word).collect()
    })
}

fn source_of(words: &[Word]) -> String {
    words.iter().flat_map(|word| [&*word.written, word.gap]).collect()
}

fn retyped(words: &[Word]) -> String {
    words.iter().map(|word| &*word.retyped).collect::<Vec<_>>().join(" ")
}

fn three_from(words: &[Word], start: Index) -> (usize, &[Word]) {
    let start = start.index(words.len() - 2);
    (start, &words[start..start + 3])
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_retyped_quote_gives_the_sources_own_text_at_the_stated_line(words in words(), start: Index) {
        let (start, quoted) = three_from(&words, start);
        let source = source_of(&words).replace("\r\n", "\n");
        let evidence = found(&source_of(&words), &retyped(quoted)).unwrap();
        let at = source.find(&evidence.quote).unwrap();
        prop_assert_eq!(evidence.line, source[..at].matches('\n').count() + 1);
        prop_assert_eq!(evidence.end_line, evidence.line + evidence.quote.matches('\n').count());
        prop_assert!(words[start..start + 3].iter().all(|word| evidence.quote.contains(&word.written)));
    }

    #[test]
    fn a_changed_digit_or_a_dropped_word_is_rejected(words in words(), start: Index, digit: Index, by in 1..10u8) {
        let (source, (_, quoted)) = (source_of(&words), three_from(&words, start));
        prop_assert_eq!(found(&source, &retyped(&[quoted[0].clone(), quoted[2].clone()])), None);

        let mut quote = retyped(quoted).into_bytes();
        let digits: Vec<_> = (0..quote.len()).filter(|at| quote[*at].is_ascii_digit()).collect();
        let at = *digit.get(&digits);
        quote[at] = b'0' + (quote[at] - b'0' + by) % 10;
        prop_assert_eq!(found(&source, &String::from_utf8(quote).unwrap()), None);
    }

    #[test]
    fn whatever_is_accepted_is_in_the_source(source in "(?s)(.|[a-c .\n]){0,400}", from: Index, length in 1..40usize) {
        let quote: String = source.chars().skip(from.index(source.chars().count() + 1)).take(length).collect();
        if let Some(evidence) = found(&source, &quote) {
            let source = source.replace(if source.contains('\n') { "\r\n" } else { "\r" }, "\n");
            let lines: Vec<_> = source.split('\n').collect();
            prop_assert!(lines[evidence.line - 1..evidence.end_line].join("\n").contains(&evidence.quote));
        }
    }
}
