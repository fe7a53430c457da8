//! `--out`: writes a result to a file, or a folder's translations to a mirrored tree.

mod mirror;
mod place;
mod writer;

use std::path::{Path, PathBuf};

use delegate_core::display::{counted, shell_word};
use delegate_core::sandbox::real_path;
use delegate_core::store::StoredResult;
use delegate_core::{Code, Delegate, Error, Outcome, Result, Task, report};
use serde::Serialize;

use self::writer::NewFile;
use crate::commands::export;
use crate::context::Context;
use crate::output::Exit;

/// The warnings beside a saved result take at most this many bytes.
pub const REPORT_BYTES: usize = 900;

#[derive(clap::Args)]
pub struct Destination {
    /// Write the result to this file, or several translations to this folder
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// Let --out replace files that exist
    #[arg(long, requires = "out")]
    force: bool,
}

/// What a program is told: the result without the text that is now on disk.
#[derive(Serialize)]
struct Saved<'a> {
    #[serde(flatten)]
    outcome: &'a Outcome,
    written: Vec<String>,
}

impl Destination {
    /// Refuses what is sure to be refused later, before any call is paid for.
    pub fn check(&self, context: &Context) -> Result<()> {
        let Some(out) = &self.out else { return Ok(()) };
        let path = place::resolve(out, &context.paths)?;
        if path.is_dir() { Ok(()) } else { place::check_free(&path, self.force).map(drop) }
    }

    /// The glob that keeps an earlier run's output out of the sources, as for `docs --out docs/zh`.
    pub fn exclusion(&self, task: &Task) -> Option<String> {
        let (out, workspace) =
            (real_path(self.out.as_ref()?), real_path(task.workspace.as_deref().unwrap_or(Path::new("."))));
        let is_in_place = task.files.iter().any(|named| real_path(&workspace.join(named)).starts_with(&out));
        let within = out.strip_prefix(&workspace).ok().filter(|_| !is_in_place && out.is_dir())?;
        let names = within.iter().map(|name| name.to_string_lossy().replace('[', "\\[").replace('{', "\\{"));
        Some(format!("/{}/", names.collect::<Vec<_>>().join("/")))
    }

    /// Writes a result, and tells what was written. `rendered` is given where a flag chose the format.
    /// `text` is the task's own, which is not stored.
    pub fn save(
        &self,
        delegate: &Delegate,
        stored: StoredResult,
        rendered: Option<String>,
        text: Option<&str>,
        context: &Context,
    ) -> Result<Exit> {
        let typed = self.out.as_deref().unwrap_or(Path::new(""));
        let out = place::resolve(typed, &context.paths)?;
        let (files, outcome) = if stored.outcome.kind.is_transforming() {
            mirror::files(delegate, stored, &out, names_a_folder(typed) || out.is_dir())?
        } else if names_a_folder(typed) {
            return Err(Error::refused(Code::InvalidArgument, "This result is one file.", "Give --out a file's name."));
        } else if stored.outcome.coverage.rows.is_some() && rendered.is_none() {
            let bytes = delegate.table(&stored, text, &typed.to_string_lossy())?;
            let with_secrets = stored.origin.files.iter().find(|file| file.redacted > 0);
            let permissions = with_secrets.and_then(|file| mirror::permissions(&file.path));
            // The rows are on disk now, and the totals say the rest.
            let mut outcome = stored.outcome;
            outcome.items.clear();
            (vec![NewFile { path: out.clone(), bytes, permissions }], outcome)
        } else {
            let bytes = rendered.map_or_else(|| contents(&stored.outcome, &out), Ok)?.into_bytes();
            (vec![NewFile { path: out.clone(), bytes, permissions: None }], stored.outcome)
        };
        for file in &files {
            place::check_unprotected(&file.path, &context.paths)?;
        }
        writer::write_all(&files, self.force)?;

        let bytes: usize = files.iter().map(|file| file.bytes.len()).sum();
        let written = files.iter().map(|file| file.path.display().to_string()).collect();
        context.printer.show(&Saved { outcome: &outcome, written }, || {
            let wrote =
                format!("Wrote {}, {}, to {}", counted(files.len(), "file"), counted(bytes, "byte"), shell_word(typed));
            let totals = outcome.coverage.rows.map(|_| format!("{}\n", outcome.answer)).unwrap_or_default();
            format!("{wrote}\n{totals}{}", report::brief(&outcome, REPORT_BYTES))
        })?;
        Ok(Exit::from(&outcome))
    }
}

fn names_a_folder(typed: &Path) -> bool {
    typed.to_string_lossy().ends_with(std::path::is_separator)
}

/// A draft of code as it is, and any other result in the format that the file's name asks for.
fn contents(outcome: &Outcome, file: &Path) -> Result<String> {
    if !outcome.kind.is_reading() {
        return Ok(format!("{}\n", outcome.answer.trim_end()));
    }
    match file.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "csv" => export::csv(outcome),
        "jsonl" => Ok(export::jsonl(outcome)),
        "json" => Ok(format!("{:#}\n", serde_json::json!(outcome))),
        _ => Ok(report::outcome(outcome, report::WHOLE, None)),
    }
}
