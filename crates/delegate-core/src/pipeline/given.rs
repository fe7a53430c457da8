//! Recognises the text that a task was given directly, which is not stored.

use super::job::{Job, TEXT_NAME};
use crate::load::with_line_ends_for;
use crate::store::{Origin, OriginFile};
use crate::{Document, Kind, Masked, Secrets};

#[derive(Debug, Default)]
pub(super) struct GivenText {
    /// Of the masked text, without the space at its end. `None` if no text was given.
    pub digest: Option<String>,
    pub secrets: Secrets,
}

impl GivenText {
    pub fn of_job(job: &Job) -> Self {
        let Some(given) = job.given.first().filter(|source| source.name() == TEXT_NAME) else { return Self::default() };
        Self { digest: Some(OriginFile::digest(given.text().trim_end())), secrets: given.secrets().clone() }
    }

    pub fn of_result(origin: &Origin) -> Self {
        Self { digest: origin.text_digest.clone(), secrets: origin.text_secrets.clone() }
    }

    /// `text` with the masks that the worker saw, if it is the text that a task of this kind was given.
    pub fn masked_as_then(&self, text: &str, kind: Kind) -> Option<Masked> {
        let digest = self.digest.as_ref()?;
        let text = with_line_ends_for(kind, Document::new(text.trim_start_matches('\u{FEFF}'))).text;
        self.secrets.mask_source_again(TEXT_NAME, &text, |masked| OriginFile::digest(masked.text.trim_end()) == *digest)
    }
}
