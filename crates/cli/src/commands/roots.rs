//! `delegate roots`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use delegate_agent::{Access, AgentSettings};
use delegate_core::display::one_line;
use delegate_core::settings::SettingsFile;
use delegate_core::{Code, Error, Result};
use serde_json::json;

use super::destinations::{self, Destination};
use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Allow the files under a folder to be sent to the worker
    Add {
        /// The folder. The home folder and anything above it are refused
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Also let agent tasks work there: read, edit or full. none withdraws that
        #[arg(long, value_name = "LEVEL", value_parser = grant_named)]
        agent: Option<Grant>,
    },
    /// Print the allowed folders
    List,
    /// Stop allowing a folder, which also withdraws its grant and hides the results made from it
    Remove {
        /// The folder, as `roots list` prints it
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

/// A level of access, or none.
#[derive(Clone, Copy)]
pub struct Grant(Option<Access>);

fn grant_named(name: &str) -> Result<Grant, String> {
    if name.eq_ignore_ascii_case("none") { Ok(Grant(None)) } else { name.parse().map(Some).map(Grant) }
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let mut file = context.settings_file()?;
    let is_adding = matches!(args, Args::Add { .. });
    let done = match args {
        Args::List => None,
        Args::Add { folder, agent } => Some(add(&mut file, &folder, agent, context)?),
        Args::Remove { folder } if file.remove_root(&folder)? => {
            delegate_core::load::forget_documents(&context.paths.state_dir)?;
            Some(format!("Removed the root {}\n", folder.display()))
        }
        Args::Remove { folder } => {
            let message = format!("{} is not one of the allowed roots.", folder.display());
            return Err(Error::refused(
                Code::NotFound,
                message,
                format!("See them with: {}", context.paths.command("roots list")),
            ));
        }
    };
    if done.is_some() {
        file.save()?;
    }
    let settings = file.settings()?;
    let (roots, grants) = (&settings.allowed_roots, &settings.feature::<AgentSettings>()?.agent_grants);
    let line = |root: &PathBuf| {
        let grant = grants.get(root).map(|level| format!(" (agent: {level})")).unwrap_or_default();
        format!("{}{grant}\n", one_line(&root.to_string_lossy()))
    };
    let mut listed = json!({ "roots": roots, "agent_grants": grants });
    let mut text = done.unwrap_or_else(|| roots.iter().map(line).collect());
    if is_adding {
        let destinations = destinations::of(&settings)?;
        text.extend(destinations.iter().map(Destination::line));
        listed["sent_to"] = json!(destinations);
    }
    context.printer.show(&listed, || text)
}

fn add(file: &mut SettingsFile, folder: &Path, grant: Option<Grant>, context: &Context) -> Result<String> {
    let root = file.add_root(folder)?;
    let Some(Grant(level)) = grant else { return Ok(format!("Allowed {}.\n", root.display())) };
    if level == Some(Access::Full) {
        confirm_full_access(&root, context)?;
        // The answer may have been long in coming, and an older copy of the file must not undo a newer edit.
        *file = context.settings_file()?;
        file.add_root(&root)?;
    }
    delegate_agent::grant(file, &root, level)?;
    let access = level.map_or_else(|| "no grant of its own".to_owned(), |level| format!("{level} access"));
    Ok(format!("Allowed {}, with {access} for agent tasks.\n", root.display()))
}

/// No flag or pipe stands in for the answer, so that an agent cannot grant this to itself in passing.
fn confirm_full_access(root: &Path, context: &Context) -> Result<()> {
    let refused =
        |message: &str, action: &str| Err(Error::refused(delegate_agent::codes::ACCESS_NOT_GRANTED, message, action));
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        let message = "Full access is not confined, so a person must confirm it at a terminal.";
        return refused(message, "Ask the user to run this command themselves.");
    }
    context.printer.aside(&format!(
        "Full access is NOT confined. An agent task that starts in\n  {}\n\
         gets a shell that runs as you. It can read, change, delete and send away anything that you can,\n\
         inside that folder or outside it, secrets included. Its changes are made at once, with no patch\n\
         to review, and text in any file that it reads can steer it.\n\
         Type yes to grant it: ",
        one_line(&root.to_string_lossy())
    ));
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer).is_ok() && answer.trim().eq_ignore_ascii_case("yes") {
        return Ok(());
    }
    refused("Full access was not confirmed.", "Nothing was changed.")
}
