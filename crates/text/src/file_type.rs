//! What a file holds, judged by its name.

/// What a file holds, judged by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileType {
    /// Plain text, a document that is read as text, or a file of no known type.
    Prose,
    /// Markdown.
    Markdown,
    /// HTML.
    Page,
    /// Prose in a markup for which we have no parser, such as LaTeX or a notebook's.
    OtherMarkup,
    /// A spreadsheet.
    Workbook,
    /// XML.
    Xml,
    /// Code in a language that has `/* */` comments.
    Program,
    /// Code in any other language.
    Script,
    /// CSS and its relatives.
    Stylesheet,
    /// JSON or YAML, whose keys nest.
    NestedKeys,
    /// TOML or INI, whose keys stand under `[sections]`.
    KeysInSections,
    /// CSV or TSV.
    Delimited,
    /// One JSON value on each line.
    JsonLines,
    /// A log, or the output of a command.
    Log,
    /// Any other file of lines for a program to read, such as a makefile or a diff.
    OtherLines,
}

impl FileType {
    /// The type of a file with this name or path.
    pub fn of(name: &str) -> Self {
        let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
        if ["makefile", "dockerfile"].iter().any(|known| known.eq_ignore_ascii_case(file)) {
            return Self::OtherLines;
        }
        // A rotated log is called `app.log.1`.
        let extension = file.split('.').skip(1).filter(|word| !word.starts_with(|c: char| c.is_ascii_digit())).last();
        match extension.unwrap_or_default().to_ascii_lowercase().as_str() {
            "md" | "markdown" | "mdx" | "mdown" | "mkd" | "qmd" | "rmd" => Self::Markdown,
            "html" | "htm" | "xhtml" => Self::Page,
            "adoc" | "rst" | "tex" | "ipynb" => Self::OtherMarkup,
            "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" | "et" => Self::Workbook,
            "xml" | "svg" | "plist" | "resx" | "xlf" | "xliff" => Self::Xml,
            "rs" | "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "vue" | "svelte" | "go" | "c" | "h" | "cc"
            | "cpp" | "cxx" | "hh" | "hpp" | "m" | "mm" | "cs" | "java" | "kt" | "kts" | "scala" | "groovy"
            | "swift" | "php" | "dart" | "sql" | "proto" | "sol" | "tf" => Self::Program,
            "py" | "pyi" | "rb" | "lua" | "sh" | "bash" | "zsh" | "ps1" | "bat" | "fs" | "ex" | "exs" | "erl"
            | "hs" | "ml" | "clj" | "zig" | "nim" | "jl" | "r" | "pl" | "pm" => Self::Script,
            "css" | "less" | "sass" | "scss" => Self::Stylesheet,
            "json" | "yaml" | "yml" => Self::NestedKeys,
            "toml" | "ini" | "cfg" | "conf" | "editorconfig" => Self::KeysInSections,
            "csv" | "tsv" => Self::Delimited,
            "jsonl" | "ndjson" => Self::JsonLines,
            "log" | "out" | "err" => Self::Log,
            "diff" | "patch" | "astro" | "cmake" | "gradle" | "graphql" | "dockerfile" | "gitattributes"
            | "gitignore" | "lock" | "map" | "strings" => Self::OtherLines,
            _ => Self::Prose,
        }
    }

    /// Whether it is a program's code.
    pub fn is_code(self) -> bool {
        matches!(self, Self::Program | Self::Script)
    }

    /// Whether its unit of meaning is a line, as in a log, code or a table, and not a sentence.
    pub fn is_line_based(self) -> bool {
        !matches!(self, Self::Prose | Self::Markdown | Self::Page | Self::OtherMarkup | Self::Workbook)
    }

    /// Whether all of it is most likely one table.
    pub fn is_table(self) -> bool {
        matches!(self, Self::Delimited | Self::JsonLines | Self::Workbook)
    }
}

/// Whether a name ends in one of these extensions, in any letter case.
pub fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|known| known.eq_ignore_ascii_case(own)))
}
