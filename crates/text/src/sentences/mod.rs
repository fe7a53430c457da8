//! Where sentences start and end. [`split`] and [`widen`] follow the same rules.

mod rules;
mod split;
mod widen;

pub use rules::{STOPS, has_negation};
pub use split::{Sentence, Start, split};
pub use widen::widen;
