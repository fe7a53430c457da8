//! The one gate before `--out` writes. A file is changed only through a [`Permit`], and only the gate gives one.

use std::fs::Permissions;
use std::path::PathBuf;

use delegate_core::load::Form;
use delegate_core::{Basis, Code, Content, Error, Paths, Result, files, mask_source, masks_in};
use delegate_writer::{Change, Problem};

use super::place::check_unprotected;

pub struct Gate<'a> {
    pub paths: &'a Paths,
    /// What the result is made from. Without it no file is replaced.
    pub basis: Option<&'a Basis>,
}

/// Leave to write one file, for as long as it holds what the gate saw.
pub struct Permit {
    path: PathBuf,
    earlier: Option<Vec<u8>>,
    /// How the file keeps its text, if it is a source.
    form: Option<Form>,
}

impl Gate<'_> {
    pub fn permit(&self, path: PathBuf, content: Content) -> Result<Permit> {
        check_unprotected(&path, self.paths)?;
        let earlier = delegate_writer::read(&path).map_err(not_written)?;
        let form = match (&earlier, self.basis) {
            (None, _) => None,
            (Some(bytes), Some(basis)) => basis.check_replacing(&path, bytes, content)?,
            (Some(_), None) => {
                let message = format!("{} exists. Nothing was written.", path.display());
                let action = "Add --force to replace it, or give --out another path.";
                return Err(Error::refused(Code::Conflict, message, action));
            }
        };
        Ok(Permit { path, earlier, form })
    }
}

impl Permit {
    /// What the file holds, if there is one.
    pub fn earlier(&self) -> Option<&[u8]> {
        self.earlier.as_deref()
    }

    /// UTF-8 text in the encoding of the source that it replaces, if it fits, and with that source's CRLF line ends.
    pub fn encode(&self, bytes: Vec<u8>) -> Vec<u8> {
        let (Some(_), Some(earlier), Ok(text)) = (self.form, self.earlier(), str::from_utf8(&bytes)) else {
            return bytes;
        };
        let earlier = String::from_utf8_lossy(earlier);
        let is_crlf = earlier.contains("\r\n") && earlier.matches("\r\n").count() == earlier.matches('\n').count();
        self.in_own_encoding(if is_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n").into() } else { bytes })
    }

    /// UTF-8 text in the encoding of the source that it replaces, if it fits.
    pub fn in_own_encoding(&self, bytes: Vec<u8>) -> Vec<u8> {
        let (Some(form), Ok(text)) = (self.form.filter(|form| *form != Form::PLAIN), str::from_utf8(&bytes)) else {
            return bytes;
        };
        form.write(text.trim_start_matches('\u{FEFF}')).unwrap_or(bytes)
    }

    /// `permissions` are for a file that does not exist yet.
    pub fn write(self, bytes: Vec<u8>, permissions: Option<Permissions>) -> Result<Change> {
        if self.would_mask_a_secret(&String::from_utf8_lossy(&bytes)) {
            let message =
                format!("The result holds the mask of a secret in {}, and would replace it.", self.path.display());
            return Err(Error::refused(
                Code::Conflict,
                message,
                "Name that file as the task's source, and run it again.",
            ));
        }
        Ok(Change::new(self.path, self.earlier.as_deref(), Some(bytes)).with_permissions(permissions))
    }

    /// A file's own masks can reach a task in other text, such as the output of `delegate text`.
    fn would_mask_a_secret(&self, text: &str) -> bool {
        let Some(earlier) = self.earlier().filter(|_| masks_in(text).next().is_some()) else { return false };
        let (Ok(real), Ok(earlier)) = (self.path.canonicalize(), files::read_text(earlier)) else { return false };
        mask_source(&real.to_string_lossy(), earlier).restore(text) != text
    }
}

pub fn not_written(error: delegate_writer::Error) -> Error {
    let (message, action) = (format!("{error}."), error.advice());
    match error.problem {
        Problem::Link | Problem::ReadOnly | Problem::OtherOwner => {
            Error::refused(Code::PathNotAllowed, message, action)
        }
        Problem::NotAFile => Error::refused(Code::NotAFile, message, action),
        Problem::Changed => Error::refused(Code::Conflict, message, action),
        Problem::Io(_) | Problem::NotUndone(_) => Error::failed(Code::Io, message, action),
    }
}
