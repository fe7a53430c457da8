//! The metadata at the top of a Markdown file, of which only titles and descriptions are prose.

use std::ops::Range;

use super::{lines, values, yaml};
use crate::Segment;
use crate::quoting::Quoting;

const PROSE_KEYS: &[&str] =
    &["title", "description", "summary", "excerpt", "abstract", "caption", "tagline", "label", "details", "about"];

pub(super) struct FrontMatter {
    pub fields: Range<usize>,
    /// Where the Markdown starts.
    pub end: usize,
    is_toml: bool,
}

impl FrontMatter {
    pub fn find(source: &str, start: usize) -> Option<Self> {
        let mut lines = lines(source, start..source.len());
        let fence = Some(lines.next()?.1.trim_end()).filter(|fence| matches!(*fence, "---" | "+++"))?;
        let mut lines = lines.peekable();
        let first = lines.peek()?.0;
        let (last, line) = lines.find(|(_, line)| line.trim_end() == fence || line.trim_end() == "...")?;
        // Two rules with prose between them are not front matter.
        let field = source[first..last].lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'))?;
        let is_toml = fence == "+++";
        let is_field = is_toml || field.split_once(':').is_some_and(|(key, _)| key.split_whitespace().count() <= 2);
        is_field.then_some(Self { fields: first..last, end: last + line.len(), is_toml })
    }

    pub fn read(&self, source: &str, segments: &mut Vec<Segment>) {
        if !self.is_toml {
            // Front matter that is not valid YAML is left as it is.
            let mut found = Vec::new();
            if yaml::read(
                source,
                self.fields.clone(),
                |keys, _| is_prose_key(keys.last().map_or("", |key| key)),
                &mut found,
            )
            .is_ok()
            {
                segments.append(&mut found);
            }
            return;
        }
        for (start, line) in lines(source, self.fields.clone()) {
            if let Some((key, quoted)) = line.trim_end().split_once('=')
                && is_prose_key(key.trim())
                && let Ok(value) = serde_json::from_str::<String>(quoted)
            {
                let end = start + line.trim_end().len();
                segments.extend(values::segment(end - quoted.trim().len()..end, &value, Quoting::Double, key.trim()));
            }
        }
    }
}

/// Also `subtitle`, `linkTitle` and `sidebar_label`.
fn is_prose_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    PROSE_KEYS.iter().any(|prose| key.ends_with(prose))
}
