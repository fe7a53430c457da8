//! `delegate remember`, `recall`, `handoff`, `forget` and `scope`.

use std::io::{self, Read};
use std::path::PathBuf;

use delegate_core::display::one_line;
use delegate_core::load::max_bytes;
use delegate_core::report::WHOLE;
use delegate_core::{Code, Error, Result, files};
use delegate_memory::{DEFAULT_LIMIT, Handoff, MAX_NOTE_BYTES, Memory, Scope, ScopeSource, report};

use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Save a note in this project's memory
    Remember {
        /// The note, or - to read it from standard input
        text: String,
        #[command(flatten)]
        project: Project,
    },
    /// Search this project's notes, handoffs and delegated results
    Recall {
        /// Words to look for, or an id [default: list the newest]
        query: Vec<String>,
        /// The most entries to print
        #[arg(long, value_name = "N", default_value_t = DEFAULT_LIMIT as u32)]
        #[arg(value_parser = clap::value_parser!(u32).range(1..))]
        limit: u32,
        /// Allow a folder for this command alone, as the run did
        #[arg(long, value_name = "DIR")]
        allow: Vec<PathBuf>,
        #[command(flatten)]
        project: Project,
    },
    /// Leave work for the next conversation in this project
    Handoff {
        /// What the work is for
        #[arg(long, allow_hyphen_values = true)]
        goal: String,
        /// Where it stands
        #[arg(long, allow_hyphen_values = true)]
        state: Option<String>,
        /// What to do next; repeat it for each step
        #[arg(long, value_name = "STEP", allow_hyphen_values = true)]
        next: Vec<String>,
        #[command(flatten)]
        project: Project,
    },
    /// Erase a result, or an entry of this project's memory
    Forget {
        /// The id that run, remember, handoff or recall printed
        id: String,
        #[command(flatten)]
        project: Project,
    },
    /// Show or set the name under which this project's memory is kept
    Scope {
        /// Give this repository and its worktrees that scope
        #[arg(long, value_name = "NAME")]
        bind: Option<String>,
        /// Take the binding away
        #[arg(long, conflicts_with = "bind")]
        unbind: bool,
        #[command(flatten)]
        project: Project,
    },
}

#[derive(clap::Args)]
pub struct Project {
    /// A folder of the project
    #[arg(long, value_name = "DIR", default_value = ".")]
    workspace: PathBuf,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let printer = context.printer;
    match args {
        Args::Remember { text, project } => {
            let text = if text == "-" { note_from_input()? } else { text };
            let saved = Memory::open(&context.reader(&[])?, &project.workspace)?.remember(&text)?;
            printer.show(&saved, || report::saved(&saved))
        }
        Args::Recall { query, limit, allow, project } => {
            let delegate = context.reader(&allow)?;
            let recalled = Memory::open(&delegate, &project.workspace)?.recall(&query.join(" "), limit as usize)?;
            printer.show(&recalled, || report::recalled(&recalled, WHOLE))
        }
        Args::Handoff { goal, state, next, project } => {
            let handoff = Handoff { goal, state: state.unwrap_or_default(), next_steps: next };
            let saved = Memory::open(&context.reader(&[])?, &project.workspace)?.hand_off(&handoff)?;
            printer.show(&saved, || report::saved(&saved))
        }
        Args::Forget { id, project } => {
            let forgotten = Memory::open(&context.reader(&[])?, &project.workspace)?.forget(&id)?;
            printer.show(&forgotten, || report::forgotten(&forgotten))
        }
        Args::Scope { bind, unbind, project } => {
            if unbind || bind.is_some() {
                Scope::bind(&project.workspace, bind.as_deref().map(Scope::named).transpose()?.as_ref())?;
            }
            let scope = Scope::of(&project.workspace)?;
            printer.show(&scope, || format!("{} (from {})\n", one_line(scope.name()), source_of(&scope)))
        }
    }
}

fn source_of(scope: &Scope) -> &'static str {
    match scope.source() {
        ScopeSource::Named => "DELEGATE_SCOPE",
        ScopeSource::Binding => "the repository's binding",
        ScopeSource::Origin => "the origin remote",
        ScopeSource::Path => "the project's path",
    }
}

fn note_from_input() -> Result<String> {
    let mut input = io::stdin().take(max_bytes(MAX_NOTE_BYTES));
    let text = files::read_text(&mut input);
    if input.limit() == 0 {
        let message = format!("The note is over {MAX_NOTE_BYTES} bytes.");
        return Err(Error::refused(Code::InputTooLarge, message, "Shorten it."));
    }
    text.map_err(|error| {
        Error::refused(Code::Unreadable, format!("Standard input cannot be used: {error}."), "Nothing was saved.")
    })
}
