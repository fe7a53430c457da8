//! The page's files, joined so that a browser needs one script and one style sheet.
//!
//! The scripts become one module, so their top-level names must differ, and each import must be one line.

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(include_str!(concat!("../page/", $name))),*] };
}

const BOARD_STYLES: &[&str] = files!["base.css", "board.css"];

/// A script comes after those that it imports.
const BOARD_SCRIPTS: &[&str] = files![
    "format.js",
    "dom.js",
    "refresh.js",
    "dialog.js",
    "task-form.js",
    "task-dialog.js",
    "tasks.js",
    "members.js",
    "board.js",
];

const PAGE_SCRIPTS: &[&str] = files![
    "lines.js",
    "source.js",
    "quotes.js",
    "looks.js",
    "rows.js",
    "counts.js",
    "warnings.js",
    "written.js",
    "run.js",
    "runs.js",
    "usage.js",
    "page.js",
];

fn style(more: &[&str]) -> String {
    [BOARD_STYLES, more].concat().concat()
}

fn script(more: &[&str]) -> String {
    let lines = BOARD_SCRIPTS.iter().chain(more).flat_map(|script| script.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}

/// A file's media type and text.
pub(crate) fn find(name: &str) -> Option<(&'static str, String)> {
    Some(match name {
        "index.html" => ("text/html; charset=utf-8", include_str!("../page/index.html").to_owned()),
        "icon.svg" => ("image/svg+xml", include_str!("../page/icon.svg").to_owned()),
        "page.css" => ("text/css; charset=utf-8", style(files!["runs.css", "results.css"])),
        "page.js" => ("text/javascript; charset=utf-8", script(PAGE_SCRIPTS)),
        _ => return None,
    })
}

/// The board as one HTML document, since a host of MCP Apps fetches nothing else.
pub fn app_html() -> String {
    let (style, script) = (style(&[]), script(files!["app.js"]));
    format!(
        "<!doctype html>\n<html lang=\"en\" class=\"app\">\n<meta charset=\"utf-8\">\n<title>delegate board</title>\n\
         <style>\n{style}</style>\n<body>\n<script type=\"module\">\n{script}</script>\n</body>\n</html>\n"
    )
}
