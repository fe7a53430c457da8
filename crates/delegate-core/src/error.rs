//! Refusals and failures: a stable code, the cause, and the next step.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize};

use crate::Usage;

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a task was refused or failed. The snake-case names are stable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// The risk is not `low`.
    RiskTooHigh,
    /// The instruction is empty or too long.
    InvalidInstruction,
    /// An argument is malformed or does not go with the others.
    InvalidArgument,
    /// The worker does not serve this kind of task.
    UnsupportedKind,
    /// The task needs more calls than today's limit leaves.
    BudgetExhausted,
    /// A [`Policy`](crate::Policy) of the embedding program refused.
    PolicyRefused,
    /// There is no text to work on.
    NoSources,
    /// A path lies outside every allowed root.
    PathNotAllowed,
    /// A path holds credentials or private settings.
    ProtectedPath,
    /// A folder is too broad to be a root.
    RootTooBroad,
    /// A file, a folder or a result does not exist.
    NotFound,
    /// A path is a pipe, a device or a socket.
    NotAFile,
    /// The system would not let a file be read.
    Unreadable,
    /// A file is not text.
    Binary,
    /// A file is not valid in its encoding.
    Undecodable,
    /// A document needs a password.
    Encrypted,
    /// A document is not what its name says, or is broken.
    Damaged,
    /// A document is in a format that no reader takes.
    UnsupportedFormat,
    /// A page is only a picture.
    NoTextLayer,
    /// A large picture stands among text, and was not read.
    Picture,
    /// A workbook's sheet is hidden, and was not read.
    HiddenSheet,
    /// A slide is hidden, and was not read.
    HiddenSlide,
    /// The sources pass a limit.
    InputTooLarge,
    /// A source is no longer what a result was made from.
    SourceChanged,
    /// The state or the owner of something rules the change out.
    Conflict,
    /// The change is made only once it is confirmed.
    ConfirmationRequired,

    /// The worker's program or library is not there.
    WorkerNotFound,
    /// The worker has no valid login or key.
    LoginRequired,
    /// The service asked for fewer requests.
    RateLimited,
    /// The account has no credit left.
    QuotaExhausted,
    /// The service does not know the model.
    ModelNotFound,
    /// The service could not be reached, or the connection broke.
    Network,
    /// The service reported a fault of its own.
    ServiceError,
    /// The model could not take in the whole part.
    ContextTooSmall,
    /// The reply stopped before its end.
    ReplyCut,
    /// A content filter stopped the reply.
    ReplyFiltered,
    /// The reply was empty.
    EmptyReply,
    /// The reply was not in the form asked for.
    MalformedReply,
    /// The reply passed the size limit.
    ReplyTooLarge,
    /// The worker crashed, or failed in a way that has no other code.
    WorkerFailed,
    /// One call took longer than `timeout_seconds`.
    Timeout,
    /// The whole task reached its deadline.
    DeadlineExceeded,
    /// The caller stopped the task.
    Cancelled,
    /// The answer had no quote that is in the sources, even after a repair request.
    NoVerifiedEvidence,

    /// The settings cannot be used.
    InvalidSettings,
    /// The store cannot be opened or written.
    StoreUnavailable,
    /// The store is damaged.
    StoreDamaged,
    /// The store was written by a newer version.
    StoreTooNew,
    /// Reading or writing something else failed.
    Io,

    /// A code that another crate owns. See [`Code::named`].
    #[serde(untagged)]
    Other(CodeName),
}

impl Code {
    /// A code for another crate to keep as a constant, which can stand in a pattern.
    pub const fn named(snake_case: &'static str) -> Self {
        Self::Other(CodeName(snake_case))
    }
}

/// The name of a code that another crate owns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(transparent)]
pub struct CodeName(&'static str);

impl<'de> Deserialize<'de> for CodeName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A code is `Copy`, so each name that is read back is kept, once, for the life of the process.
        static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        let name = String::deserialize(deserializer)?;
        if name.len() > 40 || !name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') {
            return Err(serde::de::Error::custom("this is not the name of a code"));
        }
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = names.get(name.as_str()).copied().unwrap_or_else(|| name.leak());
        names.insert(kept);
        Ok(Self(kept))
    }
}

/// What would mend an error, as data. A front end words it as its own flag, command or button.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hint {
    /// The user could allow this folder.
    AllowFolder {
        /// The root that would lift the refusal.
        folder: PathBuf,
        /// Whether the refused path is known to exist, so that it is worth asking a person.
        is_worth_asking: bool,
    },
    /// Another state folder would do.
    OtherStateFolder,
    /// Another settings file would do.
    OtherSettingsFile,
    /// A list of the settings would help.
    ListSettings,
    /// The task could name its files' encoding.
    NameEncoding,
    /// The result can be had with its masks left in.
    KeepMasks,
    /// A worker with a model could do the task.
    ChooseModel,
}

impl Code {
    /// Whether every further call to the same worker would fail too, until the user mends something.
    pub fn halts_work(self) -> bool {
        use Code::*;
        matches!(self, LoginRequired | QuotaExhausted | ModelNotFound | WorkerNotFound | InvalidSettings)
    }
}

/// Whether a task was turned down or went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorStatus {
    /// Turned down before anything was sent.
    Refused,
    /// Something went wrong.
    Failed,
}

/// A refusal or a failure. It never holds a worker's raw output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Error {
    /// Refused or failed.
    pub status: ErrorStatus,
    /// The reason, for programs.
    pub code: Code,
    /// The cause, in a sentence.
    pub message: String,
    /// The next step, in words that suit any front end.
    pub action: String,
    /// Whether a model request went out. `None` is unknown.
    pub request_sent: Option<bool>,
    /// What would mend it, for a front end to word.
    #[serde(skip)]
    pub hint: Option<Box<Hint>>,
    #[serde(skip)]
    cause: Cause,
}

impl Error {
    /// A refusal. Nothing was sent.
    pub fn refused(code: Code, message: impl Into<String>, action: impl Into<String>) -> Self {
        Self { status: ErrorStatus::Refused, ..Self::failed(code, message, action) }
    }

    /// A failure before anything was sent.
    pub fn failed(code: Code, message: impl Into<String>, action: impl Into<String>) -> Self {
        Self {
            status: ErrorStatus::Failed,
            code,
            message: message.into(),
            action: action.into(),
            request_sent: Some(false),
            hint: None,
            cause: Cause(None),
        }
    }

    /// Says whether a model request went out. `None` is unknown.
    #[must_use]
    pub fn sent(mut self, request_sent: Option<bool>) -> Self {
        self.request_sent = request_sent;
        self
    }

    /// Says what would mend it.
    #[must_use]
    pub fn hint(mut self, hint: Hint) -> Self {
        self.hint = Some(Box::new(hint));
        self
    }

    /// Keeps the error beneath this one, for [`source`](std::error::Error::source).
    #[must_use]
    pub fn caused_by(mut self, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.cause = Cause(Some(Arc::new(Box::new(cause))));
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}): {} {}", self.status, self.code, self.message, self.action)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&***self.cause.0.as_ref()?)
    }
}

/// Errors are equal whatever caused them, as one that was stored has no cause.
#[derive(Clone, Debug, Default)]
struct Cause(Option<Arc<Box<dyn std::error::Error + Send + Sync>>>);

impl PartialEq for Cause {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Cause {}

/// The next step when nothing mends a refusal.
/// The action for a failure that no setting would mend.
pub const DO_IT_YOURSELF: &str = "Do the work yourself.";

/// Why one worker call gave no draft.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{code}: {message}")]
#[non_exhaustive]
pub struct WorkerError {
    /// The reason, for programs.
    pub code: Code,
    /// The cause, in the backend's own words. Never the model's output.
    pub message: String,
    /// The next step, if the backend knows a better one than doing the work oneself.
    pub action: Option<String>,
    /// Whether a model request went out. `Some(false)` hands the call back to the budget.
    pub request_sent: Option<bool>,
    /// Whether the service turned the request away before any model saw it. That spends no budget either.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unbilled: bool,
    /// Set if the same request may be sent again: the wait that the service asked for, or else zero.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<Duration>,
    /// What the failed call used, where that is known.
    #[serde(default)]
    pub usage: Box<Usage>,
}

impl WorkerError {
    /// An error of which it is unknown whether a request went out.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            action: None,
            request_sent: None,
            is_unbilled: false,
            retry_after: None,
            usage: Box::default(),
        }
    }

    /// Sets the next step.
    #[must_use]
    pub fn action(mut self, action: impl Into<String>) -> Self {
        self.action = Some(action.into());
        self
    }

    /// Says whether a model request went out.
    #[must_use]
    pub fn sent(mut self, request_sent: bool) -> Self {
        self.request_sent = Some(request_sent);
        self
    }

    /// Says that the request went out, and was turned away before any model saw it.
    #[must_use]
    pub fn unbilled(mut self) -> Self {
        self.is_unbilled = true;
        self.sent(true)
    }

    /// Says that the service had no room for the request and billed nothing. The pipeline sends it
    /// again, no sooner than after `wait`, and makes fewer calls at once.
    #[must_use]
    pub fn busy(mut self, wait: Option<Duration>) -> Self {
        self.retry_after = Some(wait.unwrap_or_default());
        self.unbilled()
    }

    /// Says what the failed call used.
    #[must_use]
    pub fn usage(mut self, usage: Usage) -> Self {
        *self.usage = usage;
        self
    }

    /// The refusal of a task whose worker is not ready. Mending that is the user's business, not the lead's.
    pub fn into_refusal(self) -> Error {
        let action = self.action.map(|mend| format!("Do the work yourself, or tell the user: {mend}"));
        Error::refused(self.code, self.message, action.unwrap_or_else(|| DO_IT_YOURSELF.to_owned()))
    }
}

impl From<WorkerError> for Error {
    fn from(error: WorkerError) -> Self {
        let action = error.action.unwrap_or_else(|| DO_IT_YOURSELF.to_owned());
        Self::failed(error.code, error.message, action).sent(error.request_sent)
    }
}
