//! What a person asks of the lead. A request changes nothing until the lead records what came of it.

use delegate_core::store::{Fault, now_ms};
use delegate_core::{Code, Error};
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Serialize;

use crate::{RequestId, RequestKind, Resolution, conversations, text};

const MAX_NOTE_CHARS: usize = 1_000;

/// A person's wish to open or continue a member's work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Request {
    /// Its id.
    pub id: RequestId,
    /// The member's name.
    pub member: String,
    /// What is asked.
    pub kind: RequestKind,
    /// When, in milliseconds since 1970.
    pub created_ms: i64,
    /// The person's note.
    pub text: Option<String>,
    /// What came of it. `None` while it is pending.
    pub outcome: Option<Resolution>,
    /// The lead's note on that.
    pub answer: Option<String>,
}

const REQUESTS: &str = "SELECT q.id, m.name, kind, created, text, outcome, answer, c.board, c.name
    FROM board_requests q JOIN board_members m ON m.id = member JOIN board_conversations c ON c.id = conversation";

fn request(row: &Row) -> rusqlite::Result<Request> {
    Ok(Request {
        id: row.get(0)?,
        member: row.get(1)?,
        kind: row.get(2)?,
        created_ms: row.get(3)?,
        text: row.get(4)?,
        outcome: row.get(5)?,
        answer: row.get(6)?,
    })
}

/// The pending ones, then the others, each newest first.
pub(crate) fn list(connection: &Connection, conversation: i64) -> Result<Vec<Request>, Fault> {
    let mut statement =
        connection.prepare_cached(&format!("{REQUESTS} WHERE c.id = ? ORDER BY outcome IS NOT NULL, q.id DESC"))?;
    Ok(statement.query_map([conversation], request)?.collect::<Result<_, _>>()?)
}

pub(crate) fn leave(
    connection: &Connection,
    member: i64,
    kind: RequestKind,
    note: Option<&str>,
) -> Result<Request, Fault> {
    let query = format!("{REQUESTS} WHERE member = ? AND kind = ? AND outcome IS NULL");
    let mut pending = connection.prepare_cached(&query)?;
    if let Some(same) = pending.query_one(params![member, kind], request).optional()? {
        let message = format!("{} already asks to {kind} the work of {:?}.", same.id, same.member);
        return Err(Error::refused(Code::Conflict, message, "Tell the lead to look at the board.").into());
    }
    connection.execute(
        "INSERT INTO board_requests (member, kind, created, text) VALUES (?, ?, ?, ?)",
        params![member, kind, now_ms(), text::optional("text", note, MAX_NOTE_CHARS)?],
    )?;
    Ok(pending.query_one(params![member, kind], request)?)
}

/// `from` is the conversation that reports this, where that is known.
pub(crate) fn resolve(
    connection: &Connection,
    id: RequestId,
    from: Option<&str>,
    outcome: Resolution,
    note: Option<&str>,
) -> Result<Request, Fault> {
    let found = connection
        .query_one(&format!("{REQUESTS} WHERE q.id = ?"), [id], |row| Ok((request(row)?, row.get(7)?, row.get(8)?)))
        .optional()?;
    let (pending, board, asked_in) = found.ok_or_else(|| {
        Error::refused(
            Code::NotFound,
            format!("There is no request {id}."),
            "Read the board for those that are pending.",
        )
    })?;
    let mut current = conversations::by_row(connection, board)?.writable()?;
    // A request is answered by the conversation that it was left for, even once that is history.
    current.info.conversation = asked_in;
    current.heard_from(from)?;
    if let Some(earlier) = pending.outcome {
        let message = format!("{id} is already recorded as {earlier}.");
        return Err(Error::refused(Code::Conflict, message, "Add a record to the member instead.").into());
    }
    let answer = text::optional("text", note, MAX_NOTE_CHARS)?;
    connection
        .execute("UPDATE board_requests SET outcome = ?, answer = ? WHERE id = ?", params![outcome, answer, id])?;
    Ok(Request { outcome: Some(outcome), answer, ..pending })
}
