//! The members of a conversation, and their records.

use delegate_core::store::{Fault, now_ms};
use delegate_core::{Code, Error};
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Serialize;

use crate::conversations::Current;
use crate::{MemberState, RecordKind, Source, is_stale, text};

const MAX_MEMBERS: i64 = 500;

/// Of each kind, for each member.
const KEPT_RECORDS: i64 = 50;

/// The lead, one of its sub-agents, or the runner.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Member {
    /// Its name.
    pub name: String,
    /// The member that started it.
    pub parent: Option<String>,
    /// The workflow that it belongs to.
    pub group: Option<String>,
    /// What it is doing, in a line.
    pub summary: Option<String>,
    /// Its last known state.
    pub state: MemberState,
    /// Whether that is `running`, and two minutes old.
    pub stale: bool,
    /// How the state came to be known.
    pub source: Source,
    /// When it was last heard of, in milliseconds since 1970.
    pub news_ms: i64,
    /// How many of its records made room for newer ones.
    pub dropped: i64,
}

/// Something that a member did or said.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// The member's name.
    pub member: String,
    /// Work or a message.
    pub kind: RecordKind,
    /// How it came to be known.
    pub source: Source,
    /// When it was recorded, in milliseconds since 1970.
    pub created_ms: i64,
    /// The words.
    pub text: String,
}

/// News of a member. What is absent stays as it was.
pub(crate) struct Report {
    pub name: String,
    pub parent: Option<String>,
    pub group: Option<String>,
    pub state: Option<MemberState>,
    pub summary: Option<String>,
}

const MEMBERS: &str = "SELECT m.name, p.name, m.workflow, m.summary, m.state, m.source, m.news, m.dropped
    FROM board_members m LEFT JOIN board_members p ON p.id = m.parent";

fn member(row: &Row) -> rusqlite::Result<Member> {
    let (state, news_ms) = (row.get(4)?, row.get(6)?);
    Ok(Member {
        name: row.get(0)?,
        parent: row.get(1)?,
        group: row.get(2)?,
        summary: row.get(3)?,
        state,
        stale: state == MemberState::Running && is_stale(news_ms),
        source: row.get(5)?,
        news_ms,
        dropped: row.get(7)?,
    })
}

pub(crate) fn list(connection: &Connection, conversation: i64) -> Result<Vec<Member>, Fault> {
    let mut statement = connection.prepare_cached(&format!("{MEMBERS} WHERE m.conversation = ? ORDER BY m.id"))?;
    Ok(statement.query_map([conversation], member)?.collect::<Result<_, _>>()?)
}

fn row_of(connection: &Connection, current: &Current, name: &str) -> Result<Option<i64>, Fault> {
    let mut statement =
        connection.prepare_cached("SELECT id FROM board_members WHERE conversation = ? AND name = ?")?;
    Ok(statement.query_one(params![current.conversation, name], |row| row.get(0)).optional()?)
}

pub(crate) fn find(connection: &Connection, current: &Current, name: &str) -> Result<i64, Fault> {
    Ok(row_of(connection, current, name)?.ok_or_else(|| not_found(name))?)
}

pub(crate) fn not_found(name: &str) -> Error {
    Error::refused(Code::NotFound, format!("There is no member {name:?}."), "Report it as a member first.")
}

pub(crate) fn report(
    connection: &Connection,
    current: &Current,
    news: Report,
    source: Source,
) -> Result<Member, Fault> {
    let id = match row_of(connection, current, &news.name)? {
        Some(id) => id,
        None => join(connection, current, &news.name, source)?,
    };
    if let Some(parent) = &news.parent {
        let parent = text::optional_actor("parent", Some(parent))?;
        adopt(connection, id, parent.map(|name| find(connection, current, &name)).transpose()?)?;
    }
    if let Some(group) = &news.group {
        let group = text::optional_name("group", Some(group))?;
        connection.execute("UPDATE board_members SET workflow = ? WHERE id = ?", params![group, id])?;
    }
    if let Some(summary) = &news.summary {
        let summary = text::optional("text", Some(summary), text::MAX_TITLE_CHARS)?;
        connection.execute("UPDATE board_members SET summary = ? WHERE id = ?", params![summary, id])?;
    }
    connection
        .prepare_cached("UPDATE board_members SET state = coalesce(?, state), news = ? WHERE id = ?")?
        .execute(params![news.state, now_ms(), id])?;
    Ok(connection.prepare_cached(&format!("{MEMBERS} WHERE m.id = ?"))?.query_one([id], member)?)
}

fn join(connection: &Connection, current: &Current, name: &str, source: Source) -> Result<i64, Fault> {
    if source == Source::Reported {
        let query = "SELECT count(*) FROM board_members WHERE conversation = ? AND source = 'reported'";
        let count = connection.query_one(query, [current.conversation], |row| row.get(0))?;
        text::room_for("members in this conversation", count, MAX_MEMBERS, "Reuse a name, or start another board.")?;
    }
    connection.execute(
        "INSERT INTO board_members (conversation, name, state, source, news) VALUES (?, ?, ?, ?, 0)",
        params![current.conversation, name, MemberState::Idle, source],
    )?;
    Ok(connection.last_insert_rowid())
}

fn adopt(connection: &Connection, child: i64, parent: Option<i64>) -> Result<(), Fault> {
    let mut is_ancestor = connection.prepare_cached(
        "WITH RECURSIVE above(id) AS (VALUES (?) UNION SELECT parent FROM board_members JOIN above USING (id))
         SELECT 1 FROM above WHERE id = ?",
    )?;
    if is_ancestor.exists(params![parent, child])? {
        let message = "With that parent, the member would be its own ancestor.";
        return Err(Error::refused(crate::codes::CYCLE, message, "Name another parent.").into());
    }
    connection.execute("UPDATE board_members SET parent = ? WHERE id = ?", params![parent, child])?;
    Ok(())
}

/// Adds a record, which counts as news, and drops the member's oldest if there are too many.
pub(crate) fn record(
    connection: &Connection,
    member: i64,
    kind: RecordKind,
    source: Source,
    text: &str,
) -> Result<Record, Fault> {
    let created_ms = now_ms();
    connection
        .prepare_cached("INSERT INTO board_records (member, kind, source, created, text) VALUES (?, ?, ?, ?, ?)")?
        .execute(params![member, kind, source, created_ms, text])?;
    let dropped = connection
        .prepare_cached(
            "DELETE FROM board_records WHERE id IN
             (SELECT id FROM board_records WHERE member = ? AND kind = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        )?
        .execute(params![member, kind, KEPT_RECORDS])?;
    let member = connection
        .prepare_cached("UPDATE board_members SET news = ?, dropped = dropped + ? WHERE id = ? RETURNING name")?
        .query_one(params![created_ms, dropped as i64, member], |row| row.get(0))?;
    Ok(Record { member, kind, source, created_ms, text: text.to_owned() })
}

/// Newest first: all that one member has, or as many of everyone's.
pub(crate) fn records(connection: &Connection, conversation: i64, member: Option<&str>) -> Result<Vec<Record>, Fault> {
    let mut statement = connection.prepare_cached(
        "SELECT m.name, kind, r.source, created, text FROM board_records r JOIN board_members m ON m.id = member
         WHERE r.id IN (SELECT r.id FROM board_records r JOIN board_members m ON m.id = member
                        WHERE conversation = ?1 AND (?2 IS NULL OR m.name = ?2) ORDER BY r.id DESC LIMIT ?3)
         ORDER BY r.id DESC",
    )?;
    let records = statement.query_map(params![conversation, member, 2 * KEPT_RECORDS], |row| {
        Ok(Record {
            member: row.get(0)?,
            kind: row.get(1)?,
            source: row.get(2)?,
            created_ms: row.get(3)?,
            text: row.get(4)?,
        })
    })?;
    Ok(records.collect::<Result<_, _>>()?)
}
