//! Finds a quote in its source, and widens it to whole sentences.

pub(crate) mod cues;
mod fold;
mod matching;
mod widen;

pub use fold::folded;
pub use matching::{Form, Forms, Haystack, MANY_NEEDLES, Needle, NeedleSet, Starts, View};
pub use widen::widen;
