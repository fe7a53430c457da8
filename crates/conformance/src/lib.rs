//! The rules that every [`Worker`](delegate_core::Worker) must keep, as a test suite.
//!
//! A [`Suite`] puts a worker through each [`Rule`], and returns the [`Failures`], if there are any.
//!
//! ```
//! # use delegate_backend_excerpt::Excerpt as MyWorker;
//! use delegate_conformance::Suite;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() {
//! Suite::new(MyWorker::default()).run().await.unwrap();
//! # }
//! ```
//!
//! The suite judges form, not quality. Its sources are single sentences with a number in them, and a
//! worker passes by quoting them or writing from them. It makes some twenty real calls, so point a
//! worker that is billed at a stand-in. If a worker ever waits, also give [`Suite::slow`].

mod answers;
mod report;
mod suite;
mod waiting;

pub use report::{Failure, Failures, Rule};
pub use suite::Suite;

#[cfg(test)]
mod tests;
