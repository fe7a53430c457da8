//! A report as plain blocks of text, which the page and the Markdown both render.

use crate::Decision;

pub(super) const SCRIPTED: &str = "Scripted models. These figures show the protocol, not a real model's saving.";

pub(super) struct Document {
    pub title: String,
    pub scripted: bool,
    /// Says what the arms are, before anything names them.
    pub introduction: String,
    pub decision: Decision,
    pub meaning: String,
    pub headlines: Vec<Headline>,
    pub sections: Vec<Section>,
}

pub(super) struct Headline {
    pub label: &'static str,
    pub value: String,
    pub detail: String,
}

pub(super) struct Section {
    pub heading: &'static str,
    pub blocks: Vec<Block>,
}

pub(super) enum Block {
    Text(String),
    List(Vec<String>),
    Table(Table),
    /// An SVG element, whose text is already escaped. Only the page shows it.
    Plot(String),
}

pub(super) struct Table {
    pub header: Vec<String>,
    /// The columns from this one on hold figures.
    pub first_figure: usize,
    pub rows: Vec<Vec<Cell>>,
}

pub(super) struct Cell {
    pub text: String,
    /// Whether it speaks for or against delegating, if it does either.
    pub is_good: Option<bool>,
}

impl Block {
    pub fn table(header: &[&str], first_figure: usize, rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        let header = header.iter().map(|name| (*name).to_owned()).collect();
        Self::Table(Table { header, first_figure, rows: rows.into_iter().collect() })
    }
}

impl Cell {
    pub fn judged(text: impl Into<String>, is_good: Option<bool>) -> Self {
        Self { text: text.into(), is_good }
    }
}

pub(super) fn cells(texts: impl IntoIterator<Item = String>) -> Vec<Cell> {
    texts.into_iter().map(|text| Cell::judged(text, None)).collect()
}
