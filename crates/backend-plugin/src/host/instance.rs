//! A worker inside a plugin, from `open` to `close`.

use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use delegate_core::{Profile, WorkerError};

use super::exchange::Exchange;
use super::{Functions, failed};
use crate::abi::{Close, Method};
use crate::messages::Setup;

/// Enough for a plugin to stop its calls and clean up before the program exits.
const CLOSE_GRACE: Duration = Duration::from_millis(500);

/// What `open` returned.
#[derive(Clone, Copy)]
struct Handle(NonNull<c_void>);

// SAFETY: the header lets the host call a worker from any thread, and we never read through the pointer.
unsafe impl Send for Handle {}
// SAFETY: the header lets calls overlap, up to a concurrency that `Plugin` enforces.
unsafe impl Sync for Handle {}

impl Handle {
    /// # Safety
    /// `close` is from the worker's own table, and the worker is neither in use nor used again.
    unsafe fn close(self, close: Close) {
        // SAFETY: the caller's promise is what the header asks.
        unsafe { close(self.0.as_ptr()) }
    }
}

/// An open worker. Every call's thread shares it, so it is closed only after the last has returned.
pub(super) struct Instance {
    pub functions: Functions,
    handle: Handle,
    closed: mpsc::Sender<()>,
}

impl Instance {
    pub fn open(functions: Functions, setup: &Setup) -> Result<(Self, AwaitClose, Profile), WorkerError> {
        let exchange = Exchange::new(setup)?;
        // SAFETY: `open` has this signature in a table of our version, and `exchange` outlives the call.
        let handle = NonNull::new(unsafe { (functions.open)(&exchange.as_call()) }).map(Handle);
        let (closed, on_close) = mpsc::channel();
        let await_close = AwaitClose(Mutex::new(on_close));
        // Made before the reply is read, so that a worker with a bad profile is closed too.
        let instance = handle.map(move |handle| Self { functions, handle, closed });
        let profile = exchange.reply()?;
        let instance = instance.ok_or_else(|| failed("The plugin's `open` returned NULL and gave no error."))?;
        Ok((instance, await_close, profile))
    }

    /// Blocks until `method`, which is one of `self.functions`, has returned.
    pub fn call(&self, method: Method, exchange: &Exchange) {
        // SAFETY: the worker is open while `self` lives, and `exchange` outlives the call.
        unsafe { method(self.handle.0.as_ptr(), &exchange.as_call()) }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let Some(close) = self.functions.close else { return };
        let (handle, closed) = (self.handle, self.closed.clone());
        // On a thread, since `close` may block. If none can be started, the worker is leaked.
        let _ = std::thread::Builder::new().spawn(move || {
            // SAFETY: every call borrows the instance, so none is running and none can start.
            unsafe { handle.close(close) };
            drop(closed);
        });
    }
}

/// Waits, when dropped, until the worker is closed or the grace has passed.
pub(super) struct AwaitClose(Mutex<mpsc::Receiver<()>>);

impl Drop for AwaitClose {
    fn drop(&mut self) {
        if let Ok(on_close) = self.0.get_mut() {
            let _ = on_close.recv_timeout(CLOSE_GRACE);
        }
    }
}
