//! Finds the paragraphs whose end is a tracked deletion, which office_oxide does not tell from the others.

use std::collections::HashSet;

use office_oxide::docx::{BlockElement, Paragraph};
use roxmltree::Node;

use super::docx_lists::children;
use crate::office::Package;

#[derive(Default)]
pub(super) enum DeletedMarks {
    #[default]
    None,
    /// These paragraphs of the body, by address.
    Of(HashSet<*const Paragraph>),
    /// There are deletions, but the XML could not be paired with the paragraphs.
    Unknown,
}

impl DeletedMarks {
    pub fn find(package: &mut Package, body: &[BlockElement]) -> Option<Self> {
        let main = package.main_document_part().ok()?;
        let bytes = package.read_part(&main).ok()?;
        let xml = encoding_rs::UTF_8.decode(&bytes).0;
        if !xml.contains(":del ") && !xml.contains(":moveFrom ") {
            return None;
        }
        let Ok(tree) = roxmltree::Document::parse(&xml) else { return Some(Self::Unknown) };
        let (mut are_deleted, mut paragraphs) = (Vec::new(), Vec::new());
        list_marks(tree.root_element(), &mut are_deleted);
        list_paragraphs(body, &mut paragraphs);
        if are_deleted.len() != paragraphs.len() {
            return Some(Self::Unknown);
        }
        let deleted = paragraphs.into_iter().zip(are_deleted).filter(|(_, is_deleted)| *is_deleted);
        Some(Self::Of(deleted.map(|(paragraph, _)| paragraph).collect()))
    }

    pub fn has(&self, paragraph: &Paragraph) -> bool {
        match self {
            Self::None => false,
            Self::Of(deleted) => deleted.contains(&std::ptr::from_ref(paragraph)),
            Self::Unknown => paragraph.content.is_empty(),
        }
    }
}

fn is_deletion(node: Node<'_, '_>) -> bool {
    matches!(node.tag_name().name(), "del" | "moveFrom")
}

/// Whether each paragraph's mark is deleted. Text boxes lie within paragraphs, and are passed over.
fn list_marks(parent: Node<'_, '_>, are_deleted: &mut Vec<bool>) {
    for node in parent.children().filter(|node| !is_deletion(*node)) {
        if node.tag_name().name() == "p" {
            let mut looks = children(node, "pPr").flat_map(|properties| children(properties, "rPr"));
            are_deleted.push(looks.any(|look| look.children().any(is_deletion)));
        } else {
            list_marks(node, are_deleted);
        }
    }
}

fn list_paragraphs(elements: &[BlockElement], paragraphs: &mut Vec<*const Paragraph>) {
    for element in elements {
        match element {
            BlockElement::Paragraph(paragraph) => paragraphs.push(paragraph),
            BlockElement::Table(table) => {
                for cell in table.rows.iter().flat_map(|row| &row.cells) {
                    list_paragraphs(&cell.content, paragraphs);
                }
            }
        }
    }
}
