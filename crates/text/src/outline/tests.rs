use proptest::prelude::*;

use super::*;

fn under(name: &str, text: &str, words: &str) -> Option<String> {
    let start = text.find(words).unwrap();
    Outline::of(name, text, &[]).under(text, &(start..start + words.len()))
}

#[test]
fn words_stand_under_their_titles() {
    let wrong: Vec<_> = [
        (
            "a.md",
            "# Log\n## [1.45.0](x) **new**\n```\n# not this\n```\n### Fixed\n- HERE\n## 1.44",
            "Log > 1.45.0 new > Fixed",
        ),
        ("a.md", "---\ntitle: x\n---\n# A\n## B\n## C\n1. Step\n\nHERE", "A > C"),
        ("a.rst", "Guide\n=====\n\nSetup\n~~~~~\n\nHERE", "Guide > Setup"),
        ("a.md", "# Fees\n| Plan   | Fee |\n|---|---|\n| HERE | 5 |", "Fees > | Plan | Fee |"),
        ("a.md", "# Fees\n| Plan | Fee |\n|---|---|\n| a | 5 |\n\nHERE", "Fees"),
        (
            "a.txt",
            "ARTICLE IV\n\n4.1 Term\n\n4.2 Notice. Either party may give\nnotice HERE.",
            "ARTICLE IV > 4.2 Notice",
        ),
        ("a.txt", "第二章 租金\n第五条 押金\n三个月。\n第六条 违约\nHERE", "第二章 租金 > 第六条 违约"),
        ("a.txt", "Ann: Shall we?\n[00:12] Bo Li: Well.\nI think HERE.\nAnn: Fine.", "Bo Li"),
        ("a.txt", "张三：好。\n李四（产品）：不。HERE", "李四"),
        ("a.txt", "Ann Lee   0:03\nShall we?\n\nBob Ray   0:09\nI think HERE.", "Bob Ray"),
        ("a.txt", "张三 2026-03-01 09:15:02\n好。\n说话人 2 00:01:09\nHERE", "说话人 2"),
        ("a.txt", "Breakfast 8:00\nLunch 12:30\nDinner 19:00\nHERE", ""),
        ("a.md", "# T\n\nHello. These are not yet\nsupported:\n\n- XP\n- HERE", "T > These are not yet supported:"),
        ("a.md", "# 规定\n\n以下情况不予退款：\n\n1. 已拆封\n2. HERE", "规定 > 以下情况不予退款："),
        ("a.md", "The systems:\n- We keep:\n  - a\n- We drop:\n  - b\n    and HERE", "The systems: > We drop:"),
        ("a.md", "The systems:\n- We keep:\n  - a\n- We add:\n- HERE", "The systems:"),
        ("a.md", "We drop:\n- a\n\nWe keep:\n- HERE", "We keep:"),
        ("a.md", "We drop:\n- a\nWe keep:\n- HERE", "We keep:"),
        ("a.md", "We drop:\n- a\nAll else is HERE.", ""),
        ("a.md", "## Dropped:\n- HERE", "Dropped:"),
        ("a.md", "# T\n~~One. HERE. Three.~~", "T > struck out"),
        ("a.html", "~~\n\nOne.\n\nHERE\n\n~~", "struck out"),
        ("a.md", "<del>\n\nOne.\n\nHERE\n\n</del>", "struck out"),
        ("a.md", "<!--\nOne. HERE\n-->", "commented out"),
        ("a.c", "/*\nint HERE = 5;\n*/", "commented out"),
        ("a.md", "~~One.~~ <!-- two --> HERE <s>three</s> ~~four~~", ""),
        ("a.md", "Type `<!--` or `~~`, HERE, then `~~` or `-->`.", ""),
        ("a.md", "~~One.\n\nHERE\n\nTwo~~", ""),
        ("a.txt", "好的~~\nHERE\n谢谢~~", ""),
        ("a.txt", "Note: one.\nWarning: two.\nHERE", ""),
        ("a.csv", "Orders,,\n\nid,buyer,2024\n1,HERE,5", "id,buyer,2024"),
        ("a.csv", "1,Ann,5\n2,HERE,5", ""),
        (
            "a.rs",
            "impl Job {\n    fn a() {\n    }\n\n    /// HERE\n    pub fn retry(\n    ) {\n    }\n}",
            "impl Job > fn retry",
        ),
        ("a.rs", "fn a() {\n}\nconst HERE: u8 = 1;", ""),
        ("a.py", "class Job:\n    def retry(self):\n        if x:\n\n            HERE\n", "class Job > def retry"),
        ("a.go", "func (j *Job) Retry(n int) {\n\tHERE\n}", "func (j *Job) Retry"),
        ("a.c", "static int *retry(int n)\n{\n  if (n) {\n    HERE;\n  }\n}", "retry"),
        ("a.yaml", "db:\n  port: 1\nweb:\n  hosts:\n  - HERE", "web > hosts"),
        ("a.toml", "[a]\nx = 1\n[b.c]\nHERE = 2", "[b.c]"),
    ]
    .into_iter()
    .map(|(name, text, expected)| (under(name, text, "HERE").unwrap_or_default(), expected))
    .filter(|(under, expected)| under != expected)
    .collect();
    assert_eq!(wrong, []);
}

#[test]
#[cfg(feature = "grammars")]
fn a_grammar_finds_what_indentation_hides() {
    for (name, text, expected) in [
        ("a.py", "def help():\n    print(\"\"\"\nUsage:\ndef other():\n\"\"\")\n    HERE\n", "def help"),
        ("a.rs", "fn a() {\n}\nfn sql() {\n    run(\"\nSELECT 1\n\");\n    HERE;\n}\nfn b() {\n}\n", "fn sql"),
        ("a.c", "int\nretry(int n)\n{\n#if A\nagain:\n  HERE;\n#endif\n}\n", "retry"),
        ("a.js", "Job.prototype.retry = function () {\n  HERE;\n};\n", "Job.prototype.retry"),
        ("a.ts", "class Job {\n  retry<T>(\n    a: T,\n  ): void {\n    HERE;\n  }\n}\n", "class Job > retry"),
        ("a.java", "class Job {\n  Map<A, B> retry()\n    throws E {\n    HERE();\n  }\n}\n", "class Job > retry"),
    ] {
        assert_eq!(under(name, text, "HERE").unwrap_or_default(), expected);
    }
}

#[test]
fn a_quote_that_leaves_a_mark_out_is_partly_struck() {
    let under = |words| under("a.md", "~~One. Two~~ three ~~four~~ five.", words);
    assert_eq!(under("Two~~ three").as_deref(), Some("partly struck out"));
    assert_eq!(under("three ~~four~~ five."), None);
}

#[test]
fn a_readers_outline_is_used_as_it_is() {
    let text = "Terms\nRent\nA | B\n1 | 2\nEnd";
    let sections = [(1, 5), (2, 4), (3, 4)].map(|(line, end_line)| Section { line, end_line });
    let outline = Outline::of("a.docx", text, &sections);
    let titles = |at| outline.titles_above(text, at).into_iter().map(|title| &text[title]).collect::<Vec<_>>();
    assert_eq!((titles(18), titles(24)), (vec!["Terms", "Rent", "A | B"], vec!["Terms"]));
}

#[test]
fn a_row_stands_under_its_unit_and_every_line_of_its_header() {
    for (name, text, expected) in [
        (
            "a.md",
            "# Sales\nAll figures are in thousands.\n\n| | 2019 |\n|-|-|\n| HERE | 5 |",
            "Sales > All figures are in thousands > | | 2019 |",
        ),
        ("a.md", "# Sales (€m)\n| | 2019 |\n|-|-|\n| HERE | 5 |", "Sales (€m) > | | 2019 |"),
        ("a.md", "Millions of people came.\n\n| A | B |\n|-|-|\n| HERE | 5 |", "| A | B |"),
        ("a.md", "(in millions)\n# Staff\n| A | B |\n|-|-|\n| HERE | 5 |", "Staff > | A | B |"),
        ("a.md", "(in millions)\n\n| A | B |\n|-|-|\n| a | 5 |\n\n| C | D |\n|-|-|\n| HERE | 5 |", "| C | D |"),
        (
            "a.md",
            "| | Year | |\n|-|-|-|\n| Item | 2019 | 2018 |\n| Assets: | | |\n| HERE | 5 | 6 |",
            "| | Year | | > | Item | 2019 | 2018 |",
        ),
        ("a.md", "| Name | Pay |\n|-|-|\n| Ann | none |\n| HERE | 5 |", "| Name | Pay |"),
        ("a.md", "| | 2019 |\n|-|-|\n| a | 5 |\n| | 2018 |\n| HERE | 6 |", "| | 2018 |"),
        ("a.csv", "单位：万元,,\n项目,2023,2024\nHERE,5,6", "单位：万元,, > 项目,2023,2024"),
        ("a.csv", ",2019,2018\n,$’000,$’000\nHERE,\"1,200\",6", ",2019,2018 > ,$’000,$’000"),
        ("a.csv", ",,Year,\n,2019,2018,2017\nHERE,5,6,7", ",,Year, > ,2019,2018,2017"),
        ("a.csv", "(€m),2019,,2018,\nHERE,5,1%,6,2%", "(€m),2019,,2018,"),
        (
            "a.md",
            "| | 2019 |\n|-|-|\n| In thousands of U.S. dollars | |\n| HERE | 5 |",
            "| | 2019 | > In thousands of U.S. dollars",
        ),
        ("a.csv", "Item,May,June\nRent,2000,2000\nHERE,5,6", "Item,May,June"),
    ] {
        assert_eq!(under(name, text, "HERE").unwrap_or_default(), expected);
    }
}

#[test]
fn a_pages_table_has_its_head_above_it_and_goes_on_after_a_label() {
    let text = "It was as follows (in millions):\n\nYear ended 31 May\n\t2018\t2019\nCash\t5\t6\n\nEquity:\n\n\
                Stock\t7\t8\nHERE\t9\t1\n";
    let sections = [(4, 5), (9, 10)].map(|(line, end_line)| Section { line, end_line });
    let (outline, at) = (Outline::of("a.pdf", text, &sections), text.find("HERE").unwrap());
    let head = ["(in millions)", "Year ended 31 May", "2018\t2019"];
    assert_eq!(outline.under(text, &(at..at + 4)), Some(head.join(" > ")));
    assert_eq!(Vec::from_iter(outline.titles_above(text, at).into_iter().map(|title| &text[title])), head);
}

#[test]
fn a_line_of_a_diff_names_its_file_line_and_function() {
    let text = "commit 1a2b3c4d5e\n\n    Read less\n\ndiff --git a/src/a.py b/src/a.py\n--- a/src/a.py\n+++ b/src/a.py\n\
                @@ -40,5 +41,5 @@ def load(path):\n     # kept\n-    old()\n+    new()\n\n def save():\n     write()\n\
                --- a/q.sql\n+++ /dev/null\n@@ -1,2 +0,0 @@\n--- note\n-SELECT\n\\ No newline at end of file\n\
                commit 9f8e7d6c5b\n\n    Add notes\n\n\
                --- /dev/null\n+++ \"b/\\344\\270\\255.md\"\n@@ -0,0 +1 @@ Intro\n+Hello";
    for name in ["text", "a.diff", "history.log"] {
        for (words, expected) in [
            ("Read less", "commit 1a2b3c4"),
            ("kept", "commit 1a2b3c4 > src/a.py:41 > def load"),
            ("old()", "commit 1a2b3c4 > src/a.py:41 > def load > removed"),
            ("new()", "commit 1a2b3c4 > src/a.py:42 > def load"),
            ("old()\n+    new()", "commit 1a2b3c4 > src/a.py:41 > def load > partly removed"),
            ("write()", "commit 1a2b3c4 > src/a.py:45 > def save"),
            ("SELECT", "commit 1a2b3c4 > q.sql:2 > removed"),
            ("Add notes", "commit 9f8e7d6"),
            ("Hello", "commit 9f8e7d6 > 中.md:1"),
        ] {
            assert_eq!(under(name, text, words).unwrap_or_default(), expected);
        }
    }
}

#[test]
fn a_removed_line_has_the_old_name_of_its_function() {
    let text = "--- a.py\n+++ a.py\n@@ -1,3 +1,2 @@\n-def old():\n+def new():\n     kept()\n-    gone()\n";
    assert_eq!(under("text", text, "kept").as_deref(), Some("a.py:2 > def new"));
    assert_eq!(under("text", text, "gone").as_deref(), Some("a.py:3 > def old > removed"));
}

#[test]
fn a_record_is_found_from_any_of_its_lines() {
    for (text, record) in [
        (
            "all:\n  - id: 1\n    a: x\n  - id: 2\n    tags:\n      - HERE\n  - id: 3\n",
            "- id: 2\n    tags:\n      - HERE",
        ),
        ("[\n {\n  \"id\": 1\n },\n {\n  \"id\": \"HERE\"\n }\n]", "{\n  \"id\": \"HERE\"\n }"),
        ("id: 1\nname: a\n---\nid: 2\nname: HERE\n\nid: 3", "id: 2\nname: HERE"),
        ("id: 1\nname: a\nid: 2\nname: HERE", "id: 2\nname: HERE"),
        ("One sentence.\nAnother HERE.", ""),
    ] {
        assert_eq!(&text[record_around(text, text.find("HERE").unwrap()).unwrap_or_default()], record);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 500, ..ProptestConfig::default() })]

    #[test]
    fn context_is_always_text_from_above(
        text in "([-#=|:：{}()\\[\\]<>* \n\n\n.,aA1中第条]|fn |~~|<!--|-->|`|/\\*|\\*/|- |1:00|Ann: |Bo: |---|Part |\t|2019|millions|\n--- a\n\\+\\+\\+ b.c\n@@ -1,2 \\+1,2 @@|\u{A0}){0,60}",
        name in prop::sample::select(vec!["a.md", "a.txt", "a.csv", "a.c", "a.rs", "a.py", "a.yaml", "a.toml"]),
    ) {
        let outline = Outline::of(name, &text, &[]);
        for (at, _) in text.char_indices() {
            prop_assert!(outline.titles_above(&text, at).into_iter().all(|title| text[..at].get(title).is_some()));
            prop_assert!(outline.under(&text, &(at..text.len())).is_none_or(|under| !under.contains('\n')));
            prop_assert!(record_around(&text, at).is_none_or(|record| text.get(record).is_some()));
        }
    }
}
