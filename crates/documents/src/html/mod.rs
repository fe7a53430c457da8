//! HTML: a page is read as a browser shows it, and a template or a bare shell as the code that it is.

mod page;

use delegate_core::Document;
use encoding_rs::{Encoding, UTF_8};

use crate::fault::Fault;

/// How far into a file its first tags are looked for.
const HEAD_BYTES: usize = 4_096;

/// What the template languages put among the tags.
const TEMPLATE_MARKS: [&str; 4] = ["{{", "{%", "<%", "<?php"];

pub(crate) fn read(bytes: &[u8]) -> Result<Document, Fault> {
    let markup = decode(bytes)?;
    let page = page::Page::of(&markup);
    if page.is_code() { Ok(Document::new(markup)) } else { page.finish() }
}

pub(crate) fn visible_text(markup: &str) -> Result<Document, Fault> {
    page::Page::of(markup).finish()
}

/// Whether a file with another name holds HTML, as many exported "xls" and "doc" files do.
pub(crate) fn is_html(bytes: &[u8]) -> bool {
    let head = head(bytes);
    head.trim_start().starts_with('<')
        && ["<html", "<!doctype html", "<table>", "<table "].iter().any(|tag| head.contains(tag))
}

fn head(bytes: &[u8]) -> String {
    UTF_8.decode(&bytes[..bytes.len().min(HEAD_BYTES)]).0.to_ascii_lowercase()
}

/// A page that is not UTF-8 names its own encoding.
fn decode(bytes: &[u8]) -> Result<String, Fault> {
    let named = || {
        let head = head(bytes);
        let label = head.split_once("charset=")?.1.trim_start_matches(['"', '\'']);
        Encoding::for_label_no_replacement(label.split(['"', '\'', ' ', ';', '/', '>']).next()?.as_bytes())
    };
    let encoding = if str::from_utf8(bytes).is_ok() { UTF_8 } else { named().unwrap_or(UTF_8) };
    let (text, _, is_malformed) = encoding.decode(bytes);
    if is_malformed { Err(Fault::Undecodable) } else { Ok(text.into_owned()) }
}
