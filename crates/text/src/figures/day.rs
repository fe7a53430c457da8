//! The day that a table's cell names.

use super::calendar;
use super::text::Text;
use super::value::Value;

/// Each year, month and day that the start of `cell` may mean, and the rest of the cell.
pub(crate) fn days_at_start(cell: &str) -> (Vec<(u32, u32, u32)>, &str) {
    let text = Text::new(cell);
    let Some(date) = calendar::date(&text, 0) else { return (Vec::new(), cell) };
    let mut days = Vec::new();
    for reading in &date.readings {
        if let Value::Date(year @ 1.., month, day @ 1..) = *reading
            && !days.contains(&(year, month, day))
        {
            days.push((year, month, day));
        }
    }
    (days, &cell[text.bytes(&date.range).end..])
}
