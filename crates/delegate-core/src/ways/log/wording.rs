//! What was counted, in words and as a result's patterns.

use std::fmt::Write;

use delegate_search::logs::{self, Block, Counted, Field, Line, Matches};

use super::fold::Folded;
use crate::display::{counted, shortened};
use crate::{Evidence, Pattern, PatternValue, Span, place};

/// How much is said of one pattern.
#[derive(Clone, Copy)]
pub(super) struct Detail {
    pub pattern_bytes: usize,
    pub fields: usize,
    pub values: usize,
}

impl Folded {
    /// The size of the logs, and where their trouble comes from.
    pub fn overview(&self) -> Vec<String> {
        let (lines, patterns) = (counted(self.digest.lines, "line"), counted(self.digest.patterns.len(), "pattern"));
        let mut overview = vec![format!("{lines} in {patterns}")];
        match self.digest.levels {
            Some(levels) => {
                let (failures, warnings) = (counted(levels.failures, "failure"), counted(levels.warnings, "warning"));
                let _ = write!(overview[0], "; by their own level or status, {failures} and {warnings}.");
                overview.extend(self.origins_of_trouble());
            }
            None => overview[0].push_str(". Most state no level, so failures have no total."),
        }
        if self.digest.unfolded > 0 {
            overview.push(format!("{} too varied to fold.", counted(self.digest.unfolded, "further line")));
        }
        overview
    }

    fn origins_of_trouble(&self) -> Vec<String> {
        let mut origins = Vec::new();
        if self.logs.len() > 1 {
            let mut logs: Vec<_> = self.logs.iter().collect();
            logs.sort_by_key(|log| std::cmp::Reverse(log.troubled));
            let worst = logs.iter().take(4).map(|log| format!("{} ×{}", log.name, log.troubled));
            origins.push(format!("Those lines by log, of {}: {}.", logs.len(), worst.collect::<Vec<_>>().join(", ")));
        }
        if !self.digest.addresses.is_empty() {
            origins.push(format!("Those lines by address: {}.", list(&self.digest.addresses)));
        }
        origins
    }

    /// A pattern's count, extent and commonest values, on one line.
    pub fn describe(&self, pattern: &logs::Pattern, detail: Detail) -> String {
        let mut text = format!("{}× {}", pattern.count, shortened(&pattern.text, detail.pattern_bytes));
        let ((first_log, first), (last_log, last)) = (self.find(&pattern.first), self.find(&pattern.last));
        let _ = match self.logs.len() {
            1 if first == last => write!(text, " (line {first}"),
            1 => write!(text, " (lines {first}-{last}"),
            _ if first_log == last_log => write!(text, " ({}", place(&self.logs[first_log].name, first, last)),
            _ => write!(text, " ({} to {}", self.place_of(&pattern.first), self.place_of(&pattern.last)),
        };
        let _ = match pattern.first.time().zip(pattern.last.time()) {
            Some((first, last)) if first == last => write!(text, ", {first})"),
            Some((first, last)) => write!(text, ", {first} to {last})"),
            None => write!(text, ")"),
        };
        for field in pattern.fields.iter().filter(|field| is_telling(field, pattern.count)).take(detail.fields) {
            let shown = &field.values[..field.values.len().min(detail.values)];
            let name = if field.after.is_empty() { "source" } else { &field.after };
            let _ = write!(text, "; {}: {}", shortened(name, 30), list(shown));
            if let Some(distinct) = field.distinct.filter(|&distinct| distinct > shown.len()) {
                let _ = write!(text, " ({distinct} in all)");
            }
        }
        text
    }

    /// A block's count, first line and cause, on one line.
    pub fn describe_block(&self, block: &Block) -> String {
        let Some(first) = block.first() else { return String::new() };
        let plain = |line: &Line| shortened(line.text.trim_matches([' ', '\t', '_', '-', '●']), 160).into_owned();
        let cause = block.cause().map(|cause| format!(" → {}", plain(cause))).unwrap_or_default();
        format!("{}× {}{cause} ({})", block.count, plain(first), self.place_of(first))
    }

    pub fn place_of(&self, line: &Line) -> String {
        let (log, number) = self.find(line);
        place(&self.logs[log].name, number, number)
    }

    pub fn to_pattern(&self, pattern: &logs::Pattern) -> Pattern {
        let ((first_log, line), (last_log, last_line)) = (self.find(&pattern.first), self.find(&pattern.last));
        let mut values = Vec::new();
        for (field, number) in pattern.fields.iter().zip(1..) {
            values.extend(field.values.iter().map(|Counted { value, count, is_exact, .. }| PatternValue {
                value: value.clone(),
                count: *count,
                field: number,
                at_least: !is_exact,
            }));
        }
        Pattern {
            pattern: shortened(&pattern.text, 500).into_owned(),
            count: pattern.count,
            source: self.logs[first_log].name.clone(),
            line,
            last_source: (last_log != first_log).then(|| self.logs[last_log].name.clone()),
            last_line,
            time: pattern.first.time().map(str::to_owned),
            last_time: pattern.last.time().map(str::to_owned),
            values,
        }
    }

    /// Quotes `lines`, each up to `line_bytes`. Those that follow each other share a quote.
    pub fn to_evidence<'a>(&self, lines: impl IntoIterator<Item = &'a Line>, line_bytes: usize) -> Vec<Evidence> {
        let (mut evidence, mut is_last_whole) = (Vec::<Evidence>::new(), false);
        for line in lines {
            let (log, number) = self.find(line);
            let (source, quote) = (&self.logs[log].name, crate::display::prefix(&line.text, line_bytes));
            match evidence
                .last_mut()
                .filter(|last| is_last_whole && last.end_line + 1 == number && last.source == *source)
            {
                Some(last) => {
                    last.end_line = number;
                    last.quote.extend(["\n", quote]);
                }
                None => {
                    let span = Span { source: source.clone(), line: number, end_line: number, place: None };
                    evidence.push(Evidence::new(span, quote.trim_start().to_owned()));
                }
            }
            is_last_whole = quote.len() == line.text.len();
        }
        evidence
    }
}

pub(super) fn matching(matches: &Matches) -> String {
    format!("{} with \"{}\".", counted(matches.count, "line"), shortened(&matches.phrase, 100))
}

/// Ids and ports are nearly all different, so their commonest value says nothing.
fn is_telling(field: &Field, lines: usize) -> bool {
    field
        .values
        .first()
        .is_some_and(|top| lines <= 5 || (top.count > 1 && (top.count * 20 >= lines || top.count >= 20)))
}

fn list(values: &[Counted]) -> String {
    let one = |counted: &Counted| {
        let at_least = if counted.is_exact { "" } else { " or more" };
        format!("{} ×{}{at_least}", shortened(&counted.value, 60), counted.count)
    };
    values.iter().map(one).collect::<Vec<_>>().join(", ")
}
