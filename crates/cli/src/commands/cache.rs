//! `delegate cache`.

use delegate_core::Result;
use delegate_core::display::counted;

use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Erase old results, cached answers and kept prompts. The ledger stays
    Prune {
        /// The age from which to delete; 0 deletes all [default: retention_days]
        #[arg(long, value_name = "N")]
        older_than_days: Option<u64>,
    },
}

pub fn run(Args::Prune { older_than_days }: Args, context: &Context) -> Result<Exit> {
    let (store, days) = (context.store()?, older_than_days.unwrap_or(context.settings()?.retention_days));
    // On a full disk only pruning can make room, so it goes first. The second round erases the prompts.
    let pruned = store.prune(days)?;
    delegate_memory::prune_prompts(&store, days)?;
    store.prune(days)?;
    context.printer.show(&pruned, || {
        format!(
            "Deleted {} and {}.\n",
            counted(pruned.results, "result"),
            counted(pruned.cache_entries, "cached answer")
        )
    })
}
