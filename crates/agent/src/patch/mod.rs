//! What a task changed in its copy. A patch holds masks, never the secrets behind them.

mod lines;
pub(crate) mod masks;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Read};

use delegate_backend_codebuddy::without_guards;
use delegate_core::display::{counted, source_name};
use delegate_core::load::{Form, PlainText};
use delegate_core::{Code, Error, Masked, Result, Secrets};
use serde::{Deserialize, Serialize};

use crate::result::{FileChange, Withheld};
use crate::scratch::{MAX_FILE_BYTES, Scratch};

/// All that `apply` needs.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Patch {
    pub files: Vec<NewText>,
    /// The task's encoding for files that are not UTF-8.
    encoding: Option<String>,
}

/// The whole masked text of one file.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct NewText {
    pub name: String,
    /// The file that it replaces.
    pub base: Option<Base>,
    text: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Base {
    pub digest: String,
    masked_digest: String,
    first_mask: usize,
    #[serde(default, skip_serializing_if = "Secrets::is_empty")]
    secrets: Secrets,
}

/// A patch, and what a person is told of it.
#[derive(Debug, Default)]
pub(crate) struct Collected {
    pub patch: Patch,
    pub changes: Vec<FileChange>,
    pub diff: String,
    pub withheld: Vec<Withheld>,
    pub notes: Vec<String>,
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}

impl Patch {
    /// Compares each touched file in the copy with its text before.
    pub fn collect(scratch: &Scratch, touched: &BTreeMap<String, Option<String>>) -> Collected {
        let mut collected = Collected::default();
        collected.patch.encoding = Some(scratch.loader.plain().encoding().to_owned());
        for (name, before) in touched {
            if let Err(reason) = collected.add(scratch, name, before.as_deref()) {
                collected.withheld.push(Withheld { path: name.clone(), reason });
            }
        }
        collected
    }

    /// The bytes to write for one file, with its secrets restored from its `current` bytes and in their form.
    pub fn bytes_for(&self, file: &NewText, current: Option<Vec<u8>>) -> Result<Vec<u8>> {
        let refuse = |problem: &str| {
            let message = format!("{} {problem}.", source_name(&file.name));
            Error::refused(Code::SourceChanged, message, "Run the task again.")
        };
        let Some(base) = &file.base else { return Ok(file.text.clone().into_bytes()) };
        let current = current.filter(|bytes| digest(bytes) == base.digest);
        let current = current.ok_or_else(|| refuse("has changed since the task started"))?;
        let (text, form) = PlainText::new(self.encoding.as_deref())?.decode(&file.name, current)?;
        let is_same = |masked: &Masked| digest(masked.text.as_bytes()) == base.masked_digest;
        let masked = base.secrets.mask_from_again(&text, base.first_mask, is_same);
        let masked = masked.ok_or_else(|| refuse("is masked differently by this version of delegate"))?;
        form.write(&masked.restore(&file.text)).ok_or_else(|| refuse("cannot hold its new text in its encoding"))
    }
}

impl Collected {
    /// Adds one file if it has changed, or says why it cannot be in a patch.
    fn add(&mut self, scratch: &Scratch, name: &str, before: Option<&str>) -> Result<(), String> {
        let Some(written) = read_back(scratch, name)? else { return Ok(()) };
        let is_new = before.is_none();
        let before = before.unwrap_or_default();
        // The model may have copied the marks that keep `@path` in its prompt inert.
        let written = if without_guards(before) == before { without_guards(&written) } else { written };
        // Whether an old file has a byte-order mark is not the model's choice.
        let keeps_mark = is_new || before.starts_with('\u{FEFF}');
        let compared =
            lines::compare(before, if keeps_mark { &written } else { written.trim_start_matches('\u{FEFF}') });
        if !is_new && compared.text == before {
            return Ok(());
        }
        let copied = scratch.files.get(name);
        let form = copied.map_or(Form::PLAIN, |copied| copied.form);
        if form.write(&compared.text).is_none() {
            return Err(format!("The new text has characters that {} lacks.", form.name()));
        }
        let lost = masks::check_whole(before, &compared.text)?;
        if lost > 0 {
            self.notes.push(format!("The patch removes {} from {}.", counted(lost, "secret"), source_name(name)));
        }

        let old_name = if is_new { "/dev/null".to_owned() } else { format!("a/{name}") };
        // The tab tells `patch` where a name with spaces ends.
        let end = if name.contains(' ') { "\t" } else { "" };
        self.diff += &format!("--- {old_name}{end}\n+++ b/{name}{end}\n{}", compared.hunks);
        let path = name.to_owned();
        self.changes.push(FileChange { path, is_new, added: compared.added, removed: compared.removed });
        let base = copied.map(|copied| Base {
            digest: copied.digest.to_string(),
            masked_digest: digest(before.as_bytes()),
            first_mask: copied.first_mask,
            secrets: copied.secrets.clone(),
        });
        self.patch.files.push(NewText { name: name.to_owned(), base, text: compared.text });
        Ok(())
    }
}

/// A touched file's text in the copy. There is none if the approved write never happened.
fn read_back(scratch: &Scratch, name: &str) -> Result<Option<String>, String> {
    let mut bytes = Vec::new();
    match File::open(scratch.path().join(name)).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(format!("It could not be read from the copy: {error}.")),
        Ok(length) if length as u64 > MAX_FILE_BYTES => Err(format!("It is over {} MiB.", MAX_FILE_BYTES >> 20)),
        Ok(_) => {
            let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
            text.map(Some).ok_or_else(|| "What was written is not text.".to_owned())
        }
    }
}
