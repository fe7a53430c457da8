//! A command's output that is too large to hold.

use std::fmt;
use std::io::Read;
use std::sync::{Arc, Mutex};

use crate::load::Bytes;
use crate::store::lock;
use crate::{Code, Error, Result};

/// A log that is read once, as it comes. Set it with [`Task::piped`](crate::Task::piped).
#[derive(Clone)]
pub(crate) struct Piped(Arc<Mutex<Option<Bytes>>>);

impl Piped {
    pub fn new(bytes: impl Read + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(Some(Box::new(bytes)))))
    }

    pub fn take(&self) -> Result<Bytes> {
        let used = || Error::refused(Code::InvalidArgument, "The piped text was read already.", "Pipe it in again.");
        lock(&self.0).take().ok_or_else(used)
    }
}

impl PartialEq for Piped {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Piped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Piped")
    }
}
