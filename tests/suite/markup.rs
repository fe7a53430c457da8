//! A quote matches as the file reads, and no more loosely.

use delegate_core::{Assignment, Citation, Evidence, Kind, verify};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::library::seeded;

fn found(name: &str, source: &str, quote: &str) -> Option<Evidence> {
    verify(&Assignment::new(Kind::Extract, "What?", [(name, source)]).passages, &[Citation::new(name, quote)]).0.pop()
}

#[test]
fn marks_do_not_defeat_a_true_quote_and_the_evidence_keeps_them() {
    let markdown = "The setting `retry_limit` is **ignored** by the [night job](jobs.md).";
    for (name, source, quote) in [
        ("a.md", markdown, "The setting retry_limit is ignored by the night job"),
        ("a.md", markdown, "The setting `retry_limit` is ignored by the night job"),
        ("a.md", "这是**重要。**的一点。", "这是重要。的一点"),
        ("a.md", "| Basic | **5** euros |", "Basic 5 euros"),
        ("a.html", "<p>Fish &amp; chips are <b class=\"x\">not</b>&nbsp;served.</p>", "Fish & chips are not served"),
        ("a.log", "\x1b[31mERROR\x1b[0m disk full", "ERROR disk full"),
        ("a.json", r#"{"text": "caf\u00e9 \u4e2d\u6587 \ud83d\ude00 \"so\"\nnext"}"#, "café 中文 😀 \"so\" next"),
        ("a.txt", "The tem-\nperature is high.", "The temperature is high"),
        ("a.txt", "The well-\nknown tem-\nperature is high.", "The well-known temperature"),
        ("a.rs", "/// The job is never\n/// retried by [`Queue`] at night.", "never retried by Queue"),
        ("a.rs", "/// The job is never\n/// retried at night.", "retried at night"),
        ("A.java", "/** Gives {@code null} if the\n * queue is empty. */", "Gives null if the queue is empty"),
        ("a.py", "# We wait for the\n# second try.", "wait for the second try"),
        ("a.rst", "See `the docs <https://a.b/c>`_, :ref:`this <x>` or `that`_ now.", "See the docs, this or that now"),
        ("a.yaml", "b: 'It isn''t allowed here'", "It isn't allowed here"),
        ("a.csv", r#"1,"He said ""no"" to it""#, r#"He said "no" to it"#),
        ("a.c", "puts(\"It could not \"\n    \"be opened\");", "could not be opened"),
    ] {
        assert_eq!(found(name, source, quote).map(|evidence| evidence.quote).as_deref(), Some(source), "{quote}");
    }
}

#[test]
fn a_sentence_runs_over_cues_and_wrapped_strings() {
    let timing = "00:00:01,000 --> 00:00:02,000";
    let sentence = format!("We doubt that\n\n3\n{timing}\nAnn ships on Friday.");
    let subtitles = format!("1\n{timing}\nHello.\n\n2\n{timing}\nWell. {sentence}\n\n4\n{timing}\nBye.\n");
    for quote in ["We doubt that Ann ships", "ships on Friday", "We doubt"] {
        assert_eq!(found("a.srt", &subtitles, quote).unwrap().quote, sentence, "{quote}");
    }
    let voices =
        format!("WEBVTT\n\n{timing}\n<v Ann>So we</v>\n\n{timing}\n<v Bo>We never</v>\n\n{timing}\n<v Bo>ship.</v>");
    let evidence = found("a.vtt", &voices, "never ship").unwrap();
    assert_eq!((evidence.line, evidence.under.as_deref()), (7, Some("Bo")));

    let catalogue = "msgid \"\"\n\"It could not \"\n\"be opened.\"\nmsgstr \"\"\n\"无法打\"\n\"开文件。\"\n";
    for (quote, line) in [("could not be opened", 2), ("无法打开文件", 5)] {
        assert_eq!(found("a.po", catalogue, quote).map(|evidence| evidence.end_line), Some(line + 1));
    }
}

#[test]
fn what_carries_meaning_still_counts() {
    for (name, source, quote) in [
        ("a.md", "It is ~~not~~ allowed.", "It is allowed"),
        ("a.html", "It is <del>not</del> allowed.", "It is allowed"),
        ("a.md", "Growth was **-12%** then.", "Growth was 12% then"),
        ("a.md", "Growth was -12% then.", "12% then"),
        ("a.md", "It is\n- 5 degrees.", "It is 5 degrees"),
        ("a.md", "It takes 2*3*4 days.", "It takes 234 days"),
        ("a.md", "Use `a * b` or `*p*`.", "Use a b"),
        ("a.c", "x = *p* 2;", "x = p 2"),
        ("a.csv", "\"12\"\n\"34\"\n", "1234"),
        ("a.md", "Use `Vec <u8>` here.", "Use Vec here"),
        ("a.srt", "1\n00:01.000 --> 00:02.000\nWe owe\n12\n\n2\n00:02.000 --> 00:03.000\neuros.", "We owe euros"),
        ("a.html", "It is 10<sup>2</sup> wide.", "It is 102 wide"),
        ("a.md", "They *will* resign, tem-\nporarily.", "They will re-sign"),
    ] {
        assert_eq!(found(name, source, quote), None, "{quote}");
    }
}

#[test]
fn a_name_that_a_small_model_dressed_up_is_understood() {
    let passages =
        Assignment::new(Kind::Extract, "What?", [("my-doc.txt", "Same words."), ("in/doc.txt", "Same words.")])
            .passages;
    for name in
        ["source 2919f031: in/doc.txt", "<<<source 2919f031: in/doc.txt>>>", "in/doc.txt:1", "source 2919f031: doc.txt"]
    {
        let (evidence, _) = verify(&passages, &[Citation::new(name, "same words")]);
        assert_eq!(evidence.first().map(|evidence| &*evidence.source), Some("in/doc.txt"), "{name}");
    }
}

#[test]
fn many_quotes_in_one_pass_give_what_each_gives_alone() {
    let line = |number: usize| {
        format!("\x1b[1mjob\x1b[0m {} failed on a host with a long name, number {}\n", number % 3_000, number % 7)
    };
    let passages =
        Assignment::new(Kind::Extract, "What?", [("a.log", &*(0..4_000).map(line).collect::<String>())]).passages;
    let quote = |number: usize| {
        if number.is_multiple_of(2) { format!("job {number} failed") } else { format!("[0m {number} failed") }
    };
    let quotes: Vec<_> = (0..250).map(|number| Citation::new("a.log", quote(number * 13))).collect();
    let (together, rejected) = verify(&passages, &quotes);
    let alone: Vec<_> = quotes.iter().flat_map(|quote| verify(&passages, std::slice::from_ref(quote)).0).collect();
    assert_eq!((together.len(), rejected.len()), (231, 19));
    assert_eq!(together, alone);
}

/// A kind of file: its name, what starts each line, and the marks that may go round a word.
type Style = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const MARKDOWN: &[(&str, &str)] = &[
    ("", ""),
    ("**", "**"),
    ("*", "*"),
    ("_", "_"),
    ("`", "`"),
    ("***", "***"),
    ("[", "](a_(1).md \"t\")"),
    ("[`", "`][r]"),
    ("<b>", "</b>"),
    ("**[", "](https://a.example/7)**"),
    ("~~", "~~"),
];
const HTML: &[(&str, &str)] = &[
    ("", ""),
    ("<em>", "</em>"),
    ("<a href=\"7>8\">", "</a>"),
    ("<del>", "</del>"),
    ("", "&nbsp;"),
    ("<!-- 7 -->", ""),
];
const COLOURS: &[(&str, &str)] = &[("", ""), ("\x1b[1;31m", "\x1b[0m"), ("\\u001b[7m", "\\u001b[m")];
const STYLES: [Style; 6] = [
    ("a.md", "", MARKDOWN),
    ("a.md", "> ", MARKDOWN),
    ("a.rs", "    /// ", MARKDOWN),
    ("a.py", "# ", MARKDOWN),
    ("a.html", "  ", HTML),
    ("a.log", "", COLOURS),
];

#[derive(Debug)]
struct Sentence {
    name: &'static str,
    source: String,
    /// The first is "Start", the second a struck-out "not" where the file can strike, and the third a negative number.
    words: Vec<String>,
}

fn sentences() -> impl Strategy<Value = Sentence> {
    let word = select(vec!["job", "retry_limit", "合同", "is", "café", "400", "3.5%", "it's"]);
    let later = prop::collection::vec(word, 2..12);
    (select(STYLES.to_vec()), 1..999u32, later, any::<[(Index, bool); 16]>()).prop_map(
        |((name, leader, marks), number, later, choices)| {
            let mut words = vec!["Start".to_owned(), "not".to_owned(), format!("-{number}")];
            words.extend(later.into_iter().chain(["end"]).map(str::to_owned));
            let mut source = format!("{leader}Before.\n\n{leader}");
            for (position, (word, (mark, wraps))) in words.iter().zip(choices).enumerate() {
                let struck = marks.iter().find(|(open, _)| position == 1 && ["~~", "<del>"].contains(open));
                let (open, close) = struck.unwrap_or(mark.get(marks));
                source += &format!("{open}{word}{close}{}", if wraps { format!("\n{leader}") } else { " ".to_owned() });
            }
            Sentence { name, source, words }
        },
    )
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_sentence_verifies_as_it_reads(Sentence { name, source, words } in sentences()) {
        let evidence = found(name, &source, &words.join(" "));
        prop_assert!(evidence.is_some_and(|evidence| evidence.line == 3 && source.contains(&evidence.quote)));
    }

    #[test]
    fn no_changed_digit_sign_or_word_verifies(Sentence { name, source, words } in sentences(), word: Index) {
        let number: i32 = words[2].parse().unwrap();
        let other_word = 1 + word.index(words.len() - 2);
        for (position, replacement) in
            [(1, String::new()), (2, (-number).to_string()), (2, (number - 1).to_string()), (other_word, "other".to_owned()), (other_word, String::new())]
        {
            let mut changed = words.clone();
            changed[position] = replacement;
            prop_assert_eq!(found(name, &source, &changed.join(" ")), None);
        }
    }
}
