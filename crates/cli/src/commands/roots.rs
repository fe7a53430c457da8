//! `delegate roots`.

use std::path::PathBuf;

use delegate_core::display::one_line;
use delegate_core::{Code, Error, Result};
use serde_json::json;

use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Allow the files under a folder to be sent to the worker
    Add {
        /// The folder. The home folder and anything above it are refused
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Print the allowed folders
    List,
    /// Stop allowing a folder, which also hides the results made from it
    Remove {
        /// The folder, as `roots list` prints it
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let mut file = context.settings_file()?;
    let done = match args {
        Args::List => None,
        Args::Add { folder } => Some(format!("Allowed {}.\n", file.add_root(&folder)?.display())),
        Args::Remove { folder } if file.remove_root(&folder)? => Some(format!("Removed {}.\n", folder.display())),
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
    let roots = file.settings()?.allowed_roots;
    context.printer.show(&json!({ "roots": roots }), || {
        done.unwrap_or_else(|| roots.iter().map(|root| format!("{}\n", one_line(&root.to_string_lossy()))).collect())
    })
}
