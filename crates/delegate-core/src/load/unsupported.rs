//! Tells a document that no reader takes from other files that are not text.
//!
//! It might hold the answer, so leaving it out makes a result partial. A picture or a build product does not.

use crate::{Code, Error};

#[rustfmt::skip]
const DOCUMENTS: &[&str] = &[
    // Office suites, among them Apple's and WPS.
    "pdf", "doc", "docx", "docm", "dot", "dotx", "xls", "xlsx", "xlsm", "xlsb", "ppt", "pptx", "pptm", "pps", "ppsx",
    "odt", "ods", "odp", "odg", "rtf", "pages", "numbers", "keynote", "wps", "wpt", "et", "dps", "wpd", "hwp", "hwpx",
    "pub", "vsd", "vsdx", "mpp", "one", "xmind", "mmap",
    // Books, fixed layouts and mail.
    "epub", "mobi", "azw", "azw3", "chm", "djvu", "xps", "oxps", "ofd", "caj", "webarchive", "msg", "pst", "ost",
    // Tables of data, logs, and the archives that people pass documents round in.
    "mdb", "accdb", "dbf", "sqlite", "sqlite3", "parquet", "sav", "dta", "evtx", "zip", "rar", "7z",
];

/// With zero bytes in it, one of these is most likely UTF-16 with no byte-order mark.
const TEXTS: &[&str] = &["txt", "md", "csv", "tsv", "log"];

/// As rotated logs are. A `.tar.gz` is more often a build product.
const COMPRESSED: &[&str] = &["gz", "bz2", "xz", "zst"];

/// `error` as it is, unless it says that such a document is not text.
pub(super) fn explain(name: &str, error: Error) -> Error {
    let lower = name.to_ascii_lowercase();
    let Some((stem, extension)) = lower.rsplit_once('.') else { return error };
    let is_document = DOCUMENTS.contains(&extension) || (COMPRESSED.contains(&extension) && !stem.ends_with(".tar"));
    if error.code == Code::Binary && TEXTS.contains(&extension) {
        return Error::refused(Code::Undecodable, error.message, error.action);
    }
    if !matches!(error.code, Code::Binary | Code::Undecodable) || !is_document {
        return error;
    }
    let message = format!("{name} is in a format that cannot be read.");
    Error::refused(Code::UnsupportedFormat, message, "Unpack it, or export it as text or another common format.")
}
