//! Reads PDF, Word, Excel, PowerPoint, HTML and Jupyter notebooks for `delegate`.
//!
//! ```
//! use delegate_core::Reader;
//! use delegate_documents::Documents;
//!
//! let page = b"<html><h1>Fees</h1><p>A berth costs <b>70</b> euros.</p></html>";
//! let document = Documents.read("fees.html", page.to_vec())?;
//! assert_eq!(document.text, "# Fees\n\nA berth costs 70 euros.\n");
//! # Ok::<(), delegate_core::Error>(())
//! ```
//!
//! Give [`Documents`] to [`Builder::reader`](delegate_core::Builder::reader). It parses within your
//! process, where a panic costs one file but time and memory are not capped. Call [`contain`] to
//! have them capped.

mod bytes;
mod child;
mod fault;
mod format;
mod html;
mod notebook;
mod office;
mod pdf;
mod sheets;
mod slides;
mod tables;
mod word;
mod writer;

use delegate_core::{Document, Reader, Result};

pub use self::child::contain;
use self::fault::Fault;

/// The share of a page from which a picture is large: about 8 by 8 cm of A4.
const LARGE_SHARE: f64 = 0.1;

/// The reader of every format in this crate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Documents;

impl Reader for Documents {
    fn reads(&self, name: &str) -> bool {
        format::is_document(name)
    }

    fn read(&self, name: &str, bytes: Vec<u8>) -> Result<Document> {
        let read = if format::is_lock_file(name) {
            Err(Fault::LockFile)
        } else if child::is_wanted(name, bytes.len()) {
            child::read(name, bytes)
        } else {
            format::read(name, bytes)
        };
        read.map_err(|fault| fault.about(name))
    }

    fn is_markup(&self, name: &str) -> bool {
        format::is_page(name)
    }

    // HTML and notebooks are read about as fast as their kept text would be.
    fn edition(&self, name: &str) -> Option<&str> {
        format::is_binary(name).then_some(concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"), " 2"))
    }
}
