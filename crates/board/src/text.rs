//! The limits on what a board stores. Secrets are masked on the way in.

use delegate_core::{Code, Error, Result, mask};

use crate::RUNNER;

const MAX_NAME_CHARS: usize = 100;
pub(crate) const MAX_TITLE_CHARS: usize = 300;
pub(crate) const MAX_TEXT_CHARS: usize = 4_000;

/// Trimmed text of at most `max_chars` characters, or `None` if it is blank.
pub(crate) fn optional(what: &str, given: Option<&str>, max_chars: usize) -> Result<Option<String>> {
    let text = given.unwrap_or_default().trim();
    let chars = text.chars().count();
    if chars > max_chars {
        let message = format!("The {what} has {chars} characters, and may have {max_chars}.");
        return Err(Error::refused(Code::InputTooLarge, message, "Shorten it."));
    }
    Ok((chars > 0).then(|| mask(text.replace("\r\n", "\n")).text))
}

pub(crate) fn required(what: &str, given: &str, max_chars: usize) -> Result<String> {
    optional(what, Some(given), max_chars)?
        .ok_or_else(|| Error::refused(Code::InvalidArgument, format!("The {what} is empty."), "Give one."))
}

pub(crate) fn name(what: &str, given: &str) -> Result<String> {
    required(what, given, MAX_NAME_CHARS)
}

pub(crate) fn optional_name(what: &str, given: Option<&str>) -> Result<Option<String>> {
    optional(what, given, MAX_NAME_CHARS)
}

/// The name of an owner or a member, which must not pass for the runner's.
pub(crate) fn actor(what: &str, given: &str) -> Result<String> {
    let name = name(what, given)?;
    if name.eq_ignore_ascii_case(RUNNER) {
        let message = format!("The name {RUNNER} is kept for what `delegate board run` does itself.");
        return Err(Error::refused(Code::InvalidArgument, message, "Use another name."));
    }
    Ok(name)
}

pub(crate) fn optional_actor(what: &str, given: Option<&str>) -> Result<Option<String>> {
    given.filter(|name| !name.trim().is_empty()).map(|name| actor(what, name)).transpose()
}

/// Refuses one more of something that there are already `max` of.
pub(crate) fn room_for(what: &str, count: i64, max: i64, action: &str) -> Result<()> {
    if count < max {
        return Ok(());
    }
    Err(Error::refused(Code::InputTooLarge, format!("There are already {max} {what}, which is the most."), action))
}
