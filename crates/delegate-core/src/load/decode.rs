//! Plain text: how bytes become text, and how changed text becomes such bytes again.

use encoding_rs::{Encoding, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE};

use crate::files::decode;
use crate::{Code, Document, Error, Reader, Result};

/// How much of a file is enough to tell that it is not text.
pub(super) const HEAD_BYTES: usize = 8_192;

/// The reader of every file that no other takes.
#[derive(Clone, Copy, Debug)]
pub struct PlainText {
    /// For files that are not UTF-8.
    encoding: &'static Encoding,
}

/// How a file keeps its text: an encoding, with or without a byte-order mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    encoding: &'static Encoding,
    has_mark: bool,
}

impl PlainText {
    /// A reader that takes files that are not UTF-8 to be in the encoding with this label.
    pub fn new(label: Option<&str>) -> Result<Self> {
        let Some(label) = label.filter(|label| !label.trim().is_empty()) else { return Ok(Self::default()) };
        let encoding = Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            let action = "Use a name such as utf-8, gbk, gb18030, big5, shift_jis, utf-16le or windows-1252.";
            Error::refused(Code::InvalidArgument, format!("{label:?} is not a known encoding."), action)
        })?;
        Ok(Self { encoding })
    }

    /// The name of the encoding for files that are not UTF-8.
    pub fn encoding(self) -> &'static str {
        self.encoding.name()
    }

    /// A file's text, and its form.
    pub fn decode(self, name: &str, bytes: Vec<u8>) -> Result<(String, Form)> {
        self.check_head(name, &bytes)?;
        let form = self.form_of(&bytes);
        // A crash can leave a few zero bytes far into a log, which is still text.
        let has_zeros = self.is_binary(&bytes);
        match decode(bytes, form.encoding) {
            Some(text) => Ok((text, form)),
            None if has_zeros => Err(not_text(name)),
            None => {
                let action = "Name its `encoding`, such as gbk, big5 or windows-1252.";
                Err(Error::refused(Code::Undecodable, format!("{name} is not valid {}.", form.name()), action)
                    .hint(crate::Hint::NameEncoding))
            }
        }
    }

    /// Whether text that was read as UTF-8 might have been meant in the other encoding. A few Chinese
    /// characters in GBK can pass for accented letters, where Chinese in UTF-8 takes three bytes each.
    pub(crate) fn is_ambiguous(self, text: &str) -> bool {
        let is_double_byte = !self.encoding.is_single_byte() && self.encoding.output_encoding() != UTF_8;
        is_double_byte
            && !text.is_ascii()
            && text.chars().all(|c| c.len_utf8() < 3)
            && !self.encoding.decode_without_bom_handling(text.as_bytes()).1
    }

    fn form_of(self, bytes: &[u8]) -> Form {
        // Most UTF-16 text would pass for UTF-8 with zero bytes in it, and all ISO-2022-JP with escapes.
        let telltale = if self.encoding == ISO_2022_JP { 0x1B } else { 0 };
        let is_utf8 = || memchr::memchr(telltale, bytes).is_none() && str::from_utf8(bytes).is_ok();
        match Encoding::for_bom(bytes) {
            Some((encoding, _)) => Form { encoding, has_mark: true },
            None if self.encoding == UTF_8 || is_utf8() => Form::PLAIN,
            None => Form { encoding: self.encoding, has_mark: false },
        }
    }

    /// Refuses a file whose first bytes show that it is not text.
    pub fn check_head(self, name: &str, bytes: &[u8]) -> Result<()> {
        if self.is_binary(&bytes[..bytes.len().min(HEAD_BYTES)]) { Err(not_text(name)) } else { Ok(()) }
    }

    /// Text has no zero bytes, unless it is UTF-16.
    fn is_binary(self, bytes: &[u8]) -> bool {
        let encoding = Encoding::for_bom(bytes).map_or(self.encoding, |(marked, _)| marked);
        ![UTF_16LE, UTF_16BE].contains(&encoding) && memchr::memchr(0, bytes).is_some()
    }
}

impl Default for PlainText {
    fn default() -> Self {
        Self { encoding: UTF_8 }
    }
}

impl Reader for PlainText {
    fn reads(&self, _name: &str) -> bool {
        true
    }

    fn read(&self, name: &str, bytes: Vec<u8>) -> Result<Document> {
        Ok(Document::new(self.decode(name, bytes)?.0))
    }
}

fn not_text(name: &str) -> Error {
    let action = "Leave it out, or convert it to text. For UTF-16 with no byte-order mark, set `encoding` to utf-16le.";
    Error::refused(Code::Binary, format!("{name} is not a text file."), action)
}

impl Form {
    /// UTF-8 with no byte-order mark.
    pub const PLAIN: Self = Self { encoding: UTF_8, has_mark: false };

    /// `text` in this form, unless the encoding lacks one of its characters.
    pub fn write(self, text: &str) -> Option<Vec<u8>> {
        let text = [if self.has_mark { "\u{FEFF}" } else { "" }, text].concat();
        if self.encoding == UTF_16LE {
            return Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.encoding == UTF_16BE {
            return Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        let (bytes, _, is_lossy) = self.encoding.encode(&text);
        (!is_lossy).then(|| bytes.into_owned())
    }

    /// Whether `text` gives the same bytes again. Some old encodings have two spellings of a character.
    pub fn round_trips(self, text: &str, digest: blake3::Hash) -> bool {
        self.encoding == UTF_8 || self.write(text).is_some_and(|bytes| blake3::hash(&bytes) == digest)
    }

    /// The name of the encoding.
    pub fn name(self) -> &'static str {
        self.encoding.name()
    }
}
