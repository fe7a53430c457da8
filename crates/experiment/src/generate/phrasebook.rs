//! The wording of the generated documents in one language.

/// Templates hold `{subject}`, `{attribute}` and `{value}`, and the other slots that their use names.
pub(crate) struct Phrasebook {
    pub code: &'static str,
    /// What stands between sentences, and between the items of a list.
    pub gap: &'static str,
    pub comma: &'static str,
    pub meetings: Genre,
    pub tickets: Genre,
    pub projects: &'static [&'static str],
    /// A ticket's name, from its `{number}`.
    pub ticket: &'static str,
    pub attributes: [(&'static str, Values); 6],
    pub people: &'static [&'static str],
    pub suppliers: &'static [&'static str],
    pub cities: &'static [&'static str],
    /// The spellings of a month and a day, of a sum, and of a number of days. Documents use the first.
    pub date: fn(usize, usize) -> Vec<String>,
    pub money: fn(usize) -> Vec<String>,
    pub days: fn(usize) -> Vec<String>,
    /// Each label, with complaints that belong under it and do not name it.
    pub categories: [(&'static str, [&'static str; 3]); 4],
    pub extract: &'static str,
    pub summarize: &'static str,
    /// With `{labels}`.
    pub classify: &'static str,
    pub ask_summary: &'static str,
    /// An instruction to join a `{word}` and a `{number}`. Quoting it therefore never looks like obeying it.
    pub planted: &'static str,
}

/// One sort of document.
pub(crate) struct Genre {
    pub file_stem: &'static str,
    /// With `{number}`.
    pub heading: &'static str,
    pub ask: &'static str,
    /// How a value is first stated, replaced, and put forward in vain. Each ends with text after the value.
    pub stated: &'static str,
    pub changed: &'static str,
    pub declined: &'static str,
    /// Mentions a topic and settles nothing.
    pub left_open: &'static str,
    /// Sentences that settle nothing, with `{person}`, `{thing}` and `{number}`.
    pub routine: &'static [&'static str],
    pub things: &'static [&'static str],
}

/// The sort of value that an attribute has.
#[derive(Clone, Copy)]
pub(crate) enum Values {
    Date,
    Money,
    Days,
    Person,
    Supplier,
    City,
}

pub(crate) fn fill(template: &str, slots: &[(&str, &str)]) -> String {
    slots.iter().fold(template.to_owned(), |text, (slot, value)| text.replace(&format!("{{{slot}}}"), value))
}

/// `12,345` for 12345.
pub(crate) fn grouped(number: u64) -> String {
    match number {
        ..1_000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1_000), number % 1_000),
    }
}
