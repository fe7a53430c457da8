//! The definitions of code in a language for which we have a grammar.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use tree_sitter::{Language, Node as Syntax, Parser};

use super::code::is_preamble;
use super::{Node, Role, Tree};

/// A larger file is generated, and is outlined line by line.
const MAX_BYTES: usize = 1 << 20;

/// After this many places in one file, parsing all of it once is cheaper than parsing round each.
const MAX_NARROW_PARSES: usize = 8;

/// Questions often return to a file, so what was parsed of this many is kept. That is places, and no text.
const KEPT_FILES: usize = 32;

/// The nodes that define a name, in the grammars of [`language_of`].
const DEFINITIONS: &[&str] = &[
    // Rust
    "const_item",
    "enum_item",
    "function_item",
    "impl_item",
    "macro_definition",
    "mod_item",
    "static_item",
    "struct_item",
    "trait_item",
    "union_item",
    // Python and C
    "class_definition",
    "enum_specifier",
    "function_definition",
    "preproc_function_def",
    "struct_specifier",
    "type_definition",
    "union_specifier",
    // JavaScript, TypeScript, Go and Java
    "abstract_class_declaration",
    "annotation_type_declaration",
    "class_declaration",
    "constructor_declaration",
    "enum_declaration",
    "function_declaration",
    "generator_function_declaration",
    "interface_declaration",
    "internal_module",
    "method_declaration",
    "method_definition",
    "record_declaration",
    "type_alias_declaration",
    "type_spec",
];

/// JavaScript also defines a function by giving it to a variable or a property.
const FUNCTION_VALUES: &[&str] = &["arrow_function", "function_expression", "generator_function"];

fn language_of(name: &str) -> Option<Language> {
    let language = match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "rs" => tree_sitter_rust::LANGUAGE,
        "py" | "pyi" => tree_sitter_python::LANGUAGE,
        "ts" | "mts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        "js" | "jsx" | "mjs" | "cjs" | "tsx" => tree_sitter_typescript::LANGUAGE_TSX,
        "go" => tree_sitter_go::LANGUAGE,
        "java" => tree_sitter_java::LANGUAGE,
        "c" | "h" => tree_sitter_c::LANGUAGE,
        _ => return None,
    };
    Some(language.into())
}

/// Whether the code has no syntax error. `None` if we have no grammar for it.
pub(super) fn parses(name: &str, text: &str) -> Option<bool> {
    Some(Grammar::new(name, text)?.parse(text, &[]).errors.is_empty())
}

/// One file's grammar, and what has been parsed with it.
#[derive(Debug)]
pub(super) struct Grammar {
    language: Language,
    whole: OnceLock<Parsed>,
    narrow_parses: AtomicUsize,
}

#[derive(Debug, Default)]
struct Parsed {
    definitions: Tree,
    /// The stretches that the grammar could not read, as happens round C's macros.
    errors: Vec<Range<usize>>,
}

impl Grammar {
    pub fn of(name: &str, text: &str) -> Option<Arc<Self>> {
        static KEPT: Mutex<VecDeque<(u128, Arc<Grammar>)>> = Mutex::new(VecDeque::new());
        let (new, digest) = (Self::new(name, text)?, xxhash_rust::xxh3::xxh3_128(text.as_bytes()));
        let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = kept.iter().find(|(own, known)| *own == digest && known.language == new.language) {
            return Some(known.clone());
        }
        let new = Arc::new(new);
        kept.truncate(KEPT_FILES - 1);
        kept.push_front((digest, new.clone()));
        Some(new)
    }

    fn new(name: &str, text: &str) -> Option<Self> {
        let language = language_of(name).filter(|_| text.len() <= MAX_BYTES)?;
        Some(Self { language, whole: OnceLock::new(), narrow_parses: AtomicUsize::new(0) })
    }

    /// The definitions that hold `at`, or `None` if the grammar cannot read the code there.
    ///
    /// Parsing a file takes longer than all the rest of a call. So the first try leaves out the definitions
    /// that `by_lines` found elsewhere. If that guess was wrong, what is left does not parse.
    pub fn path(&self, text: &str, at: usize, by_lines: &Tree) -> Option<Vec<Node>> {
        if self.whole.get().is_none() && self.narrow_parses.fetch_add(1, Ordering::Relaxed) < MAX_NARROW_PARSES {
            let narrow = self.parse(text, &without_others(text, at, by_lines));
            if narrow.errors.is_empty() {
                return Some(narrow.definitions.path(at));
            }
        }
        let whole = self.whole.get_or_init(|| self.parse(text, &[]));
        (!whole.errors.iter().any(|error| error.contains(&at))).then(|| whole.definitions.path(at))
    }

    /// Every definition, in order. Those of `by_lines` stand in where the grammar cannot read the code.
    pub fn all(&self, text: &str, by_lines: &Tree) -> Vec<Node> {
        let Parsed { definitions, errors } = self.whole.get_or_init(|| self.parse(text, &[]));
        let is_unread = |node: &&Node| errors.iter().any(|error| error.contains(&node.title.start));
        let mut all: Vec<_> =
            by_lines.sections.iter().filter(is_unread).chain(&definitions.sections).cloned().collect();
        all.sort_by_key(|node| node.title.end);
        all.dedup_by_key(|node| node.title.end);
        all
    }

    /// Parses `stretches` of the text, or all of it if there are none.
    fn parse(&self, text: &str, stretches: &[tree_sitter::Range]) -> Parsed {
        let mut parser = Parser::new();
        let is_ready = parser.set_language(&self.language).is_ok() && parser.set_included_ranges(stretches).is_ok();
        match is_ready.then(|| parser.parse(text, None)).flatten() {
            Some(syntax) => Parsed::of(text, syntax.root_node()),
            None => Parsed { errors: Vec::from_iter(Some(0..text.len())), ..Parsed::default() },
        }
    }
}

impl Parsed {
    fn of(text: &str, root: Syntax) -> Self {
        let (mut parsed, mut cursor) = (Self::default(), root.walk());
        loop {
            let node = cursor.node();
            if node.is_error() || node.is_missing() {
                parsed.errors.push(node.byte_range());
            } else if let Some(title) = title_of(node).filter(|_| has_several_lines(node)) {
                parsed.add(text, node, title);
            }
            let may_hold_more = has_several_lines(node) || node.has_error();
            if may_hold_more && cursor.goto_first_child() {
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return parsed;
                }
            }
        }
    }

    fn add(&mut self, text: &str, node: Syntax, title: Range<usize>) {
        let Tree { sections, .. } = &self.definitions;
        let parent = self.definitions.innermost_at(node.start_byte());
        let earliest = sections.last().map_or(0, |last| last.extent.start);
        let extent = start_with_preamble(text, node.start_byte()).max(earliest)..node.end_byte();
        self.definitions.sections.push(Node { role: Role::Definition, title, extent, level: 0, parent });
    }
}

fn has_several_lines(node: Syntax) -> bool {
    node.start_position().row < node.end_position().row
}

/// "fn retry" in `pub fn retry(times: u32) {`. `None` if the node defines nothing.
fn title_of(node: Syntax) -> Option<Range<usize>> {
    let field = |names: &[&str]| names.iter().find_map(|name| node.child_by_field_name(name));
    if !DEFINITIONS.contains(&node.kind()) {
        field(&["value", "right"]).filter(|value| FUNCTION_VALUES.contains(&value.kind()))?;
        return Some(field(&["name", "key", "left"])?.byte_range());
    }
    let mut name = field(&["name", "declarator", "type"])?;
    // C wraps a name in its pointers and parameters.
    while let Some(inner) = name.child_by_field_name("declarator") {
        name = inner;
    }
    let keyword = node.children(&mut node.walk()).find(|child| !child.is_named() || *child == name);
    let start = keyword.map_or(usize::MAX, |keyword| keyword.start_byte()).min(name.start_byte());
    Some(start..name.end_byte())
}

/// The start of the line at `at`, or of the comments and attributes just above it.
fn start_with_preamble(text: &str, at: usize) -> usize {
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |end| end + 1);
    let mut start = line_start(at);
    while let Some(above) = start.checked_sub(1).map(line_start).filter(|above| is_preamble(text[*above..start].trim()))
    {
        start = above;
    }
    start
}

/// The whole lines of `text` that lie in no definition, or in one that holds `at`.
fn without_others(text: &str, at: usize, by_lines: &Tree) -> Vec<tree_sitter::Range> {
    let mut kept = Vec::new();
    let (mut start, mut row) = (0, 0);
    let rows_in = |range: Range<usize>| memchr::memchr_iter(b'\n', &text.as_bytes()[range]).count();
    let others = by_lines.sections.iter().map(|section| section.extent.clone()).filter(|other| !other.contains(&at));
    for other in others.chain(Some(text.len()..text.len())) {
        if other.start < start {
            continue;
        }
        let end_row = row + rows_in(start..other.start);
        let [start_point, end_point] = [row, end_row].map(|row| tree_sitter::Point { row, column: 0 });
        kept.push(tree_sitter::Range { start_byte: start, end_byte: other.start, start_point, end_point });
        // A closing brace ends its definition before the line ends.
        start = other.end + text[other.end..].len() - text[other.end..].trim_start_matches(['\r', '\n']).len();
        row = end_row + rows_in(other.start..start);
    }
    kept
}
