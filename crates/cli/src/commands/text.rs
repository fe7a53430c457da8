//! `delegate text`.

use std::path::PathBuf;

use delegate_core::display::{counted, one_line};
use delegate_core::{Kind, Result};

use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// A file, or a part of it such as report.pdf:p.12-14 or notes.md:10-20
    #[arg(value_name = "FILE[:RANGE]")]
    file: String,
    /// Read HTML and notebooks as they are written, with their markup
    #[arg(long)]
    raw: bool,
    /// The encoding of a text file that is not UTF-8, such as gbk
    #[arg(long)]
    encoding: Option<String>,
    /// Allow a folder for this command alone
    #[arg(long, value_name = "DIR")]
    allow: Vec<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let loader = context.reader(&args.allow)?.loader(Kind::Extract, args.encoding.as_deref())?.raw(args.raw);
    let document = loader.text_named(&std::env::current_dir().unwrap_or_default(), &args.file)?;
    context.printer.show(&document, || document.text.clone())?;
    for gap in document.gaps.iter().filter(|_| !context.printer.json) {
        let place =
            gap.place.as_ref().map_or("part of the file".to_owned(), |place| one_line(&place.to_string()).to_string());
        context.printer.aside(&format!("Unread ({}): {place}\n", gap.reason));
    }
    if document.hidden_chars > 0 && !context.printer.json {
        let hidden = counted(document.hidden_chars, "character");
        context.printer.aside(&format!("Text that does not show on the page was left out: {hidden}.\n"));
    }
    Ok(if document.gaps.is_empty() { Exit::Done } else { Exit::Partial })
}
