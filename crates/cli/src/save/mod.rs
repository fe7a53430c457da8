//! `--out`: writes a result to a file, or a folder's translations to a mirrored tree.

mod mirror;
mod place;
mod siblings;
mod writer;

use std::path::{Path, PathBuf};

use delegate_core::display::{counted, shell_word};
use delegate_core::sandbox::real_path;
use delegate_core::store::StoredResult;
use delegate_core::table::SavedTable;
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
    pub async fn check(&self, delegate: &Delegate, task: &Task, context: &Context) -> Result<()> {
        let Some(typed) = &self.out else { return Ok(()) };
        let (out, workspace) = (place::resolve(typed, &context.paths)?, workspace(task));
        if task.kind.is_reading() && !task.rows {
            check_is_no_source(&out, task.files.iter().map(|named| workspace.join(named)))?;
        }
        if !out.is_dir() {
            place::check_free(&out, self.force)?;
        }
        // Listing the sources reads them all, so it is done only where a file may be in the way.
        if task.kind.is_transforming() && !self.force && (out.is_dir() || out.with_added_extension("md").exists()) {
            let files = delegate.dry_run(task).await?.files;
            let mut names: Vec<_> = files.iter().map(|file| file.source.as_str()).collect();
            names.retain(|name| workspace.join(name).is_file());
            let is_folder = names_a_folder(typed) || out.is_dir() || names.len() > 1;
            let layout = mirror::Layout::new(&workspace, &task.files, &names, &out, is_folder);
            for (name, is_converted) in names.iter().zip(delegate.are_converted(&names)?) {
                place::check_free(&layout.place(Some(name), is_converted), false)?;
            }
        }
        Ok(())
    }

    /// The globs that keep earlier runs' output out of the sources, as for `docs --out docs/zh`.
    pub fn exclusions(&self, task: &Task, context: &Context) -> Vec<String> {
        let Some(out) = self.out.as_deref().map(real_path) else { return Vec::new() };
        let workspace = workspace(task);
        let named: Vec<_> = task.files.iter().map(|named| real_path(&workspace.join(named))).collect();
        if named.iter().any(|named| named.starts_with(&out)) {
            return Vec::new();
        }
        let mut folders = Vec::new();
        for source in named.iter().filter(|_| task.kind.is_transforming()) {
            folders.extend(siblings::translations(source, &out).into_iter().filter(|folder| !named.contains(folder)));
        }
        for folder in folders.iter().filter(|_| !context.printer.json) {
            context.printer.aside(&format!("Left out {}, which looks like a translation.\n", shell_word(folder)));
        }
        folders.extend(out.is_dir().then_some(out));
        let glob = |within: &Path| {
            let names = within.iter().map(|name| name.to_string_lossy().replace('[', "\\[").replace('{', "\\{"));
            format!("/{}/", names.collect::<Vec<_>>().join("/"))
        };
        folders.iter().filter_map(|folder| folder.strip_prefix(&workspace).ok()).map(glob).collect()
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
            mirror::files(delegate, stored, &out, names_a_folder(typed) || out.is_dir(), self.force)?
        } else if names_a_folder(typed) {
            return Err(Error::refused(Code::InvalidArgument, "This result is one file.", "Give --out a file's name."));
        } else if stored.outcome.coverage.rows.is_some() && rendered.is_none() {
            let SavedTable { bytes, notes, .. } = delegate.table(&stored, text, &typed.to_string_lossy())?;
            let with_secrets = stored.origin.files.iter().find(|file| file.redacted > 0);
            let permissions = with_secrets.and_then(|file| mirror::permissions(&file.path));
            // The rows are on disk now, and the totals say the rest.
            let mut outcome = stored.outcome;
            outcome.items.clear();
            outcome.notes.extend(notes);
            (vec![NewFile { path: out.clone(), bytes, permissions }], outcome)
        } else {
            if stored.outcome.kind.is_reading() {
                check_is_no_source(&out, stored.origin.files.iter().map(|file| file.path.clone()))?;
            }
            let bytes = rendered.map_or_else(|| contents(&stored.outcome, &out), Ok)?.into_bytes();
            (vec![NewFile { path: out.clone(), bytes, permissions: None }], stored.outcome)
        };
        for file in &files {
            place::check_unprotected(&file.path, &context.paths)?;
        }
        writer::write_all(&files, self.force)?;

        let bytes: usize = files.iter().map(|file| file.bytes.len()).sum();
        let written = files.iter().map(|file| file.path.display().to_string()).collect();
        // A document's Markdown does not get the document's extension.
        let is_renamed = matches!(&files[..], [only] if only.path == out.with_added_extension("md"));
        let typed = &if is_renamed { typed.with_added_extension("md") } else { typed.to_owned() };
        context.printer.show(&Saved { outcome: &outcome, written }, || {
            let wrote =
                format!("Wrote {}, {}, to {}", counted(files.len(), "file"), counted(bytes, "byte"), shell_word(typed));
            let totals = outcome.coverage.rows.map(|_| format!("{}\n", outcome.answer)).unwrap_or_default();
            format!("{wrote}\n{totals}{}", report::brief(&outcome, REPORT_BYTES))
        })?;
        Ok(Exit::from(&outcome))
    }
}

fn workspace(task: &Task) -> PathBuf {
    real_path(task.workspace.as_deref().unwrap_or(Path::new(".")))
}

fn check_is_no_source(out: &Path, mut sources: impl Iterator<Item = PathBuf>) -> Result<()> {
    if out.is_file() && sources.any(|source| real_path(&source) == out) {
        let message =
            format!("{} is a source, which an answer about it must not replace. Nothing was written.", out.display());
        return Err(Error::refused(Code::Conflict, message, "Give --out another path."));
    }
    Ok(())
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
