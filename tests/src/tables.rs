//! Writes one table in every format that can hold it.

use std::io::{Cursor, Write};

use serde_json::{Value, json};

/// Rows of cells. A row may be short or empty, and a cell may have several lines.
pub type Rows = [Vec<String>];

/// A cell with this text is merged into the one above it, in the formats that can do that.
pub const MERGED_UP: &str = "^";

/// A file's name, and what writes a table as such a file.
pub type Format = (&'static str, fn(&Rows) -> Vec<u8>);

/// Every format.
pub const FORMATS: &[Format] = &[
    ("a.csv", |rows| separated(rows, ',').into()),
    ("b.CSV", |rows| format!("\u{FEFF}{}", separated(rows, ';').replace('\n', "\r\n")).into()),
    ("a.tsv", |rows| separated(rows, '\t').into()),
    ("pasted.txt", |rows| format!("Here is the list.\n\n{}\nThanks, Ann\n", separated(rows, '\t')).into()),
    ("a.md", |rows| markdown(rows).into()),
    ("a.html", |rows| html(rows).into()),
    ("listing.txt", |rows| aligned(rows, false).into()),
    ("printed.ipynb", |rows| notebook("text/plain", &aligned(rows, true))),
    ("shown.ipynb", |rows| notebook("text/html", &html(rows))),
    ("a.jsonl", |rows| records(rows).iter().map(|record| format!("{record}\n")).collect::<String>().into()),
    ("a.json", |rows| format!("{:#}", json!({ "staff": records(rows) })).into()),
    ("a.xlsx", |rows| xlsx(&[("Sheet1", rows)])),
    ("a.docx", docx),
    ("a.pptx", pptx),
    ("a.pdf", pdf),
];

/// Formats in which a table goes on, with no header, as several tables.
pub const SPLIT_FORMATS: &[Format] = &[
    ("split.docx", |rows| docx_of_pages(&rows.chunks(7).collect::<Vec<_>>())),
    ("split.pptx", |rows| pptx_of_slides(&rows.chunks(7).map(|rows| ("Accounts", rows)).collect::<Vec<_>>())),
];

/// Rows from text with `|` between the cells.
pub fn rows_of(text: &str) -> Vec<Vec<String>> {
    text.lines().map(|line| line.split('|').map(str::to_owned).collect()).collect()
}

/// CSV with this separator.
pub fn separated(rows: &Rows, separator: char) -> String {
    let quoted = |cell: &String| match cell.contains([separator, '"', '\n', '\r']) {
        true => format!("\"{}\"", cell.replace('"', "\"\"")),
        false => cell.clone(),
    };
    rows.iter().map(|row| row.iter().map(quoted).collect::<Vec<_>>().join(&separator.to_string()) + "\n").collect()
}

fn width(rows: &Rows) -> usize {
    rows.iter().map(Vec::len).max().unwrap_or_default()
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\r', "&#13;")
}

/// How many rows the cell at this place covers.
fn rows_covered(rows: &Rows, row: usize, column: usize) -> usize {
    1 + rows[row + 1..].iter().take_while(|below| below.get(column).is_some_and(|cell| cell == MERGED_UP)).count()
}

fn records(rows: &Rows) -> Vec<Value> {
    let mut full = rows.iter().filter(|row| row.len() == width(rows));
    let header = full.next().unwrap();
    full.map(|row| header.iter().zip(row).map(|(key, cell)| (key, cell.as_str())).collect()).collect()
}

fn markdown(rows: &Rows) -> String {
    let header = rows.iter().position(|row| row.len() == width(rows)).unwrap_or_default();
    let mut text: String = rows[..header].iter().map(|title| format!("{}\n\n", title.concat())).collect();
    for (position, row) in rows[header..].iter().enumerate() {
        text += &format!("| {} |\n", row.join(" | ").replace('\n', "<br>"));
        text += &if position == 0 { format!("|{}\n", "---|".repeat(row.len())) } else { String::new() };
    }
    text
}

fn html(rows: &Rows) -> String {
    let mut text = "<html><body><p>The list</p>\n<table>\n".to_owned();
    for (number, row) in rows.iter().enumerate() {
        text += "  <tr>\n";
        for (column, cell) in row.iter().enumerate().filter(|(_, cell)| *cell != MERGED_UP) {
            let (covered, cell) = (rows_covered(rows, number, column), escaped(cell).replace('\n', "<br>"));
            text += &format!("    <td rowspan=\"{covered}\">{cell}</td>\n");
        }
        text += "  </tr>\n";
    }
    text + "</table></body></html>\n"
}

/// As a command lists things, or as a data frame is printed.
fn aligned(rows: &Rows, is_frame: bool) -> String {
    let widest = |column: usize| {
        rows.iter().filter(|row| row.len() > 1).filter_map(|row| Some(row.get(column)?.chars().count())).max()
    };
    let (mut text, mut number) = (String::new(), 0);
    for row in rows.iter().filter(|row| !is_frame || row.len() > 1) {
        text += &if is_frame && number > 0 { format!("{number:<3}") } else { " ".repeat(3 * usize::from(is_frame)) };
        number += 1;
        for (column, cell) in row.iter().enumerate() {
            let (cell, width) = (cell.replace('\n', " "), widest(column).unwrap_or(0).max(3) + 2);
            let value = if cell.is_empty() { "NaN" } else { &cell };
            text += &if is_frame { format!("{value:>width$}") } else { format!("{cell:<width$}") };
        }
        text += "\n";
    }
    text
}

fn notebook(media_type: &str, output: &str) -> Vec<u8> {
    let outputs = [json!({ "data": { media_type: output.split_inclusive('\n').collect::<Vec<_>>() } })];
    format!("{:#}", json!({ "cells": [{ "cell_type": "code", "source": ["frame"], "outputs": outputs }] })).into()
}

const OFFICE: &str = "http://schemas.openxmlformats.org";

fn relationships(targets: &[(&str, String)]) -> String {
    let one = |(id, (kind, target)): (usize, &(&str, String))| {
        format!(
            r#"<Relationship Id="rId{id}" Type="{OFFICE}/officeDocument/2006/relationships/{kind}" Target="{target}"/>"#
        )
    };
    let all: String = targets.iter().enumerate().map(one).collect();
    format!(r#"<Relationships xmlns="{OFFICE}/package/2006/relationships">{all}</Relationships>"#)
}

/// An Office file whose first part is its main one, of this type.
fn package(main_type: &str, mut parts: Vec<(String, String)>) -> Vec<u8> {
    let main = parts[0].0.clone();
    let types = format!(
        r#"<Types xmlns="{OFFICE}/package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/>
        <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
        <Override PartName="/{main}" ContentType="application/vnd.openxmlformats-officedocument.{main_type}.main+xml"/></Types>"#
    );
    parts.push(("[Content_Types].xml".into(), types));
    parts.push(("_rels/.rels".into(), relationships(&[("officeDocument", main)])));
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A workbook. A sheet whose name starts with `_` is hidden, and a cell such as `#1234.5` is a number shown as `1,235`.
pub fn xlsx(sheets: &[(&str, &Rows)]) -> Vec<u8> {
    let space =
        format!(r#"xmlns="{OFFICE}/spreadsheetml/2006/main" xmlns:r="{OFFICE}/officeDocument/2006/relationships""#);
    let (mut listed, mut targets, mut parts) = (String::new(), Vec::new(), Vec::new());
    for (id, (name, rows)) in sheets.iter().enumerate() {
        let (mut data, mut merges) = (String::new(), String::new());
        for (row, number) in rows.iter().zip(1..) {
            data += &format!(r#"<row r="{number}">"#);
            for (column, cell) in row.iter().enumerate().filter(|(_, cell)| !["", MERGED_UP].contains(&cell.as_str())) {
                let (letter, last) =
                    (char::from(b'A' + column as u8), number + rows_covered(rows, number - 1, column) - 1);
                merges
                    .extend((last > number).then(|| format!(r#"<mergeCell ref="{letter}{number}:{letter}{last}"/>"#)));
                data += &match cell.strip_prefix('#').filter(|value| value.parse::<f64>().is_ok()) {
                    Some(value) => format!(r#"<c r="{letter}{number}" s="1"><v>{value}</v></c>"#),
                    None => format!(
                        r#"<c r="{letter}{number}" t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>"#,
                        escaped(cell)
                    ),
                };
            }
            data += "</row>";
        }
        let state = if name.starts_with('_') { "hidden" } else { "visible" };
        listed += &format!(r#"<sheet name="{name}" sheetId="{}" state="{state}" r:id="rId{id}"/>"#, id + 1);
        targets.push(("worksheet", format!("worksheets/sheet{id}.xml")));
        let sheet =
            format!("<worksheet {space}><sheetData>{data}</sheetData><mergeCells>{merges}</mergeCells></worksheet>");
        parts.push((format!("xl/worksheets/sheet{id}.xml"), sheet));
    }
    targets.push(("styles", "styles.xml".into()));
    let styles = format!(r#"<styleSheet {space}><cellXfs><xf numFmtId="0"/><xf numFmtId="3"/></cellXfs></styleSheet>"#);
    parts.insert(0, ("xl/workbook.xml".into(), format!("<workbook {space}><sheets>{listed}</sheets></workbook>")));
    parts.extend([("xl/_rels/workbook.xml.rels".into(), relationships(&targets)), ("xl/styles.xml".into(), styles)]);
    package("spreadsheetml.sheet", parts)
}

/// Each line of a cell as a paragraph, in the markup with this prefix.
fn paragraphs(cell: &str, x: char) -> String {
    cell.split('\n').map(|line| format!("<{x}:p><{x}:r><{x}:t>{}</{x}:t></{x}:r></{x}:p>", escaped(line))).collect()
}

/// A Word file.
pub fn docx(rows: &Rows) -> Vec<u8> {
    docx_of_pages(&[rows])
}

/// A Word file with a table on each page.
pub fn docx_of_pages(pages: &[&Rows]) -> Vec<u8> {
    docx_of_tables(pages, r#"<w:p><w:r><w:br w:type="page"/></w:r></w:p>"#)
}

/// A Word file with a paragraph between two tables.
pub fn docx_with_paragraph_between(first: &Rows, paragraph: &str, second: &Rows) -> Vec<u8> {
    docx_of_tables(&[first, second], &paragraphs(paragraph, 'w'))
}

fn docx_of_tables(tables: &[&Rows], between: &str) -> Vec<u8> {
    let cell = |cell: &String| match cell.as_str() {
        MERGED_UP => "<w:tc><w:tcPr><w:vMerge/></w:tcPr><w:p/></w:tc>".to_owned(),
        _ => format!(r#"<w:tc><w:tcPr><w:vMerge w:val="restart"/></w:tcPr>{}</w:tc>"#, paragraphs(cell, 'w')),
    };
    let row = |row: &Vec<String>| format!("<w:tr>{}</w:tr>", row.iter().map(cell).collect::<String>());
    let table = |rows: &&Rows| format!("<w:tbl>{}</w:tbl>", rows.iter().map(row).collect::<String>());
    let body = tables.iter().map(table).collect::<Vec<_>>().join(between);
    let document =
        format!(r#"<w:document xmlns:w="{OFFICE}/wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>"#);
    package("wordprocessingml.document", vec![("word/document.xml".into(), document)])
}

/// A deck of one slide.
pub fn pptx(rows: &Rows) -> Vec<u8> {
    pptx_of_slides(&[("", rows)])
}

/// A deck with a table on each slide, and a title unless that is empty.
pub fn pptx_of_slides(slides: &[(&str, &Rows)]) -> Vec<u8> {
    let space = format!(
        r#"xmlns:p="{OFFICE}/presentationml/2006/main" xmlns:a="{OFFICE}/drawingml/2006/main" xmlns:r="{OFFICE}/officeDocument/2006/relationships""#
    );
    let (mut listed, mut targets, mut parts) = (String::new(), Vec::new(), Vec::new());
    for (id, (title, rows)) in slides.iter().enumerate() {
        let (title, table) = (paragraphs(title, 'a'), slide_rows(rows));
        let slide = format!(
            r#"<p:sld {space}><p:cSld><p:spTree>
            <p:sp><p:nvSpPr><p:nvPr><p:ph type="title"/></p:nvPr></p:nvSpPr><p:txBody>{title}</p:txBody></p:sp>
            <p:graphicFrame><a:graphic><a:graphicData uri="{OFFICE}/drawingml/2006/table">
            <a:tbl>{table}</a:tbl></a:graphicData></a:graphic></p:graphicFrame></p:spTree></p:cSld></p:sld>"#
        );
        listed += &format!(r#"<p:sldId id="{}" r:id="rId{id}"/>"#, 256 + id);
        targets.push(("slide", format!("slides/slide{id}.xml")));
        parts.push((format!("ppt/slides/slide{id}.xml"), slide));
    }
    let deck = format!("<p:presentation {space}><p:sldIdLst>{listed}</p:sldIdLst></p:presentation>");
    parts.insert(0, ("ppt/presentation.xml".into(), deck));
    parts.push(("ppt/_rels/presentation.xml.rels".into(), relationships(&targets)));
    package("presentationml.presentation", parts)
}

fn slide_rows(rows: &Rows) -> String {
    let mut table = String::new();
    for (number, row) in rows.iter().enumerate() {
        table += "<a:tr>";
        for (column, cell) in row.iter().enumerate() {
            table += &match (cell.as_str(), rows_covered(rows, number, column)) {
                (MERGED_UP, _) => r#"<a:tc vMerge="1"/>"#.to_owned(),
                (_, covered) => {
                    format!(r#"<a:tc rowSpan="{covered}"><a:txBody>{}</a:txBody></a:tc>"#, paragraphs(cell, 'a'))
                }
            };
        }
        table += "</a:tr>";
    }
    table
}

/// A PDF with twelve rows on a page, and a footer. A table of an even number of rows repeats its header on each page.
fn pdf(rows: &Rows) -> Vec<u8> {
    let header = rows.iter().find(|row| row.len() == width(rows)).filter(|_| rows.len().is_multiple_of(2));
    let (mut objects, mut kids) = (String::new(), String::new());
    for (page, rows) in rows.chunks(12).enumerate() {
        let mut content = format!("/F 9 Tf BT 40 30 Td (Harbour Ltd) Tj ET BT 700 30 Td (Page {}) Tj ET ", page + 1);
        for (position, row) in header.filter(|_| page > 0).into_iter().chain(rows).enumerate() {
            for (column, cell) in row.iter().enumerate() {
                for (line, text) in cell.lines().enumerate() {
                    let (x, y) = (40 + 170 * column, 560 - 36 * position - 11 * line);
                    content += &format!(
                        "BT {x} {y} Td <{}> Tj ET ",
                        text.bytes().map(|byte| format!("{byte:02x}")).collect::<String>()
                    );
                }
            }
        }
        let id = 10 + 2 * page;
        kids += &format!("{id} 0 R ");
        objects += &format!(
            "{id} 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 900 600]/Contents {} 0 R\
             /Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>>>endobj\n\
             {} 0 obj<</Length {}>>stream\n{content}\nendstream endobj\n",
            id + 1,
            id + 1,
            content.len()
        );
    }
    let count = rows.len().div_ceil(12);
    let head = format!(
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[{kids}]/Count {count}>>endobj\n"
    );
    format!("{head}{objects}trailer<</Root 1 0 R>>\n%%EOF\n").into()
}
