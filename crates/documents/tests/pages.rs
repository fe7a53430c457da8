//! PDF pages, HTML and notebooks, written out here so that each case shows its input.

use delegate_core::{Code, Document, Place, Reader, Result};
use delegate_documents::Documents;
use serde_json::json;

/// A PDF of one page in 10-point Helvetica, with `more` entries in the page's dictionary.
fn pdf(content: &str, more: &str) -> Result<Document> {
    let content = format!("/F 10 Tf {content}");
    let file = format!(
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R/OCProperties<</D<</OFF[5 0 R]>>>>>>endobj\n\
         2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n\
         3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R{more}/Resources<</Properties<</Off 5 0 R>>\
         /Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n\
         4 0 obj<</Length {}>>stream\n{content}\nendstream endobj\n5 0 obj<</Type/OCG>>endobj\n\
         trailer<</Root 1 0 R>>\n%%EOF\n",
        content.len()
    );
    Documents.read("a.pdf", file.into_bytes())
}

fn drawn(words: &[(u32, u32, &str)]) -> String {
    words.iter().map(|(x, y, text)| format!("BT {x} {} Td ({text}) Tj ET ", 800 - y)).collect()
}

#[test]
fn a_table_is_read_by_rows_however_it_was_drawn() {
    let mut cells = vec![
        (50, 100, "Item"),
        (200, 100, "2024"),
        (300, 100, "2025"),
        (50, 114, "Rope"),
        (200, 114, "120"),
        (300, 114, "135"),
        (50, 128, "Anchor chain"),
        (300, 128, "48"),
        (50, 142, "Paint"),
        (200, 142, "700"),
        (300, 142, "910"),
    ];
    let table = "Item\t2024\t2025\nRope\t120\t135\nAnchor chain\t\t48\nPaint\t700\t910\n";
    assert_eq!(pdf(&drawn(&cells), "").unwrap().text, table);
    cells.sort_unstable();
    assert_eq!(pdf(&drawn(&cells), "").unwrap().text, table);
}

#[test]
fn a_wrapped_cell_stays_whole_in_its_row() {
    let cells = [(50, 100, "Repairs to the"), (50, 112, "north quay"), (200, 106, "410"), (300, 106, "260")];
    assert_eq!(pdf(&drawn(&cells), "").unwrap().text, "Repairs to the north quay\t410\t260\n");
}

#[test]
fn text_that_nobody_sees_is_left_out() {
    let line = |y, text| drawn(&[(50, y, text)]);
    let content = format!(
        "{} q 3 Tr {} Q /OC /Off BDC {} EMC {}",
        line(100, "Seen."),
        line(120, "No ink."),
        line(140, "Switched off."),
        drawn(&[(900, 160, "Off the page.")])
    );
    assert_eq!(pdf(&content, "").unwrap().text, "Seen.\n");
}

#[test]
fn a_raised_digit_does_not_join_its_number() {
    let content = "BT 50 700 Td (An area of 10) Tj /F 6 Tf 4 Ts (6) Tj ET";
    assert_eq!(pdf(content, "").unwrap().text, "An area of 10^6\n");
}

#[test]
fn a_key_that_wraps_is_one_word_again() {
    let first = format!("sk-proj-{}", "aB3dE6".repeat(12));
    let text = pdf(&drawn(&[(50, 100, &first), (50, 112, "xY7zW9 is the key.")]), "").unwrap().text;
    assert_eq!(text, format!("{first}xY7zW9 is the key.\n"));
}

#[test]
fn comments_and_form_fields_are_marked() {
    let notes = "/Annots[<</Subtype/Text/T(Ines)/Contents(Too high.)>><</Subtype/Widget/T(Name)/V(Olu)>>]";
    let text = pdf(&drawn(&[(50, 100, "The fee is 70.")]), notes).unwrap().text;
    assert_eq!(text, "The fee is 70.\n\n[Comment by Ines] Too high.\n[Form field Name] Olu\n");
}

#[test]
fn a_stamp_does_not_hide_that_a_page_is_a_scan() {
    let scan = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q ";
    let document = pdf(&format!("{scan}{}", drawn(&[(50, 780, "Scanned by the office")])), "").unwrap();
    let gaps: Vec<_> = document.gaps.into_iter().map(|gap| (gap.place, gap.reason)).collect();
    assert_eq!(gaps, [(Some(Place::Pages(1, 1)), Code::NoTextLayer)]);
}

fn html(markup: impl Into<Vec<u8>>) -> Result<Document> {
    Documents.read("a.html", markup.into())
}

#[test]
fn a_page_reads_as_a_browser_shows_it() {
    let page = html(
        "<!doctype html><style>p { color: red }</style><script>if (a < b) go('<p>')</script>\r\n\
         <h2>Fees</h2><p>Tom &amp; <b>Mei</b>\r\n  pay <del>90</del> 70.<p hidden>Secret<p style='display: none'>Too\
         <ol start=3><li>Rope<li>Paint<ul><li>Red</ul></ol>\
         <table><tr><th>Port<th>Summer<th>Winter<tr><td colspan=2>Bergen<td><p>2<br>60</table><pre>a\n\n  b</pre>",
    )
    .unwrap();
    let text = "## Fees\n\nTom & Mei pay ~~90~~ 70.\n\n3. Rope\n4. Paint\n  - Red\n\n\
                Port\tSummer\tWinter\nBergen\t\t2 60\n\na\n\n  b\n";
    assert_eq!(page.text, text);
    assert_eq!(page.places, [(1, Place::Named("Fees".to_owned()))]);
}

#[test]
fn a_template_or_an_empty_shell_is_read_as_code() {
    for code in ["<p>Hello {{ user.name }}</p>", "<title>App</title><div id=root></div><script src=app.js></script>"] {
        assert_eq!(html(code).unwrap().text, code);
    }
}

#[test]
fn a_page_may_name_its_own_encoding() {
    let in_gbk = |text| encoding_rs::GBK.encode(text).0.into_owned();
    assert_eq!(html(in_gbk("<meta charset=\"gb2312\"><p>全额退款。")).unwrap().text, "全额退款。\n");
    assert_eq!(html(in_gbk("<p>全额退款。")).unwrap_err().code, Code::Undecodable);
}

#[test]
fn a_notebook_gives_its_cells_and_outputs_without_pictures() {
    let notebook = json!({ "cells": [
        { "cell_type": "markdown", "source": ["# Tides\n", "![chart](data:image/png;base64,AAAA+/==) in May"] },
        { "cell_type": "code", "source": "plot()", "outputs": [
            { "output_type": "stream", "text": ["\u{1B}[31m12 rows\u{1B}[0m\n"] },
            { "output_type": "display_data", "data": { "image/png": "AAAA", "text/plain": "<Figure>" } },
            { "output_type": "error", "ename": "KeyError", "evalue": "'tide'", "traceback": [] },
        ] },
    ] });
    let document = Documents.read("a.ipynb", format!("\u{FEFF}{notebook}").into_bytes()).unwrap();
    let text = "# Tides\n\n![chart](data:image/png;…) in May\n\n```\nplot()\n```\n\
                [Output]\n12 rows\n[Output]\n[Picture]\n[Output]\nKeyError: 'tide'\n";
    assert_eq!(document.text, text);
    assert_eq!(document.places, [(1, Place::NotebookCells(1, 1)), (5, Place::NotebookCells(2, 2))]);
    assert_eq!(Documents.read("a.ipynb", b"{\"cells\": [".to_vec()).unwrap_err().code, Code::Damaged);
}
