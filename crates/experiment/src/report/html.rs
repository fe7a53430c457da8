//! The report as one page, with no script and nothing to fetch.

use delegate_core::display::one_line;

use super::document::{Block, Document, Headline, SCRIPTED, Section, Table};

/// On a phone, a table with more columns than this shows each row as a card.
const NARROW_COLUMNS: usize = 4;

pub(super) fn escape(text: &str) -> String {
    one_line(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub(super) fn render(document: &Document) -> String {
    let if_scripted = |markup: &str| if document.scripted { markup.to_owned() } else { String::new() };
    let badge = if_scripted(r#" <span class="badge">scripted</span>"#);
    let sections: String = document.sections.iter().map(|each| section(each, &badge)).collect();
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}{title_note}</title>
<style>
{style}</style>
</head>
<body>
{banner}<main>
<header>
<p class="kicker">delegate bench</p>
<h1>{title}</h1>
<p class="introduction">{introduction}</p>
<p class="verdict {decision}"><strong>{decision}</strong>{badge} <span>{meaning}</span></p>
<dl class="headlines">{headlines}</dl>
</header>
{sections}</main>
</body>
</html>
"#,
        title = escape(&document.title),
        title_note = if_scripted(" (scripted)"),
        style = include_str!("page.css"),
        banner = if_scripted(&format!("<p class=\"banner\" role=\"note\">{SCRIPTED}</p>\n")),
        introduction = escape(&document.introduction),
        decision = document.decision,
        meaning = escape(&document.meaning),
        headlines = document.headlines.iter().map(headline).collect::<String>(),
    )
}

fn headline(Headline { label, value, detail }: &Headline) -> String {
    format!("<div><dt>{label}</dt><dd><strong>{}</strong>{}</dd></div>", escape(value), escape(detail))
}

fn section(section: &Section, badge: &str) -> String {
    let blocks = section.blocks.iter().map(|block| match block {
        Block::Text(text) => format!("<p>{}</p>\n", escape(text)),
        Block::List(items) => {
            format!("<ul>{}</ul>\n", items.iter().map(|item| format!("<li>{}</li>", escape(item))).collect::<String>())
        }
        Block::Table(each) => format!("<div class=\"wide\" tabindex=\"0\">{}</div>\n", table(each)),
        Block::Plot(svg) => format!("<div class=\"wide\" tabindex=\"0\">{svg}</div>\n"),
    });
    format!("<section>\n<h2>{}{badge}</h2>\n{}</section>\n", section.heading, blocks.collect::<String>())
}

fn table(table: &Table) -> String {
    let cell = |tag: &str, column: usize, text: &str, is_good: Option<bool>| {
        let kind = if column >= table.first_figure { "figure" } else { "text" };
        let tone = is_good.map_or("", |is_good| if is_good { " good" } else { " bad" });
        let label = table.header.get(column).map(|name| escape(name)).unwrap_or_default();
        format!("<{tag} class=\"{kind}{tone}\" data-label=\"{label}\">{}</{tag}>", escape(text))
    };
    let header: String = table.header.iter().enumerate().map(|(column, name)| cell("th", column, name, None)).collect();
    let rows = table.rows.iter().map(|row| {
        let cells = row.iter().enumerate().map(|(column, each)| cell("td", column, &each.text, each.is_good));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    });
    let class = if table.header.len() > NARROW_COLUMNS { " class=\"cards\"" } else { "" };
    format!("<table{class}><thead><tr>{header}</tr></thead><tbody>\n{}</tbody></table>", rows.collect::<String>())
}
