//! Reads stored results, through the sandbox as it is now.

use std::path::Path;

use super::earlier;
use crate::display::shortened;
use crate::load::{Loader, Source, Unmasked};
use crate::sandbox::ListedFile;
use crate::store::{OriginFile, StoredResult};
use crate::{Code, Delegate, Error, Kind, KnownSecrets, Masked, Outcome, Output, Passage, Result, Stop, masks_in};

impl Delegate {
    /// A stored result. It is refused if one of its files no longer lies in an allowed root.
    pub fn result(&self, id: &str) -> Result<StoredResult> {
        let days = self.settings().retention_days;
        let stored = self.store().result(id.trim(), days)?.ok_or_else(|| {
            let message = format!("There is no result {:?}.", shortened(id, 60));
            Error::refused(Code::NotFound, message, format!("Check the id. Results are kept for {days} days."))
        })?;
        let sandbox = self.sandbox();
        for file in &stored.origin.files {
            sandbox.permits(Path::new(&stored.origin.workspace), &file.path)?;
        }
        Ok(stored)
    }

    /// All of a source with LF line ends, and whether it has changed.
    pub(super) fn load_again(&self, stored: &StoredResult, name: &str) -> Result<(Passage, bool)> {
        self.load_again_with(stored, name, false)
    }

    pub(super) fn load_again_with(
        &self,
        stored: &StoredResult,
        name: &str,
        wants_cells: bool,
    ) -> Result<(Passage, bool)> {
        let StoredResult { origin, outcome, .. } = stored;
        if let Some(id) = origin.builds_on.iter().find(|id| earlier::name(id) == name) {
            let text = earlier::text(&self.result(id)?.outcome, outcome.kind);
            return Ok((Passage::whole(Source::inline(name, &text, Kind::Extract)), false));
        }
        let file = origin.files.iter().find(|file| file.name == name).ok_or_else(|| {
            let message = format!("{:?} is not one of this result's files.", shortened(name, 120));
            Error::refused(Code::NotFound, message, "Text that was given directly is not kept.")
        })?;
        let mut loader = self.loader(outcome.kind, origin.encoding.as_deref())?.raw(origin.raw).for_quoted();
        loader.wants_cells = wants_cells;
        let (found, mut opener) = (loader.find(&file.path)?, loader.sandbox.opener());
        let unmasked = loader.unmasked(&mut opener, &found)?;
        let is_as_then = masked_again(&unmasked, &found, file).is_some();
        let source = if is_as_then && !file.secrets.is_empty() {
            let as_then = Unmasked { secrets: file.secrets.clone(), ..unmasked };
            as_then.mask(found.name, Some(found.path.as_path().to_owned()), &KnownSecrets::default())
        } else {
            // A secret that another of the result's files names may stand bare in this one.
            let with_secrets = origin.files.iter().filter(|other| other.redacted > 0 && other.path != file.path);
            let with_secrets: Vec<_> = with_secrets.filter_map(|other| loader.find(&other.path).ok()).collect();
            loader.learn_secrets(&with_secrets, &Stop::default())?;
            loader.mask(&found, unmasked)
        };
        let changed = !is_as_then && OriginFile::digest(source.text()) != file.digest;
        // Text that was written back kept its line ends.
        let source =
            if outcome.kind.is_reading() { source } else { Source::inline(name, source.text(), Kind::Extract) };
        Ok((Passage::whole(source), changed))
    }

    /// A translated or rewritten result with its masked secrets restored from the source files.
    pub fn unmask(&self, stored: StoredResult) -> Result<Outcome> {
        let StoredResult { origin, mut outcome, .. } = stored;
        let invalid = |message: &str| {
            Err(Error::refused(Code::InvalidArgument, message, "Read the result as it is.")
                .hint(crate::Hint::KeepMasks))
        };
        if !outcome.kind.is_transforming() {
            return invalid("Only translate and rewrite results can be unmasked.");
        }
        let in_instruction = masks_in(&origin.instruction).count();
        if outcome.redacted > in_instruction + origin.files.iter().map(|file| file.redacted).sum::<usize>() {
            return invalid("A secret was in text that was given directly, which is not kept.");
        }
        let loader = self.loader(outcome.kind, origin.encoding.as_deref())?.raw(origin.raw);
        for file in origin.files.iter().filter(|file| file.redacted > 0) {
            let Some(masked) = masked_as_then(&loader, file)? else {
                let message = format!("{} has changed since this result was made.", file.name);
                return Err(Error::refused(
                    Code::SourceChanged,
                    message,
                    "Run the task again: only the changed parts are sent.",
                ));
            };
            let output = outcome.outputs.iter_mut().find(|output| output.source == file.name);
            let text = output.map_or(&mut outcome.answer, |output| &mut output.text);
            *text = masked.restore(text);
        }
        if !outcome.outputs.is_empty() {
            outcome.answer = Output::join(&outcome.outputs);
        }
        // An instruction is stored masked, so its secrets cannot come back.
        outcome.redacted = in_instruction;
        Ok(outcome)
    }
}

/// A result's file with the masks that the worker saw, whichever release made them. `None` if it has changed.
pub(super) fn masked_as_then(loader: &Loader, file: &OriginFile) -> Result<Option<Masked>> {
    let found = loader.find(&file.path)?;
    Ok(masked_again(&loader.unmasked(&mut loader.sandbox.opener(), &found)?, &found, file))
}

fn masked_again(unmasked: &Unmasked, found: &ListedFile, file: &OriginFile) -> Option<Masked> {
    let is_same = |masked: &Masked| OriginFile::digest(&masked.text) == file.digest;
    file.secrets.mask_source_again(&found.path.as_path().to_string_lossy(), &unmasked.document.text, is_same)
}
