//! Everything on a board at one moment.

use delegate_core::{Code, Error, Result};
use serde::Serialize;

use crate::task::{self, Detail};
use crate::{
    Board, BoardInfo, Conversation, Member, MemberState, Record, Request, Source, State, Task, TaskId, conversations,
    members, requests,
};

/// What an [`Overview`] looks at more closely.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// A task to give whole.
    pub task: Option<TaskId>,
    /// The member whose records to give, in place of everyone's latest.
    pub member: Option<String>,
    /// The number of an earlier conversation, to give in place of the current one.
    pub conversation: Option<usize>,
}

/// A board, as a page or a lead is shown it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Overview {
    /// This board.
    pub board: BoardInfo,
    /// All boards, the archived ones last.
    pub boards: Vec<BoardInfo>,
    /// Its tasks, oldest first, without their descriptions and delegations.
    pub tasks: Vec<Task>,
    /// The selected task, unless it is not on this board.
    pub task: Option<Task>,
    /// Its conversations. The last is the current one.
    pub conversations: Vec<Conversation>,
    /// The selected conversation's members, in the order they joined.
    pub members: Vec<Member>,
    /// Its records, newest first.
    pub records: Vec<Record>,
    /// Its requests, the pending ones first.
    pub requests: Vec<Request>,
}

impl Board<'_> {
    /// Every board in the store, the archived ones last.
    pub fn boards(&self) -> Result<Vec<BoardInfo>> {
        self.read(conversations::all)
    }

    /// The current conversation's requests that wait for the lead.
    pub fn pending_requests(&self) -> Result<Vec<Request>> {
        self.read(|connection| {
            let Some(current) = conversations::find(connection, &self.name)? else { return Ok(Vec::new()) };
            let requests = requests::list(connection, current.conversation)?;
            Ok(requests.into_iter().filter(|request| request.outcome.is_none()).collect())
        })
    }

    /// Everything on the board.
    pub fn overview(&self, selection: &Selection) -> Result<Overview> {
        self.read(|connection| {
            let mut overview = Overview {
                board: BoardInfo { name: self.name.clone(), conversation: None, archived: false },
                boards: conversations::all(connection)?,
                ..Overview::default()
            };
            let Some(current) = conversations::find(connection, &self.name)? else { return Ok(overview) };
            overview.board = current.info;
            overview.tasks = task::list(connection, self.store(), current.board, Detail::Brief)?;
            let selected = selection.task.filter(|id| overview.tasks.iter().any(|task| task.id == *id));
            overview.task = selected.map(|id| task::load(connection, self.store(), id)).transpose()?;
            overview.conversations = conversations::history(connection, current.board)?;
            let conversation = match selection.conversation {
                Some(number) => overview.conversation(number)?.row,
                None => current.conversation,
            };
            overview.members = members::list(connection, conversation)?;
            overview.records = members::records(connection, conversation, selection.member.as_deref().map(str::trim))?;
            overview.requests = requests::list(connection, conversation)?;
            overview.notice_dead_runner();
            Ok(overview)
        })
    }
}

impl Overview {
    /// The member of this name.
    pub fn member(&self, name: &str) -> Result<&Member> {
        let found = self.members.iter().find(|member| member.name.eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| members::not_found(name))
    }

    fn conversation(&self, number: usize) -> Result<&Conversation> {
        self.conversations.iter().find(|conversation| conversation.number == number).ok_or_else(|| {
            let action = format!("Give a number from 1 to {}.", self.conversations.len());
            Error::refused(Code::NotFound, format!("This board has no conversation {number}."), action)
        })
    }

    /// Marks the runner as stale if none of its tasks is running. That shows a crash without a wait of two minutes.
    fn notice_dead_runner(&mut self) {
        let is_alive = self.tasks.iter().any(|task| task.state == State::Running);
        for runner in self.members.iter_mut().filter(|member| member.source == Source::Observed) {
            runner.stale |= runner.state == MemberState::Running && !is_alive;
        }
    }
}
