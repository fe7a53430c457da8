//! Reads a log a second time, a masked block at a time, for a worker's looks.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::ops::ControlFlow;

use delegate_text::colours::without_colours;

use crate::sandbox::ListedFile;
use crate::{Context, mask};

/// Where a log's text can be had again.
#[derive(Default)]
pub(super) enum Again {
    File(ListedFile),
    /// The position of one of the task's own texts.
    Given(usize),
    /// What was piped in, masked, in a temporary file with no name, and the length of each block.
    Spool(File, Vec<usize>),
    #[default]
    Nowhere,
}

impl Again {
    pub fn spool() -> Self {
        tempfile::tempfile().map_or(Self::Nowhere, |file| Self::Spool(file, Vec::new()))
    }

    /// Keeps a block, if the log can be read only once. A full disk costs the looks, and not the digest.
    pub fn keep(&mut self, block: &str) {
        let Self::Spool(file, lengths) = self else { return };
        lengths.push(block.len());
        if file.write_all(block.as_bytes()).is_err() {
            *self = Self::Nowhere;
        }
    }

    /// Has `visit` see each block until it breaks off. It ends early if the log can no longer be read.
    pub fn read(&self, cx: &mut Context, mut visit: impl FnMut(&str) -> ControlFlow<()>) {
        let mut visit = |cx: &Context, block: &str| {
            // A later line may have shown a value to be a secret, and a count of it would confirm a guess.
            let mut block = plain(block).into_owned();
            cx.mask_again(&mut block);
            cx.stop().check().is_ok() && visit(&block).is_continue()
        };
        match self {
            Self::File(file) => {
                let Ok(Some(mut stream)) = cx.stream(file) else { return };
                while let Ok(Some(block)) = cx.next_block(&mut stream)
                    && visit(cx, &block)
                {}
            }
            Self::Given(position) => {
                visit(cx, cx.given()[*position].text());
            }
            Self::Spool(file, lengths) => {
                let mut file = file;
                let Ok(()) = file.rewind() else { return };
                for &length in lengths {
                    if !io::read_to_string(file.take(length as u64)).is_ok_and(|block| visit(cx, &block)) {
                        break;
                    }
                }
            }
            Self::Nowhere => {}
        }
    }
}

/// A masked block without its colour codes.
pub(super) fn plain(block: &str) -> Cow<'_, str> {
    match without_colours(block) {
        // A colour code may have stood in the middle of a secret.
        Cow::Owned(plain) => Cow::Owned(mask(plain).text),
        block => block,
    }
}
