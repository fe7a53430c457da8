//! The report as Markdown.

use delegate_core::display::one_line;

use super::document::{Block, Document, SCRIPTED, Table};

/// Text that no renderer takes for markup, a link or the end of a cell.
fn escape(text: &str) -> String {
    let escaped = |c: char| r"\`*_[]<>|&~#".contains(c).then_some('\\').into_iter().chain([c]);
    one_line(text).chars().flat_map(escaped).collect()
}

pub(super) fn render(document: &Document) -> String {
    let note = if document.scripted { " (scripted)" } else { "" };
    let mut parts = vec![format!("# {}{note}", escape(&document.title))];
    parts.extend(document.scripted.then(|| format!("> {SCRIPTED}")));
    parts.push(escape(&document.introduction));
    parts.push(format!("**`{}`** {}", document.decision, escape(&document.meaning)));
    parts.push(list(document.headlines.iter().map(|each| format!("{}: {} ({})", each.label, each.value, each.detail))));
    for section in &document.sections {
        parts.push(format!("## {}{note}", section.heading));
        parts.extend(section.blocks.iter().filter_map(|block| match block {
            Block::Text(text) => Some(escape(text)),
            Block::List(items) => Some(list(items.iter().cloned())),
            Block::Table(each) => Some(table(each)),
            Block::Plot(_) => None,
        }));
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.map(|item| format!("- {}", escape(&item))).collect::<Vec<_>>().join("\n")
}

fn table(table: &Table) -> String {
    let header = table.header.iter().map(|name| escape(name)).collect();
    let rule = (0..table.header.len()).map(|column| if column < table.first_figure { "---" } else { "--:" }.to_owned());
    let rows = table.rows.iter().map(|row| row.iter().map(|cell| escape(&cell.text)).collect::<Vec<_>>());
    let lines = [header, rule.collect()].into_iter().chain(rows).map(|cells| format!("| {} |", cells.join(" | ")));
    lines.collect::<Vec<_>>().join("\n")
}
