//! What we worked out, ran or compared for a reply.

use super::take_fitting;
use crate::Computed;
use crate::display::{counted, one_line, shortened};

const QUERY_BYTES: usize = 1_000;

/// What the line takes that counts the rows with no room.
const CUT_BYTES: usize = 60;

/// All of it that fits in `room` bytes. The latest gets its room first, since the answer most likely rests on it.
pub(super) fn all(computed: &[Computed], mut room: usize) -> String {
    let mut texts = Vec::new();
    for (earlier, own) in computed.iter().enumerate().rev() {
        let share = if earlier == 0 { room } else { room - room / 3 };
        let text = one(own, share);
        room -= text.len();
        texts.push(text);
    }
    texts.into_iter().rev().collect()
}

fn one(computed: &Computed, room: usize) -> String {
    let count = computed.row_count();
    let title = match computed {
        Computed { formula: Some(formula), value, .. } => format!("Computed by us: {formula} = {value}"),
        Computed { diff: Some([old, new]), .. } => {
            format!("Compared by us: {} from {old} to {new}.", counted(count, "difference"))
        }
        Computed { sql, over, .. } => {
            let over = Vec::from_iter(over.iter().map(|(table, rows)| format!("{} of {table}", counted(*rows, "row"))));
            let sql = Vec::from_iter(sql.iter().flat_map(|sql| sql.lines().map(str::trim))).join(" ");
            format!(
                "Run by us over {}, giving {}: {}",
                over.join(" and "),
                counted(count, "row"),
                shortened(&sql, QUERY_BYTES)
            )
        }
    };
    let notes = computed.notes.iter().map(|note| format!("Note: {}\n", one_line(note)));
    let heading = format!("{}\n{}", one_line(&title), String::from_iter(notes));
    let Some(room) = room.checked_sub(heading.len() + CUT_BYTES) else { return String::new() };
    // Rows are indented, so that no cell can start like a line of ours.
    let (table, lines) = take_fitting(computed.lines().filter(|_| count > 0).map(|line| format!("  {line}\n")), room);
    let hidden = count - lines.saturating_sub(1);
    heading + &table + &if hidden > 0 { format!("  … and {hidden} more.\n") } else { String::new() }
}
