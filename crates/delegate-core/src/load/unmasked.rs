//! A source that has been read and searched for secrets. It waits for those of the task's other sources.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Source;
use crate::display::shortened;
use crate::table::{Layout, is_figure};
use crate::{Document, Kind, KnownSecrets, Masked, Place, Secrets, mask, masks_in};

/// About as much as a reader takes of a heading to name a place.
const PLACE_BYTES: usize = 80;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unmasked {
    pub document: Document,
    /// Those that the text itself gives away.
    pub secrets: Secrets,
}

impl Unmasked {
    pub fn new(name: &str, document: Document) -> Self {
        Self { secrets: Secrets::find_with_tables(name, &document.text, &document.tables), document }
    }

    /// Text that was given directly, for a task of this kind.
    pub fn of_text(name: &str, text: &str, kind: Kind) -> Self {
        Self::new(name, with_line_ends_for(kind, Document::new(text)))
    }

    pub fn teach(&self, name: &str, known: &mut KnownSecrets) {
        known.learn(name, &self.document.text, &self.secrets);
    }

    /// Masks its own secrets, and the `known` ones wherever they recur.
    pub fn mask(self, name: String, path: Option<PathBuf>, known: &KnownSecrets) -> Source {
        self.mask_cells_too(name, path, known, |_| false)
    }

    /// The same for computing, where a cell with no secret keeps a figure that its sheet displays otherwise.
    pub fn mask_keeping_figures(self, name: String, path: PathBuf, known: &KnownSecrets) -> Source {
        self.mask_cells_too(name, Some(path), known, |value| is_figure(value) || value.parse::<f64>().is_ok())
    }

    fn mask_cells_too(
        self,
        name: String,
        path: Option<PathBuf>,
        known: &KnownSecrets,
        is_kept: fn(&str) -> bool,
    ) -> Source {
        let Self { mut document, secrets } = self;
        let secrets = secrets.and_recurring(&name, &document.text, known);
        // By its real path, a file has the same masks under every name, and when it is read again later.
        let seed = path.as_deref().map_or(name.as_str().into(), |path| path.to_string_lossy());
        let masked = secrets.mask_source(&seed, std::mem::take(&mut document.text));
        move_cells(&mut document, &masked, is_kept);
        document.text = masked.text;
        mask_places(&mut document, !secrets.is_empty());
        Source::of_masked(name, path, document, secrets)
    }
}

/// An answer must not depend on line ends. Text that is written back keeps them, as does one whose cells point into it.
pub(crate) fn with_line_ends_for(kind: Kind, mut document: Document) -> Document {
    if kind.is_reading() && document.tables.is_empty() && document.text.contains('\r') {
        document.text = with_line_feeds(&document.text);
    }
    document
}

/// `text` with bare line feeds. A lone CR ends a line only where there is no line feed: in a log it redraws one.
pub(crate) fn with_line_feeds(text: &str) -> String {
    text.replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n")
}

/// Has the cells point into the masked text. They keep a value only if it is that text without its escapes, or `is_kept`.
fn move_cells(document: &mut Document, masked: &Masked, is_kept: fn(&str) -> bool) {
    for table in &mut document.tables {
        let has_escapes = matches!(table.layout, Layout::Separated(_) | Layout::JsonLines);
        for cell in table.rows.iter_mut().flat_map(|row| &mut row.cells) {
            let (shown, is_masked) = masked.moved(&cell.shown);
            cell.shown = shown;
            match &mut cell.value {
                // A key of JSON Lines, which stands on no line.
                Some(key) if cell.shown.is_empty() => *key = mask(key.to_string()).text.into(),
                value => drop(value.take_if(|value| is_masked || !(has_escapes || is_kept(value)))),
            }
        }
    }
}

/// A place may be named by the words of its first line, and a secret may be among them.
fn mask_places(document: &mut Document, has_masks: bool) {
    let lines: Vec<&str> =
        if has_masks && !document.places.is_empty() { document.text.lines().collect() } else { Vec::new() };
    let in_gaps = document.gaps.iter_mut().filter_map(|gap| Some((gap.line, gap.place.as_mut()?)));
    let mut last_sheet: Option<(String, String)> = None;
    for (line, place) in document.places.iter_mut().map(|(line, place)| (*line, place)).chain(in_gaps) {
        match place {
            Place::Named(words) => {
                let masked_line = lines.get(line.wrapping_sub(1)).filter(|line| masks_in(line).next().is_some());
                *words = match masked_line.filter(|line| !line.contains(words.trim_end_matches('…'))) {
                    Some(line) => shortened(line.trim_start_matches(['#', ' ']), PLACE_BYTES).into_owned(),
                    None => mask(std::mem::take(words)).text,
                };
            }
            Place::Cells { sheet, .. } => {
                // Every row of a sheet has a place.
                last_sheet.take_if(|(name, _)| name != sheet);
                sheet.clone_from(&last_sheet.get_or_insert_with(|| (sheet.clone(), mask(sheet.clone()).text)).1);
            }
            _ => {}
        }
    }
}
