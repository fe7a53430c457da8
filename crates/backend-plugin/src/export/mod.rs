//! The plugin's side: puts a [`Worker`] behind the C interface.

mod runtime;

use std::ffi::{CStr, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use delegate_core::{Code, Worker, WorkerError};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::runtime::Runtime;
use crate::abi::{ABI_VERSION, Call, Table};
use crate::messages::{Reply, Setup, WorkRequest};

/// How often a call looks whether it is cancelled.
const CANCEL_POLL: Duration = Duration::from_millis(10);

/// Makes a `cdylib` a plugin. Call it once, with a function from a [`Setup`] to a
/// `Result<impl Worker, WorkerError>`.
///
/// The function and the worker run in a Tokio runtime of the plugin's own, so they may use timers,
/// I/O and `tokio::spawn`. A panic fails one call. A cancelled call's future is dropped. The calling
/// crate may forbid `unsafe_code`.
#[macro_export]
macro_rules! export_worker {
    ($open:expr $(,)?) => {
        const _: () = {
            #[cfg(panic = "abort")]
            ::core::compile_error!("a plugin needs panic = \"unwind\", or its panics would end the host");

            struct ExportedWorker;

            impl $crate::__macro_support::Export for ExportedWorker {
                fn open(setup: $crate::Setup) -> $crate::__macro_support::Opened {
                    $crate::__macro_support::open_with($open, setup)
                }
            }

            // SAFETY: the name is reserved for this function, and a second use of the macro does not compile.
            #[unsafe(no_mangle)]
            extern "C" fn delegate_plugin() -> *const $crate::__macro_support::Table {
                static TABLE: $crate::__macro_support::Table = $crate::__macro_support::table::<ExportedWorker>();
                &raw const TABLE
            }
        };
    };
}

/// Carries the author's function into `open`, which cannot capture it.
pub trait Export {
    /// Makes the worker.
    fn open(setup: Setup) -> Opened;
}

/// A worker of any type, or why there is none.
pub type Opened = Result<Box<dyn Worker>, WorkerError>;

/// Calls the author's function. Its bounds give a closure its types.
pub fn open_with<W: Worker + 'static>(open: impl FnOnce(Setup) -> Result<W, WorkerError>, setup: Setup) -> Opened {
    Ok(Box::new(open(setup)?))
}

/// The table of a plugin whose workers `E` makes.
pub const fn table<E: Export>() -> Table {
    Table { abi_version: ABI_VERSION, open: Some(open::<E>), check: Some(check), work: Some(work), close: Some(close) }
}

/// What the host's worker pointer points to.
struct Exported {
    worker: Box<dyn Worker>,
    runtime: Runtime,
}

impl Exported {
    /// Runs a future on this thread until it ends or the call is cancelled.
    fn run<T>(&self, host: &Host, future: impl Future<Output = Result<T, WorkerError>>) -> Result<T, WorkerError> {
        let cancelled = async {
            while !host.has_cancelled() {
                tokio::time::sleep(CANCEL_POLL).await;
            }
        };
        self.runtime.handle.block_on(async {
            tokio::select! {
                biased;
                () = cancelled => Err(WorkerError::new(Code::Cancelled, "The call was cancelled.")),
                result = future => result,
            }
        })
    }
}

unsafe extern "C" fn open<E: Export>(call: *const Call) -> *mut c_void {
    // SAFETY: the host's call is valid until we return.
    let host = unsafe { Host::of(call) };
    let mut opened = std::ptr::null_mut();
    host.answer(|| {
        let runtime = Runtime::start().map_err(|error| {
            WorkerError::new(Code::WorkerFailed, format!("The plugin's runtime did not start: {error}."))
        })?;
        let worker = {
            let _context = runtime.handle.enter();
            E::open(host.request()?)?
        };
        let profile = worker.profile().clone();
        opened = Box::into_raw(Box::new(Exported { worker, runtime }));
        Ok(profile)
    });
    opened.cast()
}

unsafe extern "C" fn check(worker: *mut c_void, call: *const Call) {
    // SAFETY: `worker` is from `open` and is not closed during a call. The call is valid until we return.
    let (exported, host) = unsafe { (&*worker.cast::<Exported>(), Host::of(call)) };
    host.answer(|| exported.run(&host, exported.worker.check()));
}

unsafe extern "C" fn work(worker: *mut c_void, call: *const Call) {
    // SAFETY: `worker` is from `open` and is not closed during a call. The call is valid until we return.
    let (exported, host) = unsafe { (&*worker.cast::<Exported>(), Host::of(call)) };
    host.answer(|| {
        let WorkRequest { mut assignment, time_left_ms, waiting_calls } = host.request()?;
        assignment.deadline = time_left_ms.and_then(|left| Instant::now().checked_add(Duration::from_millis(left)));
        exported.run(&host, async {
            exported.worker.anticipate(waiting_calls);
            exported.worker.work(&assignment).await
        })
    });
}

unsafe extern "C" fn close(worker: *mut c_void) {
    // SAFETY: `worker` is the box that `open` made, and the host closes it once, after its last call.
    let Exported { worker, runtime } = *unsafe { Box::from_raw(worker.cast::<Exported>()) };
    without_unwinding(move || {
        let _context = runtime.handle.enter();
        drop(worker);
    });
}

/// `None` if `body` panicked.
fn without_unwinding<T>(body: impl FnOnce() -> T) -> Option<T> {
    // Dropping the panic's payload could panic again.
    catch_unwind(AssertUnwindSafe(body)).map_err(std::mem::forget).ok()
}

/// The safe form of a call.
struct Host<'a>(&'a Call);

impl Host<'_> {
    /// # Safety
    /// `call` keeps the header's rules for as long as the result lives.
    unsafe fn of(call: *const Call) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { &*call })
    }

    fn request<T: DeserializeOwned>(&self) -> Result<T, WorkerError> {
        // SAFETY: the request ends in NUL, and lives as long as the call.
        let request = unsafe { CStr::from_ptr(self.0.request) };
        serde_json::from_slice(request.to_bytes()).map_err(|_| {
            WorkerError::new(Code::WorkerFailed, "The plugin cannot read this program's request.")
                .action("Rebuild the plugin against this version of delegate.")
                .sent(false)
        })
    }

    fn has_cancelled(&self) -> bool {
        // SAFETY: the function gets the pointer that came with it, during the call.
        unsafe { (self.0.cancelled)(self.0.host, 0) }
    }

    /// Replies with what `body` returns, or with an error if it panics.
    fn answer<T: Serialize>(&self, body: impl FnOnce() -> Result<T, WorkerError>) {
        // The panic's own message may quote a source. The panic hook has written it to standard error.
        let panicked = || Err(WorkerError::new(Code::WorkerFailed, "The plugin panicked."));
        let reply = without_unwinding(body).unwrap_or_else(panicked).map_or_else(Reply::Error, Reply::Ok);
        let json = serde_json::to_vec(&reply).unwrap_or_default();
        // SAFETY: the function gets the pointer that came with it, and copies the bytes before it returns.
        unsafe { (self.0.write)(self.0.host, json.as_ptr().cast(), json.len()) }
    }
}
