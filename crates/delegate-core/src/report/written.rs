//! The reply for new text, which the lead should save and not read.

use super::outcome::heading;
use super::{Saving, take_fitting, warnings};
use crate::Outcome;
use crate::display::{counted, one_line, shortened, with_margin};

/// The most that a reply spends on a translation or a rewrite, beside the command that saves it.
const SUMMARY_BYTES: usize = 1_100;

/// A text this short costs less to show than to fetch.
const SHORT_TEXT_BYTES: usize = 2_000;

const FIRST_LINES: usize = 4;

/// A result with this note has no problems only because nothing looked for them.
pub(crate) const UNCHECKED_NOTE: &str = "Release 0.1.0 made this result, and checked only its length.";

/// How a note starts that names files whose structure we cannot read.
pub const UNPARSED_NOTE: &str = "Sent as prose, with no check of structure or code: ";

/// How a task went, without its answer, in about `limit` bytes.
pub fn brief(outcome: &Outcome, limit: usize) -> String {
    let heading = heading(outcome).replace(":\n", ".\n") + &super::searched::line(outcome);
    let checks = match outcome.problems.len() {
        _ if !outcome.kind.is_transforming() => String::new(),
        0 if outcome.notes.iter().any(|note| note == UNCHECKED_NOTE) => String::new(),
        0 if outcome.unread.is_empty() && outcome.notes.iter().any(|note| note.starts_with(UNPARSED_NOTE)) => {
            "Checks passed: placeholders and figures.\n".to_owned()
        }
        0 if outcome.unread.is_empty() => {
            "Checks passed: structure, code, links, placeholders and figures.\n".to_owned()
        }
        0 => "Unread lines keep the source's text. The rest passed its checks.\n".to_owned(),
        count => format!("Checks found {}.\n", counted(count, "problem")),
    };
    let short = warnings(outcome).map(|line| format!("{}\n", shortened(line.trim_end(), 240)));
    let (shown, taken) = take_fitting(short, limit.saturating_sub(heading.len() + checks.len() + 50));
    let more = match warnings(outcome).count() - taken {
        0 => String::new(),
        hidden => format!("The stored result has {} more.\n", counted(hidden, "warning")),
    };
    [heading, checks, shown, more].concat()
}

/// Sizes, the checks' outcome, a few lines and the command. `None` if the whole text is the better reply.
pub(super) fn summary(outcome: &Outcome, limit: usize, saving: Option<Saving>) -> Option<String> {
    let id = outcome.id.as_ref().filter(|_| !outcome.kind.is_reading() && limit != super::WHOLE)?;
    let command = saving?(id);
    let save = format!("Save it, with a file or folder for PATH: {}\n", one_line(&command));
    let room = limit.checked_sub(save.len()).filter(|room| *room >= 300)?;

    let shows_all = if outcome.kind.is_transforming() { SHORT_TEXT_BYTES.min(room) } else { room };
    if outcome.answer.len() <= shows_all {
        let whole = super::outcome(outcome, super::WHOLE, None);
        if whole.len() <= shows_all {
            return Some(whole + &save);
        }
    }
    let room = room.min(SUMMARY_BYTES);
    let texts: Vec<_> = outcome.outputs.iter().map(|output| &output.text).collect();
    let texts = if texts.is_empty() { vec![&outcome.answer] } else { texts };
    let bytes: usize = texts.iter().map(|text| text.len()).sum();
    let sizes = format!("{}, {}, starting:\n", counted(texts.len(), "file"), counted(bytes, "byte"));
    let lines: Vec<_> = texts[0].lines().filter(|line| !line.trim().is_empty()).take(FIRST_LINES).collect();
    let sample = with_margin("> ", &shortened(&lines.join("\n"), room / 5));
    let told = brief(outcome, room.saturating_sub(sizes.len() + sample.len()));
    Some([told, sizes, sample, save].concat()).filter(|reply| reply.len() <= limit)
}
