//! Why a file gave no document.

use delegate_core::{Code, Error, Hint};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Fault {
    Encrypted,
    Damaged,
    Unsupported,
    Undecodable,
    LockFile,
    /// It unpacks to more than a limit.
    TooLarge,
    TooSlow,
    /// The process that would read it did not start, for this reason.
    NoProcess(String),
}

impl Fault {
    pub fn about(self, name: &str) -> Error {
        let refused = |code, problem: &str, action: &str| Error::refused(code, format!("{name} {problem}."), action);
        match self {
            Self::Encrypted => refused(Code::Encrypted, "needs a password", "Save a copy without one, and name that."),
            Self::Damaged => {
                refused(Code::Damaged, "is damaged, or is not what its name says", "Open it and save it again.")
            }
            Self::Unsupported => refused(
                Code::UnsupportedFormat,
                "is in another format than its name says, or in a very old one",
                "Open it and save it as PDF, docx, xlsx or pptx.",
            ),
            Self::Undecodable => {
                refused(Code::Undecodable, "is not valid UTF-8", "Name its `encoding`, such as gbk or big5.")
                    .hint(Hint::NameEncoding)
            }
            Self::LockFile => {
                refused(Code::Binary, "is the lock file of an open document", "Name the document itself.")
            }
            Self::TooLarge => {
                refused(Code::InputTooLarge, "unpacks to more than can be read", "Split it, or leave it out.")
            }
            Self::TooSlow => refused(Code::InputTooLarge, "takes too long to read", "Split it, or leave it out."),
            Self::NoProcess(why) => {
                Error::failed(Code::Io, format!("No process could be started to read {name}: {why}."), "Try again.")
            }
        }
    }
}
