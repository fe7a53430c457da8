//! A way of working: the function that takes a task from its sources to its result.

use async_trait::async_trait;

use crate::{Context, Outcome, Result, Task};

/// How one sort of task is done. It reads sources and asks workers through a [`Context`], as often as it needs to.
///
/// Add one with [`Builder::way`](crate::Builder::way). `examples/custom_way.rs` is a whole one.
#[async_trait]
pub trait Way: Send + Sync {
    /// Whether this way does the task. A task goes to the first way that takes it.
    fn takes(&self, task: &Task) -> bool;

    /// Whether it searches sources that are too large to read, even if the task gives no phrases.
    /// Otherwise a task with more than `max_files` files is refused as soon as they are counted.
    fn may_search(&self, _task: &Task) -> bool {
        false
    }

    /// Does the task, starting its result with [`Context::outcome`].
    ///
    /// The future is polled on threads that may block, so it can read files and compute at length.
    async fn run(&self, cx: &mut Context) -> Result<Outcome>;
}
