//! Whatever text comes back, an independent reader finds the same structure in the file.

#![allow(clippy::unwrap_used)]

use std::collections::HashSet;

use delegate_formats::{Format, Freedom, Skeleton, placeholders};
use granit_parser::Event as Yaml;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::Value;

const FILES: [(&str, &str); 8] = [
    ("guide.md", include_str!("files/guide.md")),
    ("page.html", include_str!("files/page.html")),
    ("en.json", include_str!("files/en.json")),
    ("en.yml", include_str!("files/en.yml")),
    ("app.po", include_str!("files/app.po")),
    ("app.properties", include_str!("files/app.properties")),
    ("film.srt", include_str!("files/film.srt")),
    ("film.vtt", include_str!("files/film.vtt")),
];

const JUNK: &[&str] = &[
    "\n",
    "\n\n",
    "\r",
    "\\",
    "\"",
    "'",
    "`",
    "```",
    "*",
    "**",
    "_",
    "~~",
    "#",
    "# ",
    "- ",
    "1. ",
    "> ",
    "|",
    "[",
    "]",
    "(x)",
    "[x] ",
    "[the FAQ]",
    "!",
    "<",
    ">",
    "<b>",
    "</p>",
    "<!--",
    "&",
    "{",
    "}",
    "{1}",
    "{/1}",
    "{#id}",
    ": ",
    " #",
    ",",
    "---",
    "===",
    "-->",
    "    ",
    "\t",
    "$",
    "%",
    "\0",
    "\u{2028}",
    "字",
    "word ",
    "true",
    "msgid ",
];

fn json_shape(value: &Value) -> String {
    match value {
        Value::String(_) => "text".to_owned(),
        Value::Array(values) => format!("{:?}", values.iter().map(json_shape).collect::<Vec<_>>()),
        Value::Object(fields) => {
            format!("{:?}", fields.iter().map(|(key, value)| (key, json_shape(value))).collect::<Vec<_>>())
        }
        other => other.to_string(),
    }
}

fn markdown_shape(text: &str) -> Vec<String> {
    let (mut blocks, mut inline) = (Vec::new(), Vec::new());
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_FOOTNOTES;
    for event in Parser::new_ext(text, options | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS) {
        match event {
            Event::Text(_) | Event::SoftBreak | Event::Html(_) | Event::End(_) => {}
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => inline.push(dest_url.to_string()),
            Event::Start(Tag::Emphasis | Tag::Strong) | Event::Code(_) => inline.push(format!("{event:?}")),
            Event::InlineHtml(tag) => inline.push(tag.chars().take(4).collect()),
            _ => blocks.push(format!("{event:?}")),
        }
    }
    inline.sort();
    [blocks, inline].concat()
}

fn shape(name: &str, text: &str) -> Vec<String> {
    match Format::of(name) {
        Format::Markdown => markdown_shape(text),
        Format::Json => vec![json_shape(&serde_json::from_str(text).unwrap())],
        Format::Html => {
            let tags = html5gum::Tokenizer::new(text).filter_map(|token| match token.unwrap() {
                html5gum::Token::StartTag(tag) => Some(format!("{:?} {:?}", tag.name, tag.attributes.keys())),
                html5gum::Token::EndTag(tag) => Some(format!("/{:?}", tag.name)),
                _ => None,
            });
            tags.collect()
        }
        Format::Yaml => {
            let text = text.replace("[REDACTED-12345678]", "secret");
            let events = granit_parser::Parser::new_from_str(&text).map(|event| event.unwrap().0);
            let events = events.filter(|event| !matches!(event, Yaml::StreamEnd { .. }));
            events.map(|event| format!("{:?}", std::mem::discriminant(&event))).collect()
        }
        Format::Gettext => {
            let catalogue = polib::po_file::parse_from_reader(text.as_bytes()).unwrap();
            catalogue.messages().map(|message| message.msgid().to_owned()).collect()
        }
        Format::Properties => {
            let mut keys: Vec<_> = java_properties::read(text.as_bytes()).unwrap().into_keys().collect();
            keys.sort();
            keys
        }
        _ => text
            .split("\n\n")
            .flat_map(|cue| cue.lines().rfind(|line| line.contains("-->")).or(Some("")))
            .map(str::to_owned)
            .collect(),
    }
}

/// `text` with junk put in between its placeholders, or anywhere.
fn mangled(text: &str, edits: &[(prop::sample::Index, &str)]) -> String {
    let mut text = text.to_owned();
    for (at, junk) in edits {
        let mut at = text.floor_char_boundary(at.index(text.len() + 9).saturating_sub(4));
        if let Some(found) = placeholders(&text).find(|found| found.range.contains(&at)) {
            at = found.range.start;
        }
        text.insert_str(at, junk);
    }
    text
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn mangled_text_never_changes_the_structure(
        edits in prop::collection::vec(prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(JUNK)), 1..4), 17),
    ) {
        for (name, source) in FILES {
            let skeleton = Skeleton::parse(source, Format::of(name), Freedom::Words).unwrap();
            let segments = skeleton.segments().iter().zip(edits.iter().cycle());
            let texts: Vec<_> = segments.map(|(segment, edits)| Some(mangled(segment.text(source), edits))).collect();
            let filled = skeleton.fill(source, &texts, &HashSet::new());
            prop_assert_eq!(shape(name, &filled.text), shape(name, source), "{}", filled.text);
        }
    }

    #[test]
    fn any_source_is_read_without_a_panic_and_comes_back_whole(source in prop::collection::vec(prop::sample::select(JUNK), 0..40)) {
        let source = source.concat();
        for (name, freedom) in FILES.iter().flat_map(|(name, _)| [(name, Freedom::Words), (name, Freedom::Prose)]) {
            let Ok(skeleton) = Skeleton::parse(&source, Format::of(name), freedom) else { continue };
            let texts = |change: fn(&str) -> String| -> Vec<_> {
                skeleton.segments().iter().map(|segment| Some(change(segment.text(&source)))).collect()
            };
            prop_assert_eq!(&skeleton.fill(&source, &texts(str::to_owned), &HashSet::new()).text, &source);
            skeleton.fill(&source, &texts(str::to_uppercase), &HashSet::new());
        }
    }
}
