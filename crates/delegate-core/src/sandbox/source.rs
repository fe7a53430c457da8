//! Text that has passed the sandbox and been masked.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::evidence::Folded;
use crate::{Kind, mask_source};

/// Line numbers are kept for blocks of this many bytes, and counted within one.
const LINE_BLOCK: usize = 4_096;

pub(crate) struct Source {
    name: String,
    /// The real path. Text that was given directly has none.
    path: Option<PathBuf>,
    text: String,
    redacted: usize,
    block_lines: OnceLock<Vec<usize>>,
    folded: OnceLock<Folded>,
}

impl Source {
    pub(crate) fn inline(name: &str, text: &str, kind: Kind) -> Self {
        Self::new(name.to_owned(), None, text.to_owned(), kind)
    }

    pub(super) fn new(name: String, path: Option<PathBuf>, mut text: String, kind: Kind) -> Self {
        // An answer must not depend on line ends. Text that is written back keeps them.
        if kind.is_reading() && text.contains('\r') {
            text = with_line_feeds(&text);
        }
        let masked = mask_source(text);
        let redacted = masked.count();
        Self { name, path, text: masked.text, redacted, block_lines: OnceLock::new(), folded: OnceLock::new() }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn redacted(&self) -> usize {
        self.redacted
    }

    pub(crate) fn folded(&self) -> &Folded {
        self.folded.get_or_init(|| Folded::new(&self.text))
    }

    /// The line that holds a byte, counting from 1.
    pub(crate) fn line_at(&self, offset: usize) -> usize {
        let bytes = self.text.as_bytes();
        let line_ends = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count();
        let block_lines = self.block_lines.get_or_init(|| {
            let later = bytes.chunks(LINE_BLOCK).scan(1, |line, block| {
                *line += line_ends(block);
                Some(*line)
            });
            std::iter::once(1).chain(later).collect()
        });
        let block = offset / LINE_BLOCK;
        block_lines[block] + line_ends(&bytes[block * LINE_BLOCK..offset])
    }
}

/// `text` with bare line feeds. A lone CR ends a line only where there is no line feed: in a log it redraws one.
pub(crate) fn with_line_feeds(text: &str) -> String {
    text.replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n")
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
