//! Puts the secrets back into new text that is to be saved, so that no mask reaches a file.

use std::collections::HashSet;
use std::ops::Range;

use super::given::GivenText;
use super::stored::masked_as_then;
use crate::store::{Origin, StoredResult};
use crate::{Code, Delegate, Error, Kind, Outcome, Result, masks_in};

/// What is left of a mask that a worker has altered, in lower case.
const MASK_WORD: &str = "redacted";

const ALTERED: &str = "The worker altered a mask, so its secret cannot be put back.";

impl Delegate {
    /// A translation, rewrite or draft with its secrets. `text` is the task's own, which is not stored.
    pub(super) fn restore(&self, mut stored: StoredResult, text: Option<&str>) -> Result<Outcome> {
        // The count leaves out the masks of earlier results and, in what 0.2.0 stored, those of a searched translation.
        let is_counted = stored.origin.builds_on.is_empty() && stored.outcome.coverage.searched.is_none();
        if stored.outcome.redacted == 0 && (is_counted || masks_in(&stored.outcome.answer).next().is_none()) {
            return Ok(stored.outcome);
        }
        let text = text.unwrap_or_default();
        if let Some(given) = GivenText::of_result(&stored.origin).masked_as_then(text, stored.outcome.kind) {
            let Outcome { answer, outputs, redacted, .. } = &mut stored.outcome;
            for new_text in outputs.iter_mut().map(|output| &mut output.text).chain([answer]) {
                *new_text = given.restore(new_text);
            }
            *redacted = redacted.saturating_sub(given.count());
        }

        let origin = stored.origin.clone();
        let outcome = match stored.outcome.kind {
            Kind::CodeDraft => self.unmask_draft(stored)?,
            _ => self.unmask(stored).map_err(|error| match error.hint.as_deref() {
                Some(crate::Hint::KeepMasks) => not_restored(&error.message),
                _ => error,
            })?,
        };
        self.check_no_mask_is_left(&origin, &outcome, text)?;
        Ok(outcome)
    }

    /// A draft may repeat a mask of any source. One that has changed matters only if its masks are then left over.
    fn unmask_draft(&self, StoredResult { origin, mut outcome, .. }: StoredResult) -> Result<Outcome> {
        let loader = self.loader(outcome.kind, origin.encoding.as_deref())?.raw(origin.raw);
        for file in origin.files.iter().filter(|file| file.redacted > 0) {
            if let Ok(Some(masked)) = masked_as_then(&loader, file) {
                let restored = masked.restore(&outcome.answer);
                if restored != outcome.answer {
                    outcome.notes.push(format!("The draft repeats a secret of {}, which was restored.", file.name));
                }
                let number = |mask: Range<usize>| masked.text[mask].trim_matches(|c: char| !c.is_ascii_digit());
                if masks_in(&masked.text).map(number).any(|number| number.len() > 6 && restored.contains(number))
                    && masks_in(&restored).next().is_none()
                {
                    return Err(not_restored(ALTERED));
                }
                outcome.answer = restored;
            }
        }
        Ok(outcome)
    }

    /// What looks like a mask may stay only if a source really has it.
    fn check_no_mask_is_left(&self, origin: &Origin, outcome: &Outcome, text: &str) -> Result<()> {
        let masks = |text: &str| masks_in(text).map(|mask| text[mask].to_owned()).collect::<HashSet<_>>();
        let has_altered = |text: &str| text.to_ascii_lowercase().matches(MASK_WORD).count() > masks_in(text).count();
        let mut left = masks(&outcome.answer);
        // The masks of a translation are checked segment by segment.
        let mut is_altered =
            outcome.kind == Kind::CodeDraft && has_altered(&outcome.answer) && !has_altered(&origin.instruction);
        if left.is_empty() && !is_altered {
            return Ok(());
        }
        let loader = self.loader(outcome.kind, origin.encoding.as_deref())?.raw(origin.raw);
        let mut opener = loader.sandbox.opener();
        let files =
            origin.files.iter().filter_map(|file| loader.read(&mut opener, &loader.find(&file.path).ok()?).ok());
        for source in files.map(|document| document.text).chain([text.to_owned()]) {
            for mask in masks(&source) {
                left.remove(&mask);
            }
            is_altered &= !has_altered(&source);
        }
        match left.iter().min() {
            Some(mask) => {
                Err(not_restored(&format!("The result holds {mask}, whose secret is in no source as it is now.")))
            }
            None if is_altered => Err(not_restored(ALTERED)),
            None => Ok(()),
        }
    }
}

fn not_restored(why: &str) -> Error {
    let action =
        "Run the task again, with any secret in a file that it names. Or print the result, and fill the secret in.";
    Error::refused(Code::InvalidArgument, format!("{why} A mask is never saved in place of a secret."), action)
}
