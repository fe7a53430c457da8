//! Reads a task's sources, within its limits.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{Found, Opener, Sandbox, Source, unreadable};
use crate::files::decode;
use crate::{Code, Error, Result, Skipped, Task};

/// What evidence calls the source that was given directly.
const TEXT_NAME: &str = "text";

/// How much of a file is enough to tell that it is not text.
const HEAD_BYTES: u64 = 8_192;

/// The masked text of a task.
pub(crate) struct Gathered {
    pub workspace: PathBuf,
    pub sources: Vec<Arc<Source>>,
    pub skipped: Vec<Skipped>,
    pub chars: usize,
}

/// The most bytes that `chars` characters and a byte-order mark take, in any encoding that we read.
pub fn max_bytes(chars: usize) -> u64 {
    (chars as u64 + 1) * 4
}

/// `drafts` are further sources, which come last.
pub(crate) fn gather(
    sandbox: &Sandbox,
    task: &Task,
    drafts: &[Arc<Source>],
    max_files: usize,
    max_chars: usize,
) -> Result<Gathered> {
    let encoding = encoding_named(task.encoding.as_deref())?;
    let workspace = workspace_of(task)?;
    let listing = sandbox.list(&workspace, &task.files, max_files)?;
    let (mut files, mut skipped) = (listing.files, listing.skipped);
    let mut opener = sandbox.opener();

    let max_bytes = max_bytes(max_chars);
    let is_too_large = |files: &[Found]| files.iter().map(|file| file.bytes).sum::<u64>() > max_bytes;
    if is_too_large(&files) {
        // A video in a folder must not count against the limit.
        files.retain(|file| {
            let is_binary =
                !file.is_named && opener.read_bytes(file, HEAD_BYTES).is_ok_and(|head| is_binary(&head, encoding));
            skipped.extend(is_binary.then(|| Skipped { source: file.name.clone(), reason: Code::Binary.into() }));
            !is_binary
        });
    }
    let text = task.text.as_deref().map(|text| text.trim_start_matches('\u{FEFF}')).filter(|text| !text.is_empty());
    let given = text.into_iter().chain(drafts.iter().map(|draft| draft.text()));
    let mut chars: usize = given.map(|text| text.chars().count()).sum();
    if is_too_large(&files) || chars > max_chars {
        return Err(too_large(&files, max_chars));
    }

    let mut sources = Vec::with_capacity(files.len() + 1);
    for file in &files {
        let content = match opener.read_text(file, encoding, max_bytes) {
            Ok(content) => content,
            Err(error) if file.is_named => return Err(error),
            Err(error) => {
                skipped.push(Skipped { source: file.name.clone(), reason: error.code.into() });
                continue;
            }
        };
        chars += content.chars().count();
        if chars > max_chars {
            return Err(too_large(&files, max_chars));
        }
        let name = if text.is_some() && file.name == TEXT_NAME { format!("./{TEXT_NAME}") } else { file.name.clone() };
        sources.push(Arc::new(Source::new(name, Some(file.path.as_path().to_owned()), content, task.kind)));
    }
    sources.extend(text.map(|text| Arc::new(Source::inline(TEXT_NAME, text, task.kind))));
    sources.extend_from_slice(drafts);
    Ok(Gathered { workspace, sources, skipped, chars })
}

impl Sandbox {
    /// The text of one allowed file, not yet masked. A file of more than `max_bytes` is refused.
    pub fn read_text(&self, path: &Path, encoding: Option<&str>, max_bytes: u64) -> Result<String> {
        let name = dunce::simplified(path).display().to_string();
        let file = Found { name, path: self.resolve(Path::new(""), path)?, bytes: 0, is_named: true };
        self.opener().read_text(&file, encoding_named(encoding)?, max_bytes)
    }
}

impl Opener<'_> {
    fn read_bytes(&mut self, file: &Found, limit: u64) -> Result<Vec<u8>> {
        let (opened, size) = self.open(&file.path, &file.name)?;
        let mut bytes = Vec::with_capacity(size.min(limit) as usize + 1);
        opened.take(limit).read_to_end(&mut bytes).map_err(|error| unreadable(Path::new(&file.name), &error))?;
        Ok(bytes)
    }

    fn read_text(&mut self, file: &Found, encoding: &'static Encoding, max_bytes: u64) -> Result<String> {
        let name = &file.name;
        let bytes = self.read_bytes(file, max_bytes.saturating_add(1))?;
        if bytes.len() as u64 > max_bytes {
            return Err(Error::refused(
                Code::InputTooLarge,
                format!("{name} is over {max_bytes} bytes."),
                "Leave it out.",
            ));
        }
        text_of(name, bytes, encoding)
    }
}

/// The text in `bytes`, read as a file of a task with this `encoding` would be.
pub fn decode_source(name: &str, bytes: Vec<u8>, encoding: Option<&str>) -> Result<String> {
    text_of(name, bytes, encoding_named(encoding)?)
}

fn text_of(name: &str, bytes: Vec<u8>, encoding: &'static Encoding) -> Result<String> {
    // A crash can leave a few zero bytes far into a log, which is still text.
    let has_zeros = is_binary(&bytes, encoding);
    let starts_as_text = !has_zeros || !is_binary(&bytes[..bytes.len().min(HEAD_BYTES as usize)], encoding);
    match starts_as_text.then(|| decode(bytes, encoding)).flatten() {
        Some(text) => Ok(text),
        None if has_zeros => {
            let action =
                "Leave it out, or convert it to text. For UTF-16 with no byte-order mark, set `encoding` to utf-16le.";
            Err(Error::refused(Code::Binary, format!("{name} is not a text file."), action))
        }
        None => {
            let action =
                "Name its encoding with the `encoding` argument (--encoding), such as gbk, big5 or windows-1252.";
            Err(Error::refused(Code::Undecodable, format!("{name} is not valid {}.", encoding.name()), action))
        }
    }
}

/// Text has no zero bytes, unless it is UTF-16.
fn is_binary(bytes: &[u8], encoding: &'static Encoding) -> bool {
    let encoding = Encoding::for_bom(bytes).map_or(encoding, |(marked, _)| marked);
    ![UTF_16LE, UTF_16BE].contains(&encoding) && memchr::memchr(0, bytes).is_some()
}

/// The encoding that a task names, which is UTF-8 if it names none.
pub fn encoding_named(label: Option<&str>) -> Result<&'static Encoding> {
    let Some(label) = label.filter(|label| !label.trim().is_empty()) else { return Ok(UTF_8) };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        let action = "Use a name such as utf-8, gbk, gb18030, big5, shift_jis, utf-16le or windows-1252.";
        Error::refused(Code::InvalidArgument, format!("{label:?} is not a known encoding."), action)
    })
}

fn workspace_of(task: &Task) -> Result<PathBuf> {
    let given = task.workspace.as_deref().filter(|path| !path.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::path::absolute(crate::settings::expand_home(given)).map_err(|error| unreadable(given, &error))
}

fn too_large(files: &[Found], max_chars: usize) -> Error {
    let mut files: Vec<_> = files.iter().collect();
    files.sort_by_key(|file| std::cmp::Reverse(file.bytes));
    let largest: Vec<_> = files.iter().take(3).map(|file| format!("{} ({} bytes)", file.name, file.bytes)).collect();
    let action = if largest.is_empty() {
        "Send the text in several tasks.".to_owned()
    } else {
        format!("Name fewer files or a narrower glob. The largest: {}.", largest.join(", "))
    };
    Error::refused(
        Code::InputTooLarge,
        format!("The sources are over {max_chars} characters (max_input_chars)."),
        action,
    )
}
