//! The error codes that only agent tasks give.

use delegate_core::Code;

/// The user has not granted this access to agent tasks in the folder.
pub const ACCESS_NOT_GRANTED: Code = Code::named("access_not_granted");
/// As many agent tasks are running as `concurrency` allows.
pub const TOO_MANY_TASKS: Code = Code::named("too_many_tasks");
/// A task used all the model requests that it was allowed.
pub const TURN_LIMIT: Code = Code::named("turn_limit");
/// The result has no patch that is waiting to be applied.
pub const NO_PATCH: Code = Code::named("no_patch");
