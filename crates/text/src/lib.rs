//! What `delegate` knows about text. This crate works on strings: it opens no file, and knows nothing of tasks.
//!
//! - [`FileType`] says what a file holds, judged by its name.
//! - [`sentences`], [`outline`] and [`table`] find the structure of a text, and [`cut`] divides a long one.
//! - [`quotes`] finds a quote in its source, with or without the source's [`markup`].
//! - [`figures`] compares numbers, dates and times by what they mean, and [`arithmetic`] works out a formula.
//! - [`changes`] finds what differs between two texts.
//! - [`display`] keeps untrusted text inert.

pub mod arithmetic;
pub mod changes;
pub mod colours;
pub mod cut;
pub mod display;
pub mod figures;
mod file_type;
pub mod markdown;
pub mod markup;
pub mod outline;
mod place;
pub mod quotes;
pub mod sentences;
pub mod table;

pub use file_type::{FileType, has_extension};
pub use place::{Place, Span, place};

/// Whether `c` is Chinese, Japanese or Korean, in which spaces do not set words apart.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{3096}' | '\u{30A1}'..='\u{30FA}' | 'ー' | '\u{3400}'..='\u{4DBF}'
        | '\u{4E00}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7A3}' | '\u{20000}'..='\u{2FA1D}')
}
