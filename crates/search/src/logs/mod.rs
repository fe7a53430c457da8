//! Folds a log, or a command's output, into patterns with exact counts.
//!
//! A pattern is what lines have in common once their values are set aside. A [`Folder`] takes lines
//! one at a time, in bounded memory, and gives a [`Digest`].
//!
//! ```
//! use delegate_search::logs::Folder;
//!
//! let mut folder = Folder::default();
//! for line in ["Refused 10.0.0.7 after 3 tries", "Started", "Refused 10.0.0.7 after 5 tries"] {
//!     folder.push(line);
//! }
//! let digest = folder.finish();
//! assert_eq!(digest.patterns[0].text, "Refused 10.0.0.7 after <*> tries");
//! assert_eq!(digest.patterns[0].count, 2);
//! ```
//!
//! Each line loses its header (`header`) and is cut into words and values (`tokens`). Lines with the
//! same words have one shape (`shape`). Where many shapes differ in one word, that word is a value
//! too (`rules`). A line like an earlier one skips those steps (`stencil`).
//! Beside that, `blocks` keeps stack traces and failed tests together, and `ending` weighs the last lines of a
//! failed run.

mod blocks;
mod detect;
mod digest;
mod ending;
mod fold;
mod header;
mod outline;
mod rank;
mod rules;
mod severity;
mod shape;
mod stated;
mod stencil;
mod tally;
#[cfg(test)]
mod tests;
mod tokens;
mod watch;

pub use blocks::Block;
pub use detect::{is_history, is_log, is_log_name, may_be_log};
pub use digest::{Digest, Field, Levels, Line, Pattern};
pub use ending::LastLine;
pub use fold::Folder;
pub use rank::Finding;
pub use severity::Severity;
pub use tally::Counted;
pub use watch::{Matches, Watch};

/// A hasher with a fixed seed, so that one log always gives one digest.
type Hasher = foldhash::fast::FixedState;

#[inline]
fn hash_of(bytes: &[u8]) -> u64 {
    use std::hash::{BuildHasher, Hasher as _};
    let mut hasher = Hasher::default().build_hasher();
    hasher.write(bytes);
    hasher.finish()
}

/// Adds one hash to the hash of a sequence.
#[inline]
fn chain(sequence: u64, next: u64) -> u64 {
    let product = u128::from(sequence ^ next ^ 0x243F_6A88_85A3_08D3) * 0x9E37_79B9_7F4A_7C15;
    (product as u64) ^ ((product >> 64) as u64)
}
