//! Changed text goes back into each format, and nothing else moves.

#![allow(clippy::unwrap_used)]

use std::collections::HashSet;

use delegate_formats::{Filled, Format, Freedom, Misfit, Skeleton};

fn changed(name: &str, source: &str, freedom: Freedom, change: impl Fn(&str) -> String) -> Filled {
    let skeleton = Skeleton::parse(source, Format::of(name), freedom).unwrap();
    let texts: Vec<_> = skeleton.segments().iter().map(|segment| Some(change(segment.text(source)))).collect();
    skeleton.fill(source, &texts, &skeleton.linked_fragments().iter().cloned().collect())
}

/// A file with its only segment replaced.
fn replaced(name: &str, source: &str, text: &str) -> Result<String, Misfit> {
    let filled = changed(name, source, Freedom::Words, |_| text.to_owned());
    filled.misfits.into_iter().next().map_or(Ok(filled.text), |(_, misfit)| Err(misfit))
}

#[test]
fn each_format_changes_its_sentences_and_nothing_else() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    for entry in std::fs::read_dir(folder.join("capitals")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        for (start, line_end) in [("", "\n"), ("\u{FEFF}", "\r\n"), ("", "\r")] {
            let read = |path| start.to_owned() + &std::fs::read_to_string(path).unwrap().replace('\n', line_end);
            let filled = changed(&name, &read(folder.join(&name)), Freedom::Words, str::to_uppercase);
            assert_eq!((filled.text, filled.misfits), (read(folder.join("capitals").join(&name)), vec![]));
        }
    }
}

#[test]
fn text_that_looks_like_syntax_stays_text() {
    for (name, source, text, expected) in [
        ("a.md", "First of May\n", "1. Mai", "1\\. Mai\n"),
        ("a.md", "From A to B\n", "3~5 和 7~9 <x", "3~5 和 7~9 <x\n"),
        ("a.md", "| Name |\n|---|\n", "a | b\nc", "| a \\| b c |\n|---|\n"),
        ("a.md", "**Note:** wait\n", "{1}注意：{/1}请等待", "**注意：** 请等待\n"),
        ("a.md", "- Done", "[x] Fait", "- \\[x\\] Fait"),
        ("a.html", "<p>Less</p>", "<script> & co", "<p>&lt;script&gt; &amp; co</p>"),
        ("a.html", "<img alt='Pen'>", "l'\"x\"", "<img alt='l&#39;&quot;x&quot;'>"),
        ("a.json", r#"["Say it"]"#, r#"Dis "ça"\"#, r#"["Dis \"ça\"\\"]"#),
        ("a.yml", "k: Note well\n", "Note : it's #1", "k: 'Note : it''s #1'\n"),
        ("a.yml", "k: Nein\n", "No", "k: 'No'\n"),
        ("a.yml", "k: [One two]\n", "Un, deux", "k: ['Un, deux']\n"),
        ("a.properties", "k=Path here\n", "C:\\x", "k=C:\\\\x\n"),
        ("a.properties", "k=The file {0}\n", "L'objet {1}", "k=L''objet {0}\n"),
        ("a.srt", "1\n0:01 --> 0:02\nA\nB\n", "C\n\nD", "1\n0:01 --> 0:02\nC\nD\n"),
    ] {
        assert_eq!(replaced(name, source, text).as_deref(), Ok(expected));
    }
}

#[test]
fn what_cannot_fit_is_named() {
    assert_eq!(replaced("a.md", "Run `x` now", "Lance"), Err(Misfit::Missing(1)));
    assert_eq!(replaced("a.md", "See [it](a.md)", "{/1}Voir{1}"), Err(Misfit::Misplaced(1)));
    assert_eq!(replaced("a.md", "See it", "Voir [ça](b.md)"), Err(Misfit::Structure));
    assert_eq!(replaced("a.json", r#"["%s has <b>%d</b>"]"#, "{2} à {1}"), Err(Misfit::Misplaced(1)));
    assert_eq!(replaced("a.json", r#"["Some items"]"#, "{{数量}} 项"), Err(Misfit::Added("{{数量}}".into())));
    assert_eq!(replaced("a.srt", "1\n0:01 --> 0:02\nA\n", "0:03 --> 0:04"), Err(Misfit::Structure));
}

#[test]
fn a_linked_heading_keeps_its_anchor() {
    let source = "[Go](#set-up-1)\n\n# Set up\n\n# Set up\n";
    let filled = changed("a.md", source, Freedom::Words, |text| text.replace("Set up", "安装"));
    assert_eq!(filled.text, "[Go](#set-up-1)\n\n# 安装\n\n# 安装<a id=\"set-up-1\"></a>\n");

    let skeleton = Skeleton::parse("# 安装\n", Format::Markdown, Freedom::Words).unwrap();
    let linked = Skeleton::parse("[x](a.md#%E5%AE%89%E8%A3%85)", Format::Markdown, Freedom::Words).unwrap();
    let linked: HashSet<_> = linked.linked_fragments().iter().cloned().collect();
    assert_eq!(skeleton.fill("# 安装\n", &[Some("Set up")], &linked).text, "# Set up<a id=\"安装\"></a>\n");
}

#[test]
fn a_rewrite_reshapes_prose_round_its_code_and_links() {
    let source = "First, read [this](a.md).\r\n\r\n```sh\r\nmake\r\n```\r\n\r\nThen wait.\r\n";
    let rewritten = |text: &'static str| changed("a.md", source, Freedom::Prose, move |_| text.to_owned());
    let expected = "# Steps\r\n\r\n- [Read](a.md), run \r\n\r\n```sh\r\nmake\r\n```\r\n\r\nand wait.\r\n";
    assert_eq!(rewritten("# Steps\n\n- {1}Read{/1}, run {2} and wait.").text, expected);
    assert_eq!(rewritten("{1}Read{/1}\n\n{2}\n\n```\nopen").misfits, [(0, Misfit::Structure)]);
}

#[test]
fn a_broken_file_is_refused_with_its_line() {
    for (name, source) in [("a.json", "{\n\"a\": }"), ("a.yml", "a: 1\nb: c: d"), ("a.po", "msgid \"a\"\nmsgstr")] {
        assert_eq!(Skeleton::parse(source, Format::of(name), Freedom::Words).unwrap_err().line, 2, "{name}");
    }
}

fn in_capitals(name: &str, source: &str) -> String {
    let filled = changed(name, source, Freedom::Words, str::to_uppercase);
    assert_eq!(filled.misfits, []);
    filled.text
}

#[test]
fn a_link_keeps_its_target_and_its_words() {
    let source = "Read https://a.example/x first.";
    assert_eq!(replaced("a.md", source, "请见{1}了解更多。").unwrap(), "请见 https://a.example/x 了解更多。");
    assert_eq!(replaced("a.md", source, "Voir ({1}).").unwrap(), "Voir (https://a.example/x).");
    assert_eq!(replaced("a.md", "Read [the log](a.md)", "阅读{1}{/1}日志"), Err(Misfit::Hollow(1)));
}

#[test]
fn a_directive_keeps_all_but_its_title_and_its_prose() {
    for (source, expected) in [
        (
            "!!! note \"Take care\"\n    One\n    two.\n\n    More.\n",
            "!!! note \"TAKE CARE\"\n    ONE\n    TWO.\n\n    MORE.\n",
        ),
        (
            "=== \"A tab\"\n\n    Do it.\n\n    ```sh\n    make\n    ```\n\n        code\n\nEnd.\n",
            "=== \"A TAB\"\n\n    DO IT.\n\n    ```sh\n    make\n    ```\n\n        code\n\nEND.\n",
        ),
        ("::: warning Be careful\nStop.\n:::\n", "::: warning BE CAREFUL\nSTOP.\n:::\n"),
        (":::tip[My title]\nGo.\n:::\n", ":::tip[MY TITLE]\nGO.\n:::\n"),
    ] {
        assert_eq!(in_capitals("a.md", source), expected);
    }
    let fixed =
        "[TOC]\n\n--8<-- \"a/b.md\"\n\n::: pkg.Class\n    options:\n      show: false\n\n```\n!!! note \"Code\"\n```\n";
    assert!(Skeleton::parse(fixed, Format::Markdown, Freedom::Words).unwrap().segments().is_empty());
}

#[test]
fn messages_are_told_from_their_syntax() {
    let source = r#"{"required": "required", "a": "&File", "b": "and/or", "c": "On %b %-m, %y", "@a": {"description": "A menu"}}"#;
    let expected = r#"{"required": "REQUIRED", "a": "&FILE", "b": "AND/OR", "c": "ON %b %-m, %y", "@a": {"description": "A menu"}}"#;
    assert_eq!(in_capitals("a.arb", source), expected);
    assert_eq!(
        in_capitals("a.properties", "k=There {0,choice,0#are none|1<are {0,number} files}."),
        "k=THERE {0,choice,0#ARE NONE|1<ARE {0,number} FILES}."
    );
}

#[test]
fn a_rewritten_heading_keeps_its_own_anchor() {
    let source = "# Tool\n\n[Go](#set-up)\n\n## Set up\n\nDo it.\n";
    for added in ["", "\n\n## More"] {
        let filled = changed("a.md", source, Freedom::Prose, |text| text.replace("Set up", "Setting up") + added);
        assert!(
            filled.text.starts_with("# Tool\n\n[Go](#set-up)\n\n## Setting up<a id=\"set-up\"></a>\n"),
            "{filled:?}"
        );
    }
}
