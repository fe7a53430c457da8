//! Makes the user's own table again, with what a result found for each row.

use std::path::Path;

use serde_json::Value;

use super::given::GivenText;
use super::job::TEXT_NAME;
use super::stored::masked_as_then;
use crate::load::with_line_feeds;
use crate::sandbox::real_path;
use crate::store::{OriginFile, StoredResult};
use crate::table::{Records, Row, SavedTable, Target, with_values};
use crate::{Code, Delegate, Document, Error, Kind, Masked, Place, Result};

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
        let (source, changed) = self.load_again_with(stored, name, true)?;
        if changed {
            return Ok(None);
        }
        let Document { text, tables, .. } = source.source.document();
        let records = Records::of(name, text, tables, sheet_asked_about(stored, name))?;
        let cells = |row: &Row| row.values(records.text).into_iter().map(str::to_owned).collect();
        let rows = records.data().map(|row| (row.line, cells(row))).collect();
        Ok(Some(Cells { columns: cells(records.header), rows }))
    }

    /// The table of a result about rows, as the bytes of a file called `file_name`: the source's own
    /// columns and rows, secrets included, and then the new columns. It blocks, and writes nothing.
    ///
    /// A name that ends in `.tsv` or `.jsonl` gives that format, and any other CSV. The table's own
    /// file keeps its separator and line ends. `text` is the task's own, if the table was given directly.
    pub fn table(&self, stored: &StoredResult, text: Option<&str>, file_name: &str) -> Result<SavedTable> {
        let StoredResult { origin, outcome, .. } = stored;
        let invalid = |message: &str, action: &str| Err(Error::refused(Code::InvalidArgument, message, action));
        let (name, mut document, masked) = match (&origin.files[..], text) {
            _ if outcome.coverage.rows.is_none() => return invalid("This result is not about rows.", "Set `rows`."),
            ([], Some(text)) => {
                let masked = GivenText::of_result(origin).masked_as_then(text, outcome.kind);
                (TEXT_NAME, Document::new(text.trim_start_matches('\u{FEFF}')), masked)
            }
            ([], None) => return invalid("The table was given directly, and is not kept.", "Give it as a file."),
            ([file], None) => {
                let (document, masked) = self.unchanged(file, outcome.kind, origin.encoding.as_deref())?;
                (file.name.as_str(), document, Some(masked))
            }
            _ => return invalid("This result has several tables.", "Name the source that is meant."),
        };
        // A line end inside a cell stays as it is, unless it is of a kind that no longer ends a row.
        if !document.text.contains('\n') {
            document.text = with_line_feeds(&document.text);
        }
        document.add_cells(name)?;
        let records = Records::of(name, &document.text, &document.tables, sheet_asked_about(stored, name))?;
        let items = outcome.items.iter().filter(|item| item.source == name);
        let values = items.map(|item| (item.line, with_secrets(item.value.clone(), masked.as_ref())));
        let is_own_file = origin.files.iter().any(|file| file.path == real_path(Path::new(file_name)));
        let target = Target { name: file_name, is_own_file };
        Ok(with_values(&records, values, if outcome.kind == Kind::Classify { "label" } else { "value" }, target)?)
    }

    /// A file's text, unmasked and masked, if that is what the worker was asked about.
    fn unchanged(&self, file: &OriginFile, kind: Kind, encoding: Option<&str>) -> Result<(Document, Masked)> {
        let loader = self.loader(kind, encoding)?;
        let document = loader.read(&mut loader.sandbox.opener(), &loader.find(&file.path)?)?;
        let Some(masked) = masked_as_then(&loader, file)? else {
            let message = format!("{} has changed since this result was made.", file.name);
            return Err(Error::refused(
                Code::SourceChanged,
                message,
                "Run the task again: only the changed rows are sent.",
            ));
        };
        Ok((document, masked))
    }
}

/// A worker may have copied a masked cell into its value.
fn with_secrets(value: Value, masked: Option<&Masked>) -> Value {
    match (value, masked) {
        (Value::String(text), Some(masked)) => masked.restore(&text).into(),
        (Value::Array(values), _) => values.into_iter().map(|value| with_secrets(value, masked)).collect(),
        (Value::Object(fields), _) => {
            fields.into_iter().map(|(key, value)| (key, with_secrets(value, masked))).collect()
        }
        (other, _) => other,
    }
}

fn sheet_asked_about<'a>(stored: &'a StoredResult, name: &str) -> Option<&'a str> {
    stored.outcome.items.iter().find_map(|item| match &item.place {
        Some(Place::Cells { sheet, .. }) if item.source == name => Some(sheet.as_str()),
        _ => None,
    })
}
