//! Changes several files, all or none, even if the process is killed. It follows no link.
//!
//! A [`Change`] says what a file holds now and what it is to hold. A [`Writer`] records the changes
//! in a journal, writes each new text beside its file, and then renames them all into place, so no
//! file is ever missing or half written. If the process dies, [`recover`] or the next writer undoes
//! what the journal names, or finishes it if every file was in place.

mod change;
mod error;
mod folder;
mod journal;
mod owner;
#[cfg(test)]
mod tests;
mod writer;

pub use change::{Change, read};
pub use error::{Error, Problem, Result};
pub use writer::{Writer, Written, recover};
