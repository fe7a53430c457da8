//! Every expectation in `traps/expected.json`, and that no damaged copy of those files goes unnoticed or panics.

use std::fs;
use std::path::{Path, PathBuf};

use delegate_core::{Assignment, Citation, Code, Document, Gap, Kind, Place, Reader, verify};
use delegate_documents::Documents;
use serde_json::{Map, Value};

fn trap(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/traps").join(name)
}

/// The lines at which `quote` verifies, as a worker's quote would.
fn lines_of(document: &Document, quote: &str) -> Option<(usize, usize)> {
    let passages = Assignment::new(Kind::Extract, "?", [("a.log", &*document.text)]).passages;
    verify(&passages, &[Citation::new("a.log", quote)]).0.first().map(|found| (found.line, found.end_line))
}

fn place_of(document: &Document, (line, end_line): (usize, usize)) -> Option<Place> {
    let at = |line| document.places.iter().rfind(|(start, _)| *start <= line).map(|(_, place)| place);
    Some(at(line)?.through(at(end_line)?))
}

/// A row's place covers all of its cells.
fn covers(found: &Place, expected: &Place) -> bool {
    found.through(expected) == *found
        && (found == expected
            || matches!((found, expected), (Place::Cells { sheet, .. }, Place::Cells { sheet: same, .. }) if sheet == same))
}

fn holds(document: &Document, expected: &Value) -> Option<bool> {
    if let Some(text) = expected["must_not"].as_str() {
        return Some(lines_of(document, text).is_none() && !document.text.contains(text));
    }
    if let Some(page) = expected["needs_ocr"].as_str() {
        let gaps: Vec<_> = document.gaps.iter().map(|gap| (gap.place.clone(), gap.reason)).collect();
        return Some(gaps == [(Some(page.to_owned().into()), Code::NoTextLayer)]);
    }
    let must = expected["must"].as_str()?;
    let others = expected["any"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let lines = [must].into_iter().chain(others).find_map(|quote| lines_of(document, quote))?;
    let place = expected["where"].as_str()?.trim_start_matches("heading: ").to_owned().into();
    let is_once = expected["once"].is_null() || document.text.matches(must).count() == 1;
    let is_in_order =
        expected["after"].as_str().is_none_or(|earlier| lines_of(document, earlier).is_some_and(|at| at < lines));
    Some(covers(&place_of(document, lines)?, &place) && is_once && is_in_order)
}

#[test]
fn every_expectation_holds() {
    let files: Map<String, Value> = serde_json::from_slice(&fs::read(trap("expected.json")).unwrap()).unwrap();
    let mut failures = Vec::new();
    for (name, expectations) in &files {
        let read = Documents.read(name, fs::read(trap(name)).unwrap());
        for expected in expectations.as_array().unwrap() {
            let is_met = match (&read, expected["error"].as_str()) {
                (Err(error), Some("password")) => error.code == Code::Encrypted,
                (Err(error), Some("damaged")) => error.code == Code::Damaged,
                (Err(error), Some(_)) => error.message.contains("lock file"),
                (Ok(document), None) => {
                    let is_hidden = |gap: &Gap| matches!(gap.reason, Code::HiddenSheet | Code::HiddenSlide);
                    holds(document, expected) == Some(true)
                        && (document.gaps.iter().all(is_hidden) || name == "scanned-page.pdf")
                }
                _ => false,
            };
            failures.extend((!is_met).then(|| format!("{name}: {expected}")));
        }
    }
    assert_eq!(failures, [""; 0]);
}

#[test]
fn a_file_that_is_cut_short_is_never_a_plain_success() {
    for name in ["running-header.pdf", "contract.docx", "contract.doc", "budget.xlsx", "budget.xls", "deck.pptx"] {
        let bytes = fs::read(trap(name)).unwrap();
        let whole = Documents.read(name, bytes.clone()).unwrap();
        for tenths in 0..10 {
            match Documents.read(name, bytes[..bytes.len() * tenths / 10].to_vec()) {
                Ok(document) => assert!(!document.gaps.is_empty() || document == whole, "{name} at {tenths}"),
                Err(error) => assert!(matches!(error.code, Code::Damaged | Code::UnsupportedFormat), "{name}: {error}"),
            }
        }
    }
}

#[test]
fn changed_bytes_cause_no_panic() {
    let mut random = fastrand::Rng::with_seed(15);
    for name in ["contract.doc", "clauses.doc", "budget.xls"] {
        let bytes = fs::read(trap(name)).unwrap();
        for _ in 0..150 {
            let mut changed = bytes.clone();
            (0..40).for_each(|_| changed[random.usize(512..bytes.len())] = random.u8(..));
            if let Ok(document) = Documents.read(name, changed) {
                assert!(!document.text.is_empty() || !document.gaps.is_empty());
            }
        }
    }
}

#[test]
fn a_file_is_read_by_what_it_holds() {
    for (name, other_name) in
        [("contract.docx", "CONTRACT.DOC"), ("budget.xls", "budget.xlsx"), ("deck.pptx", "deck.dps")]
    {
        let bytes = fs::read(trap(name)).unwrap();
        assert!(Documents.reads(other_name));
        assert_eq!(Documents.read(other_name, bytes.clone()).unwrap(), Documents.read(name, bytes).unwrap());
    }
    let exported = |bytes: &[u8]| Documents.read("export.xls", bytes.to_vec()).map(|document| document.text);
    assert_eq!(exported(b"<table><tr><td>Rope<td>12</table>").unwrap(), "Rope\t12\n");
    assert_eq!(exported(b"Rope\t12\n").unwrap(), "Rope\t12\n");
    assert_eq!(exported(b"{\\rtf1 Rope}").unwrap_err().code, Code::UnsupportedFormat);
}

#[test]
fn a_row_stays_on_one_line_under_its_header() {
    for (name, header, row) in [
        ("deck.pptx", "Port\tBerths", "Bergen\t140"),
        ("deck.ppt", "Port\tBerths", "Bergen\t140"),
        ("budget.xlsx", "Item\tValue\tRemark", "Filtered row\t31\t\t[Hidden row]"),
        ("budget.xls", "Item\tValue\tRemark", "Filtered row\t31\t\t[Hidden row]"),
        ("clauses.doc", "3. Termination", "3.2 Either party may leave after sixty days."),
    ] {
        let document = Documents.read(name, fs::read(trap(name)).unwrap()).unwrap();
        let line_of =
            |text| document.text.lines().position(|line| line == text).unwrap_or_else(|| panic!("{name}: {text}")) + 1;
        let innermost =
            document.outline.iter().rfind(|section| (section.line..=section.end_line).contains(&line_of(row)));
        assert_eq!(innermost.map(|section| section.line), Some(line_of(header)), "{name}");
    }
}
