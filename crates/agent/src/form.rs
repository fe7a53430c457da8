//! How a file's text is kept as bytes, so that changed text can be kept the same way.

use delegate_core::Result;
use delegate_core::sandbox::{decode_source, encoding_named};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// An encoding, with or without a byte-order mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Form {
    encoding: &'static Encoding,
    has_mark: bool,
}

impl Form {
    pub const PLAIN: Self = Self { encoding: UTF_8, has_mark: false };

    /// A file's text and form. `label` is the task's encoding for files that are not UTF-8.
    pub fn read(name: &str, bytes: Vec<u8>, label: Option<&str>) -> Result<(String, Self)> {
        let label = label.filter(|_| str::from_utf8(&bytes).is_err());
        let form = match Encoding::for_bom(&bytes) {
            Some((encoding, _)) => Self { encoding, has_mark: true },
            None => Self { encoding: encoding_named(label)?, has_mark: false },
        };
        Ok((decode_source(name, bytes, label)?, form))
    }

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

    pub fn name(self) -> &'static str {
        self.encoding.name()
    }
}
