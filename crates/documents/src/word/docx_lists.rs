//! Reads the lists of a docx file. office_oxide leaves out legal numbering and lists that are styles.

use std::collections::{BTreeMap, HashMap};

use roxmltree::Node;

use super::numbering::{Level, List};
use super::numerals::Style;
use crate::office::Package;

/// The lists by their id.
pub(super) fn lists(package: &mut Package) -> Option<HashMap<u32, List>> {
    let main = package.main_document_part().ok()?;
    let related = package.read_rels_for(&main).ok()?;
    let target = &related.all().iter().find(|part| part.rel_type.ends_with("/numbering"))?.target;
    let bytes = package.read_part(&main.resolve_relative(target).ok()?).ok()?;
    let xml = encoding_rs::UTF_8.decode(&bytes).0;
    let tree = roxmltree::Document::parse(&xml).ok()?;

    let series = || children(tree.root_element(), "abstractNum");
    let by_id: HashMap<_, _> = series().filter_map(|node| Some((number(node, "abstractNumId")?, node))).collect();
    let by_style: HashMap<_, _> = series().filter_map(|node| Some((value(node, "styleLink")?, node))).collect();
    let list = |node: Node<'_, '_>| {
        let named = *by_id.get(&value(node, "abstractNumId")?.parse().ok()?)?;
        let series = value(named, "numStyleLink").and_then(|style| by_style.get(style).copied()).unwrap_or(named);
        let mut list = List { series: number(series, "abstractNumId")?, levels: levels(series), ..List::default() };
        for change in children(node, "lvlOverride") {
            list.levels.append(&mut levels(change));
            let start = value(change, "startOverride").and_then(|start| start.parse::<u32>().ok());
            list.restarts.extend(number(change, "ilvl").map(|depth| depth as usize).zip(start));
        }
        Some((number(node, "numId")?, list))
    };
    Some(children(tree.root_element(), "num").filter_map(list).collect())
}

fn levels(parent: Node<'_, '_>) -> BTreeMap<usize, Level> {
    let level = |node: Node<'_, '_>| Level {
        start: value(node, "start").and_then(|start| start.parse().ok()).unwrap_or(0),
        style: Style::named(value(node, "numFmt").unwrap_or_default()),
        pattern: value(node, "lvlText").unwrap_or_default().chars().take(200).collect(),
        is_legal: children(node, "isLgl").any(|flag| !matches!(attribute(flag, "val"), Some("0" | "false"))),
    };
    children(parent, "lvl").filter_map(|node| Some((number(node, "ilvl")? as usize, level(node)))).collect()
}

// Names are matched without their namespace, which differs in the strict form of the format.
pub(super) fn children<'a, 'x>(node: Node<'a, 'x>, name: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == name).map(|attribute| attribute.value())
}

fn number(node: Node<'_, '_>, name: &str) -> Option<u32> {
    attribute(node, name)?.parse().ok()
}

fn value<'a>(node: Node<'a, '_>, child: &'static str) -> Option<&'a str> {
    attribute(children(node, child).next()?, "val")
}
