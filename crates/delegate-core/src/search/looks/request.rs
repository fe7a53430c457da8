//! What a worker can ask to see.

use std::fmt;

use serde::Deserialize;
use serde_json::Value;

use crate::display::{one_line, shortened};

const MAX_CHARS: usize = 500;
const MAX_QUERY_CHARS: usize = 4_000;

const FORMS: &str = r#"A look is one of {"search": WORDS}, {"grep": REGEX}, {"read": SOURCE}, {"name": NAME}, {"outline": PATH}, {"sql": SELECT} and {"diff": [OLD, NEW]}."#;

/// One request of a worker to see more of its task's sources. It can reach nothing else.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Look {
    /// The passages that rank best.
    Search {
        /// What to rank by.
        words: String,
        /// A folder, a file or a glob.
        within: Option<String>,
    },
    /// The lines that match, and their exact count.
    Grep {
        /// A regular expression.
        pattern: String,
        /// A folder, a file or a glob.
        within: Option<String>,
        /// The number of the group whose values are counted.
        count_by: Option<usize>,
    },
    /// A source, or a range of one such as `a.py:10-80`.
    Read(String),
    /// A whole definition or section.
    Name {
        /// Its name, such as `load_all` or `Loader::load_all`.
        name: String,
        /// A folder, a file or a glob.
        within: Option<String>,
    },
    /// A folder's files, or a file's definitions or headings.
    Outline(String),
    /// The rows of a query over the tables.
    Sql(String),
    /// What differs between an old source and a new one. Each may have a range.
    Diff([String; 2]),
    /// Stop looking, and read every part.
    All,
}

impl Look {
    /// The most looks that are carried out for one reply.
    pub const MAX_AT_ONCE: usize = 8;

    /// The look that a worker wrote, or what to tell it if that is none.
    pub fn parse(value: &Value) -> Result<Self, String> {
        let text_within = |key: &str, most: usize| match value.get(key) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) if text.chars().count() <= most => Ok(Some(text.clone())),
            Some(_) => Err(format!("{key:?} takes one text of at most {most} characters.")),
        };
        let text = |key: &str| text_within(key, MAX_CHARS);
        if let Some(sql) = text_within("sql", MAX_QUERY_CHARS)?.filter(|sql| !sql.trim().is_empty()) {
            return Ok(Self::Sql(sql.trim().to_owned()));
        }
        if let Some(names) = value.get("diff").filter(|names| !names.is_null()) {
            let names = <[String; 2]>::deserialize(names).ok().filter(|names| names.concat().len() <= 2 * MAX_CHARS);
            return names.map(Self::Diff).ok_or_else(|| "\"diff\" takes a list of two sources.".to_owned());
        }
        let words = |key: &str| text(key).map(|text| Some(text?.trim().to_owned()).filter(|text| !text.is_empty()));
        let within = words("in")?;
        if let Some(pattern) = text("grep")?.filter(|pattern| !pattern.is_empty()) {
            let group = value.get("count_by").filter(|group| !group.is_null()).map(|group| {
                let number = group.to_string().trim_matches('"').parse();
                number.map_err(|_| "\"count_by\" takes the number of a group in round brackets.".to_owned())
            });
            return Ok(Self::Grep { pattern, within, count_by: group.transpose()? });
        }
        if let Some(name) = words("name")? {
            return Ok(Self::Name { name, within: words("read")?.or(within) });
        }
        if let Some(words) = words("search")? {
            return Ok(Self::Search { words, within });
        }
        let look = words("read")?.map(Self::Read).or(text("outline")?.map(Self::Outline));
        look.or((value.get("all") == Some(&Value::Bool(true))).then_some(Self::All)).ok_or_else(|| FORMS.to_owned())
    }

    /// A few words for whatever a worker wrote as a look.
    pub fn title_of(value: &Value) -> String {
        let title = Self::parse(value).map_or_else(|_| value.to_string(), |look| look.to_string());
        shortened(&one_line(&title), 300).into_owned()
    }
}

impl fmt::Display for Look {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (start, within) = match self {
            Self::Search { words, within } => (format!("search {words:?}"), within),
            Self::Grep { pattern, within, count_by: None } => (format!("grep {pattern:?}"), within),
            Self::Grep { pattern, within, count_by: Some(group) } => {
                (format!("grep {pattern:?} by group {group}"), within)
            }
            Self::Name { name, within } => (format!("name {name}"), within),
            Self::Read(source) => (format!("read {source}"), &None),
            Self::Outline(path) => (format!("outline {path}"), &None),
            Self::Sql(sql) => (format!("sql {sql}"), &None),
            Self::Diff([old, new]) => (format!("diff {old} {new}"), &None),
            Self::All => ("all".to_owned(), &None),
        };
        write!(f, "{start}{}", within.as_ref().map(|within| format!(" in {within}")).unwrap_or_default())
    }
}
