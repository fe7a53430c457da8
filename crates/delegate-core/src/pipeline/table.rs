//! Makes the user's own table again, with what a result found for each row.

use super::job::TEXT_NAME;
use super::stored::masked_as_then;
use crate::load::with_line_feeds;
use crate::store::{OriginFile, StoredResult};
use crate::table::{Table, with_values};
use crate::{Code, Delegate, Document, Error, Kind, Place, Result};

/// A table of a result about rows, divided into cells, with secrets masked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cells {
    /// The names in its header.
    pub columns: Vec<String>,
    /// The first line and the cells of each data row.
    pub rows: Vec<(usize, Vec<String>)>,
}

impl Delegate {
    /// One table of a result about rows, read again through the sandbox. `None` if it has changed.
    pub fn cells(&self, stored: &StoredResult, name: &str) -> Result<Option<Cells>> {
        let (source, changed) = self.load_again(stored, name)?;
        if changed {
            return Ok(None);
        }
        let table = Table::read(name, source.source.document(), sheet_asked_about(stored, name))?;
        let rows = table.rows.into_iter().map(|row| (row.line, row.cells)).collect();
        Ok(Some(Cells { columns: table.header.cells, rows }))
    }

    /// The table of a result about rows, as the bytes of a file called `file_name`: the source's own
    /// columns and rows, secrets included, and then the new columns. It blocks, and writes nothing.
    ///
    /// A name that ends in `.tsv` or `.jsonl` gives that format, and any other CSV. `text` is the
    /// task's own, if the table was given directly, for that is not stored.
    pub fn table(&self, stored: &StoredResult, text: Option<&str>, file_name: &str) -> Result<Vec<u8>> {
        let StoredResult { origin, outcome, .. } = stored;
        let invalid = |message: &str, action: &str| Err(Error::refused(Code::InvalidArgument, message, action));
        let (name, document) = match (&origin.files[..], text) {
            _ if outcome.coverage.rows.is_none() => return invalid("This result is not about rows.", "Set `rows`."),
            ([], Some(text)) => (TEXT_NAME, Document::new(text.trim_start_matches('\u{FEFF}'))),
            ([], None) => return invalid("The table was given directly, and is not kept.", "Give it as a file."),
            ([file], None) => (file.name.as_str(), self.unchanged(file, outcome.kind, origin.encoding.as_deref())?),
            _ => return invalid("This result has several tables.", "Name the source that is meant."),
        };
        let document = Document { text: with_line_feeds(&document.text), ..document };
        let table = Table::read(name, &document, sheet_asked_about(stored, name))?;
        let mut values = vec![None; table.rows.len()];
        for item in outcome.items.iter().filter(|item| item.source == name) {
            if let Some(value) = item.row.and_then(|row| values.get_mut(row.wrapping_sub(1))) {
                *value = Some(&item.value);
            }
        }
        let plain_column = if outcome.kind == Kind::Classify { "label" } else { "value" };
        with_values(&table, &document.text, &values, plain_column, file_name)
    }

    /// A file's unmasked text, if that is what the worker was asked about.
    fn unchanged(&self, file: &OriginFile, kind: Kind, encoding: Option<&str>) -> Result<Document> {
        let loader = self.loader(kind, encoding)?;
        let document = loader.unmasked(&mut loader.sandbox.opener(), &loader.find(&file.path)?)?;
        if masked_as_then(&loader, file)?.is_none() {
            let message = format!("{} has changed since this result was made.", file.name);
            return Err(Error::refused(
                Code::SourceChanged,
                message,
                "Run the task again: only the changed rows are sent.",
            ));
        }
        Ok(document)
    }
}

fn sheet_asked_about<'a>(stored: &'a StoredResult, name: &str) -> Option<&'a str> {
    stored.outcome.items.iter().find_map(|item| match &item.place {
        Some(Place::Cells { sheet, .. }) if item.source == name => Some(sheet.as_str()),
        _ => None,
    })
}
