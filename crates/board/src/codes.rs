//! The error codes that only the board gives.

use delegate_core::Code;

/// A write names a revision that is no longer the current one.
pub const STALE_REVISION: Code = Code::named("stale_revision");
/// A task waits for another that is not done.
pub const DEPENDENCY_UNFINISHED: Code = Code::named("dependency_unfinished");
/// A task would depend on itself, or a member be its own ancestor.
pub const CYCLE: Code = Code::named("cycle");
