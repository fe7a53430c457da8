//! Boards themselves: their names, their archive, and the conversations that they are bound to.

use delegate_core::store::{Fault, now_ms};
use delegate_core::{Code, Error};
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Serialize;

use crate::DEFAULT_BOARD;

/// What is known of a board without its contents.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BoardInfo {
    /// Its name.
    pub name: String,
    /// The conversation that it is bound to.
    pub conversation: Option<String>,
    /// Whether it is archived, and so read-only.
    pub archived: bool,
}

/// One stretch of a board's history, with members, records and requests of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Conversation {
    /// Its place in the board's history, counting from 1.
    pub number: usize,
    /// What the lead or its host called it. A board that was never bound has no name here.
    pub name: Option<String>,
    /// When it began, in milliseconds since 1970.
    pub started_ms: i64,
    #[serde(skip)]
    pub(crate) row: i64,
}

/// A board and its newest conversation, by their rows.
pub(crate) struct Current {
    pub board: i64,
    pub conversation: i64,
    pub info: BoardInfo,
}

const CURRENT: &str = "SELECT b.id, c.id, b.name, c.name, b.archived IS NOT NULL FROM boards b
    JOIN board_conversations c ON c.id = (SELECT max(id) FROM board_conversations WHERE board = b.id)";

fn current(row: &Row) -> rusqlite::Result<Current> {
    let info = BoardInfo { name: row.get(2)?, conversation: row.get(3)?, archived: row.get(4)? };
    Ok(Current { board: row.get(0)?, conversation: row.get(1)?, info })
}

pub(crate) fn all(connection: &Connection) -> Result<Vec<BoardInfo>, Fault> {
    let mut statement = connection.prepare_cached(&format!("{CURRENT} ORDER BY b.archived IS NOT NULL, b.name"))?;
    let boards = statement.query_map([], |row| Ok(current(row)?.info))?;
    Ok(boards.collect::<Result<_, _>>()?)
}

pub(crate) fn named(connection: &Connection, name: &str) -> Result<Option<Current>, Fault> {
    Ok(connection.prepare_cached(&format!("{CURRENT} WHERE b.name = ?"))?.query_one([name], current).optional()?)
}

/// `None` for the default board before its first use. Any other unknown name is refused, as a likely slip.
pub(crate) fn find(connection: &Connection, name: &str) -> Result<Option<Current>, Fault> {
    let found = named(connection, name)?;
    if found.is_none() && !name.eq_ignore_ascii_case(DEFAULT_BOARD) {
        let action = "`delegate board boards` lists them, and adding a task makes a new one.";
        return Err(Error::refused(Code::NotFound, format!("There is no board {name:?}."), action).into());
    }
    Ok(found)
}

pub(crate) fn by_row(connection: &Connection, board: i64) -> Result<Current, Fault> {
    Ok(connection.prepare_cached(&format!("{CURRENT} WHERE b.id = ?"))?.query_one([board], current)?)
}

pub(crate) fn find_or_create(connection: &Connection, name: &str) -> Result<Current, Fault> {
    if let Some(found) = named(connection, name)? {
        return Ok(found);
    }
    connection.execute("INSERT INTO boards (name) VALUES (?)", [name])?;
    begin(connection, connection.last_insert_rowid(), None)
}

fn begin(connection: &Connection, board: i64, name: Option<&str>) -> Result<Current, Fault> {
    connection.execute(
        "INSERT INTO board_conversations (board, name, started) VALUES (?, ?, ?)",
        params![board, name, now_ms()],
    )?;
    by_row(connection, board)
}

pub(crate) fn set_archived(connection: &Connection, name: &str, archived: bool) -> Result<Current, Fault> {
    let board = find(connection, name)?.map_or_else(|| find_or_create(connection, name), Ok)?.board;
    connection.execute("UPDATE boards SET archived = ? WHERE id = ?", params![archived.then(now_ms), board])?;
    by_row(connection, board)
}

/// Oldest first.
pub(crate) fn history(connection: &Connection, board: i64) -> Result<Vec<Conversation>, Fault> {
    let mut statement = connection.prepare_cached(
        "SELECT row_number() OVER (ORDER BY id), name, started, id FROM board_conversations WHERE board = ? ORDER BY id",
    )?;
    let conversations = statement.query_map([board], |row| {
        let number = row.get::<_, u32>(0)? as usize;
        Ok(Conversation { number, name: row.get(1)?, started_ms: row.get(2)?, row: row.get(3)? })
    })?;
    Ok(conversations.collect::<Result<_, _>>()?)
}

impl Current {
    pub fn writable(self) -> Result<Self, Fault> {
        if self.info.archived {
            let message = format!("The board {:?} is archived.", self.info.name);
            return Err(Error::refused(Code::Conflict, message, "Restore it first, or use another board.").into());
        }
        Ok(self)
    }

    /// Refuses a report from another conversation, which would mix two histories.
    pub fn heard_from(self, conversation: Option<&str>) -> Result<Self, Fault> {
        match (&self.info.conversation, conversation) {
            (Some(bound), Some(given)) if bound != given => {
                let message = format!("The board {:?} is bound to another conversation, {bound:?}.", self.info.name);
                let action = "Use another board, or ask the user whether to bind this one again.";
                Err(Error::refused(Code::Conflict, message, action).into())
            }
            _ => Ok(self),
        }
    }

    pub fn bind(self, connection: &Connection, conversation: &str, is_confirmed: bool) -> Result<Self, Fault> {
        match &self.info.conversation {
            None => {
                connection.execute(
                    "UPDATE board_conversations SET name = ? WHERE id = ?",
                    params![conversation, self.conversation],
                )?;
                by_row(connection, self.board)
            }
            Some(bound) if bound == conversation => Ok(self),
            Some(_) if is_confirmed => begin(connection, self.board, Some(conversation)),
            Some(bound) => Err(Error::refused(
                Code::ConfirmationRequired,
                format!(
                    "The board {:?} is bound to {bound:?}. Binding it again keeps its tasks, and sets its members, \
                     records and requests apart as history.",
                    self.info.name
                ),
                "If the user agrees, repeat this with `confirm` (--confirm).",
            )
            .into()),
        }
    }
}
