//! What a PDF holds but does not show is left out, and large pictures are named as unread.

#![cfg(test)]

use std::io::Cursor;

use delegate_core::{Code, Document, Place, Reader};
use delegate_documents::Documents;
use office_oxide::docx::write::DocxWriter;
use office_oxide::ir::{Image, ImageFormat};
use office_oxide::pptx::write::PptxWriter;

const BOX: &str = "40 690 200 24 re";
const WORDS: &str = "BT 50 700 Td (Fee 700) Tj ET";

/// A PDF whose pages have these contents and a first line "Seen.". `annotations` are on each.
fn pdf_with(pages: &[&str], layers: &str, annotations: &str) -> Document {
    let stream = |dict: &str, data: &str| format!("<<{dict}/Length {}>>stream\n{data}\nendstream", data.len());
    let picture = |side: usize| {
        let dict = format!("/Subtype/Image/Width {side}/Height {side}/BitsPerComponent 8/ColorSpace/DeviceGray");
        stream(&dict, &"a".repeat(side * side))
    };
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 10 + 2 * page)).collect();
    let mut objects = vec![
        format!("<</Type/Catalog/Pages 2 0 R/OCProperties<</OCGs[3 0 R 4 0 R]/D<<{layers}>>>>>>"),
        format!("<</Type/Pages/Kids[{kids}]/Count {}>>", pages.len()),
        "<</Type/OCG>>".to_owned(),
        "<</Type/OCG>>".to_owned(),
        picture(100),
        picture(1),
        stream("/Subtype/Form/BBox[0 0 600 800]/Group<</S/Transparency>>", &format!("/Solid gs {BOX} f")),
        stream("/Subtype/Form/BBox[0 0 1 1]", "0 0 1 1 re f"),
        "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>\
         /XObject<</Photo 5 0 R/Dot 6 0 R/Group 7 0 R>>/ColorSpace<</Spot[/Separation/Gold/DeviceGray null]>>\
         /ExtGState<</Half<</ca 0.5>>/Clear<</ca 0>>/Solid<</ca 1>>/Marker<</BM/Multiply>>>>\
         /Properties<</A 3 0 R/B 4 0 R/Both<</Type/OCMD/OCGs[3 0 R 4 0 R]/P/AllOn>>/Either<</Type/OCMD/OCGs[3 0 R 4 0 R]>>\
         /OnlyB<</Type/OCMD/OCGs 4 0 R>>/NotA<</Type/OCMD/VE[/Not 3 0 R]>>>>>>"
            .to_owned(),
    ];
    for page in pages {
        let contents = objects.len() + 2;
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources 9 0 R/Contents {contents} 0 R/Annots[{annotations}]>>"
        ));
        objects.push(stream("", &format!("/F 10 Tf q {page} Q BT 50 760 Td (Seen.) Tj ET")));
    }
    let objects: String =
        (1..).zip(objects).map(|(number, object)| format!("{number} 0 obj{object}\nendobj\n")).collect();
    Documents.read("a.pdf", format!("%PDF-1.6\n{objects}trailer<</Root 1 0 R>>\n%%EOF\n").into_bytes()).unwrap()
}

fn pdf(content: &str) -> Document {
    pdf_with(&[content], "/OFF[4 0 R]", "")
}

#[track_caller]
fn assert_hidden(document: Document, case: &str) {
    assert_eq!((document.text.trim(), document.hidden_chars), ("Seen.", 6), "{case}");
}

#[track_caller]
fn assert_read(document: Document, case: &str) {
    assert!(document.text.contains("Fee 700") && document.hidden_chars == 0, "{case}: {document:?}");
}

#[test]
fn text_that_cannot_be_seen_is_left_out_and_counted() {
    for content in [
        format!("{WORDS} {BOX} f"),
        format!("{WORDS} 1 g {BOX} f"),
        format!("{WORDS} 40 690 13 24 re f 53 690 99 24 re f"),
        format!("{WORDS} /Spot cs 1 scn {BOX} f"),
        format!("{WORDS} 40 690 m 240 690 l 250 700 250 704 240 714 c 40 714 l f"),
        format!("{WORDS} 16 w 40 703 m 240 703 l S"),
        format!("{WORDS} /Marker gs {BOX} f"),
        format!("{WORDS} /Group Do"),
        format!("{WORDS} 200 0 0 24 40 690 cm /Dot Do"),
        format!("{BOX} f {WORDS}"),
        format!("0 0 0 1 k {BOX} f 0 0 0 rg {WORDS}"),
        format!("1 g {WORDS}"),
        format!("/DeviceRGB cs 1 1 1 sc {WORDS}"),
        format!("{BOX} f 1 g {BOX} f {WORDS}"),
        format!("/Clear gs {WORDS}"),
        format!("3 Tr {WORDS}"),
        format!("/F 0.1 Tf {WORDS}"),
        format!("0 0 10 10 re W n {WORDS}"),
        format!("1 0 0 1 900 0 cm {WORDS}"),
        format!("q 600 0 0 750 0 0 cm /Photo Do Q {BOX} f 3 Tr {WORDS}"),
    ] {
        assert_hidden(pdf(&content), &content);
    }
}

#[test]
fn text_that_can_be_seen_is_read() {
    let scan = "q 600 0 0 750 0 0 cm /Photo Do Q";
    for content in [
        format!("{BOX} f 1 g {WORDS}"),
        format!("0.9 g {BOX} f 0 g {WORDS}"),
        format!("/Spot cs 1 scn {BOX} f 1 g {WORDS}"),
        format!("q 200 0 0 24 40 690 cm /Photo Do Q 1 g {WORDS}"),
        format!("q {BOX} W n /Any sh Q 1 g {WORDS}"),
        format!("16 w 40 703 m 240 703 l S 1 g {WORDS}"),
        format!("1 g 2 Tr {WORDS}"),
        format!("{WORDS} /Half gs {BOX} f"),
        format!("{WORDS} /Half gs /Group Do"),
        format!("{WORDS} /Marker gs 1 1 0 rg {BOX} f"),
        format!("{WORDS} {BOX} S"),
        format!("{WORDS} 40 702 200 1 re f"),
        format!("{WORDS} {BOX} 41 691 198 22 re f*"),
        format!("{WORDS} 0 0 10 10 re W n {BOX} f"),
        format!("{WORDS} /OC /B BDC {BOX} f EMC"),
        format!("{scan} 3 Tr {WORDS}"),
        format!("{WORDS} {scan}"),
    ] {
        assert_read(pdf(&content), &content);
    }
}

#[test]
fn a_box_takes_only_the_words_under_it() {
    let document = pdf("BT 50 700 Td (Paid to Ines Costa in May) Tj ET 83 697 50 12 re f");
    assert_eq!(document.text.split_whitespace().collect::<Vec<_>>(), ["Seen.", "Paid", "to", "in", "May"]);
    assert_eq!(document.hidden_chars, 9);
}

#[test]
fn a_layer_is_read_if_it_shows_when_the_file_is_opened() {
    for settings in ["/OFF[4 0 R]", "/BaseState/OFF/ON[3 0 R]"] {
        let on_layer = |name: &str| pdf_with(&[&format!("/OC /{name} BDC {WORDS} EMC")], settings, "");
        ["A", "Either"].into_iter().for_each(|name| assert_read(on_layer(name), name));
        ["B", "Both", "OnlyB", "NotA"].into_iter().for_each(|name| assert_hidden(on_layer(name), name));
    }
}

#[test]
fn an_annotation_hides_what_it_covers_or_marks_for_redaction() {
    let under = |annotation: &str| pdf_with(&[WORDS], "/OFF[4 0 R]", &format!("<</Rect[40 690 240 714]{annotation}>>"));
    for annotation in [
        "/Subtype/Redact",
        "/Subtype/Square/IC[0]",
        "/Subtype/Square/AP<</N 8 0 R>>",
        "/Subtype/Highlight/C[0 0 0]/QuadPoints[40 714 240 714 40 690 240 690]",
    ] {
        assert_hidden(under(annotation), annotation);
    }
    for annotation in [
        "/Subtype/Square/C[0]",
        "/Subtype/Square/CA 0.4/AP<</N 8 0 R>>",
        "/Subtype/Square/IC[0]/OC 4 0 R",
        "/Subtype/Highlight/C[1 1 0]",
        "/Subtype/Redact/QuadPoints[200 714 240 714 200 690 240 690]",
    ] {
        assert_read(under(annotation), annotation);
    }
}

#[test]
fn a_large_picture_beside_text_is_named_as_unread() {
    let gaps = |pages: &[&str]| -> Vec<_> {
        pdf_with(pages, "", "").gaps.into_iter().map(|gap| (gap.place, gap.reason)).collect()
    };
    let figure = "400 0 0 300 100 200 cm /Photo Do";
    assert_eq!(gaps(&[WORDS, figure]), [(Some(Place::Pages(2, 2)), Code::Picture)]);

    let lines = format!("BT 50 700 Td 12 TL {} ET", "(The berth is let by the year.) ' ".repeat(8));
    let whole_page = "q 600 0 0 800 0 0 cm /Photo Do Q";
    assert_eq!(gaps(&["90 0 0 60 500 720 cm /Photo Do"]), [], "a logo");
    assert_eq!(gaps(&["400 0 0 300 100 200 cm /Dot Do"]), [], "a coloured area");
    assert_eq!(gaps(&[&format!("{whole_page} {lines}")]), [], "a background");
    assert_eq!(gaps(&[&format!("{whole_page} 3 Tr {lines}")]), [], "a scan with its text");
    assert_eq!(gaps(&[figure; 3]), [], "a decoration of every page");
}

const EMU_IN_A_CM: u64 = 360_000;

fn unread(name: &str, file: Cursor<Vec<u8>>) -> Vec<(Option<Place>, Code)> {
    Documents.read(name, file.into_inner()).unwrap().gaps.into_iter().map(|gap| (gap.place, gap.reason)).collect()
}

#[test]
fn a_large_picture_on_a_slide_is_named_and_a_logo_or_a_background_is_not() {
    let (mut deck, mut file) = (PptxWriter::new(), Cursor::new(Vec::new()));
    for (width, height) in [(3, 2), (16, 10), (34, 19)] {
        let (width, height) = (width * EMU_IN_A_CM, height * EMU_IN_A_CM);
        deck.add_slide().add_text("Sales rose.").add_image(b"picture".to_vec(), ImageFormat::Png, 0, 0, width, height);
    }
    deck.write_to(&mut file).unwrap();
    assert_eq!(unread("a.pptx", file), [(Some(Place::Slides(2, 2)), Code::Picture)]);
}

#[test]
fn a_large_picture_in_a_word_file_is_named_by_its_heading() {
    let (mut report, mut file) = (DocxWriter::new(), Cursor::new(Vec::new()));
    for (heading, side) in [("Logo", 3), ("Sales", 12)] {
        let side = Some(side * EMU_IN_A_CM);
        let (data, format) = (Some(b"picture".to_vec()), Some(ImageFormat::Png));
        let image = Image { data, format, display_width_emu: side, display_height_emu: side, ..Image::default() };
        report.add_heading(heading, 1).add_paragraph("See below.").add_ir_image(&image);
    }
    report.write_to(&mut file).unwrap();
    assert_eq!(unread("a.docx", file), [(Some(Place::Named("Sales".to_owned())), Code::Picture)]);
}
