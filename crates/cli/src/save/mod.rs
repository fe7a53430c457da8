//! `--out`: writes a result to a file, or a folder's translations to a mirrored tree.

mod gate;
mod mirror;
mod place;
mod siblings;

use std::path::{Path, PathBuf};

use delegate_core::display::{counted, shell_word};
use delegate_core::sandbox::real_path;
use delegate_core::store::StoredResult;
use delegate_core::table::SavedTable;
use delegate_core::{Basis, Code, Content, Delegate, Error, Kind, Outcome, Result, Task, report};
use delegate_writer::{Change, Writer};
use serde::Serialize;

use self::gate::{Gate, not_written};
use crate::commands::export;
use crate::context::Context;
use crate::output::Exit;
use crate::piped;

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

/// The text that a task was given directly, which is not stored.
#[derive(Default)]
pub struct Given<'a> {
    text: Option<&'a str>,
    /// Whether it came from the file that `--out` names.
    is_from_out: bool,
}

/// Saves one result. No other command writes while this is held.
pub struct Saver<'a> {
    delegate: &'a Delegate,
    context: &'a Context,
    typed: &'a Path,
    out: PathBuf,
    text: Option<&'a str>,
    /// `None` without `--force`.
    basis: Option<Basis>,
    writer: Writer,
}

impl Destination {
    /// Asks the gate about every file that is in the task's way, before any call is paid for.
    pub fn check<'a>(&self, delegate: &Delegate, task: &'a Task, context: &Context) -> Result<Given<'a>> {
        let mut given = Given { text: task.text.as_deref(), is_from_out: false };
        let Some(typed) = &self.out else { return Ok(given) };
        let out = place::resolve(typed, &context.paths)?;
        check_takes_a_folder(task.kind, typed)?;
        if task.rows {
            SavedTable::check_name(&typed.to_string_lossy())?;
        }
        // The basis may take reading every source, so it is made only where a file may be in the way.
        if !out.exists() && !out.with_added_extension("md").exists() {
            return delegate_writer::read(&out).map(|_| given).map_err(not_written);
        }
        let mut basis = delegate.basis_of_task(task)?;
        let holds_the_text =
            || task.text.is_some() && std::fs::read(&out).is_ok_and(|bytes| basis.is_given_text(&bytes));
        given.is_from_out = out.is_file() && (piped::comes_from(&out) || holds_the_text());
        if given.is_from_out {
            basis.text_came_from(&out);
        }
        let gate = Gate { paths: &context.paths, basis: self.force.then_some(&basis) };
        if !task.kind.is_transforming() {
            return gate.permit(out, content_of(task.kind, task.rows)).map(|_| given);
        }
        let (workspace, names) = (workspace(task), Vec::from_iter(basis.files_read().map(|(name, _)| name)));
        let files = basis.files_read().map(|(name, is_converted)| (Some(name), is_converted));
        let sources: Vec<_> = files.chain(given.text.filter(|text| !text.is_empty()).map(|_| (None, false))).collect();
        let is_folder = names_a_folder(typed) || out.is_dir() || sources.len() > 1;
        let layout = mirror::Layout::new(&workspace, &task.files, &names, &out, is_folder);
        if sources.is_empty() && !out.is_dir() {
            // A search has found nothing, which is no reason to pass a file that is in the way.
            gate.permit(out.clone(), Content::TextOf(None))?;
        }
        for (name, is_converted) in sources {
            gate.permit(layout.place(name, is_converted), Content::TextOf(name))?;
        }
        Ok(given)
    }

    /// Whether saving would replace a file.
    pub fn is_taken(&self) -> bool {
        self.out.as_ref().is_some_and(|out| out.exists())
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

    /// Waits for the turn to write, and notes what the result was made from.
    pub fn saver<'a>(
        &'a self,
        delegate: &'a Delegate,
        stored: &StoredResult,
        given: Given<'a>,
        context: &'a Context,
    ) -> Result<Saver<'a>> {
        let typed = self.out.as_deref().unwrap_or(Path::new(""));
        let out = place::resolve(typed, &context.paths)?;
        check_takes_a_folder(stored.outcome.kind, typed)?;
        let writer = Writer::open(Some(&context.paths.state_dir)).map_err(not_written)?;
        writer.recovered.iter().for_each(|told| context.printer.aside(&format!("{told}\n")));
        let mut basis = self.force.then(|| delegate.basis_of_result(stored)).transpose()?;
        if let Some(basis) = basis.as_mut().filter(|_| given.is_from_out) {
            basis.text_came_from(&out);
        }
        Ok(Saver { delegate, context, typed, out, text: given.text, basis, writer })
    }
}

impl Saver<'_> {
    /// Writes a result, and tells what was written. `rendered` is given where a flag chose the format.
    pub fn save(self, stored: StoredResult, rendered: Option<String>) -> Result<Exit> {
        let (changes, outcome) = self.changes(stored, rendered)?;
        let Self { context, typed, out, writer, .. } = self;
        writer.write(&changes).map_err(not_written)?;
        // Printing may wait for a pager.
        drop(writer);

        let bytes: usize = changes.iter().map(Change::size).sum();
        let written = changes.iter().map(|change| change.path().display().to_string()).collect();
        // A document's Markdown does not get the document's extension.
        let is_renamed = matches!(&changes[..], [only] if only.path() == out.with_added_extension("md"));
        let typed = &if is_renamed { typed.with_added_extension("md") } else { typed.to_owned() };
        context.printer.show(&Saved { outcome: &outcome, written }, || {
            let wrote = format!(
                "Wrote {}, {}, to {}",
                counted(changes.len(), "file"),
                counted(bytes, "byte"),
                shell_word(typed)
            );
            let totals = if outcome.coverage.rows.is_some() || outcome.coverage.each.is_some() {
                format!("{}\n", delegate_core::display::one_line(&outcome.answer))
            } else {
                String::new()
            };
            format!("{wrote}\n{totals}{}", report::brief(&outcome, REPORT_BYTES))
        })?;
        Ok(Exit::from(&outcome))
    }

    /// The changes to the disk, and what is left to tell of the result.
    fn changes(&self, stored: StoredResult, rendered: Option<String>) -> Result<(Vec<Change>, Outcome)> {
        let Self { delegate, typed, out, text, .. } = self;
        let gate = Gate { paths: &self.context.paths, basis: self.basis.as_ref() };
        if stored.outcome.kind.is_transforming() {
            return mirror::changes(delegate, &gate, stored, *text, out, names_a_folder(typed) || out.is_dir());
        }
        let content = content_of(stored.outcome.kind, stored.outcome.coverage.rows.is_some() && rendered.is_none());
        let permit = gate.permit(out.clone(), content)?;
        let permissions = mirror::permissions(&stored.origin.files);
        let (bytes, permissions, outcome) = match content {
            Content::Draft => {
                let has_masks = delegate_core::masks_in(&stored.outcome.answer).next().is_some();
                let (draft, mut outcome) = delegate.export_draft(stored, *text)?;
                outcome.notes.extend(permit.earlier().and_then(|earlier| lines_lost(earlier, &draft)));
                (permit.encode(draft.into_bytes()), permissions.filter(|_| has_masks), outcome)
            }
            Content::Table => {
                let SavedTable { bytes, notes, .. } = delegate.table(&stored, *text, &typed.to_string_lossy())?;
                // The rows are on disk now, and the totals say the rest.
                let mut outcome = stored.outcome;
                outcome.items.clear();
                outcome.notes.extend(notes);
                (permit.in_own_encoding(bytes), permissions, outcome)
            }
            _ => (rendered.map_or_else(|| answer(&stored.outcome, out), Ok)?.into_bytes(), None, stored.outcome),
        };
        Ok((vec![permit.write(bytes, permissions)?], outcome))
    }
}

/// A draft may have left lines out unasked, and the lead does not see it.
fn lines_lost(earlier: &[u8], draft: &str) -> Option<String> {
    let (before, after) = (String::from_utf8_lossy(earlier).lines().count(), draft.lines().count());
    (after < before).then(|| format!("The file had {}, and now has {after}.", counted(before, "line")))
}

/// What a result that is one file holds.
fn content_of(kind: Kind, is_table: bool) -> Content<'static> {
    match kind {
        Kind::CodeDraft => Content::Draft,
        _ if is_table => Content::Table,
        _ => Content::Report,
    }
}

fn workspace(task: &Task) -> PathBuf {
    real_path(task.workspace.as_deref().unwrap_or(Path::new(".")))
}

fn check_takes_a_folder(kind: Kind, typed: &Path) -> Result<()> {
    if names_a_folder(typed) && !kind.is_transforming() {
        return Err(Error::refused(Code::InvalidArgument, "This result is one file.", "Give --out a file's name."));
    }
    Ok(())
}

fn names_a_folder(typed: &Path) -> bool {
    typed.to_string_lossy().ends_with(std::path::is_separator)
}

/// An answer in the format that the file's name asks for.
fn answer(outcome: &Outcome, file: &Path) -> Result<String> {
    match file.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "csv" => export::csv(outcome),
        "jsonl" => Ok(export::jsonl(outcome)),
        "json" => Ok(format!("{:#}\n", serde_json::json!(outcome))),
        _ => Ok(report::outcome(outcome, report::WHOLE, None)),
    }
}
