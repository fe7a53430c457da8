//! The handle on one board, which routes each change to its rules.

use delegate_core::store::{Fault, Tables};
use delegate_core::{Code, Delegate, Error, Result, Store};
use rusqlite::Connection;

use crate::conversations::{self, Current};
use crate::members::{self, Report};
use crate::{Applied, Change, RecordKind, Rejection, Source, Task, TaskId, Update, requests, rules, task, text};

/// The board that is meant when none is named.
pub const DEFAULT_BOARD: &str = "main";

const TABLES: Tables = Tables {
    name: "boards",
    migrations: &[include_str!("../migrations/01_tables.sql"), include_str!("../migrations/02_keys.sql")],
};

/// One board in a [`Delegate`]'s store. A task's or a request's id finds it on any board.
#[derive(Clone, Debug)]
pub struct Board<'a> {
    pub(crate) delegate: &'a Delegate,
    pub(crate) name: String,
    conversation: Option<String>,
}

impl<'a> Board<'a> {
    /// The board of this name, or the [default](DEFAULT_BOARD). It is made by the first change.
    pub fn new(delegate: &'a Delegate, name: Option<&str>) -> Result<Self> {
        let name = text::optional_name("board's name", name)?.unwrap_or_else(|| DEFAULT_BOARD.to_owned());
        delegate.store().with(&TABLES)?;
        Ok(Self { delegate, name, conversation: None })
    }

    /// Says which conversation the changes come from. A board that is bound to another refuses its reports.
    pub fn within(self, conversation: Option<&str>) -> Result<Self> {
        Ok(Self { conversation: text::optional_name("conversation", conversation)?, ..self })
    }

    /// One task, whole.
    pub fn task(&self, id: TaskId) -> Result<Task> {
        self.read(|connection| task::load(connection, self.store(), id))
    }

    /// Every task, whole, oldest first.
    pub fn tasks(&self) -> Result<Vec<Task>> {
        self.read(|connection| match conversations::find(connection, &self.name)? {
            Some(current) => task::list(connection, self.store(), current.board, task::Detail::Whole),
            None => Ok(Vec::new()),
        })
    }

    /// Makes a change whole, or not at all.
    pub fn apply(&self, change: Change) -> Result<Applied, Rejection> {
        self.transact(change, &Update::default())
    }

    /// Like [`apply`](Self::apply), for a change that came with an [`Update`]. Here `create` refuses a name that is taken.
    pub fn update(&self, change: Change, update: &Update) -> Result<Applied, Rejection> {
        if matches!(change, Change::Create {}) {
            self.read(|connection| update.require_new_name(connection))?;
        }
        self.transact(change, update)
    }

    fn transact(&self, change: Change, update: &Update) -> Result<Applied, Rejection> {
        let target = change.target();
        let write = || {
            if let Change::Complete { result: Some(id), .. } = &change
                && !id.trim().is_empty()
            {
                self.delegate.result(id)?;
            }
            self.store().write(|transaction| self.write(transaction, change, update))
        };
        write()
            .map_err(|error| Rejection { error, current: target.and_then(|(id, _)| self.task(id).ok().map(Box::new)) })
    }

    fn write(&self, connection: &Connection, change: Change, update: &Update) -> Result<Applied, Fault> {
        let open = || conversations::find_or_create(connection, &self.name)?.writable();
        let reporting = || open()?.heard_from(self.conversation.as_deref());
        let record = |member: &str, kind, given: &str| {
            let member = members::find(connection, &reporting()?, &text::actor("member", member)?)?;
            let text = text::required("text", given, text::MAX_TEXT_CHARS)?;
            members::record(connection, member, kind, Source::Reported, &text).map(Applied::Record)
        };
        let info = |current: Current| Ok(Applied::Board(current.info));
        match change {
            Change::Add { title, description, after, owner, delegation } => {
                let (board, key) = (open()?.board, text::optional_name("key", update.key.as_deref())?);
                let edit = rules::Edit { title: Some(title), description, after: Some(after), delegation };
                rules::add(connection, self.store(), board, key.as_deref(), edit, owner.as_deref()).map(Applied::Task)
            }
            Change::Member { member, parent, group, state, text } => {
                let report = Report { name: text::actor("member", &member)?, parent, group, state, summary: text };
                members::report(connection, &reporting()?, report, Source::Reported).map(Applied::Member)
            }
            Change::Record { member, text } => record(&member, RecordKind::Work, &text),
            Change::Message { member, text } => record(&member, RecordKind::Message, &text),
            Change::Request { member, kind, text } => {
                let member = members::find(connection, &open()?, &text::actor("member", &member)?)?;
                requests::leave(connection, member, kind, text.as_deref()).map(Applied::Request)
            }
            Change::Resolve { id, outcome, text } => {
                requests::resolve(connection, id, self.conversation.as_deref(), outcome, text.as_deref())
                    .map(Applied::Request)
            }
            Change::Create {} => info(conversations::find_or_create(connection, &self.name)?),
            Change::Bind { confirm } => {
                let conversation = self.conversation.as_deref().ok_or_else(|| {
                    Error::refused(Code::InvalidArgument, "No conversation is named.", "Give `conversation`.")
                })?;
                info(open()?.bind(connection, conversation, confirm)?)
            }
            Change::Archive {} => info(conversations::set_archived(connection, &self.name, true)?),
            Change::Restore {} => info(conversations::set_archived(connection, &self.name, false)?),
            to_task => rules::change(connection, self.store(), to_task, update.owner.as_deref()),
        }
    }

    pub(crate) fn store(&self) -> &'a Store {
        self.delegate.store()
    }

    /// Runs queries that all see the same moment.
    pub(crate) fn read<T>(&self, queries: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T> {
        self.store().read(|connection| queries(&*connection.unchecked_transaction()?))
    }
}
