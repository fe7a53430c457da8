//! Opens an Office file with office_oxide, by what it holds and not by its name.

use std::io::Cursor;
use std::sync::Arc;

use delegate_core::{Code, Document};
use office_oxide::cfb::CfbReader;
use office_oxide::core::Error as PackageError;
use office_oxide::core::opc::OpcReader;
use office_oxide::docx::DocxError;
use office_oxide::options::ParseOptions;
use office_oxide::pptx::PptxError;
use office_oxide::xlsx::XlsxError;
use office_oxide::{DocumentFormat, OfficeError, doc::DocError, ppt::PptError, xls::XlsError};

use crate::fault::Fault;
use crate::writer::Writer;
use crate::{LARGE_SHARE, sheets, slides, word};

/// A zip archive of XML parts: docx, xlsx, pptx.
pub(crate) type Package = OpcReader<Cursor<Arc<[u8]>>>;
/// The container of doc, xls and ppt, and of any Office file with a password.
pub(crate) type Compound = CfbReader<Cursor<Arc<[u8]>>>;

/// For a picture whose size is not known. A logo seldom has this many bytes.
pub(crate) const LARGE_PICTURE_BYTES: usize = 20_000;

/// Whether a picture is too large for a logo, and too small for the background of its page. Both are a width and a height.
pub(crate) fn is_large_picture(picture: (f64, f64), page: (f64, f64)) -> bool {
    (LARGE_SHARE..0.85).contains(&(picture.0 * picture.1 / (page.0 * page.1)))
}

pub(crate) fn read_package(bytes: Arc<[u8]>) -> Result<Document, Fault> {
    let mut package = Package::new(Cursor::new(bytes.clone())).map_err(|error| package_fault(&error))?;
    let main = package.main_document_part().map_err(|_| Fault::Damaged)?;
    let format = match main.directory().to_ascii_lowercase().trim_matches('/') {
        "xl" => DocumentFormat::Xlsx,
        "ppt" => DocumentFormat::Pptx,
        _ => DocumentFormat::Docx,
    };
    let file = open(bytes, format)?;
    let mut writer = Writer::default();
    if let Some(docx) = file.as_docx() {
        word::docx::write(docx, &mut package, &mut writer);
    } else if let Some(xlsx) = file.as_xlsx() {
        sheets::xlsx::write(xlsx, &mut package, &mut writer);
    } else {
        slides::write(&file, &[], &mut writer);
    }
    finish(writer)
}

pub(crate) fn read_compound(bytes: Arc<[u8]>) -> Result<Document, Fault> {
    let mut compound = Compound::new(Cursor::new(bytes.clone())).map_err(|_| Fault::Damaged)?;
    let mut writer = Writer::default();
    if compound.has_root_entry("EncryptedPackage") {
        return Err(Fault::Encrypted);
    } else if compound.has_root_entry("WordDocument") {
        if !word::doc::write(&mut compound, &mut writer)? {
            writer.verbatim(&open(bytes, DocumentFormat::Doc)?.plain_text());
        }
    } else if compound.has_root_entry("PowerPoint Document") {
        let stream = compound.open_stream("PowerPoint Document").unwrap_or_default();
        slides::write(&open(bytes, DocumentFormat::Ppt)?, &stream, &mut writer);
    } else if compound.has_root_entry("Workbook") || compound.has_root_entry("Book") {
        let file = open(bytes, DocumentFormat::Xls)?;
        sheets::xls::write(file.as_xls().ok_or(Fault::Damaged)?, &mut compound, &mut writer);
    } else {
        return Err(Fault::Unsupported);
    }
    if !compound.truncated_streams().is_empty() {
        writer.gap(None, Code::Damaged);
    }
    finish(writer)
}

fn finish(writer: Writer) -> Result<Document, Fault> {
    let mut document = writer.finish()?;
    // A Word file has no pages, so a picture is found by the text before it.
    for gap in document.gaps.iter_mut().filter(|gap| gap.reason == Code::Picture && gap.place.is_none()) {
        let before = &document.places[..document.places.partition_point(|(line, _)| *line < gap.line)];
        gap.place = before.last().map(|(_, place)| place.clone());
        gap.reason = if document.text.is_empty() { Code::NoTextLayer } else { gap.reason };
    }
    document.gaps.dedup_by(|next, kept| next.reason == Code::Picture && next.place == kept.place);
    let is_lost = document.text.trim_start().is_empty() && document.gaps.iter().any(|gap| gap.reason == Code::Damaged);
    if is_lost { Err(Fault::Damaged) } else { Ok(document) }
}

fn open(bytes: Arc<[u8]>, format: DocumentFormat) -> Result<office_oxide::Document, Fault> {
    let mut options = ParseOptions::default();
    (options.include_hidden_text, options.include_deleted_text) = (false, false);
    office_oxide::Document::from_reader_with(Cursor::new(bytes), format, &options).map_err(|error| match error {
        OfficeError::Doc(DocError::Encrypted)
        | OfficeError::Xls(XlsError::Encrypted | XlsError::EncryptionNotSupported(_))
        | OfficeError::Ppt(PptError::Encrypted) => Fault::Encrypted,
        OfficeError::Doc(DocError::UnsupportedVersion(_)) | OfficeError::Xls(XlsError::UnsupportedVersion(_)) => {
            Fault::Unsupported
        }
        OfficeError::Core(error)
        | OfficeError::Docx(DocxError::Core(error))
        | OfficeError::Xlsx(XlsxError::Core(error))
        | OfficeError::Pptx(PptxError::Core(error)) => package_fault(&error),
        _ => Fault::Damaged,
    })
}

fn package_fault(error: &PackageError) -> Fault {
    match error {
        PackageError::DecompressionLimit { .. } | PackageError::PackageLimit(_) => Fault::TooLarge,
        _ => Fault::Damaged,
    }
}
