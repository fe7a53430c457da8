//! A translation or a rewrite as the bytes of its files.

use std::collections::HashMap;

use crate::load::{Form, max_bytes};
use crate::store::StoredResult;
use crate::{Delegate, Outcome, Output, Result};

/// One source's new text, ready to be saved.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExportedFile {
    /// The source's name.
    pub source: String,
    /// Whether the source is a document such as a PDF, and this is Markdown.
    pub is_converted: bool,
    /// The text with its secrets restored, in the source's encoding and with its byte-order mark.
    pub bytes: Vec<u8>,
}

impl Delegate {
    /// The files of a translated or rewritten result, and the rest of that result. It blocks, and writes nothing.
    pub fn export(&self, stored: StoredResult) -> Result<(Vec<ExportedFile>, Outcome)> {
        let origin = stored.origin.clone();
        let mut outcome = self.unmask(stored)?;
        if origin.named.is_empty() && origin.builds_on.is_empty() && !origin.files.is_empty() {
            outcome.notes.push(crate::report::UNCHECKED_NOTE.to_owned());
        }
        let loader = self.loader(outcome.kind, origin.encoding.as_deref())?;
        let (answer, mut outputs) = (std::mem::take(&mut outcome.answer), std::mem::take(&mut outcome.outputs));
        if outputs.is_empty() {
            let only = origin.files.first().filter(|_| origin.builds_on.is_empty());
            outputs.push(Output { source: only.map(|file| file.name.clone()).unwrap_or_default(), text: answer });
        }
        let paths: HashMap<_, _> = origin.files.iter().map(|file| (file.name.as_str(), &file.path)).collect();
        let mut opener = loader.sandbox.opener();
        let mut form_of = |name: &str| {
            let file = loader.find(paths.get(name)?).ok()?;
            let bytes = loader.plain_bytes(&mut opener, &file, max_bytes(loader.max_chars)).ok()?;
            Some(loader.plain.decode(name, bytes).ok()?.1)
        };
        let mut files = Vec::new();
        for Output { source, text } in outputs {
            let is_converted = loader.reader_of(&source).is_some();
            let form = if is_converted { None } else { form_of(&source) }.filter(|form| *form != Form::PLAIN);
            let encoded = form.and_then(|form| form.write(&text));
            if let (Some(form), None) = (form, &encoded) {
                outcome
                    .notes
                    .push(format!("{source} is now UTF-8, because {} lacks some of its characters.", form.name()));
            }
            files.push(ExportedFile { source, is_converted, bytes: encoded.unwrap_or_else(|| text.into_bytes()) });
        }
        Ok((files, outcome))
    }
}
