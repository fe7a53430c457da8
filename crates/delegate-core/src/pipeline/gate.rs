//! The checks that read no file.

use serde::Serialize;

use crate::error::DO_IT_YOURSELF;
use crate::store::Budget;
use crate::task::MAX_INSTRUCTION_CHARS;
use crate::{Code, Delegate, Error, Kind, Passage, Result, Risk, Task, WorkerError, off_runtime, search, ways};

/// The finding that a task would be routed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "status", rename = "ready")]
#[non_exhaustive]
pub struct Plan {
    /// The worker that would get it.
    pub worker: String,
    /// The model that would be asked.
    pub model: Option<String>,
    /// Today's calls against the limit.
    pub budget: Budget,
}

impl Task {
    /// Refuses a task that no worker would be given, whatever the settings.
    pub fn check(&self) -> Result<()> {
        if self.risk != Risk::Low {
            let message = format!("Only low-risk work is delegated, and this is marked {}.", self.risk);
            return Err(Error::refused(Code::RiskTooHigh, message, DO_IT_YOURSELF));
        }
        let chars = self.instruction.trim().chars().count();
        if !(1..=MAX_INSTRUCTION_CHARS).contains(&chars) {
            return Err(Error::refused(
                Code::InvalidInstruction,
                format!("The instruction has {chars} characters, and must have 1 to {MAX_INSTRUCTION_CHARS}."),
                "Say briefly what to do and give the material as files or text, or do the work yourself.",
            ));
        }
        search::when::check(self)?;
        ways::check(self)
    }
}

impl Delegate {
    /// Says whether a task would be routed, without reading a file or sending anything.
    pub async fn plan(&self, task: &Task) -> Result<Plan> {
        self.gate(task).await?;
        let delegate = self.clone();
        off_runtime(move |_| delegate.plan_for(u64::from(delegate.profile().spends_budget))).await
    }

    pub(super) fn plan_for(&self, calls: u64) -> Result<Plan> {
        let budget = self.store().budget(self.settings().daily_call_limit)?;
        budget.require(calls)?;
        Ok(Plan { worker: self.profile().name.clone(), model: self.profile().model.clone(), budget })
    }

    pub(super) async fn gate(&self, task: &Task) -> Result<()> {
        task.check()?;
        self.check_served(task)?;
        self.crew()[0].worker.check().await.map_err(WorkerError::into_refusal)?;
        self.screen_task(task)
    }

    /// Has the policies judge a task, for work that reaches a worker by another way than [`run`](Self::run).
    pub fn screen_task(&self, task: &Task) -> Result<()> {
        Ok(self.plugins().policies.iter().try_for_each(|policy| policy.before_reading(task))?)
    }

    /// Has the policies judge text before it is sent.
    pub fn screen_sources(&self, task: &Task, sources: &[Passage]) -> Result<()> {
        Ok(self.plugins().policies.iter().try_for_each(|policy| policy.before_sending(task, sources))?)
    }

    /// Whether there is a policy, so that loading text only to screen it can be skipped.
    pub fn has_policies(&self) -> bool {
        !self.plugins().policies.is_empty()
    }

    fn check_served(&self, task: &Task) -> Result<()> {
        let wants_items = task.item_schema().is_some() || !task.labels.is_empty();
        let profile = self.profile();
        let name = &profile.name;
        let message = if !profile.kinds.contains(&task.kind) {
            let served: Vec<_> = profile.kinds.iter().copied().map(Kind::as_str).collect();
            format!("The {name} worker does not serve {}, only {}.", task.kind, served.join(", "))
        } else if profile.excerpts_only && task.each().is_some() {
            format!("The {name} worker only picks passages, and cannot judge each match or file.")
        } else if profile.excerpts_only && wants_items {
            format!("The {name} worker only picks passages, and cannot fill a schema.")
        } else {
            return Ok(());
        };
        Err(Error::refused(
            Code::UnsupportedKind,
            message,
            "Do the work yourself, or ask the user to set up a model worker.",
        )
        .hint(crate::Hint::ChooseModel))
    }
}
