//! Formulas, typed cells and comparisons.

use delegate_text::arithmetic::work_out;
use delegate_text::changes::Words;
use delegate_text::table::{Data, Typed};

/// Every number is finite, a table has the rows that it counts, and the changes between two texts stand in order in both.
pub(crate) fn computing(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    assert!(text.lines().filter_map(|line| work_out(line).ok()).all(|worked| worked.value.is_finite()));

    if let Ok(data) = Data::of_text("a.csv", &text, 1..=usize::MAX) {
        let mut rows = 0;
        data.each_row(|_, cells| {
            rows += 1;
            let mut typed = data.columns.iter().zip(cells).map(|(column, cell)| column.read(cell));
            assert!(typed.all(|cell| !matches!(cell, Typed::Number(number) if !number.is_finite())));
        });
        assert_eq!(rows, data.row_count);
    }

    let (old, new) = text.split_at(text.floor_char_boundary(text.len() / 2));
    for name in ["a.md", "a.py"] {
        assert_eq!(Words::of(name, old).changes_to(&Words::of(name, old)), []);
        let changes = Words::of(name, old).changes_to(&Words::of(name, new));
        assert!(changes.is_sorted_by_key(|change| change.old.end));
        assert!(changes.iter().all(|change| old.get(change.old.clone()).and(new.get(change.new.clone())).is_some()));
    }
}
