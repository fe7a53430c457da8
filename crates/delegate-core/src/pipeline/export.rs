//! A translation, a rewrite or a draft as the bytes of its files.

use std::collections::{HashMap, HashSet};

use delegate_formats::{Format, carry_anchors};
use encoding_rs::Encoding;

use crate::load::{Form, max_bytes};
use crate::store::{OriginFile, StoredResult};
use crate::{Code, Delegate, Error, Outcome, Output, Result};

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
    /// Whether it has problems, and is still the source's text throughout.
    pub has_failed: bool,
}

impl ExportedFile {
    /// Keeps the anchors that `earlier`, the Markdown file that this one replaces, had for the headings of `source`.
    pub fn keep_anchors(&mut self, source: &str, earlier: &str) {
        if let (Format::Markdown, Ok(text)) = (Format::of(&self.source), str::from_utf8(&self.bytes)) {
            let mut text = text.to_owned();
            carry_anchors(source, earlier, &mut text);
            self.bytes = text.into_bytes();
        }
    }
}

impl Delegate {
    /// A draft of code as a file's text, with its secrets restored, and the rest of that result. It blocks.
    /// `text` is the task's own, which is not stored.
    pub fn export_draft(&self, stored: StoredResult, text: Option<&str>) -> Result<(String, Outcome)> {
        let outcome = self.restore(stored, text)?;
        let draft = outcome.answer.trim_end();
        if draft.is_empty() {
            return Err(nothing_to_save("The worker wrote no draft"));
        }
        let line_end = if draft.contains("\r\n") { "\r\n" } else { "\n" };
        Ok(([draft, line_end].concat(), outcome))
    }

    /// The files of a translated or rewritten result, and the rest of that result. It blocks, and writes nothing.
    pub fn export(&self, stored: StoredResult) -> Result<(Vec<ExportedFile>, Outcome)> {
        self.export_with(stored, None)
    }

    /// Like [`export`](Self::export), with the task's own `text`, from which its secrets are restored.
    pub fn export_with(&self, stored: StoredResult, text: Option<&str>) -> Result<(Vec<ExportedFile>, Outcome)> {
        if stored.outcome.coverage.searched.is_some() && stored.outcome.coverage.parts == 0 && !stored.outcome.cached {
            return Err(nothing_to_save("The search sent no passage"));
        }
        let origin = stored.origin.clone();
        let failed = failed_sources(&stored);
        let mut outcome = self.restore(stored, text)?;
        if origin.named.is_empty() && origin.builds_on.is_empty() && !origin.files.is_empty() {
            outcome.notes.push(crate::report::UNCHECKED_NOTE.to_owned());
        }
        let loader = self.loader(outcome.kind, origin.encoding.as_deref())?.raw(origin.raw);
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
        for Output { source, mut text } in outputs {
            let is_converted = loader.is_document(&source);
            let form = if is_converted { None } else { form_of(&source) }.filter(|form| *form != Form::PLAIN);
            let encoded = form.and_then(|form| form.write(&text));
            if let (Some(form), None) = (form, &encoded) {
                outcome
                    .notes
                    .push(format!("{source} is now UTF-8, because {} lacks some of its characters.", form.name()));
            }
            let encoding = form.filter(|_| encoded.is_some()).unwrap_or(Form::PLAIN);
            let bytes = if declare(encoding, Format::of(&source), &mut text) {
                outcome.notes.push(format!("{source} now declares {}, which it is saved in.", encoding.name()));
                encoding.write(&text)
            } else {
                encoded
            };
            let (has_failed, bytes) = (failed.contains(&source), bytes.unwrap_or_else(|| text.into_bytes()));
            files.push(ExportedFile { source, is_converted, bytes, has_failed });
        }
        Ok((files, outcome))
    }
}

fn nothing_to_save(why: &str) -> Error {
    Error::refused(
        Code::InvalidArgument,
        format!("{why}, so there is nothing to save."),
        "Change the task, and run it again.",
    )
}

fn failed_sources(StoredResult { origin, outcome, .. }: &StoredResult) -> HashSet<String> {
    let troubled: HashSet<_> = outcome.problems.iter().map(|problem| problem.span.source.as_str()).collect();
    let is_unchanged = |file: &&OriginFile| {
        let output = outcome.outputs.iter().find(|output| output.source == file.name);
        OriginFile::digest(output.map_or(&outcome.answer, |output| &output.text)) == file.digest
    };
    let troubled = origin.files.iter().filter(|file| troubled.contains(file.name.as_str()));
    troubled.filter(is_unchanged).map(|file| file.name.clone()).collect()
}

/// Makes a page or a catalogue name the encoding that it is saved in, and tells whether it named another.
fn declare(form: Form, format: Format, text: &mut String) -> bool {
    let mut names = format.declared_charsets(text);
    names.retain(|name| Encoding::for_label(text[name.clone()].as_bytes()).map(Encoding::name) != Some(form.name()));
    // ASCII reads the same in whatever a file can declare.
    if names.is_empty() || text.is_ascii() {
        return false;
    }
    for name in names.into_iter().rev() {
        text.replace_range(name, form.name());
    }
    true
}
