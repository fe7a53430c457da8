//! The page's files.

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../page/", $name)))),*] };
}

/// What the board needs. A script comes after those that it imports.
const BOARD: &[(&str, &str)] = files![
    "base.css",
    "board.css",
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

const PAGE_ONLY: &[(&str, &str)] =
    files!["index.html", "icon.svg", "runs.css", "source.js", "run.js", "runs.js", "usage.js", "page.js"];

const APP_SCRIPT: &str = include_str!("../page/app.js");

/// A file's media type and text.
pub(crate) fn find(name: &str) -> Option<(&'static str, &'static str)> {
    let (_, text) = BOARD.iter().chain(PAGE_ONLY).find(|(known, _)| *known == name)?;
    let media_type = match name.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some((media_type, text))
}

/// The board as one HTML document, since a host of MCP Apps fetches nothing else.
///
/// The scripts become one module, so their top-level names must differ, and each import must be one line.
pub fn app_html() -> String {
    let of_type = |ending| BOARD.iter().filter(move |(name, _)| name.ends_with(ending)).map(|(_, text)| *text);
    let style: String = of_type(".css").collect();
    let lines = of_type(".js").chain([APP_SCRIPT]).flat_map(|script| script.split_inclusive('\n'));
    let script: String = lines.filter(|line| !line.starts_with("import ")).collect();
    format!(
        "<!doctype html>\n<html lang=\"en\" class=\"app\">\n<meta charset=\"utf-8\">\n<title>delegate board</title>\n\
         <style>\n{style}</style>\n<body>\n<script type=\"module\">\n{script}</script>\n</body>\n</html>\n"
    )
}
