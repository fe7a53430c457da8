//! Reads a text of any size a block at a time: unpacked, decoded and masked, in bounded memory.

use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use delegate_text::colours::without_colours;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use flate2::read::MultiGzDecoder;
use xxhash_rust::xxh3::Xxh3;

use super::{Loader, PlainText, Source, Unmasked, max_bytes, with_line_feeds};
use crate::sandbox::{ListedFile, Opener, unreadable};
use crate::{Code, Error, Kind, KnownSecrets, Passage, Result, Secrets, masks_in};

const BLOCK_BYTES: usize = 1 << 20;
const LONGEST_LINE: usize = 8 << 20;
/// A block is masked with this much of its neighbours, so a secret of several lines cannot hide on a border.
const MARGIN_BYTES: usize = 32 << 10;
/// It is masked with the first lines too, since they may be a header that names a column of secrets.
const HEAD_LINES: usize = 8;
const SAMPLE_BYTES: u64 = 48 << 10;

/// Bytes that may be compressed.
pub(crate) type Bytes = Box<dyn Read + Send>;

/// What is known of a source that was read and not kept.
#[derive(Clone, Default)]
pub struct Streamed {
    /// The source's name.
    pub name: String,
    /// How many characters have been read.
    pub chars: usize,
    /// Whether some bytes were no text, and were replaced. It cannot then be loaded whole.
    pub has_stray_bytes: bool,
    path: Option<PathBuf>,
    pub(super) redacted: usize,
    hasher: Xxh3,
}

impl Streamed {
    /// Takes in a source that was loaded whole.
    pub fn of(Passage { source, .. }: &Passage) -> Self {
        let mut streamed = Self { name: source.name().to_owned(), redacted: source.redacted(), ..Self::default() };
        streamed.add(source.text());
        streamed
    }

    fn add(&mut self, masked: &str) {
        self.chars += masked.chars().count();
        self.hasher.update(masked.as_bytes());
    }

    /// What [`OriginFile::digest`](crate::store::OriginFile::digest) gives for the whole text.
    pub(crate) fn digest(&self) -> String {
        format!("{:016x}", self.hasher.digest())
    }

    /// A source that has `text` in place of all that was read.
    pub(crate) fn summed_up(self, text: &str, known: &KnownSecrets) -> Source {
        Unmasked::of_text(&self.name, text, Kind::Extract)
            .mask(self.name.clone(), self.path.clone(), known)
            .standing_for(self)
    }
}

/// The masked text of one source, in blocks of whole lines.
pub struct Stream {
    blocks: Blocks,
    /// What its masks are numbered by.
    seed: String,
    /// Unmasked: the first lines; those and the end of the last block; and all of the next.
    head: Option<String>,
    before: String,
    next: Option<String>,
    /// What has been read so far.
    pub read: Streamed,
}

impl Loader {
    pub(crate) fn stream(&self, file: &ListedFile) -> Result<Stream> {
        let mut stream =
            Stream::new(&file.name, Box::new(self.sandbox.opener().open(&file.path, &file.name)?.0), self.plain)?;
        stream.read.path = Some(file.path.as_path().to_owned());
        Ok(Stream { seed: file.path.as_path().to_string_lossy().into_owned(), ..stream })
    }

    /// All of a compressed log, for work that must see every line.
    pub(super) fn unpacked_bytes(&self, opener: &mut Opener, file: &ListedFile) -> Result<Vec<u8>> {
        let (name, limit, mut bytes) = (&file.name, max_bytes(self.max_chars), Vec::new());
        let unpacked = unpacked(name, Box::new(opener.open(&file.path, name)?.0))?;
        unpacked.take(limit.saturating_add(1)).read_to_end(&mut bytes).map_err(|error| read_fault(name, &error))?;
        if bytes.len() as u64 > limit {
            return Err(Error::refused(
                Code::InputTooLarge,
                format!("{name} unpacks to over {limit} bytes."),
                "Leave it out.",
            ));
        }
        Ok(bytes)
    }

    /// The start and the end of a file, unmasked and roughly decoded: only for telling what kind of text it is.
    pub fn sample(&self, file: &ListedFile) -> Option<String> {
        let (mut opened, size) = self.sandbox.opener().open(&file.path, &file.name).ok()?;
        let mut bytes = Vec::with_capacity(size.min(2 * SAMPLE_BYTES) as usize + 1);
        let is_packed = file.name.to_lowercase().ends_with(".gz");
        let head: Box<dyn Read> = if is_packed { Box::new(MultiGzDecoder::new(&opened)) } else { Box::new(&opened) };
        head.take(SAMPLE_BYTES).read_to_end(&mut bytes).ok()?;
        if !is_packed && size > SAMPLE_BYTES {
            // An even place, for UTF-16.
            opened.seek(SeekFrom::Start(SAMPLE_BYTES.max(size - SAMPLE_BYTES / 2) & !1)).ok()?;
            opened.take(SAMPLE_BYTES).read_to_end(&mut bytes).ok()?;
        }
        let sample = UTF_8.decode(&bytes).0;
        is_mostly_text(&sample, &['\0']).then(|| sample.replace('\0', ""))
    }
}

impl Stream {
    pub(crate) fn new(name: &str, bytes: Bytes, plain: PlainText) -> Result<Self> {
        let mut blocks = Blocks::new(name, bytes, plain)?;
        Ok(Self {
            next: blocks.next()?,
            blocks,
            seed: name.to_owned(),
            head: None,
            before: String::new(),
            read: Streamed { name: name.to_owned(), ..Streamed::default() },
        })
    }

    /// The next block, in which the `known` secrets are masked too. Its own are added to them.
    pub(crate) fn next_block(&mut self, known: &mut KnownSecrets) -> Result<Option<String>> {
        let Some(block) = self.next.take() else { return Ok(None) };
        self.next = self.blocks.next()?;
        let after = self.next.as_deref().unwrap_or_default();
        let after = &after[..after.floor_char_boundary(MARGIN_BYTES)];
        let text = [&self.before, &block, after].concat();
        let secrets = Secrets::find_named(&self.seed, &text, &[]);
        known.learn(&self.seed, &text, &secrets);
        let masked = secrets.and_recurring(&self.seed, &text, known).mask_source(&self.seed, text);

        // Masking moves bytes and keeps lines.
        let after_lines = |from: usize, like: &str| {
            let mut ends = memchr::memchr_iter(b'\n', &masked.text.as_bytes()[from..]);
            let lines = memchr::memchr_iter(b'\n', like.as_bytes()).count();
            lines.checked_sub(1).map_or(from, |last| ends.nth(last).map_or(masked.text.len(), |at| from + at + 1))
        };
        let start = after_lines(0, &self.before);
        let end = if self.next.is_some() { after_lines(start, &block) } else { masked.text.len() };
        let text = masked.text[start..end].to_owned();

        if masked.count() > 0 {
            self.read.redacted += masks_in(&text).count().saturating_sub(masks_in(&block).count());
        }
        self.read.add(&text);
        self.read.has_stray_bytes = self.blocks.has_stray_bytes;
        let head = self.head.get_or_insert_with(|| {
            block.split_inclusive('\n').take(HEAD_LINES).filter(|line| line.len() < MARGIN_BYTES).collect()
        });
        let margin = &block[block.floor_char_boundary(block.len().saturating_sub(MARGIN_BYTES))..];
        self.before = [head, margin].concat();
        Ok(Some(text))
    }
}

/// `bytes`, unpacked if they start as gzip does.
fn unpacked(name: &str, mut bytes: Bytes) -> Result<Bytes> {
    let mut start = Vec::new();
    (&mut bytes).take(2).read_to_end(&mut start).map_err(|error| read_fault(name, &error))?;
    let is_packed = is_gzip(&start);
    let bytes = Cursor::new(start).chain(bytes);
    Ok(if is_packed { Box::new(MultiGzDecoder::new(bytes)) } else { Box::new(bytes) })
}

/// Whether `bytes` start as a gzip file does.
pub fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1F, 0x8B])
}

/// Whether `bytes` read as a log, once any that are no text are replaced.
pub fn is_log(bytes: &[u8]) -> bool {
    let end = &bytes[bytes.len().saturating_sub(2 * SAMPLE_BYTES as usize)..];
    delegate_search::logs::is_log(&without_colours(&String::from_utf8_lossy(end).replace('\0', "")))
}

/// A crash or a full disk leaves a few runs of `strays`. A binary file or another encoding has more than it has lines.
fn is_mostly_text(text: &str, strays: &[char]) -> bool {
    let runs = text.split(strays).filter(|between| !between.is_empty()).count().saturating_sub(1);
    runs < text.lines().count().max(1)
}

pub(super) fn is_packed_log(name: &str) -> bool {
    name.to_lowercase().ends_with(".gz") && delegate_search::logs::is_log_name(name)
}

fn read_fault(name: &str, error: &std::io::Error) -> Error {
    use std::io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
    if matches!(error.kind(), InvalidData | InvalidInput | UnexpectedEof) {
        return Error::refused(
            Code::Damaged,
            format!("{name} cannot be unpacked: {error}."),
            "Get a whole copy of it.",
        );
    }
    unreadable(Path::new(name), error)
}

/// Decoded text, cut after line ends.
struct Blocks {
    name: String,
    bytes: Bytes,
    plain: PlainText,
    /// What was read and not yet given out.
    pending: Vec<u8>,
    /// The byte-order mark, which each block gets so that it is decoded as the first was.
    mark: Vec<u8>,
    encoding: &'static Encoding,
    is_first: bool,
    has_stray_bytes: bool,
}

impl Blocks {
    fn new(name: &str, bytes: Bytes, plain: PlainText) -> Result<Self> {
        let (bytes, pending, mark) = (unpacked(name, bytes)?, Vec::new(), Vec::new());
        let encoding = Encoding::for_label(plain.encoding().as_bytes()).unwrap_or(UTF_8);
        let name = name.to_owned();
        let mut blocks = Self { name, bytes, plain, pending, mark, encoding, is_first: true, has_stray_bytes: false };
        blocks.fill(super::HEAD_BYTES)?;
        // A log that was emptied while it was open starts with zeros, as many as it had bytes.
        while blocks.pending.len() >= super::HEAD_BYTES && blocks.pending.iter().all(|&byte| byte == 0) {
            blocks.pending.clear();
            blocks.has_stray_bytes = true;
            blocks.fill(BLOCK_BYTES)?;
        }
        if let Some((encoding, length)) = Encoding::for_bom(&blocks.pending) {
            (blocks.encoding, blocks.mark) = (encoding, blocks.pending.drain(..length).collect());
        }
        Ok(blocks)
    }

    /// Says whether there may be more.
    fn fill(&mut self, count: usize) -> Result<bool> {
        self.pending.reserve(count);
        let read = (&mut self.bytes).take(count as u64).read_to_end(&mut self.pending);
        Ok(read.map_err(|error| read_fault(&self.name, &error))? == count)
    }

    fn next(&mut self) -> Result<Option<String>> {
        let end = loop {
            if !self.fill(BLOCK_BYTES)? {
                break self.pending.len();
            }
            if let Some(end) = self.after_last(b'\n').or_else(|| self.after_last(b'\r')) {
                break end;
            }
            if self.pending.len() > LONGEST_LINE {
                let message = format!("{} has a line of over {} MB, so it is no log.", self.name, LONGEST_LINE >> 20);
                return Err(Error::refused(Code::InputTooLarge, message, "Split it into lines, or leave it out."));
            }
        };
        if end == 0 {
            return Ok(None);
        }
        let text = self.decode(end)?;
        self.pending.drain(..end);
        self.is_first = false;
        Ok(Some(if text.contains('\r') { with_line_feeds(&text) } else { text }))
    }

    /// The pending bytes up to `end` as text. Only the first block can show that the file is none.
    fn decode(&mut self, end: usize) -> Result<String> {
        let bytes = || [&self.mark, &self.pending[..end]].concat();
        let refusal = match self.plain.decode(&self.name, bytes()) {
            Ok((text, _)) => return Ok(text),
            Err(refusal) => refusal,
        };
        let text = self.encoding.decode(&bytes()).0.into_owned();
        if self.is_first && !(text.contains('\n') && is_mostly_text(&text, &['\0', char::REPLACEMENT_CHARACTER])) {
            return Err(refusal);
        }
        self.has_stray_bytes = true;
        Ok(text.replace('\0', ""))
    }

    /// Where the last `character` ends. The very last is passed over: it may be the first half of a CRLF.
    fn after_last(&self, character: u8) -> Option<usize> {
        let unit: &[u8] = match self.encoding {
            encoding if encoding == UTF_16LE => &[character, 0],
            encoding if encoding == UTF_16BE => &[0, character],
            _ => &[character],
        };
        let mut units = self.pending.chunks_exact(unit.len());
        units.next_back();
        units.rposition(|found| found == unit).map(|position| (position + 1) * unit.len())
    }
}
