//! Chooses how a file is read. Its name says whether it is a document, and its first bytes which kind.

use delegate_core::Document;

use crate::fault::Fault;
use crate::{html, notebook, office, pdf};

const PAGES: [&str; 3] = ["html", "htm", "xhtml"];
const PACKAGES: [&str; 13] =
    ["docx", "docm", "dotx", "dotm", "xlsx", "xlsm", "xlsb", "xltx", "xltm", "pptx", "pptm", "ppsx", "potx"];
/// The old Office formats, and WPS's names for them. Programs also export plain text and HTML under these.
const OLD_FORMATS: [&str; 7] = ["doc", "xls", "ppt", "pps", "wps", "et", "dps"];

const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

fn is_named(name: &str, endings: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| endings.iter().any(|known| known.eq_ignore_ascii_case(ending)))
}

pub(crate) fn is_page(name: &str) -> bool {
    is_named(name, &PAGES)
}

/// Whether a file of this name is binary, so that nothing but a reader can make sense of it.
pub(crate) fn is_binary(name: &str) -> bool {
    is_named(name, &["pdf"]) || is_named(name, &PACKAGES) || is_named(name, &OLD_FORMATS)
}

pub(crate) fn is_document(name: &str) -> bool {
    is_binary(name) || is_page(name) || is_named(name, &["ipynb"])
}

/// Office keeps one beside each open document, under that document's ending.
pub(crate) fn is_lock_file(name: &str) -> bool {
    name.rsplit(['/', '\\']).next().is_some_and(|file| file.starts_with("~$") || file.starts_with(".~"))
}

pub(crate) fn read(name: &str, bytes: Vec<u8>) -> Result<Document, Fault> {
    let head = &bytes[..bytes.len().min(1_024)];
    if is_page(name) {
        html::read(&bytes)
    } else if !is_binary(name) {
        notebook::read(&bytes)
    } else if head.starts_with(b"PK") {
        office::read_package(bytes.into())
    } else if head.starts_with(COMPOUND_FILE) {
        office::read_compound(bytes.into())
    } else if head.windows(5).any(|start| start == b"%PDF-") {
        pdf::read(bytes)
    } else if head.starts_with(b"{\\rtf") {
        Err(Fault::Unsupported)
    } else if !is_named(name, &OLD_FORMATS) || bytes.is_empty() {
        Err(Fault::Damaged)
    } else if html::is_html(&bytes) {
        html::read(&bytes)
    } else {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed || text.contains('\0') { Err(Fault::Damaged) } else { Ok(Document::new(text)) }
    }
}
