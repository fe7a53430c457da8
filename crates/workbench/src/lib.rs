//! The page where a person checks evidence, edits the board and watches usage.
//!
//! [`serve`] serves it on a loopback port to the browsers that open a one-time link, and asks a
//! [`Setup`] for the settings at every request. [`app_html`] is its board as one document for hosts
//! of MCP Apps, which get their data from [`board_view`].
//!
//! The page's own files are in `page/`. They are compiled in, and need no build of their own.

mod access;
mod assets;
mod hints;
mod server;
mod views;

pub use assets::app_html;
use delegate_core::{Delegate, Result, async_trait};
pub use server::serve;
pub use views::board_view;

/// Where the server gets its pipeline from, for the settings as they are now.
#[async_trait]
pub trait Setup: Send + Sync + 'static {
    /// The sandbox and the store. It is asked for often, and never sends anything, so it needs no real worker.
    fn reader(&self) -> Result<Delegate>;

    /// The command line that runs `arguments` on these settings.
    fn command(&self, arguments: &str) -> String;

    /// The pipeline that runs the board's delegations.
    async fn runner(&self) -> Result<Delegate>;
}
