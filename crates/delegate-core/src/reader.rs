//! The contract between the loader and whatever turns a file's bytes into text.

use serde::{Deserialize, Serialize};

use crate::table::{self, Table, TableError};
use crate::{Code, Error, Place, Result, Section, mask};

/// Turns the bytes of one kind of file into a [`Document`].
///
/// A reader never opens a file: it gets bytes that the sandbox has let through, and what it returns
/// is masked before anything else sees it. It runs off the async runtime, on several files at once,
/// and may block. A file that no reader takes is read as plain text.
pub trait Reader: Send + Sync {
    /// Whether this reader takes a file of this name. The first reader that does is used.
    fn reads(&self, name: &str) -> bool;

    /// The file as a person would read it. A file with no text to give is an error, such as
    /// [`Code::Encrypted`] or [`Code::Damaged`], or has [`gaps`](Document::gaps) that say why.
    fn read(&self, name: &str, bytes: Vec<u8>) -> Result<Document>;

    /// Whether the file is text with markup, as HTML is. The loader then decodes it to UTF-8 first,
    /// and a task that writes text or code gets the file itself.
    fn is_markup(&self, _name: &str) -> bool {
        false
    }

    /// A name and version for what this reader makes of such a file. If it gives one, the masked
    /// text is kept in the state folder, and the same bytes are not read twice.
    fn edition(&self, _name: &str) -> Option<&str> {
        None
    }
}

/// The text of a file, and what is known about its lines. Lines count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Document {
    /// The text, in reading order.
    pub text: String,
    /// The line at which each place starts, in order. A place lasts until the next.
    pub places: Vec<(usize, Place)>,
    /// Its sections, in the order of their first lines. They may lie within each other.
    pub outline: Vec<Section>,
    /// What could not be read. Any makes a result partial.
    pub gaps: Vec<Gap>,
    /// Its tables, cell by cell. A secret column is masked by these, and `rows` reads them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<Table>,
    /// How many characters were left out because a person cannot see them, such as those under a black box.
    #[serde(default)]
    pub hidden_chars: usize,
}

impl Document {
    /// A document of nothing but text.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Gives a document that is plain text the table that all of it is.
    pub(crate) fn add_cells(&mut self, name: &str) -> Result<()> {
        if self.places.is_empty() && self.tables.is_empty() && !self.text.trim().is_empty() {
            self.tables.push(table::read_text(name, &self.text)?);
        }
        Ok(())
    }
}

/// A part of a file that gave no text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gap {
    /// The line at which its text would have stood.
    pub line: usize,
    /// Where a person finds it.
    pub place: Option<Place>,
    /// Why it gave none, such as [`Code::NoTextLayer`].
    pub reason: Code,
}

impl From<TableError> for Error {
    fn from(error: TableError) -> Self {
        let (message, action) = match error {
            TableError::Unusable { message, action } => (message, action),
            TableError::SeveralSheets { file, sheets } => {
                let sheets: Vec<_> = sheets.into_iter().map(|sheet| mask(sheet).text).collect();
                let message =
                    format!("{file} cannot be read as a table: it has several sheets ({}).", sheets.join(", "));
                (message, format!("Name the sheet that is meant, as in {file}:{}!", sheets[0]))
            }
        };
        Self::refused(Code::InvalidArgument, message, action)
    }
}
