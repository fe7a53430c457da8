//! Jupyter notebooks: each cell's source and the text of its output. Pictures are named, not read.

use delegate_core::{Document, Place};
use delegate_text::colours;
use delegate_text::markdown::{self, Fences};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::fault::Fault;
use crate::writer::Writer;

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    #[serde(default)]
    source: Text,
    #[serde(default)]
    outputs: Vec<Output>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Output {
    text: Text,
    data: Data,
    ename: String,
    evalue: String,
    traceback: Vec<String>,
}

/// One result in several forms, by media type.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Data {
    #[serde(rename = "text/markdown")]
    markdown: Option<Text>,
    #[serde(rename = "text/html")]
    html: Option<Text>,
    #[serde(rename = "text/plain")]
    plain: Option<Text>,
    #[serde(rename = "image/png")]
    png: Option<IgnoredAny>,
    #[serde(rename = "image/jpeg")]
    jpeg: Option<IgnoredAny>,
    #[serde(rename = "image/svg+xml")]
    svg: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(untagged)]
enum Text {
    Whole(String),
    Lines(Vec<String>),
    #[default]
    None,
}

impl Text {
    fn joined(&self) -> String {
        match self {
            Self::Whole(text) => text.clone(),
            Self::Lines(lines) => lines.concat(),
            Self::None => String::new(),
        }
    }
}

pub(crate) fn read(bytes: &[u8]) -> Result<Document, Fault> {
    let notebook: Notebook = serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0).map_err(|_| Fault::Damaged)?;
    let mut writer = Writer::default();
    for (number, cell) in (1..).zip(&notebook.cells) {
        writer.place(Place::NotebookCells(number, number));
        writer.space();
        let source = cell.source.joined();
        if cell.cell_type == "markdown" {
            write_markdown(&source, &mut writer);
        } else if !source.trim().is_empty() {
            writer.verbatim(&format!("```\n{}\n```", source.trim_end()));
        }
        for output in cell.outputs.iter().map(shown).filter(|output| !output.text.trim().is_empty()) {
            writer.verbatim("[Output]");
            writer.append(output);
        }
    }
    writer.finish_text()
}

fn write_markdown(source: &str, writer: &mut Writer) {
    let mut fences = Fences::new(true);
    for line in source.lines() {
        let (is_code, line) = (fences.is_code(line), without_embedded_data(line));
        match markdown::heading(&line).filter(|_| !is_code) {
            Some((level, title)) => writer.heading(level as u8, title),
            None => writer.verbatim(&format!("{line}\n")),
        }
    }
}

/// Drops the Base64 of each picture that is pasted into Markdown or HTML.
fn without_embedded_data(line: &str) -> String {
    let mut pieces = line.split(";base64,");
    let first = pieces.next().unwrap_or_default().to_owned();
    let data_bytes = |piece: &str| piece.bytes().position(|b| matches!(b, b'"' | b'\'' | b')' | b' ' | b'>'));
    pieces.fold(first, |line, piece| line + ";…" + &piece[data_bytes(piece).unwrap_or(piece.len())..])
}

fn shown(output: &Output) -> Document {
    let Data { markdown, html, plain, png, jpeg, svg } = &output.data;
    let without_colours = |text: &str| Document::new(colours::without_colours(text));
    if !output.traceback.is_empty() {
        return without_colours(&output.traceback.join("\n"));
    }
    if !output.ename.is_empty() {
        return without_colours(&format!("{}: {}", output.ename, output.evalue));
    }
    if png.or(*jpeg).or(*svg).is_some() {
        return Document::new("[Picture]");
    }
    // The plain form of a table is wrapped or cut, and that of other HTML is only its class's name.
    let page = html.as_ref().filter(|_| markdown.is_none());
    let page = page.and_then(|html| crate::html::visible_text(&without_embedded_data(&html.joined())).ok());
    let text = markdown.as_ref().or(plain.as_ref()).unwrap_or(&output.text);
    page.filter(|page| !page.text.is_empty()).unwrap_or_else(|| without_colours(&text.joined()))
}
