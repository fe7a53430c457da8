//! A write as a tool call or the page sends it: a [`Change`], and the keys that stand beside it.

use delegate_core::store::Fault;
use delegate_core::{Code, Error, Result, parse_arguments};
use rusqlite::Connection;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{DEFAULT_BOARD, conversations, text};

/// The keys that stand beside a [`Change`](crate::Change)'s own in a tool call or a request from the page.
#[derive(Clone, Debug, Default, Deserialize)]
#[non_exhaustive]
pub struct Update {
    /// The board's name.
    pub board: Option<String>,
    /// The conversation that it comes from.
    pub conversation: Option<String>,
    /// For `add`: any text of the author's choice. A repeat with the same key adds nothing.
    pub key: Option<String>,
    /// For `edit`: the task's next owner, or empty text for nobody.
    pub owner: Option<String>,
    /// Whether `action` is `run`, which is not a change but [`Board::run`](crate::Board::run).
    #[serde(skip)]
    pub is_run: bool,
}

impl Update {
    /// Takes these keys out of `arguments`, and leaves those of the change.
    pub fn take(arguments: &mut Map<String, Value>) -> Result<Self> {
        let action = arguments.get("action").and_then(Value::as_str);
        let is_run = action == Some("run");
        let of_action = match action {
            Some("add") => Some("key"),
            Some("edit") => Some("owner"),
            _ => None,
        };
        let own = ["board", "conversation"].into_iter().chain(of_action).filter_map(|key| arguments.remove_entry(key));
        let update: Self = parse_arguments(own.collect())?;
        if is_run && arguments.values().filter(|value| !value.is_null()).count() > 1 {
            let message = "`run` runs every ready delegation, and takes only `board`.";
            return Err(Error::refused(Code::InvalidArgument, message, "Leave the other arguments out."));
        }
        Ok(Self { is_run, ..update })
    }

    /// Whoever asks for a new board must not be handed an old one.
    pub(crate) fn require_new_name(&self, connection: &Connection) -> Result<(), Fault> {
        let name = text::name("board's name", self.board.as_deref().unwrap_or_default())?;
        if name.eq_ignore_ascii_case(DEFAULT_BOARD) || conversations::named(connection, &name)?.is_some() {
            let message = format!("There is a board {name:?} already.");
            return Err(Error::refused(Code::Conflict, message, "Choose another name.").into());
        }
        Ok(())
    }
}
