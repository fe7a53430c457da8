//! The one way from a file to masked text: open it through the sandbox, give its bytes to a reader, mask.

mod all;
mod decode;
mod documents;
mod kept;
mod kept_roots;
mod range;
mod scan;
mod seen;
mod source;
mod stream;
mod unmasked;
mod unsupported;

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use self::decode::HEAD_BYTES;
pub use self::decode::{Form, PlainText};
use self::documents::Tally;
pub(crate) use self::kept::Kept;
pub use self::kept::forget_documents;
pub(crate) use self::kept_roots::KeptRoots;
pub(crate) use self::range::Ranges;
pub use self::scan::Sources;
pub(crate) use self::scan::{Census, Corpus};
use self::seen::Seen;
pub(crate) use self::source::Source;
pub(crate) use self::stream::Bytes;
pub use self::stream::{Stream, Streamed, is_gzip, is_log};
pub(crate) use self::unmasked::{Unmasked, with_line_ends_for, with_line_feeds};
use crate::sandbox::{ListedFile, Opener, Sandbox, unreadable};
use crate::{Code, Document, Error, Kind, KnownSecrets, Reader, Result};

/// The largest file that a reader other than plain text is given.
const MAX_DOCUMENT_BYTES: u64 = 512 << 20;

/// The most bytes that `chars` characters and a byte-order mark take, in any encoding that we read.
pub fn max_bytes(chars: usize) -> u64 {
    (chars as u64).saturating_add(1).saturating_mul(4)
}

/// Loads allowed files. Get one from [`Delegate::loader`](crate::Delegate::loader). Its calls block.
#[derive(Clone)]
pub struct Loader {
    pub(crate) sandbox: Sandbox,
    pub(crate) readers: Vec<Arc<dyn Reader>>,
    pub(crate) plain: PlainText,
    /// Where the text of documents is kept, if anywhere.
    pub(crate) kept: Option<Kept>,
    pub(crate) tally: Option<Arc<Tally>>,
    pub(crate) is_raw: bool,
    /// What the text is for.
    pub(crate) kind: Kind,
    /// The most characters in one file, and in all that are held at once.
    pub(crate) max_chars: usize,
    /// The files of which only some lines are wanted.
    pub(crate) ranges: Ranges,
    /// Whether each file is wanted as one table. Otherwise cells serve only masking, and are not held.
    pub(crate) wants_cells: bool,
    /// The secrets that are masked in every file, whichever source named them.
    pub(crate) known: Arc<KnownSecrets>,
    /// Set where files may be needed more than once. Their secrets must be `known` before any is masked.
    pub(crate) seen: Option<Arc<Seen>>,
}

impl Loader {
    /// The text of a file, or of a range such as `a.md:10-20`, as a worker would be given it.
    pub fn text_named(&self, workspace: &Path, pattern: &str) -> Result<Document> {
        let (paths, ranges) = Ranges::split_off(&self.sandbox, workspace, &[pattern.to_owned()])?;
        let path = self.sandbox.resolve(workspace, Path::new(&paths[0]))?;
        let (loader, file) = (Self { ranges, ..self.clone() }, self.find(path.as_path())?);
        Ok(loader.load_wanted(&mut self.sandbox.opener(), &file)?[0].document().clone())
    }

    /// One file as a worker would be given it: extracted and masked.
    pub fn text(&self, path: &Path) -> Result<Document> {
        Ok(self.load(&mut self.sandbox.opener(), &self.find(path)?)?.document().clone())
    }

    /// The bytes of a plain text file of at most `limit` bytes. Any other file is refused by its first bytes.
    pub fn plain_bytes(&self, opener: &mut Opener, file: &ListedFile, limit: u64) -> Result<Vec<u8>> {
        read_bytes(opener, file, limit, |head| self.plain.check_head(&file.name, head))
    }

    /// How plain text is decoded.
    pub fn plain(&self) -> PlainText {
        self.plain
    }

    /// Whether a [`Reader`] takes the text out of the file with this name.
    pub fn is_document(&self, name: &str) -> bool {
        self.reader_of(name).is_some()
    }

    /// Whether the task wants only some of this file.
    pub fn has_range(&self, file: &ListedFile) -> bool {
        self.ranges.has(&file.path)
    }

    /// The sheet that the task wants of this file, if that is its only range.
    pub fn sheet_of(&self, file: &ListedFile) -> Option<&str> {
        self.ranges.sheet(&file.path)
    }

    pub(crate) fn find(&self, path: &Path) -> Result<ListedFile> {
        let name = dunce::simplified(path).display().to_string();
        Ok(ListedFile { name, path: self.sandbox.resolve(Path::new(""), path)?, bytes: 0, is_named: true })
    }

    /// A source for each range of the file that is wanted, or one for all of it.
    pub(crate) fn load_wanted(&self, opener: &mut Opener, file: &ListedFile) -> Result<Vec<Arc<Source>>> {
        self.ranges.cut(&file.path, self.load(opener, file)?, self.kind)
    }

    /// For a file that a result quotes, which may have been named with a range and be larger than a task may be.
    pub(crate) fn for_quoted(self) -> Self {
        Self { max_chars: self.max_chars.max(MAX_DOCUMENT_BYTES as usize / 4), ..self }
    }

    pub(crate) fn load(&self, opener: &mut Opener, file: &ListedFile) -> Result<Source> {
        Ok(self.mask(file, self.unmasked(opener, file)?))
    }

    pub(crate) fn mask(&self, file: &ListedFile, unmasked: Unmasked) -> Source {
        unmasked.mask(file.name.clone(), Some(file.path.as_path().to_owned()), &self.known)
    }

    /// Only for masking, and for putting secrets back into what was made from the file.
    pub(crate) fn unmasked(&self, opener: &mut Opener, file: &ListedFile) -> Result<Unmasked> {
        let mut unmasked = match self.read_kept(opener, file) {
            Some(kept) => kept?,
            None => self.read_and_examine(opener, file)?,
        };
        if self.wants_cells {
            unmasked.document.add_cells(&file.name)?;
        } else {
            unmasked.document.tables = Vec::new();
        }
        Ok(unmasked)
    }

    fn read_and_examine(&self, opener: &mut Opener, file: &ListedFile) -> Result<Unmasked> {
        let Some(seen) = &self.seen else { return self.examine(&file.name, self.read(opener, file)?) };
        match seen.held(file) {
            Some(held) => Ok(Unmasked::clone(&held)),
            None => Ok(seen.examine(file, with_line_ends_for(self.kind, self.read(opener, file)?))),
        }
    }

    /// Finds the secrets of a document, in the form in which this task wants it.
    pub(crate) fn examine(&self, name: &str, document: Document) -> Result<Unmasked> {
        let mut document = with_line_ends_for(self.kind, document);
        if self.wants_cells {
            document.add_cells(name)?;
        }
        Ok(Unmasked::new(name, document))
    }

    /// A file as its reader gives it, with its own line ends and its secrets.
    pub(crate) fn read(&self, opener: &mut Opener, file: &ListedFile) -> Result<Document> {
        let name = &file.name;
        let Some(reader) = self.reader_of(name) else {
            let bytes = match stream::is_packed_log(name) {
                true => self.unpacked_bytes(opener, file),
                false if self.ranges.has(&file.path) => self.plain_bytes(opener, file, MAX_DOCUMENT_BYTES),
                false => self.plain_bytes(opener, file, max_bytes(self.max_chars)),
            };
            let document = bytes.and_then(|bytes| self.plain.read(name, bytes));
            return document.map_err(|error| unsupported::explain(name, error));
        };
        self.extract(reader, name, read_bytes(opener, file, MAX_DOCUMENT_BYTES, |_| Ok(()))?)
    }
}

fn read_bytes(
    opener: &mut Opener,
    file: &ListedFile,
    limit: u64,
    check_head: impl FnOnce(&[u8]) -> Result<()>,
) -> Result<Vec<u8>> {
    let name = &file.name;
    let too_large = || Error::refused(Code::InputTooLarge, format!("{name} is over {limit} bytes."), "Leave it out.");
    let (opened, size) = opener.open(&file.path, name)?;
    let read = |count: u64, bytes: &mut Vec<u8>| {
        bytes.reserve_exact((size.min(count) as usize + 1).saturating_sub(bytes.len()));
        let rest = count.saturating_sub(bytes.len() as u64);
        (&opened).take(rest).read_to_end(bytes).map_err(|error| unreadable(Path::new(name), &error))
    };
    let mut bytes = Vec::new();
    // A video in a folder must cost no more than its first bytes.
    let has_more = read(HEAD_BYTES as u64, &mut bytes)? == HEAD_BYTES;
    check_head(&bytes)?;
    if has_more && size <= limit {
        read(limit.saturating_add(1), &mut bytes)?;
    }
    if size.max(bytes.len() as u64) > limit { Err(too_large()) } else { Ok(bytes) }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader").field("sandbox", &self.sandbox).finish_non_exhaustive()
    }
}
