//! Markdown's code fences and headings, a line at a time.
//!
//! A parser would need a whole valid page. These also serve plain text, comments in code, and a range of a file.

/// Follows the fenced code blocks of a text.
pub struct Fences<'a> {
    is_markdown: bool,
    /// The marks that opened the block which has not ended yet.
    open: Option<&'a str>,
}

impl<'a> Fences<'a> {
    /// In a text that is not Markdown only backticks count, since a line of tildes underlines a heading there.
    pub fn new(is_markdown: bool) -> Self {
        Self { is_markdown, open: None }
    }

    /// Takes the next line, and says whether it is a fence or stands between two.
    pub fn is_code(&mut self, line: &'a str) -> bool {
        let was_open = self.is_open();
        self.open = match self.open {
            Some(open) => (!line.trim_start().starts_with(open)).then_some(open),
            None => fence(line).filter(|marks| self.is_markdown || marks.starts_with('`')),
        };
        was_open || self.is_open()
    }

    /// Whether a block has started and not ended.
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }
}

/// The backticks or tildes of a line that is a fence.
pub fn fence(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (marks, language) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (marks.len() >= 3 && !language.contains('`')).then_some(marks)
}

/// The level and the words of `## Title`.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    // Chinese headings are often typed without the space.
    let is_set_apart = title.starts_with(|c: char| c == ' ' || !c.is_ascii());
    (is_set_apart && (1..=6).contains(&level)).then(|| (level, title.trim_start()))
}

/// The mark of a line such as `=====`, which makes a heading of the line above it.
pub fn underline(line: &str) -> Option<u8> {
    let mark = *line.as_bytes().first().filter(|mark| b"=-~^*".contains(mark))?;
    let line = line.trim_end();
    (line.len() >= 3 && line.bytes().all(|byte| byte == mark)).then_some(mark)
}
